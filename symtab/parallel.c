/* Plain pthreads, since ThreadSanitizer cannot see the locks of GLib's thread pool. */
#include "symtab/parallel.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

/* The demangler keeps its tables on the stack. */
enum {
    STACK_BYTES = 16 << 20
};

typedef struct {
    atomic_uint next;
    unsigned count;
    ParallelTask task;
    void *data;
} Queue;

static void *drain(void *data)
{
    Queue *queue = data;
    for (unsigned i; (i = atomic_fetch_add(&queue->next, 1)) < queue->count;)
        queue->task(i, queue->data);
    return NULL;
}

void parallel_for(unsigned count, unsigned jobs, ParallelTask task, void *data)
{
    Queue queue = {.count = count, .task = task, .data = data};
    unsigned wanted = MAX(MIN(jobs, count), 1) - 1;
    g_autofree pthread_t *threads = g_new(pthread_t, wanted);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);

    /* The caller works too, so a thread that cannot start costs only time. */
    unsigned started = 0;
    while (started < wanted && pthread_create(&threads[started], &attributes, drain, &queue) == 0)
        started++;
    drain(&queue);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    pthread_attr_destroy(&attributes);
}
