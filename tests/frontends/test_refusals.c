/* Each framework's refusals, and what it accepts just beside them. */
#include <string.h>

#include "core/fixture.h"
#include "core/text.h"

/* `says` is part of the message; for an accepted problem it is the shape of the output, or of a suppression's indices.
 */
typedef struct verdict {
    const char *problem, *tensors, *id, *says;
} verdict;

static void check(const verdict *verdicts, size_t count) {
    for (const verdict *v = verdicts; v < verdicts + count; ++v) {
        vkp_op op = {0};
        vkp_error error = {0};
        const vkp_status status = try_build(v->problem, v->tensors, &op, &error);
        const bool suppresses = vkp_op_access(&op, VKP_SCORES) != VKP_ACCESS_NONE;
        const vkp_tensor output = vkp_op_tensor(&op, suppresses ? VKP_INDICES : VKP_OUTPUT);
        const vkp_phrase shape = vkp_shape_phrase(&output);
        const bool says = status == VKP_OK ? strcmp(shape.text, v->says) == 0 : strstr(error.message, v->says) != NULL;
        if (strcmp(vkp_error_id_name(error.id), v->id) != 0 || !says) {
            fail_msg("%s on %s gave %s: %s%s", v->problem, v->tensors, vkp_error_id_name(error.id), error.message,
                     shape.text);
        }
    }
}

#define MAP "1x4x6x6"
#define ROI MAP " boxes=3x5"

static const verdict torch[] = {
    {"torch.max_pool", MAP, "key_missing", "kernel_size"},
    {"torch.max_pool kernel_size=0", MAP, "parameter", "kernel_size is 0"},
    {"torch.max_pool kernel_size=2 stride=1,0", MAP, "parameter", "stride is 0"},
    {"torch.max_pool kernel_size=2 dilation=0", MAP, "parameter", "dilation is 0"},
    {"torch.max_pool kernel_size=2 padding=-1", MAP, "parameter", "padding is -1"},
    {"torch.max_pool kernel_size=2,2,2", MAP, "parameter", "length of kernel_size is 3"},
    {"torch.max_pool kernel_size=3 padding=2 dilation=2", MAP, "parameter", "half of kernel_size"},
    {"torch.max_pool kernel_size=3 stride=2", "1x1x2", "no_output", "would be 0"},
    {"torch.max_pool kernel_size=3 stride=2 ceil_mode=1", "1x1x2", "none", "1x1x1"},
    {"torch.max_pool kernel_size=2", "0x4x6x6", "none", "0x4x3x3"},
    {"torch.max_pool kernel_size=2", "1x0x6x6", "tensor_shape", "1x0x6x6"},
    {"torch.max_pool kernel_size=2", "i8:" MAP, "tensor_type", "i8"},
    {"torch.max_pool kernel_size=2 type=bf16", "u16:" MAP, "none", "1x4x3x3"},
    {"torch.max_pool kernel_size=2 type=bf16", MAP, "tensor_type", "bf16"},
    {"torch.max_pool kernel_size=2 stride=2147483647", MAP, "none", "1x4x1x1"},
    {"torch.max_pool kernel_size=2147483647 dilation=2147483647", MAP, "no_output", "height"},
    {"torch.max_pool kernel_size=2147483647 padding=1073741823", "1x1x6", "limit", "2^31"},
    {"torch.max_pool kernel_size=65537 padding=32768", MAP, "limit", "taps"},
    {"torch.avg_pool kernel_size=2", "u8:" MAP, "tensor_type", "state input_scale"},
    {"torch.adaptive_avg_pool output_size=2", "i8:" MAP, "tensor_type", "state input_scale"},
    {"torch.avg_pool kernel_size=2 input_scale=1 output_scale=2", "u8:" MAP, "tensor_quantization", "the input's"},
    {"torch.max_pool kernel_size=2 input_scale=1", "i8:" MAP, "none", "1x4x3x3"},
    {"torch.avg_pool kernel_size=3 padding=1", "1x1x2x4x4", "parameter", "depth"},
    {"torch.avg_pool kernel_size=3 padding=1", "1x1x2x4", "none", "1x1x1x2"},
    {"torch.max_pool kernel_size=3 padding=1", "1x1x2x4x4", "none", "1x1x1x2x2"},
    {"torch.avg_pool kernel_size=2 divisor_override=0", MAP, "parameter", "divisor_override is 0"},
    {"torch.avg_pool kernel_size=2 divisor_override=2", "1x1x4", "parameter", "divisor_override is 2"},
    {"torch.lp_pool norm_type=2 kernel_size=3 ceil_mode=1", "1x1x4x4x2", "parameter", "width"},
    {"torch.lp_pool norm_type=inf kernel_size=2", MAP, "parameter", "norm_type is inf"},
    {"torch.lp_pool norm_type=-1 kernel_size=2", MAP, "parameter", "norm_type is -1"},
    {"torch.lp_pool norm_type=0 kernel_size=2", MAP, "parameter", "norm_type is 0"},
    {"torch.adaptive_avg_pool output_size=0", MAP, "parameter", "output_size is 0"},
    {"torch.adaptive_avg_pool output_size=2147483647", MAP, "limit", "2^30"},
    {"torch.adaptive_max_pool output_size=9,2", MAP, "none", "1x4x9x2"},
    {"torch.adaptive_max_pool2d output_size=None,2", MAP, "none", "1x4x6x2"},
    {"torch.adaptive_avg_pool output_size=(1, none, None)", "1x2x3x4x5", "none", "1x2x1x4x5"},
    {"torch.adaptive_avg_pool output_size=None,1,1", MAP, "parameter", "length of output_size is 3"},
    {"torch.adaptive_avg_pool output_size=None", MAP, "key_value", "output_size is 'None'"},
    {"torch.max_pool kernel_size=None,1", MAP, "key_value", "kernel_size"},
    {"torch.max_pool1d kernel_size=2", MAP, "tensor_rank", "torch.max_pool1d: input: the rank is 4"},
    {"torch.max_unpool kernel_size=2 output_size=1,9,5", "1x1x3 indices=i64:1x1x3", "none", "1x1x5"},
    {"torch.adaptive_max_pool output_size=2", "u8:" MAP, "tensor_type", "u8"},
    {"torch.max_unpool kernel_size=2", "1x1x3", "tensor_missing", "indices"},
    {"torch.max_unpool kernel_size=2", "1x1x3 indices=i64:1x1x4", "tensor_mismatch", "1x1x4"},
    {"torch.max_unpool kernel_size=2 output_size=8", "1x1x3 indices=i64:1x1x3", "parameter", "between 4 and 8"},
    {"torch.max_unpool kernel_size=2 output_size=4", "1x1x3 indices=i64:1x1x3", "parameter", "between 4 and 8"},
    {"torch.max_unpool kernel_size=2 output_size=5", "1x1x3 indices=i64:1x1x3", "none", "1x1x5"},
    {"torch.max_unpool kernel_size=2 padding=2", "1x1x3 indices=i64:1x1x3", "none", "1x1x2"},
    {"torch.max_unpool kernel_size=2 padding=3", "1x1x3 indices=i64:1x1x3", "no_output", "would be 0"},
    {"torch.spp kernel_sizes=", MAP, "key_value", "kernel_sizes"},
    {"torch.spp kernel_sizes=5,8", MAP, "parameter", "holds 8"},
    {"torch.spp kernel_sizes=-1", MAP, "parameter", "holds -1"},
    {"torch.spp kernel_sizes=3", "1x1x4", "tensor_rank", "must be 4"},
    {"torch.spp kernel_sizes=1,1,1,1,1,1,1,1,1", MAP, "limit", "10 slices"},
    {"torch.spp kernel_sizes=99,1 include_input=0", "u8:" MAP, "none", "1x8x6x6"},
};

