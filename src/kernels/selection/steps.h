/* The steps of a selection. */
#ifndef VKP_KERNELS_SELECTION_STEPS_H
#define VKP_KERNELS_SELECTION_STEPS_H

#include "kernels/selection/selector.h"

/* How a list is suppressed: first `windows` of `window` candidates, whose pairs the whole device tests; then the rest,
 * by the list's one group. */
typedef struct vkp_windows {
    int64_t window, windows;
} vkp_windows;

/* Takes all the steps, for all the images. */
void vkp_select(vkp_selector *selector, vkp_windows windows);

/* The candidates that a list probably has, at most, where most of its scores are none. */
#define SPARSE_KEYS 2048

/* Each of the first two leaves one run in a list. */
void vkp_rank_candidates(vkp_selector *selector);
void vkp_merge_runs(vkp_selector *selector, int64_t most_keys, int64_t likely_keys, bool is_last);
void vkp_write_selected(const vkp_selector *selector);

/* Makes the last step write the results too, if no list's rows follow another's and one pass can bind them all. */
void vkp_pass_take_results(vkp_selector *selector, vkp_pass_builder *builder);

/* The most runs that one pass merges. */
static inline int64_t vkp_most_fan_in(const vkp_scheduler *scheduler) {
    return vkp_group_size(scheduler, 256);
}

/* The candidates that one group resolves at a time. A window holds a whole number of them. */
int64_t vkp_greedy_block(const vkp_selector *selector);

/* Whether one group can suppress a list's candidates from `first` on, even if none of them overlap, without holding the
 * device for long; and the same for the loops that the driver runs. */
bool vkp_group_finishes_soon(const vkp_selector *selector, int64_t first);
bool vkp_group_finishes_loops(const vkp_selector *selector, int64_t first);

/* Sets the constants of overlaps.glsl, and binds the boxes. */
void vkp_pass_set_overlaps(const vkp_selector *selector, vkp_pass_builder *builder, int64_t window, int64_t staged);

/* Advances the selector to the kept boxes, and prepares the pass in which each list's group finds them. */
vkp_pass_builder vkp_start_greedy(vkp_selector *selector, vkp_windows windows);

vkp_windows vkp_choose_windows(const vkp_selector *selector);

/* Fills the matrices of the window that starts at `first`. */
void vkp_test_pairs(const vkp_selector *selector, vkp_runs from, int64_t window, int64_t first);

#endif
