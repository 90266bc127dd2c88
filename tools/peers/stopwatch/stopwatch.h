/* A Vulkan layer that times the command buffers that a library records and submits itself, as `vkpool bench` times its
 * own. While it runs, it puts timestamps round a buffer's dispatches and a barrier between two that have none, and
 * submits the buffer again for each sample. It serves one device, one thread and one open command buffer at a time. */
#ifndef VKP_PEERS_STOPWATCH_H
#define VKP_PEERS_STOPWATCH_H

#include <stdint.h>

#define STOPWATCH_API __attribute__((visibility("default")))

/* stopwatch_layer.py has the same fields. */
typedef struct stopwatch_reading {
    double microseconds; /* The sum of each buffer's median. */
    uint32_t dispatches;
    uint32_t faults; /* Failed calls, and buffers that overlapped. The time is then of no use. */
} stopwatch_reading;

/* The first buffer is submitted over and over for `warm_up_seconds`, to raise the clocks. */
STOPWATCH_API void stopwatch_start(double warm_up_seconds);
STOPWATCH_API void stopwatch_stop(stopwatch_reading *result);

/* Empty until a device has been created through the layer. */
STOPWATCH_API const char *stopwatch_device_name(void);

/* Since the last call. A dispatch beyond the device's limits is dropped, since it might hang the device. */
STOPWATCH_API uint32_t stopwatch_dropped_dispatches(void);

#endif
