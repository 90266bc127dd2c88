#include "plan/choose.h"

#include <string.h>

#include "core/text.h"
#include "kernels/list.h"
#include "plan/restate.h"

const char *vkp_kernel_list_name(uint32_t index) {
    for (uint32_t i = 0; i < index; i++) {
        if (!vkp_kernels[i]) {
            return NULL;
        }
    }
    return vkp_kernels[index] ? vkp_kernels[index]->name : GENERIC_KERNEL;
}

static const vkp_chooser *chooser_of(const vkp_job *job) {
#define FAMILY_CHOOSERS(kind, forward, backward, chooser, gradient_chooser, image_chooser, ...)                        \
    [kind] = {chooser, gradient_chooser, image_chooser},
    static const vkp_chooser *const choosers[][3] = {VKP_FAMILIES(FAMILY_CHOOSERS)};
    return choosers[job->stage->kind][job->backward ? 1 : vkp_job_is_image_work(job) ? 2 : 0];
}

static const char *lack_of(const vkp_scheduler *scheduler, const vkp_kernel *kernel, const vkp_job *job) {
    NEED(kernel->takes_fused || !job->fused, "a single stage")
    NEED(kernel->takes_regions || !scheduler->request->regions, "a plan without regions")
    NEED(!vkp_job_sums_in_order(job), "a sum that may be taken in any order")
    return kernel->lack(scheduler, job);
}

static bool is_wanted(const vkp_scheduler *scheduler, const vkp_choice *choice, const vkp_job *job) {
    const char *named = scheduler->request->kernel;
    return named ? strcmp(named, choice->kernel->name) == 0 : !choice->suits || choice->suits(scheduler, job);
}

/* Says what keeps each fast kernel, or the one that was named, from a job. */
static void explain(const vkp_scheduler *scheduler, const vkp_chooser *chooser, const vkp_job *job, char *reason) {
    const char *named = scheduler->request->kernel;
    vkp_text text = vkp_text_start(reason, VKP_REASON_SIZE);
    for (const vkp_choice *choice = chooser->choices; choice->kernel; choice++) {
        const char *name = choice->kernel->name, *lack = lack_of(scheduler, choice->kernel, job);
        if (!strstr(reason, name) && (!named || strcmp(named, name) == 0)) {
            vkp_text_add(&text, "%s%s %s%s", reason[0] ? "; " : "", name, lack ? "needs " : "would be slower",
                         lack ? lack : "");
        }
    }
    if (!reason[0]) {
        vkp_text_add(&text, named ? "it is no kernel for this %s" : "there is no fast kernel for this %s",
                     vkp_family_of(scheduler->op)->name);
    }
}

bool vkp_run_job(vkp_scheduler *scheduler, const vkp_job *given) {
    vkp_stage stage;
    const vkp_job job = vkp_restate(scheduler, given, &stage);
    const vkp_chooser *chooser = chooser_of(&job);
    vkp_schedule_summary *summary = &scheduler->summary;
    /* Only the kernel that runs needs its assumptions to hold. */
    bool unheeded = false;
    vkp_scheduler asking = *scheduler;
    asking.misses_tier = &unheeded;
    for (const vkp_choice *choice = chooser->choices; choice->kernel; choice++) {
        if (is_wanted(&asking, choice, &job) && !lack_of(&asking, choice->kernel, &job)) {
            (void)choice->kernel->lack(scheduler, &job);
            summary->kernel = summary->job_kernels[summary->job_count++] = choice->kernel->name;
            choice->kernel->emit(scheduler, &job);
            return true;
        }
    }
    if (job.fused) {
        return false;
    }
    if (!summary->generic_reason[0]) {
        explain(&asking, chooser, &job, summary->generic_reason);
    }
    summary->job_kernels[summary->job_count++] = GENERIC_KERNEL;
    chooser->generic(scheduler, &job);
    return true;
}
