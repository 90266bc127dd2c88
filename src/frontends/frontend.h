/* What a front end exports: for each operator, a table of its keys and a function that describes it. */
#ifndef VKP_FRONTENDS_FRONTEND_H
#define VKP_FRONTENDS_FRONTEND_H

#include <vkpool/convert.h>
#include <vkpool/problem.h>

#include "core/builder.h"
#include "core/text.h"

/* Where a desc's 0 asks for the default, a 0 stated in a problem is stored as this. */
#define STATED_ZERO INT32_MIN

static inline int32_t vkp_or_default(int32_t value, int32_t fallback) {
    if (value == STATED_ZERO) {
        return 0;
    }
    return value == 0 ? fallback : value;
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

enum { KEY_ZERO_IS_DEFAULT = 1, KEY_EXTRA = 2 };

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
#define CHOICE_KEY(desc, field, default_text, choices, help)                                                           \
    KEY_AT(#field, CHOICE, default_text, choices, help, offsetof(desc, field), 0)
#define EXTRA_KEY(name, field, type, default_text, choices, help)                                                      \
    KEY_AT(name, type, default_text, choices, help, offsetof(vkp_extra_keys, field), KEY_EXTRA)

typedef struct vkp_operator vkp_operator;

/* What is inside a vkp_problem. */
typedef struct vkp_settings {
    uint32_t magic;
    const vkp_operator *entry;
    uint32_t stated; /* Bit i: key i of the operator's own keys followed by the shared ones. */
    vkp_extra_keys extra;
    uint64_t desc[48];
} vkp_settings;

struct vkp_operator {
    vkp_operator_info info;
    const vkp_key *keys;
    size_t key_count;
    size_t desc_size; /* 0 without a desc. Each ends in DESC_RESERVED_BYTES. */
    /* Sets the keys' defaults in a zeroed desc; null if zero serves. */
    void (*defaults)(void *desc);
    vkp_tensor_rule input;
    /* A `box_type` of VKP_TYPE_NONE stands for the input's. */
    vkp_problem_inputs needs;
    /* Optional: completes a copy of a problem, and the needs that depend on its keys. */
    vkp_status (*settle)(vkp_settings *settings, vkp_problem_inputs *needs, vkp_error *error);
    /* Adds the stages, and the output unless that simply has the builder's sizes. */
    vkp_status (*describe)(vkp_builder *builder, const void *desc);
};

#define DESC_RESERVED_BYTES (8 * sizeof(uint64_t))
#define OPERATOR_KEYS(desc, table) .keys = (table), .key_count = VKP_COUNT(table), .desc_size = sizeof(desc)

/* Each list ends in null. */
extern const vkp_operator *const vkp_acl_operators[];
extern const vkp_operator *const vkp_cldnn_operators[];
extern const vkp_operator *const vkp_darknet_operators[];
extern const vkp_operator *const vkp_detectron2_operators[];
extern const vkp_operator *const vkp_image_operators[];
extern const vkp_operator *const vkp_nnapi_operators[];
extern const vkp_operator *const vkp_onnx_operators[];
extern const vkp_operator *const vkp_torch_operators[];
extern const vkp_operator *const vkp_torchvision_operators[];

/* The body of every public front-end function. */
vkp_status vkp_frontend_run(const vkp_operator *entry, const void *desc, const vkp_tensors *tensors, vkp_op *op,
                            vkp_error *error);

/* Settings with no key stated. */
vkp_settings vkp_settings_start(const vkp_operator *entry);
bool vkp_settings_state(const vkp_settings *settings, const char *key);

/* Reads a list of `count` values, each at least `least`. An empty list leaves `values` as they are, unless it is
 * required. */
enum { LIST_REQUIRED = 1, LIST_REPEATS = 2 /* One value stands for all. */ };
vkp_status vkp_list_read(const vkp_builder *builder, const char *name, const vkp_list *list, uint32_t flags,
                         int32_t count, int32_t least, int32_t *values);

/* Gives the last stage adaptive windows, with the output's spatial sizes from a required list. */
vkp_status vkp_add_adaptive_window(vkp_builder *builder, const char *name, const vkp_list *sizes);

/* Makes the result of an integer input f32. */
vkp_status vkp_read_as_floats(vkp_builder *builder);

#endif
