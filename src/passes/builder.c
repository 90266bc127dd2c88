#include "passes/builder.h"

#include <math.h>
#include <string.h>

_Static_assert(TYPE_F32 == VKP_F32 && TYPE_F16 == VKP_F16 && TYPE_BF16 == VKP_BF16 && TYPE_U8 == VKP_U8 &&
                   TYPE_I8 == VKP_I8 && TYPE_I16 == VKP_I16 && TYPE_U16 == VKP_U16 && TYPE_I32 == VKP_I32 &&
                   TYPE_I64 == VKP_I64,
               "the shaders number the types as the API does");
_Static_assert(CONVERTED_CHANNELS == VKP_MAX_LIST, "the shaders have room for each channel's conversion");
_Static_assert(sizeof(vkp_pass_push) <= 128, "every device has 128 bytes of push constants");

void vkp_pass_set_size(vkp_pass_builder *builder, int constant, int64_t value, bool varies) {
    const int id = constant & ~CONSTANT_IS_SIZE;
    const bool resizes = constant != id && builder->pass.constants[K_RESIZABLE] != 0;
    builder->pass.constants[id] = resizes && varies ? (uint32_t)SIZE_VARIES : (uint32_t)value;
    builder->pass.uniforms.sizes[id] = resizes ? (uint32_t)value : 0;
}

void vkp_pass_set(vkp_pass_builder *builder, int constant, int64_t value) {
    vkp_pass_set_size(builder, constant, value, true);
}

void vkp_pass_set_float(vkp_pass_builder *builder, int constant, float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    vkp_pass_set(builder, constant, bits);
}

void vkp_pass_set_group(vkp_pass_builder *builder, int64_t invocations) {
    builder->pass.constants[0] = (uint32_t)invocations;
    vkp_pass_set(builder, K_GROUP, invocations);
}

/* A pass that prepares for another, as the box pass does, has no variant for images. */
static bool reads_image(const vkp_job *job, const vkp_shader_variants shader) {
    return job->in[0].memory == VIEW_IMAGE && shader[SOURCE_IMAGE][SINK_BUFFER].words;
}

static void set_reduction(vkp_pass_builder *builder, const vkp_reduction *reduction) {
    vkp_pass_set(builder, K_REDUCTION, reduction->kind);
    if (reduction->kind == REDUCE_MAX) {
        vkp_pass_set(builder, K_MAX_RULE, reduction->max_rule);
        vkp_pass_set(builder, K_MINIMUM, reduction->minimum);
        vkp_pass_set(builder, K_FINITE_START, isfinite(reduction->start) != 0);
    }
    vkp_pass_set_float(builder, K_EXPONENT_BITS, reduction->kind == REDUCE_POWER ? reduction->exponent : 1.0F);
    vkp_pass_set(builder, K_ABSOLUTE, reduction->absolute);
}

static void set_finish(vkp_pass_builder *builder, const vkp_finish *finish) {
    vkp_pass_set(builder, K_PAD_VALUE, finish->pad_value);
    vkp_pass_set_float(builder, K_MULTIPLIER_BITS, finish->multiplier);
    vkp_pass_set(builder, K_DIVISOR_RULE, finish->divisor);
    vkp_pass_set(builder, K_FIXED_DIVISOR, finish->fixed_divisor);
    vkp_pass_set(builder, K_ROUNDING, finish->rounding);
    vkp_pass_set_float(builder, K_IN_SCALE_BITS, finish->input_scale);
    vkp_pass_set_float(builder, K_OUT_SCALE_BITS, finish->output_scale);
    vkp_pass_set(builder, K_OUT_ZERO_POINT, finish->output_zero_point);
    vkp_pass_set(builder, K_WHOLE_INPUT, finish->whole_input);
    vkp_pass_set(builder, K_CLAMPS, finish->clamps);
    vkp_pass_set_float(builder, K_LOWEST_BITS, finish->lowest);
    vkp_pass_set_float(builder, K_HIGHEST_BITS, finish->highest);
    vkp_pass_set(builder, K_REMAPS, finish->remaps);
    vkp_pass_set_float(builder, K_EMPTY_BITS, finish->empty_value);
}

static void set_count(const vkp_scheduler *scheduler, vkp_pass_builder *builder, const vkp_job *job) {
    if (vkp_view_present(&job->box_count)) {
        vkp_pass_set(builder, K_COUNTED, true);
        vkp_pass_set(builder, K_CLEARS_UNUSED_ROWS, scheduler->op->zero_unused_rows && !job->backward);
        vkp_pass_set(builder, K_CAPACITY, scheduler->op->tensors[VKP_OUTPUT].shape[0]);
        vkp_pass_set(builder, K_LEAST_LIVE, job->least_live);
        vkp_pass_set(builder, K_MOST_LIVE, job->most_live != 0 ? job->most_live : INT32_MAX);
    }
}

