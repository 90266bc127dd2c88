/* The commands. One that fails has put the cause and the exit status in `why`. */
#ifndef VKP_COMMAND_COMMANDS_H
#define VKP_COMMAND_COMMANDS_H

#include "options.h"

bool command_devices(const options *given, failure *why);
bool command_ops(const options *given, failure *why);
bool command_run(const options *given, failure *why);
bool command_conform(const options *given, failure *why);
bool command_bench(const options *given, failure *why);

#endif
