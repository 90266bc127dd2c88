#include "picture.h"

#include <math.h>

#include "common/files.h"
#include "common/font.h"
#include "common/outputs.h"
#include "common/png.h"
#include "scene.h"

/* In the font's own pixels. */
enum { TAG_PADDING = 2, TAG_HEIGHT = FONT_HEIGHT + 2 * TAG_PADDING };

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

static int clamp(int value, int least, int most) {
    value = value < most ? value : most;
    return value > least ? value : least;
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
    return (rectangle){(int)floorf(item->box.left) - margin, (int)floorf(item->box.top) - margin,
                       (int)ceilf(item->box.right) + margin, (int)ceilf(item->box.bottom) + margin};
}

static void draw_box(const picture *frame, const detection *item, int scale) {
    rectangle r = outline(item, scale);
    ink colour = kind_inks[item->kind];
    fill(frame, (rectangle){r.left, r.top, r.right, r.top + scale}, colour);
    fill(frame, (rectangle){r.left, r.bottom - scale, r.right, r.bottom}, colour);
    fill(frame, (rectangle){r.left, r.top, r.left + scale, r.bottom}, colour);
    fill(frame, (rectangle){r.right - scale, r.top, r.right, r.bottom}, colour);
}

/* Above the box, or below it at the top of the frame. A small frame has room for the name alone. */
static void draw_tag(const picture *frame, const detection *item, int scale, bool with_confidence) {
    char text[32];
    const char *name = object_kinds[item->kind].name;
    if (with_confidence) {
        (void)snprintf(text, sizeof text, "%s %.2f", name, (double)item->confidence);
    } else {
        (void)snprintf(text, sizeof text, "%s", name);
    }
    rectangle r = outline(item, scale);
    int width = scale * (font_width(text) + 2 * TAG_PADDING);
    int height = scale * TAG_HEIGHT;
    int left = clamp(r.left, 0, frame->width - width);
    int top = r.top >= height ? r.top - height + scale : r.bottom - scale;
    fill(frame, (rectangle){left, top, left + width, top + height}, kind_inks[item->kind]);
    draw_text(frame, left + scale * TAG_PADDING, top + scale * TAG_PADDING, scale, text);
}

void picture_draw_detections(const picture *frame, const detections *found) {
    int side = frame->width < frame->height ? frame->width : frame->height;
    int scale = side < 360 ? 1 : (side + 120) / 360;
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++) {
        for (const detection *item = found->items; item < found->items + found->count; item++) {
            if (item->kind == kind) {
                draw_box(frame, item, scale);
                draw_tag(frame, item, scale, side >= 360);
            }
        }
    }
}

bool picture_save(const picture *frame, const char *folder, uint32_t number, failure *why) {
    char name[32];
    char path[PATH_SIZE];
    (void)snprintf(name, sizeof name, "frame%04u.png", number);
    if (!path_join(path, folder, name, why)) {
        return false;
    }
    static output_set outputs;
    FILE *stream = outputs_open(&outputs, path, why);
    bool written = stream && png_write(stream, frame->pixels, frame->width, frame->height, 4, why);
    return outputs_finish(&outputs, written, why);
}
