/* Sketches of the ROI operators. */
#include <stdio.h>
#include <string.h>

#include "support/sketch.h"

typedef struct bins {
    int count[2]; /* Height, width. */
} bins;

/* Draws the input's shape too. */
static bins draw_bins(vkp_sketch *sketch, bool position_sensitive) {
    static const int usual[] = {2, 3, 6, 7, 7, 7, 14};
    bins drawn;
    vkp_sketch_shape(sketch, 2);
    if (sketch->ordinary && vkp_rng_chance(sketch->rng, 0.6)) {
        drawn.count[0] = drawn.count[1] =
            position_sensitive ? vkp_rng_int(sketch->rng, 2, 7) : PICK(sketch->rng, usual);
    } else {
        drawn.count[0] = vkp_rng_int(sketch->rng, 1, position_sensitive ? 4 : 8);
        drawn.count[1] = vkp_rng_int(sketch->rng, 1, position_sensitive ? 4 : 8);
    }
    return drawn;
}

/* Gives each output channel `inputs` input channels, and returns the number of output channels. */
static int group_channels(vkp_sketch *sketch, int inputs, int multiple) {
    const int channels = multiple * vkp_rng_size(sketch->rng, 1, sketch->ordinary ? 8 : 3);
    sketch->input.shape[1] = (int64_t)channels * inputs;
    return channels;
}

static double draw_scale(vkp_sketch *sketch) {
    static const double usual[] = {1, 0.5, 0.25, 0.0625};
    return vkp_rng_chance(sketch->rng, 0.7) ? PICK(sketch->rng, usual) : vkp_rng_real(sketch->rng, 0.05, 2);
}

static void draw_samples(vkp_sketch *sketch, int least) {
    const bool usual = sketch->ordinary && vkp_rng_chance(sketch->rng, 0.4);
    vkp_sketch_int(sketch, "sampling_ratio", usual ? 2 : least, usual ? 2 : 3);
}

static void torchvision_bins(vkp_sketch *sketch, bool position_sensitive) {
    const bins drawn = draw_bins(sketch, position_sensitive);
    vkp_sketch_list(sketch, "output_size", drawn.count, 2);
    vkp_sketch_real(sketch, "spatial_scale", draw_scale(sketch));
    if (position_sensitive) {
        group_channels(sketch, drawn.count[0] * drawn.count[1], 1);
    }
}

static void roi_pool(vkp_sketch *sketch) {
    torchvision_bins(sketch, false);
}

static void ps_roi_pool(vkp_sketch *sketch) {
    torchvision_bins(sketch, true);
}

static void roi_align_rotated(vkp_sketch *sketch) {
    torchvision_bins(sketch, false);
    draw_samples(sketch, -1);
}

static void roi_align(vkp_sketch *sketch) {
    roi_align_rotated(sketch);
    vkp_sketch_flag(sketch, "aligned", 0.5);
}

static void ps_roi_align(vkp_sketch *sketch) {
    torchvision_bins(sketch, true);
    draw_samples(sketch, -1);
}

static void pyramid(vkp_sketch *sketch, const char *size_key) {
    const bins drawn = draw_bins(sketch, false);
    const int finest = vkp_rng_int(sketch->rng, 0, 3);
    const int levels = vkp_rng_int(sketch->rng, 1, VKP_MAX_LEVELS);
    const int side = (int)(sketch->input.shape[2] + sketch->input.shape[3]) << finest;
    char scales[96] = "";
    for (int level = 0; level < levels; level++) {
        const size_t length = strlen(scales);
        (void)snprintf(scales + length, sizeof scales - length, "%s%g", level == 0 ? "" : ",",
                       1.0 / (1 << (finest + level)));
    }
    vkp_sketch_list(sketch, "output_size", drawn.count, 2);
    vkp_sketch_word(sketch, "scales", scales);
    draw_samples(sketch, -1);
    /* So that the boxes spread over the levels. */
    vkp_sketch_int(sketch, size_key, side / 8 + 1, side / 4 + 1);
    vkp_sketch_int(sketch, "canonical_level", finest + levels / 2, finest + levels - 1);
}

static void multiscale_roi_align(vkp_sketch *sketch) {
    pyramid(sketch, "canonical_scale");
}

static void roi_pooler(vkp_sketch *sketch) {
    static const char *const types[] = {"ROIAlignV2", "ROIAlign",        "ROIPool",
                                        "ROIPool",    "ROIAlignRotated", "ROIAlignRotated"};
    pyramid(sketch, "canonical_box_size");
    vkp_sketch_word(sketch, "pooler_type", PICK(sketch->rng, types));
}

static void onnx_max_roi_pool(vkp_sketch *sketch) {
    const bins drawn = draw_bins(sketch, false);
    vkp_sketch_list(sketch, "pooled_shape", drawn.count, 2);
    vkp_sketch_real(sketch, "spatial_scale", draw_scale(sketch));
}

static bins named_bins(vkp_sketch *sketch, bool position_sensitive, const char *height, const char *width) {
    const bins drawn = draw_bins(sketch, position_sensitive);
    vkp_sketch_set(sketch, height, drawn.count[0]);
    vkp_sketch_set(sketch, width, drawn.count[1]);
    vkp_sketch_real(sketch, "spatial_scale", draw_scale(sketch));
    return drawn;
}

