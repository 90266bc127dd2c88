#include "frontends/convert.h"

#include <math.h>
#include <string.h>

#include "core/numbers.h"
#include "frontends/values.h"

#define CONVERT_KEY(field, type, default_text, help) EXTRA_KEY(#field, convert.field, type, default_text, NULL, help)

/* In the order of vkp_type. */
static const char *const types[] = {"same", "f32", "f16", "bf16", "u8", "i8", "i16", NULL};

const vkp_key vkp_convert_keys[CONVERT_KEY_COUNT] = {
    EXTRA_KEY("output_type", convert.output_type, CHOICE, "same", types, "the type that the result is rounded to"),
    CONVERT_KEY(channel_scale, REALS, "ones", "multiplies the result: one value, or one for each channel"),
    CONVERT_KEY(channel_bias, REALS, "zeros", "is then added: one value, or one for each channel"),
    CONVERT_KEY(letterbox, INTEGERS, "none", "the height and width of a larger output that holds the result"),
    CONVERT_KEY(letterbox_corner, INTEGERS, "centred", "the result's top row and left column there"),
    CONVERT_KEY(letterbox_value, REALS, "zeros", "fills the border: one value, or one for each channel"),
};

/* Null if the key has its default. */
static const void *stated_field(const vkp_extra_keys *keys, const vkp_key *key) {
    const void *field = (const char *)keys + key->offset;
    return vkp_value_is_zero(key, field) ? NULL : field;
}

bool vkp_keys_convert(const vkp_extra_keys *keys) {
    for (size_t i = 0; i < CONVERT_KEY_COUNT; ++i) {
        if (stated_field(keys, &vkp_convert_keys[i])) {
            return true;
        }
    }
    return false;
}

static vkp_status read_channels(const vkp_builder *builder, const char *name, const vkp_real_list *list, float fallback,
                                float values[VKP_MAX_LIST]) {
    const int64_t channels = builder->op.conversion.result.shape[AXIS_C];
    if (list->count > 1 && list->count != channels) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER,
                        "the length of %s is %d, but must be 1 or the number of channels, which is %" PRId64, name,
                        list->count, channels);
    }
    for (int32_t i = 0; i < VKP_MAX_LIST; ++i) {
        values[i] = list->count == 0 ? fallback : list->values[i < list->count ? i : 0];
    }
    return VKP_OK;
}

static vkp_status add_scales(vkp_builder *builder, const vkp_convert_desc *desc) {
    vkp_conversion *conversion = &builder->op.conversion;
    conversion->scales = desc->channel_scale.count > 0 || desc->channel_bias.count > 0;
    VKP_TRY(read_channels(builder, "channel_scale", &desc->channel_scale, 1, conversion->scale));
    VKP_TRY(read_channels(builder, "channel_bias", &desc->channel_bias, 0, conversion->bias));
    for (int32_t i = 0; i < VKP_MAX_LIST; ++i) {
        if (!isfinite(conversion->scale[i]) || !isfinite(conversion->bias[i])) {
            return vkp_fail(builder->error, VKP_ERROR_PARAMETER,
                            "channel_scale is %g and channel_bias is %g, but both must be finite", conversion->scale[i],
                            conversion->bias[i]);
        }
    }
    return VKP_OK;
}

