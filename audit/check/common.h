/* What several checks share. */
#pragma once

#include "audit/checks.h"
#include "audit/names.h"
#include "audit/words.h"

static inline const FrameResolution *resolved_frame(const Result *result, unsigned index)
{
    return &result->resolution->frames[index];
}

/* NULL for "..." and for a frame that is not read. */
static inline const Answer *frame_answer(const Result *result, unsigned index)
{
    const Question *question = resolved_frame(result, index)->question;
    return question ? &question->answer : NULL;
}

static inline const Hit *group_first(const HitGroup *group)
{
    return &g_array_index(group->examples, Hit, 0);
}

static inline const Object *scope_object(const Scope *scope, const GArray *set, unsigned index)
{
    return scope->objects->pdata[g_array_index(set, unsigned, index)];
}

/* Is there a finding on this frame's line that makes the rule at least `verdict`? */
bool frame_has_finding(const Result *result, const Frame *frame, Verdict verdict);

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
void suggest_dropping(Finding *finding, const Rule *rule, const Frame *frame);

/* The pattern for this library in any version, and for obj: any place. The caller frees. */
char *unpinned_library(const Frame *frame, const char *path);

/* Is the calling frame so particular that its namesake in scope must be what the rule means? */
bool caller_is_specific(const Report *report, const Result *result, unsigned index);

/* "name in object", or what a runtime frame is. The caller frees. */
char *hit_description(const Hit *hit, HitKind kind);

/* Such descriptions of the first `most` hits, as a list. The caller frees. */
char *group_description(const HitGroup *group, unsigned most);
