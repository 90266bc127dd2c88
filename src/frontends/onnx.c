#include <vkpool/onnx.h>

#include <float.h>
#include <inttypes.h>

#include "core/numbers.h"
#include "frontends/roi.h"
#include "frontends/suppression.h"

#define MAX_AXES 3

static vkp_status read_slides(const vkp_builder *builder, const vkp_onnx_window *window, vkp_slide slides[MAX_AXES]) {
    const int32_t axes = builder->spatial_axes;
    int32_t size[MAX_AXES] = {0};
    int32_t strides[MAX_AXES] = {1, 1, 1};
    int32_t pads[2 * MAX_AXES] = {0};
    int32_t dilations[MAX_AXES] = {1, 1, 1};
    VKP_TRY(vkp_list_read(builder, "kernel_shape", &window->kernel_shape, LIST_REQUIRED, axes, 1, size));
    VKP_TRY(vkp_list_read(builder, "strides", &window->strides, 0, axes, 1, strides));
    VKP_TRY(vkp_list_read(builder, "pads", &window->pads, 0, 2 * axes, 0, pads));
    VKP_TRY(vkp_list_read(builder, "dilations", &window->dilations, 0, axes, 1, dilations));
    for (int32_t i = 0; i < axes; ++i) {
        slides[i] = (vkp_slide){size[i], strides[i], dilations[i], pads[i], pads[axes + i]};
        VKP_TRY(vkp_build_pad(builder, "a value of pads", vkp_max(pads[i], pads[axes + i]),
                              dilations[i] == 1 ? "kernel_shape" : "the dilated window's span",
                              vkp_slide_extent(slides[i])));
    }
    return VKP_OK;
}

static vkp_status add_window(vkp_builder *builder, const vkp_onnx_window *window) {
    const int32_t first = AXIS_COUNT - builder->spatial_axes;
    vkp_slide slides[MAX_AXES] = {0};
    VKP_TRY(read_slides(builder, window, slides));
    for (int32_t axis = first; axis < AXIS_COUNT; ++axis) {
        vkp_slide slide = slides[axis - first];
        if (window->auto_pad != VKP_ONNX_NOTSET) {
            const int64_t total = window->auto_pad == VKP_ONNX_VALID ? 0 : vkp_build_same_padding(builder, axis, slide);
            slide.pad_before = window->auto_pad == VKP_ONNX_SAME_LOWER ? total - total / 2 : total / 2;
            slide.pad_after = total - slide.pad_before;
        }
        VKP_TRY(
            vkp_build_slide(builder, axis, slide, vkp_slide_outputs(slide, builder->size[axis], window->ceil_mode)));
    }
    return VKP_OK;
}

static vkp_status add_norm(vkp_builder *builder, int32_t stated) {
    const int32_t p = vkp_or_default(stated, 2);
    vkp_build_power(builder, (float)p, DIVIDE_BY_FIXED)->reduction.absolute = true;
    return vkp_build_at_least(builder, "p", p, 1);
}

static vkp_status describe_max_pool(vkp_builder *builder, const void *given) {
    const vkp_onnx_max_pool_desc *desc = given;
    vkp_build_maximum(builder, STAGE_WINDOW, MAX_FROM_START, -FLT_MAX);
    VKP_TRY(add_window(builder, &desc->window));
    const int32_t rule = desc->storage_order ? INDEX_IN_TENSOR_COLUMN_MAJOR : INDEX_IN_TENSOR;
    return desc->return_indices ? vkp_build_indices(builder, VKP_I64, rule) : VKP_OK;
}

/* Whether some sum of a window with this divisor comes so near a half that f32's errors could carry it across. */
static bool nears_a_half(const vkp_finish *finish, int32_t least, int64_t divisor, int64_t taps) {
    const double gain = (double)finish->input_scale / finish->output_scale;
    /* The most that a mean of bytes loses to its products, its partial sums and the last three operations. */
    const double error = 0x1p-24 * 256 * (((double)taps / 2 + 5) * gain + 1);
    for (int32_t below = least; below < least + UINT8_MAX; ++below) {
        const double sum = (below + 0.5 - finish->output_zero_point) * (double)divisor / gain;
        if (fabs(sum - rint(sum)) * gain / (double)divisor <= error) {
            return true;
        }
    }
    return false;
}

