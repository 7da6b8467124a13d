/* What the parts of the shell's reader share. */
#pragma once

#include "reader.h"

#define DECLARING_COMMANDS "export local readonly declare typeset"

/* Reads commands past the ')' that ends them, in a subshell, and returns what they print. */
const char *shell_substitute(Cursor *in);

/* Each returns what the commands print, as far as it can be told. The second is a subshell. */
const char *shell_read_text(Script *script, const char *text);
const char *shell_output_of(Script *script, const char *commands);

/*
 * Reads a word and expands it. If it `is_split`, MARK_ITEM stands where the shell would part it.
 * It stands between the elements of an array in any case.
 */
const char *shell_read_word(Cursor *in, bool is_split);

/* A simple command, with the assignments before it. Returns what it prints. */
const char *shell_run(Script *script, Words all, bool is_to_github_env);

/* NAME=VALUE or NAME+=VALUE, each as a command of its own. */
void shell_assign(Script *script, Words assignments);

/* The length of NAME= or NAME+= at the start of the text; 0 if there is none. */
size_t shell_assignment_length(const char *text);
