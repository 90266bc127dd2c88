#include "progress.h"

#include <pthread.h>
#include <stdarg.h>
#include <time.h>

#include "common/system.h"

#define QUIET_SECONDS 0.5

static struct {
    pthread_mutex_t lock;
    const char *stage;
    size_t done, steps;
    double start;
    bool started, visible;
    int drawn_width;
} line = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void erase(void) {
    if (line.drawn_width > 0) {
        (void)fprintf(stderr, "\r%*s\r", line.drawn_width, "");
    }
    line.drawn_width = 0;
}

static void draw(double seconds) {
    erase();
    if (line.steps > 0) {
        line.drawn_width = fprintf(stderr, "%s: %zu%%, %.1f s", line.stage, 100 * line.done / line.steps, seconds);
    } else {
        line.drawn_width = fprintf(stderr, "%s: %.1f s", line.stage, seconds);
    }
}

/* A thread draws, because the main one may be inside one long call. It ends with the process. */
static void *keep_drawing(void *unused) {
    (void)unused;
    while (nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL) == 0) {
        pthread_mutex_lock(&line.lock);
        const double seconds = system_seconds() - line.start;
        if (line.visible && seconds >= QUIET_SECONDS) {
            draw(seconds);
        }
        pthread_mutex_unlock(&line.lock);
    }
    return NULL;
}

void progress_show(const char *stage, size_t steps) {
    pthread_mutex_lock(&line.lock);
    line.stage = stage;
    line.steps = steps;
    line.done = 0;
    line.visible = true;
    if (!line.started && system_is_terminal(stderr)) {
        pthread_t thread;
        line.start = system_seconds();
        line.started = pthread_create(&thread, NULL, keep_drawing, NULL) == 0 && pthread_detach(thread) == 0;
    }
    pthread_mutex_unlock(&line.lock);
}

void progress_step(void) {
    pthread_mutex_lock(&line.lock);
    line.done++;
    line.visible = true;
    pthread_mutex_unlock(&line.lock);
}

void progress_hide(void) {
    pthread_mutex_lock(&line.lock);
    erase();
    line.visible = false;
    pthread_mutex_unlock(&line.lock);
}

void print_warning(const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    progress_hide();
    print_line(stderr, "vkpool: warning: %s", message);
}
