/* Reading JPEG files, with libjpeg-turbo. */
#include "common/jpeg.h"

#include <setjmp.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

/* Each scan of a progressive file costs a pass over the whole image, however few bytes it has. */
#define MAX_SCANS 256

typedef struct jpeg_reader {
    struct jpeg_decompress_struct jpeg; /* First, since it is all that the callbacks are given. */
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf failed;
    image_decoding *work;
} jpeg_reader;

static void stop(j_common_ptr jpeg) {
    jpeg_reader *reader = (jpeg_reader *)jpeg;
    char cause[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, cause);
    failure_set(reader->work->why, jpeg->err->msg_code == JERR_OUT_OF_MEMORY ? STATUS_FAILED : STATUS_REFUSED,
                "it is damaged, truncated or of a kind that libjpeg cannot decode: %s", cause);
    longjmp(reader->failed, 1);
}

/* After most warnings the library makes pixels up. These few are the habits of cameras, and lose nothing. */
static void judge_message(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_NOT_SEQUENTIAL && code != JWRN_JFIF_MAJOR &&
        code != JWRN_ADOBE_XFORM) {
        stop(jpeg);
    }
}

static void limit_scans(j_common_ptr jpeg) {
    jpeg_reader *reader = (jpeg_reader *)jpeg;
    if (reader->jpeg.input_scan_number > MAX_SCANS) {
        failure_set(reader->work->why, STATUS_REFUSED, "it is too large: the limit is %d scans", MAX_SCANS);
        longjmp(reader->failed, 1);
    }
}

static bool read_exif(const jpeg_reader *reader) {
    for (jpeg_saved_marker_ptr marker = reader->jpeg.marker_list; marker; marker = marker->next) {
        if (marker->data_length > EXIF_MARK_SIZE && memcmp(marker->data, EXIF_MARK, EXIF_MARK_SIZE) == 0) {
            return image_decoding_read_exif(reader->work, marker->data + EXIF_MARK_SIZE,
                                            marker->data_length - EXIF_MARK_SIZE);
        }
    }
    return true;
}

static bool read_pixels(jpeg_reader *reader) {
    struct jpeg_decompress_struct *jpeg = &reader->jpeg;
    image_decoding *work = reader->work;
    if (setjmp(reader->failed)) {
        return false;
    }
    jpeg_create_decompress(jpeg);
    jpeg->progress = &reader->progress;
    jpeg_mem_src(jpeg, (const unsigned char *)work->file.data, (unsigned long)work->file.size);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, UINT16_MAX);
    (void)jpeg_read_header(jpeg, TRUE);
    const bool cmyk = jpeg->out_color_space == JCS_CMYK;
    if (!cmyk && jpeg->out_color_space != JCS_GRAYSCALE) {
        jpeg->out_color_space = JCS_RGB;
    }
    if (!read_exif(reader) ||
        !image_decoding_allocate(work, jpeg->image_width, jpeg->image_height, jpeg->num_components == 1 ? 1 : 3)) {
        return false;
    }

    (void)jpeg_start_decompress(jpeg);
    JSAMPARRAY row = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, 4 * jpeg->output_width, 1);
    for (uint16_t *out = work->stored.samples; jpeg->output_scanline < jpeg->output_height;) {
        (void)jpeg_read_scanlines(jpeg, row, 1);
        const JSAMPLE *pixel = *row;
        for (JDIMENSION x = 0; x < jpeg->output_width; x++, pixel += jpeg->output_components) {
            for (int c = 0; c < work->stored.channels; c++) { /* Inks are stored inverted, so 255 is none. */
                *out++ = (uint16_t)(257 * (cmyk ? (pixel[c] * pixel[3] + 127) / 255 : pixel[c]));
            }
        }
    }
    return jpeg_finish_decompress(jpeg) != 0;
}

bool jpeg_decode(image_decoding *work) {
    jpeg_reader reader = {.progress.progress_monitor = limit_scans, .work = work};
    reader.jpeg.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = stop;
    reader.errors.emit_message = judge_message;
    const bool read = read_pixels(&reader);
    jpeg_destroy_decompress(&reader.jpeg);
    return read;
}
