/* The words that the readings ask for, indexed so that a word of the sources finds them. */
#pragma once

#include "inquiry.h"
#include "marker.h"

/* One glob, for all the readings that have it. */
typedef struct {
    char *glob;
    char *core; /* glob_core() */
    unsigned index;
    bool is_searched;      /* it has a token; else any file may be taken to hold it */
    bool is_wanted;        /* as a name in no scope that has not been seen at all */
    bool wants_definition; /* likewise for one that has been seen, but not where it is defined */
    bool has_scoped_targets, has_loose_targets;
    GPtrArray *as_name, *as_owner; /* TermReading * */
    /* Those of `as_name` by their innermost scope (Term); by NULL, those that any file may show. */
    GHashTable *names_by_owner;
    GHashTable *names_by_outer, *owners_by_outer; /* each list by each of the other scopes */
} Term;

/* A reading, in terms. */
typedef struct {
    Inquiry *inquiry;
    const Reading *reading;
    bool has_many_words; /* its name has, and so is unlikely to be a local variable's too */
    unsigned scope_count;
    Term *scopes[]; /* outermost first */
} TermReading;

typedef struct Terms Terms;

Terms *terms_new(void);
void terms_free(Terms *terms);

/* Adds the inquiry's readings, and to `marker` what a file must hold to show one. */
void terms_add(Terms *terms, Inquiry *inquiry, Marker *marker);
void terms_seal(Terms *terms);
unsigned terms_count(const Terms *terms);

/* Replaces the contents of `matching` with the terms (Term *) that the word matches. */
void terms_match(const Terms *terms, const char *word, GPtrArray *matching);

/* Likewise, with those that are not searched for. */
void terms_match_scope(const Terms *terms, const char *word, GPtrArray *matching);

/* Can the sources be searched for all of its readings? */
bool inquiry_is_searchable(const Inquiry *inquiry);
