/* What is inside a vkp_op: tensors by role, and a short list of stages over them. Front ends write it; the reference
 * and the kernels read it, and may rely on its being valid. */
#ifndef VKP_CORE_DESCRIPTION_H
#define VKP_CORE_DESCRIPTION_H

#include <vkpool/list.h>
#include <vkpool/op.h>

#include "core/families.h"
#include "core/rules.h"
#include "core/selection.h"

#define VKP_MAX_STAGES 9
#define VKP_LABEL_SIZE 1024

/* The packed f32 map between two chained stages. Whoever runs the operator provides its memory. */
#define VKP_INTERMEDIATE VKP_ROLE_COUNT

enum { AXIS_N, AXIS_C, AXIS_D, AXIS_H, AXIS_W, AXIS_COUNT };

/* A feature map at rank 5: missing spatial axes are the outer ones, of size 1. Strides are in elements. */
typedef struct vkp_map {
    vkp_type type;
    int64_t size[AXIS_COUNT];
    int64_t stride[AXIS_COUNT];
} vkp_map;

typedef struct vkp_reduction {
    int32_t kind;     /* REDUCE_* */
    int32_t max_rule; /* MAX_* */
    float start;      /* Of a float maximum: -inf or -FLT_MAX. An integer one starts at its type's least value. */
    bool minimum;     /* REDUCE_MAX: of the negated cells, negated again. Only with MAX_NAN_WINS. */
    float exponent;   /* REDUCE_POWER: positive and finite; powers are C's pow. */
    bool absolute;    /* REDUCE_POWER: of abs(x). */
    float weights[3]; /* REDUCE_WEIGHTED: by tap, the same along H and W. */
} vkp_reduction;

/* From a reduced value to an output, in the order of the fields. */
typedef struct vkp_finish {
    int32_t pad_value;     /* Integer sums gain this for each tap that the divisor counts and the input lacks. */
    float multiplier;      /* Of a power sum, before the division; otherwise 1. */
    int32_t divisor;       /* DIVIDE_BY_* */
    int32_t fixed_divisor; /* Not 0. */
    int32_t rounding;      /* ROUND_* */
    float input_scale, output_scale; /* These serve ROUND_F32_*, where `pad_value` is the input's zero point. */
    int32_t output_zero_point;
    bool whole_input; /* Then ROUND_F32_IN_ORDER stands for ROUND_F32_BEFORE_ZERO. Resizing may change it. */
    bool clamps;      /* Floats only; NaN passes through. */
    float lowest, highest;
    bool remaps; /* 8-bit results go through the operator's table. */
    /* Replaces all of the above for a sum whose divisor is 0, and for an ROI bin without cells. Raw for integers. */
    float empty_value;
} vkp_finish;

static inline bool vkp_sums_in_order(const vkp_finish *finish) {
    return finish->rounding == ROUND_F32_IN_ORDER && !finish->whole_input;
}

/* The taps of output o are o*stride - pad_before + j*dilation, for j in [0, size). If `adaptive`, they are instead
 * [floor(o*I / O), ceil((o + 1)*I / O)), and the other fields are those of an axis that is not pooled: size, stride and
 * dilation 1, without pads. A global window is adaptive with O = 1. No tap's position is beyond 2^31 - 1 either way. */
typedef struct vkp_window_axis {
    int32_t size, stride, dilation, pad_before, pad_after;
    bool adaptive;
    int32_t resampling; /* RESAMPLE_*: on an adaptive axis, it gives the taps instead. */
} vkp_window_axis;

typedef struct vkp_window {
    vkp_window_axis axis[AXIS_COUNT]; /* AXIS_N is never pooled. AXIS_C is, by a window across channels. */
    /* The stage writes these channels of its destination, and of the indices. */
    int32_t first_channel, channels;
    bool pads_vary; /* The pads were worked out from the input's size, so resizing may change them. */
    /* Backward divides by this in place of the forward divisor, unless it is 0. */
    int32_t backward_divisor;
} vkp_window;

