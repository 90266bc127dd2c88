#include <string.h>

#include "core/fixture.h"
#include "core/text.h"

static void collect(void *user, const char *message) {
    vkp_text_add(user, "%s\n", message);
}

static void expect_section(const char *cfg, uint32_t section, const char *expected, const char *expected_warnings) {
    char warnings[1024];
    vkp_text collected = vkp_text_start(warnings, sizeof warnings);
    vkp_problem problem;
    assert_int_equal(vkp_problem_parse_cfg(cfg, strlen(cfg), section, collect, &collected, &problem, NULL), VKP_OK);
    char text[VKP_PROBLEM_TEXT_SIZE];
    vkp_problem_print(&problem, text, sizeof text);
    assert_string_equal(text, expected);
    assert_string_equal(warnings, expected_warnings);
}

static void sections_are_found_among_others(void **state) {
    (void)state;
    const char *cfg = "[net]\nsize=9\n[max]\nsize=2\n[convolutional]\nstride=5\n[local_avg]\nstride=3\n[avg]";
    assert_int_equal(vkp_cfg_section_count(cfg, strlen(cfg)), 3);
    expect_section(cfg, 0, "darknet.maxpool size=2", "");
    expect_section(cfg, 1, "darknet.local_avgpool stride=3", "");
    expect_section(cfg, 2, "darknet.avgpool", "");

    vkp_problem problem;
    assert_refused(vkp_problem_parse_cfg(cfg, strlen(cfg), 3, NULL, NULL, &problem, &error),
                   VKP_ERROR_UNKNOWN_OPERATOR);
    assert_refused(vkp_problem_parse_cfg("[MaxPool]", 9, 0, NULL, NULL, &problem, &error), VKP_ERROR_UNKNOWN_OPERATOR);
    assert_refused(vkp_problem_parse_cfg("[max]", 4, 0, NULL, NULL, &problem, &error), VKP_ERROR_UNKNOWN_OPERATOR);
}

static void values_are_read_as_darknet_does(void **state) {
    (void)state;
    expect_section(
        "\xef\xbb\xbf [ max pool ]\r\n#size=7\r\n;size=8\r\n\r\n\ts ize = 1 3#note\r\nstride=2.9\r\npadding=x", 0,
        "darknet.maxpool stride=2 size=13 padding=0", "");
    const char *huge = "[max]\nsize=99999999999";
    vkp_problem problem;
    assert_refused(vkp_problem_parse_cfg(huge, strlen(huge), 0, NULL, NULL, &problem, &error), VKP_ERROR_KEY_VALUE);
}

static void unused_keys_are_warnings(void **state) {
    (void)state;
    expect_section("[maxpool]\nsize=2\nsize=3\npad=1\nStride=2\ntrain=1\nstride=\n", 0, "darknet.maxpool size=2",
                   "line 3: 'size' is ignored: it is repeated, and the first value counts\n"
                   "line 4: 'pad' is ignored: it is no key of this section, and is not 'padding'\n"
                   "line 5: 'Stride' is ignored: it is no key of this section\n"
                   "line 6: 'train' is ignored: it is no key of this section\n"
                   "line 7: 'stride' is ignored: it has no value\n");
    expect_section("[local_avgpool]\nantialiasing=1", 0, "darknet.local_avgpool",
                   "line 2: 'antialiasing' is ignored: it is no key of this section\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sections_are_found_among_others),
        cmocka_unit_test(values_are_read_as_darknet_does),
        cmocka_unit_test(unused_keys_are_warnings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
