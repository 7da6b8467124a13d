/* Some systems save one run's output in several files. It must count once. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Notes a file that is going to be read, in `runs`: a table that owns its keys, which are strings.
 */
void log_note_original(GHashTable *runs, const char *path);

/* Does this one only repeat what such a file holds? */
bool log_is_copy(GHashTable *runs, const char *path);