#define PYRAMID "torchvision.multiscale_roi_align output_size=2 sampling_ratio=2 "
#define POOLER "detectron2.roi_pooler output_size=2 "
#define ROTATED "detectron2.roi_align_rotated output_size=2 spatial_scale=1 "

static const verdict torchvision[] = {
    {"torchvision.roi_pool output_size=2", "1x4x6 boxes=3x5", "tensor_rank", "input"},
    {"torchvision.roi_pool output_size=2", MAP, "tensor_missing", "boxes"},
    {"torchvision.roi_pool output_size=2", MAP " boxes=3x4", "tensor_shape", "4 columns"},
    {"torchvision.roi_pool output_size=2", MAP " boxes=f16:3x5", "tensor_type", "boxes"},
    {"torchvision.roi_pool output_size=2,3", "f16:" MAP " boxes=0x5", "none", "0x4x2x3"},
    {"torchvision.roi_pool output_size=0", ROI, "parameter", "output_size is 0"},
    {"torchvision.roi_pool output_size=4097", ROI, "limit", "4096"},
    {"torchvision.roi_pool output_size=2 spatial_scale=0", ROI, "parameter", "spatial_scale is 0"},
    {"torchvision.roi_align output_size=2 spatial_scale=nan", ROI, "parameter", "spatial_scale is nan"},
    {"torchvision.roi_align output_size=2 spatial_scale=1e30", ROI, "limit", "spatial_scale"},
    {"torchvision.roi_align output_size=2 sampling_ratio=257", ROI, "limit", "256"},
    {"torchvision.ps_roi_pool output_size=3", ROI, "tensor_shape", "9 bins"},
    {"torchvision.ps_roi_align output_size=1,3", ROI, "tensor_shape", "3 bins"},
    {"torchvision.ps_roi_align output_size=1,2", ROI, "none", "3x2x1x2"},
    {PYRAMID "scales=0.5,0.25", ROI, "tensor_mismatch", "number of maps, 1"},
    {PYRAMID "scales=0.5", ROI " input1=1x4x3x3", "tensor_mismatch", "number of maps, 2"},
    {PYRAMID "scales=0.5,0.25", ROI " input1=2x4x3x3", "tensor_mismatch", "map 1"},
    {PYRAMID "scales=0.5,0.25", ROI " input1=1x5x3x3", "tensor_mismatch", "map 1"},
    {PYRAMID "scales=0.5,0.25", ROI " input1=f16:1x4x3x3", "tensor_mismatch", "map 1"},
    {PYRAMID "scales=0.25,0.5", ROI " input1=1x4x3x3", "parameter", "finest"},
    {PYRAMID "scales=0.5,0", ROI " input1=1x4x3x3", "parameter", "scales is 0"},
    {PYRAMID "scales=1,1,1,1,1,1", ROI, "limit", "1 to 5"},
    {PYRAMID "scales=1 canonical_scale=0", ROI, "parameter", "canonical_scale"},
    {ROTATED, ROI, "key_missing", "sampling_ratio"},
    {ROTATED "sampling_ratio=0", ROI, "tensor_shape", "must have 6"},
    {POOLER "scales=1,0.5", ROI " input1=1x4x3x3", "none", "3x4x2x2"},
    {POOLER "scales=1,0.25", ROI " input1=1x4x3x3", "parameter", "halve"},
    {POOLER "scales=0.3", ROI, "parameter", "power of two"},
    {POOLER "scales=2", ROI, "parameter", "up to 1"},
    {POOLER "scales=1,0.5", ROI, "tensor_mismatch", "number of maps, 1"},
    {POOLER "scales=1 canonical_box_size=0", ROI, "parameter", "canonical_box_size"},
    {POOLER "scales=1 pooler_type=ROIAlignRotated", ROI, "tensor_shape", "must have 6"},
    {POOLER "scales=1 pooler_type=ROIAlignV3", ROI, "key_value", "ROIAlignV2"},
};

