#include "bench/gpu.h"

#include <math.h>
#include <stdlib.h>

#include "common/system.h"

#define SUBMISSIONS 15
#define SUBMISSION_MICROSECONDS 4000.0 /* Long enough to hide a submission's own start and end. */
#define MAX_LAUNCHES 1024
/* A launch may take seconds on a software driver. Timing ends early once it has taken this long. */
#define ENOUGH_MICROSECONDS 1e6

/* A GPU lowers its clocks while the host checks or plans, and the longer it rested the longer they take to rise. */
#define LEAST_WARM_UP_SECONDS 0.1
#define MOST_WARM_UP_SECONDS 3.0

bool gpu_succeeded(VkResult result, const char *what, failure *why) {
    return result == VK_SUCCESS || FAIL(why, "cannot %s: VkResult %d", what, (int)result);
}

bool gpu_open(gpu *card, vkp_context *context, failure *why) {
    const vkp_context_info *info = vkp_context_get_info(context);
    *card = (gpu){.context = context, .info = info, .device = info->handles.device};
#define LOAD_FUNCTION(name) card->name = (PFN_##name)info->get_device_proc_addr(card->device, #name);
    GPU_FUNCTIONS(LOAD_FUNCTION)
#define LOAD_INSTANCE_FUNCTION(name)                                                                                   \
    card->name = (PFN_##name)info->handles.get_instance_proc_addr(info->handles.instance, #name);
    INSTANCE_FUNCTIONS(LOAD_INSTANCE_FUNCTION)
    if (info->timestamp_bits == 0) {
        return FAIL(why, "%s has no timestamp queries, so nothing can be timed on it", info->device.name);
    }
    const VkQueryPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2};
    return gpu_succeeded(card->vkCreateQueryPool(card->device, &pool, NULL, &card->queries), "create queries", why);
}

void gpu_close(gpu *card) {
    if (card->queries) {
        card->vkDestroyQueryPool(card->device, card->queries, NULL);
    }
}

bool gpu_submit(const gpu *card, vkp_record_callback record, void *user, failure *why) {
    vkp_error error;
    return vkp_submit(card->context, record, user, &error) == VKP_OK || FAIL_WITH(why, &error);
}

typedef struct series {
    const gpu *card;
    const launcher *subject;
    size_t launches; /* In one submission. */
    size_t launched; /* So far: the rotation goes on from one submission to the next. */
    double device_microseconds, recording_microseconds; /* For one launch of the last submission. */
} series;

static vkp_status record_launches(VkCommandBuffer commands, void *user, vkp_error *error) {
    series *run = user;
    const gpu *card = run->card;
    const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    card->vkCmdResetQueryPool(commands, card->queries, 0, 2);
    card->vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, card->queries, 0);
    double seconds = 0;
    for (size_t i = 0; i < run->launches; i++) {
        const double start = system_seconds();
        const vkp_status status =
            run->subject->record(commands, run->subject->user, run->launched++ % run->subject->sets, error);
        seconds += system_seconds() - start;
        if (status != VKP_OK) {
            return status;
        }
        card->vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                                   0, 1, &barrier, 0, NULL, 0, NULL);
    }
    card->vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, card->queries, 1);
    run->recording_microseconds = 1e6 * seconds / (double)run->launches;
    return VKP_OK;
}

static bool submit_launches(series *run, failure *why) {
    const gpu *card = run->card;
    uint64_t ticks[2] = {0};
    if (!gpu_submit(card, record_launches, run, why) ||
        !gpu_succeeded(card->vkGetQueryPoolResults(card->device, card->queries, 0, 2, sizeof ticks, ticks,
                                                   sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                       "read the timestamps", why)) {
        return false;
    }
    const uint64_t elapsed = (ticks[1] - ticks[0]) & UINT64_MAX >> (64 - card->info->timestamp_bits);
    run->device_microseconds = 1e-3 * (double)elapsed * card->info->timestamp_period / (double)run->launches;
    return true;
}

static bool is_slow(const series *run) {
    return run->device_microseconds >= ENOUGH_MICROSECONDS;
}

/* It also finds the number of launches for a submission. The first launch of all may include a compilation. */
static bool warm_up(series *run, failure *why) {
    const double wanted = fmin(fmax(run->subject->rested_seconds, LEAST_WARM_UP_SECONDS), MOST_WARM_UP_SECONDS);
    const double seconds = run->card->info->device.type == VK_PHYSICAL_DEVICE_TYPE_CPU ? 0 : wanted;
    const double start = system_seconds();
    for (int round = 0; round < 3 || system_seconds() - start < seconds; round++) {
        if (!submit_launches(run, why)) {
            return false;
        }
        run->launches = (size_t)fmin(ceil(SUBMISSION_MICROSECONDS / fmax(run->device_microseconds, 1)), MAX_LAUNCHES);
        if (round > 0 && is_slow(run)) {
            break;
        }
    }
    return true;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

bool gpu_time(const gpu *card, const launcher *subject, launch_times *times, failure *why) {
    series run = {card, subject, .launches = 1};
    if (!warm_up(&run, why)) {
        return false;
    }
    double device[SUBMISSIONS], recording[SUBMISSIONS], spent = 0;
    size_t count = 0;
    for (; count < SUBMISSIONS && (spent < ENOUGH_MICROSECONDS || count % 2 == 0); count++) {
        const bool last_warm_up_serves = count == 0 && is_slow(&run);
        if (!last_warm_up_serves && !submit_launches(&run, why)) {
            return false;
        }
        device[count] = run.device_microseconds;
        recording[count] = run.recording_microseconds;
        spent += run.device_microseconds * (double)run.launches;
    }
    *times = (launch_times){median(device, count), median(recording, count), (run.launched - 1) % subject->sets};
    return true;
}

bool gpu_launch_once(const gpu *card, const launcher *subject, failure *why) {
    return submit_launches(&(series){card, subject, .launches = 1}, why);
}
