/* A job's result as a picture to look at. */
#ifndef VKP_COMMAND_PICTURE_H
#define VKP_COMMAND_PICTURE_H

#include "job.h"

/* Writes a PNG. The values of a `photograph` are kept as pixels; others are fitted to a grey scale. */
bool picture_write(FILE *stream, const job *ran, bool photograph, failure *why);

#endif
