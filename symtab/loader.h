/* What the loader would load, and where it would look, worked out without running it. */
#pragma once

#include "object.h"

typedef struct {
    char *path;
    /* Only some processors or loaders look here, so a copy here does not end the search. */
    bool is_conditional;
} SearchDir;

/* An empty array of SearchDir, which owns their paths. */
GArray *search_dirs_new(void);

/* Appends copies of `more`, which may be NULL. */
void search_dirs_extend(GArray *dirs, const GArray *more);

/* Those of /etc/ld.so.conf, then the built-in ones. The caller frees. */
GArray *loader_system_dirs(const char *sysroot);

/* Appends those of a colon-separated `list` (may be NULL), with $ORIGIN and the like expanded. */
void loader_append_dirs(GArray *dirs, const char *list, const Object *origin);

/*
 * The folders below `real_dir` that the loader of `machine` may try before the directory itself,
 * such as glibc-hwcaps/x86-64-v3 and tls/haswell: relative paths. The caller frees.
 */
GPtrArray *loader_hwcaps_folders(const char *sysroot, const char *real_dir, unsigned machine);

/* The libraries that /etc/ld.so.preload brings into every program. The caller frees. */
char **loader_preloads(const char *sysroot);

/*
 * /etc/ld.so.cache, which alone knows of a directory that was given to ldconfig as an argument.
 * One that is missing or damaged is empty, as it is to the loader. The caller frees.
 */
GBytes *loader_cache_read(const char *sysroot);

/* Appends a SearchDir for each entry of that name, in the loader's order. */
void loader_cache_append_dirs(GBytes *cache, const char *name, GArray *dirs);

/*
 * The names or paths (char *) of what the scope's objects may make this copy of glibc load by
 * itself. Some may not be installed. The caller frees.
 */
GPtrArray *libc_modules(const Scope *scope, const Object *libc);
