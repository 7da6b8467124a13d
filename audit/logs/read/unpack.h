/* The texts in a file: its own, once it is inflated, or those of an archive's members. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

enum {
    /* Real logs shrink 10 to 100 times; a run of one byte shrinks 1000 times even under gzip. */
    MOST_INFLATION = 500,
};

/* One text, as it streams by. */
typedef struct PackedText PackedText;

/* As read(). The failure is then told by packed_text_failure(). */
ssize_t packed_text_read(PackedText *text, char *buffer, size_t size);
const char *packed_text_failure(const PackedText *text);

/* A member's path is its archive's and its own, with a '/' between. */
typedef struct {
    /* Is told of each member before it is read, and of the outermost archive's before any is. */
    void (*note)(const char *path, void *data);
    /* Returns false to fail the whole. It need not read the text to its end. */
    bool (*read)(const char *path, bool is_member, PackedText *text, void *data, GError **error);
    void *data;
} TextVisitor;

/* Visits each text of an open file. Fails if it is damaged, or inflates past MOST_INFLATION. */
bool unpack_file(const char *path, int fd, const TextVisitor *visitor, GError **error);
