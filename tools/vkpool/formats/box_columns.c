#include "formats/box_columns.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "formats/text.h"

/* Those from X on have no meaning until the other names are known. */
/* clang-format off */
enum { X1, Y1, X2, Y2, CENTRE_X, CENTRE_Y, WIDTH, HEIGHT, X, Y, X0, Y0, ANGLE, BATCH,
       OTHER, SCORE, CLASS, SOURCE, UNKNOWN };
/* clang-format on */

static const char *const spellings[UNKNOWN] = {
    [X1] = " x1 xmin minx left ",
    [Y1] = " y1 ymin miny top ",
    [X2] = " x2 xmax maxx right ",
    [Y2] = " y2 ymax maxy bottom ",
    [CENTRE_X] = " cx xc centerx centrex xcenter xcentre ctrx xctr ",
    [CENTRE_Y] = " cy yc centery centrey ycenter ycentre ctry yctr ",
    [WIDTH] = " w width ",
    [HEIGHT] = " h height ",
    [X] = " x ",
    [Y] = " y ",
    [X0] = " x0 ",
    [Y0] = " y0 ",
    [ANGLE] = " angle a theta degrees rotation ",
    [BATCH] = " batch batchindex batchidx batchind batchid batchindices b image imageindex imageidx img imgidx ",
    [OTHER] = " skip ",
    [SCORE] = " score scores conf confidence prob probability ",
    [CLASS] = " class classes cls classid label labels category categoryid ",
    [SOURCE] = (" file filename filepath path imageid imagename imagepath imagefile imgid imgname imgpath frame "
                "frameid frameidx frameindex framenumber "),
};

static const int shapes[][4] = {[CORNERS] = {X1, Y1, X2, Y2},
                                [CORNER_AND_SIZE] = {X1, Y1, WIDTH, HEIGHT},
                                [CENTRE_AND_SIZE] = {CENTRE_X, CENTRE_Y, WIDTH, HEIGHT}};
static const char *const shape_names[] = {[CORNERS] = "xyxy", [CORNER_AND_SIZE] = "xywh", [CENTRE_AND_SIZE] = "cxcywh"};

/* Letter case, punctuation, a leading "box" or "bbox", and a unit of pixels or degrees in brackets do not count. */
static int meaning_of(const char *name) {
    char letters[32] = "", word[34] = "";
    for (size_t length = 0; *name && length < sizeof letters - 1; name++) {
        if (strchr("([", *name) && (strncasecmp(name + 1, "px", 2) == 0 || strncasecmp(name + 1, "pix", 3) == 0 ||
                                    strncasecmp(name + 1, "deg", 3) == 0)) {
            break;
        }
        if (isalnum((unsigned char)*name) || *name == '%') {
            letters[length++] = (char)tolower((unsigned char)*name);
        }
    }
    const char *box = letters + text_starts_with(letters, "bb");
    text_append(word, sizeof word, " %s ", text_starts_with(box, "box") ? box + strlen("box") : letters);
    int meaning = 0;
    while (meaning < UNKNOWN && !strstr(spellings[meaning], word)) {
        meaning++;
    }
    return meaning;
}

static int place_of(int meaning, const int *meanings, int count) {
    for (int i = 0; i < count; i++) {
        if (meanings[i] == meaning) {
            return i;
        }
    }
    return -1;
}

static bool has(int meaning, const int *meanings, int count) {
    return place_of(meaning, meanings, count) >= 0;
}

/* x0, y0 come before x1, y1. x, y are a corner if there is a second one, and otherwise what the form says. */
static void settle_names(const box_form *form, int *meanings, int count) {
    const bool from_zero = has(X0, meanings, count) && has(Y0, meanings, count);
    const bool centre = form->rotated || has(CENTRE_X, form->meanings, form->count);
    const bool corner = has(X2, meanings, count) || has(X1, form->meanings, form->count);
    const bool named = from_zero || has(X1, meanings, count) || has(CENTRE_X, meanings, count);
    for (int *meaning = meanings; meaning < meanings + count; meaning++) {
        if (from_zero && (*meaning == X1 || *meaning == Y1)) {
            *meaning += X2 - X1;
        } else if (from_zero && (*meaning == X0 || *meaning == Y0)) {
            *meaning += X1 - X0;
        } else if (!named && (centre || corner) && (*meaning == X || *meaning == Y)) {
            *meaning += (centre ? CENTRE_X : X1) - X;
        }
    }
}

