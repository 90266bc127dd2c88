/* What the image decoder takes on trust, checked before it sees a file. The bytes start with the format's signature. */
#ifndef VKP_COMMAND_IMAGE_STRUCTURE_H
#define VKP_COMMAND_IMAGE_STRUCTURE_H

#include <stdint.h>

#include "common/failure.h"

#define PNG_SIGNATURE "\x89PNG\r\n\x1a\n"
#define JPEG_SIGNATURE "\xff\xd8\xff"

/* The decoder ignores checksums, and would give a damaged file's pixels as if they were right. */
bool check_png_chunks(const uint8_t *bytes, size_t size, failure *why);

/* stb_image 2.27 overruns its memory on a Huffman table of more than 256 codes, and goes over the whole image for each
 * of any number of scans. */
bool check_jpeg_segments(const uint8_t *bytes, size_t size, failure *why);

#endif
