#include "audit/progress.h"

#include <glib.h>
#include <pthread.h>
#include <stdbool.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static FILE *terminal;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int64_t next_draw; /* monotonic time */
static bool is_drawn;

void progress_begin(FILE *stream)
{
    if (isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0)
        terminal = stream;
    next_draw = g_get_monotonic_time() + G_USEC_PER_SEC;
}

void progress_show(const char *what, unsigned done, unsigned total)
{
    if (!terminal)
        return;
    pthread_mutex_lock(&lock);
    int64_t now = g_get_monotonic_time();
    if (now >= next_draw) {
        fprintf(terminal, ERASE_LINE "reading %s: %u of %u", what, done, total);
        fflush(terminal);
        next_draw = now + G_USEC_PER_SEC / 10;
        is_drawn = true;
    }
    pthread_mutex_unlock(&lock);
}

void progress_erase(void)
{
    if (is_drawn) {
        fputs(ERASE_LINE, terminal);
        fflush(terminal);
    }
    is_drawn = false;
}
