/* Without a device: every pass is specialized, and none falls back on the driver. The tests with a device validate the
 * modules and check their results. */
#include <stdlib.h>
#include <string.h>

#include "passes/pass.h"
#include "plan/choose.h"
#include "plan/schedule.h"
#include "spirv/encoding.h"
#include "spirv/specialize.h"
#include "support/draw.h"

#define TRIALS 300
#define MOST_PASSES 6
#define ROOM (SPECIALIZE_MOST_ROOM / 4)

extern const uint32_t vkp_spirv_specialized[];
extern const size_t vkp_spirv_specialized_bytes;

static uint64_t rooms[2][ROOM / sizeof(uint64_t)];

static vkp_spirv specialized(const char *name, vkp_specialization wanted, void *room) {
    vkp_spirv module = {0};
    const vkp_specialize_status status = vkp_specialize(&wanted, room, ROOM, &module);
    if (status != SPECIALIZE_DONE) {
        vkp_test_fail("%s %s", name,
                      status == SPECIALIZE_NEEDS_ROOM ? "unrolls into too much code" : "has an unsupported construct");
    }
    return module;
}

/* Counts the instructions of an opcode. If `word` is not 0, only those that hold `value` there. */
static int count_where(vkp_spirv module, uint32_t opcode, uint32_t word, uint32_t value) {
    const uint32_t *end = module.words + module.bytes / sizeof *module.words;
    int count = 0;
    for (const uint32_t *at = module.words + HEADER_WORDS; at < end; at = after(at)) {
        count += opcode_of(at) == opcode && (word == 0 || at[word] == value);
    }
    return count;
}

static int count(vkp_spirv module, uint32_t opcode) {
    return count_where(module, opcode, 0, 0);
}

static int check_trial(const vkp_trial *trial, const char *kernel) {
    const vkp_device_traits device = {.max_invocations = 1024,
                                      .profile = {trial->number % 3 == 0 ? 128 : 1, 2048, 65536, 255, 1024},
                                      .max_shared_bytes = 49152,
                                      .max_groups = 65535,
                                      .max_buffers = 8,
                                      .max_range = UINT32_MAX,
                                      .offset_alignment = 16,
                                      .narrow_storage = trial->number / 2 % 4};
    vkp_schedule_request request = {
        .device = &device, .alignment = trial->alignment, .regions = trial->has_region, .kernel = kernel};
    EXPECT_OK(vkp_op_open(&trial->op, &request.op, &error));
    if (trial->resizable) {
        EXPECT_OK(vkp_op_open(&trial->largest, &request.largest, &error));
    }
    static vkp_pass passes[MOST_PASSES];
    vkp_schedule_summary summary;
    if (vkp_schedule(&request, passes, MOST_PASSES, &summary, NULL) != VKP_OK) {
        return 0;
    }
    for (uint32_t i = 0; i < summary.pass_count && i < MOST_PASSES; i++) {
        const vkp_shader *shader = passes[i].shader;
        const vkp_specialization wanted = {
            {shader->words, *shader->bytes}, passes[i].constants, PASS_CONSTANTS, .avoid_else = trial->number % 3 == 0};
        const vkp_spirv module = specialized(shader->name, wanted, rooms[0]);
        assert_int_equal(vkp_narrow_storage_needed(module) & ~device.narrow_storage, 0);
        assert_true(count(module, OP_EXTENSION) <= (int)(device.narrow_storage & 1));
        assert_int_equal(count(module, OP_FUNCTION), 1);
        assert_int_equal(count(module, OP_SPEC_CONSTANT), 0);
    }
    return 1;
}

static void every_kernel_is_specialized(void **state) {
    (void)state;
    int served = 0;
    for (uint64_t number = 1; number <= TRIALS; number++) {
        const vkp_trial trial = vkp_draw_trial(number);
        for (uint32_t index = 0; vkp_kernel_list_name(index) != NULL; index++) {
            served += check_trial(&trial, vkp_kernel_list_name(index));
        }
    }
    assert_true(served > TRIALS);
}

/* The constants are the group's size and the mode. */
static vkp_specialization sample(const uint32_t constants[2], bool avoid_else) {
    return (vkp_specialization){{vkp_spirv_specialized, vkp_spirv_specialized_bytes}, constants, 2, avoid_else};
}

static vkp_spirv sample_in_mode(uint32_t mode) {
    return specialized("the sample", sample((uint32_t[]){64, mode}, false), rooms[0]);
}

