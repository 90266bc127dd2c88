#include "formats/image_structure.h"

#include <string.h>

#define MAX_JPEG_SCANS 256

enum { HUFFMAN_TABLES = 0xc4, FIRST_RESTART = 0xd0, START_OF_IMAGE = 0xd8, END_OF_IMAGE = 0xd9, START_OF_SCAN = 0xda };

static uint32_t big_endian(const uint8_t *bytes) {
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static uint32_t checksum(const uint8_t *bytes, size_t size) {
    uint32_t sum = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        sum ^= bytes[i];
        for (int bit = 0; bit < 8; bit++) {
            sum = sum >> 1 ^ (sum & 1 ? 0xedb88320 : 0);
        }
    }
    return ~sum;
}

bool check_png_chunks(const uint8_t *bytes, size_t size, failure *why) {
    const size_t frame = 12; /* A chunk's length, name and checksum. */
    for (size_t at = strlen(PNG_SIGNATURE); size - at >= frame && big_endian(bytes + at) <= size - at - frame;) {
        const uint8_t *name = bytes + at + 4;
        const size_t length = big_endian(bytes + at);
        const bool critical = (*name & 0x20) == 0;
        if (critical && checksum(name, 4 + length) != big_endian(name + 4 + length)) {
            return REFUSE(why, "it is damaged: the checksum of the PNG chunk at byte %zu is wrong", at);
        }
        if (memcmp(name, "IEND", 4) == 0) {
            return true;
        }
        at += frame + length;
    }
    return REFUSE(why, "it is truncated: the PNG has no end");
}

/* Each table is a byte that names it, the numbers of codes of 16 lengths, and a byte for each code. */
static bool huffman_tables_fit(const uint8_t *tables, size_t size) {
    const size_t head = 17;
    size_t at = 0;
    while (at + head <= size) {
        size_t codes = 0;
        for (size_t i = 1; i < head; i++) {
            codes += tables[at + i];
        }
        if (codes > 256) {
            return false;
        }
        at += head + codes;
    }
    return at == size;
}

bool check_jpeg_segments(const uint8_t *bytes, size_t size, failure *why) {
    int scans = 0;
    for (size_t at = 0; at + 2 <= size; at++) {
        const int marker = bytes[at + 1];
        if (bytes[at] != 0xff || marker == 0 || marker == 0xff ||
            (marker >= FIRST_RESTART && marker <= START_OF_IMAGE)) {
            continue;
        }
        if (marker == END_OF_IMAGE) {
            return true;
        }
        const size_t length = at + 4 <= size ? big_endian(bytes + at) & 0xffff : size; /* With its own two bytes. */
        if (length > size - at - 2) {
            break;
        }
        if (length < 2 || (marker == HUFFMAN_TABLES && !huffman_tables_fit(bytes + at + 4, length - 2))) {
            return REFUSE(why, "it is damaged: the JPEG segment at byte %zu is malformed", at);
        }
        if (marker == START_OF_SCAN && ++scans > MAX_JPEG_SCANS) {
            return REFUSE(why, "it is too large: the limit is %d scans", MAX_JPEG_SCANS);
        }
        at += 1 + length;
    }
    return REFUSE(why, "it is truncated: the JPEG has no end");
}
