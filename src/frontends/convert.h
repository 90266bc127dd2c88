/* The keys of vkp_convert_desc, which every operator shares. */
#ifndef VKP_FRONTENDS_CONVERT_H
#define VKP_FRONTENDS_CONVERT_H

#include "frontends/frontend.h"

#define CONVERT_KEY_COUNT 6

/* Their fields lie in vkp_extra_keys. */
extern const vkp_key vkp_convert_keys[CONVERT_KEY_COUNT];

/* Whether any of them has a value other than its default. */
bool vkp_keys_convert(const vkp_extra_keys *keys);

#endif
