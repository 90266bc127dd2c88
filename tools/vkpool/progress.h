/* A line on a terminal that says what a long run is doing. It appears after half a second, and only if standard error
 * is a terminal. Any thread may call these. */
#ifndef VKP_COMMAND_PROGRESS_H
#define VKP_COMMAND_PROGRESS_H

#include "common/failure.h"

/* `stage` is a static string. With 0 steps only the time is shown. */
void progress_show(const char *stage, size_t steps);
void progress_step(void);

/* Erases the line until the next progress_show or progress_step, so that something else can be printed. */
void progress_hide(void);

/* Hides the line, and prints to standard error. */
void print_warning(const char *format, ...) PRINTF_LIKE(1);

#endif
