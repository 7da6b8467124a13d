/* What the parts of the judge share. */
#pragma once

#include "audit/checks.h"
#include "audit/judge.h"
#include "audit/words.h"

/* Sentences that several checks give. */
extern const char REASON_NEEDED_BY[], REASON_ADD_ITS_DIRECTORY[], REASON_GET_DWARF[],
    REASON_MAKE_READABLE[], REASON_NO_OWNER[], REASON_DROP_COMPLETE[], REASON_DELETE_OR_PROVE[],
    REASON_DELETE_UNLESS_OLD[];

static inline const FrameResolution *resolved_frame(const Result *result, unsigned index)
{
    return &result->facts->resolution->frames[index];
}

/* NULL for "..." and for a frame that is not read. */
static inline const Answer *frame_answer(const Result *result, unsigned index)
{
    const Lookup *lookup = resolved_frame(result, index)->lookup;
    return lookup ? &lookup->answer : NULL;
}

static inline const Hit *group_first(const HitGroup *group)
{
    return &g_array_index(group->examples, Hit, 0);
}

static inline const Object *scope_object(const Scope *scope, const GArray *set, unsigned index)
{
    return scope->objects->pdata[g_array_index(set, unsigned, index)];
}

static inline const FrameLink *frame_link(const Result *result, unsigned index)
{
    return &result->facts->links->frames[index];
}

static inline Finding *finding_at(const Result *result, unsigned index)
{
    return result->findings->pdata[index];
}

/* These add a finding to the result: at a span, at a frame's pattern, or at the rule's head. */
Finding *span_finding(Result *result, const Check *check, Span span, Reason reason);
Finding *frame_finding(Result *result, const Check *check, const Frame *frame, Reason reason);
Finding *rule_finding(Result *result, const Check *check, Reason reason);

/*
 * For a rule that a witness shows in use: puts one finding of `check` in the place of those that
 * say it cannot match, and quotes them in its notes. NULL if there are none.
 */
Finding *overrule(Result *result, const Check *check, Reason reason);

/* This platform may still get its repair, which then has to fit the other too. */
void take_over_repairs(Finding *finding, const GPtrArray *overruled);

/* Adds a note on what the rule matched in another run, if its report says. */
void note_stored_matches(Finding *finding, const char *sentence, const StoredRule *stored);

/* Can no runtime match the frame, as it is written? */
bool frame_is_dead(const Result *result, unsigned index);

/* Adds a finding for each of the rule's flaws of that kind. */
void report_flaws(Result *result, FlawKind kind, const Check *check);

/* Offers the pattern that the slip was meant to be, with its comment on a line of its own. */
void suggest_intended(Finding *finding, const Frame *frame, const Slip *slip);

/* The offset at which the frame's line begins. */
size_t frame_start(const RuleFile *file, const Frame *frame);

/* What stands before the frame on its line. The caller frees. */
char *frame_indent(const RuleFile *file, const Frame *frame);

/* The offset past the newline of the frame's line. */
size_t frame_end(const Rule *rule, const Frame *frame);

/* Offers the rule without the frame, which the call graph has shown to be bridged. */
void suggest_dropping(Finding *finding, const Result *result, unsigned index);

/*
 * The pattern for the library at `path` in any release, and for obj: any place. If the frame names
 * a soname's version, so does the pattern. `object` may be NULL. The caller frees.
 */
char *unpinned_library(const Frame *frame, const char *path, const Object *object);

/* Does the frame name this file's soname, or leave the version open? */
bool names_same_soname(const Frame *frame, const char *file);

/* Of the functions that the frame below this one calls, does `pattern` fit only one? */
bool caller_leaves_one(const Result *result, unsigned index, Pattern pattern);

/* Of a frame that has an `unpinned` lookup: does that match only the function and its clones? */
bool star_fits_one_function(const Result *result, unsigned index);

/* Other parameters make another function, unless they are the frame's as another ABI has them. */
bool names_other_overload(const Frame *frame, const char *function);

/* Is the calling frame so particular that its namesake in scope must be what the rule means? */
bool caller_is_specific(const Result *result, unsigned index);

/* Of another rule of the file. */
bool is_too_broad(const Facts *facts, const Policy *policy);

/* ---- The steps of judge_rule(), in order ---- */

/* The first two phases: the findings and the verdict alone. */
Result *judge_findings(const Facts *facts, const Policy *policy);

void mark_accepted(Result *result, CheckSet waived);

/* The third: puts what the findings propose to the gate, and sets the action. */
void choose_action(Result *result);

/* Of a rule that is left to review. */
Question question_of_rule(const Result *result);

/* All three, for a repaired rule: it is not mended in what the user accepted of the original. */
Result *judge_with_accepted(const Facts *facts, const Policy *policy, CheckSet accepted);

/* What history says of the frame, as far as that can be trusted to be about the same function. */
const HistoryAnswer *history_of_frame(const Result *result, unsigned index);
