#include "operation.h"

operation operation_create(const gpu *host, const vkp_plan_desc *desc, uint32_t runs) {
    operation step = {0};
    vkp_error error;
    check(vkp_plan_create(host->context, desc, &step.plan, &error), &error);
    for (int slot = 0; slot < FRAMES_IN_FLIGHT; slot++) {
        for (uint32_t run = 0; run < runs; run++) {
            check(vkp_binding_create(step.plan, &step.bindings[slot][run], &error), &error);
        }
    }
    return step;
}

void operation_destroy(const operation *step) {
    for (int slot = 0; slot < FRAMES_IN_FLIGHT; slot++) {
        for (int run = 0; run < MOST_RUNS; run++) {
            vkp_binding_destroy(step->bindings[slot][run]);
        }
    }
    vkp_plan_destroy(step->plan);
}

/* An update allocates nothing and compiles nothing, so each frame simply states its memory and its size again. */
static void update_and_run(const recording *into, vkp_binding *binding, const vkp_binding_desc *memory,
                           const vkp_run_options *options) {
    vkp_error error;
    check(vkp_binding_update(binding, memory, &error), &error);
    check(vkp_cmd_run(into->commands, binding, options, &error), &error);
}

void operation_record(recording *into, const operation *step, const vkp_binding_desc *memory,
                      const uint32_t *live_count) {
    const vkp_run_options options = {.profiler = into->profiler, .live_count = live_count};
    update_and_run(into, step->bindings[into->slot][0], memory, &options);
    note_timed(into);
    compute_barrier(into);
}

void operation_record_part(const recording *into, const operation *step, uint32_t run, const vkp_binding_desc *memory) {
    update_and_run(into, step->bindings[into->slot][run], memory, NULL);
}
