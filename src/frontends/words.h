/* Pieces of a caller's text, and finding the name that one means. All of it is ASCII, whatever the locale. */
#ifndef VKP_FRONTENDS_WORDS_H
#define VKP_FRONTENDS_WORDS_H

#include <stdbool.h>

#include "core/text.h"

typedef struct vkp_word {
    const char *begin, *end;
} vkp_word;

static inline bool vkp_is_blank(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool vkp_is_digit(char c) {
    return c >= '0' && c <= '9';
}

vkp_word vkp_word_of(const char *text);
vkp_word vkp_word_trim(vkp_word word);

/* `name` is in any letter case too. */
bool vkp_word_is(vkp_word word, const char *name);

/* The word, cut short for a message. */
vkp_phrase vkp_word_phrase(vkp_word word);

/* Start from zero, and offer every name. */
typedef struct vkp_nearest {
    const char *name;
    size_t distance;
} vkp_nearest;

/* The word is compared with `spelling`, which is `name` or a part of it. */
void vkp_nearest_offer(vkp_nearest *nearest, vkp_word word, const char *spelling, const char *name);

#endif