static void set_conversion(vkp_pass_builder *builder, const vkp_conversion *conversion, const vkp_job *job) {
    vkp_pass_set(builder, K_CONVERTED_TYPE, job->converted.map.type);
    vkp_pass_set(builder, K_SCALES, conversion->scales);
    vkp_pass_set(builder, K_LETTERBOX, conversion->letterbox);
    vkp_pass_set(builder, K_CORNER_ROW, conversion->corner[AXIS_H]);
    vkp_pass_set(builder, K_CORNER_COLUMN, conversion->corner[AXIS_W]);
    for (int channel = 0; channel < VKP_MAX_LIST; channel++) {
        const int64_t entry = vkp_min((int64_t)job->stage->window.first_channel + channel, VKP_MAX_LIST - 1);
        const float values[4] = {conversion->scale[entry], conversion->bias[entry], conversion->border[entry]};
        memcpy(builder->pass.uniforms.conversion[channel], values, sizeof values);
    }
}

vkp_pass_builder vkp_pass_start(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_shader_variants shader,
                                bool stores_elements) {
    const vkp_view *written = vkp_written_view(job);
    const int source = reads_image(job, shader) ? SOURCE_IMAGE : SOURCE_BUFFER;
    const int sink = written->memory == VIEW_IMAGE ? SINK_IMAGE : SINK_BUFFER;
    vkp_pass_builder builder = {.pass = {.shader = &shader[source][sink], .buffer_count = 4}};
    if (reads_image(job, shader)) {
        builder.pass.input_image = scheduler->request->input_image;
    }
    if (job->out.memory == VIEW_IMAGE) {
        builder.pass.output_image = scheduler->request->output_image;
    }
    builder.pass.push.flags = job->accumulates ? FLAG_ACCUMULATES : 0;
    vkp_pass_set(&builder, K_RESIZABLE, scheduler->resizable);
    vkp_pass_set_group(&builder, vkp_usual_group(scheduler));
    const bool stores_narrow = (stores_elements || scheduler->request->regions) && vkp_view_element_bytes(written) < 4;
    vkp_pass_set(&builder, K_NARROW_STORAGE, stores_narrow ? scheduler->device->narrow_storage : 0);
    vkp_pass_set(&builder, K_REGIONS, scheduler->request->regions);
    vkp_pass_set(&builder, K_TEAM, 1);
    vkp_pass_set(&builder, K_CHANNELS_LAST, vkp_view_channels_last(job->in));
    vkp_pass_set(&builder, K_IN_TYPE, job->in[0].map.type);
    vkp_pass_set(&builder, K_OUT_TYPE, job->out.map.type);
    vkp_pass_set(&builder, K_INDEX_TYPE, job->indices.map.type);
    vkp_pass_set(&builder, K_INDEX_RULE, vkp_view_present(&job->indices) ? scheduler->op->index_rule : INDEX_IN_PLANE);
    vkp_pass_set(&builder, K_NATIVE_PACKING, scheduler->device->exact_half_packing);
    vkp_pass_set(&builder, K_NATIVE_UNPACKING, scheduler->device->exact_half_unpacking);
    vkp_pass_set(&builder, K_IN_BATCH, job->in[0].map.size[AXIS_N]);
    vkp_pass_set(&builder, K_BATCH, job->out.map.size[AXIS_N]);
    for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
        vkp_pass_set_size(&builder, K_IN_SIZE + axis - AXIS_C, job->in[0].map.size[axis],
                          vkp_view_resizes(job->in, axis));
        vkp_pass_set_size(&builder, K_OUT_SIZE + axis - AXIS_C, job->out.map.size[axis],
                          vkp_view_resizes(&job->out, axis));
    }
    set_count(scheduler, &builder, job);
    set_reduction(&builder, &job->stage->reduction);
    set_finish(&builder, &job->stage->finish);
    if (vkp_view_present(&job->converted)) {
        set_conversion(&builder, &scheduler->op->conversion, job);
    }
    vkp_pass_set(&builder, K_ENCODES_SRGB, builder.pass.input_image.encodes);
    vkp_pass_set(&builder, K_OUTPUT_TEXELS, builder.pass.output_image.format);
    vkp_pass_set(&builder, K_MAY_ACCUMULATE, job->accumulates);
    vkp_pass_set(&builder, K_KEEPS_MEANS, job->keeps_means);
    if (job->stage->finish.remaps) {
        memcpy(builder.pass.uniforms.table, scheduler->op->table, sizeof scheduler->op->table);
    }
    return builder;
}

