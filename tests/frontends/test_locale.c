#include <locale.h>

#include "core/fixture.h"

static void a_decimal_comma_changes_nothing(void **state) {
    (void)state;
    assert_non_null(setlocale(LC_NUMERIC, "comma"));
    assert_string_equal(localeconv()->decimal_point, ",");
    const char *text = "torchvision.multiscale_roi_align output_size=7 scales=0.25,0.125 sampling_ratio=2";
    vkp_problem problem;
    char printed[VKP_PROBLEM_TEXT_SIZE];
    assert_int_equal(vkp_problem_parse(text, &problem, NULL), VKP_OK);
    vkp_problem_print(&problem, printed, sizeof printed);
    assert_string_equal(printed, text);
    assert_non_null(setlocale(LC_NUMERIC, "C"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_decimal_comma_changes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
