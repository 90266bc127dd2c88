/* NumPy's NPY files: versions 1 to 3, either byte order, C or Fortran order. */
#ifndef VKP_COMMAND_NPY_H
#define VKP_COMMAND_NPY_H

#include "common/outputs.h"
#include "formats/array.h"

#define NPY_FIRST_BYTE 0x93

/* Gives the array in C order and this machine's byte order. Messages leave the path to the caller. */
bool npy_read(FILE *stream, array *values, failure *why);

/* The same from a file, which messages name. */
bool npy_load(const char *path, array *values, failure *why);

/* Adds a file of version 1 to a set of outputs. NumPy has no bf16, so that is written as u16. */
bool npy_save(output_set *outputs, const char *path, const array *values, failure *why);

#endif
