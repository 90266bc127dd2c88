/* A list of numbers as text: one on each line, perhaps under a heading; or a named column of a table. */
#ifndef VKP_COMMAND_NUMBER_LIST_H
#define VKP_COMMAND_NUMBER_LIST_H

#include "formats/array.h"

/* Gives f64 values, which the caller frees, also after a failure. The text is cut in place. */
bool number_list_parse(char *text, bool of_classes, array *values, failure *why);

#endif
