/* From an operator's stages to jobs. */
#include "plan/schedule.h"

#include <string.h>

#include "core/fail.h"
#include "core/tensor.h"
#include "kernels/roi/roi.h"
#include "kernels/window/window.h"
#include "kernels/window_gradient/window_backward_generic.h"
#include "plan/choose.h"
#include "plan/request.h"

/* Boxes, batch indices and counts have a rank below 3, and take the leading axes. */
static vkp_map map_of(const vkp_tensor *tensor) {
    if (tensor->rank >= 3) {
        return vkp_tensor_map(tensor);
    }
    vkp_map map = {tensor->rank > 0 ? tensor->type : VKP_TYPE_NONE, {1, 1, 1, 1, 1}, {0}};
    for (int axis = 0; axis < tensor->rank; axis++) {
        map.size[axis] = tensor->shape[axis];
        map.stride[axis] = tensor->strides[axis];
    }
    return map;
}

/* Absent unless the run uses the role. */
static vkp_view view_of(const vkp_scheduler *scheduler, int role) {
    const vkp_schedule_request *request = scheduler->request;
    if (role != VKP_INTERMEDIATE && request->op->access[role] == VKP_ACCESS_NONE) {
        return (vkp_view){.memory = role};
    }
    const vkp_description *largest = request->largest ? request->largest : request->op;
    vkp_view view = {role, request->alignment, 0, map_of(&request->op->tensors[role]), map_of(&largest->tensors[role])};
    if ((role == VKP_INPUT && request->input_image.format != TEXELS_NONE) ||
        (role == VKP_OUTPUT && request->output_image.format != TEXELS_NONE)) {
        view.memory = VIEW_IMAGE;
        view.map.type = view.largest.type = VKP_F32;
    }
    return view;
}

/* A float result is converted before it is rounded. */
static void convert(const vkp_scheduler *scheduler, vkp_job *job) {
    const vkp_description *largest = scheduler->resizable ? scheduler->request->largest : scheduler->op;
    job->converted = job->out;
    job->out.map = map_of(vkp_result_tensor(scheduler->op));
    job->out.largest = map_of(vkp_result_tensor(largest));
    if (vkp_type_in(job->out.map.type, TYPES_FLOAT)) {
        job->out.map.type = job->out.largest.type = VKP_F32;
    }
}

static vkp_job job_for(const vkp_scheduler *scheduler, const vkp_stage *stage, bool backward) {
    vkp_job job = {
        .stage = stage,
        .backward = backward,
        .out = view_of(scheduler, backward ? VKP_GRAD_OUTPUT : VKP_OUTPUT),
        .boxes = view_of(scheduler, VKP_BOXES),
        .batch_indices = view_of(scheduler, VKP_BATCH_INDICES),
        .box_count = view_of(scheduler, VKP_BOX_COUNT),
        .offsets = view_of(scheduler, VKP_OFFSETS),
    };
    for (int level = 0; level < VKP_MAX_LEVELS; level++) {
        job.in[level] = view_of(scheduler, (backward ? VKP_GRAD_INPUT : VKP_INPUT) + level);
    }
    if (vkp_is_converted(scheduler->op) && stage->destination == VKP_OUTPUT) {
        convert(scheduler, &job);
    }
    if ((vkp_family_of(scheduler->op)->inputs & ROLE_BIT(VKP_INDICES)) || stage->reduction.kind == REDUCE_MAX) {
        job.indices = view_of(scheduler, VKP_INDICES);
    }
    return job;
}

/* Puts the map between two stages at one of the job's ends. */
static void connect(vkp_job *job, const vkp_view *intermediate) {
    if (job->stage->source == VKP_INTERMEDIATE) {
        job->in[0] = *intermediate;
    }
    if (job->stage->destination == VKP_INTERMEDIATE) {
        job->out = *intermediate;
    }
}

/* The job of the stage that comes `number` after this job's; a window's is narrowed to its own channels. */
static vkp_job slice_of(const vkp_job *all, int number) {
    vkp_job job = *all;
    job.stage += number;
    if (job.stage->kind == STAGE_WINDOW) {
        job.out = vkp_view_channels(&job.out, job.stage->window.first_channel, job.stage->window.channels);
        job.converted = vkp_view_channels(&job.converted, job.stage->window.first_channel, job.stage->window.channels);
        job.indices = vkp_view_channels(&job.indices, job.stage->window.first_channel, job.stage->window.channels);
    }
    return job;
}

