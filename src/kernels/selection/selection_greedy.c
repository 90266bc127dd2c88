/* Suppression by one group for each list. */
#include "constants/selection_greedy.h"
#include "kernels/list.h"
#include "kernels/selection/steps.h"

#define MOST_BLOCK 512
#define COLUMN_DEPTH 8
#define MOST_WRITTEN_ROWS 1024 /* One group writes so many results in less time than a dispatch takes. */
#define MOST_WINDOW_BYTES 1024 /* Of its sets in shared memory. */
/* About a quarter of a second on one core of an H100. */
#define MOST_GROUP_PAIRS 4e9

static bool tells_classes(const vkp_selector *selector) {
    const vkp_selection *rules = selector->rules;
    const bool are_apart =
        rules->classes == CLASSES_EVERY && selector->image_lists == selector->scores.largest.size[AXIS_C];
    return rules->classes != CLASSES_NONE && !rules->across_classes && !are_apart;
}

static int64_t shared_bytes(const vkp_selector *selector, int64_t block) {
    /* A box's corners and area, and perhaps its class and its centre. */
    const int64_t staged = 20 + 4 * tells_classes(selector) + 8 * (selector->rules->overlap.distance_exponent != 0);
    const int64_t triangle = block * (block + 32) / 16, sets = 2 * block / 8, word_rivals = 128;
    return 2 * block * staged + triangle + sets + word_rivals + MOST_WINDOW_BYTES;
}

int64_t vkp_greedy_block(const vkp_selector *selector) {
    const int64_t candidates = vkp_power_of_two_above(vkp_most_candidates(selector));
    const bool is_brief =
        vkp_lists_fill_device(selector) || (selector->is_sparse && vkp_most_kept(selector) <= MOST_BLOCK);
    int64_t block =
        vkp_group_size(selector->scheduler, vkp_clamp(candidates, QUAD_BITS, is_brief ? MOST_BLOCK / 2 : MOST_BLOCK));
    while (!vkp_fits_shared(selector->scheduler, shared_bytes(selector, block))) {
        block /= 2;
    }
    return block;
}

/* Up to four invocations share the tests of a candidate. */
static int64_t group_of(const vkp_selector *selector, int64_t block) {
    return vkp_group_size(selector->scheduler, vkp_min(block * 4, 1024));
}

bool vkp_group_finishes_soon(const vkp_selector *selector, int64_t first) {
    const int64_t candidates = vkp_most_candidates(selector);
    const int64_t rivals = vkp_min(vkp_most_kept(selector) + MOST_BLOCK, (candidates + first) / 2);
    return (double)(candidates - first) * (double)rivals <= MOST_GROUP_PAIRS;
}

bool vkp_group_finishes_loops(const vkp_selector *selector, int64_t first) {
    const int64_t block = vkp_greedy_block(selector), words = block / 32;
    const int64_t blocks = vkp_ceil_divide(vkp_most_candidates(selector) - first, block);
    const int64_t tests = (vkp_most_kept(selector) / block + 2) *
                          (48 * words * block / (first > 0 ? block : group_of(selector, block)) + 8);
    const int64_t rounds = MOST_ROUNDS + 12 * words + 8;
    /* The rest of the driver's loops are for the window before them. */
    return blocks <= 0 || vkp_fits_loops(selector->scheduler, blocks * (tests + rounds));
}

void vkp_pass_set_overlaps(const vkp_selector *selector, vkp_pass_builder *builder, int64_t window, int64_t staged) {
    const vkp_overlap *overlap = &selector->rules->overlap;
    vkp_selector_bind_boxes(selector, builder);
    vkp_pass_set(builder, K_STAGED, staged);
    vkp_pass_set(builder, K_TELLS_CLASSES, tells_classes(selector));
    vkp_pass_set(builder, K_OVERLAP_RULE, overlap->divisor);
    vkp_pass_set_float(builder, K_OVERLAP_LIMIT_BITS, overlap->threshold);
    vkp_pass_set_float(builder, K_SIDE_EXTRA_BITS, overlap->side_extra);
    vkp_pass_set(builder, K_AREA_OF_SIZE, overlap->area_of_size);
    vkp_pass_set(builder, K_ZERO_DIVISOR_SUPPRESSES, overlap->zero_divisor_suppresses);
    vkp_pass_set_float(builder, K_DISTANCE_POWER_BITS, overlap->distance_exponent);
    vkp_pass_set(builder, K_COLUMN_DEPTH, COLUMN_DEPTH);
    vkp_pass_set(builder, K_WINDOW, window);
    vkp_pass_set(builder, K_MATRICES, vkp_tables_offset(selector));
}

vkp_pass_builder vkp_start_greedy(vkp_selector *selector, vkp_windows windows) {
    const int64_t window = windows.window, block = vkp_greedy_block(selector);
    const vkp_runs from = vkp_selector_advance(selector, (vkp_runs){selector->image_lists, 1, vkp_most_kept(selector)});
    const bool tests_pairs = window * windows.windows < vkp_most_candidates(selector);
    selector->table_bytes = vkp_max(selector->table_bytes, selector->image_lists * (window / 8) * (window + 1));

    vkp_pass_builder builder =
        vkp_selector_start(selector, vkp_shader_selection_greedy, window > 0 ? block : group_of(selector, block));
    vkp_pass_set_runs(&builder, from, selector->runs);
    vkp_pass_set_overlaps(selector, &builder, window, tests_pairs ? 2 * block : 1);
    vkp_pass_set(&builder, K_BLOCK, block);
    vkp_pass_set(&builder, K_TESTS_PAIRS, tests_pairs);
    if (selector->image_lists == 1 && selector->runs.room <= MOST_WRITTEN_ROWS) {
        vkp_pass_take_results(selector, &builder);
    }
    return builder;
}
