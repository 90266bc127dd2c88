#include "frames.h"

#include "detector.h"
#include "picture.h"
#include "renderer.h"

enum { FRAMES_IN_FLIGHT = 3 };

typedef struct frame_slot {
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
    vkp_profiler *profiler; /* Null if the queue has no timestamps. */
    render_target target;
    detector_frame detector;
    gpu_buffer pixels; /* Only if pictures are wanted. */
    scene truth;       /* Of the frame in flight. */
} frame_slot;

typedef struct frame_loop {
    const gpu *host;
    const char *out;
    renderer painter;
    detector model;
    frame_slot slots[FRAMES_IN_FLIGHT];
    uint32_t submitted, finished;
    score *total;
    stage_times *times;
} frame_loop;

static void slot_create(const frame_loop *loop, VkExtent2D size, frame_slot *slot) {
    const gpu *host = loop->host;
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = host->queue_family};
    CHECKED(vkCreateCommandPool, host->device, &pool, NULL, &slot->pool);
    VkCommandBufferAllocateInfo commands = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = slot->pool, .commandBufferCount = 1};
    CHECKED(vkAllocateCommandBuffers, host->device, &commands, &slot->commands);
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    CHECKED(vkCreateFence, host->device, &fence, NULL, &slot->fence);
    vkp_error error;
    if (host->timestamps) {
        check(vkp_profiler_create(loop->model.context, MAX_STAGES, &slot->profiler, &error), &error);
    }
    slot->target = render_target_create(host, &loop->painter, size);
    slot->detector = detector_frame_create(&loop->model, slot->target.colour.view, size);
    if (loop->out) {
        slot->pixels = buffer_create(host, "pixels", (VkDeviceSize)size.width * size.height * 4, FOR_CPU);
    }
}

static void slot_destroy(const frame_loop *loop, const frame_slot *slot) {
    const gpu *host = loop->host;
    buffer_destroy(host, &slot->pixels);
    detector_frame_destroy(&loop->model, &slot->detector);
    render_target_destroy(host, &slot->target);
    vkp_profiler_destroy(slot->profiler);
    vkDestroyFence(host->device, slot->fence, NULL);
    vkDestroyCommandPool(host->device, slot->pool, NULL);
}

static void record_frame(const frame_loop *loop, const frame_slot *slot) {
    recording frame = {loop->host, slot->commands, slot->profiler};
    vkp_error error;
    if (frame.profiler) {
        check(vkp_cmd_reset_profiler(frame.commands, frame.profiler, &error), &error);
    }

    uint32_t stage = stage_begin(&frame, "render");
    renderer_draw(frame.commands, &loop->painter, &slot->target, &slot->truth);
    stage_end(&frame, stage);

    gpu_begin_label(loop->host, frame.commands, "detect");
    detector_record(&frame, &loop->model, &slot->detector);
    gpu_end_label(loop->host, frame.commands);

    if (loop->out) {
        render_target_copy(frame.commands, &slot->target, slot->pixels.handle);
    }
}

static void submit_frame(frame_loop *loop, const scene *world) {
    frame_slot *slot = &loop->slots[loop->submitted++ % FRAMES_IN_FLIGHT];
    slot->truth = *world;
    CHECKED(vkResetCommandPool, loop->host->device, slot->pool, 0);
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    CHECKED(vkBeginCommandBuffer, slot->commands, &begin);
    record_frame(loop, slot);
    CHECKED(vkEndCommandBuffer, slot->commands);
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &slot->commands};
    CHECKED(vkQueueSubmit, loop->host->queue, 1, &submit, slot->fence);
}

static void finish_oldest_frame(frame_loop *loop) {
    uint32_t number = loop->finished++;
    const frame_slot *slot = &loop->slots[number % FRAMES_IN_FLIGHT];
    CHECKED(vkWaitForFences, loop->host->device, 1, &slot->fence, VK_TRUE, UINT64_MAX);
    CHECKED(vkResetFences, loop->host->device, 1, &slot->fence);
    const detections *found = detector_results(&slot->detector);
    score_frame(loop->total, &slot->truth, found);
    if (slot->profiler) {
        stage_times_add(loop->times, slot->profiler);
    }
    if (!loop->out) {
        return;
    }
    picture frame = {slot->pixels.mapped, (int)slot->target.size.width, (int)slot->target.size.height};
    picture_draw_detections(&frame, found);
    failure why;
    if (!picture_save(&frame, loop->out, number, &why)) {
        stop(&why);
    }
}

static void limit_frames_in_flight(frame_loop *loop, uint32_t most) {
    while (loop->submitted - loop->finished > most) {
        finish_oldest_frame(loop);
    }
}

/* With a capture the frame runs alone, so that the file holds nothing else. */
static void run_last_frame(frame_loop *loop, const scene *world, vkp_capture *capture) {
    if (capture->path) {
        limit_frames_in_flight(loop, 0);
    }
    if (!vkp_capture_begin(capture)) {
        stop_because(STATUS_FAILED, capture->message);
    }
    submit_frame(loop, world);
    CHECKED(vkQueueWaitIdle, loop->host->queue);
    if (!vkp_capture_end(capture)) {
        stop_because(STATUS_FAILED, capture->message);
    }
    limit_frames_in_flight(loop, 0);
}

void run_frames(const gpu *host, const options *chosen, vkp_capture *capture, score *total, stage_times *times) {
    VkExtent2D size = {chosen->width, chosen->height};
    frame_loop loop = {.host = host,
                       .out = chosen->out,
                       .painter = renderer_create(host),
                       .model = detector_create(host, COLOUR_FORMAT, size, chosen->shuffle_crops),
                       .total = total,
                       .times = times};
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++) {
        slot_create(&loop, size, &loop.slots[i]);
    }

    scene world = scene_create(chosen->seed, size.width, size.height);
    while (loop.submitted + 1 < chosen->frames) {
        submit_frame(&loop, &world);
        scene_advance(&world);
        limit_frames_in_flight(&loop, FRAMES_IN_FLIGHT - 1);
    }
    run_last_frame(&loop, &world, capture);

    for (int i = 0; i < FRAMES_IN_FLIGHT; i++) {
        slot_destroy(&loop, &loop.slots[i]);
    }
    detector_destroy(&loop.model);
    renderer_destroy(host, &loop.painter);
}
