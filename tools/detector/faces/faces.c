/*   pnet:  colour -resize-> pyramid -(P-Net, decode)-> cells -suppress within levels, then across them-> candidates
 *   rnet:  colour, candidates -crop-> 24x24 -(R-Net, decode)-> -suppress-> candidates
 *   onet:  colour, candidates -crop-> 48x48 -(O-Net, decode)-> -suppress-> faces
 *
 * The thresholds are facenet-pytorch's. After the cells, every count stays on the device. */
#include "faces/faces.h"

#include <math.h>

void faces_create(const gpu *host, const face_weights *weights, VkExtent2D largest, uint32_t min_size, face_room room,
                  face_detector *model) {
    pyramid_create(host, weights, largest, min_size, &model->pnet);
    refiner_create(host, weights, RNET, largest, room.rnet, &model->rnet);
    refiner_create(host, weights, ONET, largest, room.onet, &model->onet);
    model->level_winners = buffer_create(host, "level winners", detections_bytes(room.rnet), ON_DEVICE);

    const float from_six_tenths = nextafterf(0.6F, 0); /* Only P-Net's threshold is itself enough. */
    const uint32_t cells = model->pnet.most_cells;
    const suppression_spec specs[] = {
        {"suppress within levels", WITHIN_LEVELS, 0.5, from_six_tenths, cells, room.rnet, RNET_OVERFLOW},
        {"suppress across levels", OVER_UNION, 0.7, from_six_tenths, room.rnet, room.rnet, RNET_OVERFLOW,
         .makes_rois = true},
        {"suppress", OVER_UNION, 0.7, 0.7F, room.rnet, room.onet, ONET_OVERFLOW, .makes_rois = true},
        {"suppress", OVER_SMALLER, 0.7, 0.7F, room.onet, room.onet, ONET_OVERFLOW},
    };
    model->within_levels = suppression_create(host, specs[0]);
    model->across_levels = suppression_create(host, specs[1]);
    model->after_rnet = suppression_create(host, specs[2]);
    model->after_onet = suppression_create(host, specs[3]);
}

void faces_record(recording *into, const face_detector *model, const gpu_image *colour, const gpu_buffer *results) {
    const gpu_buffer *winners = &model->level_winners, *for_rnet = &model->rnet.candidates,
                     *for_onet = &model->onet.candidates;
    const detections *found = results->mapped;
    const uint32_t *winner_count = &found->earlier_counts[LEVEL_WINNERS];
    const uint32_t *rnet_count = &found->earlier_counts[RNET_CROPS], *onet_count = &found->earlier_counts[ONET_CROPS];

    uint32_t stage = scope_begin(into, mtcnn[PNET].name);
    const uint32_t cells = pyramid_record(into, &model->pnet, colour);
    suppression_record(into, &model->within_levels, (suppression_lists){&model->pnet.cells, winners, cells},
                       colour->size);
    suppression_record(into, &model->across_levels, (suppression_lists){winners, for_rnet, .read_back = winner_count},
                       colour->size);
    scope_end(into, stage);

    stage = scope_begin(into, mtcnn[RNET].name);
    refiner_record(into, &model->rnet, colour, &model->across_levels.rois, rnet_count);
    suppression_record(into, &model->after_rnet, (suppression_lists){for_rnet, for_onet, .read_back = rnet_count},
                       colour->size);
    scope_end(into, stage);

    stage = scope_begin(into, mtcnn[ONET].name);
    refiner_record(into, &model->onet, colour, &model->after_rnet.rois, onet_count);
    suppression_record(into, &model->after_onet, (suppression_lists){for_onet, results, .read_back = onet_count},
                       colour->size);
    scope_end(into, stage);
}

void faces_destroy(const gpu *host, const face_detector *model) {
    suppression_destroy(host, &model->after_onet);
    suppression_destroy(host, &model->after_rnet);
    suppression_destroy(host, &model->across_levels);
    suppression_destroy(host, &model->within_levels);
    buffer_destroy(host, &model->level_winners);
    refiner_destroy(host, &model->onet);
    refiner_destroy(host, &model->rnet);
    pyramid_destroy(host, &model->pnet);
}
