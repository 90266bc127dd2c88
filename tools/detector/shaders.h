/* The SPIR-V of shaders/, which the build embeds. */
#ifndef DETECTOR_SHADERS_H
#define DETECTOR_SHADERS_H

#include <stddef.h>
#include <stdint.h>

extern const uint32_t sprite_vert[], backdrop_frag[], object_frag[];
extern const size_t sprite_vert_bytes, backdrop_frag_bytes, object_frag_bytes;

extern const uint32_t score_cells_comp[], grow_boxes_comp[], classify_comp[];
extern const size_t score_cells_comp_bytes, grow_boxes_comp_bytes, classify_comp_bytes;

#endif
