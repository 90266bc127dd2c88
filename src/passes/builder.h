/* Filling in a pass: its shader, constants, buffers and grid. */
#ifndef VKP_PASSES_BUILDER_H
#define VKP_PASSES_BUILDER_H

#include "constants/shared.h"
#include "passes/job.h"

/* Starts a pass of a job, with the shader's variant for its views and the constants that every kernel has.
 * `stores_elements` says that it writes single elements, which 8- and 16-bit storage makes faster. */
vkp_pass_builder vkp_pass_start(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_shader_variants shader,
                                bool stores_elements);

void vkp_pass_set(vkp_pass_builder *builder, int constant, int64_t value);
/* For a size that resizing may leave as it is. Then it stays a constant, which the compiler can fold. */
void vkp_pass_set_size(vkp_pass_builder *builder, int constant, int64_t value, bool varies);

void vkp_pass_set_float(vkp_pass_builder *builder, int constant, float value);
void vkp_pass_set_group(vkp_pass_builder *builder, int64_t invocations);

/* Binds a region of a view, or all of it if `region` is null. The view must outlive the builder. */
void vkp_pass_bind(vkp_pass_builder *builder, int slot, const vkp_view *view, const vkp_region *region, bool written);

/* The part of the output that the pass computes. */
void vkp_pass_set_piece(vkp_pass_builder *builder, const vkp_region *piece);

/* Makes each element of `piece` an item. `whole` is the map that the shader would number them by. */
void vkp_pass_cover(const vkp_scheduler *scheduler, vkp_pass_builder *builder, const vkp_region *piece,
                    const vkp_map *whole, int64_t items_per_group);

/* With a count on the device, a grid for the capacity may be mostly idle. So many groups go round the live work
 * instead; 0 for a driver that bounds loops, and gets a group for every item. */
static inline int64_t vkp_counted_groups(const vkp_scheduler *scheduler, int64_t group) {
    return scheduler->device->loop_budget == 0 ? vkp_ceil_divide(2 * vkp_resident_invocations(scheduler), group) : 0;
}

/* For a shader that includes live_images.glsl, once its group is set: binds any count, and bounds the grid. */
void vkp_pass_count_images(const vkp_scheduler *scheduler, vkp_pass_builder *builder, const vkp_job *job);

/* For kernels that number their own items. */
void vkp_pass_set_items(vkp_pass_builder *builder, int64_t items, int64_t items_per_group);

/* The images and channels of the tensor that the pass gathers from. */
void vkp_pass_set_other_piece(vkp_pass_builder *builder, const vkp_region *piece);

static inline int64_t vkp_largest_group(const vkp_scheduler *scheduler) {
    return vkp_min(scheduler->device->max_invocations, scheduler->device->profile.largest_group);
}

/* The largest power of two up to `wanted` that the device runs well in a group. */
int64_t vkp_group_size(const vkp_scheduler *scheduler, int64_t wanted);

/* Rounds a group up to whole subgroups, so that no lane idles. Kernels may rely on a multiple of 32. */
int64_t vkp_whole_subgroups(const vkp_scheduler *scheduler, int64_t invocations);

/* That of a builder, until its kernel sets another. */
static inline int64_t vkp_usual_group(const vkp_scheduler *scheduler) {
    return vkp_group_size(scheduler, 128);
}

/* Grows `team` until each member's share of `taps` fits `budget`, and sets the group size to hold it. */
int64_t vkp_pass_set_team(vkp_scheduler *scheduler, vkp_pass_builder *builder, int64_t team, int64_t taps,
                          int64_t budget);

#endif
