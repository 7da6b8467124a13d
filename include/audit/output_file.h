/* The one way in which the program writes a file. Call these from the main thread alone. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef void (*Writer)(FILE *out, void *data);

/* Flushes; fails if the stream has, as on a full disk. `name` is for that error. */
bool stream_finish(FILE *out, const char *name, GError **error);

/* Fails if something plainly stands in the way of writing the file. */
bool file_check_writable(const char *path, GError **error);

/* Where a write to `path` lands, at the end of its links, as an absolute path. The caller frees. */
char *file_target(const char *path);

/*
 * New contents for regular files, held beside them until all are ready. While there is one, a
 * signal that would end the process waits, so that it leaves no temporary file.
 */
typedef struct FileUpdate FileUpdate;

FileUpdate *file_update_new(void);

/* `old_data` writes the file as it is now. It keeps its mode and, as far as may be, its owner. */
bool file_update_add(FileUpdate *update, const char *path, Writer write, void *new_data,
                     void *old_data, GError **error);

/* If one file cannot be replaced, those before it are put back. */
bool file_update_commit(FileUpdate *update, GError **error);

/* Discards what was not committed. */
void file_update_free(FileUpdate *update);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileUpdate, file_update_free)

/* For a process that has to end at once. It allocates nothing, and may be called in a handler. */
void file_update_abandon(void);

/* A regular file is replaced whole or not at all; a pipe or a device is written to. */
bool file_replace(const char *path, Writer write, void *data, GError **error);

/* Keeps other runs from changing a file between a read of it and its replacement. */
typedef struct FileLock FileLock;

/* Waits for its turn. The file need not be there. */
FileLock *file_lock(const char *path, GError **error);
void file_unlock(FileLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileLock, file_unlock)
