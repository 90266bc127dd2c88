/* The results of conformance cases, and their form as JUnit XML. */
#ifndef VKP_COMMAND_JUNIT_H
#define VKP_COMMAND_JUNIT_H

#include "formats/array.h"

typedef enum verdict { PASSED, FAILED, SKIPPED, VERDICT_COUNT } verdict;

typedef struct case_result {
    char *folder;
    verdict outcome;
    double seconds;
    short_text errors;          /* Of its results, if it passed. A case that was refused has none. */
    char *message, *reproducer; /* Null unless it failed. */
} case_result;

void junit_write(FILE *stream, const char *device, const case_result *results, size_t count);

#endif
