/* From scores to each list's candidates, in order. That alone is top-k. */
#include "constants/selection_rank.h"
#include "kernels/list.h"
#include "kernels/selection/steps.h"

#define MOST_HELD_KEYS 1024
#define LEAST_CHUNK INT64_C(128)
#define MOST_CHUNK 16384
#define CLASS_GROUP 512 /* The largest group that reads classes. */
/* The scores that an invocation loads at once: of a chunk, and of one row's classes. */
#define MOST_DEPTH 5
#define MOST_CLASS_DEPTH 10
/* A capacity bounds a list's runs to so many keys, or to so many full runs if those are more. */
#define BOUNDED_KEYS 131072
#define BOUNDED_RUNS 16

#define LEAST_TALLIED_ITEMS 16384 /* Fewer are ranked in less time than two more dispatches take. */
#define CLASS_TALLIES 16
#define SAMPLED_KEYS 512 /* A tally may skip scores while about so many still reach its cut. */

/* What a pass ranks, and from `tallies` on, the shape that is chosen for it. */
typedef struct ranking {
    int64_t items, most_keys; /* Of a list. */
    int64_t cut_keys;         /* The best so many of a list, or of each class, are all that matter. */
    bool is_sparse, has_classes, takes_best, reads_runs;
    int64_t tallies, sample; /* One item in `sample` is tallied. */
    int64_t group, team, class_depth;
    int64_t chunk, held, depth; /* A group's items, the keys in its shared memory, and an invocation's loads at once. */
} ranking;

/* Invocations share a row while that helps to fill the device, or lets them read its scores side by side. */
static void choose_team(const vkp_selector *selector, ranking *shape) {
    const int64_t classes = selector->scores.largest.size[AXIS_C], rows = vkp_all_lists(selector) * shape->items;
    const int64_t adjacent = vkp_view_channels_last(&selector->scores) ? TRANSACTION_BYTES / 4 : 1;
    while (shape->team < 32 && 2 * shape->team <= classes &&
           (shape->team < adjacent || (shape->team * MOST_CLASS_DEPTH < classes &&
                                       2 * rows * shape->team <= vkp_resident_invocations(selector->scheduler)))) {
        shape->team *= 2;
    }
    shape->class_depth = vkp_even_share(vkp_ceil_divide(classes, shape->team), MOST_CLASS_DEPTH);
}

/* Its prefix sums and its teams take at most a quarter of the shared memory. */
static int64_t largest_group(const vkp_selector *selector, int64_t wanted) {
    return vkp_group_size(selector->scheduler, vkp_min(wanted, selector->scheduler->device->max_shared_bytes / 48));
}

static int64_t most_held(const vkp_selector *selector, const ranking *shape) {
    const int64_t sums = 8 * largest_group(selector, 1024), teams = shape->takes_best ? sums : 0;
    const int64_t room = vkp_shared_room(selector->scheduler) - sums - teams;
    return vkp_min(vkp_power_of_two_below(room / (shape->has_classes ? 24 : 16)), MOST_HELD_KEYS);
}

static int64_t wanted_chunk(const vkp_selector *selector, const ranking *shape) {
    const vkp_scheduler *scheduler = selector->scheduler;
    const bool holds_few =
        !shape->has_classes && !shape->reads_runs && (shape->is_sparse || 4 * shape->most_keys <= shape->held);
    const int64_t most = holds_few ? MOST_CHUNK : shape->held;
    /* One run needs no merge. */
    const int64_t alone = vkp_lists_fill_device(selector) ? most : holds_few ? 2 * shape->held : shape->held / 2;
    if (!shape->takes_best && shape->items <= alone) {
        return shape->items;
    }
    const int64_t spread = vkp_all_lists(selector) * shape->items / vkp_resident_groups(scheduler, 1);
    int64_t chunk = shape->takes_best ? largest_group(selector, CLASS_GROUP) / shape->team
                                      : vkp_max(spread + 1, shape->is_sparse ? LEAST_CHUNK : 2 * LEAST_CHUNK);
    chunk = vkp_min(vkp_max(chunk, holds_few ? vkp_ceil_divide(shape->items, vkp_most_fan_in(scheduler)) : 1), most);
    if (!shape->has_classes && selector->rules->capacity < shape->items) {
        const int64_t runs = vkp_max(BOUNDED_KEYS / shape->most_keys, BOUNDED_RUNS);
        chunk = shape->items > runs * shape->most_keys ? vkp_max(chunk, vkp_ceil_divide(shape->items, runs)) : chunk;
    }
    return vkp_even_share(shape->items, chunk);
}

