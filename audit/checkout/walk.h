/* Lists one folder: the disk says what is there, and git what is missing. */
#pragma once

#include "audit/checkout.h"

/* A folder with its list. */
typedef struct {
    FileList list;
    char *real;
    GHashTable *folders; /* the ways to those that were entered: "", "src/" */
    GStringChunk *strings;
} ListedFolder;

/* `shown` is how the paths of its files begin. `real` may be one file, and is copied. */
ListedFolder *folder_list(const char *shown, const char *real, unsigned jobs);
void listed_folder_free(ListedFolder *listed);

extern const char help_make_readable[];
