/* How the kernels that give a group one part of a box read the map, cut their parts and store them. */
#ifndef VKP_KERNELS_ROI_ROI_PARTS_H
#define VKP_KERNELS_ROI_ROI_PARTS_H

#include "kernels/roi/roi_forward.h"

typedef struct vkp_parts {
    bool repacks;   /* The maps are first copied into the scratch, channels last. */
    bool by_vector; /* A cell's lanes are one vector. */
    bool staged;    /* Results pass through shared memory. */
    bool few;       /* The items are too few to fill a device, so they wait on latency. */
    int64_t lanes, chunk_items, band_rows;
} vkp_parts;

/* Chooses all but the chunk and the band. The map is repacked, if that pays, unless its vectors have `least_bytes`. */
vkp_parts vkp_parts_start(const vkp_scheduler *scheduler, const vkp_job *job, int64_t least_bytes);

/* Cuts parts of about `most_items` at most, whose stage fits beside `other_bytes` of shared memory. The chunk is
 * `chunk_items`, halved as often as needed. */
void vkp_parts_cut(const vkp_scheduler *scheduler, const vkp_job *job, vkp_parts *parts, int64_t chunk_items,
                   int64_t most_items, int64_t other_bytes);

static inline int64_t vkp_part_items(const vkp_job *job, const vkp_parts *parts) {
    return parts->chunk_items * parts->band_rows * job->out.largest.size[AXIS_W];
}

int64_t vkp_parts_per_box(const vkp_job *job, const vkp_parts *parts);
int64_t vkp_stage_bytes(const vkp_job *job, const vkp_parts *parts);

/* The size of a group that covers a part in equal rounds, with at most about `wanted` invocations. */
int64_t vkp_part_group(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_parts *parts, int64_t wanted);

/* Emits any repacking, and returns the job that reads its result. */
vkp_job vkp_parts_repack(vkp_scheduler *scheduler, const vkp_job *job, const vkp_parts *parts);

/* vkp_start_bins_pass, with the constants of box_parts.glsl and bin_stage.glsl. */
vkp_pass_builder vkp_start_parts_pass(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_parts *parts,
                                      const vkp_records *records, int pass, const vkp_shader_variants shader,
                                      const vkp_shader_variants pyramid_shader);

#endif
