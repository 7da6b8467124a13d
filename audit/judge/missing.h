/* A frame that nothing in scope matches. */
#pragma once

#include "common.h"

typedef struct {
    Result *result;
    unsigned index;
    const Frame *frame;
    const Question *question;
    const Surroundings *surroundings;
    const SourceAnswer *source; /* "cannot tell" if there are no sources */
    NameShape shape;
} Missing;

/* Adds a finding for each frame that is stale; failing that, for the first that is in doubt. */
void check_missing_frames(Result *result);

Finding *missing_finding(const Missing *missing, const Check *check, Reason reason);

/* One that is shown together with others of the same cause. */
Finding *missing_because(const Missing *missing, const Check *check, Reason cause);

/* ---- What the binaries show (missing_owner.c) ---- */

/* The rows of the table in missing.c, from the one that shows the most. */
typedef enum {
    OWNER_SEARCHED, /* it has DWARF for the family, and nothing else could hold the name */
    OWNER_IN_DOUBT, /* it has symbols, and the name could be somewhere that was not seen */
    OWNER_STRIPPED,
    OWNER_RENAMED, /* there is none, and the family has twins in another */
    OWNER_NONE,
} OwnerRow;

typedef struct {
    OwnerRow row;
    const Object *object; /* NULL in the last two rows */
    Reason cause;         /* what the row means here */
    Reason basis;         /* why the name would be in that object; or none */
    Reason note, help;    /* or none */
} Ownership;

Ownership find_ownership(const Missing *missing);

/* What one object shows by lacking the name, though it may not be the family's owner. */
Ownership ownership_of_object(const Missing *missing, const Object *object);

/* ---- The same thing in another form (missing_forms.c) ---- */

/* Each adds a finding if the scope holds what the pattern names in another form; else NULL. */
Finding *judge_shadowed(const Missing *missing);
Finding *judge_moved_library(const Missing *missing);
Finding *judge_variant(const Missing *missing);

/* A glob for the function of a mangled name, whatever its parameters. The caller frees. */
char *any_signature(const Near *near);

/* ---- Another name (missing_renames.c) ---- */

/* Does the family look renamed? */
bool family_has_moved(const Missing *missing);

/* Offers the new name if that is sure; else shows what it may be, which bars a removal. */
void suggest_rename(const Missing *missing, const Ownership *ownership, Finding *finding);
