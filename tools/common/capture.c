#include "capture.h"

#include <stdio.h>

static bool fail(vkp_capture *capture, const char *cause) {
    (void)snprintf(capture->message, sizeof capture->message, "cannot capture to '%.200s': %s", capture->path, cause);
    return false;
}

#ifdef VKP_HAVE_RENDERDOC

#include <dlfcn.h>
#include <errno.h>
#include <renderdoc_app.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_SIZE = 4096, ROOM_FOR_SUFFIX = 32 };

/* RenderDoc adds a suffix to the name that it is given, and writes in place. So it writes beside the destination,
 * and the finished file is renamed. */
static bool draft_name(vkp_capture *capture, char name[PATH_SIZE]) {
    int length = snprintf(name, PATH_SIZE, "%s.%ld.part", capture->path, (long)getpid());
    return (length > 0 && length < PATH_SIZE - ROOM_FOR_SUFFIX) || fail(capture, "the name is too long");
}

static bool check_destination(vkp_capture *capture) {
    struct stat existing;
    if (capture->path[0] == '\0' || (stat(capture->path, &existing) == 0 && !S_ISREG(existing.st_mode))) {
        return fail(capture, "that is not the name of a regular file");
    }
    char draft[PATH_SIZE];
    if (!draft_name(capture, draft)) {
        return false;
    }
    FILE *probe = fopen(draft, "wbx");
    if (!probe) {
        return fail(capture, strerror(errno));
    }
    (void)fclose(probe);
    (void)remove(draft);
    return true;
}

static bool prepare(vkp_capture *capture) {
    if (!check_destination(capture)) {
        return false;
    }
    return setenv("ENABLE_VULKAN_RENDERDOC_CAPTURE", "1", 1) == 0 || fail(capture, strerror(errno));
}

/* Only the copy that the Vulkan loader brought in sees the device, hence RTLD_NOLOAD. */
static bool find_renderdoc(vkp_capture *capture) {
    void *library = dlopen("librenderdoc.so", RTLD_NOW | RTLD_NOLOAD);
    if (!library) {
        return fail(capture, "RenderDoc's Vulkan layer is not loaded. Install RenderDoc (Debian: renderdoccmd), or "
                             "register its layer with 'renderdoccmd vulkanlayer --register'");
    }
    void *symbol = dlsym(library, "RENDERDOC_GetAPI");
    pRENDERDOC_GetAPI get_api = NULL;
    memcpy((void *)&get_api, (const void *)&symbol, sizeof get_api);
    if (!get_api || !get_api(eRENDERDOC_API_Version_1_4_1, &capture->renderdoc)) {
        return fail(capture, "the installed RenderDoc is too old: it lacks version 1.4.1 of the in-application API");
    }
    return true;
}

static bool begin(vkp_capture *capture) {
    char draft[PATH_SIZE];
    if (!find_renderdoc(capture) || !draft_name(capture, draft)) {
        return false;
    }
    const RENDERDOC_API_1_4_1 *renderdoc = capture->renderdoc;
    renderdoc->SetCaptureFilePathTemplate(draft);
    renderdoc->StartFrameCapture(NULL, NULL);
    return renderdoc->IsFrameCapturing() || fail(capture, "RenderDoc sees no Vulkan device");
}

static bool end(vkp_capture *capture) {
    const RENDERDOC_API_1_4_1 *renderdoc = capture->renderdoc;
    if (!renderdoc || !renderdoc->EndFrameCapture(NULL, NULL)) {
        return fail(capture, "RenderDoc recorded no frame");
    }

    /* EndFrameCapture also succeeds when nothing could be written. */
    char draft[PATH_SIZE];
    uint32_t last = renderdoc->GetNumCaptures() - 1;
    uint32_t length = 0;
    if (!renderdoc->GetCapture(last, NULL, &length, NULL) || length > sizeof draft ||
        !renderdoc->GetCapture(last, draft, NULL, NULL)) {
        return fail(capture, "RenderDoc could not write the file");
    }
    struct stat written;
    bool whole = stat(draft, &written) == 0 && written.st_size > 0;
    if (whole && rename(draft, capture->path) == 0) {
        return true;
    }
    const char *cause = whole ? strerror(errno) : "RenderDoc could not write the file";
    (void)remove(draft);
    return fail(capture, cause);
}

#else

static bool prepare(vkp_capture *capture) {
    return fail(capture, "this program was built without renderdoc_app.h. Install it (Debian: librenderdoc-dev), "
                         "then configure and build again");
}

static bool begin(vkp_capture *capture) {
    return prepare(capture);
}

static bool end(vkp_capture *capture) {
    return prepare(capture);
}

#endif

bool vkp_capture_prepare(vkp_capture *capture, const char *path) {
    *capture = (vkp_capture){.path = path};
    return !path || prepare(capture);
}

bool vkp_capture_begin(vkp_capture *capture) {
    return !capture->path || begin(capture);
}

bool vkp_capture_end(vkp_capture *capture) {
    return !capture->path || end(capture);
}
