#include "parallel.h"

#include <pthread.h>
#include <stdatomic.h>

#include "common/system.h"

#define MAX_THREADS 32

typedef struct loop {
    size_t count;
    piece_function function;
    void *user;
    failure *why;
    atomic_size_t next;
    atomic_bool failed;
} loop;

static void *take_pieces(void *argument) {
    loop *shared = argument;
    for (size_t piece = shared->next++; piece < shared->count && !shared->failed; piece = shared->next++) {
        failure why;
        if (!shared->function(shared->user, piece, &why) && !atomic_exchange(&shared->failed, true)) {
            *shared->why = why;
        }
    }
    return NULL;
}

bool parallel_for(size_t count, piece_function function, void *user, failure *why) {
    loop shared = {.count = count, .function = function, .user = user, .why = why};
    pthread_t threads[MAX_THREADS];
    size_t started = 0;
    while (started + 1 < count && started + 1 < system_processors() && started < MAX_THREADS &&
           pthread_create(&threads[started], NULL, take_pieces, &shared) == 0) {
        started++;
    }
    take_pieces(&shared);
    for (size_t i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
    }
    return !shared.failed;
}
