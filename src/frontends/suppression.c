#include "frontends/suppression.h"

#include "frontends/settings.h"

vkp_status vkp_start_suppression(vkp_builder *builder, int32_t classes, const char *name, double threshold) {
    if (!(threshold >= 0 && threshold <= 1)) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER, "%s is %g, but must be from 0 to 1", name, threshold);
    }
    vkp_selection *selection = vkp_build_selection(builder);
    selection->classes = classes;
    selection->overlap.threshold = fabsf((float)threshold);
    return VKP_OK;
}

vkp_status vkp_add_score_threshold(vkp_builder *builder, vkp_optional_real threshold) {
    builder->op.selection.has_threshold = threshold.stated;
    builder->op.selection.threshold = (float)threshold.value;
    return vkp_is_nan(threshold.value)
               ? vkp_fail(builder->error, VKP_ERROR_PARAMETER, "score_threshold is not a number")
               : VKP_OK;
}

vkp_status vkp_add_limit(vkp_builder *builder, const char *name, vkp_optional stated, int32_t *limit) {
    *limit = vkp_stated_or(stated, *limit);
    return vkp_build_at_least(builder, name, *limit, 0);
}

static vkp_status add_box_scale(vkp_builder *builder, const vkp_real_list *scale) {
    if (scale->count > 2) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER, "the length of box_scale is %d, but must be 1 or 2",
                        scale->count);
    }
    for (int32_t axis = 0; axis < 2 && scale->count > 0; ++axis) {
        builder->op.selection.box_scale[axis] = scale->values[axis < scale->count ? axis : 0];
        VKP_TRY(vkp_build_positive(builder, "box_scale", builder->op.selection.box_scale[axis]));
    }
    return VKP_OK;
}

vkp_status vkp_finish_suppression(vkp_builder *builder, const vkp_selection_options *options, bool class_boxes) {
    vkp_selection *selection = &builder->op.selection;
    VKP_TRY(vkp_require_zeroed("vkp_selection_options", options->reserved, sizeof options->reserved, builder->error));
    selection->capacity = vkp_or_default(options->max_candidates, NO_LIMIT);
    VKP_TRY(vkp_build_at_least(builder, "max_candidates", selection->capacity, 1));
    selection->images = vkp_or_default(options->images, 0);
    VKP_TRY(options->images != 0 ? vkp_build_at_least(builder, "images", selection->images, 1) : VKP_OK);
    VKP_TRY(add_box_scale(builder, &options->box_scale));
    VKP_TRY(vkp_build_candidates(builder, class_boxes));
    return vkp_build_kept(builder, (options->omit_indices ? 0 : ROLE_BIT(VKP_INDICES)) |
                                       (options->omit_boxes ? 0 : ROLE_BIT(VKP_KEPT_BOXES)) |
                                       (options->omit_scores ? 0 : ROLE_BIT(VKP_KEPT_SCORES)) |
                                       (options->omit_classes ? 0 : ROLE_BIT(VKP_KEPT_CLASSES)));
}

vkp_status vkp_settle_suppression(vkp_settings *settings, vkp_problem_inputs *needs, vkp_error *error) {
    (void)error;
    needs->levels = 0;
    needs->batch_index_type = vkp_settings_state(settings, "images") ? VKP_I64 : VKP_TYPE_NONE;
    return VKP_OK;
}