static void run_slices(vkp_scheduler *scheduler, const vkp_job *all, int count) {
    for (int i = 0; i < count; i++) {
        const vkp_job slice = slice_of(all, i);
        vkp_run_job(scheduler, &slice);
    }
}

static bool is_chain(const vkp_description *op) {
    return op->stages[0].destination == VKP_INTERMEDIATE;
}

static bool is_sliced(const vkp_description *op) {
    return op->stage_count > 1 && !is_chain(op);
}

static vkp_view intermediate_of(vkp_scheduler *scheduler) {
    if (!is_chain(scheduler->op)) {
        return (vkp_view){.memory = PASS_SCRATCH};
    }
    const vkp_view shape = view_of(scheduler, VKP_INTERMEDIATE);
    const bool holds_cells = !scheduler->op->backward && scheduler->op->stages[0].reduction.kind == REDUCE_MAX;
    const vkp_type type = holds_cells ? view_of(scheduler, VKP_INPUT).map.type : VKP_F32;
    return vkp_scratch_like(scheduler, &shape, type, vkp_view_channels_last(&shape));
}

static void schedule_slices(vkp_scheduler *scheduler) {
    const vkp_job all = job_for(scheduler, scheduler->op->stages, false);
    vkp_job together = all;
    together.fused = true;
    if (!vkp_run_job(scheduler, &together)) {
        run_slices(scheduler, &all, scheduler->op->stage_count);
    }
    vkp_window_clear_unused(scheduler, &all);
}

/* Preparing a map pays only for many boxes. So where they are counted on the device, one job may serve a few of them,
 * and another the rest. */
static void run_boxes(vkp_scheduler *scheduler, vkp_job *job) {
    const vkp_job few = vkp_roi_few_boxes(scheduler, job);
    if (few.most_live != 0) {
        vkp_run_job(scheduler, &few);
        job->least_live = few.most_live + 1;
    }
    vkp_run_job(scheduler, job);
}

/* A window kernel finds the maxima that tell peaks. */
static void find_maxima(vkp_scheduler *scheduler, vkp_job *selection) {
    vkp_stage stage = *selection->stage;
    stage.kind = STAGE_WINDOW;
    if (stage.window.axis[AXIS_W].size > 1 && scheduler->op->selection.limit > 0) {
        selection->maxima = vkp_scratch_like(scheduler, selection->in, selection->in[0].map.type,
                                             vkp_view_channels_last(selection->in));
        vkp_run_job(scheduler, &(vkp_job){&stage, .in = {selection->in[0]}, .out = selection->maxima});
    }
}

static void schedule_forward(vkp_scheduler *scheduler) {
    const vkp_view intermediate = intermediate_of(scheduler);
    for (int i = 0; i < scheduler->op->stage_count; i++) {
        vkp_job job = job_for(scheduler, &scheduler->op->stages[i], false);
        connect(&job, &intermediate);
        if (job.stage->kind == STAGE_SELECTION) {
            find_maxima(scheduler, &job);
        }
        if (job.stage->kind == STAGE_ROI) {
            run_boxes(scheduler, &job);
        } else {
            vkp_run_job(scheduler, &job);
        }
        if (job.stage->kind == STAGE_WINDOW) {
            vkp_window_clear_unused(scheduler, &job);
        }
    }
}

/* Runs `count` stages again, into the scratch, for the winners or means that the derivative needs. */
static void recompute(vkp_scheduler *scheduler, vkp_job *backward, int count) {
    const vkp_stage *stage = backward->stage;
    const bool needs_winners = stage->reduction.kind == REDUCE_MAX && !vkp_view_present(&backward->indices);
    if (!needs_winners && stage->reduction.kind != REDUCE_POWER) {
        return;
    }
    vkp_job forward = job_for(scheduler, stage, false);
    const bool channels_last = vkp_view_channels_last(forward.in);
    forward.out =
        vkp_scratch_like(scheduler, &backward->out, needs_winners ? forward.in[0].map.type : VKP_F32, channels_last);
    if (needs_winners) {
        backward->indices = forward.indices = vkp_scratch_like(scheduler, &backward->out, VKP_I32, channels_last);
    } else {
        forward.keeps_means = true;
        backward->means = forward.out;
        backward->forward_input = forward.in[0];
    }
    run_slices(scheduler, &forward, count);
}

