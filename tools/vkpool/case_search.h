/* Finding the cases in and below a folder. */
#ifndef VKP_COMMAND_CASE_SEARCH_H
#define VKP_COMMAND_CASE_SEARCH_H

#include "common/failure.h"

/* Starts zeroed. Free it also after a failure. */
typedef struct folder_list {
    char **paths;
    size_t count;
} folder_list;

/* Adds them in the order of their paths, and marks their files as inputs. A folder without any is refused. */
bool cases_find(const char *folder, folder_list *list, failure *why);
void folder_list_free(folder_list *list);

#endif