void vkp_pass_bind(vkp_pass_builder *builder, int slot, const vkp_view *view, const vkp_region *region, bool written) {
    const vkp_region whole = vkp_map_whole(&view->map);
    builder->views[slot] = view;
    builder->pass.buffers[slot] = vkp_view_bytes(view, region ? region : &whole);
    builder->pass.buffers[slot].written = written;
    builder->pass.buffer_count = (uint32_t)vkp_max(builder->pass.buffer_count, slot + 1);
    if (slot > SLOT_EXTRA) {
        return;
    }
    static const int strides[] = {K_IN_STRIDE, K_OUT_STRIDE, K_INDEX_STRIDE, K_EXTRA_STRIDE};
    const int64_t element = vkp_view_element_bytes(view);
    vkp_pass_set(builder, K_ORIGIN + slot, (int64_t)view->offset);
    vkp_pass_set(builder, K_IMAGE_STRIDE + slot, view->map.stride[AXIS_N] * element);
    for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
        vkp_pass_set_size(builder, strides[slot] + axis - AXIS_C, view->map.stride[axis] * element,
                          vkp_view_restrides(view, axis));
    }
}

void vkp_pass_set_items(vkp_pass_builder *builder, int64_t items, int64_t items_per_group) {
    builder->pass.push.items = (uint32_t)items;
    builder->pass.push.items_per_group = (uint32_t)items_per_group;
    builder->groups = items > INT32_MAX ? INT64_MAX / 2 : vkp_ceil_divide(items, items_per_group);
}

void vkp_pass_set_piece(vkp_pass_builder *builder, const vkp_region *piece) {
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        builder->pass.push.begin[axis] = (uint32_t)piece->begin[axis];
        builder->pass.push.extent[axis] = (uint32_t)(piece->end[axis] - piece->begin[axis]);
    }
}

void vkp_pass_cover(const vkp_scheduler *scheduler, vkp_pass_builder *builder, const vkp_region *piece,
                    const vkp_map *whole, int64_t items_per_group) {
    bool constant_extents = whole && !scheduler->resizable && !scheduler->request->regions;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        const int64_t extent = piece->end[axis] - piece->begin[axis];
        constant_extents = constant_extents && (axis == AXIS_N || extent == whole->size[axis]);
        builder->pass.item_extent[axis] = 1;
    }
    builder->pass.items_each = 1;
    vkp_pass_set(builder, K_WHOLE, constant_extents);
    vkp_pass_set_piece(builder, piece);
    vkp_pass_set_items(builder, vkp_region_elements(piece), items_per_group);
}

void vkp_pass_count_images(const vkp_scheduler *scheduler, vkp_pass_builder *builder, const vkp_job *job) {
    if (vkp_view_present(&job->box_count)) {
        vkp_pass_bind(builder, SLOT_EXTRA, &job->box_count, NULL, false);
        builder->pass.most_groups = (uint32_t)vkp_counted_groups(scheduler, builder->pass.constants[0]);
    }
}

void vkp_pass_set_other_piece(vkp_pass_builder *builder, const vkp_region *piece) {
    for (int axis = AXIS_N; axis <= AXIS_C; axis++) {
        builder->pass.push.other_begin[axis] = (uint32_t)piece->begin[axis];
        builder->pass.push.other_extent[axis] = (uint32_t)(piece->end[axis] - piece->begin[axis]);
    }
}

int64_t vkp_group_size(const vkp_scheduler *scheduler, int64_t wanted) {
    return vkp_power_of_two_below(vkp_min(wanted, vkp_largest_group(scheduler)));
}

int64_t vkp_whole_subgroups(const vkp_scheduler *scheduler, int64_t invocations) {
    const int64_t subgroup = vkp_group_size(scheduler, vkp_max(scheduler->device->subgroup_size, 32));
    return vkp_ceil_divide(invocations, subgroup) * subgroup;
}

int64_t vkp_pass_set_team(vkp_scheduler *scheduler, vkp_pass_builder *builder, int64_t team, int64_t taps,
                          int64_t budget) {
    const int64_t largest_team = vkp_group_size(scheduler, 1024);
    team = vkp_min(team, largest_team);
    while (team < largest_team && vkp_ceil_divide(taps, team) > budget) {
        team *= 2;
    }
    if (vkp_ceil_divide(taps, team) > budget) {
        vkp_scheduler_refuse(scheduler, VKP_ERROR_DEVICE_LIMIT,
                             "one output needs more iterations than the driver runs");
    }
    const int64_t group = vkp_max(team, vkp_group_size(scheduler, team > 1 ? 256 : 128));
    vkp_pass_set(builder, K_TEAM, team);
    vkp_pass_set_group(builder, group);
    return group / team;
}
