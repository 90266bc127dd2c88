/* vkpool run: one case, or one problem on the user's files. */
#include "case.h"
#include "commands.h"

static bool run_on_device(const options *given, job *work, failure *why) {
    runner device;
    bool done = runner_open(&device, given, why);
    device.shows_progress = true;
    done = done && runner_begin_capture(&device, why) && job_run(work, &device, why) &&
           job_check_kernel(work, &device, why) && runner_end_capture(&device, why);
    return runner_close(&device, done, why);
}

static bool run_case(const options *given, failure *why) {
    for (option which = OPTION_INPUT; which < OPTION_CASE; which++)
        if (option_value(given, which))
            return REFUSE(why, "%s cannot go with --case, which has its own files", option_name(which));
    if (given->word_count > 0)
        return REFUSE(why, "'%.80s' cannot go with --case, which states its own problem", given->words[0]);
    if (!option_value(given, OPTION_OUT))
        return REFUSE(why, "--case needs --out FOLDER for its results");
    test_case tested;
    const bool done = case_load(option_value(given, OPTION_CASE), &tested, why) &&
                      run_on_device(given, &tested.work, why) &&
                      case_save(&tested, option_value(given, OPTION_OUT), why);
    roles_free(&tested.work.arrays);
    return done;
}

bool command_run(const options *given, failure *why) {
    return option_value(given, OPTION_CASE) ? run_case(given, why) : REFUSE(why, "run needs --case FOLDER");
}
