/* Labels for pictures: digits, letters as capitals, and a few marks, in 5x7 dots. Any other character is a blank. */
#ifndef VKP_TOOLS_FONT_H
#define VKP_TOOLS_FONT_H

#include <stdbool.h>

#define FONT_HEIGHT 7

/* In dots. */
int font_width(const char *text);

/* Whether the text has ink at a dot within its width and height. */
bool font_has_dot(const char *text, int x, int y);

#endif
