/* What the parts of the judge share. */
#pragma once

#include "audit/causes.h"
#include "audit/checks.h"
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

static inline const FrameFacts *frame_facts(const Result *result, unsigned index)
{
    return &result->facts->frames[index];
}

static inline unsigned frame_index(const Result *result, const Frame *frame)
{
    return (unsigned)(frame - rule_frame(result->rule, 0));
}

static inline bool is_in_use(const Facts *facts)
{
    return facts->logs.uses > 0 || facts->logs.reports > 0;
}

static inline bool cannot_match_here(const Result *result)
{
    return result->verdict == VERDICT_STALE || result->verdict == VERDICT_DORMANT;
}

/* ---- Adding findings (common.c) ---- */

/* At a span, at the pattern of the frame with that index, or at the rule's head. */
Finding *span_finding(Result *result, const Check *check, Span span, Reason reason);
Finding *frame_finding(Result *result, const Check *check, unsigned index, Reason reason);
Finding *rule_finding(Result *result, const Check *check, Reason reason);

/* One for each of the rule's flaws of that kind. */
void report_flaws(Result *result, FlawKind kind, const Check *check);

/*
 * For a rule that a witness shows in use: puts one finding of `check` in the place of those that
 * say it cannot match, and quotes them in its notes. NULL if there are none.
 */
Finding *overrule(Result *result, const Check *check, Reason reason);

/* The first of `findings`, which may be NULL, that passes the test; or NULL. */
Finding *first_finding(const GPtrArray *findings, bool (*test)(const Finding *finding));

/* ---- Proposing a change (suggestions.c). HIDE_NONE makes it a guess, which is only shown. ---- */

/* `pattern`, in the place of the frame's. */
void suggest_pattern(Finding *finding, const Frame *frame, const char *pattern, HideGround ground);

/* `text`, for the bytes of `span`. It shows the whole rule, which may have become several. */
void suggest_text(Finding *finding, const Rule *rule, Span span, const char *text,
                  HideGround ground);

/* `lines`, without indent or newline and NULL-terminated, in the place of a range of frames. */
void suggest_frames(Finding *finding, const Rule *rule, FrameRange range, char *const *lines,
                    HideGround ground);

/* The pattern that the slip was meant to be, with its comment on a line of its own. */
void suggest_intended(Finding *finding, const Slip *slip);

/* What overruled findings propose: this platform may still get its repair, if that fits both. */
void take_over_repairs(Finding *finding, const GPtrArray *overruled);

void finding_drop_repair(Finding *finding);

/* ---- What one check lends another ---- */

/* Can no runtime match the frame, as it is written? */
bool frame_is_dead(const Result *result, unsigned index);

/* Adds a `fragile` finding for each way in which the audited build keeps the rule from working. */
void judge_conditions(Result *result);

/* Shows what a too-broad rule hides, and offers narrow rules for that; or says how to find out. */
void narrow_from_logs(Result *result, Finding *broad);

/* Offers the path of the frame at `index`, or says why there may be one that was not found. */
void suggest_path(Finding *finding, const Result *result, unsigned index);

/* Offers the rule without the frame, which the call graph has shown to be bridged. */
void suggest_dropping(Finding *finding, const Result *result, unsigned index);

/* Adds a note on what the rule matched in another run, if its report says. */
void note_stored_matches(Finding *finding, const char *sentence, const StoredRule *stored);

/* What history says of the frame, as far as that can be trusted to be about the same function. */
const HistoryAnswer *history_of_frame(const Result *result, unsigned index);

/* Of another rule of the file. */
bool is_too_broad(const Facts *facts, const Policy *policy);

/* Of the functions that the frame below this one calls, does `pattern` fit only one? */
bool caller_leaves_one(const Result *result, unsigned index, Pattern pattern);

/* Of a frame that has an `unpinned` lookup: does that match only the function and its clones? */
bool star_fits_one_function(const Result *result, unsigned index);

/* Is the frame's name no sign of `holder`, as the compiler's names for initialisers are none? */
bool any_object_may_have(const Result *result, unsigned index, const Object *holder);

/* Is the calling frame so particular that its namesake in scope must be what the rule means? */
bool caller_is_specific(const Result *result, unsigned index);

/* ---- Patterns for a library's file (library_patterns.c) ---- */

/*
 * The pattern for the library at `path` in any release, and for obj: any place. If the frame names
 * a soname's version, so does the pattern. `object` may be NULL. The caller frees.
 */
char *unpinned_library(const Frame *frame, const char *path, const Object *object);

/* Does the pattern have a file's name without a wildcard, up to `ending`, such as ".so"? */
bool spells_out_library(const char *pattern, const char *ending);

/* ---- The steps of judge_rule(), in order ---- */

/* The first two phases: the findings and the verdict alone. */
Result *judge_findings(const Facts *facts, const Policy *policy);

Acceptance acceptance_of(const Result *result, CheckSet waived, const Finding *finding);

/* The third: puts what the findings propose to the gate, and sets the action. */
void choose_action(Result *result);

/* All three, for a repaired rule: it is not mended in what the user accepted of the original. */
Result *judge_with_accepted(const Facts *facts, const Policy *policy, CheckSet accepted);

/* Adds what has changed since the --since report. That decides nothing. */
void compare_with_earlier(Result *result);

/* Of a rule that is left to review. */
Question question_of_rule(const Result *result);
