/* Walks the kernel list: each entry is forced on random trials until it has served its quota. The argument names the
 * conditions. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/draw.h"
#include "support/fill.h"
#include "support/rig.h"

#define MOST_KERNELS 128
#define MOST_FAILURES 4
/* A kernel that serves less than one trial in this many is barely tested: the sketches must learn its class. */
#define DRAWS_PER_TRIAL 1500

typedef struct profile {
    const char *name;
    vkp_context_desc context;
    int quota;
    vkp_fill fill;
    bool splits;      /* Only trials whose size suits the capped range are taken. */
    const char *only; /* The one kernel to test; null for all. */
} profile;

typedef struct kernel_test {
    const profile *profile;
    const char *kernel;
} kernel_test;

static bool repeats_itself(const vkp_rig *rig, const vkp_plan *plan, const vkp_trial *trial) {
    vkp_trial runs[2];
    for (int i = 0; i < 2; i++) {
        runs[i] = vkp_trial_copy(trial);
        vkp_rig_run(rig, plan, &runs[i]);
    }
    const bool same = vkp_trial_equals(&runs[0], &runs[1]);
    if (!same) {
        (void)fprintf(stderr, "two runs of kernel %s gave different bits\n", vkp_plan_get_info(plan)->kernel);
        vkp_trial_print(trial);
    }
    vkp_trial_free(&runs[0]);
    vkp_trial_free(&runs[1]);
    return same;
}

static bool check_trial(const vkp_rig *rig, const vkp_plan *plan, vkp_trial *trial, vkp_fill fill) {
    vkp_trial_fill(trial, fill, trial->number);
    vkp_expectation expectation = vkp_expectation_make(trial);
    const bool passed =
        vkp_rig_check(rig, plan, &expectation) && (expectation.exact || repeats_itself(rig, plan, trial));
    vkp_expectation_free(&expectation);
    vkp_trial_free(trial);
    return passed;
}

/* At most a few ranges long, which keeps the number of passes modest. */
static bool suits_splitting(const vkp_trial *trial, uint32_t range, uint32_t least) {
    uint64_t longest = 0;
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        const vkp_tensor tensor = vkp_op_tensor(&trial->op, (vkp_role)role);
        const uint64_t bytes =
            vkp_op_access(&trial->op, (vkp_role)role) != VKP_ACCESS_NONE ? vkp_tensor_bytes(&tensor) : 0;
        longest = bytes > longest ? bytes : longest;
    }
    return longest > least && longest < 12 * (uint64_t)range;
}

static void kernel_matches_the_reference(void **state) {
    const kernel_test *wanted = *state;
    const profile *conditions = wanted->profile;
    const vkp_settings settings = vkp_settings_read();
    const int quota = settings.trial != 0 ? 1 : conditions->quota * settings.scale;
    const int draws = settings.trial != 0 ? 1 : quota * DRAWS_PER_TRIAL;
    vkp_rig *rig = vkp_rig_open(&conditions->context);
    vkp_rng numbers = vkp_draw_numbers(conditions->name);
    int served = 0;
    int failures = 0;
    for (int i = 0; i < draws && served < quota && failures < MOST_FAILURES; i++) {
        vkp_trial trial = vkp_draw_trial(settings.trial != 0 ? settings.trial : vkp_draw_number(&numbers));
        /* A kernel that never splits gets smaller trials in the end. */
        const uint32_t range = conditions->context.caps.max_range;
        const bool suits = !conditions->splits || suits_splitting(&trial, range, range >> 2 * (4 * i / draws));
        vkp_plan *plan = suits ? vkp_rig_plan(rig, &trial, wanted->kernel) : NULL;
        if (plan != NULL) {
            served++;
            failures += !check_trial(rig, plan, &trial, conditions->fill);
            vkp_plan_destroy(plan);
        }
    }
    vkp_rig_close(rig);
    assert_int_equal(failures, 0);
    if (served < quota && settings.trial == 0) {
        vkp_test_fail("%s served %d of %d trials, and its quota is %d", wanted->kernel, served, draws, quota);
    }
}

static int run_profile(const profile *conditions) {
    kernel_test states[MOST_KERNELS];
    struct CMUnitTest tests[MOST_KERNELS];
    size_t count = 0;
    for (uint32_t index = 0; vkp_kernel_name(index) != NULL; index++) {
        const char *kernel = vkp_kernel_name(index);
        assert_true(index < MOST_KERNELS);
        const bool suits = conditions->only == NULL || strcmp(kernel, conditions->only) == 0;
        if (suits && strstr(kernel, vkp_settings_read().kernel) != NULL) {
            states[count] = (kernel_test){conditions, kernel};
            tests[count] = (struct CMUnitTest){kernel, kernel_matches_the_reference, NULL, NULL, &states[count]};
            count++;
        }
    }
    if (count == 0) {
        (void)fprintf(stderr, "no kernel's name holds VKP_TEST_KERNEL\n");
        return EXIT_FAILURE;
    }
    return _cmocka_run_group_tests(conditions->name, tests, count, NULL, NULL);
}

int main(int argc, char **argv) {
    const profile profiles[] = {
        {"native", {0}, 1, FILL_VARIED, false},
        {"large_gpu", {.caps.cores = 128}, 2, FILL_VARIED, false},
        {"one_core", {.caps.cores = 1}, 3, FILL_VARIED, false},
        {"minimum", {.caps = vkp_minimum_limits()}, 2, FILL_VARIED, false},
        /* Grids are folded, and tensors cut in pieces. */
        {"split", {.caps = {.max_range = 32768, .max_groups = 64, .cores = 1}}, 2, FILL_VARIED, true},
        /* Even folded grids are cut in pieces, which the fast kernels leave to the generic one. */
        {"tiny", {.caps = {.max_range = 4096, .max_groups = 2}}, 16, FILL_VARIED, true, "generic"},
        {"assisted", {.validation = VKP_VALIDATE_GPU_ASSISTED}, 1, FILL_BAD, false},
    };
    for (int i = 0; i < COUNT(profiles); i++) {
        if (argc == 2 && strcmp(argv[1], profiles[i].name) == 0) {
            return run_profile(&profiles[i]);
        }
    }
    (void)fprintf(stderr, "usage: test_kernels native|large_gpu|one_core|minimum|split|tiny|assisted\n");
    return EXIT_FAILURE;
}
