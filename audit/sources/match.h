/* Does an occurrence of a word show the name that a reading asks for? */
#pragma once

#include "terms.h"

/* What one reader knows, and of the file at hand as a whole. */
typedef struct {
    const Terms *terms;
    Visit *visit;
    GHashTable *manners;      /* in which names were used, each to the last file that did so */
    unsigned *seen_in;        /* by the index of a term: the last file that held it */
    GPtrArray *seen;          /* Term *: those of this file */
    unsigned stamp;           /* this file, in those tables; from 1 */
    bool is_misread;          /* its braces do not pair up, so its scopes refute nothing */
    bool has_refuted;         /* its scopes may have */
    signed char hides_scopes; /* a macro may open a namespace in it; -1 until that is known */
} Matching;

/* Has the file the scopes of a target whose name is `term`? */
bool file_may_show_scoped(Matching *matching, const Term *term);

/* Notes what the occurrence, whose word matches `term`, shows of each reading that has the term. */
void match_occurrence(Matching *matching, const Occurrence *occurrence, const Term *term);
