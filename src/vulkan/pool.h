/* Cuts suballocations from a few large blocks. Vulkan promises a device only 4,096 allocations, and one takes longer
 * than the rest of creating a plan from a cache. */
#ifndef VKP_VULKAN_POOL_H
#define VKP_VULKAN_POOL_H

#include "vulkan/context.h"

typedef struct vkp_pool vkp_pool;

/* Memory, and the buffer on it if it has one. */
typedef struct vkp_storage {
    VkBuffer buffer;
    vkp_memory memory;
    struct vkp_suballocation *suballocation; /* Null unless the memory is a pool's. */
} vkp_storage;

typedef struct vkp_suballocation_desc {
    VkDeviceSize size, alignment;
    uint32_t kind;    /* Only suballocations of one kind share a block. */
    const void *user; /* For the source. */
} vkp_suballocation_desc;

/* Where a pool's blocks come from. Neither function is called under the pool's lock. */
typedef struct vkp_pool_source {
    VkDeviceSize least_bytes;
    /* It may lower `*size` as far as the suballocation's. */
    vkp_status (*create)(vkp_context *context, const vkp_suballocation_desc *suballocation, VkDeviceSize *size,
                         vkp_storage *block, vkp_error *error);
    /* Also after a failure. */
    void (*destroy)(vkp_context *context, vkp_storage *block);
} vkp_pool_source;

typedef struct vkp_suballocation {
    const vkp_storage *storage; /* The whole block's. */
    VkDeviceSize offset, size;
    /* The pool's own. */
    struct vkp_block *block;
    struct vkp_suballocation *previous, *next;
} vkp_suballocation;

vkp_status vkp_pool_create(vkp_context *context, const vkp_pool_source *source, vkp_pool **pool, vkp_error *error);
/* Once every suballocation is back. It may be null. */
void vkp_pool_destroy(vkp_pool *pool);

/* Any thread. A block goes with its last suballocation, except that each kind keeps one of the least size. */
vkp_status vkp_pool_take(vkp_pool *pool, const vkp_suballocation_desc *desc, vkp_suballocation **suballocation,
                         vkp_error *error);
/* The suballocation may be null. */
void vkp_pool_give_back(vkp_pool *pool, vkp_suballocation *suballocation);

#endif
