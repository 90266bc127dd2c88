/* All the operators, and the keys that they share. */
#ifndef VKP_FRONTENDS_CATALOG_H
#define VKP_FRONTENDS_CATALOG_H

#include "frontends/frontend.h"
#include "frontends/words.h"

/* Errors: VKP_ERROR_UNKNOWN_OPERATOR. */
vkp_status vkp_find_operator(vkp_word name, const vkp_operator **entry, vkp_error *error);

/* An operator's own keys, then the shared ones, then null. */
const vkp_key *vkp_key_at(const vkp_operator *entry, size_t index);

/* Errors: VKP_ERROR_UNKNOWN_KEY. */
vkp_status vkp_find_key(const vkp_operator *entry, vkp_word name, size_t *index, vkp_error *error);

#endif
