#include "formats/box_columns.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { BATCH, X1, Y1, X2, Y2, CENTRE_X, CENTRE_Y, WIDTH, HEIGHT, ANGLE, OTHER, UNKNOWN };

static const char *const spellings[UNKNOWN] = {
    [BATCH] = " batch batchindex batchidx batchind batchid batchindices b n image imageindex imageidx img imgidx ",
    [X1] = " x1 xmin minx left ",
    [Y1] = " y1 ymin miny top ",
    [X2] = " x2 xmax maxx right ",
    [Y2] = " y2 ymax maxy bottom ",
    [CENTRE_X] = " cx xc centerx centrex xcenter xcentre ctrx xctr x ",
    [CENTRE_Y] = " cy yc centery centrey ycenter ycentre ctry yctr y ",
    [WIDTH] = " w width ",
    [HEIGHT] = " h height ",
    [ANGLE] = " angle a theta degrees ",
    [OTHER] = "  score conf confidence prob probability label class classid category name note notes comment unnamed0 ",
};

/* Letter case, punctuation and a unit in brackets do not count. */
static int meaning_of(const char *name) {
    char word[32] = " ";
    size_t length = 1;
    for (; *name && *name != '(' && *name != '[' && length < sizeof word - 2; name++) {
        if (isalnum((unsigned char)*name)) {
            word[length++] = (char)tolower((unsigned char)*name);
        }
    }
    word[length] = ' ';
    int meaning = 0;
    while (meaning < UNKNOWN && !strstr(spellings[meaning], word)) {
        meaning++;
    }
    return meaning;
}

int box_names_known(char *const *names, int count) {
    int known = 0;
    for (int i = 0; i < count; i++) {
        known += meaning_of(names[i]) < OTHER;
    }
    return known;
}

static const char *wanted_columns(bool rotated) {
    return rotated ? "cx, cy, w, h, angle" : "x1, y1, x2, y2";
}

bool box_columns_by_name(char *const *names, int count, bool rotated, box_columns *columns, failure *why) {
    int places[UNKNOWN + 1];
    memset(places, -1, sizeof places);
    for (int i = count - 1; i >= 0; i--) {
        const int meaning = meaning_of(names[i]);
        if (meaning < OTHER && places[meaning] >= 0) {
            return REFUSE(why, "the columns '%.40s' and '%.40s' mean the same", names[i], names[places[meaning]]);
        }
        places[meaning] = i;
    }
    const int first = rotated ? CENTRE_X : X1, last = rotated ? ANGLE : Y2;
    if (places[BATCH] < 0 && places[UNKNOWN] == 0 && places[first] == 1 && count == last - first + 2) {
        places[BATCH] = 0; /* It stands where the batch index does. */
    }
    *columns = (box_columns){places[BATCH] >= 0, {places[BATCH]}};
    for (int meaning = first; meaning <= last; meaning++) {
        if (places[meaning] < 0) {
            return REFUSE(why, "the header must name the columns %s%s", wanted_columns(rotated),
                          !rotated && places[WIDTH] >= 0 ? ": this operator takes corners, not sizes" : "");
        }
        columns->places[columns->count++] = places[meaning];
    }
    return true;
}

bool box_columns_by_place(int64_t count, bool rotated, box_columns *columns, failure *why) {
    const int least = rotated ? 5 : 4;
    if (count != least && count != least + 1) {
        return REFUSE(why, "a box has %" PRId64 " columns, but needs %d (%s), or %d with a batch index first", count,
                      least, wanted_columns(rotated), least + 1);
    }
    *columns = (box_columns){(int)count, {0, 1, 2, 3, 4, 5}};
    return true;
}
