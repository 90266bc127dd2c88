#include "cpu.h"

#include <string.h>

#include "parallel.h"
#include "progress.h"

typedef struct split {
    const vkp_op *op;
    const vkp_arrays *arrays;
    vkp_tensor output;
    int64_t parts[VKP_MAX_RANK];
    size_t period;
    bool show;
} split;

bool cpu_has_regions(const vkp_op *op) {
    const vkp_tensor output = vkp_op_tensor(op, VKP_OUTPUT);
    vkp_region whole = {0}, input;
    memcpy(whole.end, output.shape, sizeof whole.end);
    return vkp_tensor_elements(&output) > 0 && vkp_op_input_region(op, &whole, &input, NULL) == VKP_OK;
}

static bool run_piece(void *user, size_t piece, failure *why) {
    const split *work = user;
    vkp_region region = {0};
    int64_t rest = (int64_t)(piece * work->period);
    for (int axis = work->output.rank - 1; axis >= 0; axis--) {
        const int64_t parts = work->parts[axis], part = rest % parts;
        region.begin[axis] = work->output.shape[axis] * part / parts;
        region.end[axis] = work->output.shape[axis] * (part + 1) / parts;
        rest /= parts;
    }
    vkp_error error;
    if (vkp_reference_run_region(work->op, work->arrays, &region, &error) != VKP_OK) {
        return FAIL_WITH(why, &error);
    }
    if (work->show) {
        progress_step();
    }
    return true;
}

bool cpu_run(const vkp_op *op, const vkp_arrays *arrays, size_t period, bool show, failure *why) {
    vkp_error error;
    if (!cpu_has_regions(op)) {
        return vkp_reference_run(op, arrays, &error) == VKP_OK || FAIL_WITH(why, &error);
    }
    split work = {op, arrays, vkp_op_tensor(op, VKP_OUTPUT), {0}, period, show};
    int64_t pieces = 1;
    for (int axis = 0; axis < work.output.rank; axis++) {
        const int64_t wanted = CPU_PIECES / pieces;
        work.parts[axis] = work.output.shape[axis] < wanted ? work.output.shape[axis] : wanted;
        pieces *= work.parts[axis];
    }
    const size_t count = ((size_t)pieces + period - 1) / period;
    if (show) {
        progress_show("pooling", count);
    }
    return parallel_for(count, run_piece, &work, why);
}
