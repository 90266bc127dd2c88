/* Keys: the names that problem strings give to the fields of a desc. */
#ifndef VKP_FRONTENDS_KEYS_H
#define VKP_FRONTENDS_KEYS_H

#include <vkpool/convert.h>
#include <vkpool/optional.h>
#include <vkpool/problem.h>

#include "core/numbers.h"

/* Where a desc's 0 asks for the default, a 0 stated in a problem is stored as these bits: in a float, -0. */
#define STATED_ZERO INT32_MIN

static inline int32_t vkp_or_default(int32_t value, int32_t fallback) {
    if (value == STATED_ZERO) {
        return 0;
    }
    return value == 0 ? fallback : value;
}

static inline float vkp_real_or_default(float value, float fallback) {
    if (value != 0) {
        return value;
    }
    return vkp_float_bits(value) == 0 ? fallback : 0;
}

static inline int32_t vkp_stated_or(vkp_optional optional, int32_t fallback) {
    return optional.stated ? optional.value : fallback;
}

/* The keys of a problem that are no field of its desc. */
typedef struct vkp_extra_keys {
    int32_t layout, type;
    float input_scale, output_scale;
    int32_t input_zero_point, output_zero_point;
    int32_t fraction_bits;
    vkp_real_list operands;
    vkp_convert_desc convert;
} vkp_extra_keys;

enum {
    KEY_ZERO_IS_DEFAULT = 1, /* The default is not 0, and 0 is no valid value. */
    KEY_OPTIONAL = 2, /* The default is not 0, but 0 is a valid value: the field is a vkp_optional, or its real kind. */
    KEY_NEGATED = 4,  /* The default is true, so the field says the opposite. */
    KEY_EXTRA = 8,    /* The field is in vkp_extra_keys. */
    KEY_WIDE = 16,    /* The field is an int64_t. A problem may state any number, which is cut to 2^31 in size. */
    KEY_TAKES_NONE = 32, /* A list of two or more integers may hold VKP_NONE. */
    KEY_BY_AXIS = 64,    /* A list of two or more has a value for each spatial axis. */
    KEY_OR_SHAPE = 128,  /* Or else it has two more before those. */
};

/* The field is a bool, an int32_t or enum, a float, a vkp_list or a vkp_real_list, as the key's type says. */
typedef struct vkp_key {
    vkp_key_info info;
    size_t offset;
    uint32_t flags;
} vkp_key;

/* Rows of a key table. */
#define KEY_AT(name, type, default_text, choices, help, offset, flags)                                                 \
    { {name, VKP_KEY_##type, false, default_text, choices, help}, offset, flags }
#define REQUIRED_KEY(desc, field, type, help)                                                                          \
    { {#field, VKP_KEY_##type, true, NULL, NULL, help}, offsetof(desc, field), 0 }
#define KEY(desc, field, type, default_text, help)                                                                     \
    KEY_AT(#field, type, default_text, NULL, help, offsetof(desc, field), 0)
#define COUNT_KEY(desc, field, default_text, help)                                                                     \
    KEY_AT(#field, INTEGER, default_text, NULL, help, offsetof(desc, field), KEY_ZERO_IS_DEFAULT)
#define POSITIVE_KEY(desc, field, default_text, help)                                                                  \
    KEY_AT(#field, REAL, default_text, NULL, help, offsetof(desc, field), KEY_ZERO_IS_DEFAULT)
#define OPTIONAL_KEY(name, desc, field, default_text, help)                                                            \
    KEY_AT(name, INTEGER, default_text, NULL, help, offsetof(desc, field), KEY_OPTIONAL)
#define OPTIONAL_REAL_KEY(desc, field, help)                                                                           \
    KEY_AT(#field, REAL, "none", NULL, help, offsetof(desc, field), KEY_OPTIONAL)
/* For a required key of which 0 is a valid value. */
#define STATED_KEY(desc, field, type, help)                                                                            \
    { {#field, VKP_KEY_##type, true, NULL, NULL, help}, offsetof(desc, field), KEY_OPTIONAL }
#define NEGATED_KEY(name, desc, field, help) KEY_AT(name, BOOLEAN, "1", NULL, help, offsetof(desc, field), KEY_NEGATED)
#define CHOICE_KEY(desc, field, default_text, choices, help)                                                           \
    KEY_AT(#field, CHOICE, default_text, choices, help, offsetof(desc, field), 0)
#define EXTRA_KEY(name, field, type, default_text, choices, help)                                                      \
    KEY_AT(name, type, default_text, choices, help, offsetof(vkp_extra_keys, field), KEY_EXTRA)

#endif
