/* Where a box lies on its map, for drawing it. */
#include <vkpool/reference.h>

#include <inttypes.h>

#include "core/fail.h"
#include "reference/box.h"

static vkp_box_outline outline_of(const vkp_box *box) {
    const vkp_extent down = vkp_box_extent(box, ROI_Y);
    const vkp_extent across = vkp_box_extent(box, ROI_X);
    /* A sample at a whole position is at the centre of a cell. */
    const float to_edges = box->roi->geometry >= BOX_SAMPLES_CENTRED ? 0.5F : 0;
    vkp_box_outline outline = {.level = box->level, .image = box->image};
    for (int corner = 0; corner < 4; ++corner) {
        float x = across.start + (corner == 1 || corner == 2 ? across.length : 0);
        float y = down.start + (corner >= 2 ? down.length : 0);
        if (box->roi->geometry == BOX_SAMPLES_ROTATED) {
            vkp_box_turn(box, x, y, &x, &y);
        }
        outline.x[corner] = x + to_edges;
        outline.y[corner] = y + to_edges;
    }
    return outline;
}

vkp_status vkp_reference_locate_box(const vkp_op *op, const vkp_arrays *arrays, int64_t row, vkp_box_outline *outline,
                                    vkp_error *error) {
    const vkp_description *opened = NULL;
    VKP_TRY(vkp_op_open(op, &opened, error));
    VKP_REQUIRE(outline, error);
    if (opened->stages[0].kind != STAGE_ROI) {
        return vkp_fail(error, VKP_ERROR_TENSOR_MISSING, "only an ROI operator has boxes, not %s", opened->label);
    }
    const int64_t rows = opened->tensors[VKP_BOXES].shape[0];
    if (row < 0 || row >= rows) {
        return vkp_fail(error, VKP_ERROR_PARAMETER, "row is %" PRId64 ", but must be in [0, %" PRId64 ")", row, rows);
    }
    VKP_TRY(vkp_array_check(opened, arrays, VKP_BOXES, error));
    VKP_TRY(vkp_array_check(opened, arrays, VKP_BATCH_INDICES, error));

    vkp_host_map maps[VKP_SLOT_COUNT];
    vkp_open_maps(opened, arrays, maps);
    const vkp_stage_run run = {.op = opened, .stage = &opened->stages[0], .maps = maps};
    vkp_box box;
    *outline = vkp_box_read(&run, row, &box) ? outline_of(&box) : (vkp_box_outline){.bad = true};
    return VKP_OK;
}
