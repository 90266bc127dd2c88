/* A user's file of boxes, as the arrays that the operator takes. */
#ifndef VKP_COMMAND_USER_BOXES_H
#define VKP_COMMAND_USER_BOXES_H

#include "job.h"

/* The job has its needs and its maps. `form_text` is the value of --box-form, or null. */
bool user_boxes_read(const char *path, const char *form_text, job *work, failure *why);

/* Bad boxes are no error, but a user who gets zeros should hear why. */
void user_boxes_warn_of_bad(const job *built);

#endif
