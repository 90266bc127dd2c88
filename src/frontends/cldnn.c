#include <vkpool/cldnn.h>

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "frontends/roi.h"

static const char *const modes[] = {"max", "average", "bilinear", "deformable_bilinear", NULL};

static vkp_status choose_geometry(const vkp_builder *builder, const vkp_cldnn_roi_pooling_desc *desc,
                                  int32_t *geometry) {
    /* By mode, without and with position sensitivity. */
    static const int32_t geometries[][2] = {
        [VKP_CLDNN_MAX] = {BOX_CELLS_INTEGER_EDGES, -1},
        [VKP_CLDNN_AVERAGE] = {BOX_CELLS_INTEGER_EDGES, BOX_CELLS_ROUNDED_PIXELS},
        [VKP_CLDNN_BILINEAR] = {BOX_SAMPLES_CORNER_TO_CORNER, BOX_SAMPLES_SUB_BOXES},
        [VKP_CLDNN_DEFORMABLE_BILINEAR] = {-1, BOX_SAMPLES_SHIFTED},
    };
    *geometry = geometries[desc->mode][desc->position_sensitive];
    if (*geometry < 0) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER, "position_sensitive is %d, but must be %d with mode %s",
                        desc->position_sensitive, !desc->position_sensitive, modes[desc->mode]);
    }
    return VKP_OK;
}

/* The input holds `output_dim` grids of channels; `grid` names their sides. Deformable pooling leaves any more unread.
 */
static vkp_status split_channels(vkp_builder *builder, int32_t output_dim, int32_t rule, int32_t rows, int32_t columns,
                                 const char *grid) {
    VKP_TRY(vkp_build_at_least(builder, "output_dim", output_dim, 1));
    const double channels = (double)output_dim * rows * columns;
    vkp_roi *roi = &builder->op.stages[0].roi;
    const bool spares = roi->geometry == BOX_SAMPLES_SHIFTED;
    if (spares ? (double)builder->size[AXIS_C] < channels : (double)builder->size[AXIS_C] != channels) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_SHAPE,
                        "the input has %" PRId64 " channels, but must have %soutput_dim * %s = %.0f",
                        builder->size[AXIS_C], spares ? "at least " : "", grid, channels);
    }
    roi->channel_rule = rule;
    roi->channel_grid[ROI_Y] = rows;
    roi->channel_grid[ROI_X] = columns;
    builder->size[AXIS_C] = output_dim;
    return VKP_OK;
}

static vkp_status add_spatial_bins(vkp_builder *builder, const vkp_cldnn_roi_pooling_desc *desc) {
    static const char *const names[2] = {"spatial_bins_y", "spatial_bins_x"};
    for (int32_t axis = ROI_Y; axis <= ROI_X; ++axis) {
        const int32_t bins = vkp_or_default(axis == ROI_Y ? desc->spatial_bins_y : desc->spatial_bins_x, 1);
        VKP_TRY(vkp_build_at_least(builder, names[axis], bins, 1));
        VKP_TRY(vkp_build_samples(builder, names[axis], axis, bins));
    }
    return VKP_OK;
}

static vkp_status add_offsets(vkp_builder *builder, const vkp_cldnn_roi_pooling_desc *desc) {
    VKP_TRY(vkp_build_at_least(builder, "part_size", desc->part_size, 1));
    if (!isfinite(desc->trans_std)) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER, "trans_std is %g, but must be finite", desc->trans_std);
    }
    builder->op.stages[0].roi.offset_scale = desc->trans_std;
    VKP_TRY(vkp_build_read(builder, VKP_OFFSETS, &builder->given->offsets, TYPE_BIT(builder->input.type), 4));
    const vkp_tensor *offsets = &builder->op.tensors[VKP_OFFSETS];
    const int64_t *shape = offsets->shape;
    if (shape[0] != builder->size[AXIS_N] || shape[1] % 2 != 0 || desc->output_dim % (shape[1] / 2) != 0 ||
        shape[2] != desc->part_size || shape[3] != desc->part_size) {
        return vkp_fail(
            builder->error, VKP_ERROR_TENSOR_SHAPE,
            "offsets: the shape is %s, but must be %" PRId64 " x 2K x %d x %d, where K divides output_dim, %d",
            vkp_shape_phrase(offsets).text, builder->size[AXIS_N], desc->part_size, desc->part_size, desc->output_dim);
    }
    return VKP_OK;
}

static vkp_status add_deformable(vkp_builder *builder, const vkp_cldnn_roi_pooling_desc *desc) {
    VKP_TRY(add_spatial_bins(builder, desc));
    VKP_TRY(vkp_build_at_least(builder, "group_size", desc->group_size, 1));
    VKP_TRY(split_channels(builder, desc->output_dim, CHANNEL_BY_BIN, desc->group_size, desc->group_size,
                           "group_size * group_size"));
    return desc->no_trans ? VKP_OK : add_offsets(builder, desc);
}

