/* The bytes that a run reads and writes, with each element counted once. */
#ifndef VKP_CORE_TRAFFIC_H
#define VKP_CORE_TRAFFIC_H

#include "core/description.h"

/* It is small, so that a profiler can keep it until the live count is known. */
typedef struct vkp_traffic {
    uint64_t fixed_bytes;
    uint64_t rows, row_bytes; /* What VKP_BOX_COUNT counts; 0 without one. */
    /* A selection's results: all of them, and the most that one live row can fill. */
    uint64_t kept_bytes, kept_row_bytes;
} vkp_traffic;

#define VKP_ALL_ROWS UINT32_MAX

vkp_traffic vkp_traffic_of(const vkp_description *op);
uint64_t vkp_traffic_bytes(const vkp_traffic *traffic, uint32_t live_rows);

#endif
