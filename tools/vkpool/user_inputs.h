/* The files that a command line names, as the arrays that the operator takes. */
#ifndef VKP_COMMAND_USER_INPUTS_H
#define VKP_COMMAND_USER_INPUTS_H

#include "job.h"

/* Fills in the job's needs and arrays, from its problem. `photograph` says that the input is a PNG or JPEG. */
bool user_inputs_read(const options *given, job *work, bool *photograph, failure *why);

#endif
