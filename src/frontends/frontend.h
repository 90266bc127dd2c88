/* What a front end exports: for each operator, a table of its keys and a function that describes it. */
#ifndef VKP_FRONTENDS_FRONTEND_H
#define VKP_FRONTENDS_FRONTEND_H

#include "core/builder.h"
#include "core/text.h"
#include "frontends/keys.h"

typedef struct vkp_operator vkp_operator;

/* What is inside a vkp_problem. */
typedef struct vkp_settings {
    uint32_t magic;
    const vkp_operator *entry;
    int32_t named_axes; /* The spatial axes that its name states; 0 for the plain name. */
    uint32_t stated;    /* Bit i: key i of the operator's own keys followed by the shared ones. */
    vkp_extra_keys extra;
    uint64_t desc[48];
} vkp_settings;

struct vkp_operator {
    vkp_operator_info info;
    const vkp_key *keys;
    size_t key_count;
    size_t desc_size; /* 0 without a desc. Each ends in DESC_RESERVED_BYTES, and a zeroed field is a key left out. */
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
extern const vkp_operator *const vkp_facenet_operators[];
extern const vkp_operator *const vkp_image_operators[];
extern const vkp_operator *const vkp_nnapi_operators[];
extern const vkp_operator *const vkp_onnx_operators[];
extern const vkp_operator *const vkp_torch_operators[];
extern const vkp_operator *const vkp_torchvision_operators[];

/* The body of every public front-end function. */
vkp_status vkp_frontend_run(const vkp_operator *entry, const void *desc, const vkp_tensors *tensors, vkp_op *op,
                            vkp_error *error);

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
