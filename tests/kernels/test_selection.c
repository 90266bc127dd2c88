/* What selection does only on long lists and the worst inputs, which the random trials never draw. */
#include <math.h>
#include <string.h>

#include "plan/schedule.h"
#include "support/h100.h"
#include "support/rig.h"

#define NMS "torchvision.nms iou_threshold=0.5 "
#define BATCHED_NMS "torchvision.batched_nms iou_threshold=0.5 "

static vkp_trial on_list(const char *problem, int64_t rows) {
    const vkp_tensors tensors = {.boxes = vkp_tensor_boxes(VKP_F32, rows, 4),
                                 .scores = {VKP_F32, .rank = 1, .shape = {rows}},
                                 .classes = {VKP_I32, .rank = 1, .shape = {rows}},
                                 .batch_indices = {VKP_I32, .rank = 1, .shape = {rows}}};
    return vkp_trial_make(problem, &tensors);
}

/* Box i is 10 wide and starts at `step * i`, and its score is `first + slope * i`. Every `stride`-th is kept. */
typedef struct row_of_boxes {
    double step, first, slope;
    int64_t stride;
} row_of_boxes;

static void assert_keeps(const vkp_rig *rig, const vkp_plan *plan, vkp_trial trial, row_of_boxes row) {
    vkp_trial_allocate(&trial, &(vkp_rng){1});
    const vkp_block *blocks = trial.blocks;
    EACH_ELEMENT(walk, &blocks[VKP_BOXES]) {
        const int64_t column = walk.at[1];
        vkp_block_set(&blocks[VKP_BOXES], walk.offset,
                      (column % 2 == 0 ? row.step * (double)walk.at[0] : 0) + (column < 2 ? 0 : 10));
    }
    EACH_ELEMENT(walk, &blocks[VKP_SCORES]) {
        vkp_block_set(&blocks[VKP_SCORES], walk.offset, row.first + row.slope * (double)walk.number);
    }
    vkp_rig_run(rig, plan, &trial);
    const int64_t kept = (blocks[VKP_SCORES].tensor.shape[0] + row.stride - 1) / row.stride;
    assert_int_equal(vkp_block_get(&blocks[VKP_KEPT_COUNT], 0), kept);
    for (int64_t i = 0; i < kept; i++) {
        assert_int_equal(vkp_block_get(&blocks[VKP_INDICES], i), i * row.stride);
    }
    vkp_trial_free(&trial);
}

static void the_worst_lists_end(void **state) {
    static const row_of_boxes rows[] = {
        {2, 0, -1, 2},    /* A chain: each box overlaps its neighbours by 2/3, and the next by 3/7. */
        {2, NAN, 0, 2},   /* All scores are equal. */
        {0, 1, 0, 10000}, /* All boxes are the same too. */
        {NAN, 1, 0, 1},
    };
    const vkp_trial trial = on_list(NMS, 10000);
    vkp_plan *plan = vkp_rig_plan(*state, &trial, NULL);
    for (int i = 0; i < COUNT(rows); i++) {
        assert_keeps(*state, plan, trial, rows[i]);
    }
    vkp_plan_destroy(plan);
}

/* The whole device first tallies the scores, to find those that can matter. */
static void long_lists_are_cut(void **state) {
    const vkp_trial trials[] = {
        vkp_trial_on("torch.topk k=1500", vkp_tensor_2d(VKP_F16, VKP_NCHW, 2, 5, 61, 67), 0),
        on_list(NMS "max_candidates=100", 20000),
        on_list(BATCHED_NMS "pre_nms_top_n=2 post_nms_top_n=50", 17000),
    };
    for (int i = 0; i < COUNT(trials); i++) {
        vkp_rig_assert_fills(*state, trials[i], NULL, FILL_VARIED, 4);
    }
}

static void one_plan_serves_every_shorter_list(void **state) {
    static const int64_t lengths[] = {700, 699, 130, 1, 0};
    vkp_plan *plan = NULL;
    for (int i = 0; i < COUNT(lengths); i++) {
        vkp_trial trial = on_list(NMS, lengths[i]);
        trial.largest = on_list(NMS, lengths[0]).op;
        trial.resizable = true;
        plan = plan != NULL ? plan : vkp_rig_plan(*state, &trial, NULL);
        assert_keeps(*state, plan, trial, (row_of_boxes){2, 0, -1, 2});
    }
    vkp_plan_destroy(plan);
}

static vkp_status schedule(vkp_trial trial, vkp_schedule_summary *summary, vkp_error *error) {
    static const vkp_device_traits device = H100_TRAITS;
    const vkp_schedule_request request = {.op = vkp_trial_description(&trial), .device = &device, .alignment = 16};
    return vkp_schedule(&request, NULL, 0, summary, error);
}

static uint64_t scratch_of(vkp_trial trial) {
    vkp_schedule_summary summary;
    EXPECT_OK(schedule(trial, &summary, &error));
    return summary.scratch_bytes;
}

/* The bounds of docs/limits.md. */
static void scratch_follows_the_candidates(void **state) {
    (void)state;
    for (int64_t rows = 1; rows < 20000000; rows *= 3) {
        assert_in_range(scratch_of(on_list(NMS, rows)), 1, 20 * rows + (2 << 20) + 4096);
        assert_in_range(scratch_of(on_list(NMS "max_candidates=1000", rows)), 1, 4 << 20);
        assert_in_range(scratch_of(on_list(BATCHED_NMS "pre_nms_top_n=1000", rows)), 1, 36 * rows + (2 << 20) + 4096);
    }
    assert_in_range(scratch_of(on_list(NMS "images=1000", 100000)), 1, 128 << 20);
}

static void too_many_candidates_are_refused(void **state) {
    (void)state;
    vkp_schedule_summary summary;
    vkp_error error;
    const vkp_trial trial = on_list(BATCHED_NMS "pre_nms_top_n=1000", 100000000);
    assert_int_not_equal(schedule(trial, &summary, &error), VKP_OK);
    assert_int_equal(error.id, VKP_ERROR_DEVICE_LIMIT);
    assert_non_null(strstr(error.message, "too many candidates"));
}

int main(void) {
    const struct CMUnitTest tests[] = {RIG_TEST_ALL_CORES(the_worst_lists_end), RIG_TEST_ALL_CORES(long_lists_are_cut),
                                       RIG_TEST_ALL_CORES(one_plan_serves_every_shorter_list),
                                       cmocka_unit_test(scratch_follows_the_candidates),
                                       cmocka_unit_test(too_many_candidates_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
