/* What this family's shaders and the host agree on. C and GLSL both include this file. */
#ifndef VKP_SHADERS_IMAGE_INTERFACE_H
#define VKP_SHADERS_IMAGE_INTERFACE_H

/* How a tile reaches a buffer. */
#define STORE_PIXELS 0 /* Each pixel by itself, as a vector or element by element. */
#define STORE_PLANES 1 /* Through shared memory, as words along the rows of each channel. */
#define STORE_ROWS 2   /* The same, along rows that hold all the channels. */

/* The keys that are set aside for zeros, and so the most taps of a maximum. See pixel_reduction.glsl. */
#define ZERO_KEYS ((1 << 23) - 2)

#endif
