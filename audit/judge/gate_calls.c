/*
 * The gate's grounds for another stack to the same site. That one build lacks the rule's call does
 * not show that the call has moved: it may stand under an #ifdef, or have been cured. So wrappers
 * above the site may come and go, another allocator needs the sources or a log, and another caller
 * of the site is never the project's old fault.
 */
#include "gate.h"

#include "audit/valgrind_frames.h"

static const char REASON_OLD_CALL_STAYS[] =
    "{name} still calls {other} in the sources, so another build has the rule's own stack, and "
    "this one may be a new fault";
static const char REASON_OLD_CALL_UNKNOWN[] =
    "another build of {name} may still call {other}, and this stack be a new fault; its sources "
    "(--source) would tell";
static const char REASON_MAY_BE_NEW_CALLER[] =
    "either the call of {other} has moved, or it was taken out of {name} and this is a new one";

#define UNTOLD "the binaries do not tell the real stack: "
static const char *const REASON_OF_DOUBT[] = {
    [PATH_SEVERAL] = "more than one path leads there, and a repair along the wrong one would hide "
                     "another report",
    [PATH_SEVERAL_CALLS] = "the repair would cover more than one call, and the rule may have been "
                           "written for only one of them",
    [PATH_OTHER_FUNCTION] = "the rule may be meant for a call of another function of the same kind",
    [PATH_OTHER_CALL] =
        "that function is still called, so the rule without it would be for another call",
    [PATH_WILDCARD] =
        "the '...' would also cover what the C and C++ libraries do for the same caller",
    [PATH_CALLER_JUMPS] =
        "it now ends in a jump to the frame above, so the report may still come without it",
    [PATH_NAMELESS] = "the path leads through code in {name} that has no name",
    [PATH_OTHER_SITE] = "the report would begin in another function, so it may be another fault: "
                        "{name} may do more than return the block",
    [PATH_POINTER] = UNTOLD "{name} calls or jumps through a pointer",
    [PATH_CALLBACK] = UNTOLD "{name} passes on a function that may be called back",
    [PATH_UNBOUND] = UNTOLD "none of them defines {name}",
    [PATH_UNREAD] = UNTOLD "not all calls of {name} can be read",
    [PATH_SYSTEM] = UNTOLD "it may lead through the C or C++ library",
    [PATH_TOO_LARGE] = UNTOLD "there are too many paths to follow",
};

/* What a repair does to the call that one of a rule's frames makes. */
typedef struct {
    enum {
        CALL_LED_THROUGH, /* frames come between it and the one above */
        CALL_REPLACED,    /* it calls something else in that one's place */
        CALL_LED_PAST,    /* it calls what that one called */
    } kind;
    unsigned caller;
    const char *callee; /* the new one: a symbol, or a glob */
} CallChange;

bool frame_is_gone(const Result *result, unsigned index)
{
    const Answer *answer = frame_answer(result, index);
    return answer && answer->count == 0 && !source_has_it(frame_facts(result, index)->source);
}

/* Do the sources have the frame's call of the one above, in any configuration? */
static bool call_is_written(const Result *result, unsigned caller)
{
    const SourceCall *call = frame_facts(result, caller)->call;
    return call && call->has_call;
}

/* A rule that is being tried may have the callee under an alias, which no source has. */
static bool call_is_known(const Result *result, unsigned caller)
{
    const SourceCall *call = frame_facts(result, caller)->call;
    return call && call->is_defined && !result->facts->is_proposed;
}

static bool begins_in_allocator(const Rule *rule)
{
    return valgrind_top_purpose(rule) & (PURPOSE_ALLOCATE | PURPOSE_RELEASE);
}

static bool is_own(const Result *result, unsigned index)
{
    return frame_facts(result, index)->owner.origin == ORIGIN_OWN;
}

/* Compilers drop calls that only pass on, copy by other functions, and make calloc of malloc. */
static bool is_compilers_doing(const Result *result, CallChange change)
{
    const SourceCall *call = frame_facts(result, change.caller)->call;
    if (change.kind == CALL_LED_THROUGH || source_call_is_beside(call, change.callee))
        return false;
    return change.caller > 1 || !begins_in_allocator(result->rule) ||
           (source_call_is_beside(call, "memset") && !source_call_is_beside(call, "calloc"));
}

static bool old_call_stays(const Result *result, CallChange change)
{
    return call_is_written(result, change.caller) && !is_compilers_doing(result, change);
}

static bool has_site_above(const Result *result, unsigned index)
{
    for (unsigned i = 0; i < index; i++)
        if (!frame_link(result, i)->hands_on)
            return true;
    return false;
}

/* Is it a part that the compiler has split off that frame's function, or off the one above? */
static bool is_clone_at(const Result *result, unsigned caller, const char *symbol)
{
    const Frame *frame = rule_frame(result->rule, caller);
    return symbols_share_base(symbol, frame->pattern) ||
           (caller > 0 && symbols_share_base(symbol, frame[-1].pattern));
}

