/* Spreading a loop over the machine's processors. */
#ifndef VKP_COMMAND_PARALLEL_H
#define VKP_COMMAND_PARALLEL_H

#include "common/failure.h"

typedef bool (*piece_function)(void *user, size_t piece, failure *why);

/* Calls `function` for each piece below `count`, in any order and on any thread, until one fails. */
bool parallel_for(size_t count, piece_function function, void *user, failure *why);

#endif
