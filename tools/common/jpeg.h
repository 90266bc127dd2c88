/* Reading JPEG pictures. */
#ifndef VKP_TOOLS_JPEG_H
#define VKP_TOOLS_JPEG_H

#include "common/image_decoding.h"

bool jpeg_decode(image_decoding *work);

#endif
