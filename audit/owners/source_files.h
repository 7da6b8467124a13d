/* Whose a source file is, by the path that a log or DWARF gives for it. */
#pragma once

#include "audit/owners.h"

typedef enum {
    FILE_NOT_SHOWN,
    FILE_ELSEWHERE, /* the project has none like it */
    FILE_OF_OTHERS, /* vendored, or an installed library's header */
    FILE_ALIKE,     /* its path ends as one of the project's does, as in a build made elsewhere */
    FILE_OF_PROJECT,
} FileStanding;

/* The project's source files, by name. */
typedef struct SourceFiles SourceFiles;

/* Borrows both. `project` may be NULL. */
SourceFiles *source_files_new(Project *project, const Scope *scope);
void source_files_free(SourceFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceFiles, source_files_free)

/* `path` may be NULL. If the file is the project's or alike, sets `*shown` to its path there. */
FileStanding source_files_find(const SourceFiles *files, const char *path, const char **shown);

/* Was any library that the user asked about built from them? It reads DWARF, once. */
bool source_files_make_a_library(SourceFiles *files);

/* Is the absolute path below one of `roots`, and not in a folder of other people's code? */
bool path_is_in_project(const char *path, const char *const *roots);
