/* The line that shows a long scan to be alive. */
#include "audit/report.h"

#include <pthread.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

struct ProgressLine {
    FILE *terminal; /* NULL if the stream is none */
    pthread_mutex_t lock;
    int64_t next_draw; /* monotonic time */
    bool is_drawn;
};

ProgressLine *progress_line_new(FILE *terminal)
{
    ProgressLine *line = g_new0(ProgressLine, 1);
    if (isatty(fileno(terminal)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0)
        line->terminal = terminal;
    pthread_mutex_init(&line->lock, NULL);
    line->next_draw = g_get_monotonic_time() + G_USEC_PER_SEC;
    return line;
}

static void draw(ProgressLine *line, const char *what, unsigned done, unsigned total)
{
    if (!line->terminal)
        return;
    pthread_mutex_lock(&line->lock);
    int64_t now = g_get_monotonic_time();
    if (now >= line->next_draw) {
        fprintf(line->terminal, ERASE_LINE "reading %s: %u of %u", what, done, total);
        fflush(line->terminal);
        line->next_draw = now + G_USEC_PER_SEC / 10;
        line->is_drawn = true;
    }
    pthread_mutex_unlock(&line->lock);
}

void progress_line_update(unsigned done, unsigned total, void *data)
{
    draw(data, "objects", done, total);
}

void progress_line_count_sources(unsigned done, unsigned total, void *data)
{
    draw(data, "source files", done, total);
}

void progress_line_count_commits(unsigned done, unsigned total, void *data)
{
    draw(data, "history, commit", done, total);
}

void progress_line_erase(ProgressLine *line)
{
    if (line->is_drawn) {
        fputs(ERASE_LINE, line->terminal);
        fflush(line->terminal);
    }
    line->is_drawn = false;
}

void progress_line_free(ProgressLine *line)
{
    progress_line_erase(line);
    pthread_mutex_destroy(&line->lock);
    g_free(line);
}
