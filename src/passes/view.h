/* Tensors as the kernels see them: where each lives, and how its elements lie. */
#ifndef VKP_PASSES_VIEW_H
#define VKP_PASSES_VIEW_H

#include "core/numbers.h"
#include "passes/pass.h"

/* A view's memory is a vkp_role, PASS_SCRATCH, or this. */
#define VIEW_IMAGE (-2)

/* A view whose type is VKP_TYPE_NONE is absent. Choices that shape a pipeline look only at `largest`, so that a resized
 * operator gets the same pipelines. Without resizing, the two maps are equal. */
typedef struct vkp_view {
    int32_t memory;
    uint32_t alignment; /* Of the memory's first byte. */
    uint64_t offset;    /* In bytes. */
    vkp_map map, largest;
} vkp_view;

static inline bool vkp_view_present(const vkp_view *view) {
    return view->map.type != VKP_TYPE_NONE;
}

/* The view as if it kept its present sizes for good. */
static inline vkp_view vkp_view_now(const vkp_view *view) {
    vkp_view now = *view;
    now.largest = now.map;
    return now;
}

static inline int64_t vkp_view_element_bytes(const vkp_view *view) {
    return (int64_t)vkp_type_size(view->map.type);
}

/* The elements in four words, which is the most that one load or store moves. */
static inline int64_t vkp_view_quad_elements(const vkp_view *view) {
    return 16 / vkp_view_element_bytes(view);
}

/* Of all the channels of one cell. */
static inline int64_t vkp_view_cell_bytes(const vkp_view *view) {
    return view->map.size[AXIS_C] * vkp_view_element_bytes(view);
}

/* The greatest power of two that is at most `value`, which is positive. */
int64_t vkp_power_of_two_below(int64_t value);

/* The least power of two that is at least `value`. */
static inline int64_t vkp_power_of_two_above(int64_t value) {
    return vkp_power_of_two_below(2 * vkp_max(value, 1) - 1);
}

vkp_region vkp_map_whole(const vkp_map *map);
int64_t vkp_map_elements(const vkp_map *map);
int64_t vkp_region_elements(const vkp_region *region);

/* Gives `map` the strides of a packed tensor. */
void vkp_map_pack(vkp_map *map, bool channels_last);

/* Whether resizing may change an axis's size, and whether it may change its stride. */
bool vkp_view_resizes(const vkp_view *view, int axis);
bool vkp_view_restrides(const vkp_view *view, int axis);

/* Whether neighbouring channels are nearer in memory than neighbouring cells. */
bool vkp_view_channels_last(const vkp_view *view);

/* Whether the axes from `first` to W are one gapless run, in that order. */
bool vkp_view_contiguous_from(const vkp_view *view, int first);

/* Whether the axes from `first` to W have the strides of a packed tensor. */
bool vkp_view_packed_from(const vkp_view *view, int first, bool channels_last);

/* The greatest power of two, up to 16, that divides the address of each element whose coordinates are 0 on the axes
 * from `first_fixed` to `last_fixed`. */
int64_t vkp_view_alignment(const vkp_view *view, int first_fixed, int last_fixed);

/* The bytes that hold a region. The size is 0 if the region is empty. */
vkp_pass_buffer vkp_view_bytes(const vkp_view *view, const vkp_region *region);

/* An upper bound on the bytes of the first `images` images, at any size. */
uint64_t vkp_view_span(const vkp_view *view, int64_t images);

/* Some of the view's channels. An absent view stays absent. */
vkp_view vkp_view_channels(const vkp_view *view, int64_t first, int64_t count);

#endif
