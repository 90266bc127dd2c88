/* A pass is one dispatch: a shader, its constants, its buffers and its grid. */
#ifndef VKP_PASSES_PASS_H
#define VKP_PASSES_PASS_H

#include "core/description.h"
#include "passes/device.h"
#include "shaders/include/interface.h"

#define PASS_MAX_BUFFERS 8

/* The memory of a pass's buffer is a vkp_role, or this. */
#define PASS_SCRATCH (-1)
#define PASS_SCRATCH_ALIGNMENT 16

/* An image in place of a buffer. Its tensor is a float map of rank 4 with at most 4 channels. */
typedef struct vkp_texels {
    int32_t format; /* TEXELS_*; TEXELS_SAMPLED for an input. */
    bool layered;   /* The view is a 2D array. */
    bool encodes;   /* The device decodes its sRGB texels, but the stored values are wanted. */
} vkp_texels;

typedef struct vkp_shader {
    const char *name;
    const uint32_t *words;
    const size_t *bytes;
} vkp_shader;

/* A shader is built once for each way of reaching its input and its output. Those that it lacks have no words. */
enum { SOURCE_BUFFER, SOURCE_IMAGE, SOURCE_KINDS };
enum { SINK_BUFFER, SINK_IMAGE, SINK_KINDS };
typedef vkp_shader vkp_shader_variants[SOURCE_KINDS][SINK_KINDS];

/* Bytes of a tensor, counted from its first element, or of the scratch. The size is never 0. */
typedef struct vkp_pass_buffer {
    int32_t memory;
    bool written;
    uint64_t offset, size;
} vkp_pass_buffer;

typedef struct vkp_pass_push {
    /* Left to the binding. A descriptor starts at a multiple of max(16, offset_alignment) and ends at one of 4; this is
     * the position of byte 0 of the tensor or scratch relative to that start, modulo 2^32. */
    uint32_t base[PASS_MAX_BUFFERS];
    /* Left to the binding: x and y of the active rectangle of the input image, then of the output image. */
    int32_t image_origin[4];
    uint32_t begin[AXIS_COUNT], extent[AXIS_COUNT]; /* The piece that the pass computes. */
    uint32_t items, items_per_group;
    uint32_t other_begin[2], other_extent[2]; /* The piece of what it gathers from. */
    uint32_t flags;
} vkp_pass_push;

typedef struct vkp_pass_uniforms {
    uint32_t sizes[PASS_CONSTANTS]; /* Of a resizable plan, by id. */
    uint8_t table[256];
    float conversion[VKP_MAX_LIST][4]; /* By channel: the scale, the bias and the border. */
} vkp_pass_uniforms;

typedef struct vkp_pass {
    /* Passes that agree in these two share a pipeline. Constant i has constant_id i. */
    const vkp_shader *shader;
    uint32_t constants[PASS_CONSTANTS];

    vkp_pass_uniforms uniforms;
    uint32_t buffer_count;
    vkp_pass_buffer buffers[PASS_MAX_BUFFERS];
    vkp_texels input_image, output_image;

    vkp_pass_push push;
    /* It needs a barrier after the passes before it, which covers indirect arguments if any pass has them. */
    bool waits;
    bool indirect;
    uint64_t indirect_offset; /* In the scratch. */
    uint32_t groups[3];
    /* If not 0, the grid has at most so many groups, and they go round the items. */
    uint32_t most_groups;
    /* For regions. Items are a grid of blocks this large over the whole output, with `items_each` in a block. An extent
     * of 0 is the whole axis, and a pass with 0 for the images is not cut at all. */
    uint32_t item_extent[AXIS_COUNT], items_each;
    uint32_t repeats; /* If not 0, so many groups share each group's items. */
} vkp_pass;

/* The items of a pass that cover the piece in `push`. */
int64_t vkp_pass_items(const vkp_pass *pass, const vkp_pass_push *push);

/* Of a pass that has so many before any `most_groups`. */
static inline int64_t vkp_pass_groups(const vkp_pass *pass, int64_t groups) {
    return pass->most_groups != 0 && groups > pass->most_groups && groups <= INT32_MAX ? pass->most_groups : groups;
}

/* Folds a number of groups into three axes; false if even that exceeds the device. */
bool vkp_fold_grid(const vkp_device_traits *device, int64_t groups, uint32_t grid[3]);

/* The push constants and grid that confine a pass to a region of the output, from vkp_region_open. Returns false if
 * nothing is left of the pass; its barrier still applies. `push` starts as a copy of the pass's own. */
bool vkp_pass_clip(const vkp_pass *pass, const vkp_device_traits *device, const vkp_region *region, vkp_pass_push *push,
                   uint32_t groups[3]);

#endif
