/* The names in a case's folder. Each must have its place, since a file that is not read proves nothing. */
#ifndef VKP_COMMAND_CASE_FOLDER_H
#define VKP_COMMAND_CASE_FOLDER_H

#include "job.h"

#define CASE_FILE_NAME "case.txt"
#define EXPECTED_PREFIX "expected_"
#define INITIAL_PREFIX "initial_"

/* Such as "expected_grad_input0.npy". */
short_text case_file_name(const char *prefix, vkp_role role, const vkp_problem_inputs *needs);

/* Whether a file of this name makes its folder a case, or an attempt at one. */
bool case_is_marked_by(const char *name);

/* Refuses a file that looks like data and that the case does not use, and warns of any other. `built` is null if the
 * operator refused the case; any name of the format then has its place. Without `checks`, the results and the expected
 * files may have any names. It marks the case's files as inputs. */
bool case_check_names(const char *folder, const job *built, bool checks, failure *why);

#endif
