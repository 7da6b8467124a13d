/* Reading the files that users name, and naming them in turn. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

#define UTF8_BOM "\xef\xbb\xbf"

enum {
    LARGEST_RULE_FILE = 64 << 20, /* and script, and configuration */
    LARGEST_RECORD = 512 << 20,   /* a report or a baseline */
};

/* The contents, with a NUL added. The caller frees. */
char *text_file_read(const char *path, size_t limit, size_t *length, GError **error);

/* Likewise, but NULL unless it is a regular file, since nobody asked for a pipe to be drained. */
char *regular_file_read(const char *path, size_t limit, size_t *length);
/* Is it a regular file that begins so, after any byte order mark? */
bool file_opens_with(const char *path, const char *start);

/* Fails if the text holds a NUL. */
bool text_check_plain(const char *path, const char *text, size_t length, GError **error);

/* Cuts the next line out of `*rest`, as an editor shows it; NULL after the last. Not for rules. */
char *text_next_line(char **rest);

/* Ends the line at a '#' that begins a word. */
void text_cut_comment(char *line);

/* The names (char *) in a directory, sorted. The caller frees. */
GPtrArray *directory_names(const char *dir, GError **error);

/* Sets "PATH: cause", and returns false. */
bool file_error(GError **error, const char *path, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The way from `dir` to `path`, by their spelling alone. The caller frees. */
char *path_relative_to(const char *dir, const char *path);

/* As an absolute path, with its links resolved if it leads to a file. The caller frees. */
char *path_resolved(const char *path);

/* As an absolute path, with the links among its folders resolved. The caller frees. */
char *path_in_real_folder(const char *path);

/* From the current directory, unless it is absolute and leads elsewhere. The caller frees. */
char *path_for_reports(const char *path);

/* By its first two bytes, which must be there. */
bool text_is_utf16(const char *text);