#define UNPOOL "onnx.max_unpool kernel_shape=2,2 strides=2,2 "
#define UNPOOLED "1x2x2x2 indices=i64:1x2x2x2"
#define ALIGNED MAP " boxes=3x4 batch_indices=i64:3"

static const verdict onnx[] = {
    {"onnx.max_pool kernel_shape=2", MAP, "parameter", "length of kernel_shape is 1"},
    {"onnx.max_pool kernel_shape=2,0", MAP, "parameter", "kernel_shape is 0"},
    {"onnx.max_pool kernel_shape=2,2 strides=0,1", MAP, "parameter", "strides is 0"},
    {"onnx.max_pool kernel_shape=2,2 dilations=1,0", MAP, "parameter", "dilations is 0"},
    {"onnx.max_pool kernel_shape=2,2 pads=1,1", MAP, "parameter", "length of pads is 2"},
    {"onnx.max_pool kernel_shape=2,2 pads=0,0,0,-1", MAP, "parameter", "pads is -1"},
    {"onnx.max_pool kernel_shape=3,2 pads=0,0,0,2", MAP, "parameter", "below kernel_shape"},
    {"onnx.max_pool kernel_shape=3,2 pads=0,0,0,2 dilations=2,2", MAP, "none", "1x4x2x6"},
    {"onnx.max_pool kernel_shape=3,2 pads=0,0,0,3 dilations=2,2", MAP, "parameter", "span, which is 3"},
    {"onnx.max_pool kernel_shape=3 strides=2", "1x1x2", "no_output", "would be 0"},
    {"onnx.max_pool kernel_shape=2,2 auto_pad=SAME", MAP, "key_value", "SAME_UPPER"},
    {"onnx.max_pool kernel_shape=2 strides=2 auto_pad=SAME_LOWER", "i8:1x1x5", "none", "1x1x3"},
    {"onnx.max_pool kernel_shape=2 dilations=5 auto_pad=SAME_UPPER", "1x1x4", "none", "1x1x4"},
    {"onnx.max_pool kernel_shape=2 strides=2 pads=1,1 auto_pad=VALID ceil_mode=1", "1x1x5", "none", "1x1x3"},
    {"onnx.max_pool kernel_shape=1 return_indices=1", "4x1024x1048576 indices=i32:4x1024x1048576", "limit", "i32"},
    {"onnx.average_pool kernel_shape=2,2", "u8:" MAP, "tensor_type", "state input_scale"},
    {"onnx.average_pool kernel_shape=2,2 dilations=1,2 input_scale=1", "u8:" MAP, "parameter", "no dilation"},
    {"onnx.global_average_pool input_scale=1 output_scale=1e-30", "i8:" MAP, "limit", "2^-60"},
    {"onnx.lp_pool kernel_shape=2,2 p=0", MAP, "parameter", "p is 0"},
    {"onnx.global_lp_pool p=-1", MAP, "parameter", "p is -1"},
    {"onnx.global_max_pool", "2x3x4x5x6", "none", "2x3x1x1x1"},
    {UNPOOL "output_shape=1,3,4,4", UNPOOLED, "parameter", "N and C"},
    {UNPOOL "output_shape=2,2,4,4", UNPOOLED, "parameter", "N and C"},
    {UNPOOL "output_shape=1,2,3,5", UNPOOLED, "parameter", "15 cells"},
    {UNPOOL "output_shape=4,4", UNPOOLED, "parameter", "length of output_shape"},
    {UNPOOL "output_shape=1,2,3,6", UNPOOLED, "none", "1x2x3x6"},
    {"onnx.max_roi_pool pooled_shape=2", ROI, "parameter", "length of pooled_shape"},
    {"onnx.roi_align", ALIGNED, "none", "3x4x1x1"},
    {"onnx.roi_align output_width=0", ALIGNED, "parameter", "output_width is 0"},
    {"onnx.roi_align sampling_ratio=-1", ALIGNED, "parameter", "sampling_ratio is -1"},
    {"onnx.roi_align mode=mean", ALIGNED, "key_value", "avg, max"},
    {"onnx.roi_align coordinate_transformation_mode=x", ALIGNED, "key_value", "half_pixel"},
    {"onnx.roi_align", MAP " boxes=3x4 batch_indices=i64:2", "tensor_mismatch", "batch_indices"},
};

