/* Detections as a table. */
#ifndef DETECTOR_BOXES_CSV_H
#define DETECTOR_BOXES_CSV_H

#include "common/failure.h"
#include "detection.h"

/* Writes x1,y1,x2,y2,score under that header, best first, whole or not at all. It may reorder `found`. */
bool boxes_save(const char *path, detections *found, failure *why);

#endif
