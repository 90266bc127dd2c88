/* Numbers as text, alike in every locale. */
#ifndef VKP_FRONTENDS_DECIMAL_H
#define VKP_FRONTENDS_DECIMAL_H

#include "frontends/words.h"

/* Reads a sign and digits from the start of `word`, and moves its start past them. The magnitude stops growing at
 * 2^31. Returns false, with a value of 0, if there is no digit. */
bool vkp_scan_integer(vkp_word *word, int64_t *value);

/* Each reads a whole word. An integer's magnitude is below 2^31; a real may be "inf", "nan" or a quotient. */
bool vkp_parse_integer(vkp_word word, int32_t *value);
bool vkp_parse_real(vkp_word word, float *value);
bool vkp_parse_double(vkp_word word, double *value);

/* The fewest digits that parse to the same number. */
vkp_phrase vkp_real_phrase(float value);
vkp_phrase vkp_double_phrase(double value);

#endif