/* ONNX Runtime adds dequantised cells in f32, unless the window is the whole input. Where no sum can tell that from the
 * global operator's integer sum, the fast kernels serve. */
static void choose_quantized_sum(vkp_builder *builder, bool ceil_mode) {
    vkp_stage *stage = &builder->op.stages[0];
    int64_t taps = 1;
    bool is_whole = true, may_clip = false;
    for (int32_t axis = AXIS_D; axis < AXIS_COUNT; ++axis) {
        const vkp_window_axis *window = &stage->window.axis[axis];
        const bool padded = window->pad_before != 0 || window->pad_after != 0;
        taps *= window->size;
        is_whole = is_whole && !padded && window->size == builder->input.size[axis];
        may_clip = may_clip || padded;
    }
    stage->finish.fixed_divisor = (int32_t)taps;
    const bool varies = stage->finish.divisor == DIVIDE_BY_CELLS && (may_clip || ceil_mode || stage->window.pads_vary);
    /* The errors grow with the window, so the search ends early for a large one. */
    for (int64_t divisor = taps; divisor >= (varies ? 1 : taps); --divisor) {
        if (nears_a_half(&stage->finish, vkp_type_least(builder->input.type), divisor, taps)) {
            stage->finish.rounding = ROUND_F32_IN_ORDER;
            stage->finish.whole_input = is_whole;
            return;
        }
    }
}

/* QLinearAveragePool, whose count_include_pad also counts what ceil_mode adds. */
static vkp_status describe_quantized_average(vkp_builder *builder, const vkp_onnx_average_pool_desc *desc) {
    const vkp_stage *stage =
        vkp_build_sum(builder, STAGE_WINDOW, desc->count_include_pad ? DIVIDE_BY_FIXED : DIVIDE_BY_CELLS);
    VKP_TRY(add_window(builder, &desc->window));
    for (int32_t axis = AXIS_D; axis < AXIS_COUNT; ++axis) {
        if (stage->window.axis[axis].dilation != 1) {
            return vkp_fail(builder->error, VKP_ERROR_PARAMETER,
                            "dilations holds %d, but an 8-bit average has no dilation",
                            stage->window.axis[axis].dilation);
        }
    }
    builder->requantizes = true;
    VKP_TRY(vkp_build_quantized_mean(builder, ROUND_F32_BEFORE_ZERO));
    choose_quantized_sum(builder, desc->window.ceil_mode);
    return VKP_OK;
}

static vkp_status describe_average_pool(vkp_builder *builder, const void *given) {
    const vkp_onnx_average_pool_desc *desc = given;
    if (vkp_type_in(builder->input.type, TYPES_BYTE)) {
        return describe_quantized_average(builder, desc);
    }
    vkp_build_sum(builder, STAGE_WINDOW, desc->count_include_pad ? DIVIDE_BY_PADDED : DIVIDE_BY_CELLS);
    return add_window(builder, &desc->window);
}

static vkp_status describe_lp_pool(vkp_builder *builder, const void *given) {
    const vkp_onnx_lp_pool_desc *desc = given;
    VKP_TRY(add_norm(builder, desc->p));
    return add_window(builder, &desc->window);
}

static vkp_status describe_global_max_pool(vkp_builder *builder, const void *given) {
    (void)given;
    vkp_build_maximum(builder, STAGE_WINDOW, MAX_FROM_START, -FLT_MAX);
    vkp_build_global(builder);
    return VKP_OK;
}

static vkp_status describe_global_average_pool(vkp_builder *builder, const void *given) {
    (void)given;
    vkp_build_sum(builder, STAGE_WINDOW, DIVIDE_BY_CELLS);
    vkp_build_global(builder);
    builder->requantizes = true;
    return vkp_build_quantized_mean(builder, ROUND_F32_BEFORE_ZERO);
}

