/* Paths inside a sysroot, where an absolute link leads to the image's root and not the host's. */
#pragma once

#include <glib.h>

/* As g_build_filename(), whose cost shows in a walk of thousands of entries. The caller frees. */
char *path_in(const char *dir, const char *name);

/* What goes before a path in the directory `given` (NULL: none): real, or "". The caller frees. */
char *sysroot_prefix(const char *given);

/*
 * realpath() of an absolute `path` as seen from inside `sysroot` ("" for none). NULL, with errno
 * set, if it does not exist. The caller frees.
 */
char *sysroot_real_path(const char *sysroot, const char *path);

/*
 * The same for a path below a directory that is known to be real, which saves most of the work.
 * The keys of `known`, which may be NULL, are further real paths.
 */
char *sysroot_resolve(const char *sysroot, const char *real_dir, const char *path,
                      GHashTable *known);

/* The same, as a path on the host. */
char *sysroot_host_path(const char *sysroot, const char *path);

/*
 * The contents of a regular file of at most `limit` bytes, with a NUL after them; else NULL.
 * `size` may be NULL. The caller frees.
 */
char *sysroot_read_file(const char *sysroot, const char *path, size_t limit, size_t *size);
