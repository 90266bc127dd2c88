#include "core/builder.h"

#include <inttypes.h>

#include "core/numbers.h"

const char *vkp_axis_name(int32_t axis) {
    static const char *const names[AXIS_COUNT] = {"batch", "channels", "depth", "height", "width"};
    return names[axis];
}

vkp_status vkp_build_positive(const vkp_builder *builder, const char *name, float value) {
    if (!isfinite(value) || value <= 0) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER, "%s is %g, but must be positive and finite", name, value);
    }
    return VKP_OK;
}

vkp_status vkp_build_pad(const vkp_builder *builder, const char *name, int64_t pad, const char *size_name,
                         int64_t size) {
    if (pad >= size) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER,
                        "%s is %" PRId64 ", but must be below %s, which is %" PRId64, name, pad, size_name, size);
    }
    return vkp_build_at_least(builder, name, pad, 0);
}

vkp_status vkp_build_start(vkp_builder *builder, const vkp_tensors *given, vkp_tensor_rule input, vkp_error *error) {
    memset(builder, 0, sizeof *builder);
    builder->given = given;
    builder->error = error;
    VKP_TRY(vkp_require_zeroed("vkp_tensors", given->reserved, sizeof given->reserved, error));
    if (input.types == 0) {
        return VKP_OK;
    }
    VKP_TRY(vkp_tensor_resolve("input", &given->input, input, &builder->op.tensors[VKP_INPUT], error));
    builder->op.access[VKP_INPUT] = VKP_ACCESS_READ;
    builder->input = vkp_tensor_map(&builder->op.tensors[VKP_INPUT]);
    builder->type = builder->input.type;
    builder->spatial_axes = given->input.rank - AXIS_D;
    memcpy(builder->size, builder->input.size, sizeof builder->size);
    return VKP_OK;
}

vkp_status vkp_build_read(vkp_builder *builder, int32_t role, const vkp_tensor *given, uint32_t types, int32_t rank) {
    builder->op.access[role] = VKP_ACCESS_READ;
    return vkp_tensor_resolve(vkp_role_name((vkp_role)role), given, (vkp_tensor_rule){types, rank, rank, false},
                              &builder->op.tensors[role], builder->error);
}

vkp_stage *vkp_build_sum(vkp_builder *builder, vkp_stage_kind kind, int32_t divisor) {
    vkp_stage *stage = &builder->op.stages[builder->op.stage_count++];
    stage->kind = kind;
    stage->source = builder->op.tensors[VKP_INTERMEDIATE].rank != 0 ? VKP_INTERMEDIATE : VKP_INPUT;
    stage->destination = VKP_OUTPUT;
    stage->reduction.kind = REDUCE_SUM;
    stage->finish.multiplier = 1;
    stage->finish.divisor = divisor;
    stage->finish.fixed_divisor = 1;
    for (int32_t axis = 0; axis < AXIS_COUNT; ++axis) {
        stage->window.axis[axis].size = 1;
        stage->window.axis[axis].stride = 1;
        stage->window.axis[axis].dilation = 1;
    }
    stage->window.channels = (int32_t)builder->size[AXIS_C];
    return stage;
}

vkp_stage *vkp_build_maximum(vkp_builder *builder, vkp_stage_kind kind, int32_t rule, float start) {
    vkp_stage *stage = vkp_build_sum(builder, kind, DIVIDE_BY_FIXED);
    stage->reduction.kind = REDUCE_MAX;
    stage->reduction.max_rule = rule;
    stage->reduction.start = start;
    return stage;
}

vkp_stage *vkp_build_power(vkp_builder *builder, float exponent, int32_t divisor) {
    vkp_stage *stage = vkp_build_sum(builder, STAGE_WINDOW, divisor);
    stage->reduction.kind = REDUCE_POWER;
    stage->reduction.exponent = exponent;
    return stage;
}

vkp_status vkp_build_unpool(vkp_builder *builder, const vkp_slide *slides, int32_t index_rule) {
    const vkp_tensor *input = &builder->op.tensors[VKP_INPUT];
    vkp_window *window = &vkp_build_sum(builder, STAGE_UNPOOL, DIVIDE_BY_FIXED)->window;
    for (int32_t i = 0; i < builder->spatial_axes; ++i) {
        window->axis[AXIS_COUNT - builder->spatial_axes + i] =
            (vkp_window_axis){(int32_t)slides[i].size, (int32_t)slides[i].stride, 1, (int32_t)slides[i].pad_before,
                              (int32_t)slides[i].pad_after};
    }
    builder->op.index_rule = index_rule;
    VKP_TRY(vkp_build_read(builder, VKP_INDICES, &builder->given->indices, TYPES_INDEX, input->rank));
    return vkp_tensor_require_shape("indices", &builder->op.tensors[VKP_INDICES], input, builder->error);
}

