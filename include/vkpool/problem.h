/* Operators by name. A problem string is an operator and its keys, separated by white space:
 *
 *     torch.max_pool kernel_size=3,2 stride=2 layout=nhwc
 *
 * A list may stand in round or square brackets, a real may be a quotient such as 1/16, a choice may be quoted, and a
 * comma may stand between keys. None, an empty list, and a `default_text` that is a word all leave a key out.
 *
 * Names and choices match in any letter case, and numbers are read and written alike in every locale. Nothing here
 * needs a device, allocates or keeps a pointer. Any thread may call it on problems that no other thread is changing.
 * A call that fails leaves its results as they were. Messages quote the caller's text, cut short but not escaped. */
#ifndef VKPOOL_PROBLEM_H
#define VKPOOL_PROBLEM_H

#include "op.h"
#include "selection.h"

VKP_BEGIN_DECLARATIONS

typedef enum vkp_key_type {
    VKP_KEY_BOOLEAN = 0, /* 0 or 1; "false" and "true" are read too. */
    VKP_KEY_INTEGER = 1,
    VKP_KEY_REAL = 2,
    VKP_KEY_CHOICE = 3,
    VKP_KEY_INTEGERS = 4, /* Lists are separated by commas. */
    VKP_KEY_REALS = 5,
    VKP_KEY_TYPE_MAX_ENUM = 0x7fffffff
} vkp_key_type;

/* The library owns these and their strings, which last for ever. Later releases may add fields at the end. */
typedef struct vkp_key_info {
    const char *name;
    vkp_key_type type;
    bool required;
    /* What holds when the key is left out: a value, or a word such as "kernel_size" or "none". Stating it gives the
     * same operator. Null if required. */
    const char *default_text;
    const char *const *choices; /* VKP_KEY_CHOICE: the names, then null. Otherwise null. */
    const char *help;           /* One line. */
} vkp_key_info;

typedef struct vkp_operator_info {
    const char *name; /* Such as "torch.max_pool". */
    const char *help; /* One line. */
    bool has_backward;
    /* Its further names, which state 1, 2 and 3 spatial axes, such as "torch.max_pool2d"; then null. Null without them.
     */
    const char *const *names_by_axes;
} vkp_operator_info;

/* These list the operators, an operator's own keys, and the keys that all share: layout, type, input_scale,
 * input_zero_point, output_scale, output_zero_point and those of vkp_convert_desc. Each returns null past the end of
 * its list. */
VKP_API const vkp_operator_info *vkp_operator_at(uint32_t index);
VKP_API const vkp_key_info *vkp_operator_key_at(const vkp_operator_info *info, uint32_t index);
VKP_API const vkp_key_info *vkp_shared_key_at(uint32_t index);

/* An operator and the keys stated so far. It is a plain value that owns nothing: copy it freely, and do not look
 * inside or store it in a file. A call given one that none of these functions made fails with
 * VKP_ERROR_NOT_AN_OPERATOR. */
typedef struct vkp_problem {
    uint64_t opaque[512];
} vkp_problem;

/* Starts a problem with no key stated. Errors: VKP_ERROR_UNKNOWN_OPERATOR, which names the nearest operator. */
VKP_API vkp_status vkp_problem_start(const char *operator_name, vkp_problem *problem, vkp_error *error);

/* States one key, replacing any earlier value. Blanks around the value and its commas are ignored.
 * Errors: VKP_ERROR_UNKNOWN_KEY, which names the nearest key; VKP_ERROR_KEY_VALUE, which names the nearest choice. */
VKP_API vkp_status vkp_problem_set(vkp_problem *problem, const char *key, const char *value, vkp_error *error);

/* Reads a problem string. Errors: those of the two functions above; VKP_ERROR_KEY_VALUE for a key stated twice. */
VKP_API vkp_status vkp_problem_parse(const char *text, vkp_problem *problem, vkp_error *error);

/* `message` lasts only as long as the call. */
typedef void (*vkp_warning_callback)(void *user, const char *message);

/* Reads one pooling section of a Darknet .cfg file, by Darknet's own rules: `size` bytes, which need no terminator.
 * `section` counts the pooling sections from 0, and other sections are passed over. Keys that Darknet would not use go
 * to `warn`, which may be null. Errors: VKP_ERROR_UNKNOWN_OPERATOR if there is no such section, VKP_ERROR_KEY_VALUE. */
VKP_API vkp_status vkp_problem_parse_cfg(const char *text, size_t size, uint32_t section, vkp_warning_callback warn,
                                         void *user, vkp_problem *problem, vkp_error *error);

