/* A program with no Vulkan code of its own: it pools on the reference, and then on a device. */
#include <vkpool/vulkan.h>

#include "../host/problem.h"

int main(int argc, char **argv) {
    vkp_op op;
    float input[PROBLEM_INPUTS], on_host[PROBLEM_OUTPUTS] = {0}, on_device[PROBLEM_OUTPUTS] = {0};
    problem_make(&op, input);

    vkp_error error;
    problem_check(
        vkp_reference_run(&op, &(vkp_arrays){.input = VKP_ARRAY(input), .output = VKP_ARRAY(on_host)}, &error), &error);
    problem_verify(on_host);

    vkp_expose_swiftshader();
    vkp_context *context = NULL;
    problem_check(vkp_context_create(&(vkp_context_desc){.device = argc > 1 ? argv[1] : NULL}, &context, &error),
                  &error);
    problem_check(
        vkp_run(context, &op, &(vkp_arrays){.input = VKP_ARRAY(input), .output = VKP_ARRAY(on_device)}, &error),
        &error);
    vkp_context_destroy(context);
    problem_verify(on_device);
    return 0;
}
