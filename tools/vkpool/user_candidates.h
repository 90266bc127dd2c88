/* The files of `vkpool run` for an operator that suppresses boxes. */
#ifndef VKP_COMMAND_USER_CANDIDATES_H
#define VKP_COMMAND_USER_CANDIDATES_H

#include "job.h"
#include "options.h"

/* Reads the boxes, scores and classes. A picture to draw on is in the job already, as its input. */
bool user_candidates_read(const options *given, job *work, failure *why);

#endif