/* The number of pooling sections in such text; 0 for null. */
VKP_API uint32_t vkp_cfg_section_count(const char *text, size_t size);

/* Null if `problem` is no problem. */
VKP_API const vkp_operator_info *vkp_problem_operator(const vkp_problem *problem);

/* Whether a key has been stated. */
VKP_API bool vkp_problem_has(const vkp_problem *problem, const char *key);

/* The axes of an operator's scores, after any axis of images. */
typedef enum vkp_score_axes {
    VKP_NO_SCORES = 0,
    VKP_SCORES_N = 1,  /* One for each box. */
    VKP_SCORES_NC = 2, /* One for each box and class. */
    VKP_SCORES_CN = 3, /* The same with the classes first. */
    VKP_SCORE_AXES_MAX_ENUM = 0x7fffffff
} vkp_score_axes;

/* The tensors that vkp_problem_build must be given. */
typedef struct vkp_problem_inputs {
    vkp_layout layout; /* Of every feature map: the key, NNAPI's flag among its operands, or the family's own. */
    vkp_type type;     /* The `type` key; VKP_TYPE_NONE if it is not stated. */
    int32_t levels;    /* Feature maps: 1, or the number of a pyramid's scales. */
    bool pyramid;      /* The operator takes a list of maps, even if that has one entry. */

    int32_t box_columns;       /* 0 without boxes; 4 (corners), 5 (batch index first) or 6 (rotated). */
    vkp_type box_type;         /* The usual type of the boxes for this input type. */
    float box_unit;            /* Pixels in one unit of such a box: 0.125 for NNAPI's u16 boxes, otherwise 1. */
    bool normalized_boxes;     /* Corners are fractions of the map, not pixels. */
    vkp_type batch_index_type; /* VKP_TYPE_NONE unless batch indices are a tensor of their own. */
    bool offsets;              /* Learnt offsets, of the input's type; always channels first. */
    vkp_type index_type;       /* VKP_TYPE_NONE unless the operator reads indices. */

    /* Suppression has scores in place of a feature map, to which `type` then applies, and boxes of 4 columns. */
    vkp_score_axes score_axes;
    vkp_box_format box_format;
    vkp_type class_type; /* VKP_TYPE_NONE unless classes are a tensor of their own. */
    uint64_t reserved[8];
} vkp_problem_inputs;

/* `input_type` decides only `box_type` and `box_unit`; with VKP_TYPE_NONE it is the `type` key, or else VKP_F32.
 * Errors: VKP_ERROR_KEY_MISSING, and VKP_ERROR_PARAMETER for keys that contradict each other. */
VKP_API vkp_status vkp_problem_needs(const vkp_problem *problem, vkp_type input_type, vkp_problem_inputs *inputs,
                                     vkp_error *error);

/* Whether a feature map with `rank` axes, as the problem's framework would take it, lacks the batch axis. Only
 * operators with `names_by_axes` may: the name or the length of a list tells. A vkp_tensor always has that axis, so
 * give it size 1 there, and drop it from the results. Errors: VKP_ERROR_AMBIGUOUS_RANK if rank 3 could be either, with
 * the two names; `lacks` is then false. */
VKP_API vkp_status vkp_problem_lacks_batch(const vkp_problem *problem, int32_t rank, bool *lacks, vkp_error *error);

/* Runs the problem's front end. The tensors keep their own layouts and strides. The quantisation keys, where stated,
 * replace the tensors' own values. `type=bf16` turns VKP_U16 feature maps into VKP_BF16; apart from that, the input
 * must have the stated type. With a key of vkp_convert_desc, `tensors->output` is the converted output.
 * Errors: those of vkp_problem_needs, of the front end and of vkp_op_convert. */
VKP_API vkp_status vkp_problem_build(const vkp_problem *problem, const vkp_tensors *tensors, vkp_op *op,
                                     vkp_error *error);

/* The one of `names`, a list that ends in null, that `word` most likely misspells: what the messages here suggest.
 * Null if there is no word or no name. `distance`, which may be null, gets 1 for each letter that the word lacks, and 2
 * for each that is wrong or too many. */
VKP_API const char *vkp_nearest_name(const char *word, const char *const *names, size_t *distance);

#define VKP_PROBLEM_TEXT_SIZE 2048 /* Holds any problem string that vkp_problem_print writes. */

/* Writes the canonical problem string, which parses to the same problem: the operator, its stated keys in the order of
 * its list, then the shared ones. Like snprintf, it cuts the text to `size` and returns the whole length. */
VKP_API size_t vkp_problem_print(const vkp_problem *problem, char *text, size_t size);

VKP_END_DECLARATIONS

#endif
