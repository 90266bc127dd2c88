/* Packed arrays in host memory, as files hold them: the shape is in memory order, and the type is one of NumPy's. */
#ifndef VKP_COMMAND_ARRAY_H
#define VKP_COMMAND_ARRAY_H

#include <vkpool/tensor.h>

#include "common/failure.h"

#define ARRAY_MAX_RANK 8

typedef enum number_kind { SIGNED, UNSIGNED, FLOAT, BFLOAT } number_kind;

typedef struct number_type {
    number_kind kind;
    size_t size;
} number_type;

/* Absent while `data` is null. */
typedef struct array {
    number_type type;
    int rank;
    int64_t shape[ARRAY_MAX_RANK];
    size_t count;
    void *data;
} array;

typedef struct short_text {
    char text[192];
} short_text;

number_type number_type_of(vkp_type type);
vkp_type number_type_to_vkp(number_type type); /* VKP_TYPE_NONE if the library has no such type. */
vkp_type type_named(const char *name);         /* Likewise. */
bool number_type_equal(number_type a, number_type b);
bool number_type_is_float(number_type type);
short_text number_type_name(number_type type);

/* Sets `count` from the shape, and refuses an array that cannot fit in this machine's memory. */
bool array_measure(array *values, failure *why);

/* Measures the array and gives it zeroed memory. */
bool array_allocate(array *values, failure *why);
void array_free(array *values);

size_t array_bytes(const array *values);
bool array_same_shape(const array *a, const array *b);

double array_get(const array *values, size_t index);

/* Rounds to nearest even. Integers saturate, and NaN becomes 0 in them. */
void array_set(array *values, size_t index, double value);

/* Changes the type, in a copy or in place. To an integer type, they refuse values that would change. */
bool array_copy(const array *values, number_type type, array *copy, failure *why);
bool array_convert(array *values, number_type type, failure *why);

/* Such as "(2, 3)": the shape, and the position of an element. */
short_text array_shape_text(const array *values);
short_text array_position_text(const array *values, size_t index);

/* The array of a packed tensor, without memory, and the reverse. `layout` applies to feature maps only. */
array array_for_tensor(const vkp_tensor *tensor);
bool array_to_tensor(const array *values, vkp_layout layout, vkp_tensor *tensor, failure *why);

#endif