static vkp_status describe_global_lp_pool(vkp_builder *builder, const void *given) {
    const vkp_onnx_global_lp_pool_desc *desc = given;
    VKP_TRY(add_norm(builder, desc->p));
    vkp_build_global(builder);
    return VKP_OK;
}

static double plane_cells(const vkp_builder *builder) {
    return (double)builder->size[AXIS_D] * (double)builder->size[AXIS_H] * (double)builder->size[AXIS_W];
}

static vkp_status apply_output_shape(vkp_builder *builder, const vkp_list *output_shape) {
    const int32_t rank = builder->op.tensors[VKP_INPUT].rank;
    const double usual = plane_cells(builder);
    int32_t shape[VKP_MAX_RANK] = {0};
    VKP_TRY(vkp_list_read(builder, "output_shape", output_shape, 0, rank, 0, shape));
    if (shape[AXIS_N] != builder->size[AXIS_N] || shape[AXIS_C] != builder->size[AXIS_C]) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER,
                        "output_shape starts with %d, %d, but must start with the input's N and C: %" PRId64
                        ", %" PRId64,
                        shape[AXIS_N], shape[AXIS_C], builder->size[AXIS_N], builder->size[AXIS_C]);
    }
    for (int32_t axis = AXIS_D; axis < rank; ++axis) {
        builder->size[vkp_map_axis(rank, axis)] = shape[axis];
    }
    if (plane_cells(builder) < usual) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER,
                        "output_shape has %.0f cells in a plane, but must have at least the default's %.0f",
                        plane_cells(builder), usual);
    }
    return VKP_OK;
}

static vkp_status describe_max_unpool(vkp_builder *builder, const void *given) {
    const vkp_onnx_max_unpool_desc *desc = given;
    const vkp_onnx_window window = {.kernel_shape = desc->kernel_shape, .strides = desc->strides, .pads = desc->pads};
    const int32_t first = AXIS_COUNT - builder->spatial_axes;
    vkp_slide slides[MAX_AXES] = {0};
    VKP_TRY(read_slides(builder, &window, slides));
    for (int32_t axis = first; axis < AXIS_COUNT; ++axis) {
        VKP_TRY(vkp_build_size(builder, axis, vkp_slide_inputs(slides[axis - first], builder->size[axis])));
    }
    if (desc->output_shape.count > 0) {
        VKP_TRY(apply_output_shape(builder, &desc->output_shape));
    }
    return vkp_build_unpool(builder, slides, INDEX_IN_TENSOR);
}

static vkp_status describe_max_roi_pool(vkp_builder *builder, const void *given) {
    const vkp_onnx_max_roi_pool_desc *desc = given;
    vkp_build_maximum(builder, STAGE_ROI, MAX_ABOVE_START, -FLT_MAX);
    VKP_TRY(vkp_add_rounded_boxes(builder, desc->spatial_scale, 1));
    return vkp_add_bins(builder, "pooled_shape", &desc->pooled_shape, 0);
}

static vkp_status describe_roi_align(vkp_builder *builder, const void *given) {
    const vkp_onnx_roi_align_desc *desc = given;
    if (desc->mode == VKP_ONNX_MAX) {
        vkp_build_maximum(builder, STAGE_ROI, MAX_ABOVE_START, -INFINITY);
    } else {
        vkp_build_sum(builder, STAGE_ROI, DIVIDE_BY_PADDED);
    }
    VKP_TRY(vkp_build_at_least(builder, "sampling_ratio", desc->sampling_ratio, 0));
    VKP_TRY(vkp_add_sampled_boxes(builder, BOX_SAMPLES_CENTRED, 4, desc->sampling_ratio,
                                  desc->coordinate_transformation_mode == VKP_ONNX_HALF_PIXEL));
    VKP_TRY(vkp_build_batch_indices(builder, TYPES_INDEX));
    VKP_TRY(vkp_add_scale(builder, desc->spatial_scale));
    VKP_TRY(vkp_build_bins(builder, "output_height", ROI_Y, vkp_or_default(desc->output_height, 1)));
    return vkp_build_bins(builder, "output_width", ROI_X, vkp_or_default(desc->output_width, 1));
}

