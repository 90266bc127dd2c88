/* MTCNN's three networks, with the names that facenet-pytorch gives their layers. */
#ifndef DETECTOR_LAYERS_H
#define DETECTOR_LAYERS_H

enum { PNET, RNET, ONET, NETWORKS };
enum { MOST_LAYERS = 9, MOST_HEADS = 3, COLOURS = 3 };

typedef enum layer_kind { CONVOLUTION, DENSE, MAX_POOL } layer_kind;

typedef struct layer_spec {
    const char *name;
    layer_kind kind;
    int kernel; /* A dense layer is a convolution whose kernel covers the map. A pool's stride is 2. */
    /* A last layer joins the heads NAME_1, NAME_2 and NAME_3: two logits, four corners' offsets, and the landmarks. */
    int outputs[MOST_HEADS];
    const char *prelu;
} layer_spec;

typedef struct network_spec {
    const char *name;
    int crop_side; /* 0: it slides over the levels of the pyramid. */
    int layer_count;
    layer_spec layers[MOST_LAYERS];
} network_spec;

extern const network_spec mtcnn[NETWORKS];

/* Maps are channels last, and are padded to whole vec4s. */
static inline int padded(int channels) {
    return (channels + 3) / 4 * 4;
}

/* Each head starts a vec4. */
static inline int padded_outputs(const layer_spec *layer) {
    return padded(layer->outputs[0]) + padded(layer->outputs[1]) + padded(layer->outputs[2]);
}

#endif