/* A packed tensor with the sizes so far. */
static vkp_tensor result_tensor(const vkp_builder *builder, vkp_type type) {
    vkp_tensor tensor = vkp_tensor_like(&builder->op.tensors[VKP_INPUT], type);
    for (int32_t axis = 0; axis < tensor.rank; ++axis) {
        tensor.shape[axis] = builder->size[vkp_map_axis(tensor.rank, axis)];
    }
    return tensor;
}

vkp_status vkp_build_chain(vkp_builder *builder) {
    const vkp_tensor packed = result_tensor(builder, VKP_F32);
    builder->op.stages[0].destination = VKP_INTERMEDIATE;
    return vkp_tensor_infer("the first stage's result", &packed, &packed, true, &builder->op.tensors[VKP_INTERMEDIATE],
                            builder->error);
}

int64_t vkp_slide_outputs(vkp_slide slide, int64_t inputs, bool ceil) {
    const int64_t room = inputs + slide.pad_before + slide.pad_after - vkp_slide_extent(slide);
    if (!ceil) {
        return vkp_floor_divide(room, slide.stride) + 1;
    }
    const int64_t last = vkp_ceil_divide(room, slide.stride);
    return last * slide.stride >= inputs + slide.pad_before ? last : last + 1;
}

int64_t vkp_slide_inputs(vkp_slide slide, int64_t outputs) {
    return (outputs - 1) * slide.stride + vkp_slide_extent(slide) - slide.pad_before - slide.pad_after;
}

vkp_status vkp_build_size(vkp_builder *builder, int32_t axis, int64_t size) {
    if (size < 1) {
        return vkp_fail(builder->error, VKP_ERROR_NO_OUTPUT,
                        "the output's %s would be %" PRId64 ", but must be at least 1", vkp_axis_name(axis), size);
    }
    builder->size[axis] = size;
    return VKP_OK;
}

static vkp_window *last_window(vkp_builder *builder) {
    return &builder->op.stages[builder->op.stage_count - 1].window;
}

int64_t vkp_build_same_padding(vkp_builder *builder, int32_t axis, vkp_slide slide) {
    const int64_t inputs = builder->size[axis];
    last_window(builder)->pads_vary = true;
    return vkp_max((vkp_ceil_divide(inputs, slide.stride) - 1) * slide.stride + vkp_slide_extent(slide) - inputs, 0);
}

vkp_status vkp_build_slide(vkp_builder *builder, int32_t axis, vkp_slide slide, int64_t outputs) {
    const int64_t inputs = builder->size[axis];
    const int64_t extent = vkp_slide_extent(slide);
    if (outputs < 1) {
        return vkp_fail(builder->error, VKP_ERROR_NO_OUTPUT,
                        "the output's %s would be %" PRId64 ", but must be at least 1: a window that spans %" PRId64
                        " cells does not fit in %" PRId64 " with pads of %" PRId64 " and %" PRId64,
                        vkp_axis_name(axis), outputs, extent, inputs, slide.pad_before, slide.pad_after);
    }
    vkp_window *window = last_window(builder);
    int64_t taps = slide.size;
    for (int32_t other = 0; other < AXIS_COUNT && taps <= VKP_MAX_WINDOW_TAPS; ++other) {
        taps *= window->axis[other].size;
    }
    if (taps > VKP_MAX_WINDOW_TAPS) {
        return vkp_fail(builder->error, VKP_ERROR_LIMIT, "the window has %" PRId64 " taps, but the limit is 2^31 - 1",
                        taps);
    }
    const int64_t reach = vkp_max((outputs - 1) * slide.stride + extent, inputs + slide.pad_before + slide.pad_after);
    if (reach > INT32_MAX) {
        return vkp_fail(builder->error, VKP_ERROR_LIMIT,
                        "the windows and pads span %" PRId64 " cells of the %s, but the limit is 2^31 - 1", reach,
                        vkp_axis_name(axis));
    }
    window->axis[axis].size = (int32_t)slide.size;
    window->axis[axis].stride = (int32_t)slide.stride;
    window->axis[axis].dilation = (int32_t)slide.dilation;
    window->axis[axis].pad_before = (int32_t)slide.pad_before;
    window->axis[axis].pad_after = (int32_t)slide.pad_after;
    window->channels = axis == AXIS_C ? (int32_t)outputs : window->channels;
    builder->size[axis] = outputs;
    return VKP_OK;
}

void vkp_build_adapt(vkp_builder *builder, int32_t axis, int64_t outputs) {
    last_window(builder)->axis[axis].adaptive = true;
    builder->size[axis] = outputs;
}

void vkp_build_global(vkp_builder *builder) {
    for (int32_t axis = AXIS_COUNT - builder->spatial_axes; axis < AXIS_COUNT; ++axis) {
        vkp_build_adapt(builder, axis, 1);
    }
}