static vkp_status add_geometry(vkp_builder *builder, const vkp_cldnn_roi_pooling_desc *desc) {
    vkp_roi *roi = &builder->op.stages[0].roi;
    switch (roi->geometry) {
    case BOX_SAMPLES_CORNER_TO_CORNER:
        roi->samples[ROI_Y] = 1;
        roi->samples[ROI_X] = 1;
        return vkp_build_scale(builder, "spatial_scale", 0, 1); /* The stated scale plays no part. */
    case BOX_CELLS_ROUNDED_PIXELS:
        return split_channels(builder, desc->output_dim, CHANNEL_BY_BIN, desc->pooled_height, desc->pooled_width,
                              "pooled_height * pooled_width");
    case BOX_SAMPLES_SUB_BOXES:
        VKP_TRY(add_spatial_bins(builder, desc));
        return split_channels(builder, desc->output_dim, CHANNEL_BY_SAMPLE, roi->samples[ROI_Y], roi->samples[ROI_X],
                              "spatial_bins_y * spatial_bins_x");
    case BOX_SAMPLES_SHIFTED:
        return add_deformable(builder, desc);
    default:
        return VKP_OK;
    }
}

static vkp_status describe_roi_pooling(vkp_builder *builder, const void *given) {
    const vkp_cldnn_roi_pooling_desc *desc = given;
    int32_t geometry = 0;
    VKP_TRY(choose_geometry(builder, desc, &geometry));
    if (desc->mode == VKP_CLDNN_MAX) {
        vkp_build_maximum(builder, STAGE_ROI, MAX_ABOVE_START, -FLT_MAX);
    } else {
        vkp_build_sum(builder, STAGE_ROI, desc->mode == VKP_CLDNN_BILINEAR ? DIVIDE_BY_PADDED : DIVIDE_BY_CELLS);
    }
    VKP_TRY(vkp_build_boxes(builder, geometry, TYPE_BIT(builder->input.type), 5));
    VKP_TRY(vkp_build_bins(builder, "pooled_width", ROI_X, desc->pooled_width));
    VKP_TRY(vkp_build_bins(builder, "pooled_height", ROI_Y, desc->pooled_height));
    VKP_TRY(vkp_add_scale(builder, desc->spatial_scale));
    return add_geometry(builder, desc);
}

static const vkp_key roi_pooling_keys[] = {
    CHOICE_KEY(vkp_cldnn_roi_pooling_desc, mode, "max", modes, "how a bin is reduced"),
    KEY(vkp_cldnn_roi_pooling_desc, position_sensitive, BOOLEAN, "0", "each bin, or sub-box, has a channel of its own"),
    REQUIRED_KEY(vkp_cldnn_roi_pooling_desc, pooled_width, INTEGER, "bins across a box"),
    REQUIRED_KEY(vkp_cldnn_roi_pooling_desc, pooled_height, INTEGER, "bins down a box"),
    SCALE_KEY(vkp_cldnn_roi_pooling_desc),
    KEY(vkp_cldnn_roi_pooling_desc, output_dim, INTEGER, "0", "the output's channels, when position sensitive"),
    COUNT_KEY(vkp_cldnn_roi_pooling_desc, spatial_bins_x, "1", "sub-boxes, or a deformable bin's samples, across"),
    COUNT_KEY(vkp_cldnn_roi_pooling_desc, spatial_bins_y, "1", "sub-boxes, or a deformable bin's samples, down"),
    KEY(vkp_cldnn_roi_pooling_desc, group_size, INTEGER, "0", "deformable: the side of the grid of channels"),
    KEY(vkp_cldnn_roi_pooling_desc, part_size, INTEGER, "0", "deformable: the side of the grid of offsets"),
    KEY(vkp_cldnn_roi_pooling_desc, trans_std, REAL, "0", "deformable: multiplies the offsets"),
    KEY(vkp_cldnn_roi_pooling_desc, no_trans, BOOLEAN, "0", "deformable: there are no offsets"),
};

static vkp_status settle_roi_pooling(vkp_settings *settings, vkp_problem_inputs *needs, vkp_error *error) {
    (void)error;
    const vkp_cldnn_roi_pooling_desc *desc = (const vkp_cldnn_roi_pooling_desc *)settings->desc;
    needs->normalized_boxes = desc->mode == VKP_CLDNN_BILINEAR;
    needs->offsets = desc->mode == VKP_CLDNN_DEFORMABLE_BILINEAR && desc->position_sensitive && !desc->no_trans;
    return VKP_OK;
}

static const vkp_operator roi_pooling = {
    .info = {"cldnn.roi_pooling", "OpenVINO's ROIPooling, PSROIPooling and DeformablePSROIPooling", false},
    OPERATOR_KEYS(vkp_cldnn_roi_pooling_desc, roi_pooling_keys),
    .input = {TYPES_F32_F16, 4, 4, false},
    .needs = {.box_columns = 5},
    .settle = settle_roi_pooling,
    .describe = describe_roi_pooling,
};

vkp_status vkp_cldnn_roi_pooling(const vkp_cldnn_roi_pooling_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                 vkp_error *error) {
    return vkp_frontend_run(&roi_pooling, desc, tensors, op, error);
}

const vkp_operator *const vkp_cldnn_operators[] = {&roi_pooling, NULL};
