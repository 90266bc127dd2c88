/* The pool, on blocks that are only numbers, and so as large as a card's memory. */
#include <stdlib.h>

#include "support/rng.h"
#include "vulkan/pool.h"

#define LEAST_BYTES ((VkDeviceSize)256 << 10U)
#define SUBALLOCATIONS 5000

static struct {
    int blocks;
    VkDeviceSize bytes;
} held;

/* A block's size is kept in its offset, and its kind in a reserved word. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the pool gives the type. */
static vkp_status create(vkp_context *context, const vkp_suballocation_desc *suballocation, VkDeviceSize *size,
                         vkp_storage *block, vkp_error *error) {
    (void)context;
    (void)error;
    block->memory = (vkp_memory){.offset = *size, .reserved = {suballocation->kind}};
    held.blocks++;
    held.bytes += *size;
    return VKP_OK;
}

static void destroy(vkp_context *context, vkp_storage *block) {
    (void)context;
    held.blocks--;
    held.bytes -= block->memory.offset;
}

static vkp_pool *open_pool(void) {
    static const vkp_pool_source source = {LEAST_BYTES, create, destroy};
    static vkp_context context;
    vkp_pool *pool = NULL;
    EXPECT_OK(vkp_pool_create(&context, &source, &pool, &error));
    return pool;
}

static void empty_and_close(vkp_pool *pool, vkp_suballocation **suballocations, int count, int kinds) {
    for (int i = 0; i < count; i++) {
        vkp_pool_give_back(pool, suballocations[i]);
    }
    assert_in_range(held.bytes, 0, (VkDeviceSize)kinds * LEAST_BYTES);
    vkp_pool_destroy(pool);
    assert_int_equal(held.blocks, 0);
}

static bool overlap(const vkp_suballocation *a, const vkp_suballocation *b) {
    return a != b && b != NULL && a->storage == b->storage && a->offset < b->offset + b->size &&
           b->offset < a->offset + a->size;
}

static void suballocations_are_aligned_apart_and_in_blocks_of_their_kind(void **state) {
    (void)state;
    vkp_pool *pool = open_pool();
    vkp_rng rng = {1};
    vkp_suballocation *suballocations[300] = {0};
    for (int round = 0; round < 20000; round++) {
        vkp_suballocation **suballocation = &PICK(&rng, suballocations);
        vkp_pool_give_back(pool, *suballocation);
        vkp_suballocation_desc desc = {.size = (VkDeviceSize)vkp_rng_size(&rng, 1, 1 << 20)};
        desc.alignment = (VkDeviceSize)1 << vkp_rng_int(&rng, 0, 12);
        desc.kind = (uint32_t)vkp_rng_int(&rng, 0, 1);
        EXPECT_OK(vkp_pool_take(pool, &desc, suballocation, &error));
        const vkp_memory *block = &(*suballocation)->storage->memory;
        assert_true((*suballocation)->size == desc.size && (*suballocation)->offset % desc.alignment == 0);
        assert_true((*suballocation)->offset + desc.size <= block->offset && block->reserved[0] == desc.kind);
        for (int i = 0; i < COUNT(suballocations); i++) {
            assert_false(overlap(*suballocation, suballocations[i]));
        }
    }
    empty_and_close(pool, suballocations, COUNT(suballocations), 2);
}

static void suballocations_of_any_size_take_few_blocks_and_waste_little(void **state) {
    (void)state;
    vkp_suballocation **suballocations = vkp_test_allocate(SUBALLOCATIONS * sizeof *suballocations);
    for (VkDeviceSize size = 300; size < 16 << 20; size *= 3) {
        vkp_pool *pool = open_pool();
        for (int i = 0; i < SUBALLOCATIONS; i++) {
            EXPECT_OK(vkp_pool_take(pool, &(vkp_suballocation_desc){size, 4}, &suballocations[i], &error));
            assert_true(held.bytes <= LEAST_BYTES + 2 * size * (VkDeviceSize)(i + 1));
        }
        assert_true((VkDeviceSize)held.blocks <= 64 + SUBALLOCATIONS * size / (32 << 20));
        empty_and_close(pool, suballocations, SUBALLOCATIONS, 1);
    }
    free(suballocations);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(suballocations_are_aligned_apart_and_in_blocks_of_their_kind),
        cmocka_unit_test(suballocations_of_any_size_take_few_blocks_and_waste_little),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