/* An upper bound on an invocation's iterations. */
static int64_t loops_of(const vkp_selector *selector, const ranking *shape) {
    const int64_t classes = shape->takes_best ? selector->scores.largest.size[AXIS_C] : 0;
    const int64_t sweep = 2 + vkp_ceil_divide(shape->chunk * shape->team, shape->group * shape->depth) *
                                  (4 + classes / (shape->team * shape->class_depth) + shape->team);
    const int64_t cut = KEY_DIGITS * (sweep + 3 * (int64_t)DIGIT_VALUES / shape->group + 16);
    const int64_t sort = 90 * (shape->held / shape->group + 1);
    return (2 + 2 * vkp_min(shape->most_keys, shape->chunk) / shape->held) * (cut + sweep + sort);
}

static void choose_shape(const vkp_selector *selector, ranking *shape) {
    shape->team = shape->class_depth = shape->sample = 1;
    if (shape->takes_best) {
        choose_team(selector, shape);
    } else if (shape->cut_keys <= shape->items / 4 && shape->items > LEAST_TALLIED_ITEMS &&
               !vkp_lists_fill_device(selector)) {
        shape->tallies = shape->has_classes ? CLASS_TALLIES : 1;
        shape->sample = vkp_clamp(SAMPLED_KEYS / shape->cut_keys, 1, 8);
        shape->is_sparse = true;
    }
    const int64_t most = shape->held = most_held(selector, shape);
    for (shape->chunk = wanted_chunk(selector, shape);; shape->chunk = vkp_ceil_divide(shape->chunk, 2)) {
        const int64_t whole = vkp_power_of_two_above(shape->chunk);
        const int64_t wanted = shape->takes_best ? vkp_min(whole * shape->team, CLASS_GROUP) : whole;
        shape->group = largest_group(selector, vkp_clamp(wanted, 32, shape->has_classes ? CLASS_GROUP : 1024));
        shape->depth = shape->takes_best ? 1 : vkp_even_share(vkp_ceil_divide(shape->chunk, shape->group), MOST_DEPTH);
        shape->held = vkp_clamp(whole, 8, most);
        if (!shape->is_sparse && !shape->has_classes && 8 * shape->most_keys < shape->chunk) {
            shape->held = vkp_min(vkp_max(vkp_power_of_two_above(2 * shape->most_keys), LEAST_CHUNK), shape->held);
        }
        if (shape->chunk <= shape->held || vkp_fits_loops(selector->scheduler, loops_of(selector, shape))) {
            return;
        }
    }
}

/* As order_of in keys.glsl, of the greatest value in the scores' type that is not above the threshold. */
static uint32_t threshold_order(float threshold, vkp_type type) {
    const uint32_t sign = UINT32_C(1) << 31;
    const uint32_t bits = type == VKP_F16 ? (uint32_t)vkp_float_to_f16(threshold) << 16 : vkp_float_bits(threshold);
    const bool rounded_up = type == VKP_F16 && vkp_round_to_f16(threshold) > threshold;
    return (bits >= sign ? sign - (bits - sign) : sign + bits) - rounded_up;
}

