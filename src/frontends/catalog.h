/* All the operators. */
#ifndef VKP_FRONTENDS_CATALOG_H
#define VKP_FRONTENDS_CATALOG_H

#include "frontends/frontend.h"
#include "frontends/words.h"

/* Errors: VKP_ERROR_UNKNOWN_OPERATOR. */
vkp_status vkp_find_operator(vkp_word name, const vkp_operator **entry, vkp_error *error);

#endif
