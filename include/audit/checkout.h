/*
 * The project's files. The project is the tree that holds each rule file, the one that holds the
 * current folder, each folder that was searched, and each --source; they add up. The disk says what
 * is there, and git what should be. Nothing is listed until it is asked for, and then once.
 */
#pragma once

#include "audit/file_kind.h"
#include "symtab/containers.h"

/* ---- Tops. Each takes a file or a folder, and returns a real path or NULL. The caller frees. ----
 */

/* Of the git checkout that holds it, above any submodule. */
char *checkout_top(const char *path);

/*
 * Of the nearest checkout, which may be a submodule. Outside any, of the unpacked release: the
 * highest folder above it that has a build file.
 */
char *source_tree_top(const char *path);

/*
 * Does git ignore the absolute `path`, which need not exist? Where git cannot be asked, true if a
 * .gitignore lies on the way to it.
 */
bool checkout_may_ignore(const char *path);

/* Is the absolute `path` left out by a sparse checkout, or ignored as what a build makes is? */
bool checkout_may_have_elsewhere(const char *path);

/* Is the absolute `path` the folder, or below it, by its spelling? */
bool path_is_within(const char *path, const char *folder);

/* ---- Lists of files. They and their strings belong to the Project. ---- */

typedef enum {
    FILE_REGULAR,
    FILE_LINK,
    FILE_SPECIAL,
    FILE_CLOSED_FOLDER, /* that could not be listed */
} FileType;

typedef struct {
    const char *path;   /* as reports show it, and as it is opened */
    const char *inside; /* the way from the list's root: the end of `path` */
    FileKind kind;
    FileType type;
    bool is_vendored; /* path_is_vendored(), or in a submodule or another checkout below this one */
} ProjectFile;

/* A part of the project that is not there, or cannot be read. */
typedef struct {
    const char *path;
    const char *cause; /* a clause */
    const char *help;  /* what to do about it */
} ProjectGap;

typedef struct {
    GArray *files; /* ProjectFile, in a fixed order */
    GArray *gaps;  /* ProjectGap: none if the whole is there */
} FileList;

typedef struct Project Project;

/* Its folders are listed on up to `jobs` threads. */
Project *project_new(unsigned jobs);
void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)

/* Adds a folder, or one file of code. Fails if it is neither. */
bool project_add_root(Project *project, const char *path, GError **error);

/* Adds the checkout or the unpacked release that holds a file or a folder, if one does. */
void project_add_tree_of(Project *project, const char *path);

/* The real paths of all that were added, each before any that holds it. NULL-terminated. */
const char *const *project_roots(Project *project);

/*
 * All that lies below a folder, which need not be a root: also what git ignores, and submodules,
 * but not version control's own files or another worktree. No link is followed.
 */
const FileList *project_list(Project *project, const char *folder);

/* Those of that list (ProjectFile) that hold `word` and may be scripts or data. The caller frees.
 */
GArray *project_search_scripts(Project *project, const char *folder, const char *word);

/* The path of a file of that list, from `folder` as the user spelt it. The caller frees. */
char *project_file_path(const char *folder, const ProjectFile *file);

/*
 * The regular files of all roots that may be witnesses, each once. Links are followed, unless they
 * lead back above a root or on from where another link led. Add no root after this.
 */
const FileList *project_witnesses(Project *project);
