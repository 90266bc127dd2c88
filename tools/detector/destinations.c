#include "destinations.h"

#include "common/files.h"
#include "common/outputs.h"
#include "picture.h"

static bool check_frames(const options *chosen, failure *why) {
    for (uint32_t number = 0; number < chosen->frames; number++) {
        char path[PATH_SIZE];
        if (!picture_path(path, chosen->out, number, why) || !outputs_check_apart(path, chosen->boxes, why) ||
            !outputs_check_apart(path, chosen->capture, why)) {
            return false;
        }
        /* A new file can be made wherever the first can. */
        if ((number == 0 || system_path_kind(path) != PATH_MISSING) && !outputs_check_writable(path, why)) {
            return false;
        }
    }
    return true;
}

bool destinations_prepare(const options *chosen, failure *why) {
    return (!chosen->out || (folder_make(chosen->out, why) && check_frames(chosen, why))) &&
           (!chosen->boxes || outputs_check_writable(chosen->boxes, why)) &&
           (!chosen->capture || file_check_not_input(chosen->capture, why)) &&
           outputs_check_apart(chosen->boxes, chosen->capture, why);
}
