/* Prints the passes of every row of a workload table, as several devices would get them. It needs no device, so two
 * builds' outputs show which problems a change to the kernels reaches. Given a folder, it leaves there each
 * specialized shader, under its hash. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/data.h"
#include "formats/text.h"
#include "plan/schedule.h"
#include "spirv/specialize.h"
#include "support/h100.h"
#include "vulkan/support.h"

#define MOST_PASSES 64

static const struct {
    const char *name;
    vkp_device_traits traits;
} devices[] = {
    {"h100", H100_TRAITS},
    {"least", {128, 16384, 65535, 4, 1U << 27, 256, LARGE_GPU_PROFILE}},
    {"swiftshader", {256, 32768, 65535, 30, 1U << 30, 256, LARGE_GPU_PROFILE}},
    {"lavapipe", {1024, 32768, 65535, 32, 1U << 27, 16, LARGE_GPU_PROFILE, .loop_budget = 65535, 3, true}},
};

static uint64_t specialize(const vkp_pass *pass, const char *folder) {
    static uint64_t room[SPECIALIZE_MOST_ROOM / sizeof(uint64_t)];
    vkp_spirv module = {pass->shader->words, *pass->shader->bytes};
    (void)vkp_specialize(&(vkp_specialization){module, pass->constants, PASS_CONSTANTS}, room, sizeof room, &module);
    const uint64_t hash = vkp_hash(module.words, module.bytes);
    char path[1024];
    (void)snprintf(path, sizeof path, "%s/%016" PRIx64 ".spv", folder ? folder : "", hash);
    FILE *file = folder ? fopen(path, "wb") : NULL;
    if (folder && (!file || fwrite(module.words, module.bytes, 1, file) != 1 || fclose(file) != 0)) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    return hash;
}

static void print_pass(const vkp_pass *pass, const char *folder) {
    printf("  %s%s: code %016" PRIx64 ", push %016" PRIx64 ", groups %ux%ux%u", pass->waits ? "barrier, " : "",
           pass->shader->name, specialize(pass, folder), vkp_hash(&pass->push, sizeof pass->push), pass->groups[0],
           pass->groups[1], pass->groups[2]);
    for (uint32_t slot = 0; slot < pass->buffer_count; slot++) {
        const vkp_pass_buffer *buffer = &pass->buffers[slot];
        printf(", %s %d+%" PRIu64 ":%" PRIu64, buffer->written ? "writes" : "reads", buffer->memory, buffer->offset,
               buffer->size);
    }
    printf("\n");
}

static bool print_row(const workload_row *row, const char *folder, failure *why) {
    static vkp_pass passes[MOST_PASSES];
    workload work;
    bench_ops ops;
    if (!workload_from_row(row, &work, why) || !bench_ops_build(&work, &work.tensors, NULL, &ops, why)) {
        return false;
    }
    for (size_t i = 0; i < sizeof devices / sizeof *devices; i++) {
        vkp_schedule_request request = {.device = &devices[i].traits, .alignment = 16};
        vkp_schedule_summary summary = {0};
        vkp_error error = {0};
        if (vkp_op_open(&ops.timed, &request.op, &error) == VKP_OK) {
            (void)vkp_schedule(&request, passes, MOST_PASSES, &summary, &error);
        }
        printf("%s, %s: %s%s\n", vkp_op_label(&ops.timed), devices[i].name, summary.kernel ? summary.kernel : "",
               error.message);
        for (uint32_t pass = 0; pass < summary.pass_count && pass < MOST_PASSES; pass++) {
            print_pass(&passes[pass], folder);
        }
    }
    return true;
}

int main(int argc, char **argv) {
    if (argc < 2 || argc > 3) {
        (void)fprintf(stderr, "usage: record_passes TABLE.tsv [FOLDER]\n");
        return EXIT_FAILURE;
    }
    failure why = {0};
    workload_table table = {0};
    char *text = text_read(argv[1], 4 * MEBIBYTE, &why);
    bool done = text && workload_table_parse(text, &table, &why);
    for (size_t i = 0; done && i < table.count; i++) {
        done = print_row(&table.rows[i], argv[2], &why);
    }
    free(table.rows);
    free(text);
    if (!done) {
        (void)fprintf(stderr, "%s: %s\n", argv[1], why.message);
    }
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
