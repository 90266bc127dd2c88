/* Finds an input of fuzz_operators for each operator and each key of a conversion, runs it, and writes it to a folder.
 * Stored inputs would lose their meaning with every new operator or key. */
#include "common/outputs.h"
#include "operator_source.h"
#include "support/rng.h"
#include "target.h"

#define SEED_BYTES 200
#define MOST_TRIES 2000000

/* Mostly zeros, which leave a key out or give a size of 1. */
static void draw_bytes(vkp_rng *rng, uint8_t bytes[SEED_BYTES]) {
    for (size_t i = 0; i < SEED_BYTES; i++) {
        const uint64_t bits = vkp_rng_bits(rng);
        bytes[i] = bits % 4 == 0 ? (uint8_t)(bits >> 8 & 3) : 0;
    }
}

static void save(const char *folder, const char *name, const uint8_t bytes[SEED_BYTES]) {
    char path[PATH_SIZE];
    output_set outputs = {0};
    failure why;
    REQUIRE(folder_make(folder, &why) && path_join(path, folder, name, &why));
    FILE *file = outputs_open(&outputs, path, &why);
    REQUIRE(outputs_finish(&outputs, file && fwrite(bytes, SEED_BYTES, 1, file) == 1, &why));
}

/* The first byte chooses the operator, whose label must hold `word`. */
static void make_seed(const char *folder, uint32_t operator_index, const char *word) {
    vkp_rng rng = {operator_index};
    uint8_t bytes[SEED_BYTES];
    vkp_op op;
    print_line(stdout, "%s", word);
    int tries = 0;
    do {
        REQUIRE(tries++ < MOST_TRIES);
        draw_bytes(&rng, bytes);
        bytes[0] = (uint8_t)operator_index;
    } while (!draw_operator(&(byte_source){bytes, SEED_BYTES}, &op) || !strstr(vkp_op_label(&op), word));
    LLVMFuzzerTestOneInput(bytes, SEED_BYTES);
    save(folder, word, bytes);
}

int main(int argc, char **argv) {
    static const char *const keys[] = {"output_type", "channel_scale", "channel_bias", "letterbox_corner",
                                       "letterbox_value"};
    REQUIRE(argc == 2);
    for (uint32_t i = 0; vkp_operator_at(i); i++) {
        make_seed(argv[1], i, vkp_operator_at(i)->name);
        for (int key = 0; key < COUNT(keys) && strcmp(vkp_operator_at(i)->name, "torch.interpolate") == 0; key++) {
            make_seed(argv[1], i, keys[key]);
        }
    }
    return 0;
}
