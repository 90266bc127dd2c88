/* Regions of the output, and the input that they read. */
#include <inttypes.h>

#include "core/fail.h"
#include "core/tensor.h"
#include "core/window.h"

vkp_status vkp_require_regions(const vkp_description *op, vkp_error *error) {
    if (op->backward || op->stage_count != 1 || !vkp_family_of(op)->has_regions) {
        return vkp_fail(error, VKP_ERROR_REGION, "regions serve forward window and ROI operators of one stage, not %s",
                        op->label);
    }
    if (op->conversion.letterbox) {
        return vkp_fail(error, VKP_ERROR_REGION, "regions do not serve a letterbox: %s", op->label);
    }
    return VKP_OK;
}

vkp_status vkp_region_open(const vkp_description *op, const vkp_region *given, vkp_region *region, vkp_error *error) {
    VKP_REQUIRE(given, error);
    VKP_TRY(vkp_require_regions(op, error));
    const vkp_tensor *output = &op->tensors[VKP_OUTPUT];
    vkp_region restated = {.end = {1, 1, 1, 1, 1}};
    for (int32_t axis = 0; axis < output->rank; ++axis) {
        if (given->begin[axis] < 0 || given->begin[axis] > given->end[axis] || given->end[axis] > output->shape[axis]) {
            return vkp_fail(error, VKP_ERROR_REGION,
                            "axis %d of the region is [%" PRId64 ", %" PRId64 "), but must lie within [0, %" PRId64 ")",
                            axis, given->begin[axis], given->end[axis], output->shape[axis]);
        }
        restated.begin[vkp_map_axis(output->rank, axis)] = given->begin[axis];
        restated.end[vkp_map_axis(output->rank, axis)] = given->end[axis];
    }
    *region = restated;
    return VKP_OK;
}

/* Sets one axis of `input`, and returns whether any cell is read on it. */
static bool reach_on_axis(const vkp_description *op, const vkp_region *output, int32_t axis, vkp_region *input) {
    const vkp_stage *stage = &op->stages[0];
    const vkp_tensor *source = &op->tensors[VKP_INPUT];
    if (stage->kind == STAGE_ROI) {
        input->end[axis] = source->shape[axis];
        return output->begin[axis] < output->end[axis];
    }
    const vkp_window_axis *window = &stage->window.axis[vkp_map_axis(source->rank, axis)];
    input->begin[axis] = source->shape[axis];
    /* With dilation or wide pads, the first and last outputs need not read the first and last cells. */
    for (int64_t o = output->begin[axis]; o < output->end[axis]; ++o) {
        const vkp_span cells =
            vkp_window_taps(window, source->shape[axis], op->tensors[VKP_OUTPUT].shape[axis], o).cells;
        if (cells.count > 0) {
            input->begin[axis] = vkp_min(input->begin[axis], cells.first);
            input->end[axis] = vkp_max(input->end[axis], cells.first + (cells.count - 1) * cells.step + 1);
        }
    }
    return input->begin[axis] < input->end[axis];
}

vkp_status vkp_op_input_region(const vkp_op *op, const vkp_region *output, vkp_region *input, vkp_error *error) {
    const vkp_description *opened = NULL;
    VKP_TRY(vkp_op_open(op, &opened, error));
    VKP_REQUIRE(output, error);
    VKP_REQUIRE(input, error);
    vkp_region checked;
    VKP_TRY(vkp_region_open(opened, output, &checked, error));

    vkp_region reached = {0};
    bool reads = true;
    for (int32_t axis = 0; axis < opened->tensors[VKP_INPUT].rank && reads; ++axis) {
        reads = reach_on_axis(opened, output, axis, &reached);
    }
    *input = reads ? reached : (vkp_region){0};
    return VKP_OK;
}
