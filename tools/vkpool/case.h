/* Conformance cases: folders of a case.txt, the inputs and the expected results. docs/conformance.md defines them. */
#ifndef VKP_COMMAND_CASE_H
#define VKP_COMMAND_CASE_H

#include "case_folder.h"
#include "formats/case_file.h"

typedef struct test_case {
    const char *folder;
    case_file stated;
    job work;
    role_arrays bounds; /* Of the sums for which the case states no tolerance. */
    bool readable;      /* Its files could be read, so a failure is the operator's verdict and not a broken case. */
} test_case;

/* Reads all but the expected results, and builds the job. `checks` says that case_check will follow. Free the case
 * also after a failure. */
bool case_load(const char *folder, bool checks, test_case *loaded, failure *why);
void case_free(test_case *loaded);

/* Call it between loading and running a case that is to be checked. */
bool case_find_bounds(test_case *loaded, failure *why);

/* Compares the results with every expected file, and says in `errors` how near each came. Where there is no file,
 * `fallback` stands in for it; if that is null, the first result must have one. */
bool case_check(const test_case *ran, const role_arrays *fallback, short_text *errors, failure *why);

/* Writes the results into a folder, all or none. */
bool case_save(const test_case *ran, const char *folder, failure *why);

#endif
