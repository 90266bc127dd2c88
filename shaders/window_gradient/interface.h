/* What this family's shaders and the host agree on. C and GLSL both include this file. */
#ifndef VKP_SHADERS_WINDOW_GRADIENT_INTERFACE_H
#define VKP_SHADERS_WINDOW_GRADIENT_INTERFACE_H

/* The first pass of strips chains this many rows in each of its layers, and a later pass this many strips. */
#define MOST_CHAINED_LAYERS 3
#define STRIP_CHAIN (PLAIN_TERMS / (MOST_CHAINED_LAYERS + 1))

#endif
