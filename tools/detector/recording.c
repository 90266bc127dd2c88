#include "recording.h"

void recording_reset(recording *into) {
    CHECKED(vkResetDescriptorPool, into->host->device, into->sets, 0);
    into->timed = 0;
    vkp_error error;
    if (into->profiler) {
        check(vkp_cmd_reset_profiler(into->commands, into->profiler, &error), &error);
    }
}

void note_timed(recording *into) {
    into->depths[into->timed++] = into->depth;
}

/* A profiler's scope is a debug label too. */
uint32_t scope_begin(recording *into, const char *name) {
    uint32_t scope = 0;
    vkp_error error;
    if (into->profiler) {
        check(vkp_cmd_begin_scope(into->commands, into->profiler, name, &scope, &error), &error);
        note_timed(into);
    } else {
        gpu_begin_label(into->host, into->commands, name);
    }
    into->depth++;
    return scope;
}

void scope_end(recording *into, uint32_t scope) {
    vkp_error error;
    if (into->profiler) {
        check(vkp_cmd_end_scope(into->commands, into->profiler, scope, &error), &error);
    } else {
        gpu_end_label(into->host, into->commands);
    }
    into->depth--;
}

void compute_barrier(const recording *into) {
    memory_barrier(into->commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
                   VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
}
