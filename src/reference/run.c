/* Running an operator's stages, forwards or backwards, and the working memory between them. */
#include <vkpool/reference.h>

#include <inttypes.h>
#include <stdlib.h>

#include "core/fail.h"
#include "core/numbers.h"
#include "reference/convert.h"
#include "reference/reduce.h"
#include "reference/stage.h"

void vkp_open_maps(const vkp_description *op, const vkp_arrays *arrays, vkp_host_map maps[VKP_SLOT_COUNT]) {
    for (int32_t slot = 0; slot < VKP_SLOT_COUNT; ++slot) {
        const bool used = slot < VKP_ROLE_COUNT && op->access[slot] != VKP_ACCESS_NONE;
        maps[slot] = (vkp_host_map){vkp_tensor_map(&op->tensors[slot]), used ? vkp_array_of(arrays, slot).data : NULL};
    }
    maps[VKP_OUTPUT] = vkp_results_within(op, &maps[VKP_OUTPUT]);
}

/* Everything that a run works on. Both arrays are by slot; only the sources of stages have sums. */
typedef struct workspace {
    vkp_host_map maps[VKP_SLOT_COUNT];
    vkp_sums sums[VKP_SLOT_COUNT];
    void *working;
} workspace;

static vkp_status allocate(uint64_t count, size_t element_size, void **memory, vkp_error *error) {
    if (count == 0) {
        return VKP_OK;
    }
    *memory = count <= SIZE_MAX / element_size ? calloc((size_t)count, element_size) : NULL;
    if (!*memory) {
        return vkp_fail(error, VKP_ERROR_HOST_MEMORY, "out of host memory for the reference's %" PRIu64 " bytes",
                        count * element_size);
    }
    return VKP_OK;
}

static vkp_status allocate_sums(const vkp_tensor *tensor, vkp_sums *sums, vkp_error *error) {
    sums->map = vkp_tensor_map(tensor);
    int64_t stride = 1;
    for (int axis = AXIS_COUNT - 1; axis >= 0; --axis) {
        sums->map.stride[axis] = stride;
        stride *= sums->map.size[axis];
    }
    void *memory = NULL;
    const vkp_status status = allocate(vkp_tensor_elements(tensor), sizeof(double), &memory, error);
    sums->values = memory;
    return status;
}

static vkp_status allocate_workspace(const vkp_description *op, workspace *work, vkp_error *error) {
    VKP_TRY(allocate(vkp_selection_working_bytes(op), 1, &work->working, error));
    VKP_TRY(allocate(vkp_tensor_elements(&op->tensors[VKP_INTERMEDIATE]), sizeof(float),
                     &work->maps[VKP_INTERMEDIATE].data, error));
    for (int32_t slot = 0; slot < VKP_SLOT_COUNT && op->backward; ++slot) {
        if (slot < VKP_INPUT + VKP_MAX_LEVELS || slot == VKP_INTERMEDIATE) {
            VKP_TRY(allocate_sums(&op->tensors[slot], &work->sums[slot], error));
        }
    }
    return VKP_OK;
}

static void free_workspace(workspace *work) {
    free(work->working);
    free(work->maps[VKP_INTERMEDIATE].data);
    for (int32_t slot = 0; slot < VKP_SLOT_COUNT; ++slot) {
        free(work->sums[slot].values);
    }
}

#define FAMILY_REFERENCE(kind, forward, backward, ...) [kind] = {forward, backward},
static const struct {
    void (*forward)(const vkp_stage_run *run);
    void (*backward)(const vkp_stage_run *run);
} references[] = {VKP_FAMILIES(FAMILY_REFERENCE)};

/* Whether the count is of the output's rows, one for each box or image. */
static bool counts_rows(const vkp_description *op) {
    return op->access[VKP_BOX_COUNT] == VKP_ACCESS_READ &&
           (op->stages[0].kind == STAGE_WINDOW || op->stages[0].kind == STAGE_ROI);
}

