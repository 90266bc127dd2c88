#include "formats/array.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "formats/text.h"

static const number_type number_types[] = {
    [VKP_F32] = {FLOAT, 4},  [VKP_F16] = {FLOAT, 2},    [VKP_BF16] = {BFLOAT, 2},  [VKP_U8] = {UNSIGNED, 1},
    [VKP_I8] = {SIGNED, 1},  [VKP_I16] = {SIGNED, 2},   [VKP_U16] = {UNSIGNED, 2}, [VKP_I32] = {SIGNED, 4},
    [VKP_I64] = {SIGNED, 8}, [VKP_U32] = {UNSIGNED, 4},
};
#define TYPE_COUNT ((int)(sizeof number_types / sizeof *number_types))

number_type number_type_of(vkp_type type) {
    return number_types[type];
}

bool number_type_equal(number_type a, number_type b) {
    return a.kind == b.kind && a.size == b.size;
}

bool number_type_is_float(number_type type) {
    return type.kind == FLOAT || type.kind == BFLOAT;
}

vkp_type number_type_to_vkp(number_type type) {
    for (int i = VKP_F32; i < TYPE_COUNT; i++) {
        if (number_type_equal(type, number_types[i])) {
            return (vkp_type)i;
        }
    }
    return VKP_TYPE_NONE;
}

vkp_type type_named(const char *name) {
    for (int i = VKP_F32; i < TYPE_COUNT; i++) {
        if (strcasecmp(name, vkp_type_name((vkp_type)i)) == 0) {
            return (vkp_type)i;
        }
    }
    return VKP_TYPE_NONE;
}

short_text number_type_name(number_type type) {
    static const char *const prefixes[] = {[SIGNED] = "i", [UNSIGNED] = "u", [FLOAT] = "f", [BFLOAT] = "bf"};
    short_text name = {""};
    text_append(name.text, sizeof name.text, "%s%zu", prefixes[type.kind], 8 * type.size);
    return name;
}

bool array_measure(array *values, failure *why) {
    const uint64_t memory = system_memory_bytes() < SIZE_MAX ? system_memory_bytes() : SIZE_MAX;
    double count = 1;
    for (int axis = 0; axis < values->rank; axis++) {
        count *= (double)values->shape[axis];
    }
    if (count * (double)values->type.size > (double)memory / 2) {
        return REFUSE(why, "an array of shape %s is too large: %.3g GB is more than half of this machine's memory",
                      array_shape_text(values).text, count * (double)values->type.size / 1e9);
    }
    values->count = (size_t)count;
    return true;
}

bool array_allocate(array *values, failure *why) {
    if (!array_measure(values, why)) {
        return false;
    }
    values->data = calloc(array_bytes(values) + 1, 1); /* An empty array is still present. */
    return values->data || FAIL(why, "out of memory for an array of shape %s", array_shape_text(values).text);
}

void array_free(array *values) {
    free(values->data);
    values->data = NULL;
}

size_t array_bytes(const array *values) {
    return values->count * values->type.size;
}

bool array_same_shape(const array *a, const array *b) {
    return a->rank == b->rank && memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0;
}