static const verdict darknet[] = {
    {"darknet.maxpool size=0", MAP, "parameter", "size is 0"},
    {"darknet.maxpool size=2 stride=0", MAP, "parameter", "stride is 0"},
    {"darknet.maxpool stride_x=0", MAP, "parameter", "stride_x is 0"},
    {"darknet.local_avgpool stride_y=-1", MAP, "parameter", "stride_y is -1"},
    {"darknet.maxpool stride=0 size=2 stride_x=2 stride_y=3", MAP, "none", "1x4x2x3"},
    {"darknet.maxpool stride_x=3 padding=0", MAP, "none", "1x4x6x2"},
    {"darknet.maxpool padding=-1", MAP, "parameter_unsupported", "padding is -1"},
    {"darknet.maxpool size=7 stride=2 padding=0", MAP, "none", "1x4x1x1"},
    {"darknet.maxpool size=8 stride=2 padding=0", MAP, "no_output", "would be 0"},
    {"darknet.maxpool size=7 stride=2 padding=0 antialiasing=1", MAP, "no_output", "would be 0"},
    {"darknet.maxpool size=6 stride=1 padding=0 antialiasing=2", MAP, "no_output", "would be 0"},
    {"darknet.maxpool size=6 stride=2 padding=0 antialiasing=2", MAP, "none", "1x4x1x1"},
    {"darknet.maxpool maxpool_depth=1 out_channels=0", MAP, "parameter", "out_channels is 0"},
    {"darknet.maxpool maxpool_depth=1 antialiasing=1", MAP, "parameter", "antialiasing is 1"},
    {"darknet.maxpool maxpool_depth=2 out_channels=7 size=0 stride=0 padding=-1", MAP, "none", "1x7x6x6"},
    {"darknet.maxpool out_channels=0", MAP, "none", MAP},
    {"darknet.maxpool maxpool_zero_nonmax=1", MAP, "parameter_unsupported", "maxpool_zero_nonmax"},
    {"darknet.maxpool train=1", "2x1024x1024x1024", "none", "2x1024x1024x1024"},
    {"darknet.maxpool train=1", "2x1024x1024x1025", "limit", "2^31"},
};

#define FILTER " filter_width=2 filter_height=3 stride_width=1 stride_height=1 "
#define BINS " output_height=2 output_width=3 height_ratio=1 width_ratio=1 "
#define BOXES MAP " boxes=3x4 batch_indices=i32:3"
#define BYTE_BOXES "u8:" MAP " boxes=u16:3x4 batch_indices=i32:3"

