/* A case's case.txt: `key = value` lines that state a problem, its tolerances and whether it must be refused. */
#ifndef VKP_COMMAND_CASE_FILE_H
#define VKP_COMMAND_CASE_FILE_H

#include <vkpool/problem.h>

#include "compare.h"

typedef struct case_file {
    vkp_problem problem;
    failure bad_value; /* The first value that the operator refused; its status is STATUS_DONE if there is none. */
    bool expects_error;
    tolerance forward, backward;
    bool states_forward, states_backward; /* Whether a key gives that pass a tolerance, be it 0. */
} case_file;

/* Fails only if the text is no case: a bad line, or an unknown operator or key. The text is cut in place. */
bool case_file_parse(char *text, case_file *parsed, failure *why);

#endif
