#include "frontends/words.h"

#include <vkpool/problem.h>

#include "core/numbers.h"

#define LONGEST_WORD 64

vkp_word vkp_word_of(const char *text) {
    return (vkp_word){text, text + strlen(text)};
}

vkp_word vkp_word_trim(vkp_word word) {
    while (word.begin < word.end && vkp_is_blank(word.begin[0])) {
        ++word.begin;
    }
    while (word.begin < word.end && vkp_is_blank(word.end[-1])) {
        --word.end;
    }
    return word;
}

static int lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool vkp_word_is(vkp_word word, const char *name) {
    for (; word.begin < word.end && *name != '\0' && lower(*word.begin) == lower(*name); ++word.begin) {
        ++name;
    }
    return word.begin == word.end && *name == '\0';
}

vkp_phrase vkp_word_phrase(vkp_word word) {
    const int64_t whole = word.end - word.begin;
    int64_t length = vkp_min(whole, LONGEST_WORD);
    /* Cut between two UTF-8 characters. */
    while (length > 0 && length < whole && ((unsigned char)word.begin[length] & 0xc0U) == 0x80U) {
        --length;
    }
    vkp_phrase phrase;
    vkp_text text = vkp_text_start(phrase.text, sizeof phrase.text);
    vkp_text_add(&text, "%.*s%s", (int)length, word.begin, length < whole ? "..." : "");
    return phrase;
}

/* Levenshtein's distance, except that a letter which the word lacks costs half as much as a wrong one: people shorten
 * names more often than they lengthen them. */
static int64_t edit_distance(vkp_word word, const char *name) {
    const int64_t length = vkp_min(word.end - word.begin, LONGEST_WORD);
    int64_t row[LONGEST_WORD + 1] = {0};
    for (int64_t i = 0; i <= length; ++i) {
        row[i] = 2 * i;
    }
    for (; *name != '\0'; ++name) {
        int64_t diagonal = row[0]++;
        for (int64_t i = 1; i <= length; ++i) {
            const int64_t replaced = diagonal + (lower(word.begin[i - 1]) == lower(*name) ? 0 : 2);
            diagonal = row[i];
            row[i] = vkp_min(replaced, vkp_min(row[i] + 1, row[i - 1] + 2));
        }
    }
    return row[length];
}

void vkp_nearest_offer(vkp_nearest *nearest, vkp_word word, const char *spelling, const char *name) {
    const size_t found = (size_t)edit_distance(word, spelling);
    if (!nearest->name || found < nearest->distance) {
        *nearest = (vkp_nearest){name, found};
    }
}

const char *vkp_nearest_name(const char *word, const char *const *names, size_t *distance) {
    vkp_nearest nearest = {0};
    for (; word && names && *names; ++names) {
        vkp_nearest_offer(&nearest, vkp_word_of(word), *names, *names);
    }
    if (distance) {
        *distance = nearest.distance;
    }
    return nearest.name;
}
