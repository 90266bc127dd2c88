#include "formats/image_map.h"

bool image_to_map(const image *picture, vkp_layout layout, array *map, failure *why) {
    const vkp_tensor tensor = vkp_tensor_2d(VKP_F32, layout, 1, picture->channels, picture->height, picture->width);
    *map = array_for_tensor(&tensor);
    if (!array_allocate(map, why)) {
        return false;
    }
    const size_t channels = (size_t)picture->channels, plane = map->count / channels;
    for (size_t i = 0; i < plane; i++) {
        for (size_t c = 0; c < channels; c++) {
            ((float *)map->data)[layout == VKP_NHWC ? i * channels + c : c * plane + i] =
                (float)picture->samples[i * channels + c] / 257;
        }
    }
    return true;
}
