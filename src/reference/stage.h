/* One stage of a run, with the memory that it works on. */
#ifndef VKP_REFERENCE_STAGE_H
#define VKP_REFERENCE_STAGE_H

#include "reference/cells.h"

#define VKP_SLOT_COUNT (VKP_INTERMEDIATE + 1)

/* A gradient while it is being summed. `map` is packed. */
typedef struct vkp_sums {
    vkp_map map;
    double *values;
} vkp_sums;

static inline void vkp_sums_add(const vkp_sums *sums, const vkp_cell *cell, double value) {
    sums->values[vkp_cell_offset(&sums->map, cell)] += value;
}

typedef struct vkp_stage_run {
    const vkp_description *op;
    const vkp_stage *stage;
    const vkp_host_map *maps; /* By role, and VKP_INTERMEDIATE. */

    /* Backward only: the gradient of the stage's destination, and that of its source, or of each level. */
    const vkp_host_map *gradient;
    const vkp_sums *sums;

    const vkp_block *outputs; /* Forward only: the part of the destination to write. */
    void *working;            /* A selection's own memory. */
} vkp_stage_run;

void vkp_window_forward(const vkp_stage_run *run);
void vkp_roi_forward(const vkp_stage_run *run);
void vkp_unpool_forward(const vkp_stage_run *run);
void vkp_selection_forward(const vkp_stage_run *run);

void vkp_window_backward(const vkp_stage_run *run);
void vkp_roi_backward(const vkp_stage_run *run);
void vkp_unpool_backward(const vkp_stage_run *run);

/* The size of `working`; 0 for any other operator. */
uint64_t vkp_selection_working_bytes(const vkp_description *op);

/* Of the output: all of them, unless there is a count. */
static inline int64_t vkp_live_rows(const vkp_host_map *maps) {
    const uint32_t *count = maps[VKP_BOX_COUNT].data;
    const int64_t rows = maps[VKP_OUTPUT].map.size[AXIS_N];
    return count && *count < rows ? *count : rows;
}

/* The memory of each role that `op` uses. Of a letterbox, that is the part within the border. */
void vkp_open_maps(const vkp_description *op, const vkp_arrays *arrays, vkp_host_map maps[VKP_SLOT_COUNT]);

#endif