static const verdict nnapi[] = {
    {"nnapi.max_pool_2d filter_width=2", MAP, "key_missing", "filter_height"},
    {"nnapi.max_pool_2d operands=1,1,1,2,2", MAP, "parameter", "length of operands is 5"},
    {"nnapi.max_pool_2d operands=0,0,0,0,1,1,2,2", MAP, "parameter", "length of operands is 8"},
    {"nnapi.max_pool_2d operands=0,0,0,0,1,1,2,2,0,0,0", MAP, "parameter", "length of operands is 11"},
    {"nnapi.max_pool_2d operands=0,1,1,2,2,0", MAP, "unknown_enum", "padding code is 0"},
    {"nnapi.max_pool_2d operands=1,1,1,2,2,4", MAP, "unknown_enum", "activation is 4"},
    {"nnapi.max_pool_2d operands=1,1,1,0,2,0", MAP, "parameter", "filter_width is 0"},
    {"nnapi.max_pool_2d operands=1,1,0,2,2,0", MAP, "parameter", "stride_height is 0"},
    {"nnapi.max_pool_2d operands=1,1.5,1,2,2,0", MAP, "parameter", "stride_width is 1.5"},
    {"nnapi.max_pool_2d operands=1,nan,1,2,2,0", MAP, "parameter", "stride_width is nan"},
    {"nnapi.max_pool_2d operands=1,1,1,2,2,0,2", MAP, "parameter", "flag is 2"},
    {"nnapi.max_pool_2d operands=2,1,1,7,2,0", MAP, "no_output", "width"},
    {"nnapi.max_pool_2d operands=1,3,2,2,2,0", "0x4x6x6", "none", "0x4x3x2"},
    {"nnapi.max_pool_2d operands=1,1,1,2,2,0 layout=nchw", MAP, "parameter", "layout"},
    {"nnapi.max_pool_2d operands=1,1,1,2,2,0 activation=relu", MAP, "parameter", "activation"},
    {"nnapi.max_pool_2d" FILTER "padding=same padding_top=0", MAP, "parameter", "padding_top"},
    {"nnapi.max_pool_2d" FILTER "padding_top=-1", MAP, "parameter", "padding_top is -1"},
    {"nnapi.max_pool_2d" FILTER "padding_right=2", MAP, "parameter", "below filter_width"},
    {"nnapi.max_pool_2d" FILTER "padding_bottom=2", MAP, "none", "1x4x6x5"},
    {"nnapi.max_pool_2d" FILTER, "1x4x0x6", "tensor_shape", "input"},
    {"nnapi.max_pool_2d" FILTER, "bf16:" MAP, "tensor_type", "bf16"},
    {"nnapi.max_pool_2d" FILTER, "u8:" MAP, "tensor_quantization", "input_scale"},
    {"nnapi.max_pool_2d" FILTER "input_scale=0", "u8:" MAP, "tensor_quantization", "input_scale is 0"},
    {"nnapi.max_pool_2d" FILTER "input_scale=1 input_zero_point=128", "i8:" MAP, "tensor_quantization", "128"},
    {"nnapi.average_pool_2d" FILTER "input_scale=1 output_zero_point=1", "u8:" MAP, "tensor_quantization", "output"},
    {"nnapi.l2_pool_2d" FILTER "input_scale=1", "i8:" MAP, "tensor_type", "i8"},
    {"nnapi.roi_pooling" BINS, MAP " boxes=0x4 batch_indices=i32:0", "tensor_shape", "at least 1"},
    {"nnapi.roi_align" BINS, MAP " boxes=0x4 batch_indices=i32:0", "none", "0x4x2x3"},
    {"nnapi.roi_pooling" BINS, "f16:" BOXES, "tensor_type", "boxes"},
    {"nnapi.roi_pooling" BINS, MAP " boxes=3x4 batch_indices=i64:3", "tensor_type", "batch_indices"},
    {"nnapi.roi_pooling" BINS "input_scale=1 output_scale=2", BYTE_BOXES, "tensor_quantization", "output"},
    {"nnapi.roi_pooling operands=2,2,1,1", BOXES, "parameter", "must be 5"},
    {"nnapi.roi_pooling operands=0,2,1,1,0", BOXES, "parameter", "output_height is 0"},
    {"nnapi.roi_pooling operands=2,2,1,0,0", BOXES, "parameter", "width_ratio is 0"},
    {"nnapi.roi_pooling operands=2,2,1e6,1,0", "f16:" MAP " boxes=f16:3x4 batch_indices=i32:3", "limit",
     "height_ratio"},
    {"nnapi.roi_align operands=2,2,1,1,0", BOXES, "parameter", "must be 7"},
    {"nnapi.roi_align" BINS "width_samples=-1", BOXES, "parameter", "width_samples is -1"},
    {"nnapi.roi_align" BINS "input_scale=256 output_scale=1", BYTE_BOXES, "tensor_quantization", "ratio"},
    {"nnapi.roi_align" BINS "input_scale=256 output_scale=1 width_samples=2", BYTE_BOXES, "none", "3x4x2x3"},
};

#define POOLING "acl.pooling pool_size_x=2 pool_size_y=3 "
#define POOLED "acl.roi_pooling pooled_width=2 pooled_height=3 "

