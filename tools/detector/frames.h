/* The host's frame loop: one command buffer draws and detects, and several are in flight at a time. */
#ifndef DETECTOR_FRAMES_H
#define DETECTOR_FRAMES_H

#include "common/capture.h"
#include "options.h"
#include "score.h"
#include "stages.h"

/* Runs every frame, writes its picture if asked to, and adds it to `total` and `times`. */
void run_frames(const gpu *host, const options *chosen, vkp_capture *capture, score *total, stage_times *times);

#endif
