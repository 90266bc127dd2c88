/* The problem that a command line states: a problem string, or a section of a Darknet .cfg file. */
#ifndef VKP_COMMAND_USER_PROBLEM_H
#define VKP_COMMAND_USER_PROBLEM_H

#include <vkpool/problem.h>

#include "options.h"

bool user_problem_read(const options *given, vkp_problem *problem, failure *why);

#endif
