#include "bench/measure.h"

#include <stdlib.h>
#include <string.h>

#include "bench/cases.h"
#include "bench/images.h"
#include "common/system.h"
#include "formats/npy.h"
#include "formats/text.h"
#include "progress.h"

/* Everything that a row holds while it is measured. */
typedef struct trial {
    bench *session;
    const workload_row *row;
    workload work;
    bench_ops ops, planned; /* They differ if the plan is resizable. */
    test_case loaded;       /* Of a row that is a case. Any other has only the arrays. */
    vkp_context *context;   /* Of the same device, with a pipeline cache that no earlier row has filled. */
    vkp_plan *plan;
    vkp_buffer *scratch;
    memory_sets sets;
    image_sets images;
    vkp_region whole; /* Of the output. */
    vkp_binding *bindings[MAX_SETS];
} trial;

static role_arrays *arrays_of(trial *held) {
    return &held->loaded.work.arrays;
}

static void release(trial *held) {
    for (size_t i = 0; i < MAX_SETS; i++) {
        vkp_binding_destroy(held->bindings[i]);
    }
    images_destroy(&held->images);
    sets_destroy(&held->sets);
    vkp_buffer_destroy(held->scratch);
    vkp_plan_destroy(held->plan);
    vkp_context_destroy(held->context);
    case_free(&held->loaded);
}

static vkp_plan_desc plan_desc_of(const trial *held) {
    vkp_plan_desc desc = bench_plan_desc(&held->work, &held->planned);
    desc.name = held->row->fields[COLUMN_NAME];
    desc.kernel = held->session->device.kernel;
    return desc;
}

/* The caller destroys the context and the plan, also after a failure. */
static bool time_planning(const trial *held, byte_string cache, vkp_context **context, vkp_plan **plan,
                          double *milliseconds, failure *why) {
    const runner *device = &held->session->device;
    const vkp_context_desc context_desc = {.host = &held->session->card.info->handles,
                                           .caps = device->caps,
                                           .saved_cache = cache.data,
                                           .saved_cache_size = cache.size};
    const vkp_plan_desc plan_desc = plan_desc_of(held);
    vkp_error error;
    if (vkp_context_create(&context_desc, context, &error) != VKP_OK) {
        return FAIL_WITH(why, &error);
    }
    const double start = system_seconds();
    const vkp_status status = vkp_plan_create(*context, &plan_desc, plan, &error);
    *milliseconds = 1e3 * (system_seconds() - start);
    return status == VKP_OK || FAIL_WITH(why, &error);
}

static bool time_cached_planning(const trial *held, double *milliseconds, failure *why) {
    byte_string cache = {0};
    vkp_error error;
    if (vkp_context_save_cache(held->context, NULL, &cache.size, &error) != VKP_OK) {
        return FAIL_WITH(why, &error);
    }
    cache.data = malloc(cache.size + 1);
    if (!cache.data) {
        return FAIL(why, "out of memory");
    }
    vkp_context *context = NULL;
    vkp_plan *plan = NULL;
    const bool timed = vkp_context_save_cache(held->context, cache.data, &cache.size, &error) == VKP_OK
                           ? time_planning(held, cache, &context, &plan, milliseconds, why)
                           : FAIL_WITH(why, &error);
    vkp_plan_destroy(plan);
    vkp_context_destroy(context);
    free(cache.data);
    return timed;
}

/* An image counts with its whole texels. Rows past a live count are not moved. */
static uint64_t bytes_moved(const trial *held) {
    const int64_t live = held->work.live_boxes, rows = vkp_op_tensor(&held->ops.forward, VKP_OUTPUT).shape[0];
    const vkp_role first = held->work.needs.box_columns > 0 ? VKP_BOXES : VKP_INPUT;
    uint64_t bytes = 0;
    FOR_EACH_ROLE (role) {
        const bool has_rows = live >= 0 && role >= first && role <= VKP_GRAD_OUTPUT && role != VKP_BOX_COUNT;
        bytes += has_rows ? held->sets.sizes[role] / (uint64_t)rows * (uint64_t)live : held->sets.sizes[role];
    }
    return bytes;
}

