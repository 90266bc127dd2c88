#include "frontends/catalog.h"

#include <string.h>

static const vkp_operator *const *const families[] = {
    vkp_torch_operators,   vkp_torchvision_operators, vkp_detectron2_operators, vkp_onnx_operators,
    vkp_darknet_operators, vkp_nnapi_operators,       vkp_acl_operators,        vkp_cldnn_operators,
    vkp_facenet_operators, vkp_image_operators,
};

static const vkp_operator *operator_at(size_t index) {
    for (size_t family = 0; family < VKP_COUNT(families); ++family) {
        for (const vkp_operator *const *entry = families[family]; *entry; ++entry) {
            if (index-- == 0) {
                return *entry;
            }
        }
    }
    return NULL;
}

const vkp_operator_info *vkp_operator_at(uint32_t index) {
    const vkp_operator *entry = operator_at(index);
    return entry ? &entry->info : NULL;
}

const vkp_key_info *vkp_operator_key_at(const vkp_operator_info *info, uint32_t index) {
    const vkp_operator *entry = NULL;
    if (!info || !info->name || vkp_find_operator(vkp_word_of(info->name), &entry, NULL) != VKP_OK) {
        return NULL;
    }
    return index < entry->key_count ? &entry->keys[index].info : NULL;
}

const char *vkp_operator_name(const vkp_operator *entry, int32_t axes) {
    if (axes == 0) {
        return entry->info.name;
    }
    return entry->info.names_by_axes ? entry->info.names_by_axes[axes - 1] : NULL;
}

int32_t vkp_named_axes(const vkp_operator *entry, vkp_word name) {
    for (int32_t axes = 0; vkp_operator_name(entry, axes); ++axes) {
        if (vkp_word_is(name, vkp_operator_name(entry, axes))) {
            return axes;
        }
    }
    return -1;
}

vkp_status vkp_find_operator(vkp_word name, const vkp_operator **entry, vkp_error *error) {
    for (size_t i = 0; (*entry = operator_at(i)) != NULL; ++i) {
        if (vkp_named_axes(*entry, name) >= 0) {
            return VKP_OK;
        }
    }
    vkp_nearest nearest = {0};
    for (size_t i = 0; operator_at(i); ++i) {
        const char *known = NULL;
        for (int32_t axes = 0; (known = vkp_operator_name(operator_at(i), axes)) != NULL; ++axes) {
            vkp_nearest_offer(&nearest, name, known, known);
            vkp_nearest_offer(&nearest, name, strchr(known, '.') + 1, known);
        }
    }
    (void)vkp_fail(error, VKP_ERROR_UNKNOWN_OPERATOR, "unknown operator '%s'; did you mean '%s'?",
                   vkp_word_phrase(name).text, nearest.name);
    return VKP_INVALID;
}
