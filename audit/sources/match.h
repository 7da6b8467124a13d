/* Does an occurrence of a word show the name that a reading asks for? */
#pragma once

#include "terms.h"

/* What one reader knows, and of the file at hand as a whole. */
typedef struct {
    const Terms *terms;
    Visit *visit;
    GHashTable *manners; /* in which names were used, each to the last file that did so */
    unsigned *seen_in;   /* by the index of a term: the last file that held it */
    GPtrArray *seen;     /* Term *: those of this file */
    unsigned stamp;      /* this file, in those tables; from 1 */
    bool is_misread;     /* its braces do not pair up, so its scopes refute nothing */
    bool has_refuted;    /* its scopes may have */
    bool hides_scopes;   /* a macro may open a namespace in it; known once a scoped name is seen */
    bool has_scoped_name;
} Matching;

/* Borrows both. */
Matching matching_new(const Terms *terms, Visit *visit);
void matching_clear(Matching *matching);

/* Forgets the last file, or the last reading of this one. */
void matching_begin_file(Matching *matching);

/* A word of the file matches the term. */
void matching_see(Matching *matching, Term *term);

/* Once all its words are seen: has the file both the name and the scopes of some reading? */
bool file_may_show_scoped(const Matching *matching);

/* Notes what the occurrence, whose word matches `term`, shows of the target's name. */
void match_name(const Matching *matching, const Occurrence *occurrence, const TermReading *target,
                const Term *term);

/* Likewise, where it defines a scope that is named as the target's owner is. */
void match_owner(const Matching *matching, const Occurrence *occurrence, const TermReading *target);

/* Notes what the occurrence, whose word matches `term`, shows of each reading that has the term. */
void match_occurrence(Matching *matching, const Occurrence *occurrence, const Term *term);
