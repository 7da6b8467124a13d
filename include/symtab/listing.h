/* The one way in which the program lists a directory tree: on all workers, and by name. */
#pragma once

#include "symtab/containers.h"

typedef enum {
    ENTRY_FILE, /* a regular one */
    ENTRY_DIRECTORY,
    ENTRY_LINK,
    ENTRY_OTHER,       /* a special file, or one that could not be looked at */
    ENTRY_PASSED_OVER, /* a regular file that `sift` has no use for */
} EntryKind;

typedef struct Listing Listing;

typedef struct {
    char *name;
    EntryKind kind;
    Listing *below; /* of a directory that was entered; else NULL */
} DirectoryEntry;

/* Owns all that is in it. */
struct Listing {
    GArray *entries; /* DirectoryEntry, by name */
    int failure;     /* errno, if the directory could not be read */
};

/* The two functions are called on any thread. */
typedef struct {
    unsigned jobs;
    bool (*enters)(const char *dir, void *data);
    /* Gets the entries of each directory, unsorted, and may remove or pass over some. */
    void (*sift)(GArray *entries, int dir_fd, void *data);
    void *data;
} ListingRules;

/* Follows no link below `dir`. NULL if the rules do not enter it. */
Listing *listing_read(const char *dir, const ListingRules *rules);
void listing_free(Listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)
