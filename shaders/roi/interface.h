/* What this family's shaders and the host agree on. C and GLSL both include this file. */
#ifndef VKP_SHADERS_ROI_INTERFACE_H
#define VKP_SHADERS_ROI_INTERFACE_H

/* Room that an adaptive bin has beyond its own length in cells. It covers the rounding of coordinates near 2^24. */
#define SPARE_TAPS_PER_BIN 16
#define SPARE_FIXED_TAPS 2 /* Beyond two for each of a stated number of samples: padding, or the end of the list. */
#define MOST_ROW_TAPS 4

#endif
