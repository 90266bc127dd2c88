#include "vulkan/pool.h"

/* Blocks double in size after every few, so that their number stays in the hundreds while a small program holds little.
 * A small suballocation never gets a large block, which it might be the last to keep alive. */
#define BLOCKS_OF_A_SIZE 4
#define MOST_DOUBLINGS 8
#define MOST_SUBALLOCATIONS_AHEAD 256

typedef struct vkp_block {
    struct vkp_block *next;
    vkp_storage storage;
    uint32_t kind;
    VkDeviceSize size;
    vkp_suballocation start;   /* Empty. It heads a ring of the suballocations, in the order of their offsets. */
    vkp_suballocation *recent; /* Searches begin after it, where there is most likely a gap. */
    VkDeviceSize room;         /* No gap is larger. */
} vkp_block;

struct vkp_pool {
    vkp_context *context;
    const vkp_pool_source *source;
    vkp_mutex lock;
    vkp_block *blocks; /* The oldest first, so that the large ones empty. */
};

vkp_status vkp_pool_create(vkp_context *context, const vkp_pool_source *source, vkp_pool **pool, vkp_error *error) {
    VKP_NEW(context->callbacks, *pool, 1);
    **pool = (vkp_pool){context, source};
    vkp_mutex_init(&(*pool)->lock);
    return VKP_OK;
}

static void destroy_block(const vkp_pool *pool, vkp_block *block) {
    pool->source->destroy(pool->context, &block->storage);
    vkp_release(pool->context->callbacks, block);
}

void vkp_pool_destroy(vkp_pool *pool) {
    if (!pool) {
        return;
    }
    while (pool->blocks) {
        vkp_block *block = pool->blocks;
        pool->blocks = block->next;
        destroy_block(pool, block);
    }
    vkp_mutex_destroy(&pool->lock);
    vkp_release(pool->context->callbacks, pool);
}

/* The link that points to `block`; for null, the end of the list. */
static vkp_block **link_to(vkp_pool *pool, const vkp_block *block) {
    vkp_block **link = &pool->blocks;
    while (*link && *link != block) {
        link = &(*link)->next;
    }
    return link;
}

static VkDeviceSize end_of_gap(const vkp_block *block, const vkp_suballocation *before) {
    return before->next == &block->start ? block->size : before->next->offset;
}

/* Puts the suballocation in a gap of the block, if one is large enough. */
static bool place(vkp_block *block, const vkp_suballocation_desc *desc, vkp_suballocation *suballocation) {
    if (block->kind != desc->kind || block->room < desc->size) {
        return false;
    }
    vkp_suballocation *before = block->recent;
    do {
        const VkDeviceSize offset = vkp_round_up(before->offset + before->size, desc->alignment);
        if (offset + desc->size <= end_of_gap(block, before)) {
            *suballocation = (vkp_suballocation){&block->storage, offset, desc->size, block, before, before->next};
            block->recent = before->next = suballocation->next->previous = suballocation;
            return true;
        }
        before = before->next;
    } while (before != block->recent);
    block->room = desc->size - 1;
    return false;
}

static VkDeviceSize block_size(const vkp_pool *pool, uint32_t blocks, VkDeviceSize suballocation) {
    const VkDeviceSize least = pool->source->least_bytes;
    VkDeviceSize size = least;
    for (uint32_t i = 0;
         i < blocks / BLOCKS_OF_A_SIZE && i < MOST_DOUBLINGS && size / MOST_SUBALLOCATIONS_AHEAD < suballocation; i++) {
        size *= 2;
    }
    return size > suballocation ? size : suballocation;
}

static vkp_status place_in_new_block(vkp_pool *pool, uint32_t blocks, const vkp_suballocation_desc *desc,
                                     vkp_suballocation *suballocation, vkp_error *error) {
    vkp_block *block = NULL;
    VKP_NEW(pool->context->callbacks, block, 1);
    block->size = block_size(pool, blocks, desc->size);
    const vkp_status status = pool->source->create(pool->context, desc, &block->size, &block->storage, error);
    if (status != VKP_OK) {
        destroy_block(pool, block);
        return status;
    }
    block->kind = desc->kind;
    block->room = block->size;
    block->recent = block->start.previous = block->start.next = &block->start;
    (void)place(block, desc, suballocation);
    vkp_mutex_lock(&pool->lock);
    *link_to(pool, NULL) = block;
    vkp_mutex_unlock(&pool->lock);
    return VKP_OK;
}

vkp_status vkp_pool_take(vkp_pool *pool, const vkp_suballocation_desc *desc, vkp_suballocation **suballocation,
                         vkp_error *error) {
    vkp_suballocation *made = NULL;
    VKP_NEW(pool->context->callbacks, made, 1);
    uint32_t blocks = 0;
    bool placed = false;
    vkp_mutex_lock(&pool->lock);
    for (vkp_block *block = pool->blocks; block && !placed; block = block->next) {
        placed = place(block, desc, made);
        blocks += block->kind == desc->kind;
    }
    vkp_mutex_unlock(&pool->lock);
    const vkp_status status = placed ? VKP_OK : place_in_new_block(pool, blocks, desc, made, error);
    if (status != VKP_OK) {
        vkp_release(pool->context->callbacks, made);
        return status;
    }
    *suballocation = made;
    return VKP_OK;
}

static bool is_empty(const vkp_block *block) {
    return block->start.next == &block->start;
}

/* One spare keeps a program that makes and destroys one suballocation over and over from allocating each time. */
static bool is_worth_keeping(const vkp_pool *pool, const vkp_block *empty) {
    for (const vkp_block *block = pool->blocks; block; block = block->next) {
        if (block != empty && block->kind == empty->kind && is_empty(block)) {
            return false;
        }
    }
    return empty->size == pool->source->least_bytes;
}

void vkp_pool_give_back(vkp_pool *pool, vkp_suballocation *suballocation) {
    if (!suballocation) {
        return;
    }
    vkp_block *block = suballocation->block;
    vkp_mutex_lock(&pool->lock);
    vkp_suballocation *before = suballocation->previous;
    before->next = suballocation->next;
    block->recent = suballocation->next->previous = before;
    const VkDeviceSize gap = end_of_gap(block, before) - (before->offset + before->size);
    block->room = gap > block->room ? gap : block->room;
    const bool unwanted = is_empty(block) && !is_worth_keeping(pool, block);
    if (unwanted) {
        *link_to(pool, block) = block->next;
    }
    vkp_mutex_unlock(&pool->lock);
    if (unwanted) {
        destroy_block(pool, block);
    }
    vkp_release(pool->context->callbacks, suballocation);
}
