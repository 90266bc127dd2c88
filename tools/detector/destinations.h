/* The files that a run will write. */
#ifndef DETECTOR_DESTINATIONS_H
#define DETECTOR_DESTINATIONS_H

#include "options.h"

/* Makes the folder of the frames. Then, before any is drawn, it refuses a file that cannot be written, is an input, or
 * is named twice. The inputs must have been read. */
bool destinations_prepare(const options *chosen, failure *why);

#endif