static void integers_fold_through_calls_and_unrolled_loops(void **state) {
    (void)state;
    const vkp_spirv module = sample_in_mode(0);
    assert_int_equal(count_where(module, OP_CONSTANT, OPERANDS, 6464), 1);
    assert_int_equal(count(module, OP_LABEL), 1);
    assert_int_equal(count(module, OP_STORE), 1);
    assert_int_equal(count(module, OP_VARIABLE), 1);
    assert_int_equal(count_where(module, OP_EXECUTION_MODE, 3, 64), 1);
}

static void float_arithmetic_stays_and_stays_precise(void **state) {
    (void)state;
    const vkp_spirv module = sample_in_mode(1);
    assert_int_equal(count(module, OP_F_MUL), 1);
    assert_int_equal(count_where(module, OP_DECORATE, 2, DECORATION_NO_CONTRACTION), 1);
}

static void a_loop_of_unknown_length_keeps_its_control(void **state) {
    (void)state;
    const vkp_spirv module = sample_in_mode(2);
    assert_int_equal(count(module, OP_LOOP_MERGE), 1);
    assert_int_equal(count_where(module, OP_LOOP_MERGE, 3, LOOP_UNROLL), 1);
}

static void a_small_selection_becomes_a_select(void **state) {
    (void)state;
    const vkp_spirv module = sample_in_mode(4);
    assert_int_equal(count(module, OP_LABEL), 1);
    assert_int_equal(count(module, OP_SELECT), 1);
}

static void short_circuits_become_logical_operations(void **state) {
    (void)state;
    const vkp_spirv module = sample_in_mode(7);
    assert_int_equal(count(module, OP_LOGICAL_AND), 1);
    assert_int_equal(count(module, OP_LOGICAL_OR), 1);
    assert_int_equal(count(module, OP_SELECT), 1);
}

static void an_else_can_become_a_second_selection(void **state) {
    (void)state;
    const vkp_specialization without_else = sample((uint32_t[]){64, 5}, true);
    assert_int_equal(count(sample_in_mode(5), OP_SELECTION_MERGE), 1);
    assert_int_equal(count(specialized("the sample", without_else, rooms[0]), OP_SELECTION_MERGE), 2);
}

static void a_load_is_repeated_only_after_a_store_or_barrier(void **state) {
    (void)state;
    assert_int_equal(count(sample_in_mode(6), OP_LOAD), 3);
}

static void a_switch_is_left_to_the_driver(void **state) {
    (void)state;
    vkp_spirv module = {0};
    const vkp_specialization wanted = sample((uint32_t[]){64, 3}, false);
    assert_int_equal(vkp_specialize(&wanted, rooms[0], ROOM, &module), SPECIALIZE_UNSUPPORTED);
    assert_null(module.words);
}

static void any_room_that_is_enough_gives_the_same_module(void **state) {
    (void)state;
    const vkp_specialization wanted = sample((uint32_t[]){64, 2}, true);
    const vkp_spirv expected = specialized("the sample", wanted, rooms[1]);
    vkp_spirv module = {0};
    for (size_t bytes = 64; module.words == NULL; bytes += 64) {
        void *room = memset(vkp_test_allocate(bytes), 0xa5, bytes);
        const vkp_specialize_status status = vkp_specialize(&wanted, room, bytes, &module);
        assert_int_equal(status, module.words ? SPECIALIZE_DONE : SPECIALIZE_NEEDS_ROOM);
        if (module.words) {
            assert_int_equal(module.bytes, expected.bytes);
            assert_memory_equal(module.words, expected.words, expected.bytes);
        }
        free(room);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_is_specialized),
        cmocka_unit_test(integers_fold_through_calls_and_unrolled_loops),
        cmocka_unit_test(float_arithmetic_stays_and_stays_precise),
        cmocka_unit_test(a_loop_of_unknown_length_keeps_its_control),
        cmocka_unit_test(a_small_selection_becomes_a_select),
        cmocka_unit_test(short_circuits_become_logical_operations),
        cmocka_unit_test(an_else_can_become_a_second_selection),
        cmocka_unit_test(a_load_is_repeated_only_after_a_store_or_barrier),
        cmocka_unit_test(a_switch_is_left_to_the_driver),
        cmocka_unit_test(any_room_that_is_enough_gives_the_same_module),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
