/* Operators made from a fuzzer's bytes. Zeros give ordinary values, so that most inputs get past validation. */
#ifndef VKP_FUZZ_OPERATOR_SOURCE_H
#define VKP_FUZZ_OPERATOR_SOURCE_H

#include <vkpool/problem.h>

typedef struct byte_source {
    const uint8_t *data;
    size_t size;
} byte_source;

/* Below `count`, which is at most 256; 0 once the bytes have run out. */
unsigned draw(byte_source *source, unsigned count);

/* Mostly small, and sometimes at the edge of a limit or a type. */
int64_t draw_integer(byte_source *source);
double draw_real(byte_source *source);

/* False if the library refused the description. */
bool draw_operator(byte_source *source, vkp_op *op);

#endif
