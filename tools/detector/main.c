/* vkpool-detector: a small renderer with a detector inside its frame. shapes/ and faces/ are the detectors. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "destinations.h"
#include "frames.h"
#include "photo.h"

static bool read_inputs(show_desc *desc, failure *why) {
    options *chosen = &desc->chosen;
    if (chosen->model &&
        !(weights_load(chosen->model, &desc->weights, why) && photo_load(chosen->picture, &desc->photo, why))) {
        return false;
    }
    if (chosen->size.width == 0) {
        chosen->size = (window_size){(uint32_t)desc->photo.width, (uint32_t)desc->photo.height};
    }
    if (chosen->resized.width == 0) {
        chosen->resized = chosen->size;
    }
    return true;
}

static void check_size(const gpu *host, const char *what, window_size size) {
    const VkPhysicalDeviceLimits *limits = &host->properties.limits;
    const uint32_t sides[] = {limits->maxFramebufferWidth, limits->maxFramebufferHeight, limits->maxImageDimension2D};
    uint32_t most = MAX_SIDE;
    for (int i = 0; i < 3; i++) {
        most = sides[i] < most ? sides[i] : most;
    }
    if (size.width > most || size.height > most) {
        failure why;
        failure_set(&why, STATUS_REFUSED, "%s is %ux%u, but the device draws at most %ux%u", what, size.width,
                    size.height, most, most);
        stop(&why);
    }
}

/* An engine would make the larger detector on another thread, and go on drawing. This program starts again. */
static void run_with_enough_room(const gpu *host, show_desc *desc, vkp_capture *capture, frames_report *report) {
    run_frames(host, desc, capture, report);
    while (report->overflows) {
        failure why;
        if (!face_room_grow(&desc->room, report->overflows, &why)) {
            stop(&why);
        }
        printf("a frame's candidates did not fit: starting again with room for %u in R-Net and %u in O-Net\n",
               desc->room.rnet, desc->room.onet);
        memset(report, 0, sizeof *report);
        run_frames(host, desc, capture, report);
    }
}

static void print_heading(const gpu *host, const options *chosen) {
    print_line(stdout, "%s: %u frame%s of %ux%u, %s %" PRIu64, host->properties.deviceName, chosen->frames,
               chosen->frames == 1 ? "" : "s", chosen->size.width, chosen->size.height,
               chosen->model ? "least size" : "seed", chosen->model ? chosen->min_size : chosen->seed);
}

static void print_results(const options *chosen, const frames_report *report) {
    const score *total = &report->shapes;
    if (chosen->model) {
        printf("%u face%s in the last frame, from %u crops for R-Net and %u for O-Net\n", report->faces,
               report->faces == 1 ? "" : "s", report->rnet_crops, report->onet_crops);
    } else {
        printf("%" PRIu64 " objects, %" PRIu64 " detections, %" PRIu64 " right, with a mean IoU of %.2f\n",
               total->objects, total->detections, total->matches, score_mean_overlap(total));
        printf("precision %.2f recall %.2f\n", score_precision(total), score_recall(total));
    }
    if (chosen->boxes) {
        print_line(stdout, "the boxes are in %s", chosen->boxes);
    }
    if (chosen->out) {
        print_line(stdout, "the frames are in %s", chosen->out);
    }
    if (chosen->capture) {
        print_line(stdout, "the capture is %s", chosen->capture);
    }
}

static void run(const options *given) {
    show_desc desc = {.chosen = *given, .room = USUAL_FACE_ROOM};
    const options *chosen = &desc.chosen;
    failure why;
    if (!read_inputs(&desc, &why) || !destinations_prepare(chosen, &why)) {
        stop(&why);
    }
    vkp_capture capture;
    if (!vkp_capture_prepare(&capture, chosen->capture)) {
        stop_because(STATUS_FAILED, capture.message);
    }

    gpu host;
    gpu_open(&host, chosen->device, chosen->validate);
    check_size(&host, "the picture", (window_size){(uint32_t)desc.photo.width, (uint32_t)desc.photo.height});
    check_size(&host, "--size", chosen->size);
    check_size(&host, "--resize", chosen->resized);
    print_heading(&host, chosen);
    static frames_report report;
    run_with_enough_room(&host, &desc, &capture, &report);
    gpu_close(&host);
    weights_free(&desc.weights);
    free(desc.photo.pixels);

    stage_times_print(&report.times);
    print_results(chosen, &report);
    if (host.validation_messages > 0) {
        stop_because(STATUS_FAILED, "the validation layer reported the messages above");
    }
}

int main(int argc, char **argv) {
    options chosen;
    failure why;
    if (!options_parse(argc, argv, &chosen, &why)) {
        stop(&why);
    }
    if (chosen.help) {
        options_print_help();
    } else {
        run(&chosen);
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        stop_because(STATUS_FAILED, "cannot write to standard output");
    }
    return STATUS_DONE;
}
