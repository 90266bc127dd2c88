/* The order of a selection's steps, and the pieces in which its images go. */
#include "kernels/selection/steps.h"

/* The group that writes a list sums the lengths of all those before it. */
#define MOST_PIECE_LISTS 8192
/* Images that share one list of rows each need room for all of it, which together would grow as their product. */
#define MOST_SHARING_BYTES (INT64_C(1) << 27)
#define CARRY_BYTES 16

static void suppress(vkp_selector *selector, vkp_windows windows) {
    const int64_t window = windows.window;
    const vkp_runs from = selector->runs;
    vkp_pass_builder builder = vkp_start_greedy(selector, windows);
    const int64_t passes = selector->measures ? 0 : vkp_max(windows.windows, 1);
    for (int64_t i = 0; i < passes && selector->scheduler->status == VKP_OK; i++) {
        if (window > 0) {
            vkp_test_pairs(selector, from, window, i * window);
        }
        builder.pass.push.begin[AXIS_H] = (uint32_t)(i * window);
        builder.pass.push.extent[AXIS_H] = (uint32_t)(i + 1 < passes ? window : from.room);
        vkp_selector_emit(selector, &builder, selector->image_count * selector->image_lists);
    }
}

static void take_steps(vkp_selector *selector, vkp_windows windows) {
    selector->runs = (vkp_runs){0};
    selector->side = 1;
    if (vkp_most_kept(selector) == 0) {
        return;
    }
    vkp_rank_candidates(selector);
    if (!vkp_view_present(&selector->boxes)) {
        return;
    }
    suppress(selector, windows);
    if (!selector->rules->classes_apart) {
        selector->runs.count = selector->runs.lists;
        selector->runs.lists = 1;
        vkp_merge_runs(selector, selector->rules->limit, selector->is_sparse ? SPARSE_KEYS : NO_LIMIT, true);
    }
}

static bool holds_images(const vkp_selector *selector, int64_t images, int64_t image_bytes) {
    const vkp_view *const views[] = {&selector->scores, &selector->boxes, &selector->classes, &selector->job->maxima};
    const uint64_t range = vkp_scheduler_range(selector->scheduler);
    const int64_t bytes = images * image_bytes + CARRY_BYTES;
    bool holds = (uint64_t)bytes <= range && (selector->rules->has_image_axis || bytes <= MOST_SHARING_BYTES);
    for (size_t i = 0; i < sizeof views / sizeof *views; i++) {
        holds = holds && vkp_view_span(views[i], images) <= range;
    }
    return holds;
}

void vkp_select(vkp_selector *selector, vkp_windows windows) {
    selector->measures = true;
    take_steps(selector, windows);
    selector->measures = false;

    const int64_t image_bytes = selector->side_bytes[0] + selector->side_bytes[1] + selector->table_bytes;
    int64_t images = vkp_even_share(vkp_max(selector->images, 1), vkp_max(MOST_PIECE_LISTS / selector->image_lists, 1));
    while (images > 1 && !holds_images(selector, images, image_bytes)) {
        images = vkp_ceil_divide(images, 2);
    }
    selector->piece_images = images;
    const int64_t bytes = vkp_carries_offset(selector) + CARRY_BYTES;
    if ((uint64_t)bytes > vkp_scheduler_range(selector->scheduler)) {
        vkp_scheduler_refuse(selector->scheduler, VKP_ERROR_DEVICE_LIMIT,
                             "one image has too many candidates: their scratch exceeds maxStorageBufferRange");
    }
    selector->scratch = vkp_scratch_bytes(selector->scheduler, bytes, bytes);

    /* Without images, or with nothing that they could keep, there is still a count to write. */
    const int64_t all = vkp_most_kept(selector) > 0 ? selector->rules->images : 0;
    do {
        selector->image_count = vkp_min(all - selector->first_image, images);
        take_steps(selector, windows);
        if (!selector->has_written) {
            vkp_write_selected(selector);
        }
        selector->first_image += images;
    } while (selector->first_image < all && selector->scheduler->status == VKP_OK);
}