static bool add_word(const char *word, box_form *form, failure *why) {
    static const char *const answers[] = {"pixels", "fractions", "no-header", "header"};
    for (int i = 0; i < 4; i++) {
        if (strcasecmp(word, answers[i]) == 0) {
            box_answer *answer = i < 2 ? &form->fractions : &form->header;
            const bool first = *answer == UNSTATED;
            *answer = i % 2 ? STATED_YES : STATED_NO;
            return first || REFUSE(why, "--box-form takes %s or %s, once", answers[i & 2], answers[i | 1]);
        }
    }
    if (form->count > MAX_BOX_FIELDS - 4) {
        return REFUSE(why, "--box-form names too many columns");
    }
    for (box_shape shape = CORNERS; shape <= CENTRE_AND_SIZE; shape++) {
        if (strcasecmp(word, shape_names[shape]) == 0) {
            memcpy(form->meanings + form->count, shapes[shape], sizeof *shapes);
            form->count += 4;
            return true;
        }
    }
    form->meanings[form->count] = meaning_of(word);
    return form->meanings[form->count++] != UNKNOWN ||
           REFUSE(why,
                  "--box-form has '%.40s', but takes the columns in order (xyxy, xywh, cxcywh, or x1, y1, x2, y2, cx, "
                  "cy, w, h "
                  "singly; angle, batch, class, score, skip), pixels or fractions, and header or no-header",
                  word);
}

bool box_form_parse(const char *text, bool rotated, box_form *form, failure *why) {
    *form = (box_form){.rotated = rotated};
    char copy[512] = "", *words[MAX_BOX_FIELDS];
    const bool fits = text_append(copy, sizeof copy, "%s", text ? text : "");
    const int count = text_split(copy, ',', words, MAX_BOX_FIELDS);
    if (!fits || count > MAX_BOX_FIELDS) {
        return REFUSE(why, "--box-form names too many columns");
    }
    for (int i = 0; i < count; i++) {
        if (!add_word(words[i], form, why)) {
            return false;
        }
    }
    settle_names(&(box_form){.rotated = rotated}, form->meanings, form->count);
    return true;
}

int box_names_known(char *const *names, int count) {
    int known = 0;
    for (int i = 0; i < count; i++) {
        known += meaning_of(names[i]) < ANGLE;
    }
    return known;
}

bool box_name_is(const char *name, bool of_classes) {
    return meaning_of(name) == (of_classes ? CLASS : SCORE);
}

static bool is_read(const box_form *form, int meaning) {
    return meaning < OTHER || (meaning == SCORE && form->wants_score) || (meaning == CLASS && form->wants_class);
}

/* The header's places stand if it has every column that the form names. Otherwise the form gives the places. */
static bool apply_form(const box_form *form, char *const *names, int *meanings, int width, failure *why) {
    bool named = true;
    for (int i = 0; i < form->count; i++) {
        named = named && (!is_read(form, form->meanings[i]) || has(form->meanings[i], meanings, width));
    }
    if (!named && form->count != width) {
        return REFUSE(
            why,
            "it has %d columns, but --box-form names %d; name each, as in batch,xyxy or class,cxcywh or xywh,score",
            width, form->count);
    }
    for (int i = 0; i < width; i++) {
        const bool definite = meanings[i] < X;
        /* Of two columns that could be the score or the class, the form picks one. */
        const bool skipped = form->count == width && meanings[i] > OTHER && form->meanings[i] == OTHER;
        if (named && form->count > 0 &&
            (skipped || (meanings[i] <= ANGLE && !has(meanings[i], form->meanings, form->count)))) {
            meanings[i] = OTHER;
        } else if (!named && definite && meanings[i] != form->meanings[i]) {
            return REFUSE(why, "--box-form contradicts the name '%.40s' of column %d", names[i], i + 1);
        } else if (!named || (form->count == width && form->meanings[i] >= OTHER && meanings[i] == BATCH &&
                              !has(BATCH, form->meanings, form->count))) {
            meanings[i] = form->meanings[i];
        }
    }
    return true;
}

