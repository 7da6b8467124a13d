/* A frame that nothing in scope matches. */
#pragma once

#include "common.h"

/* The rows of the table in missing.c: what the sources show. */
typedef enum {
    SOURCES_HAVE_IT,
    SOURCES_LACK_IT,     /* it would be the project's, and they are whole */
    SOURCES_MAY_MAKE_IT, /* likewise, but a macro or a generator could make it */
    SOURCES_IN_DOUBT,    /* one is likely to make it, or they could and are not its owner's */
    SOURCES_NOT_WHOLE,   /* it may be in a part that is sparse, missing or unreadable */
    SOURCES_SILENT,      /* there are none of its owner */
    SOURCES_SHOW_COUNT
} SourcesShow;

/* The columns of the table in missing.c: what the binaries show, from the most. */
typedef enum {
    ABSENCE_PROVEN,   /* it has DWARF for the family, and nothing else could hold the name */
    ABSENCE_IN_DOUBT, /* it has symbols, and the name could be somewhere that was not seen */
    ABSENCE_STRIPPED,
    ABSENCE_RENAMED, /* nothing provides the family, and it has twins in another */
    ABSENCE_UNPLACED,
    ABSENCE_KINDS
} AbsenceKind;

typedef struct {
    AbsenceKind kind;
    const Object *object;          /* NULL for the last two */
    Reason cause;                  /* what it means here */
    Reason basis;                  /* why the name would be in that object; or none */
    Reason note, help;             /* or none */
    const Object *stripped_client; /* that could hold the name instead; may be NULL */
} Absence;

typedef struct {
    Result *result;
    unsigned index;
    const Frame *frame;
    const Lookup *lookup;
    const Surroundings *surroundings; /* NULL if there are no binaries */
    const SourceAnswer *source;       /* "cannot tell" if there are no sources */
    SourcesShow in_sources;
    const HistoryAnswer *history; /* FATE_UNKNOWN if it is silent, or may speak of a namesake */
    NameShape shape;
    Absence absence; /* ABSENCE_UNPLACED if there are no binaries */
} Missing;

/* Adds a finding for each frame that is stale; failing that, for the first that is in doubt. */
void check_missing_frames(Result *result);

/* Another build needs a rule whose missing names are all in the sources. */
void heed_sources(Result *result);

Finding *missing_finding(const Missing *missing, const Check *check, Reason reason);

/* One that is shown together with others of the same cause. */
Finding *missing_because(const Missing *missing, const Check *check, Reason cause);

/* ---- What the binaries show (missing_absence.c) ---- */

Absence find_absence(const Missing *missing);

/* Is the pattern for a function or a source file, as against a library? */
bool missing_names_code(const Missing *missing);

/* What one object shows by lacking the name, though it may not provide the family. */
Absence absence_from_object(const Missing *missing, const Object *object);

/* ---- The same thing in another form (missing_forms.c) ---- */

/* Each adds a finding if the scope holds what the pattern names in another form; else NULL. */
Finding *judge_shadowed(const Missing *missing);
Finding *judge_moved_library(const Missing *missing);
Finding *judge_old_glibc_file(const Missing *missing);
Finding *judge_variant(const Missing *missing);

/* ---- What history shows (missing_history.c) ---- */

/* Adds a finding if history shows where the name went; else NULL. */
Finding *judge_by_history(const Missing *missing);

/* Adds to another witness's finding why history does not settle it. */
void note_history(const Missing *missing, Finding *finding);

/* ---- Another name (missing_renames.c) ---- */

/* Does the family look renamed? */
bool family_has_moved(const Missing *missing);

/* The one near name of that kind that others of the family have moved to alike; or NULL. */
const Near *moved_with_others(const Surroundings *surroundings, NearKind kind);

/* Offers the new name if that is sure; else shows what it may be, which bars a removal. */
void suggest_rename(const Missing *missing, Finding *finding);
