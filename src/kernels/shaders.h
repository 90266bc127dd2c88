/* The embedded SPIR-V, which shaders/shaders.cmake builds. */
#ifndef VKP_KERNELS_SHADERS_H
#define VKP_KERNELS_SHADERS_H

#include "kernels/schedule.h"

enum { SOURCE_BUFFER, SOURCE_IMAGE, SOURCE_LAYERS, SOURCE_KINDS };

/* Each storage image format has two sinks: a 2D view, then a 2D array. */
enum { SINK_WORDS, SINK_NARROW, SINK_FIRST_IMAGE, SINK_KINDS = SINK_FIRST_IMAGE + 6 };

typedef vkp_shader vkp_shader_variants[SOURCE_KINDS][SINK_KINDS];

extern const vkp_shader_variants vkp_shader_window_generic;
extern const vkp_shader_variants vkp_shader_window_backward_generic;
extern const vkp_shader_variants vkp_shader_boxes;
extern const vkp_shader_variants vkp_shader_roi_generic;
extern const vkp_shader_variants vkp_shader_roi_generic_offsets;
extern const vkp_shader_variants vkp_shader_roi_backward_generic;
extern const vkp_shader_variants vkp_shader_unpool_claim;
extern const vkp_shader_variants vkp_shader_unpool_gather;
extern const vkp_shader_variants vkp_shader_unpool_backward;

extern const vkp_shader_variants vkp_shader_window_bands;
extern const vkp_shader_variants vkp_shader_unpool_blocks;
extern const vkp_shader_variants vkp_shader_unpool_grid;
extern const vkp_shader_variants vkp_shader_window_runs;
extern const vkp_shader_variants vkp_shader_window_blocks;
extern const vkp_shader_variants vkp_shader_window_backward_blocks;
extern const vkp_shader_variants vkp_shader_window_backward_tiles;
extern const vkp_shader_variants vkp_shader_window_backward_spread;
extern const vkp_shader_variants vkp_shader_window_backward_strips;
extern const vkp_shader_variants vkp_shader_window_teams;
extern const vkp_shader_variants vkp_shader_window_sweeps;
extern const vkp_shader_variants vkp_shader_window_columns;
extern const vkp_shader_variants vkp_shader_window_planes;
extern const vkp_shader_variants vkp_shader_repack;
extern const vkp_shader_variants vkp_shader_key_windows;
extern const vkp_shader_variants vkp_shader_box_order;
extern const vkp_shader_variants vkp_shader_roi_strips;
extern const vkp_shader_variants vkp_shader_roi_strips_pyramid;
extern const vkp_shader_variants vkp_shader_roi_bin_planes;
extern const vkp_shader_variants vkp_shader_roi_bins;
extern const vkp_shader_variants vkp_shader_roi_bins_pyramid;
extern const vkp_shader_variants vkp_shader_roi_samples;
extern const vkp_shader_variants vkp_shader_roi_samples_offsets;
extern const vkp_shader_variants vkp_shader_roi_planes;
extern const vkp_shader_variants vkp_shader_roi_backward_planes;
extern const vkp_shader_variants vkp_shader_roi_backward_tiles;
extern const vkp_shader_variants vkp_shader_interleave_bins;

#endif
