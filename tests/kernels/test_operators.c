/* A random trial of each operator, type and layout. */
#include "support/draw.h"
#include "support/fill.h"
#include "support/rig.h"

#define MOST_FAILURES 12

static bool check_trial(const vkp_rig *rig, uint64_t number) {
    vkp_trial trial = vkp_draw_trial(number);
    vkp_trial_fill(&trial, FILL_VARIED, number);
    const bool passed = vkp_rig_check_chosen(rig, &trial);
    vkp_trial_free(&trial);
    return passed;
}

static void every_kind_matches_the_reference(void **state) {
    const vkp_settings settings = vkp_settings_read();
    vkp_rng numbers = vkp_draw_numbers("operators");
    const uint64_t first = settings.trial != 0 ? settings.trial : vkp_draw_number(&numbers);
    const int count = settings.trial != 0 ? 1 : vkp_draw_kinds() * settings.scale;
    int failures = 0;
    for (int i = 0; i < count && failures < MOST_FAILURES; i++) {
        failures += vkp_is_own_share((uint64_t)i) && !check_trial(*state, first + (uint64_t)i);
    }
    assert_int_equal(failures, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {RIG_TEST(every_kind_matches_the_reference)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
