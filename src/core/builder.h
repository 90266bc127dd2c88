/* Building a description step by step. Each step checks the rules and limits that hold for every framework. */
#ifndef VKP_CORE_BUILDER_H
#define VKP_CORE_BUILDER_H

#include <inttypes.h>

#include "core/fail.h"
#include "core/tensor.h"

typedef struct vkp_builder {
    vkp_description op;
    const vkp_tensors *given;
    vkp_error *error;
    vkp_map input;
    int32_t spatial_axes;
    int64_t size[AXIS_COUNT]; /* Of the result so far; it starts as the input's. */
    vkp_type type;            /* Of the result; it starts as the input's too. */
    bool requantizes;         /* The output may have another scale and zero point than the input. */
} vkp_builder;

/* A vkp_window_axis before its limits are checked. */
typedef struct vkp_slide {
    int64_t size, stride, dilation, pad_before, pad_after;
} vkp_slide;

static inline int64_t vkp_slide_extent(vkp_slide slide) {
    return (slide.size - 1) * slide.dilation + 1;
}

/* The windows that fit in `inputs` cells and their pads. With `ceil`, the last may overhang, unless it would start
 * past the input. */
int64_t vkp_slide_outputs(vkp_slide slide, int64_t inputs, bool ceil);

/* The fewest input cells that give `outputs` windows. */
int64_t vkp_slide_inputs(vkp_slide slide, int64_t outputs);

/* The least padding, of both sides together, that gives a window for every stride of the input. */
int64_t vkp_build_same_padding(vkp_builder *builder, int32_t axis, vkp_slide slide);

/* An `input` without types says that the operator has no feature map. */
vkp_status vkp_build_start(vkp_builder *builder, const vkp_tensors *given, vkp_tensor_rule input, vkp_error *error);

/* Checks a tensor that the operator reads, and gives it its role. */
vkp_status vkp_build_read(vkp_builder *builder, int32_t role, const vkp_tensor *given, uint32_t types, int32_t rank);

/* Each adds a stage that pools nothing yet. A sum is divided by `divisor`, or by 1 if that is DIVIDE_BY_FIXED. */
vkp_stage *vkp_build_maximum(vkp_builder *builder, vkp_stage_kind kind, int32_t rule, float start);
vkp_stage *vkp_build_sum(vkp_builder *builder, vkp_stage_kind kind, int32_t divisor);
vkp_stage *vkp_build_power(vkp_builder *builder, float exponent, int32_t divisor);

/* Adds an unpooling stage and its indices. `slides` are those of the pooling, one for each spatial axis. */
vkp_status vkp_build_unpool(vkp_builder *builder, const vkp_slide *slides, int32_t index_rule);

/* Makes the first stage write VKP_INTERMEDIATE, with the sizes so far, for the next one to read. */
vkp_status vkp_build_chain(vkp_builder *builder);

/* Sets the result's size on one axis. Errors: VKP_ERROR_NO_OUTPUT. */
vkp_status vkp_build_size(vkp_builder *builder, int32_t axis, int64_t size);

/* These set the last stage's window, and the result's size, on one axis or on all the spatial ones. */
vkp_status vkp_build_slide(vkp_builder *builder, int32_t axis, vkp_slide slide, int64_t outputs);
void vkp_build_adapt(vkp_builder *builder, int32_t axis, int64_t outputs);
void vkp_build_global(vkp_builder *builder);

/* Makes the first stage write indices, with the sizes so far; of `type`, unless the caller chose one. */
vkp_status vkp_build_indices(vkp_builder *builder, vkp_type type, int32_t index_rule);

/* Infers or checks the output, with the sizes so far. */
vkp_status vkp_build_output(vkp_builder *builder);

/* Makes the one stage's sum, if it is of bytes, a quantised mean with one of the ROUND_F32_* rules. It adds the output.
 */
vkp_status vkp_build_quantized_mean(vkp_builder *builder, int32_t rounding);

/* Refuses bytes of `types` that have no scale. Errors: VKP_ERROR_TENSOR_TYPE. */
vkp_status vkp_build_require_scale(const vkp_builder *builder, uint32_t types);

/* Makes 8-bit results go through `remap`, saturated, unless that changes none. It follows vkp_build_output. */
typedef float (*vkp_remap)(float raw, const vkp_tensor *input, const vkp_tensor *output, const vkp_finish *finish);
void vkp_build_table(vkp_builder *builder, vkp_remap remap);

/* These serve an ROI stage. Boxes of 4 columns have their batch indices apart. `name` is the parameter's. */
vkp_status vkp_build_boxes(vkp_builder *builder, int32_t geometry, uint32_t types, int64_t columns);
vkp_status vkp_build_batch_indices(vkp_builder *builder, uint32_t types);
vkp_status vkp_build_bins(vkp_builder *builder, const char *name, int32_t roi_axis, int32_t bins);
vkp_status vkp_build_samples(vkp_builder *builder, const char *name, int32_t roi_axis, int32_t samples);
vkp_status vkp_build_scale(vkp_builder *builder, const char *name, int32_t level, float scale);

/* Adds a selection stage, without limits. */
vkp_selection *vkp_build_selection(vkp_builder *builder);

/* These complete it. The first adds the output and indices of the input's `limit` greatest cells. The second reads the
 * scores, the boxes, any classes, and the batch indices if the stage has `images`; `class_boxes` allows a box for each
 * class. The third adds the results in `roles`, a set of ROLE_BIT, and the count. */
vkp_status vkp_build_greatest(vkp_builder *builder);
vkp_status vkp_build_candidates(vkp_builder *builder, bool class_boxes);
vkp_status vkp_build_kept(vkp_builder *builder, uint32_t roles);

/* Errors: VKP_ERROR_PARAMETER. */
static inline vkp_status vkp_build_at_least(const vkp_builder *builder, const char *name, int64_t value,
                                            int64_t least) {
    if (value < least) {
        (void)vkp_fail(builder->error, VKP_ERROR_PARAMETER, "%s is %" PRId64 ", but must be at least %" PRId64, name,
                       value, least);
        return VKP_INVALID;
    }
    return VKP_OK;
}

/* Errors: VKP_ERROR_PARAMETER. */
vkp_status vkp_build_positive(const vkp_builder *builder, const char *name, float value);

/* A pad must be at least 0, and below the window's size. Errors: VKP_ERROR_PARAMETER. */
vkp_status vkp_build_pad(const vkp_builder *builder, const char *name, int64_t pad, const char *size_name,
                         int64_t size);

/* "channels", "depth", "height" or "width". */
const char *vkp_axis_name(int32_t axis);

#endif
