/* All the operators. */
#ifndef VKP_FRONTENDS_CATALOG_H
#define VKP_FRONTENDS_CATALOG_H

#include "frontends/frontend.h"
#include "frontends/words.h"

/* Errors: VKP_ERROR_UNKNOWN_OPERATOR. */
vkp_status vkp_find_operator(vkp_word name, const vkp_operator **entry, vkp_error *error);

/* The name that states so many spatial axes, or for 0 the plain one; null past the last. */
const char *vkp_operator_name(const vkp_operator *entry, int32_t axes);

/* The reverse; -1 for a name that is not the operator's. */
int32_t vkp_named_axes(const vkp_operator *entry, vkp_word name);

#endif
