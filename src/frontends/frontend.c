#include "frontends/frontend.h"

#include <string.h>

#include "frontends/values.h"

vkp_status vkp_list_read(const vkp_builder *builder, const char *name, const vkp_list *list, uint32_t flags,
                         int32_t count, int32_t least, int32_t *values) {
    if (list->count == 0) {
        return flags & LIST_REQUIRED
                   ? vkp_fail(builder->error, VKP_ERROR_PARAMETER, "%s is empty, but is required", name)
                   : VKP_OK;
    }
    const bool repeats = (flags & LIST_REPEATS) && count > 1;
    if (list->count != count && !(repeats && list->count == 1)) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER, "the length of %s is %d, but must be %s%d", name,
                        list->count, repeats ? "1 or " : "", count);
    }
    for (int32_t i = 0; i < count; ++i) {
        values[i] = list->values[list->count == 1 ? 0 : i];
        VKP_TRY(vkp_build_at_least(builder, name, values[i], least));
    }
    return VKP_OK;
}

vkp_status vkp_add_adaptive_window(vkp_builder *builder, const char *name, const vkp_list *sizes) {
    const int32_t axes = builder->spatial_axes;
    int32_t outputs[AXIS_COUNT] = {0};
    VKP_TRY(vkp_list_read(builder, name, sizes, LIST_REQUIRED | LIST_REPEATS, axes, 1, outputs));
    for (int32_t i = 0; i < axes; ++i) {
        vkp_build_adapt(builder, AXIS_COUNT - axes + i, outputs[i]);
    }
    return VKP_OK;
}

vkp_status vkp_read_as_floats(vkp_builder *builder) {
    const float scale = builder->op.tensors[VKP_INPUT].scale;
    if (scale != 0) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_QUANTIZATION,
                        "input: the scale is %g, but this mode reads plain bytes; convert its result instead", scale);
    }
    builder->type = vkp_type_in(builder->type, TYPES_FLOAT) ? builder->type : VKP_F32;
    return VKP_OK;
}

static vkp_status check_desc(const vkp_operator *entry, const void *desc, vkp_error *error) {
    VKP_REQUIRE(desc, error);
    const char *bytes = desc;
    VKP_TRY(vkp_require_zeroed("the desc", bytes + entry->desc_size - DESC_RESERVED_BYTES, DESC_RESERVED_BYTES, error));
    for (size_t i = 0; i < entry->key_count; ++i) {
        if (!(entry->keys[i].flags & KEY_EXTRA)) {
            VKP_TRY(vkp_value_check(&entry->keys[i], bytes + entry->keys[i].offset, error));
        }
    }
    return VKP_OK;
}

static void label_keys(vkp_text *label, const vkp_operator *entry, const char *desc) {
    for (size_t i = 0; i < entry->key_count; ++i) {
        const vkp_key *key = &entry->keys[i];
        if (key->flags & KEY_EXTRA) {
            continue;
        }
        if (key->info.required || !vkp_value_is_zero(key, desc + key->offset)) {
            vkp_value_print(label, key, desc + key->offset);
        }
    }
}

static void label_quantization(vkp_text *label, const char *role, const vkp_tensor *tensor) {
    vkp_text_add(label, " %s_scale=%s %s_zero_point=%d", role, vkp_real_phrase(tensor->scale).text, role,
                 tensor->zero_point);
}

/* Before the bar stands a problem string that makes the same operator. */
static void write_label(vkp_description *op, const vkp_operator *entry, const void *desc) {
    const vkp_tensor *input = &op->tensors[vkp_ranked_role(op)];
    const vkp_tensor *output = &op->tensors[VKP_OUTPUT];
    vkp_text label = vkp_text_start(op->label, sizeof op->label);
    vkp_text_add(&label, "%s", entry->info.name);
    label_keys(&label, entry, desc);
    if (input->fraction_bits != 0) {
        vkp_text_add(&label, " fixed_point_position=%d", input->fraction_bits);
    }
    vkp_text_add(&label, " layout=%s type=%s", input->layout == VKP_NHWC ? "nhwc" : "nchw", vkp_type_name(input->type));
    if (input->scale != 0) {
        label_quantization(&label, "input", input);
    }
    if (output->scale != input->scale || output->zero_point != input->zero_point) {
        label_quantization(&label, "output", output);
    }
    vkp_text_add(&label, " | %s", vkp_shape_phrase(input).text);
    for (int32_t level = 1; level < op->stages[0].roi.levels; ++level) {
        vkp_text_add(&label, ", %s", vkp_shape_phrase(&op->tensors[VKP_INPUT + level]).text);
    }
    if (output->rank != 0) {
        vkp_text_add(&label, " -> %s", vkp_shape_phrase(output).text);
    } else {
        vkp_text_add(&label, ", boxes %s", vkp_shape_phrase(&op->tensors[VKP_BOXES]).text);
    }
}

static vkp_status describe(const vkp_operator *entry, const void *desc, const vkp_tensors *tensors,
                           vkp_builder *builder, vkp_error *error) {
    if (entry->desc_size > 0) {
        VKP_TRY(check_desc(entry, desc, error));
    }
    VKP_TRY(vkp_build_start(builder, tensors, entry->input, error));
    builder->op.has_backward = entry->info.has_backward && vkp_type_in(builder->input.type, TYPES_FLOAT);
    VKP_TRY(entry->describe(builder, desc));
    const bool lacks_output = entry->input.types != 0 && builder->op.tensors[VKP_OUTPUT].rank == 0;
    return lacks_output ? vkp_build_output(builder) : VKP_OK;
}

vkp_status vkp_frontend_run(const vkp_operator *entry, const void *desc, const vkp_tensors *tensors, vkp_op *op,
                            vkp_error *error) {
    VKP_REQUIRE(tensors, error);
    VKP_REQUIRE(op, error);
    vkp_builder builder;
    vkp_error cause = {0};
    if (describe(entry, desc, tensors, &builder, &cause) != VKP_OK) {
        return vkp_fail(error, cause.id, "%s: %s", entry->info.name, cause.message);
    }
    write_label(&builder.op, entry, desc);
    vkp_op_seal(&builder.op, op);
    return VKP_OK;
}
