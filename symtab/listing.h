/* Lists a directory tree on all workers, and marks the files that cannot be modules. */
#pragma once

#include "symtab/scope.h"

typedef enum {
    ENTRY_FILE,      /* a regular file that may be a module */
    ENTRY_NO_MODULE, /* a regular file whose first bytes show that it is none */
    ENTRY_DIRECTORY,
    ENTRY_OTHER, /* a link, a special file, or one whose directory does not say */
} EntryKind;

typedef struct Listing Listing;

typedef struct {
    char *name;
    EntryKind kind;
    Listing *below; /* of a directory that was not left out; else NULL */
} DirectoryEntry;

/* Owns all that is in it. */
struct Listing {
    GArray *entries; /* DirectoryEntry, by name, without headers, archives and the like */
    int failure;     /* errno, if the directory could not be read */
};

/* Follows no link. `left_out` holds the real paths of directories not to list; NULL for those. */
Listing *listing_read(const Scope *scope, const char *real_dir, GHashTable *left_out);
void listing_free(Listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)
