/* Reads a source file just far enough to say what stands where: no comment, and in which scope. */
#pragma once

#include "marks.h"

enum {
    MOST_SCOPES = 32 /* deeper ones go unnamed */
};

typedef enum {
    USAGE_INCLUDER, /* a scope whose body has an #include */
    USAGE_MENTION,
    USAGE_CALL, /* or a declaration */
    USAGE_VARIABLE,
    USAGE_NAMESPACE,
    USAGE_STRUCT,
    USAGE_CLASS,
    USAGE_FUNCTION,
} Usage;

/* A word of the code. From USAGE_VARIABLE on, it is defined here. */
typedef struct {
    Word word;
    const char *include; /* of USAGE_INCLUDER */
    Usage usage;
    bool is_static;
    bool is_in_body;  /* of a function or an initializer */
    bool is_in_macro; /* in a #define */
    Condition condition;

    /* The scopes around it, outermost first, and then those that qualify it. */
    Word scopes[MOST_SCOPES];
    unsigned scope_count;
    bool is_qualified, is_in_class;
} Occurrence;

/* Of a class or a struct. C's structs have no functions, and may be named as one was. */
static inline bool occurrence_is_class(const Occurrence *occurrence, Language language)
{
    return occurrence->usage == USAGE_CLASS || language != LANGUAGE_C ||
           occurrence->scope_count > 0 || g_ascii_isupper(*occurrence->word.start);
}

/* Do its scopes say whose it is? */
static inline bool occurrence_is_placed(const Occurrence *occurrence)
{
    return occurrence->is_qualified || !(occurrence->is_in_body || occurrence->is_in_macro);
}

/* Its scopes from `first` on, and then `last` unless that is empty, each after a "::". */
void occurrence_append_name(const Occurrence *occurrence, unsigned first, Word last, GString *name);

/* Gets each marked word of the code, and each definition of a function or a scope. */
typedef void (*OccurrenceVisitor)(const Occurrence *occurrence, void *data);

typedef struct {
    const Marks *marks;
    Language language;
    OccurrenceVisitor visit;
    void *data;
} Outline;

/* For C and its kin. False if the braces do not pair up, so that scopes may have been misread. */
bool outline_braces(const Outline *outline);

/* For the other languages. */
void outline_lines(const Outline *outline);
