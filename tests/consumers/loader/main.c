/* A host that links the Vulkan loader. A global of the library with a Vulkan function's name would crash it. */
#include "../host/host.h"

int main(int argc, char **argv) {
    vkp_host_device host;
    host_create_instance(&host);
    host_create_device(&host, argc > 1 ? argv[1] : NULL);
    host_pool_in_own_buffer(&host);
    host_destroy(&host);
    return 0;
}
