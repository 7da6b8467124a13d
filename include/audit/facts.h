/* All that the witnesses say of one rule, as plain data. It borrows all that it points to. */
#pragma once

#include "audit/builds.h"
#include "audit/calls.h"
#include "audit/evidence.h"
#include "audit/findings.h"
#include "audit/history.h"
#include "audit/logs.h"
#include "audit/sources.h"
#include "audit/surroundings.h"

typedef struct {
    Owner owner;

    /* Of a frame that nothing in scope matches; with no binaries, of each. */
    const Object *gap;            /* one whose unread part may hold a match; may be NULL */
    const SourceAnswer *source;   /* NULL if the rule has no sources */
    const HistoryAnswer *history; /* likewise, and if they have the name */

    /* Of a frame beside a common name that history knows, whether or not it matches; else NULL. */
    const SourceAnswer *as_neighbour;

    /* Of its call of the frame above, if a repair may take that out of the rule; else NULL. */
    const SourceCall *call;

    /* Of a proposed `fun:name*` that fits no longer name in the binaries: `name_*`. Else NULL. */
    const SourceAnswer *longer;

    /* Of a name with a Rust hash, whether or not it matches; else NULL. */
    const SourceAnswer *hashed;
} FrameFacts;

/* What follows a rule's name in that of its twin. */
#define TWIN_MARK " (with"

/* A finding that a baseline accepts. */
typedef struct {
    const Check *check;
    const char *subject;
} BaselineEntry;

/* The rule as a proposed repair would leave it, put to the same witnesses. */
typedef struct {
    const RuleFile *file; /* holds that text alone */
    GPtrArray *facts;     /* Facts *, one for each of its rules */
    const Rule *origin;   /* the rule of the user's that it is for */
} Trial;

struct Facts {
    const Rule *rule;
    char *meaning; /* rule_meaning() */
    char *id;      /* survives moved lines, renaming and a moved checkout; unique within its file */

    /* The binaries. */
    const Scope *scope; /* may be empty */
    const Resolution *resolution;
    const RuleLinks *links;
    BuildFacts build;
    const ObjectFacts *object_facts; /* by the index of the object */
    FrameFacts *frames;              /* one for each of the rule's */

    /* The other rules of its file. Each may be NULL. */
    const Rule *repeats;
    const Facts *covered_by;
    const Facts *twin; /* follows it, and is named as one that a patch has put beside it */

    /* Of a rule that is in no file yet. */
    bool is_proposed;
    const Facts *stands_as; /* a rule of its file that matches all that it does; may be NULL */

    /* Other runs. */
    const StoredRule *earlier;   /* in the --since report; may be NULL */
    const StoredRule *elsewhere; /* its best state in the --with reports; may be NULL */
    bool is_in_all_others;       /* each of those has it */
    LogFacts logs;

    /* What the user has accepted. */
    CheckSet waived;
    const GArray *baseline; /* BaselineEntry; may be NULL */

    Trial *trial; /* NULL until the judge has asked for it */
};

static inline bool facts_have_binaries(const Facts *facts)
{
    return facts->scope->objects->len > 0;
}

/* `source` may be NULL. */
static inline bool source_has_it(const SourceAnswer *source)
{
    return source && source->presence == SOURCE_FOUND;
}

/* With nothing built: does the frame name something that only the sources can vouch for? */
static inline bool frame_awaits_binaries(const Facts *facts, unsigned index)
{
    const FrameResolution *resolved = &facts->resolution->frames[index];
    return !facts_have_binaries(facts) && !facts->rule->unchecked && resolved->lookup &&
           !resolved->is_known && !pattern_matches_everything(resolved->lookup->pattern);
}

/* How many things of the first kind that it matches the rule covers: what --since compares. */
unsigned facts_count_matches(const Facts *facts);

/* The groups that this counts for one frame: const HitGroup *. The caller frees the array. */
GPtrArray *facts_counted_groups(const Facts *facts, unsigned index);
