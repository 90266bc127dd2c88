#include "frontends/settings.h"

#include "frontends/convert.h"

static const char *const layouts[] = {"nchw", "nhwc", NULL};

/* In the order of vkp_type, from VKP_F32. */
static const char *const types[] = {"f32", "f16", "bf16", "u8", "i8", "i16", NULL};

static const vkp_key shared_keys[] = {
    EXTRA_KEY("layout", layout, CHOICE, "auto", layouts,
              "the memory order of every feature map; auto is nchw, but nhwc for nnapi"),
    EXTRA_KEY("type", type, CHOICE, "auto", types, "the input's type; bf16 reads 16-bit integers as bfloat16"),
    EXTRA_KEY("input_scale", input_scale, REAL, "none", NULL, "the real value of one step of an 8-bit input"),
    EXTRA_KEY("input_zero_point", input_zero_point, INTEGER, "0", NULL, "the 8-bit input that means 0"),
    EXTRA_KEY("output_scale", output_scale, REAL, "input_scale", NULL, "the real value of one step of an 8-bit output"),
    EXTRA_KEY("output_zero_point", output_zero_point, INTEGER, "input_zero_point", NULL,
              "the 8-bit output that means 0"),
};

static const vkp_key *shared_key_at(size_t index) {
    if (index < VKP_COUNT(shared_keys)) {
        return &shared_keys[index];
    }
    return index - VKP_COUNT(shared_keys) < CONVERT_KEY_COUNT ? &vkp_convert_keys[index - VKP_COUNT(shared_keys)]
                                                              : NULL;
}

const vkp_key_info *vkp_shared_key_at(uint32_t index) {
    return shared_key_at(index) ? &shared_key_at(index)->info : NULL;
}

const vkp_key *vkp_key_at(const vkp_operator *entry, size_t index) {
    return index < entry->key_count ? &entry->keys[index] : shared_key_at(index - entry->key_count);
}

vkp_status vkp_find_key(const vkp_operator *entry, vkp_word name, size_t *index, vkp_error *error) {
    for (*index = 0; vkp_key_at(entry, *index); ++*index) {
        if (vkp_word_is(name, vkp_key_at(entry, *index)->info.name)) {
            return VKP_OK;
        }
    }
    vkp_nearest nearest = {0};
    for (size_t i = 0; i < *index; ++i) {
        const char *known = vkp_key_at(entry, i)->info.name;
        vkp_nearest_offer(&nearest, name, known, known);
    }
    return vkp_fail(error, VKP_ERROR_UNKNOWN_KEY, "unknown key '%s' for %s; did you mean '%s'?",
                    vkp_word_phrase(name).text, entry->info.name, nearest.name);
}

bool vkp_settings_state(const vkp_settings *settings, const char *key) {
    size_t index = 0;
    return settings->stated != 0 && vkp_find_key(settings->entry, vkp_word_of(key), &index, NULL) == VKP_OK &&
           (settings->stated >> index & 1U);
}
