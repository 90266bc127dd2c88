/* The floor really moves the bytes that its time stands for. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>
#include <vkpool/problem.h>

#include "bench/floor.h"

#define ELEMENTS 10240
#define TENSOR_BYTES (ELEMENTS * sizeof(float))

/* These caps make it copy in three pieces, each on a grid of several rows. */
static const vkp_limits caps = {.max_groups = 3, .max_range = 16384};

static void fail_on_message(void *user, const char *id, const char *text) {
    (void)user;
    fail_msg("%s: %s", id, text);
}

/* The operator's output has its input's size and follows it in each set, so the copy lands exactly there. */
static void make_copy_operator(vkp_op *op, role_arrays *arrays) {
    vkp_problem problem;
    failure why;
    const vkp_tensors tensors = {.input = vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 1, ELEMENTS)};
    assert_int_equal(vkp_problem_parse("torch.max_pool kernel_size=1", &problem, NULL), VKP_OK);
    assert_int_equal(vkp_problem_build(&problem, &tensors, op, NULL), VKP_OK);
    assert_true(role_allocate(arrays, op, VKP_INPUT, &why));
    for (size_t i = 0; i < ELEMENTS; i++) {
        array_set(&arrays->of[VKP_INPUT], i, (double)i);
    }
}

static void copies_half_of_the_bytes_in_every_set(void **state) {
    (void)state;
    const vkp_context_desc desc = {.device = getenv("VKP_TEST_DEVICE"),
                                   .validation = VKP_VALIDATE_SYNCHRONIZATION,
                                   .on_message = fail_on_message,
                                   .caps = caps};
    vkp_context *context = NULL;
    assert_int_equal(vkp_context_create(&desc, &context, NULL), VKP_OK);
    vkp_op op;
    role_arrays arrays = {0};
    make_copy_operator(&op, &arrays);

    gpu card;
    floor_shader shader = {0};
    memory_sets sets = {0};
    failure why;
    double microseconds = 0;
    assert_true(gpu_open(&card, context, &why) && floor_create(&shader, &card, &why));
    assert_true(sets_create(&sets, &card, &op, &arrays, 5, &why));
    assert_true(floor_time(&shader, &sets, 2 * TENSOR_BYTES, &microseconds, &why));
    assert_int_equal(sets.count, 5);
    for (size_t set = 0; set < sets.count; set++) {
        assert_true(sets_download(&sets, set, &op, &arrays, &why));
        assert_memory_equal(arrays.of[VKP_OUTPUT].data, arrays.of[VKP_INPUT].data, TENSOR_BYTES);
    }
    sets_destroy(&sets);
    floor_destroy(&shader);
    gpu_close(&card);
    vkp_context_destroy(context);
    roles_free(&arrays);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(copies_half_of_the_bytes_in_every_set)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
