/* What one text of code defines, read as the sources are: for texts that are no longer on disk. */
#pragma once

#include "audit/pattern.h"
#include "audit/source_text.h"

#include <stdint.h>

typedef enum {
    DEFINES_FUNCTION = 1 << 0,
    DEFINES_CLASS = 1 << 1,
    DEFINES_VARIABLE = 1 << 2,
    /* The first of each text, without a name. Its body is what macros are handed outside any other.
     */
    DEFINES_BY_MACRO = 1 << 3,
    DEFINES_NAMESPACE = 1 << 4, /* its body is the names of all that the text defines in it */

    DEFINES_SCOPE = DEFINES_CLASS | DEFINES_NAMESPACE,
} DefinitionKind;

typedef struct {
    char *name;       /* with its scopes: tide::Pool::drain */
    const char *word; /* the end of that: drain */
    DefinitionKind kind;
    bool is_static, is_fortran;
    const char *branch;    /* of an #if, that it first stands in; only to compare. May be NULL */
    bool has_chosen_scope; /* an #if chooses a namespace of its, so other builds have another */
    bool is_macro_call;  /* as TEST(drain) { } and ns(drain)(int) { } are: `name` is the macro's */
    uint64_t parameters; /* a hash of them as they are written */
    /* uint64_t, sorted: a hash of each word, with the operators and strings that follow it. */
    GArray *body;
} Definition;

/* Definition *, each name once, in the order of the text. It changes the text. The caller frees. */
GPtrArray *definitions_read(const SourceText *source);

/* Has its body the word? */
bool definition_uses(const Definition *definition, const char *word);

/* In percent, how much of the two bodies is the same. */
unsigned definitions_likeness(const Definition *a, const Definition *b);

/* What a pattern is about, as the sources would spell it. */
typedef struct {
    char *name;     /* with its scopes, and without wildcards at its ends. Owned; NULL for none */
    unsigned kinds; /* DefinitionKind bits: what it may be */
} SourceName;

/* `sees` holds Sees bits. */
SourceName source_name_of(Pattern pattern, unsigned sees);

bool definition_is_of(const Definition *definition, const SourceName *name);
bool any_definition_is_of(const GPtrArray *definitions, const SourceName *name);
