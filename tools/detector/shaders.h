/* The example's SPIR-V, which the build embeds. */
#ifndef DETECTOR_SHADERS_H
#define DETECTOR_SHADERS_H

#include <stddef.h>
#include <stdint.h>

typedef struct spirv {
    const uint32_t *words;
    size_t bytes;
} spirv;

#define SPIRV(symbol) ((spirv){symbol, symbol##_bytes})

extern const uint32_t sprite_vert[], backdrop_frag[], object_frag[], quad_vert[], quad_frag[];
extern const size_t sprite_vert_bytes, backdrop_frag_bytes, object_frag_bytes, quad_vert_bytes, quad_frag_bytes;

extern const uint32_t score_cells_comp[], grow_boxes_comp[], classify_comp[];
extern const size_t score_cells_comp_bytes, grow_boxes_comp_bytes, classify_comp_bytes;

extern const uint32_t convolve_comp[], decode_cells_comp[], decode_crops_comp[], gather_comp[];
extern const size_t convolve_comp_bytes, decode_cells_comp_bytes, decode_crops_comp_bytes, gather_comp_bytes;

#endif
