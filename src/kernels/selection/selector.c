#include "kernels/selection/selector.h"

#include "constants/selection.h"

static const vkp_description *largest_of(const vkp_scheduler *scheduler) {
    return scheduler->resizable ? scheduler->request->largest : scheduler->op;
}

static vkp_view input_view(const vkp_scheduler *scheduler, vkp_role role) {
    return (vkp_view){(int32_t)role, scheduler->request->alignment, 0, vkp_selection_map(scheduler->op, role),
                      vkp_selection_map(largest_of(scheduler), role)};
}

vkp_selector vkp_selector_of(vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_selection *rules = &scheduler->op->selection;
    vkp_selector selector = {scheduler,
                             job,
                             rules,
                             input_view(scheduler, vkp_ranked_role(scheduler->op)),
                             input_view(scheduler, VKP_BOXES),
                             input_view(scheduler, VKP_CLASSES),
                             input_view(scheduler, VKP_BATCH_INDICES),
                             .images = largest_of(scheduler)->selection.images};
    const int64_t *size = selector.scores.largest.size;
    const int64_t scores = size[AXIS_C] * size[AXIS_H] * size[AXIS_W];
    /* Classes leave each other alone, unless they compete for a capacity. */
    const bool independent = rules->classes == CLASSES_EVERY && !rules->across_classes && rules->capacity >= scores;
    selector.image_lists = rules->classes_apart || independent ? size[AXIS_C] : 1;
    selector.items = rules->classes == CLASSES_BEST ? size[AXIS_H] : scores / selector.image_lists;
    selector.is_sparse =
        rules->has_threshold || vkp_view_present(&job->box_count) || vkp_view_present(&selector.batch_indices);
    return selector;
}

int64_t vkp_most_candidates(const vkp_selector *selector) {
    const vkp_selection *rules = selector->rules;
    if (!vkp_view_present(&selector->boxes)) {
        return rules->limit;
    }
    const bool has_one_class = rules->classes == CLASSES_NONE || rules->class_limit == 0;
    return vkp_min(vkp_min(selector->items, rules->capacity), has_one_class ? rules->class_limit : NO_LIMIT);
}

vkp_pass_builder vkp_selector_start(const vkp_selector *selector, const vkp_shader_variants shader, int64_t group) {
    const vkp_map *scores = &selector->scores.largest;
    const vkp_job job = {selector->job->stage, .in = {selector->scores}};
    vkp_pass_builder builder = vkp_pass_start(selector->scheduler, &job, shader, false);
    vkp_pass_set_group(&builder, group);
    vkp_pass_set(&builder, K_WHOLE, true);
    vkp_pass_set(&builder, K_SCORE_TYPE, scores->type);
    int shift = 31;
    while (INT64_C(1) << (32 - shift) < scores->size[AXIS_C] * scores->size[AXIS_H] * scores->size[AXIS_W]) {
        shift--;
    }
    vkp_pass_set(&builder, K_POSITION_SHIFT, shift);
    vkp_pass_set(&builder, K_CLASS_COUNT, selector->scores.map.size[AXIS_C]);
    vkp_pass_set(&builder, K_IMAGE_LISTS, vkp_max(selector->runs.lists, 1));
    vkp_pass_bind(&builder, SLOT_SCRATCH, &selector->scratch, NULL, true);
    builder.pass.push.begin[AXIS_N] = (uint32_t)selector->first_image;
    builder.pass.push.extent[AXIS_N] = (uint32_t)selector->image_count;
    return builder;
}

vkp_runs vkp_selector_advance(vkp_selector *selector, vkp_runs next) {
    const vkp_runs last = selector->runs;
    const int64_t runs = next.lists * next.count, header_bytes = vkp_round_up(8 * runs, 16);
    const int64_t key_bytes = vkp_round_up(runs * next.room * (next.has_classes ? 16 : 8), 16);
    selector->side = !selector->side;
    selector->side_bytes[selector->side] = vkp_max(selector->side_bytes[selector->side], header_bytes + key_bytes);
    next.headers = selector->side * selector->piece_images * selector->side_bytes[0];
    next.keys = next.headers + selector->piece_images * header_bytes;
    selector->runs = next;
    return last;
}

void vkp_pass_set_runs(vkp_pass_builder *builder, vkp_runs from, vkp_runs to) {
    const int64_t values[2][4] = {{from.headers, from.keys, from.room, from.has_classes},
                                  {to.headers, to.keys, to.room, to.has_classes}};
    for (int i = 0; i < 4; i++) {
        vkp_pass_set(builder, K_FROM + i, values[0][i]);
        vkp_pass_set(builder, K_TO + i, values[1][i]);
    }
    vkp_pass_set(builder, K_FROM_RUNS, from.count);
    vkp_pass_set(builder, K_TO_RUNS, to.count);
}

void vkp_selector_bind(const vkp_selector *selector, vkp_pass_builder *builder, int slot, const vkp_view *view) {
    vkp_region region = vkp_map_whole(&view->map);
    if (selector->rules->has_image_axis) {
        region.begin[AXIS_N] = selector->first_image;
        region.end[AXIS_N] = selector->first_image + selector->image_count;
    }
    vkp_pass_bind(builder, slot, view, &region, false);
}

void vkp_selector_bind_boxes(const vkp_selector *selector, vkp_pass_builder *builder) {
    vkp_pass_set(builder, K_CORNER_RULE, selector->rules->overlap.corners);
    vkp_pass_set(builder, K_GIVEN_CLASSES, vkp_view_present(&selector->classes));
    vkp_selector_bind(selector, builder, SLOT_IN, &selector->boxes);
    vkp_selector_bind(selector, builder, SLOT_TAGS, &selector->classes);
}

void vkp_selector_emit(const vkp_selector *selector, vkp_pass_builder *builder, int64_t groups) {
    const int64_t side = vkp_min(selector->scheduler->device->max_groups, 1024), most = side * side * side;
    for (int64_t first = 0; !selector->measures && first < groups && selector->scheduler->status == VKP_OK;
         first += most) {
        builder->pass.push.begin[AXIS_C] = (uint32_t)first;
        vkp_pass_set_items(builder, vkp_min(groups - first, most), 1);
        vkp_emit(selector->scheduler, builder, NULL);
    }
}
