#include "picture.h"

#include <math.h>

#include "common/files.h"
#include "common/font.h"
#include "common/outputs.h"
#include "common/png.h"
#include "scene.h"

/* In the font's own pixels. */
enum { TAG_PADDING = 2, TAG_HEIGHT = FONT_HEIGHT + 2 * TAG_PADDING };

enum { SMALL_FRAME = 360 };

typedef struct ink {
    uint8_t red, green, blue;
} ink;

/* Whole pixels; the right and the bottom are past the end. */
typedef struct rectangle {
    int left, top, right, bottom;
} rectangle;

static const ink text_ink = {14, 17, 26};

/* Each kind has its own, so that a wrong class shows at a glance. */
static const ink kind_inks[KIND_COUNT] = {[KIND_BALL] = {255, 214, 128},
                                          [KIND_CRATE] = {236, 240, 248},
                                          [KIND_RING] = {140, 226, 255},
                                          [KIND_STAR] = {200, 248, 150},
                                          [KIND_WEDGE] = {255, 164, 208}};

static const ink face_ink = {140, 226, 255};

static int short_side(const picture *frame) {
    return frame->width < frame->height ? frame->width : frame->height;
}

static int clamp(int value, int least, int most) {
    value = value < most ? value : most;
    return value > least ? value : least;
}

/* A network may put a corner anywhere, even at infinity. */
static int whole(float coordinate) {
    return (int)fmaxf(fminf(coordinate, 1e6F), -1e6F);
}

static void fill(const picture *frame, rectangle area, ink colour) {
    for (int y = clamp(area.top, 0, frame->height); y < clamp(area.bottom, 0, frame->height); y++) {
        for (int x = clamp(area.left, 0, frame->width); x < clamp(area.right, 0, frame->width); x++) {
            uint8_t *pixel = frame->pixels + 4 * ((size_t)y * (size_t)frame->width + (size_t)x);
            pixel[0] = colour.red;
            pixel[1] = colour.green;
            pixel[2] = colour.blue;
        }
    }
}

static void draw_text(const picture *frame, int left, int top, int scale, const char *text) {
    for (int y = 0; y < scale * FONT_HEIGHT; y += scale) {
        for (int x = 0; x < scale * font_width(text); x += scale) {
            if (font_has_dot(text, x / scale, y / scale)) {
                fill(frame, (rectangle){left + x, top + y, left + x + scale, top + y + scale}, text_ink);
            }
        }
    }
}

/* The line goes round the box, and hides none of the object. */
static rectangle outline(const detection *item, int scale) {
    int margin = 3 * scale - 2;
    return (rectangle){whole(floorf(item->box.left)) - margin, whole(floorf(item->box.top)) - margin,
                       whole(ceilf(item->box.right)) + margin, whole(ceilf(item->box.bottom)) + margin};
}

static void draw_box(const picture *frame, const detection *item, int scale, ink colour) {
    rectangle r = outline(item, scale);
    fill(frame, (rectangle){r.left, r.top, r.right, r.top + scale}, colour);
    fill(frame, (rectangle){r.left, r.bottom - scale, r.right, r.bottom}, colour);
    fill(frame, (rectangle){r.left, r.top, r.left + scale, r.bottom}, colour);
    fill(frame, (rectangle){r.right - scale, r.top, r.right, r.bottom}, colour);
}

/* Above the box, or below it at the top of the frame. A small frame has room for the name alone. */
static void draw_tag(const picture *frame, const detection *item, int scale, ink colour, const char *name) {
    char text[32];
    if (short_side(frame) >= SMALL_FRAME) {
        (void)snprintf(text, sizeof text, "%s %.2f", name, (double)item->confidence);
    } else {
        (void)snprintf(text, sizeof text, "%s", name);
    }
    rectangle r = outline(item, scale);
    int width = scale * (font_width(text) + 2 * TAG_PADDING);
    int height = scale * TAG_HEIGHT;
    int left = clamp(r.left, 0, frame->width - width);
    int top = r.top >= height ? r.top - height + scale : r.bottom - scale;
    fill(frame, (rectangle){left, top, left + width, top + height}, colour);
    draw_text(frame, left + scale * TAG_PADDING, top + scale * TAG_PADDING, scale, text);
}

static int line_width(const picture *frame) {
    return short_side(frame) < SMALL_FRAME ? 1 : (short_side(frame) + 120) / SMALL_FRAME;
}

void picture_draw_shapes(const picture *frame, const detections *found) {
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++) {
        for (const detection *item = found->items; item < found->items + found->count; item++) {
            if (item->kind == kind) {
                draw_box(frame, item, line_width(frame), kind_inks[kind]);
                draw_tag(frame, item, line_width(frame), kind_inks[kind], object_kinds[kind].name);
            }
        }
    }
}

void picture_draw_faces(const picture *frame, const detections *found) {
    int scale = line_width(frame);
    for (const detection *item = found->items; item < found->items + found->count; item++) {
        draw_box(frame, item, scale, face_ink);
        draw_tag(frame, item, scale, face_ink, "face");
        for (int i = 0; i < LANDMARKS; i++) {
            int x = whole(floorf(item->landmarks[i][0]));
            int y = whole(floorf(item->landmarks[i][1]));
            fill(frame, (rectangle){x - scale, y - scale, x + scale + 1, y + scale + 1}, face_ink);
        }
    }
}

bool picture_path(char path[PATH_SIZE], const char *folder, uint32_t number, failure *why) {
    char name[32];
    (void)snprintf(name, sizeof name, "frame%04u.png", number);
    return path_join(path, folder, name, why);
}

bool picture_save(const picture *frame, const char *folder, uint32_t number, failure *why) {
    char path[PATH_SIZE];
    if (!picture_path(path, folder, number, why)) {
        return false;
    }
    static output_set outputs;
    FILE *stream = outputs_open(&outputs, path, why);
    bool written = stream && png_write(stream, frame->pixels, frame->width, frame->height, 4, why);
    return outputs_finish(&outputs, written, why);
}
