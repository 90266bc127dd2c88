#include "common/font.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#define ADVANCE 6 /* A glyph and the gap after it. */

static const char characters[] = "0123456789abcdefghijklmnopqrstuvwxyz.-";

/* A byte for each row, from the top. */
static const uint64_t glyphs[sizeof characters - 1] = {
    0x0e11131519110e, 0x040c040404040e, 0x0e11010608101f, 0x1e01010e01011e, 0x02060a121f0202, 0x1f101e0101110e,
    0x0e10101e11110e, 0x1f010202040404, 0x0e11110e11110e, 0x0e11110f01010e, 0x0e11111f111111, 0x1e11111e11111e,
    0x0f10101010100f, 0x1e11111111111e, 0x1f10101e10101f, 0x1f10101e101010, 0x0f10101311110f, 0x1111111f111111,
    0x0e04040404040e, 0x0101010101110e, 0x11121418141211, 0x1010101010101f, 0x111b1515111111, 0x11191915131311,
    0x0e11111111110e, 0x1e11111e101010, 0x0e11111115120d, 0x1e11111e121111, 0x0f10100e01011e, 0x1f040404040404,
    0x1111111111110e, 0x111111110a0a04, 0x11111115151b11, 0x11110a040a1111, 0x11110a04040404, 0x1f01020408101f,
    0x00000000000c0c, 0x0000000e000000};

int font_width(const char *text) {
    return ADVANCE * (int)strlen(text) - 1;
}

bool font_has_dot(const char *text, int x, int y) {
    const char *found = strchr(characters, tolower((unsigned char)text[x / ADVANCE]));
    return found && (glyphs[found - characters] >> 8 * (FONT_HEIGHT - 1 - y) & (0x10U >> x % ADVANCE)) != 0;
}