static float float_from_bits(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static double half_value(uint16_t bits) {
    const uint32_t magnitude = bits & 0x7fffU, sign = (bits & 0x8000U) << 16;
    if (magnitude >= 0x7c00) {
        return float_from_bits(sign | 0x7f800000 | magnitude << 13);
    }
    return (double)float_from_bits(sign | magnitude << 13) * 0x1p112;
}

/* The bits of a 16-bit float with this many fraction bits. */
static uint16_t narrow_float(double value, int fraction_bits) {
    const int bias = (1 << (14 - fraction_bits)) - 1;
    const int infinity = 0x7fff >> fraction_bits << fraction_bits;
    if (isnan(value)) {
        return (uint16_t)(infinity | 1 << (fraction_bits - 1));
    }
    int bits = infinity;
    if (fabs(value) < 0x1p128) {
        const int exponent = value == 0 || ilogb(value) < 1 - bias ? 1 - bias : ilogb(value);
        bits = ((exponent + bias - 1) << fraction_bits) + (int)rint(ldexp(fabs(value), fraction_bits - exponent));
    }
    return (uint16_t)((signbit(value) ? 0x8000 : 0) | (bits < infinity ? bits : infinity));
}

#define TYPE_KEY(kind, size) ((size_t)(kind)*16 + (size))

double array_get(const array *values, size_t index) {
    const void *data = values->data;
    switch (TYPE_KEY(values->type.kind, values->type.size)) {
    case TYPE_KEY(FLOAT, 2):
        return half_value(((const uint16_t *)data)[index]);
    case TYPE_KEY(FLOAT, 4):
        return ((const float *)data)[index];
    case TYPE_KEY(FLOAT, 8):
        return ((const double *)data)[index];
    case TYPE_KEY(BFLOAT, 2):
        return float_from_bits((uint32_t)((const uint16_t *)data)[index] << 16);
    case TYPE_KEY(SIGNED, 1):
        return ((const int8_t *)data)[index];
    case TYPE_KEY(SIGNED, 2):
        return ((const int16_t *)data)[index];
    case TYPE_KEY(SIGNED, 4):
        return ((const int32_t *)data)[index];
    case TYPE_KEY(SIGNED, 8):
        return (double)((const int64_t *)data)[index];
    case TYPE_KEY(UNSIGNED, 1):
        return ((const uint8_t *)data)[index];
    case TYPE_KEY(UNSIGNED, 2):
        return ((const uint16_t *)data)[index];
    case TYPE_KEY(UNSIGNED, 4):
        return ((const uint32_t *)data)[index];
    default:
        return (double)((const uint64_t *)data)[index];
    }
}

static void set_integer(array *values, size_t index, double value) {
    const bool is_signed = values->type.kind == SIGNED;
    const double end = values->type.size == 8 ? 0x1p63 : ldexp(1, 8 * (int)values->type.size - is_signed);
    const double inside = fmin(fmax(rint(value), is_signed ? -end : 0), floor(nextafter(end, 0)));
    const int64_t integer = isnan(value) ? 0 : (int64_t)inside;
    if (values->type.size == 1) {
        ((uint8_t *)values->data)[index] = (uint8_t)integer;
    } else if (values->type.size == 2) {
        ((uint16_t *)values->data)[index] = (uint16_t)integer;
    } else if (values->type.size == 4) {
        ((uint32_t *)values->data)[index] = (uint32_t)integer;
    } else {
        ((int64_t *)values->data)[index] = integer;
    }
}

void array_set(array *values, size_t index, double value) {
    if (!number_type_is_float(values->type)) {
        set_integer(values, index, value);
    } else if (values->type.size == 2) {
        ((uint16_t *)values->data)[index] = narrow_float(value, values->type.kind == BFLOAT ? 7 : 10);
    } else if (values->type.size == 4) {
        ((float *)values->data)[index] = (float)value;
    } else {
        ((double *)values->data)[index] = value;
    }
}

bool array_copy(const array *values, number_type type, array *copy, failure *why) {
    *copy = *values;
    copy->type = type;
    copy->data = NULL;
    if (!array_allocate(copy, why)) {
        return false;
    }
    if (number_type_equal(values->type, type)) {
        memcpy(copy->data, values->data, array_bytes(values));
        return true;
    }
    for (size_t i = 0; i < values->count; i++) {
        const double value = array_get(values, i);
        array_set(copy, i, value);
        if (!number_type_is_float(type) && array_get(copy, i) != value) {
            array_free(copy);
            return REFUSE(why, "the value %.9g at %s does not fit the type %s", value,
                          array_position_text(values, i).text, number_type_name(type).text);
        }
    }
    return true;
}

bool array_convert(array *values, number_type type, failure *why) {
    if (number_type_equal(values->type, type)) {
        return true;
    }
    array converted;
    if (!array_copy(values, type, &converted, why)) {
        return false;
    }
    array_free(values);
    *values = converted;
    return true;
}

short_text array_shape_text(const array *values) {
    short_text shape = {"("};
    for (int axis = 0; axis < values->rank; axis++) {
        text_append(shape.text, sizeof shape.text, "%s%" PRId64, axis ? ", " : "", values->shape[axis]);
    }
    text_append(shape.text, sizeof shape.text, "%s", values->rank == 1 ? ",)" : ")");
    return shape;
}

short_text array_position_text(const array *values, size_t index) {
    array position = *values;
    for (int axis = values->rank - 1; axis >= 0; axis--) {
        position.shape[axis] = (int64_t)(index % (size_t)values->shape[axis]);
        index /= (size_t)values->shape[axis];
    }
    return array_shape_text(&position);
}

/* Which axis of the tensor is at this place in memory order. */
static int tensor_axis(int place, int rank, vkp_layout layout) {
    if (layout == VKP_NCHW || rank < 3 || place == 0) {
        return place;
    }
    return place == rank - 1 ? 1 : place + 1;
}

array array_for_tensor(const vkp_tensor *tensor) {
    array values = {.type = number_type_of(tensor->type), .rank = tensor->rank};
    values.count = (size_t)vkp_tensor_elements(tensor);
    for (int place = 0; place < tensor->rank; place++) {
        values.shape[place] = tensor->shape[tensor_axis(place, tensor->rank, tensor->layout)];
    }
    return values;
}

bool array_to_tensor(const array *values, vkp_layout layout, vkp_tensor *tensor, failure *why) {
    *tensor = (vkp_tensor){.type = number_type_to_vkp(values->type), .layout = layout, .rank = values->rank};
    if (tensor->type == VKP_TYPE_NONE) {
        return REFUSE(why, "no operator takes the type %s", number_type_name(values->type).text);
    }
    if (values->rank < 1 || values->rank > VKP_MAX_RANK) {
        return REFUSE(why, "the shape is %s, but a tensor has 1 to %d axes", array_shape_text(values).text,
                      VKP_MAX_RANK);
    }
    for (int place = 0; place < values->rank; place++) {
        tensor->shape[tensor_axis(place, values->rank, layout)] = values->shape[place];
    }
    return true;
}
