/* A reader's place in a text. All syntaxes are taken apart with these steps. */
#pragma once

#include "audit/script.h"

typedef struct {
    Script *script;
    const char *at;
    LineCounter lines;
} Cursor;

/* The text begins on the script's current line. */
static inline Cursor cursor_new(Script *script, const char *text)
{
    return (Cursor){script, text, {text, script->line}};
}

/* False at one of the bytes `ends`, at the end of the text, and once the script is cut. */
static inline bool cursor_is_before(const Cursor *in, const char *ends)
{
    return !strchr(ends, *in->at) && !in->script->is_cut;
}

static inline bool cursor_sees(const Cursor *in, const char *token)
{
    return *in->at == *token && strncmp(in->at, token, strlen(token)) == 0;
}

/* Moves past `token` if it is next. */
static inline bool cursor_take(Cursor *in, const char *token)
{
    bool is_there = cursor_sees(in, token);
    in->at += is_there ? strlen(token) : 0;
    return is_there;
}

/* Past any of the `bytes`. The second also passes comments and escaped newlines. */
void cursor_skip(Cursor *in, const char *bytes);
void cursor_skip_space(Cursor *in, const char *bytes);

/* Each moves past the value that it returns. */
const char *cursor_name(Cursor *in);
const char *cursor_through(Cursor *in, const char *ends); /* and past the byte that ends it */
const char *cursor_bracketed(Cursor *in);                 /* at a bracket: what stands within */

/* Begins a statement here. */
void cursor_begin(Cursor *in);

/* Begins one at the next line that is not blank, and returns that; NULL at the end of the text. */
const char *cursor_next_line(Cursor *in);

/* Where the bracket at `open` is closed; failing that, the end of the text. */
const char *closing_bracket(Script *script, const char *open);

/*
 * Do the words begin as `shape` does? It has spaces between its words and '|' between their
 * alternatives. A '_' is any word, and a last '$' stands for the end.
 */
bool words_fit(Words words, const char *shape);
