/* Some systems save one run's output in several files. It must count once. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct LogCopies LogCopies;

LogCopies *log_copies_new(void);
void log_copies_free(LogCopies *copies);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LogCopies, log_copies_free)

/* Notes a file that is going to be read. */
void log_copies_note(LogCopies *copies, const char *path);

/* Does this one only repeat what such a file holds? */
bool log_is_copy(const LogCopies *copies, const char *path);
