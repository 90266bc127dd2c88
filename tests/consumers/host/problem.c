#include "problem.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void problem_require(bool condition, const char *complaint) {
    if (!condition) {
        fprintf(stderr, "%s\n", complaint);
        exit(EXIT_FAILURE);
    }
}

void problem_check(vkp_status status, const vkp_error *error) {
    problem_require(status == VKP_OK, error->message);
}

void problem_make(vkp_op *op, float input[PROBLEM_INPUTS]) {
    static const float values[PROBLEM_INPUTS] = {1, 9, 2, 3, 4, 5, 8, 6, -7, -3, 0, 1, -4, -5, 2, 7};
    memcpy(input, values, sizeof values);
    const vkp_tensors tensors = {.input = vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 4, 4)};
    vkp_problem problem;
    vkp_error error;
    problem_check(vkp_problem_parse("torch.max_pool kernel_size=2", &problem, &error), &error);
    problem_check(vkp_problem_build(&problem, &tensors, op, &error), &error);
}

void problem_verify(const float output[PROBLEM_OUTPUTS]) {
    printf("pooled %g %g %g %g\n", (double)output[0], (double)output[1], (double)output[2], (double)output[3]);
    problem_require(output[0] == 9 && output[1] == 8 && output[2] == -3 && output[3] == 7, "expected 9 8 -3 7");
}
