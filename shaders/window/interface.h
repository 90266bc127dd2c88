/* What this family's shaders and the host agree on. C and GLSL both include this file. */
#ifndef VKP_SHADERS_WINDOW_INTERFACE_H
#define VKP_SHADERS_WINDOW_INTERFACE_H

/* Neighbouring windows of a block that have this many taps in common share their partial results. */
#define LEAST_SHARED_TAPS 3

#endif
