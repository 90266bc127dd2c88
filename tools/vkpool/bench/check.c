#include "bench/check.h"

#include <math.h>
#include <string.h>

#include <vkpool/list.h>

#include "bounds.h"
#include "compare.h"
#include "cpu.h"
#include "parallel.h"

/* A prime, so that the sampled pieces do not all fall on the same channels or rows. */
#define SAMPLE_PERIOD 17
#define MIN_SLICE_CHANNELS 8

/* A problem without regions is cut into smaller problems, by images or, if it has boxes, by channels. */
typedef struct slicing {
    const workload *work;
    const bench_ops *ops;
    const vkp_arrays *memory;
    int axis;
    int64_t units, slices; /* Along that axis of the output. */
    size_t period;
} slicing;

static vkp_tensor *slice_description(vkp_tensors *tensors, vkp_backward_desc *gradients, vkp_role role) {
    if (role == VKP_OUTPUT) {
        return &tensors->output;
    }
    if (role == VKP_GRAD_OUTPUT) {
        return &gradients->grad_output;
    }
    if (role == VKP_GRAD_INPUT) {
        return &gradients->grad_input;
    }
    if (role_is_input_gradient(role)) {
        return &gradients->grad_coarser[role - VKP_GRAD_INPUT - 1];
    }
    return role < VKP_MAX_LEVELS || role == VKP_INDICES ? vkp_tensors_at(tensors, role) : NULL;
}

static bool run_with_winners(const bench_ops *ops, vkp_arrays *memory, failure *why) {
    role_arrays saved = {0};
    bool done = true;
    if (bench_ops_save_winners(ops)) {
        done = roles_allocate_results(&saved, &ops->forward, why);
        memory->output = roles_for_library(&saved).output;
        memory->indices = roles_for_library(&saved).indices;
    }
    vkp_error error;
    if (done && ((saved.of[VKP_INDICES].data && vkp_reference_run(&ops->forward, memory, &error) != VKP_OK) ||
                 vkp_reference_run(&ops->timed, memory, &error) != VKP_OK)) {
        done = FAIL_WITH(why, &error);
    }
    roles_free(&saved);
    return done;
}

static bool run_slice(void *user, size_t piece, failure *why) {
    const slicing *cut = user;
    const int64_t slice = (int64_t)(piece * cut->period);
    const int64_t begin = cut->units * slice / cut->slices, end = cut->units * (slice + 1) / cut->slices;
    vkp_tensors tensors = cut->work->tensors;
    vkp_backward_desc gradients = {0};
    vkp_arrays memory = *cut->memory;
    FOR_EACH_ROLE (role) {
        vkp_tensor *tensor = slice_description(&tensors, &gradients, role);
        vkp_array *part = vkp_arrays_at(&memory, role);
        if (!tensor || !part->data || cut->slices == 1) {
            continue;
        }
        *tensor = vkp_op_tensor(role < VKP_GRAD_OUTPUT ? &cut->ops->forward : &cut->ops->timed, role);
        const int64_t unit = tensor->shape[cut->axis] / cut->units;
        tensor->shape[cut->axis] = (end - begin) * unit;
        const size_t skipped = (size_t)(begin * unit * tensor->strides[cut->axis]) * vkp_type_size(tensor->type);
        *part = (vkp_array){(char *)part->data + skipped, part->size - skipped};
    }
    bench_ops ops;
    return bench_ops_build(cut->work, &tensors, &gradients, &ops, why) && run_with_winners(&ops, &memory, why);
}

static bool run_slices(const workload *work, const bench_ops *ops, const vkp_arrays *memory, size_t period,
                       failure *why) {
    slicing cut = {work, ops, memory, .axis = work->needs.box_columns > 0, .period = period};
    cut.units = vkp_op_tensor(&ops->forward, VKP_OUTPUT).shape[cut.axis];
    cut.slices = cut.axis == 0 ? cut.units : (cut.units + MIN_SLICE_CHANNELS - 1) / MIN_SLICE_CHANNELS;
    if (cut.slices > CPU_PIECES) {
        cut.slices = CPU_PIECES;
    }
    /* Indices may count through the whole tensor, a list of scales is as long as all the channels, and a count
     * is of all the images. */
    const bool has_lists =
        vkp_problem_has(&work->problem, "channel_scale") || vkp_problem_has(&work->problem, "channel_bias");
    if (memory->indices.data || (cut.axis == 1 ? has_lists : work->live_boxes >= 0)) {
        cut.slices = 1;
    }
    return parallel_for(((size_t)cut.slices + period - 1) / period, run_slice, &cut, why);
}

/* A sum may be off by one place of its type, and by what f32 arithmetic loses on standard normal values, which is more
 * where positions are computed too. So may a normalised texel, which the device decodes. */
static tolerance tolerance_for(const workload *work, vkp_role role, number_type type) {
    const bool decoded = work->image && work->image->normalized;
    const number_type input = number_type_of(work->needs.type);
    if (role == VKP_INDICES || (bounds_are_zero(&work->problem, input, work->backward) && !decoded)) {
        return (tolerance){0};
    }
    if (!number_type_is_float(type)) {
        return (tolerance){.absolute = 1};
    }
    double scale = 1;
    for (int channel = 0; channel < VKP_MAX_LIST; channel++) {
        scale = fmax(scale, fabs(problem_number(&work->problem, "channel_scale", channel, 1)));
    }
    scale *= number_type_is_float(input) ? 1 : 255;
    const double last_place = type.kind == BFLOAT ? 0x1p-7 : 0x1p-10;
    return (tolerance){scale * (work->needs.box_columns > 0 ? 1e-4 : 1e-5), type.size == 2 ? last_place : 1e-5};
}

bool check_results(const workload *work, const bench_ops *ops, const role_arrays *arrays, check_mode mode,
                   failure *why) {
    role_arrays expected = {0};
    bool right = roles_allocate_results(&expected, &ops->timed, why);
    vkp_arrays memory = roles_for_library(arrays);
    FOR_EACH_ROLE (role) {
        const array *result = &expected.of[role];
        if (result->data && mode == CHECK_SAMPLE) { /* What the sample leaves out then agrees. */
            memcpy(result->data, arrays->of[role].data, array_bytes(result));
        } else if (result->data) {
            memset(result->data, POISON_BYTE, array_bytes(result));
        }
        if (result->data) {
            *vkp_arrays_at(&memory, role) = (vkp_array){result->data, array_bytes(result)};
        }
    }
    const size_t period = mode == CHECK_SAMPLE ? SAMPLE_PERIOD : 1;
    right = right && (cpu_has_regions(&ops->timed) ? cpu_run(&ops->timed, &memory, period, false, why)
                                                   : run_slices(work, ops, &memory, period, why));
    FOR_EACH_ROLE (role) {
        if (right && expected.of[role].data) {
            right = compare_arrays(vkp_role_name(role), &arrays->of[role], &expected.of[role],
                                   tolerance_for(work, role, expected.of[role].type), why);
        }
    }
    roles_free(&expected);
    return right;
}
