/* The kernels of selection, and which of them takes a job. */
#include "kernels/list.h"
#include "kernels/selection/steps.h"

/* One group tests the pairs of so few candidates in less time than a dispatch takes. */
#define FEW_CANDIDATES 128

/* Serves any selection. */
static void emit_in_windows(vkp_scheduler *scheduler, const vkp_job *job) {
    vkp_selector selector = vkp_selector_of(scheduler, job);
    vkp_select(&selector, vkp_view_present(&job->boxes) ? vkp_choose_windows(&selector) : (vkp_windows){0});
}

static void emit_in_groups(vkp_scheduler *scheduler, const vkp_job *job) {
    vkp_selector selector = vkp_selector_of(scheduler, job);
    vkp_select(&selector, (vkp_windows){0});
}

static const char *rank_lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    (void)scheduler;
    NEED(!vkp_view_present(&job->boxes), "a selection without boxes")
    return NULL;
}

static const char *pairs_lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    (void)scheduler;
    NEED(vkp_view_present(&job->boxes), "boxes")
    return NULL;
}

static const char *greedy_lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    vkp_scheduler asking = *scheduler;
    const vkp_selector selector = vkp_selector_of(&asking, job);
    NEED(vkp_view_present(&job->boxes), "boxes")
    NEED(vkp_group_finishes_soon(&selector, 0), "fewer candidates, or a lower limit")
    NEED(vkp_group_finishes_loops(&selector, 0), LOOPS_NEED)
    return NULL;
}

const vkp_kernel vkp_kernel_selection_rank = {"selection_rank", rank_lack, emit_in_windows};
const vkp_kernel vkp_kernel_selection_pairs = {"selection_pairs", pairs_lack, emit_in_windows};
const vkp_kernel vkp_kernel_selection_greedy = {"selection_greedy", greedy_lack, emit_in_groups};

static bool suits_one_group(const vkp_scheduler *scheduler, const vkp_job *job) {
    vkp_scheduler asking = *scheduler;
    const vkp_selector selector = vkp_selector_of(&asking, job);
    return vkp_lists_fill_device(&selector) || vkp_most_candidates(&selector) <= FEW_CANDIDATES;
}

const vkp_chooser vkp_selection_chooser = {emit_in_windows,
                                           {{&vkp_kernel_selection_rank, NULL},
                                            {&vkp_kernel_selection_greedy, suits_one_group},
                                            {&vkp_kernel_selection_pairs, NULL}}};
