/* The C library converts, but only ever sees digits and an exponent: the decimal point is all that locales change. */
#include "frontends/decimal.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/numbers.h"

#define SIGNIFICANT_DIGITS 40

static bool scan_minus(vkp_word *word) {
    const bool has_sign = word->begin < word->end && (*word->begin == '-' || *word->begin == '+');
    return has_sign && *word->begin++ == '-';
}

bool vkp_scan_integer(vkp_word *word, int64_t *value) {
    const bool negative = scan_minus(word);
    const char *digits = word->begin;
    int64_t magnitude = 0;
    for (; word->begin < word->end && vkp_is_digit(*word->begin); ++word->begin) {
        magnitude = vkp_min(magnitude * 10 + (*word->begin - '0'), (int64_t)INT32_MAX + 1);
    }
    *value = negative ? -magnitude : magnitude;
    return word->begin > digits;
}

bool vkp_parse_integer(vkp_word word, int32_t *value) {
    int64_t wide = 0;
    if (!vkp_scan_integer(&word, &wide) || word.begin != word.end || wide < -INT32_MAX || wide > INT32_MAX) {
        return false;
    }
    *value = (int32_t)wide;
    return true;
}

/* The value is the digits times 10^exponent. */
typedef struct decimal {
    char digits[SIGNIFICANT_DIGITS + 1];
    int count;
    int64_t exponent;
} decimal;

static bool scan_mantissa(vkp_word *word, decimal *number) {
    bool any = false;
    bool fraction = false;
    for (; word->begin < word->end; ++word->begin) {
        const char c = *word->begin;
        if (c == '.' && !fraction) {
            fraction = true;
            continue;
        }
        if (!vkp_is_digit(c)) {
            break;
        }
        any = true;
        number->exponent -= fraction;
        if (number->count == SIGNIFICANT_DIGITS) {
            ++number->exponent;
        } else if (number->count > 0 || c != '0') {
            number->digits[number->count++] = c;
        }
    }
    return any;
}

/* Through a double, as the frameworks' own parameters are. */
static double decimal_value(const decimal *number) {
    char text[SIGNIFICANT_DIGITS + 32];
    snprintf(text, sizeof text, "0%se%" PRId64, number->digits, number->exponent);
    return strtod(text, NULL);
}

static bool parse_magnitude(vkp_word word, double *value) {
    if (vkp_word_is(word, "inf") || vkp_word_is(word, "infinity") || vkp_word_is(word, "nan")) {
        *value = vkp_word_is(word, "nan") ? NAN : INFINITY;
        return true;
    }
    decimal number = {0};
    int64_t exponent = 0;
    bool valid = scan_mantissa(&word, &number);
    if (word.begin < word.end && (*word.begin == 'e' || *word.begin == 'E')) {
        ++word.begin;
        valid = vkp_scan_integer(&word, &exponent) && valid;
    }
    number.exponent += exponent;
    *value = decimal_value(&number);
    return valid && word.begin == word.end;
}

static bool parse_signed(vkp_word word, double *value) {
    const bool negative = scan_minus(&word);
    const bool valid = parse_magnitude(word, value);
    *value = negative ? -*value : *value;
    return valid;
}

bool vkp_parse_double(vkp_word word, double *value) {
    const char *slash = memchr(word.begin, '/', (size_t)(word.end - word.begin));
    double numerator = 0;
    double denominator = 1;
    if (!parse_signed(vkp_word_trim((vkp_word){word.begin, slash ? slash : word.end}), &numerator) ||
        (slash && !parse_signed(vkp_word_trim((vkp_word){slash + 1, word.end}), &denominator)) || denominator == 0) {
        return false;
    }
    *value = numerator / denominator;
    return true;
}

bool vkp_parse_real(vkp_word word, float *value) {
    double wide = 0;
    if (!vkp_parse_double(word, &wide)) {
        return false;
    }
    *value = (float)wide;
    return true;
}

static decimal round_to_digits(double magnitude, int count) {
    char text[48];
    snprintf(text, sizeof text, "%.*e", count - 1, magnitude);
    const char *mark = strrchr(text, 'e');
    decimal number = {.exponent = strtol(mark + 1, NULL, 10) - (count - 1)};
    for (const char *c = text; c < mark; ++c) {
        if (vkp_is_digit(*c)) {
            number.digits[number.count++] = *c;
        }
    }
    return number;
}

static void print_decimal(vkp_text *text, const decimal *number) {
    static const char zeros[] = "000000000";
    const int point = number->count + (int)number->exponent;
    if (point > 9 || point < -4) {
        vkp_text_add(text, "%c%s%se%d", number->digits[0], number->count > 1 ? "." : "", number->digits + 1, point - 1);
    } else if (point <= 0) {
        vkp_text_add(text, "0.%.*s%s", -point, zeros, number->digits);
    } else if (point >= number->count) {
        vkp_text_add(text, "%s%.*s", number->digits, point - number->count, zeros);
    } else {
        vkp_text_add(text, "%.*s.%s", point, number->digits, number->digits + point);
    }
}

static bool reads_as(const decimal *number, double magnitude, bool single) {
    return (single ? (float)decimal_value(number) : decimal_value(number)) == magnitude;
}

static vkp_phrase shortest_phrase(double value, bool single) {
    vkp_phrase phrase;
    vkp_text text = vkp_text_start(phrase.text, sizeof phrase.text);
    vkp_text_add(&text, "%s", copysign(1, value) < 0 && !vkp_is_nan(value) ? "-" : "");
    if (!(fabs(value) <= DBL_MAX)) {
        vkp_text_add(&text, "%s", vkp_is_nan(value) ? "nan" : "inf");
        return phrase;
    }
    decimal number = round_to_digits(fabs(value), 1);
    while (number.count < DBL_DECIMAL_DIG && !reads_as(&number, fabs(value), single)) {
        number = round_to_digits(fabs(value), number.count + 1);
    }
    print_decimal(&text, &number);
    return phrase;
}

vkp_phrase vkp_real_phrase(float value) {
    return shortest_phrase(value, true);
}

vkp_phrase vkp_double_phrase(double value) {
    return shortest_phrase(value, false);
}
