/* With channels last, the channels of one position-sensitive bin lie far apart, and memory is slow to take them. So a
 * gradient is first written to the scratch with each bin's channels together, and then interleaved. */
#ifndef VKP_KERNELS_ROI_GRADIENT_INTERLEAVED_BINS_H
#define VKP_KERNELS_ROI_GRADIENT_INTERLEAVED_BINS_H

#include "kernels/roi/roi.h"

bool vkp_interleaving_pays(const vkp_scheduler *scheduler, const vkp_job *job);

/* Room for the job's gradient as vkp_map_by_bins has it, with each bin's channels padded to whole pieces. */
vkp_view vkp_scratch_by_bins(vkp_scheduler *scheduler, const vkp_job *job);

void vkp_emit_interleaving(vkp_scheduler *scheduler, const vkp_job *job, const vkp_view *by_bins);

#endif
