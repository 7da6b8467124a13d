/* The commits, trees and files of one checkout's repository. */
#pragma once

#include "audit/definitions.h"
#include "audit/git.h"
#include "audit/history.h"

/*
 * A run of first parents: commit ids, the newest first. In a repository's own, place 0 is NULL for
 * the working tree, and place 1 is HEAD.
 */
typedef GPtrArray Lineage;

typedef struct {
    char *top;
    Lineage *lineage;
    Git *objects, *trees;  /* a cat-file and a diff-tree, which answer one request after another */
    GString *text;         /* of the last object that was read */
    GHashTable *commits;   /* by id, the Commit * that were described */
    char *baseline_commit; /* the last that changed the baseline; NULL if git does not know that */
    size_t bytes_read;
    bool is_shallow;
    unsigned misses; /* requests for what is not here, as in a partial clone */

    /* Kept for bisect.c, which makes them; each may be NULL. Many names go in one commit. */
    GHashTable *outlines;  /* by "COMMIT:PATH", the definitions that halving has read */
    GHashTable *revisions; /* by their ids, "" for the working tree */
} Repository;

/* NULL if git cannot read the checkout at `top`, or that has no commit. `baseline` may be NULL. */
Repository *repository_open(const char *top, const char *baseline);
void repository_free(Repository *repository);

/* The lines (char *) that git prints for a NULL-terminated command. The caller frees. */
GPtrArray *repository_lines(const Repository *repository, const char *const *arguments);

/* It belongs to the repository. A NULL `id` is the working tree. */
const Commit *repository_commit(Repository *repository, const char *id);

/* One version of a file. */
typedef struct {
    char *path; /* from the top */
    char *blob; /* its object's id; NULL for the file on disk */
} FileVersion;

GArray *file_versions_new(void);

/* NULL if none has that path. Every list here is sorted by path, as git sorts. */
const FileVersion *file_versions_find(const GArray *versions, const char *path);

/* The regular files in which two trees differ. */
typedef struct {
    GArray *before, *after; /* FileVersion */
    bool adds_submodule;
} TreeChanges;

/* Between two commits; with a NULL `after`, between HEAD and the working tree. */
TreeChanges repository_changes(Repository *repository, const char *before, const char *after);
void tree_changes_clear(TreeChanges *changes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TreeChanges, tree_changes_clear)

/* The FileVersions of a commit at or below `path`. The caller frees. */
GArray *repository_files(Repository *repository, const char *commit, const char *path);

/* Is it code, and the project's own? */
bool file_version_is_own_code(const FileVersion *version);

/* Visits its text, unless that cannot be had. The text lasts until the next read. */
void repository_read(Repository *repository, const FileVersion *version, SourceTextVisitor visit,
                     void *data);

/* Likewise for each file of HEAD, as it is on disk. */
void repository_read_present(Repository *repository, bool only_code, SourceTextVisitor visit,
                             void *data);

/* As definitions_read(); none if it cannot be read. */
GPtrArray *repository_definitions(Repository *repository, const FileVersion *version);
