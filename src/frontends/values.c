#include "frontends/values.h"

#include <inttypes.h>
#include <string.h>

#include "core/fail.h"

/* Both kinds of list are a count and then four-byte values, so one view serves them. */
_Static_assert(sizeof(vkp_list) == sizeof(vkp_real_list), "lists share a layout");
_Static_assert(offsetof(vkp_optional, value) == 0, "an optional is read as its value");

static bool is_list(const vkp_key *key) {
    return key->info.type == VKP_KEY_INTEGERS || key->info.type == VKP_KEY_REALS;
}

static bool is_real(const vkp_key *key) {
    return key->info.type == VKP_KEY_REAL || key->info.type == VKP_KEY_REALS;
}

static bool is_optional_real(const vkp_key *key) {
    return (key->flags & KEY_OPTIONAL) && is_real(key);
}

static vkp_phrase choices_phrase(const vkp_key *key) {
    vkp_phrase phrase;
    vkp_text text = vkp_text_start(phrase.text, sizeof phrase.text);
    for (const char *const *choice = key->info.choices; *choice; ++choice) {
        vkp_text_add(&text, "%s%s", text.length > 0 ? ", " : "", *choice);
    }
    return phrase;
}

static vkp_status parse_choice(const vkp_key *key, vkp_word word, int32_t *field, vkp_error *error) {
    vkp_nearest nearest = {0};
    for (int32_t i = 0; key->info.choices[i]; ++i) {
        if (vkp_word_is(word, key->info.choices[i])) {
            *field = i;
            return VKP_OK;
        }
        vkp_nearest_offer(&nearest, word, key->info.choices[i], key->info.choices[i]);
    }
    return vkp_fail(error, VKP_ERROR_KEY_VALUE, "%s is '%s', but must be one of %s; did you mean '%s'?", key->info.name,
                    vkp_word_phrase(word).text, choices_phrase(key).text, nearest.name);
}

static bool parse_boolean(const vkp_key *key, vkp_word word, bool *field) {
    const bool value = vkp_word_is(word, "1") || vkp_word_is(word, "true");
    *field = key->flags & KEY_NEGATED ? !value : value;
    return value || vkp_word_is(word, "0") || vkp_word_is(word, "false");
}

static bool parse_number(const vkp_key *key, vkp_word word, void *field) {
    if (is_optional_real(key)) {
        vkp_optional_real *optional = field;
        optional->stated = true;
        return vkp_parse_double(word, &optional->value);
    }
    if (key->flags & KEY_WIDE) {
        return vkp_scan_integer(&word, field) && word.begin == word.end;
    }
    if (key->flags & KEY_OPTIONAL) {
        ((vkp_optional *)field)->stated = true;
    }
    const bool valid = is_real(key) ? vkp_parse_real(word, field) : vkp_parse_integer(word, field);
    if ((key->flags & KEY_ZERO_IS_DEFAULT) && vkp_value_is_zero(key, field)) {
        memcpy(field, &(int32_t){STATED_ZERO}, sizeof(int32_t));
    }
    return valid;
}

/* Takes a pair of marks off the ends of a word, if it has them. */
static bool unwrap(vkp_word *word, char open, char close) {
    if (word->end - word->begin < 2 || word->begin[0] != open || word->end[-1] != close) {
        return false;
    }
    *word = vkp_word_trim((vkp_word){word->begin + 1, word->end - 1});
    return true;
}

static bool unwrap_list(vkp_word *word) {
    return unwrap(word, '(', ')') || unwrap(word, '[', ']');
}

static bool parse_list(const vkp_key *key, vkp_word word, vkp_list *list) {
    *list = (vkp_list){0};
    if (unwrap_list(&word) && word.begin < word.end && word.end[-1] == ',') { /* As in Python's (3,). */
        --word.end;
    }
    while (list->count < VKP_MAX_LIST) {
        const char *comma = memchr(word.begin, ',', (size_t)(word.end - word.begin));
        const vkp_word item = vkp_word_trim((vkp_word){word.begin, comma ? comma : word.end});
        int32_t *value = &list->values[list->count++];
        if ((key->flags & KEY_TAKES_NONE) && vkp_word_is(item, "none") && (comma || list->count > 1)) {
            *value = VKP_NONE;
        } else if (!parse_number(key, item, value)) {
            return false;
        }
        if (!comma) {
            return true;
        }
        word.begin = comma + 1;
    }
    return false;
}

vkp_status vkp_value_parse(const vkp_key *key, vkp_word word, void *field, vkp_error *error) {
    static const char *const expected[] = {
        [VKP_KEY_BOOLEAN] = "0 or 1",
        [VKP_KEY_INTEGER] = "a whole number, below 2^31 in size",
        [VKP_KEY_REAL] = "a number",
        [VKP_KEY_INTEGERS] = "1 to 11 whole numbers, below 2^31 in size and separated by commas",
        [VKP_KEY_REALS] = "1 to 11 numbers, separated by commas",
    };
    word = vkp_word_trim(word);
    if (key->info.type == VKP_KEY_CHOICE) {
        (void)(unwrap(&word, '\'', '\'') || unwrap(&word, '"', '"'));
        return parse_choice(key, word, field, error);
    }
    bool valid = false;
    if (key->info.type == VKP_KEY_BOOLEAN) {
        valid = parse_boolean(key, word, field);
    } else {
        valid = is_list(key) ? parse_list(key, word, field) : parse_number(key, word, field);
    }
    return valid ? VKP_OK
                 : vkp_fail(error, VKP_ERROR_KEY_VALUE, "%s is '%s', but must be %s", key->info.name,
                            vkp_word_phrase(word).text, expected[key->info.type]);
}

