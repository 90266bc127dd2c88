#include "faces/weights.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "common/files.h"
#include "formats/npy.h"

enum { BIAS_ROW, SLOPE_ROW, FIRST_WEIGHT_ROW };

/* A layer while its files are read. */
typedef struct packing {
    const char *folder;
    const layer_spec *layer;
    int inputs;
    float *first_column; /* Of the head that is being read. */
} packing;

static bool check_values(const array *values, const array *expected, failure *why) {
    if (!array_same_shape(values, expected)) {
        return REFUSE(why, "its shape is %s, but must be %s", array_shape_text(values).text,
                      array_shape_text(expected).text);
    }
    if (!number_type_is_float(values->type)) {
        return REFUSE(why, "it holds %s, but weights are floats", number_type_name(values->type).text);
    }
    for (size_t i = 0; i < values->count; i++) {
        if (!(fabs(array_get(values, i)) <= (double)FLT_MAX)) {
            return REFUSE(why, "its value at %s is not a finite f32", array_position_text(values, i).text);
        }
    }
    return true;
}

/* Where the value at `index` among those of one output goes. PyTorch orders a convolution's by input, row and column.
 * facenet-pytorch flattens a map for a dense layer by column, row and input. */
static int row_of(const packing *work, int index) {
    const int kernel = work->layer->kernel, inputs = work->inputs;
    const bool dense = work->layer->kind == DENSE;
    const int input = dense ? index % inputs : index / (kernel * kernel);
    const int y = index / (dense ? inputs : kernel) % kernel;
    const int x = dense ? index / (inputs * kernel) : index % kernel;
    return (y * kernel + x) * padded(inputs) + input;
}

/* The first axis of every file is the output. */
static bool read_rows(const packing *work, const char *module, const char *parameter, array expected, int first_row,
                      failure *why) {
    char name[64], path[PATH_SIZE];
    (void)snprintf(name, sizeof name, "%s.%s.npy", module, parameter);
    array values = {0};
    if (!path_join(path, work->folder, name, why) || !npy_load(path, &values, why)) {
        return false;
    }
    const bool good = check_values(&values, &expected, why);
    for (size_t i = 0; good && i < values.count; i++) {
        const size_t each = values.count / (size_t)values.shape[0];
        const size_t row = (size_t)first_row + (size_t)row_of(work, (int)(i % each));
        work->first_column[row * (size_t)padded_outputs(work->layer) + i / each] = (float)array_get(&values, i);
    }
    array_free(&values);
    return good || FAIL_WITHIN(why, "%s", path);
}

static bool read_head(const packing *work, int head, failure *why) {
    const layer_spec *layer = work->layer;
    const int64_t outputs = layer->outputs[head], kernel = layer->kernel;
    const array vector = {.rank = 1, .shape = {outputs}};
    const array matrix = {.rank = 2, .shape = {outputs, kernel * kernel * work->inputs}};
    const array filters = {.rank = 4, .shape = {outputs, work->inputs, kernel, kernel}};
    char module[32];
    if (layer->outputs[1] > 0) {
        (void)snprintf(module, sizeof module, "%s_%d", layer->name, head + 1);
    } else {
        (void)snprintf(module, sizeof module, "%s", layer->name);
    }
    return read_rows(work, module, "weight", layer->kind == DENSE ? matrix : filters, FIRST_WEIGHT_ROW, why) &&
           read_rows(work, module, "bias", vector, BIAS_ROW, why) &&
           (!layer->prelu || read_rows(work, layer->prelu, "weight", vector, SLOPE_ROW, why));
}

static bool read_layer(const char *folder, const layer_spec *layer, int inputs, layer_weights *packed, failure *why) {
    const size_t columns = (size_t)padded_outputs(layer);
    const int rows = FIRST_WEIGHT_ROW + layer->kernel * layer->kernel * padded(inputs);
    packed->bytes = sizeof(float) * (size_t)rows * columns;
    packed->values = calloc(1, packed->bytes);
    if (!packed->values) {
        return FAIL(why, "out of memory for the weights");
    }
    for (size_t i = 0; i < columns; i++) {
        packed->values[SLOPE_ROW * columns + i] = 1; /* Without a PReLU, a negative value stays as it is. */
    }
    packing work = {folder, layer, inputs, packed->values};
    for (int head = 0; head < MOST_HEADS && layer->outputs[head] > 0; head++) {
        if (!read_head(&work, head, why)) {
            return false;
        }
        work.first_column += padded(layer->outputs[head]);
    }
    return true;
}

bool weights_load(const char *folder, face_weights *weights, failure *why) {
    if (system_path_kind(folder) != PATH_FOLDER) {
        return REFUSE(why, "--model is '%s', but must be a folder of NPY files, such as pnet.conv1.weight.npy", folder);
    }
    for (int net = 0; net < NETWORKS; net++) {
        int inputs = COLOURS;
        for (int i = 0; i < mtcnn[net].layer_count; i++) {
            const layer_spec *layer = &mtcnn[net].layers[i];
            if (layer->kind == MAX_POOL) {
                continue;
            }
            if (!read_layer(folder, layer, inputs, &weights->layers[net][i], why)) {
                return false;
            }
            inputs = layer->outputs[0];
        }
    }
    return true;
}

void weights_free(face_weights *weights) {
    for (int net = 0; net < NETWORKS; net++) {
        for (int i = 0; i < MOST_LAYERS; i++) {
            free(weights->layers[net][i].values);
        }
    }
}
