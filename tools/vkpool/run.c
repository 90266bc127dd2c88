/* vkpool run: one case, or one problem on the user's files. */
#include "case.h"
#include "commands.h"
#include "common/files.h"
#include "formats/kept_csv.h"
#include "formats/npy.h"
#include "picture/picture.h"
#include "progress.h"
#include "user_boxes.h"
#include "user_inputs.h"
#include "user_problem.h"

static bool run_on_device(const options *given, job *work, failure *why) {
    runner device;
    bool done = runner_open(&device, given, why);
    device.shows_progress = true;
    done = done && runner_begin_capture(&device, why) && job_run(work, &device, why) &&
           job_check_kernel(work, &device, why) && runner_end_capture(&device, why);
    if (done) {
        job_warn_of_overflow(work);
    }
    return runner_close(&device, done, why);
}

static bool run_case(const options *given, failure *why) {
    for (option which = OPTION_INPUT; which < OPTION_CASE; which++) {
        if (option_value(given, which)) {
            return REFUSE(why, "%s cannot go with --case, which has its own files", option_name(which));
        }
    }
    if (given->word_count > 0) {
        return REFUSE(why, "'%.80s' cannot go with --case, which states its own problem", given->words[0]);
    }
    if (!option_value(given, OPTION_OUT)) {
        return REFUSE(why, "--case needs --out FOLDER for its results");
    }
    test_case tested;
    const bool done = case_load(option_value(given, OPTION_CASE), false, &tested, why) &&
                      run_on_device(given, &tested.work, why) &&
                      case_save(&tested, option_value(given, OPTION_OUT), why);
    case_free(&tested);
    return done;
}

static bool check_outputs(const options *given, job *work, failure *why) {
    if (!job_find_needs(work, VKP_TYPE_NONE, why)) {
        return false;
    }
    const bool suppresses = job_suppresses(work);
    if (option_value(given, OPTION_OUT)) {
        return REFUSE(why, "--out goes with --case; did you mean --output?");
    }
    if (!option_value(given, OPTION_OUTPUT)) {
        return REFUSE(why, "run needs --output FILE.npy or --output FILE.png%s",
                      suppresses ? " or --output FILE.csv" : "");
    }
    for (const char *const *path = given->values[OPTION_OUTPUT]; *path; path++) {
        if (!path_has_suffix(*path, ".npy") && !path_has_suffix(*path, ".png") &&
            !(suppresses && path_has_suffix(*path, ".csv")) && system_path_kind(*path) != PATH_SPECIAL) {
            return REFUSE(why, "the output %s must end in %s.npy or .png", *path, suppresses ? ".csv, " : "");
        }
        if (suppresses && path_has_suffix(*path, ".png") && !option_value(given, OPTION_INPUT)) {
            return REFUSE(why, "the output %s needs a picture to draw on: add --input FILE", *path);
        }
    }
    return true;
}

static bool save_result(output_set *outputs, const char *path, const job *work, bool photograph, failure *why) {
    const array *arrays = work->arrays.of;
    if (!path_has_suffix(path, ".png") && !path_has_suffix(path, ".csv")) {
        return npy_save(outputs, path, &arrays[job_suppresses(work) ? VKP_KEPT_BOXES : VKP_OUTPUT], why);
    }
    FILE *stream = outputs_open(outputs, path, why);
    if (stream && path_has_suffix(path, ".csv")) {
        kept_csv_write(stream, &arrays[VKP_KEPT_BOXES], &arrays[VKP_KEPT_SCORES], &arrays[VKP_KEPT_CLASSES],
                       &arrays[VKP_INDICES]);
        return true;
    }
    return stream && picture_write(stream, work, photograph, why);
}

static bool save_results(const options *given, const job *work, bool photograph, failure *why) {
    const char *indices = option_value(given, OPTION_OUTPUT_INDICES);
    output_set outputs = {0};
    progress_show("writing", 0);
    bool written = !indices || npy_save(&outputs, indices, &work->arrays.of[VKP_INDICES], why);
    for (const char *const *path = given->values[OPTION_OUTPUT]; written && *path; path++) {
        written = save_result(&outputs, *path, work, photograph, why);
    }
    return outputs_finish(&outputs, written, why);
}

static bool run_files(const options *given, job *work, failure *why) {
    bool photograph = false;
    if (!user_problem_read(given, &work->problem, why) || !check_outputs(given, work, why) ||
        !user_inputs_read(given, work, &photograph, why) || !job_build(work, why)) {
        return false;
    }
    if (option_value(given, OPTION_OUTPUT_INDICES) && !job_writes(work, VKP_INDICES)) {
        return REFUSE(why, "--output-indices needs a maximum with return_indices=1, or with train=1 for Darknet");
    }
    if (job_suppresses(work) && !job_writes(work, VKP_KEPT_BOXES)) {
        return REFUSE(why, "--output holds the kept boxes, so return_boxes must be 1");
    }
    user_boxes_warn_of_bad(work);
    return run_on_device(given, work, why) && save_results(given, work, photograph, why);
}

bool command_run(const options *given, failure *why) {
    if (option_value(given, OPTION_CASE)) {
        return run_case(given, why);
    }
    job work = {0};
    const bool done = run_files(given, &work, why);
    roles_free(&work.arrays);
    return done;
}