static const char *const auto_pads[] = {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER", NULL};

/* A desc that has a vkp_onnx_window starts with it, so the offsets agree. */
#define KERNEL_KEYS(desc)                                                                                              \
    REQUIRED_KEY(desc, kernel_shape, INTEGERS, "the window's size on each spatial axis"),                              \
        KEY(desc, strides, INTEGERS, "ones", "the step between windows on each axis"),                                 \
        KEY(desc, pads, INTEGERS, "zeros", "the padding at all the beginnings, then at all the ends")
#define WINDOW_KEYS                                                                                                    \
    KERNEL_KEYS(vkp_onnx_window),                                                                                      \
        KEY(vkp_onnx_window, dilations, INTEGERS, "ones", "the step between a window's taps on each axis"),            \
        KEY(vkp_onnx_window, ceil_mode, BOOLEAN, "0", "round the output's size up"),                                   \
        CHOICE_KEY(vkp_onnx_window, auto_pad, "NOTSET", auto_pads, "work the padding out, in place of pads")
#define P_KEY(desc) COUNT_KEY(desc, p, "2", "the norm's power")

static const vkp_key max_pool_keys[] = {
    WINDOW_KEYS,
    KEY(vkp_onnx_max_pool_desc, storage_order, BOOLEAN, "0", "indices count each plane by columns"),
    KEY(vkp_onnx_max_pool_desc, return_indices, BOOLEAN, "0", "also give each winner's place in the whole input"),
};

static const vkp_operator max_pool = {
    .info = {"onnx.max_pool", "MaxPool: the maximum of each window", false},
    OPERATOR_KEYS(vkp_onnx_max_pool_desc, max_pool_keys),
    .input = {TYPES_FLOAT | TYPES_BYTE, 3, 5, false},
    .describe = describe_max_pool,
};

vkp_status vkp_onnx_max_pool(const vkp_onnx_max_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                             vkp_error *error) {
    return vkp_frontend_run(&max_pool, desc, tensors, op, error);
}

static const vkp_key average_pool_keys[] = {
    WINDOW_KEYS,
    KEY(vkp_onnx_average_pool_desc, count_include_pad, BOOLEAN, "0", "padding counts in the divisor"),
};

static const vkp_operator average_pool = {
    .info = {"onnx.average_pool", "AveragePool and QLinearAveragePool: the mean of each window", false},
    OPERATOR_KEYS(vkp_onnx_average_pool_desc, average_pool_keys),
    .input = {TYPES_FLOAT | TYPES_BYTE, 3, 5, false},
    .describe = describe_average_pool,
};

vkp_status vkp_onnx_average_pool(const vkp_onnx_average_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                 vkp_error *error) {
    return vkp_frontend_run(&average_pool, desc, tensors, op, error);
}

static const vkp_key lp_pool_keys[] = {WINDOW_KEYS, P_KEY(vkp_onnx_lp_pool_desc)};

static const vkp_operator lp_pool = {
    .info = {"onnx.lp_pool", "LpPool: the norm of each window", false},
    OPERATOR_KEYS(vkp_onnx_lp_pool_desc, lp_pool_keys),
    .input = {TYPES_FLOAT, 3, 5, false},
    .describe = describe_lp_pool,
};

vkp_status vkp_onnx_lp_pool(const vkp_onnx_lp_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                            vkp_error *error) {
    return vkp_frontend_run(&lp_pool, desc, tensors, op, error);
}

static const vkp_operator global_max_pool = {
    .info = {"onnx.global_max_pool", "GlobalMaxPool: the maximum of each channel", false},
    .input = {TYPES_FLOAT, 3, 5, false},
    .describe = describe_global_max_pool,
};

vkp_status vkp_onnx_global_max_pool(const vkp_tensors *tensors, vkp_op *op, vkp_error *error) {
    return vkp_frontend_run(&global_max_pool, NULL, tensors, op, error);
}

static const vkp_operator global_average_pool = {
    .info = {"onnx.global_average_pool", "GlobalAveragePool and its QLinear form: the mean of each channel", false},
    .input = {TYPES_FLOAT | TYPES_BYTE, 3, 5, false},
    .describe = describe_global_average_pool,
};

vkp_status vkp_onnx_global_average_pool(const vkp_tensors *tensors, vkp_op *op, vkp_error *error) {
    return vkp_frontend_run(&global_average_pool, NULL, tensors, op, error);
}

static const vkp_key global_lp_pool_keys[] = {P_KEY(vkp_onnx_global_lp_pool_desc)};

static const vkp_operator global_lp_pool = {
    .info = {"onnx.global_lp_pool", "GlobalLpPool: the norm of each channel", false},
    OPERATOR_KEYS(vkp_onnx_global_lp_pool_desc, global_lp_pool_keys),
    .input = {TYPES_FLOAT, 3, 5, false},
    .describe = describe_global_lp_pool,
};

vkp_status vkp_onnx_global_lp_pool(const vkp_onnx_global_lp_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                   vkp_error *error) {
    return vkp_frontend_run(&global_lp_pool, desc, tensors, op, error);
}

static const vkp_key max_unpool_keys[] = {
    KERNEL_KEYS(vkp_onnx_max_unpool_desc),
    KEY(vkp_onnx_max_unpool_desc, output_shape, INTEGERS, "none",
        "N, C and the output's spatial sizes, in place of those that the window gives"),
};

static const vkp_operator max_unpool = {
    .info = {"onnx.max_unpool", "MaxUnpool: puts each element back at its index, among zeros", false},
    OPERATOR_KEYS(vkp_onnx_max_unpool_desc, max_unpool_keys),
    .input = {TYPES_FLOAT, 3, 5, false},
    .needs = {.index_type = VKP_I64},
    .describe = describe_max_unpool,
};

vkp_status vkp_onnx_max_unpool(const vkp_onnx_max_unpool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                               vkp_error *error) {
    return vkp_frontend_run(&max_unpool, desc, tensors, op, error);
}

static const vkp_key max_roi_pool_keys[] = {
    REQUIRED_KEY(vkp_onnx_max_roi_pool_desc, pooled_shape, INTEGERS, "bins: height and width"),
    SCALE_KEY(vkp_onnx_max_roi_pool_desc),
};

static const vkp_operator max_roi_pool = {
    .info = {"onnx.max_roi_pool", "MaxRoiPool: the maximum of each bin of a box", false},
    OPERATOR_KEYS(vkp_onnx_max_roi_pool_desc, max_roi_pool_keys),
    .input = {TYPES_FLOAT, 4, 4, false},
    .needs = {.box_columns = 5, .box_type = VKP_F32},
    .describe = describe_max_roi_pool,
};

vkp_status vkp_onnx_max_roi_pool(const vkp_onnx_max_roi_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                 vkp_error *error) {
    return vkp_frontend_run(&max_roi_pool, desc, tensors, op, error);
}

static const char *const roi_modes[] = {"avg", "max", NULL};
static const char *const coordinate_modes[] = {"half_pixel", "output_half_pixel", NULL};

static const vkp_key roi_align_keys[] = {
    COUNT_KEY(vkp_onnx_roi_align_desc, output_height, "1", "bins down a box"),
    COUNT_KEY(vkp_onnx_roi_align_desc, output_width, "1", "bins across a box"),
    SCALE_KEY(vkp_onnx_roi_align_desc),
    KEY(vkp_onnx_roi_align_desc, sampling_ratio, INTEGER, "0", SAMPLING_HELP),
    CHOICE_KEY(vkp_onnx_roi_align_desc, mode, "avg", roi_modes,
               "the mean of the samples, or the greatest weighted cell"),
    CHOICE_KEY(vkp_onnx_roi_align_desc, coordinate_transformation_mode, "half_pixel", coordinate_modes,
               "half_pixel shifts boxes by half a cell"),
};

static const vkp_operator roi_align = {
    .info = {"onnx.roi_align", "RoiAlign: bilinear samples in each bin of a box", false},
    OPERATOR_KEYS(vkp_onnx_roi_align_desc, roi_align_keys),
    .input = {TYPES_FLOAT, 4, 4, false},
    .needs = {.box_columns = 4, .box_type = VKP_F32, .batch_index_type = VKP_I64},
    .describe = describe_roi_align,
};

vkp_status vkp_onnx_roi_align(const vkp_onnx_roi_align_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                              vkp_error *error) {
    return vkp_frontend_run(&roi_align, desc, tensors, op, error);
}

typedef vkp_onnx_non_max_suppression_desc nms_desc;

static vkp_status describe_nms(vkp_builder *builder, const void *given) {
    const nms_desc *desc = given;
    vkp_selection *selection = &builder->op.selection;
    if (desc->center_point_box != 0 && desc->center_point_box != 1) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER, "center_point_box is %d, but must be 0 or 1",
                        desc->center_point_box);
    }
    if (desc->selection.images != 0) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER, "images is %d, but must be 0: the tensors have that axis",
                        desc->selection.images);
    }
    VKP_TRY(vkp_start_suppression(builder, CLASSES_EVERY, "iou_threshold", desc->iou_threshold));
    selection->classes_first = selection->classes_apart = true;
    selection->index_rule = SELECTED_TRIPLE;
    selection->overlap.corners = desc->center_point_box ? CORNERS_AROUND : CORNERS_YX_ANY_ENDS;
    selection->limit = (int32_t)vkp_clamp(desc->max_output_boxes_per_class, 0, NO_LIMIT);
    VKP_TRY(vkp_add_score_threshold(builder, desc->score_threshold));
    return vkp_finish_suppression(builder, &desc->selection, false);
}

