/* Merging each list's runs into one. */
#include "constants/merge_runs.h"
#include "kernels/list.h"
#include "kernels/selection/steps.h"

#define LEAST_FAN_IN 16
#define SEARCHES_AT_ONCE 2

/* A key searches every run that it merges with. So many searches by each invocation of the device cost as much as
 * another pass; and it makes at most so many if there are more keys than was likely. */
#define PASS_SEARCHES 12
#define MOST_SEARCHES 1024

static int64_t fan_in_of(const vkp_selector *selector, int64_t likely_keys) {
    const vkp_runs *runs = &selector->runs;
    const int64_t each = vkp_resident_invocations(selector->scheduler),
                  lists = vkp_max(selector->images, 1) * runs->lists;
    const int64_t keys = runs->count * runs->room;
    const int64_t affordable =
        vkp_min(each * PASS_SEARCHES / (lists * vkp_min(keys, likely_keys)), each * MOST_SEARCHES / (lists * keys));
    const int64_t most = vkp_clamp(affordable, LEAST_FAN_IN, vkp_most_fan_in(selector->scheduler));
    if (runs->count <= most || runs->count > most * most) {
        return vkp_even_share(runs->count, most);
    }
    return (int64_t)ceil(sqrt((double)runs->count));
}

static void merge(vkp_selector *selector, int64_t most_keys, int64_t fan_in, bool is_last) {
    const vkp_scheduler *scheduler = selector->scheduler;
    vkp_runs to = selector->runs;
    const int64_t keys = fan_in * to.room, searches = vkp_min(fan_in, SEARCHES_AT_ONCE);
    to.count = vkp_ceil_divide(to.count, fan_in);
    to.room = vkp_min(keys, most_keys);
    const vkp_runs from = vkp_selector_advance(selector, to);

    const int64_t useful = keys * vkp_power_of_two_above(vkp_ceil_divide(fan_in, searches));
    const int64_t group =
        vkp_clamp(vkp_power_of_two_above(fan_in), vkp_usual_group(scheduler), vkp_most_fan_in(scheduler));
    const int64_t merges = to.lists * to.count, all_merges = vkp_max(selector->images, 1) * merges;
    /* A search takes at most 36 iterations, and the rest of a key's turn 16. */
    const int64_t turns = vkp_max(vkp_scheduler_loop_budget(scheduler) / (36 * (fan_in / searches + 1) + 16), 1);
    const int64_t filling = vkp_resident_invocations(scheduler) / 2 / (group * all_merges);
    const int64_t parts =
        vkp_max(vkp_min(filling, vkp_ceil_divide(useful, group)), vkp_ceil_divide(keys, group * turns));

    vkp_pass_builder builder = vkp_selector_start(selector, vkp_shader_merge_runs, group);
    vkp_pass_set_runs(&builder, from, selector->runs);
    vkp_pass_set(&builder, K_FAN_IN, fan_in);
    vkp_pass_set(&builder, K_PARTS, parts);
    vkp_pass_set(&builder, K_SEARCHES, searches);
    if (is_last && to.count == 1) {
        vkp_pass_take_results(selector, &builder);
    }
    vkp_selector_emit(selector, &builder, selector->image_count * merges * parts);
}

void vkp_merge_runs(vkp_selector *selector, int64_t most_keys, int64_t likely_keys, bool is_last) {
    while (selector->runs.count > 1) {
        merge(selector, most_keys, fan_in_of(selector, likely_keys), is_last);
    }
}
