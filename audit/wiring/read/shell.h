/* What the parts of the shell's reader share. */
#pragma once

#include "reader.h"

typedef struct {
    Script *script;
    const char *at;
    LineCounter lines;
    GPtrArray *here_ends; /* values: the words that end the here-documents of this line */
    const char *output;   /* of the last command */
} Shell;

/* Reads commands up to the end of the text, or past the ')' that ends a subshell. */
void shell_read_list(Shell *shell, bool is_subshell);

/* Each returns what the commands print, as far as it can be told. The second is a subshell. */
const char *shell_read_text(Script *script, const char *text);
const char *shell_output_of(Script *script, const char *commands);

/*
 * Reads a word and expands it. If it `is_split`, MARK_ITEM stands where the shell would part it.
 * It stands between the elements of an array in any case.
 */
const char *shell_read_word(Shell *shell, bool is_split);

/* A simple command. Returns what it prints. */
const char *shell_run(Script *script, Words words, bool is_to_github_env);

/* NAME=VALUE or NAME+=VALUE, as a command of its own. */
void shell_assign(Script *script, const char *assignment);

/* The length of NAME= or NAME+= at the start of the text; 0 if there is none. */
size_t shell_assignment_length(const char *text);
