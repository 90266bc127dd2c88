/* The value of a key, in the field that its table names. */
#ifndef VKP_FRONTENDS_VALUES_H
#define VKP_FRONTENDS_VALUES_H

#include "frontends/decimal.h"
#include "frontends/keys.h"

/* The field may be changed even if this fails. Errors: VKP_ERROR_KEY_VALUE. */
vkp_status vkp_value_parse(const vkp_key *key, vkp_word word, void *field, vkp_error *error);

/* Whether a word is no value, but says that the key is left out: None, an empty list, or the key's listed default. */
bool vkp_value_asks_for_default(const vkp_key *key, vkp_word word);

/* Makes the field that of a key that is left out. */
void vkp_value_clear(const vkp_key *key, void *field);

/* Checks what a C caller could get wrong: an enum's value, a list's count, and a vkp_optional without its flag. The two
 * below rely on it. */
vkp_status vkp_value_check(const vkp_key *key, const void *field, vkp_error *error);

/* Adds " name=value". */
void vkp_value_print(vkp_text *text, const vkp_key *key, const void *field);

/* Whether the field is as a desc has it when it is left out. */
bool vkp_value_is_zero(const vkp_key *key, const void *field);

#endif