static bool save_winners(trial *held, failure *why) {
    if (!roles_allocate_results(arrays_of(held), &held->ops.forward, why)) {
        return false;
    }
    const vkp_arrays memory = roles_for_library(arrays_of(held));
    vkp_error error;
    return vkp_run(held->session->card.context, &held->ops.forward, &memory, &error) == VKP_OK ||
           FAIL_WITH(why, &error);
}

static bool create_sets(trial *held, size_t limit, failure *why) {
    const gpu *card = &held->session->card;
    const vkp_op *op = &held->ops.timed;
    if (!held->work.image) {
        return sets_create(&held->sets, card, op, arrays_of(held), limit, why);
    }
    role_arrays uploaded = *arrays_of(held);
    array *texels = &uploaded.of[VKP_INPUT];
    const bool created =
        data_generate_texels(&held->work, op, &arrays_of(held)->of[VKP_INPUT], texels, why) &&
        sets_create(&held->sets, card, op, &uploaded, limit, why) &&
        images_create(&held->images, &held->sets, held->work.image->format, &held->work.tensors.input, why);
    array_free(texels);
    return created;
}

static bool fill_sets(trial *held, size_t limit, failure *why) {
    const bool winners = bench_ops_save_winners(&held->ops);
    if (!data_generate(&held->work, &held->ops, arrays_of(held), why) || (winners && !save_winners(held, why)) ||
        !create_sets(held, limit, why)) {
        return false;
    }
    if (winners) { /* The check finds its own. */
        array_free(&arrays_of(held)->of[VKP_OUTPUT]);
        array_free(&arrays_of(held)->of[VKP_INDICES]);
    }
    return true;
}

static bool bind_sets(trial *held, failure *why) {
    const vkp_plan_info *info = vkp_plan_get_info(held->plan);
    const vkp_buffer_desc scratch = {.size = info->scratch_size, .name = "scratch", .usage = info->scratch_usage};
    vkp_error error;
    if (vkp_buffer_create(held->context, &scratch, &held->scratch, &error) != VKP_OK) {
        return FAIL_WITH(why, &error);
    }
    for (size_t set = 0; set < held->sets.count; set++) {
        vkp_binding_desc desc = {
            .scratch = vkp_buffer_view_from(held->scratch, 0),
            .input_image = {.view = held->images.views[set], .size = held->images.size, .layers = held->images.layers},
            .op = &held->ops.timed};
        FOR_EACH_ROLE (role) {
            *vkp_binding_desc_at(&desc, role) =
                sets_view(&held->sets, set, held->sets.offsets[role], held->sets.sizes[role]);
        }
        if (vkp_binding_create(held->plan, &held->bindings[set], &error) != VKP_OK ||
            vkp_binding_update(held->bindings[set], &desc, &error) != VKP_OK) {
            return FAIL_WITH(why, &error);
        }
    }
    return true;
}

static bool build_ops(trial *held, failure *why) {
    if (held->row->folder) {
        const bool built = case_load_forward(held->row->folder, &held->loaded, why);
        held->ops.timed = held->planned.timed = held->loaded.work.forward;
        held->work.live_boxes = -1;
        return built;
    }
    if (!workload_from_row(held->row, &held->work, why) ||
        !bench_ops_build(&held->work, &held->work.tensors, NULL, &held->ops, why)) {
        return false;
    }
    const vkp_tensors planned = workload_planned_tensors(&held->work);
    return bench_ops_build(&held->work, &planned, NULL, &held->planned, why);
}

