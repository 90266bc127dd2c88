#include "job.h"

#include <string.h>

#include "progress.h"

bool job_find_needs(job *work, vkp_type input_type, failure *why) {
    vkp_error error;
    return vkp_problem_needs(&work->problem, input_type, &work->needs, &error) == VKP_OK || FAIL_WITH(why, &error);
}

void job_adopt_type(const job *work, array *values) {
    if (work->needs.type == VKP_BF16 && number_type_to_vkp(values->type) == VKP_U16) {
        values->type.kind = BFLOAT;
    }
}

static bool has_backward(const job *work) {
    return work->arrays.of[VKP_GRAD_OUTPUT].data != NULL;
}

/* Where that is in doubt the axis is there, as in every case of version 1. */
static bool lacks_batch(const job *work) {
    bool lacks = false;
    (void)vkp_problem_lacks_batch(&work->problem, work->arrays.of[VKP_INPUT].rank, &lacks, NULL);
    return lacks;
}

static array with_batch_axis(const job *work, array values) {
    if (lacks_batch(work) && values.rank < VKP_MAX_RANK) {
        memmove(values.shape + 1, values.shape, (size_t)values.rank++ * sizeof *values.shape);
        values.shape[0] = 1;
    }
    return values;
}

/* The array for a tensor of the job's operators, without memory. */
static array array_of_role(const job *work, const vkp_op *op, vkp_role role) {
    const vkp_tensor tensor = vkp_op_tensor(op, role);
    array values = array_for_tensor(&tensor);
    if (lacks_batch(work) && values.rank > 0) {
        memmove(values.shape, values.shape + 1, (size_t)--values.rank * sizeof *values.shape);
    }
    return values;
}

static bool allocate_results(job *work, const vkp_op *op, failure *why) {
    FOR_EACH_ROLE (role) {
        array *result = &work->arrays.of[role];
        if (role_is_written(op, role) && !result->data) {
            *result = array_of_role(work, op, role);
            if (!array_allocate(result, why)) {
                return FAIL_WITHIN(why, "%s", vkp_role_name(role));
            }
        }
    }
    return true;
}

static bool build_forward(job *work, failure *why) {
    vkp_tensors tensors = {0};
    FOR_EACH_ROLE (role) {
        vkp_tensor *tensor = vkp_tensors_at(&tensors, role);
        const vkp_layout layout = role < VKP_MAX_LEVELS || role == VKP_INDICES ? work->needs.layout : VKP_NCHW;
        const array given = with_batch_axis(work, work->arrays.of[role]);
        if (tensor && given.data && !array_to_tensor(&given, layout, tensor, why)) {
            return FAIL_WITHIN(why, "%s", vkp_role_name(role));
        }
    }
    vkp_error error;
    return vkp_problem_build(&work->problem, &tensors, &work->forward, &error) == VKP_OK || FAIL_WITH(why, &error);
}

static bool build_backward(job *work, failure *why) {
    vkp_error error;
    if (vkp_op_backward(&work->forward, NULL, &work->backward, &error) != VKP_OK) {
        return FAIL_WITH(why, &error);
    }
    for (vkp_role role = VKP_GRAD_OUTPUT; role < VKP_GRAD_INPUT + VKP_MAX_LEVELS; role++) {
        const array *given = &work->arrays.of[role], needed = array_of_role(work, &work->backward, role);
        if (given->data && !(number_type_equal(given->type, needed.type) && array_same_shape(given, &needed))) {
            return REFUSE(why, "%s is %s %s, but must be %s %s", vkp_role_name(role),
                          number_type_name(given->type).text, array_shape_text(given).text,
                          number_type_name(needed.type).text, array_shape_text(&needed).text);
        }
    }
    return allocate_results(work, &work->backward, why);
}

bool job_build(job *work, failure *why) {
    return build_forward(work, why) && allocate_results(work, &work->forward, why) &&
           (!has_backward(work) || build_backward(work, why));
}

bool job_drop_unused_rows(job *work, failure *why) {
    const uint32_t *count = work->arrays.of[VKP_KEPT_COUNT].data;
    FOR_EACH_ROLE (role) {
        array *rows = &work->arrays.of[role];
        if (count && job_writes(work, role)) {
            if (*count > rows->shape[0]) {
                return FAIL(why, "the count is %u, but %s has only %s", *count, vkp_role_name(role),
                            array_shape_text(rows).text);
            }
            rows->shape[0] = *count;
            rows->count = (size_t)*count * (size_t)(rows->rank > 1 ? rows->shape[1] : 1);
        }
    }
    return true;
}

void job_warn_of_overflow(const job *ran) {
    const uint32_t *count = ran->arrays.of[VKP_KEPT_COUNT].data;
    if (count && count[1] != 0) {
        print_warning("there were more candidates than max_candidates, so only the best were considered");
    }
}

bool job_run(job *work, runner *device, failure *why) {
    const vkp_arrays arrays = roles_for_library(&work->arrays);
    return runner_run(device, &work->forward, &arrays, &work->forward_kernel, why) && job_drop_unused_rows(work, why) &&
           (!has_backward(work) || runner_run(device, &work->backward, &arrays, &work->backward_kernel, why));
}

bool job_check_kernel(const job *work, const runner *device, failure *why) {
    if (!device->kernel || strcmp(device->kernel, work->forward_kernel) == 0 ||
        (work->backward_kernel && strcmp(device->kernel, work->backward_kernel) == 0)) {
        return true;
    }
    return REFUSE(why, "the kernel %s does not serve this problem", device->kernel);
}

bool job_writes(const job *work, vkp_role role) {
    return role != VKP_KEPT_COUNT &&
           (role_is_written(&work->forward, role) || (has_backward(work) && role_is_written(&work->backward, role)));
}
