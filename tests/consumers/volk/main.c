/* A host with its own volk, whose state the library must leave alone, even when it makes a second device. */
#include <volk.h>

#include "../host/host.h"

int main(int argc, char **argv) {
    const char *device = argc > 1 ? argv[1] : NULL;
    vkp_host_device host;
    host_check(volkInitialize());
    host_create_instance(&host);
    volkLoadInstance(host.instance);
    host.get_instance_proc_addr = vkGetInstanceProcAddr;
    host_create_device(&host, device);
    volkLoadDevice(host.device);
    const PFN_vkCmdDispatch dispatch = vkCmdDispatch;

    vkp_error error;
    vkp_context *other = NULL;
    problem_check(vkp_context_create(&(vkp_context_desc){.device = device}, &other, &error), &error);
    vkp_context_destroy(other);
    host_pool_in_own_buffer(&host);

    problem_require(volkGetLoadedInstance() == host.instance && volkGetLoadedDevice() == host.device &&
                        vkCmdDispatch == dispatch,
                    "the library changed the host's volk");
    host_destroy(&host);
    return 0;
}
