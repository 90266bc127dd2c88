/* Conformance cases: folders of a case.txt, the inputs and the expected results. docs/conformance.md defines them. */
#ifndef VKP_COMMAND_CASE_H
#define VKP_COMMAND_CASE_H

#include "formats/case_file.h"
#include "job.h"

#define CASE_FILE_NAME "case.txt"

/* The caller frees `work.arrays`, also after a failure. */
typedef struct test_case {
    const char *folder;
    case_file stated;
    job work;
    bool readable; /* Its files could be read, so a failure is the operator's verdict and not a broken case. */
} test_case;

/* Reads all but the expected results, and builds the job. */
bool case_load(const char *folder, test_case *loaded, failure *why);

/* Compares the results with every expected file. */
bool case_check(const test_case *ran, failure *why);

/* Writes the results into a folder, all or none. */
bool case_save(const test_case *ran, const char *folder, failure *why);

#endif
