/* Each option of Darknet's, NNAPI's, Arm Compute Library's and clDNN's operators, in each type and layout, on a device.
 * test_draws shows that the trials searched here hold them all. */
#include <stdio.h>
#include <string.h>

#include "support/draw.h"
#include "support/fill.h"
#include "support/rig.h"

typedef struct options_seen {
    char words[2048];
} options_seen;

static bool is_covered_here(const char *problem) {
    const char *const families[] = {"darknet.", "nnapi.", "acl.", "cldnn."};
    for (int i = 0; i < COUNT(families); i++) {
        if (strncmp(problem, families[i], strlen(families[i])) == 0) {
            return strstr(problem, ".nms") == NULL; /* The vectors have each of its kinds. */
        }
    }
    return false;
}

/* An option is a key, with its value if that is one of a few. Returns whether the problem states a new one. */
static bool note_options(options_seen *seen, const char *text) {
    vkp_problem problem;
    EXPECT_OK(vkp_problem_parse(text, &problem, &error));
    const vkp_operator_info *info = vkp_problem_operator(&problem);
    bool fresh = false;
    for (uint32_t index = 0; vkp_operator_key_at(info, index) != NULL; index++) {
        const vkp_key_info *key = vkp_operator_key_at(info, index);
        char word[128];
        const int length = snprintf(word, sizeof word, " %s=", key->name);
        const char *stated = strstr(text, word);
        if (stated == NULL) {
            continue;
        }
        const bool few_values = key->type == VKP_KEY_BOOLEAN || key->choices != NULL;
        (void)snprintf(word, sizeof word, "%.*s;", length + (few_values ? (int)strcspn(stated + length, " ") : 0),
                       stated);
        if (strstr(seen->words, word) == NULL) {
            const size_t used = strlen(seen->words);
            (void)snprintf(seen->words + used, sizeof seen->words - used, "%s", word);
            fresh = true;
        }
    }
    return fresh;
}

static void each_option_matches_the_reference(void **state) {
    const uint64_t kinds = (uint64_t)vkp_draw_kinds();
    int checked = 0, failures = 0;
    for (uint64_t kind = 1; kind <= kinds; kind++) {
        if (!vkp_is_own_share(kind - 1)) {
            continue;
        }
        options_seen seen = {""};
        for (uint64_t number = kind; number < kind + TRIALS_OF_A_KIND * kinds; number += kinds) {
            vkp_trial trial = vkp_draw_trial(number);
            if (!is_covered_here(trial.problem)) {
                break;
            }
            if (note_options(&seen, trial.problem)) {
                vkp_trial_fill(&trial, FILL_VARIED, number);
                failures += !vkp_rig_check_chosen(*state, &trial);
                checked++;
                vkp_trial_free(&trial);
            }
        }
    }
    print_message("%d trials\n", checked);
    assert_int_equal(failures, 0);
    assert_true(checked > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {RIG_TEST(each_option_matches_the_reference)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
