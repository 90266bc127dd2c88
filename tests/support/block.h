/* One tensor in host memory, between guard bytes. The conversions here share no code with the library's. */
#ifndef VKP_SUPPORT_BLOCK_H
#define VKP_SUPPORT_BLOCK_H

#include <vkpool/op.h>

typedef struct vkp_block {
    vkp_tensor tensor;
    vkp_access access;
    uint8_t *bytes; /* Null for a role that the operator does not use. */
    size_t size;
    size_t start; /* Of the first element. */
} vkp_block;

bool vkp_type_is_float(vkp_type type);

/* The nearest value of a float type, ties to even. */
double vkp_nearest(vkp_type type, double value);

/* `offset` is in elements. Setting rounds; an 8- or 16-bit integer saturates. */
uint8_t *vkp_block_address(const vkp_block *block, int64_t offset);
double vkp_block_get(const vkp_block *block, int64_t offset);
void vkp_block_set(const vkp_block *block, int64_t offset, double value);

/* Stores a NaN whose sign and payload come from `bits`. */
void vkp_block_set_nan(const vkp_block *block, int64_t offset, uint64_t bits);

/* Visits the elements in the order of the shape, whatever the strides. */
typedef struct vkp_walk {
    const vkp_tensor *tensor;
    int64_t at[VKP_MAX_RANK];
    int64_t offset;
    int64_t number;
    bool more;
} vkp_walk;

vkp_walk vkp_walk_start(const vkp_block *block);
void vkp_walk_next(vkp_walk *walk);

#define EACH_ELEMENT(walk, block) for (vkp_walk walk = vkp_walk_start(block); (walk).more; vkp_walk_next(&(walk)))

/* `values` has one for each element, in the order of the shape. */
void vkp_block_set_all(const vkp_block *block, const double *values, int count);

/* Converts the elements of a block with the same shape. It does nothing if either has no memory. */
void vkp_block_copy(const vkp_block *from, const vkp_block *to);

#endif