static void schedule_slices_backward(vkp_scheduler *scheduler) {
    const vkp_description *op = scheduler->op;
    vkp_job all = job_for(scheduler, op->stages, true);
    recompute(scheduler, &all, op->stage_count);
    vkp_job together = all;
    together.fused = true;
    together.accumulates = op->accumulates;
    if (vkp_run_job(scheduler, &together)) {
        return;
    }
    /* Slices add up in f32, so that the result is rounded once. */
    const vkp_view gradient = all.in[0];
    const bool widened = gradient.map.type != VKP_F32;
    if (widened) {
        all.in[0] = vkp_scratch_like(scheduler, &gradient, VKP_F32, vkp_view_channels_last(&gradient));
    }
    for (int i = 0; i < op->stage_count; i++) {
        vkp_job slice = slice_of(&all, i);
        slice.accumulates = i > 0 || (op->accumulates && !widened);
        vkp_run_job(scheduler, &slice);
    }
    if (widened) {
        vkp_round_gradient(scheduler, all.in, &gradient, op->accumulates);
    }
}

static void schedule_backward(vkp_scheduler *scheduler) {
    const vkp_description *op = scheduler->op;
    const vkp_view intermediate = intermediate_of(scheduler);
    for (int i = op->stage_count - 1; i >= 0; i--) {
        vkp_job job = job_for(scheduler, &op->stages[i], true);
        connect(&job, &intermediate);
        job.accumulates = op->accumulates && job.stage->source == VKP_INPUT;
        recompute(scheduler, &job, 1);
        vkp_run_job(scheduler, &job);
    }
}

static vkp_status schedule_tier(const vkp_schedule_request *request, vkp_tier tier, vkp_pass *passes, uint32_t capacity,
                                vkp_schedule_summary *summary, bool *misses_tier, vkp_error *error) {
    vkp_scheduler scheduler = {.request = request,
                               .op = request->op,
                               .device = request->device,
                               .resizable = request->largest != NULL,
                               .tier = tier,
                               .misses_tier = misses_tier,
                               .passes = passes,
                               .capacity = capacity,
                               .summary.kernel = GENERIC_KERNEL,
                               .error = error};
    *misses_tier = false;
    if (request->op->backward) {
        (is_sliced(request->op) ? schedule_slices_backward : schedule_backward)(&scheduler);
    } else {
        (is_sliced(request->op) ? schedule_slices : schedule_forward)(&scheduler);
    }
    *summary = scheduler.summary;
    summary->scratch_bytes = summary->pass_count > 0 ? summary->scratch_bytes : 0;
    return scheduler.status;
}

vkp_status vkp_schedule(const vkp_schedule_request *request, vkp_pass *passes, uint32_t capacity,
                        vkp_schedule_summary *summary, vkp_error *error) {
    VKP_TRY(vkp_request_check(request, error));
    bool misses_tier = true;
    for (vkp_tier tier = 0; misses_tier; tier++) {
        VKP_TRY(schedule_tier(request, tier, passes, capacity, summary, &misses_tier, error));
    }
    /* At a smaller size, a named kernel may give way to the generic one. */
    const bool is_resized = request->largest && request->largest != request->op;
    if (request->kernel && !is_resized && strcmp(request->kernel, summary->kernel) != 0) {
        return vkp_fail(error, VKP_ERROR_PARAMETER_UNSUPPORTED,
                        "kernel is '%.40s', but that kernel does not serve (%s): %s", request->kernel,
                        summary->generic_reason, request->op->label);
    }
    return VKP_OK;
}

vkp_status vkp_schedule_tiers(const vkp_schedule_request *request, vkp_pass *passes, uint32_t capacity,
                              vkp_tiers_summary *all, vkp_error *error) {
    *all = (vkp_tiers_summary){0};
    for (vkp_tier tier = 0; tier < (request->largest ? TIER_COUNT : 1); tier++) {
        const uint32_t kept = (uint32_t)vkp_min(all->pass_count, capacity);
        vkp_schedule_summary summary;
        bool misses_tier = false;
        VKP_TRY(schedule_tier(request, tier, passes ? passes + kept : NULL, capacity - kept, &summary, &misses_tier,
                              error));
        all->pass_count += summary.pass_count;
        all->most_passes = (uint32_t)vkp_max(all->most_passes, summary.pass_count);
        all->scratch_bytes = (uint64_t)vkp_max((int64_t)all->scratch_bytes, (int64_t)summary.scratch_bytes);
        all->indirect |= summary.indirect;
    }
    return VKP_OK;
}