static void onnx_roi_align(vkp_sketch *sketch) {
    named_bins(sketch, false, "output_height", "output_width");
    draw_samples(sketch, 0);
    vkp_sketch_word(sketch, "mode", vkp_rng_chance(sketch->rng, 0.4) ? "max" : "avg");
    vkp_sketch_word(sketch, "coordinate_transformation_mode",
                    vkp_rng_chance(sketch->rng, 0.5) ? "half_pixel" : "output_half_pixel");
}

static void nnapi_roi(vkp_sketch *sketch, bool sampled) {
    const bins drawn = draw_bins(sketch, false);
    vkp_sketch_quantization(sketch, sampled);
    if (vkp_rng_chance(sketch->rng, 0.25)) {
        int operands[7] = {drawn.count[0], drawn.count[1]};
        const int count = sampled ? 7 : 5;
        for (int i = 2; i < count - 1; i++) {
            operands[i] = i < 4 ? vkp_rng_size(sketch->rng, 1, 16) : vkp_rng_int(sketch->rng, 0, 3);
        }
        operands[count - 1] = sketch->input.layout == VKP_NCHW;
        vkp_sketch_list(sketch, "operands", operands, count);
        return;
    }
    vkp_sketch_set(sketch, "output_height", drawn.count[0]);
    vkp_sketch_set(sketch, "output_width", drawn.count[1]);
    vkp_sketch_real(sketch, "height_ratio", 1 / draw_scale(sketch));
    vkp_sketch_real(sketch, "width_ratio", 1 / draw_scale(sketch));
    if (sampled) {
        vkp_sketch_int(sketch, "height_samples", 0, 3);
        vkp_sketch_int(sketch, "width_samples", 0, 3);
    }
}

static void nnapi_roi_pooling(vkp_sketch *sketch) {
    nnapi_roi(sketch, false);
}

static void nnapi_roi_align(vkp_sketch *sketch) {
    nnapi_roi(sketch, true);
}

static void acl_roi_pooling(vkp_sketch *sketch) {
    named_bins(sketch, false, "pooled_height", "pooled_width");
    vkp_sketch_quantization(sketch, true);
}

static void cldnn_deformable(vkp_sketch *sketch) {
    const int group = vkp_sketch_int(sketch, "group_size", 1, 4);
    const int classes = vkp_rng_int(sketch->rng, 1, 2);
    vkp_sketch_set(sketch, "output_dim", group_channels(sketch, group * group, classes));
    sketch->input.shape[1] += vkp_rng_chance(sketch->rng, 0.4) ? vkp_rng_size(sketch->rng, 1, 40) : 0;
    if (!vkp_sketch_flag(sketch, "no_trans", 0.25)) {
        sketch->offset_channels = 2 * classes;
        sketch->offset_side = vkp_sketch_int(sketch, "part_size", 1, 4);
        vkp_sketch_real(sketch, "trans_std", vkp_rng_real(sketch->rng, 0.02, 0.3));
    }
}

static void cldnn_roi_pooling(vkp_sketch *sketch) {
    enum { MAX, AVERAGE, BILINEAR, DEFORMABLE };
    static const char *const modes[] = {"max", "average", "bilinear", "deformable_bilinear"};
    const bool sensitive = vkp_sketch_flag(sketch, "position_sensitive", 0.5);
    const int mode = vkp_rng_int(sketch->rng, MAX, BILINEAR) + sensitive;
    const bins drawn = named_bins(sketch, sensitive, "pooled_height", "pooled_width");
    vkp_sketch_word(sketch, "mode", modes[mode]);
    if (!sensitive) {
        return;
    }
    int inputs = drawn.count[0] * drawn.count[1];
    if (mode != AVERAGE) {
        inputs = vkp_sketch_int(sketch, "spatial_bins_x", 1, 3);
        inputs *= vkp_sketch_int(sketch, "spatial_bins_y", 1, 3);
    }
    if (mode == DEFORMABLE) {
        cldnn_deformable(sketch);
    } else {
        vkp_sketch_set(sketch, "output_dim", group_channels(sketch, inputs, 1));
    }
}

const vkp_sketcher vkp_roi_sketchers[] = {
    {"torchvision.roi_pool", FLOAT_TYPES, roi_pool},
    {"torchvision.ps_roi_pool", FLOAT_TYPES, ps_roi_pool},
    {"torchvision.roi_align", FLOAT_TYPES, roi_align},
    {"torchvision.ps_roi_align", FLOAT_TYPES, ps_roi_align},
    {"torchvision.multiscale_roi_align", FLOAT_TYPES, multiscale_roi_align},
    {"detectron2.roi_align_rotated", FLOAT_TYPES, roi_align_rotated},
    {"detectron2.roi_pooler", FLOAT_TYPES, roi_pooler},
    {"onnx.max_roi_pool", FLOAT_TYPES, onnx_max_roi_pool},
    {"onnx.roi_align", FLOAT_TYPES, onnx_roi_align},
    {"nnapi.roi_pooling", HALF_AND_SINGLE | BYTE_TYPES, nnapi_roi_pooling},
    {"nnapi.roi_align", HALF_AND_SINGLE | BYTE_TYPES, nnapi_roi_align},
    {"acl.roi_pooling", HALF_AND_SINGLE | TYPE_BIT(VKP_U8), acl_roi_pooling},
    {"cldnn.roi_pooling", HALF_AND_SINGLE, cldnn_roi_pooling},
    {0},
};
