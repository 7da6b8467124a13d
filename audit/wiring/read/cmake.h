/* What the parts of CMake's reader share. A command is its name in lower case and its arguments. */
#pragma once

#include "reader.h"

/* What decides how include(CTest) treats the variables for memcheck. */
typedef struct {
    bool keeps_plain_variables; /* policy CMP0126, as far as this file tells */
    unsigned functions;         /* and macros, that are open */
    bool is_included;
    bool has_cached_rules; /* MEMORYCHECK_SUPPRESSIONS_FILE is an entry of the cache */
} CTestState;

/* NULL at the end. */
Words cmake_next_command(Cursor *in);

Words cmake_split_list(Script *script, const char *list);

/* False if it is none of those about tests and custom commands. `after` is past it. */
bool cmake_read_test_command(Cursor after, Words command);

/* Of a list that becomes the ENVIRONMENT of tests. `folder` is their own, and may be NULL. */
void cmake_set_environment(Script *script, const char *list, const char *folder);

/* After each command has had its effect on the variables. */
void ctest_follow(Script *script, CTestState *state, Words command);

/* The run that `ctest -T memcheck` makes of the variables whose names have this prefix. */
void ctest_run_memcheck(Script *script, const char *prefix);

/* Joins the words up to any of the `keywords`, which have spaces between them. */
const char *join_until(Script *script, Words words, const char *keywords, const char *separator);

/* The words after the first `keyword`; an empty list if there is none. */
Words words_after(Words words, const char *keyword);

static inline bool has_word(Words words, const char *word)
{
    return g_strv_contains(words, word);
}
