/* Stands in for libFuzzer: runs a target once on each file. */
#include "target.h"

int main(int argc, char **argv) {
    REQUIRE(argc > 1);
    for (int i = 1; i < argc; i++) {
        byte_string content;
        failure why;
        print_line(stdout, "%s", argv[i]);
        REQUIRE(file_read(argv[i], MEBIBYTE, &content, &why));
        LLVMFuzzerTestOneInput((const uint8_t *)content.data, content.size);
        free(content.data);
    }
    return 0;
}