static void bind_scores(const vkp_selector *selector, vkp_pass_builder *builder, const ranking *shape) {
    const vkp_view *tags = &selector->batch_indices;
    vkp_pass_set(builder, K_TAGS, vkp_view_present(tags) ? TAGS_IMAGES : TAGS_NONE);
    if (shape->has_classes || vkp_view_present(&selector->job->maxima)) {
        tags = shape->has_classes ? &selector->classes : &selector->job->maxima;
        vkp_pass_set(builder, K_TAGS, shape->has_classes ? TAGS_CLASSES : TAGS_MAXIMA);
    }
    vkp_pass_set(builder, K_TAG_TYPE, tags->map.type);
    vkp_pass_set(builder, K_RANKS_CELLS, !vkp_view_present(&selector->boxes));
    /* That spares the divisions that find an item's cell. The maxima are packed in the scores' layout. */
    vkp_pass_set(
        builder, K_IN_ONE_RUN,
        !vkp_view_present(&selector->boxes) && !vkp_view_channels_last(&selector->scores) &&
            vkp_may_assume(selector->scheduler, TIER_PLAIN, vkp_view_contiguous_from(&selector->scores, AXIS_C)));
    vkp_pass_set(builder, K_HAS_THRESHOLD, selector->rules->has_threshold);
    vkp_pass_set(builder, K_THRESHOLD_ORDER, threshold_order(selector->rules->threshold, selector->scores.map.type));
    vkp_pass_set(builder, K_COUNTS_ROWS, vkp_view_present(&selector->job->box_count));
    vkp_selector_bind(selector, builder, SLOT_IN, &selector->scores);
    vkp_selector_bind(selector, builder, SLOT_TAGS, tags);
    vkp_pass_bind(builder, SLOT_COUNT, &selector->job->box_count, NULL, false);
}

static void emit_tallies(vkp_selector *selector, const ranking *shape, vkp_pass_builder builder, int64_t groups) {
    const int64_t tallies = selector->image_lists * shape->tallies,
                  tallied = vkp_ceil_divide(shape->chunk, shape->sample);
    selector->table_bytes = vkp_max(selector->table_bytes, vkp_round_up(4 * tallies * TALLY_WORDS, 16));
    vkp_pass_builder clearing = vkp_selector_start(selector, vkp_shader_selection_rank, shape->group);
    vkp_pass_set(&clearing, K_TASK, TASK_CLEARS_TALLIES);
    vkp_pass_set(&clearing, K_TALLIES, vkp_tables_offset(selector));
    vkp_pass_set(&clearing, K_TEAM, 1);
    vkp_pass_set(&clearing, K_CELLS, 1);
    vkp_pass_set(&clearing, K_DEPTH, 1);
    vkp_selector_emit(selector, &clearing, selector->image_count * tallies);

    vkp_pass_set(&builder, K_TASK, TASK_TALLIES);
    vkp_pass_set(&builder, K_TALLIED, tallied);
    vkp_pass_set(&builder, K_CELLS, DIGIT_VALUES);
    vkp_pass_set(&builder, K_DEPTH, vkp_min(shape->depth, vkp_ceil_divide(tallied, shape->group)));
    vkp_selector_emit(selector, &builder, groups);
}

