/* The host's frame loop: one command buffer draws and detects, and several are in flight at a time. */
#ifndef DETECTOR_FRAMES_H
#define DETECTOR_FRAMES_H

#include "common/capture.h"
#include "score.h"
#include "show.h"
#include "stages.h"

/* Starts from zeros. */
typedef struct frames_report {
    stage_times times;
    score shapes;
    uint32_t faces, rnet_crops, onet_crops, overflows; /* Of the last frame. */
} frames_report;

/* Runs every frame, and writes the files that were asked for. It stops at a frame with more candidates than the
 * detector has room for: that is then the last, and nothing of it is written. */
void run_frames(const gpu *host, const show_desc *desc, vkp_capture *capture, frames_report *report);

#endif
