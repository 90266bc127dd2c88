#include <errno.h>
#include <string.h>

#include "options.h"
#include "progress.h"

static bool carry_out(const options *given, failure *why) {
    if (option_value(given, OPTION_VERSION)) {
        printf("vkpool %d.%d.%d\n", VKP_VERSION_MAJOR, VKP_VERSION_MINOR, VKP_VERSION_PATCH);
    } else if (option_value(given, OPTION_HELP)) {
        options_print_help(given->chosen);
    } else if (!given->chosen) {
        return REFUSE(why, "name a command: devices, ops, run, conform or bench; see `vkpool --help`");
    } else if (!given->chosen->run(given, why)) {
        return false;
    }
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           FAIL(why, "cannot write to standard output: %s", strerror(errno));
}

int main(int argc, char **argv) {
    options given;
    failure why;
    const bool done = options_parse(argc, argv, &given, &why) && carry_out(&given, &why);
    progress_hide();
    if (done) {
        return STATUS_DONE;
    }
    if (*why.message) {
        print_line(stderr, "vkpool: %s", why.message);
    }
    return why.status;
}