static bool has_shape(box_shape shape, const int *meanings, int width) {
    bool whole = true;
    for (int i = 0; i < 4; i++) {
        whole = whole && has(shapes[shape][i], meanings, width);
    }
    return whole;
}

static bool refuse_names(bool rotated, const int *meanings, int width, failure *why) {
    if (rotated) {
        return REFUSE(
            why,
            "the columns cx, cy, w, h and angle are not all named; name every column, as in --box-form cxcywh,angle");
    }
    if (has(X, meanings, width) && has(WIDTH, meanings, width)) {
        return REFUSE(why,
                      "x and y may be a corner or the centre; say which with --box-form xywh or --box-form cxcywh");
    }
    return REFUSE(why, "the names of its columns are not understood; name every column with --box-form, as xyxy "
                       "(corners), xywh (a corner and a size) or class,cxcywh (a class, the centre and a size)");
}

static bool choose_columns(const box_form *form, const int *meanings, int width, box_columns *columns, failure *why) {
    const bool rotated = form->rotated;
    columns->shape = rotated ? CENTRE_AND_SIZE : CORNERS;
    while (columns->shape < CENTRE_AND_SIZE && !has_shape(columns->shape, meanings, width)) {
        columns->shape++;
    }
    const bool angled = has(ANGLE, meanings, width) && columns->shape != CORNERS;
    if (!has_shape(columns->shape, meanings, width) || (rotated && !angled)) {
        return refuse_names(rotated, meanings, width, why);
    }
    if (angled && !rotated) {
        return REFUSE(why, "it has angles, but this operator takes upright boxes; to drop them, add --box-form %s",
                      shape_names[columns->shape]);
    }
    const int *shape = shapes[columns->shape];
    const int wanted[] = {BATCH, shape[0], shape[1], shape[2], shape[3], ANGLE, SCORE, CLASS};
    columns->has_batch = has(BATCH, meanings, width);
    columns->has_score = form->wants_score && has(SCORE, meanings, width);
    columns->has_class = form->wants_class && has(CLASS, meanings, width);
    columns->source = place_of(SOURCE, meanings, width);
    columns->has_source = form->suppresses && !columns->has_batch && columns->source >= 0;
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        const int place = place_of(wanted[i], meanings, width);
        if (place < 0 || !is_read(form, wanted[i]) || (wanted[i] == ANGLE && !rotated)) {
            continue;
        }
        const int again = place_of(wanted[i], meanings + place + 1, width - place - 1);
        if (again >= 0) {
            return REFUSE(why, "columns %d and %d mean the same", place + 1, place + again + 2);
        }
        columns->places[columns->count++] = place;
    }
    return true;
}

static bool assume_columns(bool rotated, int64_t width, box_columns *columns, failure *why) {
    const int least = 4 + rotated;
    if (width != least && width != least + 1) {
        return REFUSE(why,
                      "a box has %" PRId64
                      " columns, but needs %d (%s), or %d with a batch index first; name any others "
                      "with --box-form, as in %s,score,class",
                      width, least, rotated ? "cx, cy, w, h, angle" : "x1, y1, x2, y2", least + 1,
                      rotated ? "cxcywh,angle" : "xyxy");
    }
    *columns = (box_columns){
        (int)width, {0, 1, 2, 3, 4, 5}, width > least, .shape = rotated ? CENTRE_AND_SIZE : CORNERS, .assumed = true};
    return true;
}

bool box_columns_find(const box_form *form, char *const *names, int64_t width, box_columns *columns, failure *why) {
    *columns = (box_columns){0};
    if (!names && form->count == 0) {
        return assume_columns(form->rotated, width, columns, why);
    }
    if (width > MAX_BOX_FIELDS) {
        return REFUSE(why, "it has %" PRId64 " columns, where the limit is %d", width, MAX_BOX_FIELDS);
    }
    int meanings[MAX_BOX_FIELDS];
    for (int i = 0; i < width; i++) {
        meanings[i] = names ? meaning_of(names[i]) : UNKNOWN;
    }
    settle_names(form, meanings, (int)width);
    return apply_form(form, names, meanings, (int)width, why) &&
           choose_columns(form, meanings, (int)width, columns, why);
}