static const vkp_key nms_keys[] = {
    KEY_AT("max_output_boxes_per_class", INTEGER, "0", NULL, "the most boxes that a class keeps; 0 keeps none",
           offsetof(nms_desc, max_output_boxes_per_class), KEY_WIDE),
    KEY(nms_desc, iou_threshold, REAL, "0", IOU_HELP),
    OPTIONAL_REAL_KEY(nms_desc, score_threshold, SCORE_HELP),
    KEY(nms_desc, center_point_box, INTEGER, "0", "0: boxes are y1, x1, y2, x2; 1: cx, cy, w, h"),
    SELECTION_KEYS(nms_desc),
};

static vkp_status settle_nms(vkp_settings *settings, vkp_problem_inputs *needs, vkp_error *error) {
    needs->box_format = ((const nms_desc *)settings->desc)->center_point_box ? VKP_CXCYWH : VKP_YXYX;
    return vkp_settle_suppression(settings, needs, error);
}

static const vkp_operator nms = {
    .info = {"onnx.non_max_suppression", "NonMaxSuppression: the boxes that each class keeps", false},
    OPERATOR_KEYS(nms_desc, nms_keys),
    .needs = {SUPPRESSION_NEEDS(VKP_SCORES_CN, VKP_YXYX)},
    .settle = settle_nms,
    .describe = describe_nms,
};

vkp_status vkp_onnx_non_max_suppression(const vkp_onnx_non_max_suppression_desc *desc, const vkp_tensors *tensors,
                                        vkp_op *op, vkp_error *error) {
    return vkp_frontend_run(&nms, desc, tensors, op, error);
}

const vkp_operator *const vkp_onnx_operators[] = {&max_pool,
                                                  &average_pool,
                                                  &lp_pool,
                                                  &global_max_pool,
                                                  &global_average_pool,
                                                  &global_lp_pool,
                                                  &max_unpool,
                                                  &max_roi_pool,
                                                  &roi_align,
                                                  &nms,
                                                  NULL};