/* Ranks the scores, or if there are runs already, their keys. */
static void rank(vkp_selector *selector, ranking shape) {
    choose_shape(selector, &shape);
    const vkp_runs to = {selector->image_lists, vkp_ceil_divide(shape.items, shape.chunk),
                         vkp_min(shape.chunk, shape.most_keys), shape.has_classes};
    const vkp_runs from = vkp_selector_advance(selector, to);
    const int64_t groups = selector->image_count * to.lists * to.count;
    vkp_pass_builder builder = vkp_selector_start(selector, vkp_shader_selection_rank, shape.group);
    vkp_pass_set_runs(&builder, from, selector->runs);
    if (from.count == 0) {
        bind_scores(selector, &builder, &shape);
    }
    vkp_pass_set(&builder, K_TASK, TASK_RANKS);
    vkp_pass_set(&builder, K_CLASS_LIMIT, selector->rules->class_limit);
    vkp_pass_set(&builder, K_TAKES_BEST, shape.takes_best);
    vkp_pass_set(&builder, K_TEAM, shape.team);
    vkp_pass_set(&builder, K_CLASS_DEPTH, shape.class_depth);
    vkp_pass_set(&builder, K_CHUNK, shape.chunk);
    vkp_pass_set(&builder, K_DEPTH, shape.depth);
    vkp_pass_set(&builder, K_HELD, shape.held);
    vkp_pass_set(&builder, K_CROWDED, !shape.is_sparse);
    vkp_pass_set(&builder, K_ENOUGH, vkp_min(vkp_max(2 * to.room, LEAST_CHUNK), shape.held));
    const bool counts_digits = shape.tallies > 0 || shape.chunk > shape.held;
    vkp_pass_set(&builder, K_CELLS,
                 vkp_max(shape.held * (shape.has_classes ? 6 : 4), counts_digits ? DIGIT_VALUES : 1));
    vkp_pass_set(&builder, K_SLICE, 2 * LEAST_CHUNK);
    vkp_pass_set(&builder, K_LIST_TALLIES, shape.tallies);
    vkp_pass_set(&builder, K_TALLIES, vkp_tables_offset(selector));
    vkp_pass_set(&builder, K_CUT_KEYS, shape.cut_keys + 1); /* One more tells that a capacity leaves some out. */
    if (shape.tallies > 0) {
        emit_tallies(selector, &shape, builder, groups);
    }
    vkp_selector_emit(selector, &builder, groups);
    const int64_t likely_keys =
        shape.tallies > 0 ? 2 * shape.cut_keys * shape.sample * (shape.has_classes ? 4 : 1) : SPARSE_KEYS;
    vkp_merge_runs(selector, shape.most_keys, shape.is_sparse ? likely_keys : NO_LIMIT,
                   !vkp_view_present(&selector->boxes));
}

/* A short list is ranked in one dispatch, by many groups that each read all of it. */
static bool suits_placing(const vkp_selector *selector) {
    const int64_t items = selector->items;
    return selector->rules->classes != CLASSES_BEST && items > LEAST_CHUNK &&
           vkp_all_lists(selector) * items <= vkp_resident_groups(selector->scheduler, 32) &&
           vkp_fits_shared(selector->scheduler, 8 * vkp_round_up(items, 1024) + 1024);
}

static void place(vkp_selector *selector, int64_t most_keys) {
    const vkp_scheduler *scheduler = selector->scheduler;
    const int64_t items = selector->items, group = vkp_group_size(scheduler, 256),
                  depth = vkp_min(vkp_ceil_divide(items, group), 4);
    const int64_t slice =
        vkp_clamp(vkp_power_of_two_above(vkp_all_lists(selector) * items / vkp_resident_groups(scheduler, 1)), 8, 32);
    const vkp_runs from = vkp_selector_advance(selector, (vkp_runs){selector->image_lists, 1, most_keys});
    vkp_pass_builder builder = vkp_selector_start(selector, vkp_shader_selection_rank, group);
    vkp_pass_set_runs(&builder, from, selector->runs);
    bind_scores(selector, &builder, &(ranking){0});
    vkp_pass_set(&builder, K_TASK, TASK_PLACES);
    vkp_pass_set(&builder, K_TEAM, 1);
    vkp_pass_set(&builder, K_CHUNK, items);
    vkp_pass_set(&builder, K_DEPTH, depth);
    vkp_pass_set(&builder, K_SLICE, slice);
    vkp_pass_set(&builder, K_CELLS, 2 * vkp_round_up(items, group * depth));
    vkp_selector_emit(selector, &builder,
                      selector->image_count * selector->image_lists * vkp_ceil_divide(items, slice));
}

void vkp_rank_candidates(vkp_selector *selector) {
    const int64_t items = selector->items, most = vkp_most_candidates(selector);
    if (vkp_limits_classes(selector)) {
        rank(selector, (ranking){items, items, selector->rules->class_limit, selector->is_sparse, .has_classes = true});
        rank(selector, (ranking){items, most, items, .is_sparse = true, .reads_runs = true});
    } else if (suits_placing(selector)) {
        place(selector, most);
    } else {
        rank(selector,
             (ranking){items, most, most, selector->is_sparse, .takes_best = selector->rules->classes == CLASSES_BEST});
    }
}
