/* From each list's keys to the results. */
#include "constants/write_selected.h"
#include "kernels/list.h"
#include "kernels/selection/steps.h"

static const struct {
    vkp_view view;
    int constant;
} results[] = {{{VKP_KEPT_COUNT}, K_COUNT_RESULT},    {{VKP_INDICES}, K_INDICES_RESULT},
               {{VKP_KEPT_BOXES}, K_BOXES_RESULT},    {{VKP_KEPT_BATCH_INDICES}, K_IMAGES_RESULT},
               {{VKP_OUTPUT}, K_SCORES_RESULT},       {{VKP_KEPT_SCORES}, K_SCORES_RESULT},
               {{VKP_KEPT_CLASSES}, K_CLASSES_RESULT}};
#define RESULT_COUNT (sizeof results / sizeof *results)

static int slot_count(const vkp_scheduler *scheduler) {
#ifdef DEBUG_SHADER
    const int most = SLOT_FIRST_RESULT + 1;
#else
    const int most = PASS_MAX_BUFFERS;
#endif
    return (int)vkp_min(scheduler->device->max_buffers, most);
}

static bool has_result(const vkp_scheduler *scheduler, size_t result) {
    return scheduler->op->access[results[result].view.memory] != VKP_ACCESS_NONE;
}

static void set_rules(const vkp_selector *selector, vkp_pass_builder *builder) {
    const vkp_selection *rules = selector->rules;
    const int64_t *size = selector->scores.map.size;
    const bool counts_images = vkp_view_present(&selector->boxes) && rules->has_image_axis;
    vkp_selector_bind_boxes(selector, builder);
    vkp_pass_set(builder, K_WRITES_RESULTS, true);
    vkp_pass_set(builder, K_SELECTED_RULE, rules->index_rule);
    vkp_pass_set(builder, K_IMAGE_SCORES, counts_images ? size[AXIS_C] * size[AXIS_H] : 0);
    vkp_pass_set(builder, K_IMAGE_COLUMN, selector->scheduler->op->tensors[VKP_KEPT_BOXES].shape[1] == 5);
    vkp_pass_set_float(builder, K_KEPT_X_SCALE_BITS, rules->box_scale[0]);
    vkp_pass_set_float(builder, K_KEPT_Y_SCALE_BITS, rules->box_scale[1]);
    /* Where one class has a lower limit than the capacity, that leaves nothing out. */
    const bool can_overflow = rules->classes != CLASSES_NONE || rules->class_limit > rules->capacity;
    vkp_pass_set(builder, K_MOST_CANDIDATES, can_overflow ? rules->capacity : NO_LIMIT);
}

/* Binds as many results from `*next` on as there are slots for, and returns their bytes. */
static uint64_t bind_results(const vkp_selector *selector, vkp_pass_builder *builder, size_t *next) {
    const vkp_scheduler *scheduler = selector->scheduler;
    uint64_t bytes = 0;
    set_rules(selector, builder);
    for (int slot = SLOT_FIRST_RESULT; *next < RESULT_COUNT && slot < slot_count(scheduler); ++*next) {
        if (!has_result(scheduler, *next)) {
            continue;
        }
        const int role = results[*next].view.memory, constant = results[*next].constant;
        const vkp_tensor *tensor = &scheduler->op->tensors[role];
        const int64_t element = (int64_t)vkp_type_size(tensor->type);
        builder->views[slot] = &results[*next].view;
        builder->pass.buffers[slot] = (vkp_pass_buffer){role, true, 0, vkp_tensor_bytes(tensor)};
        bytes += builder->pass.buffers[slot].size;
        vkp_pass_set_size(builder, constant, slot, false);
        vkp_pass_set_size(builder, constant + 1, tensor->type, false);
        vkp_pass_set(builder, constant + 2, tensor->strides[0] * element);
        vkp_pass_set(builder, constant + 3, tensor->strides[1] * element);
        builder->pass.buffer_count = (uint32_t)++slot;
    }
    return bytes;
}

void vkp_pass_take_results(vkp_selector *selector, vkp_pass_builder *builder) {
    const vkp_scheduler *scheduler = selector->scheduler;
    int slots = SLOT_FIRST_RESULT;
    for (size_t i = 0; i < RESULT_COUNT; i++) {
        slots += has_result(scheduler, i);
    }
    /* A batch that is resized to nothing has no other pass to write its count. */
    const bool is_alone = selector->images == 1 && !(scheduler->resizable && selector->rules->has_image_axis);
    if (slots <= slot_count(scheduler) && (is_alone || !vkp_view_present(&selector->boxes))) {
        bind_results(selector, builder, &(size_t){0});
        selector->has_written = true;
    }
}

void vkp_write_selected(const vkp_selector *selector) {
    const bool suppresses = vkp_view_present(&selector->boxes),
               carries = suppresses && selector->piece_images < selector->images;
    const int64_t group = vkp_usual_group(selector->scheduler),
                  parts = vkp_max(vkp_ceil_divide(selector->runs.room, group), 1);
    const int64_t groups = vkp_max(selector->image_count * selector->runs.lists * parts, 1);
    for (size_t next = 0; next < RESULT_COUNT;) {
        vkp_pass_builder builder = vkp_selector_start(selector, vkp_shader_write_selected, group);
        builder.pass.buffers[SLOT_SCRATCH].written = carries;
        builder.pass.push.other_begin[0] = (uint32_t)(selector->first_image / selector->piece_images % 2);
        vkp_pass_set_runs(&builder, selector->runs, (vkp_runs){0});
        vkp_pass_set(&builder, K_ROW_PARTS, parts);
        vkp_pass_set(&builder, K_SUMS_LISTS, suppresses && selector->piece_images * selector->runs.lists > 1);
        vkp_pass_set(&builder, K_CARRIES, carries ? vkp_carries_offset(selector) : -1);
        if (bind_results(selector, &builder, &next) > 0) {
            vkp_selector_emit(selector, &builder, groups);
        }
    }
}
