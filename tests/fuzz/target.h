/* What the fuzz targets share. */
#ifndef VKP_FUZZ_TARGET_H
#define VKP_FUZZ_TARGET_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "formats/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)

static inline void require(bool holds, const char *condition, const char *file, int line) {
    if (holds) {
        return;
    }
    (void)fprintf(stderr, "%s:%d: %s does not hold\n", file, line, condition);
    abort();
}

/* No input is an excuse for another kind of failure, or for silence. */
static inline void require_refusal(const failure *why) {
    REQUIRE(why->status == STATUS_REFUSED);
    REQUIRE(why->message[0] != '\0');
}

/* As a file's content is handed to the parsers. The caller frees it. */
static inline byte_string copy_of(const uint8_t *data, size_t size) {
    const byte_string copy = {calloc(size + 1, 1), size};
    REQUIRE(copy.data != NULL);
    memcpy(copy.data, data, size);
    return copy;
}

/* Null if the bytes are refused as text. The caller frees it. */
static inline char *text_of(const uint8_t *data, size_t size) {
    byte_string content = copy_of(data, size);
    failure why;
    if (text_decode(&content, &why)) {
        return content.data;
    }
    require_refusal(&why);
    free(content.data);
    return NULL;
}

#endif
