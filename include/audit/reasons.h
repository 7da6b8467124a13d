/*
 * Why the judge said what it said: a sentence with gaps, and the facts that fill them. Each
 * sentence is a constant in the file that gives it, and report/sentences.c fills the gaps.
 */
#pragma once

#include "audit/calls.h"
#include "audit/history.h"
#include "audit/logs.h"
#include "audit/sources.h"
#include "audit/wiring.h"

typedef struct Facts Facts;
typedef struct Finding Finding;

/*
 * Beside each operand stand the gaps that it fills. These gaps stand for parts of the finding:
 * {pattern}, {cause}, {aside}, {refusal}, and {no match}, as in "no function matches 'x'".
 *
 * A reason that is stored in a finding has its own copy of `name`, `other` and `names`.
 */
typedef struct {
    const char *sentence;     /* static; one line without a full stop. NULL for no reason */
    const char *name, *other; /* {name} {other} */
    uint64_t count;           /* {count}, and {s} for its plural */
    const Object *object;     /* {object} {path} */
    const GPtrArray *names;   /* char *: {names}, the first few of `count`; {chain} of calls */
    const HitGroup *hits;     /* {hits} */
    const Finding *quoted; /* {quoted} {quoted cause}: of the same result, or of a tried repair */
    union {
        const SourceAnswer *source; /* {source}: where the sources have the name */
        const Commit *commit;       /* {commit}: its id, date and subject */
        const LoggedReport *report; /* {report} */
        const LogFrame *frame;      /* {frame} */
        const CauseShare *share;    /* {share} */
        const NearMiss *miss;       /* shown side by side with the rule */
        const Calls *calls;         /* {calls}: "calls only a and b" */
        const Answer *answer;       /* {example} of its matches */
        const Facts *facts;         /* {earlier matches} {new match} */
        const WiringFault *fault;   /* {tool} {file's tool} {way to give} */
        const void *any_fact;       /* whichever of these, for comparing */
    };
    bool is_item; /* of a note: it is a row of the list that the note before it opens */
} Reason;

/* REASON(REASON_GONE, .object = owner) */
#define REASON(...) ((Reason){__VA_ARGS__})

#define REASON_NONE NULL

/* `name` is text that a parser, a table of known code or a stored report gave. */
#define REASON_AS_GIVEN "{name}"

/* Puts a copy of `reason` in the place of `*stored`, which is zeroed or was stored before. */
void reason_store(Reason *stored, Reason reason);
void reason_clear(Reason *stored);

bool reasons_equal(const Reason *a, const Reason *b);
