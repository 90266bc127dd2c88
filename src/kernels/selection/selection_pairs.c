/* Suppression in windows of candidates, whose pairs the whole device tests. */
#include "constants/selection_pairs.h"
#include "kernels/list.h"
#include "kernels/selection/steps.h"

/* A list's one group reads the whole matrix, so a window is large only where there would be many. */
#define USUAL_WINDOW 2048
#define MOST_WINDOW 4096
#define MANY_WINDOWS INT64_C(6)
/* The matrices take at most so many bytes in all, or so many for each candidate if those are more. */
#define MATRIX_BYTES (MOST_WINDOW * MOST_WINDOW / 8)
#define CANDIDATE_MATRIX_BYTES 64
#define TILE_LOOPS 64

/* An empty window still costs two dispatches, and a list's own group is slow. So windows cover the candidates that are
 * likely to be reached: so many for each box that may be kept, and where most scores are no candidates, so many in all.
 */
#define LIKELY_FOR_EACH_KEPT 16
#define SPARSE_FOR_EACH_KEPT 4
#define SPARSE_LIKELY 32768

void vkp_test_pairs(const vkp_selector *selector, vkp_runs from, int64_t window, int64_t first) {
    const vkp_scheduler *scheduler = selector->scheduler;
    const int64_t group = vkp_group_size(scheduler, PAIR_TILE * PAIR_TILE / 32);
    const int64_t rows = vkp_ceil_divide(vkp_min(from.room - first, window), PAIR_TILE);
    const int64_t tiles =
        (rows + 1) / 2 * (rows + 1) + rows * vkp_ceil_divide(vkp_min(selector->runs.room, first), PAIR_TILE);
    const int64_t filling = vkp_resident_invocations(scheduler) / 2 / (group * vkp_all_lists(selector));
    const int64_t turns = vkp_max(vkp_scheduler_loop_budget(scheduler) / TILE_LOOPS, 1);
    const int64_t groups = vkp_max(vkp_min(filling, tiles), vkp_ceil_divide(tiles, turns));

    vkp_pass_builder builder = vkp_selector_start(selector, vkp_shader_selection_pairs, group);
    vkp_pass_set_runs(&builder, from, selector->runs);
    vkp_pass_set_overlaps(selector, &builder, window, 2 * (int64_t)PAIR_TILE);
    builder.pass.push.begin[AXIS_H] = (uint32_t)first;
    builder.pass.push.other_begin[0] = (uint32_t)groups;
    vkp_selector_emit(selector, &builder, selector->image_count * selector->image_lists * groups);
}

static int64_t likely_candidates(const vkp_selector *selector) {
    const bool is_sparse = selector->is_sparse || vkp_limits_classes(selector);
    const int64_t reached = vkp_most_kept(selector) * (is_sparse ? SPARSE_FOR_EACH_KEPT : LIKELY_FOR_EACH_KEPT);
    return vkp_min(vkp_min(vkp_most_candidates(selector), reached), is_sparse ? SPARSE_LIKELY : NO_LIMIT);
}

static int64_t window_for(const vkp_selector *selector, int64_t covered) {
    const int64_t block = vkp_greedy_block(selector);
    const int64_t bytes =
        vkp_max(MATRIX_BYTES / vkp_all_lists(selector), CANDIDATE_MATRIX_BYTES * vkp_most_candidates(selector));
    int64_t most = covered > MANY_WINDOWS * USUAL_WINDOW ? MOST_WINDOW : USUAL_WINDOW;
    while (most > block && most * most / 8 > bytes) {
        most -= block;
    }
    return vkp_round_up(vkp_even_share(covered, most), block);
}

vkp_windows vkp_choose_windows(const vkp_selector *selector) {
    const int64_t candidates = vkp_max(vkp_most_candidates(selector), 1);
    int64_t covered = vkp_max(likely_candidates(selector), 1);
    while (!vkp_group_finishes_soon(selector, covered) || !vkp_group_finishes_loops(selector, covered)) {
        covered = vkp_min(covered + covered / 8 + 1, candidates);
    }
    const int64_t window = window_for(selector, covered);
    return (vkp_windows){window, vkp_ceil_divide(covered, window)};
}
