#include "boxes_csv.h"

#include "common/outputs.h"

/* An insertion sort, which keeps the detector's order among equal scores, and finds faces sorted already. */
static void sort_best_first(detections *found) {
    for (uint32_t i = 1; i < found->count; i++) {
        detection item = found->items[i];
        uint32_t at = i;
        for (; at > 0 && found->items[at - 1].confidence < item.confidence; at--) {
            found->items[at] = found->items[at - 1];
        }
        found->items[at] = item;
    }
}

bool boxes_save(const char *path, detections *found, failure *why) {
    static output_set outputs;
    FILE *stream = outputs_open(&outputs, path, why);
    if (stream) {
        sort_best_first(found);
        (void)fprintf(stream, "x1,y1,x2,y2,score\n");
        for (const detection *item = found->items; item < found->items + found->count; item++) {
            if (item->kind != KIND_COUNT) {
                (void)fprintf(stream, "%.4f,%.4f,%.4f,%.4f,%.7f\n", (double)item->box.left, (double)item->box.top,
                              (double)item->box.right, (double)item->box.bottom, (double)item->confidence);
            }
        }
    }
    return outputs_finish(&outputs, stream != NULL, why);
}
