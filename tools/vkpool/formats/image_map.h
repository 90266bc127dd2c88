/* Pictures as feature maps. */
#ifndef VKP_COMMAND_IMAGE_MAP_H
#define VKP_COMMAND_IMAGE_MAP_H

#include "common/image.h"
#include "formats/array.h"

/* Gives one image of f32 values from 0 to 255, at any bit depth. */
bool image_to_map(const image *picture, vkp_layout layout, array *map, failure *why);

#endif