enum { ROI_Y, ROI_X };

/* Bins per axis and output channels are the output's sizes.
 *
 * A box is bad if one of its values is not finite, if the f32 product of a coordinate (for a rotated box: centre or
 * size) and its level's scale is beyond 2^24 either way, if its batch index, truncated, is outside [0, N), if it has no
 * level, or by `must_fit`. All its outputs are `bad_value`, its winners are -1, and it has no gradient.
 *
 * A sampled bin with gy <= 0 or gx <= 0 has no samples: it gives `empty_value` if one of the two is 0, and else 0. */
typedef struct vkp_roi {
    int32_t geometry; /* BOX_* */
    int32_t levels;
    float scale[VKP_MAX_LEVELS][2];
    /* With several levels, a box takes level i if least_area[i] <= area < least_area[i + 1], and the last level if
     * least_area[levels] is infinite too. least_area[0] is 0. An area is (x2 - x1)*(y2 - y1), or if rotated w*h. */
    float least_area[VKP_MAX_LEVELS + 1];
    bool batch_in_boxes; /* Column 0 is the batch index; otherwise VKP_BATCH_INDICES holds it. */
    float box_unit;      /* Coordinates are multiplied by this power of two as they are read. */
    bool half_geometry;  /* Each operation of the geometry, and each integer in it, is rounded to f16. */
    bool must_fit;       /* A box is bad unless 0 <= x1 <= x2 and x2*s <= W, and y likewise. */
    int32_t end_extra;   /* BOX_CELLS_ROUNDED_CORNERS. */
    int32_t edge_inset;  /* Forward only: backward clamps edges to [0, W]. */
    float pixel_offset;
    bool at_least_one_cell;
    int32_t samples[2];
    int32_t channel_rule; /* CHANNEL_* */
    int32_t channel_grid[2];
    float offset_scale; /* BOX_SAMPLES_SHIFTED, when there are VKP_OFFSETS. */
    /* 8-bit samples: each weight is quantised to 1/255 and summed in integers. This is (input scale / 255) / output
     * scale, which the number of samples then divides. */
    float quantized_gain;
    float bad_value; /* Raw for integers. */
} vkp_roi;

/* Stages are always stated forwards. REDUCE_MAX over samples takes the greatest product of a weight and a cell. An
 * unpooling's window is that of the pooling which it undoes: its indices usually lie there, but need not. */
typedef struct vkp_stage {
    vkp_stage_kind kind;
    int32_t source;      /* VKP_INPUT or VKP_INTERMEDIATE */
    int32_t destination; /* VKP_OUTPUT or VKP_INTERMEDIATE */
    vkp_reduction reduction;
    vkp_finish finish;
    vkp_window window;
    vkp_roi roi;
} vkp_stage;

/* From an operator's result to its output. */
typedef struct vkp_conversion {
    vkp_tensor result; /* What the stages give; of rank 0 if that is the output itself. */
    bool scales;       /* Otherwise neither the scale nor the bias is applied. */
    /* By channel; the last entry serves all the later channels too. */
    float scale[VKP_MAX_LIST], bias[VKP_MAX_LIST], border[VKP_MAX_LIST];
    bool letterbox;
    int64_t corner[AXIS_COUNT]; /* The result's first cell in the output. */
} vkp_conversion;

/* Several stages are either slices, which all read the input and write their own channels of the output, or a chain of
 * two through VKP_INTERMEDIATE.
 *
 * A backward operator keeps the forward tensors' descriptions, with no access. Its sums are rounded once, at the end.
 * It takes no gradient from an output whose index names no cell of that output's own window or bin. */
