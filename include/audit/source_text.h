/* Streams files of the project past a visitor, in little memory. */
#pragma once

#include "audit/checkout.h"

enum {
    /* A file is read whole. The largest in Linux, a generated header, has 23 MiB. */
    LARGEST_SOURCE_FILE = 32 << 20,
    /* More readers gain nothing on a page cache, and each has a buffer. */
    MOST_SOURCE_READERS = 16,
    /* Newlines before a text and NULs after it, so that a look to either side needs no bound. */
    SOURCE_PADDING = 96,
};

/* One file, as UTF-8 or bytes, without NULs. It is the visitor's to change. */
typedef struct {
    const ProjectFile *file;
    unsigned reader;   /* below MOST_SOURCE_READERS; no two threads have the same */
    const char *fault; /* why it could not be read, and has no text; else NULL */
    char *text;        /* with SOURCE_PADDING on each side */
    size_t length;
} SourceText;

/* Makes such a text of the bytes as they were saved, and fills the room on each side. */
void source_text_clean(SourceText *source);

typedef void (*SourceTextVisitor)(const SourceText *source, void *data);

/*
 * Visits each of `count` files, on up to `jobs` threads; a reader gets its share in order. One that
 * may be anything, and turns out to be a binary or a large log, has an empty text.
 */
void source_files_read(const ProjectFile *files, unsigned count, unsigned jobs,
                       SourceTextVisitor visit, void *data);
