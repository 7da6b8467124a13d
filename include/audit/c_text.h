/*
 * The lexical rules of C and its kin, for text that is not preprocessed and may not compile. A text
 * has a few newlines before it and NULs after it, and no NUL inside.
 */
#pragma once

#include "symtab/containers.h"

#include <string.h>

/* A stretch of such a text; empty if there is none. */
typedef struct {
    const char *start;
    size_t length;
} Word;

static inline bool c_is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_';
}

/* Compilers also take names that are not ASCII. */
static inline bool c_is_name_byte(char byte)
{
    return c_is_word_byte(byte) || (byte & 0x80);
}

static inline Word word_of(const char *text)
{
    return (Word){text, strlen(text)};
}

static inline const char *word_end(Word word)
{
    return word.start + word.length;
}

/* The caller frees. */
static inline char *word_dup(Word word)
{
    return g_strndup(word.start, word.length);
}

static inline bool word_is(Word word, const char *text)
{
    return strlen(text) == word.length && memcmp(word.start, text, word.length) == 0;
}

/* Is it one of the space-separated `words`? */
bool word_is_among(Word word, const char *words);

/* The identifier or number that begins at `at`; and the one that ends there. */
Word c_word_at(const char *at);
Word c_word_before(const char *at);

/* Is it written in capitals, as the names of macros are? */
bool c_word_is_capitals(Word word);

/* Each returns the end of what begins at `at`, or `at` if no such thing does. */
const char *c_skip_comment(const char *at);
const char *c_skip_character(const char *at);
const char *c_skip_blanks(const char *at); /* with newlines, escaped or not */
const char *c_skip_space(const char *at);  /* and with comments */

/* `at` is at the quote of a string, which may be raw. One that is not closed ends with its line. */
const char *c_skip_string(const char *at);

/* Past the comment, string or character at `at`, or else past one byte that is no NUL. */
static inline const char *c_step(const char *at)
{
    const char *end = *at == '"'    ? c_skip_string(at)
                      : *at == '/'  ? c_skip_comment(at)
                      : *at == '\'' ? c_skip_character(at)
                                    : at;
    return end + (end == at && *at);
}

/* Is the string whose quote is at `at` a raw one? */
bool c_string_is_raw(const char *at);

/* Where its line begins, or else `reach` bytes back. */
const char *c_line_start(const char *at, size_t reach);
/* The newline or NUL that ends the line, past those that are escaped. */
const char *c_line_end(const char *at);

/* Is there only blank space between the start of its line and `at`? */
bool c_begins_line(const char *at);

/* ---- Conditional compilation ---- */

/* The '#' of the #if that a place stands under, and of its own #elif or #else if it has one. */
typedef struct {
    const char *opening, *branch;
} Condition;

typedef enum {
    DIRECTIVE_OTHER,
    DIRECTIVE_IF,
    DIRECTIVE_ELSE, /* or #elif */
    DIRECTIVE_ENDIF,
} DirectiveKind;

/* `at` is at a '#' that begins its line. */
DirectiveKind c_directive_kind(const char *at);
Word c_directive_name(const char *at);

/* Follows that directive on a stack of Condition. An include guard's is all NULL. */
DirectiveKind conditions_follow(GArray *stack, const char *at);

/* The innermost that is no include guard; all NULL if there is none. */
Condition conditions_innermost(const GArray *stack);

/* "#ifdef X", "#elif Y" or "#else of #ifdef X", on one line; NULL for none. The caller frees. */
char *condition_text(Condition condition);