typedef struct vkp_description {
    uint32_t magic;
    bool backward;
    bool accumulates; /* Backward adds to the gradient. In a forward operator: its framework's habit. */
    bool has_backward;
    bool zero_unused_rows; /* Rows past VKP_BOX_COUNT are written, as for a bad box. */
    /* Strides are filled in. VKP_INDICES has the shape of the destination of the REDUCE_MAX stages, or of an
     * unpooling's input. Of unpooled elements with one index, the last in N, C, D, H, W order stays. */
    vkp_tensor tensors[VKP_ROLE_COUNT + 1];
    vkp_access access[VKP_ROLE_COUNT];
    int32_t index_rule; /* INDEX_* */
    int32_t stage_count;
    vkp_stage stages[VKP_MAX_STAGES];
    vkp_conversion conversion;
    vkp_selection selection; /* Of the one stage, if that is a selection. */
    uint8_t table[256];      /* From a result's byte to the output's. */
    char label[VKP_LABEL_SIZE];
} vkp_description;

const vkp_family *vkp_family_of(const vkp_description *op);

static inline bool vkp_is_converted(const vkp_description *op) {
    return op->conversion.result.rank != 0;
}

/* The output before any conversion. */
static inline const vkp_tensor *vkp_result_tensor(const vkp_description *op) {
    return vkp_is_converted(op) ? &op->conversion.result : &op->tensors[VKP_OUTPUT];
}

/* What a row past the count holds, if it is written; raw for integers. */
static inline float vkp_unused_value(const vkp_description *op) {
    return op->stages[0].kind == STAGE_ROI ? op->stages[0].roi.bad_value : (float)vkp_result_tensor(op)->zero_point;
}

/* Opens a caller's operator. Errors: VKP_ERROR_NULL_ARGUMENT, VKP_ERROR_NOT_AN_OPERATOR. */
vkp_status vkp_op_open(const vkp_op *op, const vkp_description **description, vkp_error *error);

/* Gives a finished description to the caller. */
void vkp_op_seal(const vkp_description *description, vkp_op *op);

/* `tensor` is a feature map with its strides filled in. */
vkp_map vkp_tensor_map(const vkp_tensor *tensor);

/* VKP_SCORES, or VKP_INPUT where a selection ranks the cells of a feature map. */
static inline vkp_role vkp_ranked_role(const vkp_description *op) {
    return op->tensors[VKP_SCORES].rank != 0 ? VKP_SCORES : VKP_INPUT;
}

/* A tensor that a selection reads: images are on AXIS_N, classes on AXIS_C, rows on AXIS_H and a box's columns on
 * AXIS_W. An axis that it lacks has size 1 and stride 0. */
vkp_map vkp_selection_map(const vkp_description *op, vkp_role role);

/* Refuses an operator that cannot run on a region. Errors: VKP_ERROR_REGION. */
vkp_status vkp_require_regions(const vkp_description *op, vkp_error *error);

/* Checks a caller's region of the output, and restates it on the axes of a vkp_map. Errors: VKP_ERROR_REGION. */
vkp_status vkp_region_open(const vkp_description *op, const vkp_region *given, vkp_region *region, vkp_error *error);

/* Whether two tensors, which have their strides and start at these bytes, may share a byte. Views that interleave at a
 * common pitch, such as two channel slices of one buffer, are told apart. */
bool vkp_views_overlap(const vkp_tensor *a, uint64_t a_start, const vkp_tensor *b, uint64_t b_start);

/* The member of `arrays` for a role below VKP_ROLE_COUNT. */
vkp_array vkp_array_of(const vkp_arrays *arrays, int32_t role);

/* Checks that one role's memory is present, large enough and aligned. */
vkp_status vkp_array_check(const vkp_description *op, const vkp_arrays *arrays, int32_t role, vkp_error *error);

/* Checks that `arrays` holds enough aligned memory for each role, and that nothing written overlaps anything else. */
vkp_status vkp_arrays_check(const vkp_description *op, const vkp_arrays *arrays, vkp_error *error);

#endif
