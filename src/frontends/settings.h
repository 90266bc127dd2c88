/* The keys that a problem can state: its operator's own, and those that all operators share. */
#ifndef VKP_FRONTENDS_SETTINGS_H
#define VKP_FRONTENDS_SETTINGS_H

#include "frontends/frontend.h"
#include "frontends/words.h"

/* An operator's own keys, then the shared ones, then null. */
const vkp_key *vkp_key_at(const vkp_operator *entry, size_t index);

/* Errors: VKP_ERROR_UNKNOWN_KEY. */
vkp_status vkp_find_key(const vkp_operator *entry, vkp_word name, size_t *index, vkp_error *error);

/* Whether a key has been stated. */
bool vkp_settings_state(const vkp_settings *settings, const char *key);

#endif