static bool prepare(trial *held, size_t set_limit, measurement *result, failure *why) {
    progress_show("preparing", 0);
    if (!build_ops(held, why)) {
        return false;
    }
    memcpy(held->whole.end, vkp_op_tensor(&held->ops.timed, VKP_OUTPUT).shape, sizeof held->whole.end);
    if (!time_planning(held, (byte_string){0}, &held->context, &held->plan, &result->plan_milliseconds, why)) {
        if (held->session->device.kernel && why->id == VKP_ERROR_PARAMETER_UNSUPPORTED) {
            result->outcome = ROW_SKIPPED;
        }
        return false;
    }
    const vkp_plan_info *info = vkp_plan_get_info(held->plan);
    result->kernel = info->kernel;
    for (uint32_t stage = 0; stage < info->stage_count; stage++) {
        result->mixed = result->mixed || strcmp(info->stage_kernels[stage], info->kernel) != 0;
    }
    result->passes = info->pass_count;
    result->scratch_bytes = info->scratch_size;
    return (held->row->folder ? create_sets : fill_sets)(held, set_limit, why) && bind_sets(held, why);
}

static vkp_status record_run(VkCommandBuffer commands, const void *user, size_t set, vkp_error *error) {
    const trial *held = user;
    const vkp_run_options part = {.region = held->work.regions ? &held->whole : NULL};
    return vkp_cmd_run(commands, held->bindings[set], &part, error);
}

static bool save_boxes(trial *held, failure *why) {
    const char *folder = held->session->boxes_folder;
    if (!folder || held->row->folder || !arrays_of(held)->of[VKP_BOXES].data) {
        return true;
    }
    char name[32] = "", path[PATH_SIZE];
    text_append(name, sizeof name, "line-%d.npy", held->row->line);
    output_set outputs = {0};
    const bool written = folder_make(folder, why) && path_join(path, folder, name, why) &&
                         npy_save(&outputs, path, &arrays_of(held)->of[VKP_BOXES], why);
    return outputs_finish(&outputs, written, why);
}

static bool time_and_check(trial *held, measurement *result, failure *why) {
    bench *session = held->session;
    const bool checked = session->check != CHECK_NONE;
    launch_times times;
    result->bytes = bytes_moved(held);
    progress_show("timing", 0);
    const double rested_seconds = session->check_seconds + 1e-3 * result->plan_milliseconds;
    if (!gpu_time(&session->card, &(launcher){record_run, held, held->sets.count, rested_seconds}, &times, why) ||
        (checked && !sets_download(&held->sets, times.last_set, &held->ops.timed, arrays_of(held), why)) ||
        !floor_time(&session->floor, &held->sets, result->bytes, &result->floor_microseconds, why) ||
        (session->details && !time_cached_planning(held, &result->cached_plan_milliseconds, why))) {
        return false;
    }
    result->microseconds = times.device;
    result->recording_microseconds = times.recording;
    progress_show("checking", 0);
    const double start = system_seconds();
    const bool right =
        !checked || (held->row->folder ? case_check_timed(&held->loaded, why)
                                       : check_results(&held->work, &held->ops, arrays_of(held), session->check, why));
    session->check_seconds = system_seconds() - start;
    if (right) {
        return true;
    }
    result->outcome = ROW_WRONG;
    return false;
}

bool measure_row(bench *session, const workload_row *row, measurement *result, failure *why) {
    *result = (measurement){0};
    trial held = {session, row};
    const bool timed =
        prepare(&held, MAX_SETS, result, why) && save_boxes(&held, why) && time_and_check(&held, result, why);
    release(&held);
    progress_hide();
    if (!runner_check_validation(&session->device, why) || !timed) {
        return false;
    }
    result->outcome = ROW_TIMED;
    return true;
}

bool rehearse_row(bench *session, const workload_row *row, failure *why) {
    trial held = {session, row};
    const bool launched = prepare(&held, 1, &(measurement){0}, why) &&
                          gpu_launch_once(&session->card, &(launcher){record_run, &held, 1}, why);
    release(&held);
    return launched;
}
