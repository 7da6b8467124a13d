/*
 * Where a line's prefix ends, and who wrote the line. No reader knows what a prefix looks like:
 * CI systems, test runners and launchers each add their own, and stack them. A runtime's text is
 * found by its own marks, and all that stands before it is the prefix.
 */
#pragma once

#include "audit/words.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char *start; /* of the line, and so of its prefix */
    char *text;  /* what follows the prefix; `start`, until a mark is found */
    char *rest;  /* what follows the mark */
} LogLine;

/* Drops a terminal's control sequences, and the spaces at the end. */
LogLine line_new(char *text);

/* ---- Each of these says if the line has such a mark, and then parts the line there ---- */

bool line_seek(LogLine *line, const char *mark);

/* "==ID== ", or with another fence; --time-stamp makes it "==TIME ID== ". */
bool line_seek_process(LogLine *line, char fence, unsigned *id);

/* "#3 ", before a frame of a sanitizer's. */
bool line_seek_frame(LogLine *line, uint64_t *number);

/* Parts it before its last word, which a prefix such as mpirun's may touch. */
void line_seek_last_word(LogLine *line);

/* ---- What the prefix tells ---- */

/* A key that the lines of one rank, test or container share, whenever they were written. */
void *line_writer(const LogLine *line);

/* The "12: " that `ctest -V` puts before a test's output; 0 if there is none. */
unsigned line_test_number(const LogLine *line);

/* ---- Small pieces of lines ---- */

/* Digits, perhaps with commas between. No count is trusted beyond 48 bits, so sums cannot wrap. */
uint64_t read_count(const char *text);

/* Cuts ":LINE" and ":LINE:COLUMN" off a source path, and returns the line or 0. */
unsigned cut_line_number(char *source);

/* Replaces XML's entities, in place. */
char *xml_unescape(char *text);

/* The start of a message without its numbers, which differ each time. The caller frees. */
char *message_as_title(const char *message);