vkp_status vkp_build_indices(vkp_builder *builder, vkp_type type, int32_t index_rule) {
    const vkp_tensor *given = &builder->given->indices;
    const vkp_tensor packed = result_tensor(builder, vkp_type_in(given->type, TYPES_INDEX) ? given->type : type);
    const uint64_t elements = vkp_tensor_elements(&builder->op.tensors[VKP_INPUT]);
    if (packed.type == VKP_I32 && index_rule != INDEX_IN_PLANE && elements > (uint64_t)INT32_MAX + 1) {
        return vkp_fail(builder->error, VKP_ERROR_LIMIT,
                        "the input has %" PRIu64 " elements, but i32 indices can count only 2^31", elements);
    }
    builder->op.index_rule = index_rule;
    builder->op.access[VKP_INDICES] = VKP_ACCESS_WRITE;
    return vkp_tensor_infer("indices", given, &packed, true, &builder->op.tensors[VKP_INDICES], builder->error);
}

vkp_status vkp_build_output(vkp_builder *builder) {
    const vkp_tensor *input = &builder->op.tensors[VKP_INPUT];
    vkp_tensor given = builder->given->output;
    if (given.scale == 0 && given.zero_point == 0) {
        given.scale = input->scale;
        given.zero_point = input->zero_point;
    }
    given.fraction_bits = given.fraction_bits == 0 ? input->fraction_bits : given.fraction_bits;
    vkp_tensor packed = result_tensor(builder, builder->type);
    packed.scale = given.scale;
    packed.zero_point = given.zero_point;
    packed.fraction_bits = given.fraction_bits;

    vkp_tensor *output = &builder->op.tensors[VKP_OUTPUT];
    builder->op.access[VKP_OUTPUT] = VKP_ACCESS_WRITE;
    VKP_TRY(vkp_tensor_infer("output", &given, &packed, true, output, builder->error));
    if (output->fraction_bits != input->fraction_bits) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_MISMATCH,
                        "output: the fixed point position is %d, but must be the input's, %d", output->fraction_bits,
                        input->fraction_bits);
    }
    if (!builder->requantizes && (output->scale != input->scale || output->zero_point != input->zero_point)) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_QUANTIZATION,
                        "output: the scale and zero point are %g and %d, but must be the input's, %g and %d",
                        output->scale, output->zero_point, input->scale, input->zero_point);
    }
    return VKP_OK;
}

vkp_status vkp_build_require_scale(const vkp_builder *builder, uint32_t types) {
    const vkp_tensor *input = &builder->op.tensors[VKP_INPUT];
    if (vkp_type_in(input->type, types) && input->scale == 0) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_TYPE,
                        "input: the type is %s, which must be quantised: state input_scale",
                        vkp_type_name(input->type));
    }
    return VKP_OK;
}

vkp_status vkp_build_quantized_mean(vkp_builder *builder, int32_t rounding) {
    if (!vkp_type_in(builder->input.type, TYPES_BYTE)) {
        return VKP_OK;
    }
    VKP_TRY(vkp_build_require_scale(builder, TYPES_BYTE));
    VKP_TRY(vkp_build_output(builder));
    const vkp_tensor *input = &builder->op.tensors[VKP_INPUT], *output = &builder->op.tensors[VKP_OUTPUT];
    vkp_finish *finish = &builder->op.stages[0].finish;
    finish->rounding = rounding;
    finish->pad_value = input->zero_point;
    finish->output_zero_point = output->zero_point;
    finish->input_scale = builder->requantizes ? input->scale : 1;
    finish->output_scale = builder->requantizes ? output->scale : 1;
    finish->empty_value = (float)output->zero_point;
    /* So that no step overflows, and none that matters is subnormal. */
    if (fminf(finish->input_scale, finish->output_scale) < 0x1p-60F ||
        fmaxf(finish->input_scale, finish->output_scale) > 0x1p60F) {
        return vkp_fail(builder->error, VKP_ERROR_LIMIT, "the scales are %g and %g, but the limits are 2^-60 and 2^60",
                        input->scale, output->scale);
    }
    return VKP_OK;
}

void vkp_build_table(vkp_builder *builder, vkp_remap remap) {
    const vkp_tensor *input = &builder->op.tensors[VKP_INPUT];
    vkp_finish *finish = &builder->op.stages[0].finish;
    const int32_t least = vkp_type_least(input->type);
    const int32_t greatest = vkp_type_greatest(input->type);
    for (int32_t raw = least; raw <= greatest; ++raw) {
        const float mapped = remap((float)raw, input, &builder->op.tensors[VKP_OUTPUT], finish);
        const int32_t saturated = (int32_t)fminf(fmaxf(mapped, (float)least), (float)greatest);
        builder->op.table[(uint8_t)raw] = (uint8_t)saturated;
        finish->remaps = finish->remaps || saturated != raw;
    }
}
