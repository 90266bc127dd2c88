/* The roles of tensors, and the families of operators. Each layer expands the columns that it needs, so that none links
 * another's code. */
#ifndef VKP_CORE_FAMILIES_H
#define VKP_CORE_FAMILIES_H

#include <vkpool/op.h>

/* A role, its name, and its member in vkp_arrays and in vkp_binding_desc. */
#define VKP_ROLES(ROLE)                                                                                                \
    ROLE(VKP_INPUT, "input", input)                                                                                    \
    ROLE(VKP_INPUT + 1, "input1", coarser[0])                                                                          \
    ROLE(VKP_INPUT + 2, "input2", coarser[1])                                                                          \
    ROLE(VKP_INPUT + 3, "input3", coarser[2])                                                                          \
    ROLE(VKP_INPUT + 4, "input4", coarser[3])                                                                          \
    ROLE(VKP_BOXES, "boxes", boxes)                                                                                    \
    ROLE(VKP_BATCH_INDICES, "batch_indices", batch_indices)                                                            \
    ROLE(VKP_BOX_COUNT, "box_count", box_count)                                                                        \
    ROLE(VKP_OFFSETS, "offsets", offsets)                                                                              \
    ROLE(VKP_INDICES, "indices", indices)                                                                              \
    ROLE(VKP_OUTPUT, "output", output)                                                                                 \
    ROLE(VKP_GRAD_OUTPUT, "grad_output", grad_output)                                                                  \
    ROLE(VKP_GRAD_INPUT, "grad_input", grad_input)                                                                     \
    ROLE(VKP_GRAD_INPUT + 1, "grad_input1", grad_coarser[0])                                                           \
    ROLE(VKP_GRAD_INPUT + 2, "grad_input2", grad_coarser[1])                                                           \
    ROLE(VKP_GRAD_INPUT + 3, "grad_input3", grad_coarser[2])                                                           \
    ROLE(VKP_GRAD_INPUT + 4, "grad_input4", grad_coarser[3])                                                           \
    ROLE(VKP_SCORES, "scores", scores)                                                                                 \
    ROLE(VKP_CLASSES, "classes", classes)                                                                              \
    ROLE(VKP_KEPT_BOXES, "kept_boxes", kept_boxes)                                                                     \
    ROLE(VKP_KEPT_BATCH_INDICES, "kept_batch_indices", kept_batch_indices)                                             \
    ROLE(VKP_KEPT_SCORES, "kept_scores", kept_scores)                                                                  \
    ROLE(VKP_KEPT_CLASSES, "kept_classes", kept_classes)                                                               \
    ROLE(VKP_KEPT_COUNT, "kept_count", kept_count)

#define ROLE_BIT(role) (UINT32_C(1) << (role))
#define PYRAMID_ROLES (ROLE_BIT(VKP_INPUT + VKP_MAX_LEVELS) - ROLE_BIT(VKP_INPUT))
#define BOX_ROLES (ROLE_BIT(VKP_BOXES) | ROLE_BIT(VKP_BATCH_INDICES) | ROLE_BIT(VKP_BOX_COUNT) | ROLE_BIT(VKP_OFFSETS))
#define POOLED_ROLES (ROLE_BIT(VKP_OUTPUT) | ROLE_BIT(VKP_INDICES))
#define SCORE_ROLES (ROLE_BIT(VKP_INPUT) | ROLE_BIT(VKP_SCORES) | ROLE_BIT(VKP_CLASSES))
#define KEPT_ROLES (ROLE_BIT(VKP_KEPT_COUNT + 1) - ROLE_BIT(VKP_KEPT_BOXES))

/* What a forward operator of a family may have. Requests for anything else are refused. */
typedef struct vkp_family {
    const char *name;
    uint32_t inputs, results; /* Of ROLE_BIT. */
    bool has_regions;
    bool takes_images; /* As its input; and its results may be converted. */
    bool writes_images;
} vkp_family;

/* A stage's kind; its reference, forward and backward; its choosers, forward, backward and for images; and its
 * vkp_family. What it lacks is NULL. */
/* clang-format off */
#define VKP_FAMILIES(FAMILY) \
    FAMILY(STAGE_WINDOW, vkp_window_forward, vkp_window_backward, \
           &vkp_window_chooser, &vkp_window_gradient_chooser, &vkp_image_window_chooser, \
           "window pooling", ROLE_BIT(VKP_INPUT) | ROLE_BIT(VKP_BOX_COUNT), POOLED_ROLES, \
           .has_regions = true, .takes_images = true, .writes_images = true) \
    FAMILY(STAGE_ROI, vkp_roi_forward, vkp_roi_backward, \
           &vkp_roi_chooser, &vkp_roi_gradient_chooser, &vkp_image_roi_chooser, \
           "ROI pooling", PYRAMID_ROLES | BOX_ROLES, POOLED_ROLES, .has_regions = true, .takes_images = true) \
    FAMILY(STAGE_UNPOOL, vkp_unpool_forward, vkp_unpool_backward, \
           &vkp_unpool_chooser, &vkp_unpool_gradient_chooser, NULL, \
           "unpooling", ROLE_BIT(VKP_INPUT) | ROLE_BIT(VKP_INDICES), ROLE_BIT(VKP_OUTPUT)) \
    FAMILY(STAGE_SELECTION, vkp_selection_forward, NULL, &vkp_selection_chooser, NULL, NULL, \
           "selection", SCORE_ROLES | BOX_ROLES, POOLED_ROLES | KEPT_ROLES)
/* clang-format on */

#define FAMILY_KIND(kind, ...) kind,
typedef enum vkp_stage_kind { VKP_FAMILIES(FAMILY_KIND) } vkp_stage_kind;

#endif
