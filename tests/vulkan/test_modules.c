/* Without a device: the specialized shaders that a context keeps and saves. */
#include <stdlib.h>
#include <string.h>

#include "support/testing.h"
#include "vulkan/modules.h"

static const uint32_t first_code[] = {1, 2, 3}, second_code[] = {4, 5, 6, 7, 8};

static vkp_modules *make_modules(void) {
    vkp_modules *modules = NULL;
    EXPECT_OK(vkp_modules_create(NULL, &modules, &error));
    return modules;
}

/* Of a shader whose source ends with `last_word`. */
static vkp_module_key key_of(uint32_t last_word, uint32_t last_constant) {
    const uint32_t source[] = {9, 9, last_word};
    const vkp_shader shader = {"shader", source, &(size_t){sizeof source}};
    return vkp_module_key_of(&(vkp_pass){.shader = &shader, .constants = {[PASS_CONSTANTS - 1] = last_constant}});
}

static void keep(vkp_modules *modules, vkp_module_key key, const void *code, size_t bytes) {
    EXPECT_OK(vkp_modules_keep(modules, &key, code, bytes, &error));
}

/* 0 bytes stand for no module. */
static void assert_finds(vkp_modules *modules, vkp_module_key key, const uint32_t *code, size_t bytes) {
    const vkp_spirv found = vkp_modules_find(modules, &key);
    assert_int_equal(found.words != NULL, bytes > 0);
    assert_int_equal(found.bytes, bytes);
    assert_memory_equal(found.words, code, bytes);
}

static void a_module_serves_only_its_own_source_and_constants(void **state) {
    (void)state;
    vkp_modules *modules = make_modules();
    keep(modules, key_of(1, 1), first_code, sizeof first_code);
    assert_finds(modules, key_of(1, 1), first_code, sizeof first_code);
    assert_finds(modules, key_of(2, 1), NULL, 0);
    assert_finds(modules, key_of(1, 2), NULL, 0);
    vkp_modules_destroy(modules);
}

static void only_whole_modules_are_loaded(void **state) {
    (void)state;
    vkp_modules *modules = make_modules();
    keep(modules, key_of(1, 1), first_code, sizeof first_code);
    const size_t older_bytes = vkp_modules_list(modules).bytes;
    keep(modules, key_of(2, 2), second_code, sizeof second_code);
    const vkp_module_list list = vkp_modules_list(modules);
    uint8_t *saved = vkp_test_allocate(list.bytes);
    vkp_modules_save(list, saved);
    for (size_t size = 0; size <= list.bytes; size++) {
        vkp_modules *loaded = make_modules();
        EXPECT_OK(vkp_modules_load(loaded, saved, size, &error));
        assert_finds(loaded, key_of(2, 2), second_code, size >= list.bytes - older_bytes ? sizeof second_code : 0);
        assert_finds(loaded, key_of(1, 1), first_code, size == list.bytes ? sizeof first_code : 0);
        vkp_modules_destroy(loaded);
    }
    free(saved);
    vkp_modules_destroy(modules);
}

static void the_kept_bytes_are_bounded(void **state) {
    (void)state;
    const size_t half = MODULES_MOST_BYTES / 2;
    uint32_t *code = memset(vkp_test_allocate(half), 7, half);
    vkp_modules *modules = make_modules();
    keep(modules, key_of(1, 1), code, half);
    keep(modules, key_of(2, 2), code, half);
    assert_finds(modules, key_of(1, 1), code, half);
    assert_finds(modules, key_of(2, 2), NULL, 0);
    vkp_modules_destroy(modules);
    free(code);
}

static void the_hash_sees_every_bit_and_the_length(void **state) {
    (void)state;
    uint8_t bytes[21] = {0};
    const uint64_t sound = vkp_hash(bytes, sizeof bytes);
    for (size_t bit = 0; bit < 8 * sizeof bytes; bit++) {
        bytes[bit / 8] = (uint8_t)(1U << bit % 8);
        assert_int_not_equal(vkp_hash(bytes, sizeof bytes), sound);
        bytes[bit / 8] = 0;
        assert_int_not_equal(vkp_hash(bytes, bit / 8), sound);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_module_serves_only_its_own_source_and_constants),
        cmocka_unit_test(only_whole_modules_are_loaded),
        cmocka_unit_test(the_kept_bytes_are_bounded),
        cmocka_unit_test(the_hash_sees_every_bit_and_the_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
