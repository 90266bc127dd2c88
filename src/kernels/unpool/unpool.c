/* Unpooling: the last element that names a cell claims it, and the cell then gathers from its owner. */
#include "kernels/unpool/unpool.h"

#include "constants/unpool.h"
#include "kernels/list.h"
#include "passes/builder.h"

static bool numbers_fit(vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t most = vkp_max(vkp_map_elements(&job->in[0].largest), vkp_map_elements(&job->out.largest));
    if (scheduler->op->index_rule != INDEX_IN_PLANE && most >= UINT32_MAX) {
        vkp_scheduler_refuse(scheduler, VKP_ERROR_DEVICE_LIMIT,
                             "whole-tensor indices serve fewer than 2^32 - 1 elements");
    }
    return scheduler->status == VKP_OK;
}

/* The planes of `view` that can exchange elements with `other`: all of them, unless indices stay within a plane. */
static vkp_region partners(const vkp_scheduler *scheduler, const vkp_view *view, const vkp_region *other) {
    vkp_region region = vkp_map_whole(&view->map);
    for (int axis = AXIS_N; axis <= AXIS_C && scheduler->op->index_rule == INDEX_IN_PLANE; axis++) {
        region.begin[axis] = other->begin[axis];
        region.end[axis] = other->end[axis];
    }
    return region;
}

/* A view that a pass binds, and how. */
typedef struct use {
    int slot;
    const vkp_view *view;
    bool written;
} use;

/* Makes an item of each element of `region`, in the two views that share its shape. */
static void emit_items(vkp_scheduler *scheduler, vkp_pass_builder *builder, vkp_region region, use first, use second) {
    vkp_pieces pieces;
    for (vkp_pieces_start(&pieces, region, AXIS_W); vkp_pieces_next(scheduler, &pieces);) {
        vkp_pass_bind(builder, first.slot, first.view, &pieces.piece, first.written);
        vkp_pass_bind(builder, second.slot, second.view, &pieces.piece, second.written);
        vkp_pass_cover(scheduler, builder, &pieces.piece, &first.view->map,
                       (int64_t)builder->pass.constants[K_GROUP] * builder->pass.constants[K_ELEMENTS_EACH]);
        vkp_emit(scheduler, builder, &pieces);
    }
}

/* The same for all elements, when each may reach any cell of `other`: every piece of that takes its own passes. */
static void emit_exchange(vkp_scheduler *scheduler, vkp_pass_builder *builder, use other, use first, use second) {
    vkp_pieces pieces;
    vkp_pieces_start(&pieces, vkp_map_whole(&other.view->map), AXIS_C);
    while (vkp_pieces_next_within(scheduler, &pieces, other.view)) {
        vkp_pass_bind(builder, other.slot, other.view, &pieces.piece, other.written);
        vkp_pass_set_other_piece(builder, &pieces.piece);
        emit_items(scheduler, builder, partners(scheduler, first.view, &pieces.piece), first, second);
    }
}

static vkp_pass_builder start_pass(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_shader_variants shader,
                                   const vkp_view *grid) {
    vkp_pass_builder builder = vkp_pass_start(scheduler, job, shader, shader == vkp_shader_unpool_gather);
    vkp_pass_set(&builder, K_ELEMENTS_EACH, 1);
    builder.pass.indirect = grid != NULL;
    builder.pass.indirect_offset = grid ? grid->offset : 0;
    return builder;
}

void vkp_unpool_anywhere(vkp_scheduler *scheduler, const vkp_job *job, const vkp_view *grid) {
    const vkp_view owners = vkp_scratch_like(scheduler, &job->out, VKP_I32, vkp_view_channels_last(&job->out));
    const use claims = {SLOT_EXTRA, &owners, true}, indices = {SLOT_INDEX, &job->indices, false};
    vkp_pass_builder builder = start_pass(scheduler, job, vkp_shader_unpool_claim, grid);
    vkp_pass_set(&builder, K_CLEARS, true);
    builder.pass.waits = grid != NULL;
    emit_items(scheduler, &builder, vkp_map_whole(&owners.map), claims, claims);
    vkp_pass_set(&builder, K_CLEARS, false);
    builder.pass.waits = false;
    emit_exchange(scheduler, &builder, claims, indices, indices);
    builder = start_pass(scheduler, job, vkp_shader_unpool_gather, grid);
    emit_exchange(scheduler, &builder, (use){SLOT_IN, job->in, false}, (use){SLOT_OUT, &job->out, true},
                  (use){SLOT_EXTRA, &owners, false});
}

void vkp_unpool_generic(vkp_scheduler *scheduler, const vkp_job *job) {
    if (numbers_fit(scheduler, job)) {
        vkp_unpool_anywhere(scheduler, job, NULL);
    }
}

void vkp_unpool_backward_generic(vkp_scheduler *scheduler, const vkp_job *job) {
    if (numbers_fit(scheduler, job)) {
        vkp_pass_builder builder = vkp_pass_start(scheduler, job, vkp_shader_unpool_backward, true);
        const int64_t elements_each = 2;
        vkp_pass_set(&builder, K_ELEMENTS_EACH, elements_each);
        emit_exchange(scheduler, &builder, (use){SLOT_OUT, &job->out, false}, (use){SLOT_IN, job->in, true},
                      (use){SLOT_INDEX, &job->indices, false});
    }
}
