#include "frames.h"

#include "boxes_csv.h"
#include "commands.h"

typedef struct frame_slot {
    gpu_commands commands;
    recording frame;
    render_target target;
    gpu_buffer results;
    gpu_buffer pixels; /* Only if pictures are wanted. */
    scene truth;       /* Of the frame in flight. */
} frame_slot;

typedef struct frame_loop {
    const gpu *host;
    const options *chosen;
    show content;
    frame_slot slots[FRAMES_IN_FLIGHT];
    uint32_t submitted, finished;
    frames_report *report;
} frame_loop;

static void slot_create(frame_loop *loop, uint32_t index) {
    const gpu *host = loop->host;
    frame_slot *slot = &loop->slots[index];
    slot->commands = commands_create(host);
    slot->frame = (recording){host, index, slot->commands.buffer, compute_create_sets(host)};
    slot->results = buffer_create(host, "detections", loop->content.results_bytes, FOR_CPU);
    vkp_error error;
    if (host->timestamps) {
        check(vkp_profiler_create(host->context, MAX_SCOPES, &slot->frame.profiler, &error), &error);
    }
}

static void slot_destroy(const gpu *host, const frame_slot *slot) {
    buffer_destroy(host, &slot->pixels);
    render_target_destroy(host, &slot->target);
    buffer_destroy(host, &slot->results);
    vkp_profiler_destroy(slot->frame.profiler);
    vkDestroyDescriptorPool(host->device, slot->frame.sets, NULL);
    commands_destroy(host, &slot->commands);
}

/* A window of a new size needs a new attachment, and nothing else. */
static void fit_window(const frame_loop *loop, frame_slot *slot, window_size size) {
    if (slot->target.colour.size.width == size.width && slot->target.colour.size.height == size.height) {
        return;
    }
    render_target_destroy(loop->host, &slot->target);
    slot->target = render_target_create(loop->host, loop->content.pass, (VkExtent2D){size.width, size.height});
    if (loop->chosen->out) {
        buffer_destroy(loop->host, &slot->pixels);
        slot->pixels = buffer_create(loop->host, "pixels", (VkDeviceSize)size.width * size.height * 4, FOR_CPU);
    }
}

static void submit_frame(frame_loop *loop) {
    const options *chosen = loop->chosen;
    uint32_t number = loop->submitted++;
    frame_slot *slot = &loop->slots[number % FRAMES_IN_FLIGHT];
    fit_window(loop, slot, number < chosen->frames / 2 ? chosen->size : chosen->resized);

    commands_begin(loop->host, &slot->commands);
    recording_reset(&slot->frame);
    show_draw(&slot->frame, &loop->content, &slot->target, number);
    show_detect(&slot->frame, &loop->content, &slot->target.colour, &slot->results);
    if (chosen->out) {
        render_target_copy(slot->commands.buffer, &slot->target, slot->pixels.handle);
    }
    commands_submit(loop->host, &slot->commands);
    slot->truth = loop->content.world;
}

static bool save_frame(const options *chosen, const frame_slot *slot, uint32_t number, failure *why) {
    if (chosen->out) {
        const VkExtent2D size = slot->target.colour.size;
        picture frame = {slot->pixels.mapped, (int)size.width, (int)size.height};
        (chosen->model ? picture_draw_faces : picture_draw_shapes)(&frame, slot->results.mapped);
        if (!picture_save(&frame, chosen->out, number, why)) {
            return false;
        }
    }
    return !chosen->boxes || number + 1 < chosen->frames || boxes_save(chosen->boxes, slot->results.mapped, why);
}

static void finish_oldest_frame(frame_loop *loop) {
    uint32_t number = loop->finished++;
    const frame_slot *slot = &loop->slots[number % FRAMES_IN_FLIGHT];
    commands_wait(loop->host, &slot->commands);
    const detections *found = slot->results.mapped;
    frames_report *report = loop->report;
    if (loop->chosen->model) {
        report->faces = found->count;
        report->onet_crops = found->earlier_counts[ONET_CROPS];
        report->rnet_crops = found->earlier_counts[RNET_CROPS];
        report->overflows |= found->overflows;
    } else {
        score_frame(&report->shapes, &slot->truth, found->items, found->count);
    }
    if (slot->frame.profiler) {
        stage_times_add(&report->times, &slot->frame);
    }
    failure why;
    if (!report->overflows && !save_frame(loop->chosen, slot, number, &why)) {
        stop(&why);
    }
}

static void limit_frames_in_flight(frame_loop *loop, uint32_t most) {
    while (loop->submitted - loop->finished > most) {
        finish_oldest_frame(loop);
    }
}

/* With a capture the frame runs alone, so that the file holds nothing else. */
static void run_last_frame(frame_loop *loop, vkp_capture *capture) {
    if (capture->path) {
        limit_frames_in_flight(loop, 0);
    }
    if (!vkp_capture_begin(capture)) {
        stop_because(STATUS_FAILED, capture->message);
    }
    submit_frame(loop);
    CHECKED(vkQueueWaitIdle, loop->host->queue);
    if (!vkp_capture_end(capture)) {
        stop_because(STATUS_FAILED, capture->message);
    }
}

void run_frames(const gpu *host, const show_desc *desc, vkp_capture *capture, frames_report *report) {
    frame_loop loop = {.host = host, .chosen = &desc->chosen, .report = report};
    show_create(host, desc, &loop.content);
    for (uint32_t i = 0; i < FRAMES_IN_FLIGHT; i++) {
        slot_create(&loop, i);
    }

    while (loop.submitted + 1 < loop.chosen->frames && !report->overflows) {
        submit_frame(&loop);
        limit_frames_in_flight(&loop, FRAMES_IN_FLIGHT - 1);
    }
    if (!report->overflows) {
        run_last_frame(&loop, capture);
    }
    limit_frames_in_flight(&loop, 0);

    for (int i = 0; i < FRAMES_IN_FLIGHT; i++) {
        slot_destroy(host, &loop.slots[i]);
    }
    show_destroy(host, &loop.content);
}