/* ---- By the call graph ---- */

static Reason about_call(const char *sentence, const Result *result, unsigned caller)
{
    const Frame *frame = rule_frame(result->rule, caller);
    return REASON(sentence, frame->pattern, frame[-1].pattern);
}

Reason doubt_of_path(const Result *result, unsigned index)
{
    const Path *path = &frame_link(result, index)->path;
    if (path->doubt != PATH_SURE || !path->frames || index == 0)
        return REASON(REASON_OF_DOUBT[path->doubt], path->doubt_at);
    CallChange change = {path->replaces_top ? CALL_REPLACED : CALL_LED_THROUGH, index,
                         path->frames[0]};
    bool adds_function = false;
    for (char **name = path->frames; *name; name++)
        adds_function |= !is_clone_at(result, index, *name);
    if (!adds_function)
        return REASON(REASON_NONE);
    if (old_call_stays(result, change))
        return about_call(REASON_OLD_CALL_STAYS, result, index);
    if (!path->replaces_top && has_site_above(result, index))
        return about_call(REASON_MAY_BE_NEW_CALLER, result, index);
    if (path->replaces_top && !call_is_known(result, index) &&
        (is_own(result, index) || begins_in_allocator(result->rule)))
        return about_call(REASON_OLD_CALL_UNKNOWN, result, index);
    return REASON(REASON_NONE);
}

/* With DWARF an inlined call would still be a frame. Only a library is believed without sources. */
static bool may_be_inlined(const Result *result, unsigned index)
{
    unsigned caller = index + 1;
    const Answer *answer = caller < result->rule->depth ? frame_answer(result, caller) : NULL;
    if (!answer || !answer->objects ||
        scope_object(result->facts->scope, answer->objects, 0)->has_dwarf)
        return false;
    return call_is_written(result, caller) ||
           (frame_is_gone(result, index) && !is_own(result, caller));
}

Reason doubt_of_dropping(const Result *result, unsigned index)
{
    const FrameLink *link = frame_link(result, index);
    unsigned caller = index + 1;
    if (link->bridge_doubt != PATH_SURE || link->is_jumped_through)
        return REASON(REASON_OF_DOUBT[link->bridge_doubt], link->bridge_doubt_at);
    if (old_call_stays(result, (CallChange){CALL_LED_PAST, caller,
                                            rule_frame(result->rule, index - 1)->pattern}))
        return about_call(REASON_OLD_CALL_STAYS, result, caller);
    if (has_site_above(result, index) && !may_be_inlined(result, index))
        return about_call(REASON_MAY_BE_NEW_CALLER, result, index);
    return REASON(REASON_NONE);
}

/* ---- By a log, for which other people's code is taken as it is installed ---- */

/* Below the site, the project's frames may change only by the compiler's doing, or by a suffix. */
static bool has_other_caller(const Result *result, const NearMiss *miss)
{
    const LoggedReport *report = miss->report;
    FrameRange lost = miss->in_rule, gained = miss->in_report;
    Origin origin = report->frames[MIN(gained.start, report->depth - 1)]->origin;
    if (report->site >= gained.start || (origin != ORIGIN_OWN && origin != ORIGIN_UNKNOWN))
        return false;
    if (miss->drops_jump || (miss->is_name_alike && frame_is_gone(result, lost.start)))
        return false;
    for (unsigned i = lost.start; i < lost.end; i++)
        if (!may_be_inlined(result, i))
            return true;
    unsigned caller = MIN(lost.end, result->rule->depth - 1);
    for (unsigned i = gained.start; i < gained.end; i++)
        if (!is_clone_at(result, caller, log_frame_name(report->frames[i]) ?: ""))
            return true;
    return false;
}

bool miss_may_be_other_call(const Result *result, const NearMiss *miss)
{
    FrameRange lost = miss->in_rule, gained = miss->in_report;
    if (gained.end == 0 || miss->kind == MISS_SPELLING)
        return false;
    /* A frame that now ends in a jump has left its place to the function that it calls. */
    bool is_jump_replaced = miss->drops_jump && gained.start < gained.end;
    if (has_other_caller(result, miss) || (is_jump_replaced && call_is_written(result, lost.start)))
        return true;
    unsigned caller = lost.end;
    if (caller >= result->rule->depth)
        return false;
    bool replaces_top = miss->kind == MISS_ALLOCATOR && caller == 1 && gained.end == 1;
    if (replaces_top && is_own(result, caller) && !call_is_known(result, caller))
        return true;
    const LogFrame *callee = miss->report->frames[gained.end - 1];
    CallChange change = {miss->kind == MISS_FRAME_ADDED ? CALL_LED_THROUGH : CALL_REPLACED, caller, callee->symbol ?: callee->function ?: ""};
    return old_call_stays(result, change);
}
