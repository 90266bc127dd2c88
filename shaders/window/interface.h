/* What this family's shaders and the host agree on. C and GLSL both include this file. */
#ifndef VKP_SHADERS_WINDOW_INTERFACE_H
#define VKP_SHADERS_WINDOW_INTERFACE_H

/* Neighbouring windows of a block that have this many taps in common share their partial results. */
#define LEAST_SHARED_TAPS 3

/* The most terms of a sum of bytes that shares its word with another. */
#define MOST_PAIRED_TERMS 256

/* A block adds more exactly where a line would take over half of PLAIN_TERMS. */
#define MOST_PLAIN_LINE (PLAIN_TERMS / 2)

#endif
