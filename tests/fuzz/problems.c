/* The three ways to state a problem: a problem string, a Darknet .cfg file and a case.txt. */
#include "formats/case_file.h"
#include "target.h"

static void require_round_trip(const vkp_problem *problem) {
    char text[VKP_PROBLEM_TEXT_SIZE], again[VKP_PROBLEM_TEXT_SIZE];
    vkp_problem parsed;
    REQUIRE(vkp_problem_print(problem, text, sizeof text) < sizeof text);
    REQUIRE(vkp_problem_parse(text, &parsed, NULL) == VKP_OK);
    (void)vkp_problem_print(&parsed, again, sizeof again);
    REQUIRE(strcmp(text, again) == 0);
    (void)vkp_problem_needs(problem, VKP_TYPE_NONE, &(vkp_problem_inputs){0}, NULL);
    for (int32_t rank = 0; rank <= VKP_MAX_RANK; rank++) {
        bool lacks = true;
        REQUIRE(vkp_problem_lacks_batch(problem, rank, &lacks, NULL) == VKP_OK || (rank == 3 && !lacks));
    }
}

static void check_warning(void *user, const char *message) {
    (void)user;
    REQUIRE(strlen(message) > 0);
}

static void read_cfg(const char *text, size_t size) {
    const uint32_t count = vkp_cfg_section_count(text, size);
    vkp_problem problem;
    if (vkp_problem_parse_cfg(text, size, count / 2, check_warning, NULL, &problem, NULL) == VKP_OK) {
        require_round_trip(&problem);
    }
    REQUIRE(vkp_problem_parse_cfg(text, size, count, NULL, NULL, &problem, NULL) != VKP_OK);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_cfg((const char *)data, size);

    const byte_string string = copy_of(data, size);
    vkp_problem problem;
    vkp_error error;
    if (vkp_problem_parse(string.data, &problem, &error) == VKP_OK) {
        require_round_trip(&problem);
    } else {
        REQUIRE(strlen(error.message) > 0);
    }
    free(string.data);

    char *text = text_of(data, size);
    case_file parsed;
    failure why;
    if (text && case_file_parse(text, &parsed, &why)) {
        require_round_trip(&parsed.problem);
    } else if (text) {
        require_refusal(&why);
    }
    free(text);
    return 0;
}
