#include "core/description.h"
#include "core/fixture.h"

static void bad_arrays_are_refused(void **state) {
    (void)state;
    const vkp_op op = must_build("torch.max_pool kernel_size=2", "1x1x4");
    float memory[8] = {0};
    float one[1] = {0};
    const struct {
        vkp_arrays arrays;
        vkp_error_id id;
    } cases[] = {
        {{.input = VKP_ARRAY(memory)}, VKP_ERROR_MEMORY_MISSING},
        {{.input = {memory}, .output = {memory + 4, 8}}, VKP_ERROR_MEMORY_TOO_SMALL},
        {{.input = {memory, 16}, .output = {memory + 4}}, VKP_ERROR_MEMORY_TOO_SMALL},
        {{.input = {memory, 16}, .output = VKP_ARRAY(one)}, VKP_ERROR_MEMORY_TOO_SMALL},
        {{.input = {memory, 15}, .output = {memory + 4, 8}}, VKP_ERROR_MEMORY_TOO_SMALL},
        {{.input = {memory, 16}, .output = {(char *)(memory + 4) + 2, 8}}, VKP_ERROR_MEMORY_MISALIGNED},
        {{.input = {memory, 16}, .output = {memory + 3, 8}}, VKP_ERROR_MEMORY_OVERLAP},
        {{.input = {memory + 1, 16}, .output = {memory, 8}}, VKP_ERROR_MEMORY_OVERLAP},
        {{.input = {memory, 16}, .output = {memory + 4, 8}, .reserved = {1}}, VKP_ERROR_RESERVED_NOT_ZERO},
        {{.input = {memory, 16}, .output = {memory + 4, 8}}, VKP_ERROR_NONE},
    };
    for (size_t i = 0; i < VKP_COUNT(cases); ++i) {
        assert_refused(vkp_reference_run(&op, &cases[i].arrays, &error), cases[i].id);
    }
    assert_refused(vkp_reference_run(&op, NULL, &error), VKP_ERROR_NULL_ARGUMENT);
}

static void empty_tensors_need_no_memory(void **state) {
    (void)state;
    vkp_op op = must_build("torch.max_pool kernel_size=2", "0x1x4");
    assert_int_equal(vkp_reference_run(&op, &(vkp_arrays){0}, NULL), VKP_OK);
    assert_int_equal(vkp_op_backward(&op, NULL, &op, NULL), VKP_OK);
    assert_int_equal(vkp_reference_run(&op, &(vkp_arrays){0}, NULL), VKP_OK);
}

static void slices_of_one_buffer_are_told_apart(void **state) {
    (void)state;
    /* Two and six of eight channels. */
    const vkp_tensor last[] = {{.type = VKP_F16, .rank = 4, .shape = {2, 2, 3, 3}, .strides = {72, 1, 24, 8}},
                               {.type = VKP_F16, .rank = 4, .shape = {2, 6, 3, 3}, .strides = {72, 1, 24, 8}}};
    assert_false(vkp_views_overlap(&last[0], 0, &last[1], 4));
    assert_true(vkp_views_overlap(&last[0], 0, &last[1], 2));
    assert_true(vkp_views_overlap(&last[0], 0, &last[1], 6));

    const vkp_tensor first[] = {{.type = VKP_U8, .rank = 3, .shape = {2, 2, 9}, .strides = {72, 9, 1}},
                                {.type = VKP_U8, .rank = 3, .shape = {2, 6, 9}, .strides = {72, 9, 1}}};
    assert_false(vkp_views_overlap(&first[1], 18, &first[0], 0));
    assert_true(vkp_views_overlap(&first[1], 17, &first[0], 0));
}

static int64_t draw(uint32_t *seed, uint32_t count) {
    *seed = *seed * 1664525U + 1013904223U;
    return (*seed >> 16) % count;
}

/* Marks a random view's bytes, and returns whether one was marked by `other`. */
static bool mark_view(uint32_t *seed, uint8_t mark, uint8_t bytes[256], vkp_tensor *view, uint64_t *start) {
    *view = (vkp_tensor){.type = draw(seed, 2) ? VKP_U8 : VKP_F16, .rank = 2};
    for (int axis = 0; axis < 2; ++axis) {
        view->shape[axis] = 1 + draw(seed, 4);
        view->strides[axis] = 1 + draw(seed, 12);
    }
    *start = (uint64_t)draw(seed, 24);
    const int64_t size = (int64_t)vkp_type_size(view->type);
    bool shared = false;
    for (int64_t i = 0; i < view->shape[0] * view->shape[1] * size; ++i) {
        const int64_t element = i / size;
        const int64_t offset =
            element / view->shape[1] * view->strides[0] + element % view->shape[1] * view->strides[1];
        uint8_t *byte = &bytes[(int64_t)*start + offset * size + i % size];
        shared = shared || (*byte != 0 && *byte != mark);
        *byte = mark;
    }
    return shared;
}

static void a_shared_byte_is_never_missed(void **state) {
    (void)state;
    uint32_t seed = 1;
    int overlaps = 0;
    for (int trial = 0; trial < 20000; ++trial) {
        uint8_t bytes[256] = {0};
        vkp_tensor views[2];
        uint64_t starts[2];
        mark_view(&seed, 1, bytes, &views[0], &starts[0]);
        if (mark_view(&seed, 2, bytes, &views[1], &starts[1])) {
            assert_true(vkp_views_overlap(&views[0], starts[0], &views[1], starts[1]));
            ++overlaps;
        }
    }
    assert_in_range(overlaps, 2000, 18000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_arrays_are_refused),
        cmocka_unit_test(empty_tensors_need_no_memory),
        cmocka_unit_test(slices_of_one_buffer_are_told_apart),
        cmocka_unit_test(a_shared_byte_is_never_missed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
