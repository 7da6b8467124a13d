/* Finds the runs of string literals that a source file has for a sanitizer. */
#pragma once

#include "audit/rules.h"
#include "tokens.h"

/* Literals that the compiler joins into one, with the comments, directives and macros among them.
 */
typedef struct {
    const Token *first, *end;
    Tool tool;
    unsigned branch; /* that the statement begins in */
    bool is_in_macro;
} LiteralRun;

/* A source file, read. */
typedef struct {
    char *path;
    char *buffer;     /* its text, with the padding that c_text.h asks for */
    const char *text; /* in that */
    size_t length;
    GArray *tokens, *branches;
    GPtrArray *macro_tokens; /* GArray *, for the runs that are in macros */
    GHashTable *definitions; /* the name of a variable or macro, to its Token * in a GPtrArray */
    GArray *runs;            /* LiteralRun, in the order of the text */
    GPtrArray *elsewhere;    /* char *: what a hook returns that another file defines */
    GPtrArray *unclear;      /* const Token *: hooks that return what is no literal */
} Source;

/* A GRcBox: the rule files of all tools share it. */
Source *source_read(const char *path, const char *text, size_t length);
void source_release(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_release)

/* Adds the runs of a variable, or with no `name` of all, that hold nothing but one tool's rules. */
void source_add_arrays(Source *source, const char *name);

/* Is the word a macro of this file's that stands for whole lines, which are a run of their own? */
bool source_has_lines_for(const Source *source, Word macro);

/* The next token of a run. The arguments of a macro are none of its own. */
const Token *run_next(const Token *token);

/* Appends the bytes of a literal. `offsets` (unsigned; may be NULL) gets where each begins in it.
 */
void literal_decode(Word literal, GString *bytes, GArray *offsets);

/* What stands between its quotes, or its raw delimiters. */
Word literal_content(Word literal);
bool literal_is_raw(Word literal);