static const verdict acl[] = {
    {"acl.pooling pool_size_x=2", MAP, "key_missing", "pool_size_y"},
    {"acl.pooling pool_size_x=0 pool_size_y=2", MAP, "parameter", "pool_size_x is 0"},
    {"acl.pooling global=1 stride_x=0 pad_left=9", "1x4x3x7", "none", "1x4x1x1"},
    {POOLING "stride_y=0", MAP, "parameter", "stride_y is 0"},
    {POOLING "pad_left=2 exclude_padding=1", MAP, "parameter", "below pool_size_x"},
    {POOLING "pad_bottom=-1", MAP, "parameter", "pad_bottom is -1"},
    {POOLING, "1x4x2x6", "no_output", "height"},
    {POOLING "stride_x=3 stride_y=2 rounding=ceil", MAP, "none", "1x4x3x2"},
    {POOLING, "bf16:" MAP, "tensor_type", "bf16"},
    {POOLING "pool_type=l2 input_scale=1", "u8:" MAP, "tensor_type", "l2"},
    {POOLING "pool_type=l2 fixed_point_position=3", "i16:" MAP, "parameter_unsupported", "l2"},
    {POOLING, "i8:" MAP, "tensor_quantization", "fixed_point_position"},
    {POOLING "input_scale=1 fixed_point_position=3", "i8:" MAP, "tensor_quantization", "fixed point"},
    {POOLING "fixed_point_position=3", "u8:" MAP, "tensor_quantization", "fixed point"},
    {POOLING "fixed_point_position=0", "i8:" MAP, "tensor_quantization", "is 0"},
    {POOLING "fixed_point_position=7", "i8:" MAP, "tensor_quantization", "1 to 6"},
    {POOLING "fixed_point_position=15", "i16:" MAP, "tensor_quantization", "1 to 14"},
    {POOLING "fixed_point_position=14", "i16:" MAP, "none", "1x4x4x5"},
    {POOLING "input_scale=1", "i16:" MAP, "tensor_quantization", "i16"},
    {POOLING "input_scale=1 output_scale=inf", "u8:" MAP, "tensor_quantization", "output_scale"},
    {POOLING, MAP " output=f16:1x4x4x5", "tensor_mismatch", "f16"},
    {POOLING, MAP " output=1x4x5x4", "tensor_mismatch", "1x4x4x5"},
    {POOLED, ROI, "tensor_type", "u16"},
    {POOLED, MAP " boxes=u16:3x4", "tensor_shape", "must have 5"},
    {POOLED "input_scale=1", "i8:" MAP " boxes=u16:3x5", "tensor_type", "i8"},
    {POOLED "spatial_scale=-1", MAP " boxes=u16:3x5", "parameter", "spatial_scale is -1"},
    {"acl.roi_pooling pooled_width=0 pooled_height=1", MAP " boxes=u16:3x5", "parameter", "pooled_width is 0"},
};

#define CLDNN "cldnn.roi_pooling pooled_width=2 pooled_height=2 "
#define SENSITIVE CLDNN "position_sensitive=1 "
#define DEFORMABLE SENSITIVE "mode=deformable_bilinear output_dim=4 "

static const verdict cldnn[] = {
    {SENSITIVE "output_dim=1", ROI, "parameter", "position_sensitive is 1"},
    {CLDNN "mode=deformable_bilinear", ROI, "parameter", "position_sensitive is 0"},
    {CLDNN, "bf16:" MAP " boxes=bf16:3x5", "tensor_type", "bf16"},
    {CLDNN, "f16:" ROI, "tensor_type", "boxes"},
    {CLDNN, MAP " boxes=3x4", "tensor_shape", "must have 5"},
    {CLDNN "mode=bilinear spatial_scale=0", ROI, "parameter", "spatial_scale is 0"},
    {CLDNN "mode=bilinear spatial_bins_x=0 output_dim=-1", ROI, "none", "3x4x2x2"},
    {"cldnn.roi_pooling pooled_width=2 pooled_height=0", ROI, "parameter", "pooled_height is 0"},
    {SENSITIVE "mode=average", ROI, "parameter", "output_dim is 0"},
    {SENSITIVE "mode=average output_dim=2", ROI, "tensor_shape", "= 8"},
    {SENSITIVE "mode=bilinear output_dim=4 spatial_bins_y=0", ROI, "parameter", "spatial_bins_y is 0"},
    {SENSITIVE "mode=bilinear output_dim=4 spatial_bins_y=3", ROI, "tensor_shape", "= 12"},
    {DEFORMABLE "no_trans=1", ROI, "parameter", "group_size is 0"},
    {DEFORMABLE "no_trans=1 group_size=2", ROI, "tensor_shape", "= 16"},
    {DEFORMABLE "no_trans=1 group_size=1", ROI, "none", "3x4x2x2"},
    {DEFORMABLE "no_trans=1 group_size=2", "1x19x6x6 boxes=3x5", "none", "3x4x2x2"},
    {DEFORMABLE "group_size=1", ROI " offsets=3x2x2x2", "parameter", "part_size is 0"},
    {DEFORMABLE "group_size=1 part_size=2", ROI, "tensor_missing", "offsets"},
    {DEFORMABLE "group_size=1 part_size=2", ROI " offsets=2x2x2x2", "tensor_shape", "offsets"},
    {DEFORMABLE "group_size=1 part_size=2", ROI " offsets=3x1x2x2", "tensor_shape", "offsets"},
    {DEFORMABLE "group_size=1 part_size=2", ROI " offsets=3x6x2x2", "tensor_shape", "K divides"},
    {DEFORMABLE "group_size=1 part_size=2", ROI " offsets=3x2x2x3", "tensor_shape", "offsets"},
    {DEFORMABLE "group_size=1 part_size=2 trans_std=nan", ROI " offsets=3x4x2x2", "parameter", "trans_std"},
};