bool vkp_value_asks_for_default(const vkp_key *key, vkp_word word) {
    word = vkp_word_trim(word);
    _Alignas(double) vkp_list unused; /* The largest kind of field. */
    if (key->info.required || vkp_value_parse(key, word, &unused, NULL) == VKP_OK) {
        return false;
    }
    return vkp_word_is(word, "none") || vkp_word_is(word, key->info.default_text) ||
           (is_list(key) && unwrap_list(&word) && word.begin == word.end);
}

void vkp_value_clear(const vkp_key *key, void *field) {
    size_t size = key->info.type == VKP_KEY_BOOLEAN ? sizeof(bool) : sizeof(int32_t);
    if (is_list(key)) {
        size = sizeof(vkp_list);
    } else if (key->flags & KEY_OPTIONAL) {
        size = is_real(key) ? sizeof(vkp_optional_real) : sizeof(vkp_optional);
    } else if (key->flags & KEY_WIDE) {
        size = sizeof(int64_t);
    }
    memset(field, 0, size);
}

static vkp_status check_optional(const vkp_key *key, const void *field, vkp_error *error) {
    const char *name = key->info.name;
    const double value =
        is_real(key) ? ((const vkp_optional_real *)field)->value : ((const vkp_optional *)field)->value;
    if (!vkp_value_is_zero(key, field)) {
        return VKP_OK;
    }
    /* C lets a bare number start a struct. Taking it would work for every number but 0. */
    if (value != 0) {
        const vkp_phrase number = vkp_double_phrase(value);
        return vkp_fail(error, VKP_ERROR_PARAMETER, "%s is a bare %s, but must be written VKP_STATED(%s)", name,
                        number.text, number.text);
    }
    return key->info.required ? vkp_fail(error, VKP_ERROR_PARAMETER, "%s is left out, but is required", name) : VKP_OK;
}

vkp_status vkp_value_check(const vkp_key *key, const void *field, vkp_error *error) {
    if (key->flags & KEY_OPTIONAL) {
        return check_optional(key, field, error);
    }
    if (is_list(key)) {
        const vkp_list *list = field;
        return list->count >= 0 && list->count <= VKP_MAX_LIST
                   ? VKP_OK
                   : vkp_fail(error, VKP_ERROR_PARAMETER, "the count of %s is %d, but must be 0 to %d", key->info.name,
                              list->count, VKP_MAX_LIST);
    }
    if (key->info.type != VKP_KEY_CHOICE) {
        return VKP_OK;
    }
    const int32_t *value = field;
    for (int32_t i = 0; key->info.choices[i]; ++i) {
        if (i == *value) {
            return VKP_OK;
        }
    }
    return vkp_fail(error, VKP_ERROR_UNKNOWN_ENUM, "%s is %d, but must be one of %s, counted from 0", key->info.name,
                    *value, choices_phrase(key).text);
}

static void print_number(vkp_text *text, const vkp_key *key, const void *field) {
    if (is_optional_real(key)) {
        vkp_text_add(text, "%s", vkp_double_phrase(((const vkp_optional_real *)field)->value).text);
    } else if (key->flags & KEY_WIDE) {
        vkp_text_add(text, "%" PRId64, *(const int64_t *)field);
    } else if (is_real(key)) {
        const float value = *(const float *)field;
        const float stated = key->flags & KEY_ZERO_IS_DEFAULT ? vkp_real_or_default(value, 0) : value;
        vkp_text_add(text, "%s", vkp_real_phrase(stated).text);
    } else {
        const int32_t value = *(const int32_t *)field;
        vkp_text_add(text, "%d", key->flags & KEY_ZERO_IS_DEFAULT ? vkp_or_default(value, 0) : value);
    }
}

void vkp_value_print(vkp_text *text, const vkp_key *key, const void *field) {
    vkp_text_add(text, " %s=", key->info.name);
    if (key->info.type == VKP_KEY_BOOLEAN) {
        vkp_text_add(text, "%d", key->flags & KEY_NEGATED ? !*(const bool *)field : *(const bool *)field);
    } else if (key->info.type == VKP_KEY_CHOICE) {
        vkp_text_add(text, "%s", key->info.choices[*(const int32_t *)field]);
    } else if (is_list(key)) {
        const vkp_list *list = field;
        for (int32_t i = 0; i < list->count; ++i) {
            vkp_text_add(text, "%s", i > 0 ? "," : "");
            if ((key->flags & KEY_TAKES_NONE) && list->values[i] == VKP_NONE) {
                vkp_text_add(text, "None");
            } else {
                print_number(text, key, &list->values[i]);
            }
        }
    } else {
        print_number(text, key, field);
    }
}

bool vkp_value_is_zero(const vkp_key *key, const void *field) {
    if (key->flags & KEY_OPTIONAL) {
        return !(is_real(key) ? ((const vkp_optional_real *)field)->stated : ((const vkp_optional *)field)->stated);
    }
    if (key->flags & KEY_WIDE) {
        return *(const int64_t *)field == 0;
    }
    if (key->info.type == VKP_KEY_BOOLEAN) {
        return !*(const bool *)field;
    }
    int32_t first = 0; /* The value, or a list's count. */
    memcpy(&first, field, sizeof first);
    return first == 0;
}
