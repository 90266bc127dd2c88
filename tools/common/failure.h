/* Why a tool's step failed, and the exit status that this deserves. Functions that take a `failure` return false, or
 * null, after filling it in. */
#ifndef VKP_TOOLS_FAILURE_H
#define VKP_TOOLS_FAILURE_H

#include <stdbool.h>
#include <stdio.h>

#include <vkpool/error.h>

#ifdef __MINGW32__
#define PRINTF_LIKE(format_index) __attribute__((format(gnu_printf, format_index, (format_index) + 1)))
#else
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#endif

enum { STATUS_DONE = 0, STATUS_FAILED = 1, STATUS_REFUSED = 2 };

typedef struct failure {
    int status;
    vkp_error_id id; /* VKP_ERROR_NONE unless the library reported it. */
    char message[1536];
} failure;

void failure_set(failure *why, int status, const char *format, ...) PRINTF_LIKE(3);
void failure_from_error(failure *why, const vkp_error *error);
void failure_prefix(failure *why, const char *format, ...) PRINTF_LIKE(2);

/* Each is false, so that `return REFUSE(...)` reads as one step. */
#define REFUSE(why, ...) (failure_set(why, STATUS_REFUSED, __VA_ARGS__), false) /* The input is at fault. */
#define FAIL(why, ...) (failure_set(why, STATUS_FAILED, __VA_ARGS__), false)
#define FAIL_WITH(why, error) (failure_from_error(why, error), false)
#define FAIL_WITHIN(why, ...) (failure_prefix(why, __VA_ARGS__), false) /* Says where a failure happened. */

/* Prints one line, in which control characters are shown as \xNN: a user's text cannot steer the terminal. */
void print_line(FILE *stream, const char *format, ...) PRINTF_LIKE(2);

#endif
