/* What the marks on disk say of a folder. These hold where git is missing or refuses, too. */
#pragma once

#include <stdbool.h>

/* Is there anything at that way from the folder? */
bool folder_has(const char *folder, const char *name);

/* The nearest folder at or above the absolute `path` that has a .git, or NULL. The caller frees. */
char *nearest_checkout(const char *path);

/* Is `top` a worktree that was added to a repository which lies elsewhere? */
bool is_linked_worktree(const char *top);

/* False if its .git is only a mark, as the empty folder that some image builds make. */
bool has_repository(const char *top);
