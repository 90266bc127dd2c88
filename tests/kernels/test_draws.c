/* The random trials must reach everything that the library offers, or the device tests would pass without testing it.
 */
#include <stdio.h>
#include <string.h>

#include "support/draw.h"

/* Keys that no sketch states, because no value of theirs reaches a kernel. */
static bool is_inert(const char *key) {
    return strcmp(key, "maxpool_zero_nonmax") == 0;
}

/* Keys and choices that belong to some types only. */
static bool applies(const char *word, vkp_type type) {
    if (strcmp(word, " fixed_point_position=") == 0) {
        return type == VKP_I8 || type == VKP_I16;
    }
    return strcmp(word, " pool_type=l2") != 0 || vkp_type_is_float(type);
}

typedef struct sample {
    char problems[TRIALS_OF_A_KIND][VKP_PROBLEM_TEXT_SIZE];
    vkp_type type;
} sample;

static void require_word(const sample *trials, const char *key, const char *value) {
    char word[128];
    (void)snprintf(word, sizeof word, " %s=%s", key, value);
    for (int i = 0; i < TRIALS_OF_A_KIND; i++) {
        if (strstr(trials->problems[i], word) != NULL) {
            return;
        }
    }
    if (applies(word, trials->type)) {
        vkp_test_fail("no %s trial like '%s' has%s", vkp_type_name(trials->type), trials->problems[0], word);
    }
}

static void require_options(const sample *trials, const vkp_operator_info *info) {
    for (uint32_t index = 0; vkp_operator_key_at(info, index) != NULL; index++) {
        const vkp_key_info *key = vkp_operator_key_at(info, index);
        if (key->type == VKP_KEY_BOOLEAN) {
            require_word(trials, key->name, "0");
            require_word(trials, key->name, "1");
        } else if (!is_inert(key->name)) {
            require_word(trials, key->name, "");
        }
        for (int i = 0; key->choices != NULL && key->choices[i] != NULL; i++) {
            require_word(trials, key->name, key->choices[i]);
        }
    }
}

static const vkp_operator_info *operator_of(const char *text) {
    vkp_problem problem;
    EXPECT_OK(vkp_problem_parse(text, &problem, &error));
    return vkp_problem_operator(&problem);
}

static void each_option_is_drawn_in_each_type_and_layout(void **state) {
    (void)state;
    static sample trials;
    const uint64_t kinds = (uint64_t)vkp_draw_kinds();
    for (uint64_t kind = 1; kind <= kinds; kind++) {
        int backward = 0;
        for (uint64_t i = 0; i < TRIALS_OF_A_KIND; i++) {
            const vkp_trial trial = vkp_draw_trial(kind + i * kinds);
            memcpy(trials.problems[i], trial.problem, sizeof trial.problem);
            trials.type = vkp_op_tensor(&trial.op, VKP_INPUT).type;
            backward += vkp_trial_description(&trial)->backward;
        }
        const vkp_operator_info *info = operator_of(trials.problems[0]);
        require_options(&trials, info);
        assert_int_equal(backward > 0, info->has_backward && vkp_type_is_float(trials.type));
    }
}

static void each_operator_is_drawn(void **state) {
    (void)state;
    for (uint32_t index = 0; vkp_operator_at(index) != NULL; index++) {
        bool found = false;
        for (int kind = 1; kind <= vkp_draw_kinds() && !found; kind++) {
            const vkp_trial trial = vkp_draw_trial((uint64_t)kind);
            found = operator_of(trial.problem) == vkp_operator_at(index);
        }
        if (!found) {
            vkp_test_fail("%s has no sketcher", vkp_operator_at(index)->name);
        }
    }
}

static void each_plan_option_is_drawn(void **state) {
    (void)state;
    int regions = 0, resizable = 0, unaligned = 0, counted = 0, empty = 0;
    int from_winners = 0, from_input = 0, accumulating = 0, overwriting = 0;
    for (uint64_t number = 1; number <= 2000; number++) {
        const vkp_trial trial = vkp_draw_trial(number);
        const vkp_description *op = vkp_trial_description(&trial);
        const bool routes = op->backward && op->stages[0].reduction.kind == REDUCE_MAX;
        regions += trial.has_region;
        resizable += trial.resizable;
        unaligned += trial.alignment == 1;
        counted += op->access[VKP_BOX_COUNT] != VKP_ACCESS_NONE;
        empty += vkp_tensor_elements(&op->tensors[VKP_OUTPUT]) == 0;
        from_winners += routes && op->access[VKP_INDICES] == VKP_ACCESS_READ;
        from_input += routes && op->access[VKP_INPUT] == VKP_ACCESS_READ;
        accumulating += op->backward && op->accumulates;
        overwriting += op->backward && !op->accumulates;
    }
    const int counts[] = {regions,      resizable,  unaligned,    counted,    empty,
                          from_winners, from_input, accumulating, overwriting};
    for (int i = 0; i < COUNT(counts); i++) {
        assert_in_range(counts[i], 10, 1000);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_operator_is_drawn),
        cmocka_unit_test(each_option_is_drawn_in_each_type_and_layout),
        cmocka_unit_test(each_plan_option_is_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
