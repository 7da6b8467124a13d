/* Patterns for logged frames. A name from a log can add no line and no wildcard to a rule. */
#pragma once

#include "../store.h"

/* Does every run show it by its name, with a debug file or without, and no code of the program? */
bool frame_has_lasting_name(const LogFrame *frame);

/* Appends a line of a Valgrind rule for its library in any version, or else for its program. */
void append_object_line(GString *lines, const LogFrame *frame);

/*
 * Appends a line of a Valgrind rule for just this frame, by its name if that lasts and else by its
 * object. False if the log does not tell what Valgrind calls it, or the line would fit too much.
 */
bool append_valgrind_line(GString *lines, const LogFrame *frame);

/* Likewise, but so that it fits the function's clones and inlined copies where that is safe. */
bool append_valgrind_site(GString *lines, const LogFrame *frame);

/* A sanitizer's pattern for its function under any symbolizer; NULL if none. The caller frees. */
char *function_pattern(const LogFrame *frame);

/* For its library in any version; NULL if it is in none. The caller frees. */
char *library_pattern(const LogFrame *frame, PatternSyntax syntax);

/* `text` between two pieces of a sanitizer's pattern. The caller frees. */
char *literal_pattern(const char *before, const char *text, const char *after);
