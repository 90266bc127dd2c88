/* The problem that every consumer pools, and its answer. */
#ifndef CONSUMER_PROBLEM_H
#define CONSUMER_PROBLEM_H

#include <vkpool/vkpool.h>

VKP_BEGIN_DECLARATIONS

enum { PROBLEM_INPUTS = 16, PROBLEM_OUTPUTS = 4 };

/* These end the program if they fail. */
void problem_require(bool condition, const char *complaint);
void problem_check(vkp_status status, const vkp_error *error);
void problem_make(vkp_op *op, float input[PROBLEM_INPUTS]);
void problem_verify(const float output[PROBLEM_OUTPUTS]);

VKP_END_DECLARATIONS

#endif