/* Gives `output` the letterbox's sizes. */
static vkp_status add_letterbox(vkp_builder *builder, const vkp_convert_desc *desc, vkp_tensor *output) {
    vkp_conversion *conversion = &builder->op.conversion;
    if (desc->letterbox.count == 0) {
        return desc->letterbox_corner.count == 0 && desc->letterbox_value.count == 0
                   ? VKP_OK
                   : vkp_fail(builder->error, VKP_ERROR_PARAMETER,
                              "letterbox is empty, but letterbox_corner and letterbox_value need it");
    }
    if (output->rank != 4 || builder->op.access[VKP_INDICES] != VKP_ACCESS_NONE) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER, "letterbox needs a result of rank 4, without indices");
    }
    int32_t size[2] = {0};
    VKP_TRY(vkp_list_read(builder, "letterbox", &desc->letterbox, LIST_REPEATS, 2, 1, size));
    const int64_t *inner = &conversion->result.shape[2];
    int32_t corner[2] = {(int32_t)vkp_max((size[0] - inner[0]) / 2, 0), (int32_t)vkp_max((size[1] - inner[1]) / 2, 0)};
    VKP_TRY(vkp_list_read(builder, "letterbox_corner", &desc->letterbox_corner, LIST_REPEATS, 2, 0, corner));
    for (int32_t i = 0; i < 2; ++i) {
        if (corner[i] + inner[i] > size[i]) {
            return vkp_fail(builder->error, VKP_ERROR_PARAMETER,
                            "the letterbox's %s is %d, but must hold the result's, %" PRId64 ", from %d on",
                            vkp_axis_name(AXIS_H + i), size[i], inner[i], corner[i]);
        }
        conversion->corner[AXIS_H + i] = corner[i];
        output->shape[2 + i] = size[i];
    }
    conversion->letterbox = true;
    memset(output->strides, 0, sizeof output->strides);
    return read_channels(builder, "letterbox_value", &desc->letterbox_value, 0, conversion->border);
}

/* The keys join the problem string, which ends at the bar. */
static void relabel(vkp_description *op, const char *earlier, const vkp_extra_keys *keys) {
    const char *shapes = strstr(earlier, " |");
    vkp_text label = vkp_text_start(op->label, sizeof op->label);
    vkp_text_add(&label, "%.*s", (int)(shapes ? (size_t)(shapes - earlier) : strlen(earlier)), earlier);
    for (size_t i = 0; i < CONVERT_KEY_COUNT; ++i) {
        const void *field = stated_field(keys, &vkp_convert_keys[i]);
        if (field) {
            vkp_value_print(&label, &vkp_convert_keys[i], field);
        }
    }
    vkp_text_add(&label, "%s", shapes ? shapes : "");
    if (op->conversion.letterbox) {
        vkp_text_add(&label, " in %s", vkp_shape_phrase(&op->tensors[VKP_OUTPUT]).text);
    }
}

static vkp_status check_keys(const vkp_extra_keys *keys, vkp_error *error) {
    VKP_TRY(vkp_require_zeroed("vkp_convert_desc", keys->convert.reserved, sizeof keys->convert.reserved, error));
    for (size_t i = 0; i < CONVERT_KEY_COUNT; ++i) {
        VKP_TRY(vkp_value_check(&vkp_convert_keys[i], (const char *)keys + vkp_convert_keys[i].offset, error));
    }
    return VKP_OK;
}

vkp_status vkp_op_convert(vkp_op *op, const vkp_convert_desc *desc, vkp_error *error) {
    const vkp_description *opened = NULL;
    VKP_TRY(vkp_op_open(op, &opened, error));
    VKP_REQUIRE(desc, error);
    if (opened->backward || !vkp_family_of(opened)->takes_images || vkp_is_converted(opened)) {
        return vkp_fail(error, VKP_ERROR_PARAMETER,
                        "only a forward window, resizing or ROI operator can be converted, and only once: %s",
                        opened->label);
    }
    vkp_extra_keys keys = {.convert = *desc};
    keys.convert.output_type = desc->output_type != VKP_TYPE_NONE ? desc->output_type : desc->output.type;
    VKP_TRY(check_keys(&keys, error));

    vkp_builder builder = {.op = *opened, .error = error};
    const vkp_tensor *result = &opened->tensors[VKP_OUTPUT];
    vkp_tensor output = *result;
    builder.op.conversion.result = *result;
    builder.op.has_backward = false;
    VKP_TRY(add_scales(&builder, desc));
    output.type = keys.convert.output_type != VKP_TYPE_NONE ? keys.convert.output_type : result->type;
    if (output.type != result->type || builder.op.conversion.scales) {
        output.scale = 0;
        output.zero_point = output.fraction_bits = 0;
    }
    VKP_TRY(add_letterbox(&builder, desc, &output));
    VKP_TRY(vkp_tensor_infer("output", &desc->output, &output, true, &builder.op.tensors[VKP_OUTPUT], error));
    relabel(&builder.op, opened->label, &keys);
    vkp_op_seal(&builder.op, op);
    return VKP_OK;
}
