/* RenderDoc captures of work that has no swapchain. RenderDoc is loaded only when a capture is asked for.
 *
 *     vkp_capture_prepare;  create the one instance and its device;
 *     vkp_capture_begin;    submit, and wait for the device;    vkp_capture_end
 *
 * A call that returns false has put the cause in `message`. With a null path every call succeeds and does nothing. */
#ifndef VKPOOL_TOOLS_CAPTURE_H
#define VKPOOL_TOOLS_CAPTURE_H

#include <stdbool.h>

typedef struct vkp_capture {
    const char *path;
    void *renderdoc;
    char message[512]; /* It may quote `path`, unescaped. */
} vkp_capture;

/* Asks the loader for RenderDoc's layer, through the environment: call it before any thread or Vulkan instance exists.
 * `path` must outlast the capture. */
bool vkp_capture_prepare(vkp_capture *capture, const char *path);

bool vkp_capture_begin(vkp_capture *capture);

/* Writes the file. After a failure, an earlier file of that name is as it was. */
bool vkp_capture_end(vkp_capture *capture);

#endif
