/* What the parts of CMake's reader share. */
#pragma once

#include "reader.h"

typedef struct {
    Script *script;
    const char *at;
    LineCounter lines;
    bool keeps_plain_variables; /* policy CMP0126, as far as this file tells */
    unsigned functions;         /* and macros, that are open */
    bool has_included_ctest;
    bool is_in_command;    /* whose arguments go further than if() or message() take them */
    const char *target;    /* the variable of the set() that is being read; else NULL */
    bool has_cached_rules; /* MEMORYCHECK_SUPPRESSIONS_FILE is an entry of the cache */
} CMake;

/* The next command's name in lower case; NULL at the end. `arguments` gets its Words. */
const char *cmake_next_command(CMake *cmake, GPtrArray *arguments);

Words cmake_split_list(Script *script, const char *list);

/* False if the command is none of those about tests and custom commands. */
bool cmake_read_test_command(const CMake *cmake, const char *name, Words arguments);

/* Of a list that becomes the ENVIRONMENT of tests whose folder is not known. */
void cmake_pass_to_tests(Script *script, const char *list);

/* At include(CTest). */
void ctest_include(CMake *cmake);

/* After set(), which has given the variable its value. */
void ctest_check_set(CMake *cmake, const char *name, bool is_cached, bool is_forced);

/* The run that `ctest -T memcheck` makes of the variables whose names have this prefix. */
void ctest_run_memcheck(Script *script, const char *prefix);

/* Joins the words up to any of the `keywords`, which have spaces between them. */
const char *join_until(Script *script, Words words, const char *keywords, const char *separator);
/* The word after the first `keyword`; NULL if there is none. */
const char *word_after(Words words, const char *keyword);

static inline bool has_word(Words words, const char *word)
{
    return g_strv_contains(words, word);
}