#define SHRINK "image.downsample output_size=2 "

static const verdict resizing[] = {
    {"torch.interpolate", MAP, "key_missing", "size"},
    {"torch.interpolate size=0", MAP, "parameter", "size is 0"},
    {"torch.interpolate size=2,2,2", MAP, "parameter", "length of size is 3"},
    {"torch.interpolate size=2147483647", MAP, "limit", "2^30"},
    {"torch.interpolate size=2 mode=bicubic", MAP, "key_value", "bilinear"},
    {"torch.interpolate size=2 align_corners=1", MAP, "parameter", "must be 0 with mode nearest"},
    {"torch.interpolate size=2 align_corners=1 mode=area", MAP, "parameter", "must be 0 with mode area"},
    {"torch.interpolate size=2 mode=bilinear", "1x4x6", "tensor_rank", "the rank is 3"},
    {"torch.interpolate size=2 mode=bilinear", "1x1x4x6x6", "tensor_rank", "the rank is 5"},
    {"torch.interpolate size=2", "i8:" MAP, "tensor_type", "i8"},
    {"torch.interpolate size=2 mode=area", "u8:" MAP " output=u8:1x4x2x2", "tensor_mismatch", "must be f32"},
    {"torch.interpolate size=2 mode=area input_scale=0.5", "u8:" MAP, "tensor_quantization", "plain bytes"},
    {"torch.interpolate size=9,1,7 mode=area", "0x1x4x6x6", "none", "0x1x9x1x7"},
    {"image.downsample", MAP, "key_missing", "output_size"},
    {"image.downsample output_size=2,0", MAP, "parameter", "output_size is 0"},
    {"image.downsample output_size=7,1", MAP, "none", "1x4x7x1"},
    {SHRINK "reduction=sum", MAP, "key_value", "average"},
    {SHRINK, "1x4x6", "tensor_rank", "rank"},
    {SHRINK, "i8:" MAP, "tensor_type", "i8"},
    {SHRINK "input_scale=0.5", "u8:" MAP, "tensor_quantization", "plain bytes"},
};

static const verdict conversion[] = {
    {SHRINK "output_type=i32", MAP, "key_value", "output_type"},
    {SHRINK "output_type=f16", MAP " output=1x4x2x2", "tensor_mismatch", "must be f16"},
    {SHRINK "channel_scale=1,2,3", MAP, "parameter", "length of channel_scale is 3"},
    {SHRINK "channel_bias=1,2", MAP, "parameter", "length of channel_bias is 2"},
    {SHRINK "channel_scale=1,2,inf,4", MAP, "parameter", "channel_scale is inf"},
    {SHRINK "channel_bias=nan", MAP, "parameter", "channel_bias is nan"},
    {SHRINK "letterbox=0", MAP, "parameter", "letterbox is 0"},
    {SHRINK "letterbox=3,3,3", MAP, "parameter", "length of letterbox is 3"},
    {SHRINK "letterbox=2,1", MAP, "parameter", "width is 1"},
    {SHRINK "letterbox=2147483647", MAP, "limit", "2^30"},
    {SHRINK "letterbox=3,4 letterbox_corner=1,2 letterbox_value=-inf", MAP, "none", "1x4x3x4"},
    {SHRINK "letterbox=3,4 letterbox_corner=2", MAP, "parameter", "height is 3"},
    {SHRINK "letterbox=3 letterbox_corner=-1", MAP, "parameter", "letterbox_corner is -1"},
    {SHRINK "letterbox=3 letterbox_value=1,2", MAP, "parameter", "length of letterbox_value is 2"},
    {SHRINK "letterbox_corner=0", MAP, "parameter", "letterbox is empty"},
    {SHRINK "letterbox_value=0", MAP, "parameter", "letterbox is empty"},
    {"torch.max_pool kernel_size=2 letterbox=9", "1x4x6", "parameter", "rank 4"},
    {"torch.max_pool kernel_size=2 letterbox=9 return_indices=1", MAP, "parameter", "without indices"},
    {"torch.max_pool kernel_size=2 output_type=u8 return_indices=1", MAP, "none", "1x4x3x3"},
};

#define NMS "torchvision.nms iou_threshold=0.5 "
#define DENSE_NMS "torchvision.dense_nms iou_threshold=0.5 "
#define LIST "boxes=9x4 scores=9"
#define GRID "boxes=2x9x4 scores=2x3x9"

