/* What the front ends of suppression share. */
#ifndef VKP_FRONTENDS_SUPPRESSION_H
#define VKP_FRONTENDS_SUPPRESSION_H

#include <vkpool/selection.h>

#include "frontends/frontend.h"

/* Starts the stage, with an overlap threshold from 0 to 1 that is rounded to nearest. `name` is the parameter's. */
vkp_status vkp_start_suppression(vkp_builder *builder, int32_t classes, const char *name, double threshold);

vkp_status vkp_add_score_threshold(vkp_builder *builder, vkp_optional_real threshold);

/* Sets `limit` if it is stated. */
vkp_status vkp_add_limit(vkp_builder *builder, const char *name, vkp_optional stated, int32_t *limit);

/* Adds the tensors. `class_boxes` allows a box for each class. */
vkp_status vkp_finish_suppression(vkp_builder *builder, const vkp_selection_options *options, bool class_boxes);

/* The `settle` of an operator that has SELECTION_KEYS. */
vkp_status vkp_settle_suppression(vkp_settings *settings, vkp_problem_inputs *needs, vkp_error *error);

/* For their framework's list, which is in another file. */
extern const vkp_operator vkp_torchvision_nms_operator, vkp_torchvision_batched_nms_operator,
    vkp_torchvision_dense_nms_operator;

#define SUPPRESSION_NEEDS(axes, format)                                                                                \
    .box_columns = 4, .box_type = VKP_F32, .score_axes = (axes), .box_format = (format)

#define IOU_HELP "a box is suppressed by a kept one whose intersection over union with it is greater"
#define SCORE_HELP "only greater scores are candidates"
#define POST_NMS_KEY(desc)                                                                                             \
    OPTIONAL_KEY("post_nms_top_n", desc, post_nms_top_n, "none", "the most boxes that an image keeps")
#define SELECTION_KEY(desc, field, type, default_text, help, flags)                                                    \
    KEY_AT(#field, type, default_text, NULL, help, offsetof(desc, selection.field), flags)
#define IMAGES_KEY(desc)                                                                                               \
    SELECTION_KEY(desc, images, INTEGER, "none", "the rows are of this many images, which batch indices tell apart",   \
                  KEY_ZERO_IS_DEFAULT)
#define SELECTION_KEYS(desc)                                                                                           \
    SELECTION_KEY(desc, max_candidates, INTEGER, "none", "only so many candidates, the best, enter suppression",       \
                  KEY_ZERO_IS_DEFAULT),                                                                                \
        SELECTION_KEY(desc, box_scale, REALS, "ones", "multiplies the kept boxes: one value, or x and y", 0),          \
        NEGATED_KEY("return_indices", desc, selection.omit_indices, "give each kept score's place"),                   \
        NEGATED_KEY("return_boxes", desc, selection.omit_boxes, "give the kept boxes"),                                \
        NEGATED_KEY("return_scores", desc, selection.omit_scores, "give the kept scores"),                             \
        NEGATED_KEY("return_classes", desc, selection.omit_classes, "give the kept boxes' classes, if there are any")

#endif
