/* Plain pthreads, since ThreadSanitizer cannot see the locks of GLib's thread pool. */
#include "symtab/parallel.h"
#include "symtab/containers.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* The demangler keeps its tables on the stack. */
enum {
    STACK_BYTES = 16 << 20
};

enum {
    SMALL_TASKS_AT_ONCE = 16
};

typedef struct Loop {
    ParallelTask task;
    void *data;
    unsigned count, begun, done;
    struct Loop *older;
} Loop;

/* Threads, and all the loops that are open on them. */
struct Team {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    Loop *newest;
    GArray *threads; /* pthread_t */
    unsigned jobs;
    bool is_over;
};

static _Thread_local Team *own_team;

/*
 * Runs one task of the newest loop that has any, or else waits. It looks no further back than
 * `oldest` (NULL: all), so that a loop never waits for a task of the loop around it.
 */
static void work_or_wait(Team *team, const Loop *oldest)
{
    Loop *loop = team->newest;
    while (loop && loop != oldest && loop->begun == loop->count)
        loop = loop->older;
    if (!loop || loop->begun == loop->count) {
        pthread_cond_wait(&team->changed, &team->lock);
        return;
    }
    unsigned index = loop->begun++;
    pthread_mutex_unlock(&team->lock);
    loop->task(index, loop->data);
    pthread_mutex_lock(&team->lock);
    if (++loop->done == loop->count)
        pthread_cond_broadcast(&team->changed);
}

static void *help(void *data)
{
    Team *team = own_team = data;
    pthread_mutex_lock(&team->lock);
    while (!team->is_over)
        work_or_wait(team, NULL);
    pthread_mutex_unlock(&team->lock);
    return NULL;
}

/*
 * A worker takes no signal but for its own faults. Else one would end the program while the main
 * thread holds it back to finish a file.
 */
static bool start_worker(Team *team)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    sigset_t held, before;
    sigfillset(&held);
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        sigdelset(&held, faults[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    pthread_sigmask(SIG_BLOCK, &held, &before);
    bool is_started = pthread_create(&thread, &attributes, help, team) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (is_started)
        g_array_append_val(team->threads, thread);
    return is_started;
}

/* The caller works too, so a thread that cannot start costs only time. */
static void recruit(Team *team, unsigned tasks)
{
    while (tasks > 1 && team->threads->len + 1 < team->jobs && start_worker(team))
        tasks--;
}

static void run_loop(Team *team, Loop *loop)
{
    pthread_mutex_lock(&team->lock);
    loop->older = team->newest;
    team->newest = loop;
    recruit(team, loop->count);
    if (loop->count > 1)
        pthread_cond_broadcast(&team->changed);
    while (loop->done < loop->count)
        work_or_wait(team, loop);
    Loop **link = &team->newest;
    while (*link != loop)
        link = &(*link)->older;
    *link = loop->older;
    pthread_mutex_unlock(&team->lock);
}

Team *team_begin(unsigned jobs)
{
    if (own_team)
        return NULL;
    own_team = g_new(Team, 1);
    *own_team = (Team){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL,
                       ARRAY_OF(pthread_t, NULL), jobs};
    return own_team;
}

void team_end(Team *team)
{
    pthread_mutex_lock(&team->lock);
    team->is_over = true;
    pthread_cond_broadcast(&team->changed);
    pthread_mutex_unlock(&team->lock);
    FOR_EACH (const pthread_t, each, team->threads)
        pthread_join(*each, NULL);
    g_array_unref(team->threads);
    g_free(team);
    own_team = NULL;
}

void parallel_for(unsigned count, unsigned jobs, ParallelTask task, void *data)
{
    g_autoptr(Team) new_team = team_begin(jobs);
    run_loop(new_team ?: own_team, &(Loop){task, data, count});
}

static void run_small_tasks(unsigned batch, void *data)
{
    const Loop *loop = data;
    unsigned end = MIN((batch + 1) * SMALL_TASKS_AT_ONCE, loop->count);
    for (unsigned i = batch * SMALL_TASKS_AT_ONCE; i < end; i++)
        loop->task(i, loop->data);
}

void parallel_for_small(unsigned count, unsigned jobs, ParallelTask task, void *data)
{
    parallel_for(count / SMALL_TASKS_AT_ONCE + 1, jobs, run_small_tasks,
                 &(Loop){task, data, count});
}

const char *intern_string(const char *text)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const char *interned = g_intern_string(text);
    pthread_mutex_unlock(&lock);
    return interned;
}
