/* The benchmark's inputs, and its check of a row, which no run of the program can make fail. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#include <vkpool/reference.h>

#include "bench/check.h"

static const workload_row rows[] = {
    {{"regions", "torch.avg_pool", "forward", "f16", "nhwc", "2,3,5,5", "kernel_size=2"}},
    {{"two stages", "torch.spp", "forward", "u8", "nchw", "3,1,3,3", "kernel_sizes=3"}},
    {{"winners", "torch.max_pool", "backward", "f32", "nhwc", "3,2,4,4", "kernel_size=3 stride=1"}},
    {{"channels", "torchvision.ps_roi_pool", "backward", "f32", "nchw", "1,20,2,2", "rois=3 output_size=1,2"}},
};

typedef struct prepared_row {
    workload work;
    bench_ops ops;
    role_arrays arrays;
} prepared_row;

/* One whole run of the reference stands in for the device. */
static array *prepare(const workload_row *row, prepared_row *made) {
    failure why;
    *made = (prepared_row){0};
    assert_true(workload_from_row(row, &made->work, &why));
    assert_true(bench_ops_build(&made->work, &made->work.tensors, NULL, &made->ops, &why));
    assert_true(data_generate(&made->work, &made->ops, &made->arrays, &why));
    assert_true(roles_allocate_results(&made->arrays, &made->ops.forward, &why));
    assert_true(roles_allocate_results(&made->arrays, &made->ops.timed, &why));
    const vkp_arrays memory = roles_for_library(&made->arrays);
    assert_int_equal(vkp_reference_run(&made->ops.forward, &memory, NULL), VKP_OK);
    assert_int_equal(vkp_reference_run(&made->ops.timed, &memory, NULL), VKP_OK);
    if (!made->work.backward) {
        return &made->arrays.of[VKP_OUTPUT];
    }
    array_free(&made->arrays.of[VKP_OUTPUT]);
    array_free(&made->arrays.of[VKP_INDICES]);
    return &made->arrays.of[VKP_GRAD_INPUT];
}

static size_t count_noticed_faults(const workload_row *row, check_mode mode, size_t *elements) {
    prepared_row made;
    failure why;
    array *result = prepare(row, &made);
    assert_true(check_results(&made.work, &made.ops, &made.arrays, mode, &why));
    size_t noticed = 0;
    for (size_t i = 0; i < result->count; i++) {
        const double right = array_get(result, i), step = result->type.size == 1 ? 1 : 0.01;
        array_set(result, i, right > 0 ? right - step : right + step);
        if (!check_results(&made.work, &made.ops, &made.arrays, mode, &why)) {
            assert_non_null(strstr(why.message, array_position_text(result, i).text));
            noticed++;
        }
        array_set(result, i, right);
    }
    *elements = result->count;
    roles_free(&made.arrays);
    return noticed;
}

static void every_wrong_element_is_noticed_and_some_by_a_sample(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        size_t elements = 0;
        const size_t noticed = count_noticed_faults(&rows[i], CHECK_ALL, &elements);
        assert_int_equal(noticed, elements);
        assert_in_range(count_noticed_faults(&rows[i], CHECK_SAMPLE, &elements), 1, noticed / 2);
    }
}

static void a_maximum_must_be_exact(void **state) {
    (void)state;
    prepared_row made;
    failure why;
    array *result =
        prepare(&(workload_row){{"", "torch.max_pool", "forward", "f32", "nchw", "1,1,4", "kernel_size=2"}}, &made);
    array_set(result, 1, nextafterf((float)array_get(result, 1), 9));
    assert_false(check_results(&made.work, &made.ops, &made.arrays, CHECK_ALL, &why));
    roles_free(&made.arrays);
}

static void inputs_are_standard_normal(void **state) {
    (void)state;
    prepared_row made;
    prepare(&(workload_row){{"", "torch.max_pool", "forward", "bf16", "nchw", "1,1,200000", "kernel_size=1"}}, &made);
    const array *input = &made.arrays.of[VKP_INPUT];
    double mean = 0, variance = 0, beyond_two = 0;
    for (size_t i = 0; i < input->count; i++) {
        const double value = array_get(input, i);
        mean += value / (double)input->count;
        variance += value * value / (double)input->count;
        beyond_two += (fabs(value) > 2) / (double)input->count;
    }
    assert_true(fabs(mean) < 0.02 && fabs(variance - 1) < 0.03 && fabs(beyond_two - 0.0455) < 0.005);
    roles_free(&made.arrays);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_wrong_element_is_noticed_and_some_by_a_sample),
        cmocka_unit_test(a_maximum_must_be_exact),
        cmocka_unit_test(inputs_are_standard_normal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
