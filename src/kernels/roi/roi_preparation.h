/* Passes that pay when boxes read each cell of a map many times. Each returns what it leaves in the scratch. */
#ifndef VKP_KERNELS_ROI_ROI_PREPARATION_H
#define VKP_KERNELS_ROI_ROI_PREPARATION_H

#include "kernels/roi/roi.h"

/* Repacking moves the maps twice, which pays when the boxes read each cell several times. */
bool vkp_repacking_pays(const vkp_scheduler *scheduler, const vkp_job *job);

/* The side of the windows whose maxima are worth preparing; 1 for none. */
int64_t vkp_window_side(const vkp_scheduler *scheduler, const vkp_job *job);

/* The view with its channels rounded up to one 16-byte vector, or to pairs of them, which fill memory transactions.
 * Only its sizes and type hold. */
vkp_view vkp_padded_for_repacking(const vkp_view *view);

/* A level's map. A position-sensitive one gets the output's channels, and its bins along D. */
vkp_view vkp_map_by_bins(const vkp_job *job, int level);

/* Copies that with its channels last, and padded. */
vkp_view vkp_emit_repacked_map(vkp_scheduler *scheduler, const vkp_job *job, int level);

/* Records whose header can start the same copy of the live rows of a backward job's `out`. */
vkp_records vkp_records_for_repacking(const vkp_scheduler *scheduler, const vkp_job *job);
vkp_view vkp_emit_repacked_rows(vkp_scheduler *scheduler, const vkp_job *job, const vkp_records *records);

/* The keys of the maxima of every window up to `side` a side, as `side` * `side` images for each of the map's. The map
 * has whole, aligned vectors of channels. */
vkp_view vkp_emit_key_windows(vkp_scheduler *scheduler, const vkp_job *job, const vkp_view *map, int64_t side);

#endif