static void run_forward(const vkp_description *op, const workspace *work, const vkp_region *region) {
    for (int32_t i = 0; i < op->stage_count; ++i) {
        const vkp_stage *stage = &op->stages[i];
        vkp_block outputs =
            region ? vkp_block_of_region(region) : vkp_block_of_map(&work->maps[stage->destination].map);
        const vkp_stage_run run = {op, stage, work->maps, .outputs = &outputs, .working = work->working};
        if (counts_rows(op)) {
            vkp_block unused = outputs;
            vkp_span *rows = &outputs.axis[AXIS_N];
            rows->count = vkp_clamp(vkp_live_rows(work->maps) - rows->first, 0, rows->count);
            unused.axis[AXIS_N].first += rows->count;
            unused.axis[AXIS_N].count = op->zero_unused_rows ? unused.axis[AXIS_N].count - rows->count : 0;
            vkp_fill_outputs(&run, &unused, vkp_unused_value(op));
        }
        references[stage->kind].forward(&run);
    }
}

static void round_sums(const vkp_sums *sums, const vkp_host_map *gradient, bool accumulates) {
    if (!sums->values) {
        return;
    }
    const vkp_block cells = vkp_block_of_map(&sums->map);
    vkp_cell cell;
    FOR_EACH_CELL (cell, &cells) {
        const double before = accumulates ? vkp_load(gradient, &cell) : 0;
        vkp_store(gradient, &cell, (float)(before + sums->values[vkp_cell_offset(&sums->map, &cell)]));
    }
}

/* Going backwards, the intermediate map holds its own gradient. */
static void run_backward(const vkp_description *op, const workspace *work) {
    for (int32_t i = op->stage_count - 1; i >= 0; --i) {
        const vkp_stage *stage = &op->stages[i];
        const int32_t gradient = stage->destination == VKP_OUTPUT ? VKP_GRAD_OUTPUT : VKP_INTERMEDIATE;
        const vkp_stage_run run = {op, stage, work->maps, &work->maps[gradient], &work->sums[stage->source]};
        references[stage->kind].backward(&run);
        if (stage->source == VKP_INTERMEDIATE) {
            round_sums(run.sums, &work->maps[VKP_INTERMEDIATE], false);
        }
    }
    for (int32_t level = 0; level < VKP_MAX_LEVELS; ++level) {
        round_sums(&work->sums[VKP_INPUT + level], &work->maps[VKP_GRAD_INPUT + level], op->accumulates);
    }
}

vkp_status vkp_reference_run_region(const vkp_op *op, const vkp_arrays *arrays, const vkp_region *region,
                                    vkp_error *error) {
    const vkp_description *opened = NULL;
    vkp_region restated;
    VKP_TRY(vkp_op_open(op, &opened, error));
    VKP_TRY(vkp_arrays_check(opened, arrays, error));
    VKP_TRY(region ? vkp_region_open(opened, region, &restated, error) : VKP_OK);

    workspace work = {0};
    vkp_open_maps(opened, arrays, work.maps);
    const vkp_status status = allocate_workspace(opened, &work, error);
    if (status == VKP_OK && opened->backward) {
        run_backward(opened, &work);
    } else if (status == VKP_OK) {
        run_forward(opened, &work, region ? &restated : NULL);
    }
    if (status == VKP_OK && opened->conversion.letterbox) {
        const vkp_host_map output = {vkp_tensor_map(&opened->tensors[VKP_OUTPUT]), arrays->output.data};
        vkp_fill_border(opened, &output, opened->zero_unused_rows ? output.map.size[AXIS_N] : vkp_live_rows(work.maps));
    }
    free_workspace(&work);
    return status;
}

vkp_status vkp_reference_run(const vkp_op *op, const vkp_arrays *arrays, vkp_error *error) {
    return vkp_reference_run_region(op, arrays, NULL, error);
}
