#include "options.h"

#define IN(command) (1U << COMMAND_##command)
#define ON_A_DEVICE (IN(RUN) | IN(CONFORM) | IN(BENCH))
#define EVERYWHERE (~0U)

_Static_assert(OPTION_COUNT <= MAX_OPTIONS, "a command line must hold every option");

const option_spec option_specs[OPTION_COUNT + 1] = {
    [OPTION_INPUT] = {"--input", "FILE", "NPY, PNG or JPEG; once for each map of a pyramid", true, IN(RUN)},
    [OPTION_ROIS] = {"--rois", "FILE", "boxes as NPY or CSV: [batch,] x1, y1, x2, y2", false, IN(RUN)},
    [OPTION_BOXES] = {"--boxes", "FILE", "boxes to suppress, as NPY or CSV, perhaps with score and class columns",
                      false, IN(RUN)},
    [OPTION_SCORES] = {"--scores", "FILE", "their scores, as NPY or one on each line", false, IN(RUN)},
    [OPTION_CLASSES] = {"--classes", "FILE", "their classes, likewise", false, IN(RUN)},
    [OPTION_BOX_FORM] = {"--box-form", "FORM",
                         "the boxes' columns and unit, such as xywh or xyxy,score or class,cxcywh,fractions", false,
                         IN(RUN)},
    [OPTION_OFFSETS] = {"--offsets", "FILE", "NPY offsets, for deformable pooling", false, IN(RUN)},
    [OPTION_INDICES] = {"--indices", "FILE", "NPY indices, for unpooling", false, IN(RUN)},
    [OPTION_OUTPUT] = {"--output", "FILE",
                       ".npy for the numbers, .png for a picture, .csv for kept boxes; may be repeated", true, IN(RUN)},
    [OPTION_OUTPUT_INDICES] = {"--output-indices", "FILE", "the indices of a maximum or a selection, as NPY", false,
                               IN(RUN)},
    [OPTION_CFG] = {"--cfg", "FILE", "a Darknet .cfg file, whatever its name", false, IN(RUN)},
    [OPTION_SECTION] = {"--section", "N", "which of its pooling sections, from 0", false, IN(RUN)},
    [OPTION_CASE] = {"--case", "FOLDER", "a case, with its own problem and files", false, IN(RUN) | IN(BENCH)},
    [OPTION_JUNIT] = {"--junit", "FILE", "also write the results as JUnit XML", false, IN(CONFORM)},
    [OPTION_VERBOSE] = {"--verbose", NULL, "list every case with its kernels and largest errors", false, IN(CONFORM)},
    [OPTION_TABLE] = {"--table", "FILE", "columns name, op, pass, type, layout, nchw, params", false, IN(BENCH)},
    [OPTION_OUT] = {"--out", "PATH", "the folder for a case's results, or bench's table", false, IN(RUN) | IN(BENCH)},
    [OPTION_DETAILS] = {"--details", "FILE", "a second table: floor, scratch, plan and recording times", false,
                        IN(BENCH)},
    [OPTION_ONLY] = {"--only", "PATTERN", "rows with all these words, such as 'yolo f16' or image=; may be repeated",
                     true, IN(BENCH)},
    [OPTION_CHECK] = {"--check", "HOW", "all (the default), sample or none", false, IN(BENCH)},
    [OPTION_SAVE_BOXES] = {"--save-boxes", "FOLDER", "write each row's boxes as line-N.npy", false, IN(BENCH)},
    [OPTION_EVERY_KERNEL] = {"--every-kernel", NULL, "time every kernel that serves a row, beside the chosen one",
                             false, IN(BENCH)},
    [OPTION_DEVICE] = {"--device", "NAME", "reference, an index, or part of a device's name", false,
                       ON_A_DEVICE | IN(DEVICES)},
    [OPTION_VALIDATE] = {"--validate", NULL, "use the validation layer; any message is a failure", false, ON_A_DEVICE},
    [OPTION_KERNEL] = {"--kernel", "NAME", "force one of the kernels that `vkpool devices` lists", false, ON_A_DEVICE},
    [OPTION_MINIMUM_LIMITS] = {"--minimum-limits", NULL, "use only what every Vulkan 1.1 device has", false,
                               ON_A_DEVICE},
    [OPTION_NO_OPTIONAL_FEATURES] = {"--no-optional-features", NULL, "use no optional feature", false, ON_A_DEVICE},
    [OPTION_CAPTURE] = {"--capture", "FILE.rdc", "take a RenderDoc capture", false, IN(RUN) | IN(BENCH)},
    [OPTION_HELP] = {"--help", NULL, "show this", false, EVERYWHERE},
    [OPTION_VERSION] = {"--version", NULL, "show the version", false, EVERYWHERE},
};

const char *option_value(const options *given, option which) {
    return given->values[which][0];
}

const char *option_name(option which) {
    return option_specs[which].name;
}

bool option_applies(option which, command_id chosen) {
    return (option_specs[which].scope >> chosen & 1U) != 0;
}