static const verdict selection[] = {
    {"torchvision.nms", LIST, "key_missing", "iou_threshold"},
    {"torchvision.nms iou_threshold=1.5", LIST, "parameter", "iou_threshold is 1.5"},
    {"torchvision.nms iou_threshold=nan", LIST, "parameter", "iou_threshold is nan"},
    {NMS "score_threshold=nan", LIST, "parameter", "score_threshold is not a number"},
    {NMS "pre_nms_top_n=-1", LIST, "parameter", "pre_nms_top_n is -1"},
    {NMS "post_nms_top_n=-1", LIST, "parameter", "post_nms_top_n is -1"},
    {NMS "post_nms_top_n=0", LIST, "none", "0"},
    {NMS "post_nms_top_n=4", "boxes=2x9x4 scores=f16:2x9", "none", "8"},
    {NMS "max_candidates=-1", LIST, "parameter", "max_candidates is -1"},
    {NMS "box_scale=1,2,3", LIST, "parameter", "length of box_scale is 3"},
    {NMS "box_scale=0", LIST, "parameter", "box_scale is 0"},
    {NMS, "boxes=9x4", "tensor_missing", "scores"},
    {NMS, "boxes=9x5 scores=9", "tensor_shape", "5 columns"},
    {NMS, "boxes=8x4 scores=9", "tensor_mismatch", "8x4"},
    {NMS, "boxes=9x4 scores=9x3", "tensor_rank", "first axis is of images"},
    {NMS, "boxes=f16:9x4 scores=9", "tensor_type", "f16"},
    {NMS, "boxes=0x4 scores=0", "none", "0"},
    {NMS, LIST " kept_boxes=8x5", "tensor_mismatch", "9x5"},
    {NMS, "boxes=2050x1x4 scores=2050x1 kept_boxes=f16:2050x5", "limit", "can index only 2049"},
    {NMS "images=2", LIST, "tensor_missing", "batch_indices"},
    {NMS "images=2 post_nms_top_n=3", LIST " batch_indices=9", "none", "6"},
    {"torchvision.batched_nms iou_threshold=0.5", LIST, "tensor_missing", "classes"},
    {"torchvision.batched_nms iou_threshold=0.5", LIST " classes=i64:8", "tensor_mismatch", "classes"},
    {"torchvision.batched_nms iou_threshold=0.5 images=2 pre_nms_top_n=3", LIST " classes=i32:9 batch_indices=i32:9",
     "parameter_unsupported", "pre_nms_top_n"},
    {DENSE_NMS, "boxes=9x4 scores=9x3", "none", "9"},
    {DENSE_NMS "multi_label=1", "boxes=9x3x4 scores=9x3", "none", "27"},
    {DENSE_NMS, "boxes=9x2x4 scores=9x3", "tensor_mismatch", "9x2x4"},
    {DENSE_NMS, GRID, "tensor_mismatch", "for 3 boxes"},
    {DENSE_NMS "classes_first=1", GRID, "none", "18"},
    {DENSE_NMS, "boxes=9x4 scores=9x65537", "limit", "65537 classes"},
    {DENSE_NMS, "boxes=32769x4 scores=32769x32768", "limit", "2^30"},
    {"onnx.non_max_suppression", GRID, "none", "0x3"},
    {"onnx.non_max_suppression max_output_boxes_per_class=9223372036854775807", GRID, "none", "54x3"},
    {"onnx.non_max_suppression center_point_box=2", GRID, "parameter", "center_point_box is 2"},
    {"onnx.non_max_suppression", "boxes=9x4 scores=3x9", "tensor_rank", "scores"},
    {"darknet.nms iou_threshold=0.5 score_threshold=-1", "boxes=9x4 scores=9x3", "parameter", "score_threshold is -1"},
    {"facenet.nms threshold=-0.1", LIST, "parameter", "threshold is -0.1"},
    {"torch.topk k=145", MAP, "parameter", "144 cells"},
    {"torch.topk k=144", MAP, "none", "1x144"},
    {"torch.topk k=1 peak_kernel=2", MAP, "parameter", "peak_kernel is 2"},
    {"torch.topk k=1", "u8:" MAP, "tensor_type", "u8"},
};

typedef struct family {
    const verdict *verdicts;
    size_t count;
} family;

static void check_family(void **state) {
    const family *f = *state;
    check(f->verdicts, f->count);
}

#define FAMILY(table)                                                                                                  \
    {                                                                                                                  \
#table, check_family, NULL, NULL, &(family) {                                                                  \
            table, VKP_COUNT(table)                                                                                    \
        }                                                                                                              \
    }

int main(void) {
    const struct CMUnitTest tests[] = {FAMILY(torch),      FAMILY(torchvision), FAMILY(onnx),  FAMILY(darknet),
                                       FAMILY(nnapi),      FAMILY(acl),         FAMILY(cldnn), FAMILY(resizing),
                                       FAMILY(conversion), FAMILY(selection)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
