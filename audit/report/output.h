/* Writers for a terminal, for XML and HTML, and for JSON. In each, users' text stays text. */
#pragma once

#include "audit/json_file.h"
#include "audit/report.h"

/* Appends the first character of `text` as printable() would. Returns how many bytes it took. */
size_t printable_append_character(GString *out, const char *text, size_t length);

/* How many columns of a terminal a printable text takes. */
unsigned printable_width(const char *text);

/* `format` is markup, and knows only %s and %u. A %s keeps its newlines, and is escaped. */
void put_markup(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* ---- A terminal ---- */

typedef struct {
    FILE *out;
    bool color;
    bool verbose; /* nothing is left out for brevity */
} Terminal;

typedef enum {
    INK_PLAIN,
    INK_BOLD,
    INK_RED,
    INK_MAGENTA,
    INK_CYAN,
    INK_GREEN,
} Ink;

/* All of the text is made printable, so it cannot end the line. */
void terminal_put(const Terminal *terminal, Ink ink, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A whole line: the label in that ink, a space, and the text. */
void terminal_put_labelled(const Terminal *terminal, Ink ink, const char *label, const char *text);

/* Likewise for a text of several lines, such as a rule. They stand under its first. */
void terminal_put_lines(const Terminal *terminal, Ink ink, const char *label, const char *text);

/* ---- JSON, an element at a time, so that a large report is never held in memory ---- */

/* Writes `before` and then `value`, which it frees. */
void json_put(FILE *out, const char *before, json_t *value);

typedef struct {
    FILE *out;
    unsigned count;
} JsonList;

/* `opening` is all the text up to the array's bracket. The caller closes that. */
JsonList json_list_open(FILE *out, const char *opening);

/* Writes the element on a line of its own, and frees it. */
void json_list_put(JsonList *list, json_t *element);
