/* What this family's shaders and the host agree on. C and GLSL both include this file. */
#ifndef VKP_SHADERS_ROI_GRADIENT_INTERFACE_H
#define VKP_SHADERS_ROI_GRADIENT_INTERFACE_H

/* Boxes that a group compacts at a time. */
#define COMPACTED_BOXES 1024

#endif
