/* vkpool-detector: a small renderer with a detector inside its frame. detector.c is the part that calls vkpool. */
#include <inttypes.h>

#include "common/files.h"
#include "frames.h"

static void check_size(const gpu *host, const options *chosen) {
    const VkPhysicalDeviceLimits *limits = &host->properties.limits;
    if (chosen->width <= limits->maxFramebufferWidth && chosen->height <= limits->maxFramebufferHeight) {
        return;
    }
    failure why;
    failure_set(&why, STATUS_REFUSED, "--size is %ux%u, but the device draws at most %ux%u", chosen->width,
                chosen->height, limits->maxFramebufferWidth, limits->maxFramebufferHeight);
    stop(&why);
}

static void print_results(const options *chosen, const score *total) {
    printf("%" PRIu64 " objects, %" PRIu64 " detections, %" PRIu64 " right, with a mean IoU of %.2f\n", total->objects,
           total->detections, total->matches, score_mean_overlap(total));
    printf("precision %.2f recall %.2f\n", score_precision(total), score_recall(total));
    if (chosen->out) {
        print_line(stdout, "the frames are in %s", chosen->out);
    }
    if (chosen->capture) {
        print_line(stdout, "the capture is %s", chosen->capture);
    }
}

static void run(const options *chosen) {
    failure why;
    if (chosen->out && !folder_make(chosen->out, &why)) {
        stop(&why);
    }
    vkp_capture capture;
    if (!vkp_capture_prepare(&capture, chosen->capture)) {
        stop_because(STATUS_FAILED, capture.message);
    }

    gpu host;
    gpu_open(&host, chosen->device, chosen->validate);
    check_size(&host, chosen);
    print_line(stdout, "%s: %u frame%s of %ux%u, seed %" PRIu64, host.properties.deviceName, chosen->frames,
               chosen->frames == 1 ? "" : "s", chosen->width, chosen->height, chosen->seed);
    static stage_times times;
    score total = {0};
    run_frames(&host, chosen, &capture, &total, &times);
    gpu_close(&host);

    stage_times_print(&times);
    print_results(chosen, &total);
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
