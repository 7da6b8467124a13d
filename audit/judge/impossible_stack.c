/* Frames that all exist, but that no stack can hold, or only by luck. */
#include "gate.h"

#include "audit/valgrind_frames.h"

#include <string.h>

static const char REASON_NOT_THE_CALLER[] = "'{pattern}' cannot be the frame below '{name}'";
static const char REASON_CALLEES[] = "{name} {calls}";
static const char REASON_MAY_BE_INLINED[] = "{object} has no DWARF; if '{name}' is inlined there, "
                                            "a build with debug information still needs the rule";
static const char REASON_NO_POINTER_LEADS[] =
    "nor can {name} be called through a pointer: it is not exported, and nothing takes its address";
static const char REASON_FALSE_TOP[] = "'{pattern}' cannot be the top frame of {name}";
static const char REASON_MAKES_NO_CALL[] =
    "'{pattern}' makes no call, so it cannot be on a leak's stack";
static const char REASON_LEAF_JUMPS[] =
    "it ends in a jump, which leaves its frame to another function";
static const char REASON_ONLY_IF_INTERRUPTED[] =
    "'{pattern}' makes no call, so it is on a leak's stack only by accident, as when a signal "
    "handler that leaks interrupts it";
static const char REASON_LEAF_IN_SCOPE[] =
    "'{pattern}' makes no call in these binaries, so only a function of that name elsewhere could "
    "be on a leak's stack";
static const char REASON_NAME_THE_ALLOCATING[] =
    "name the function that allocates now, or delete the rule if the leak is no longer reported";
static const char REASON_INLINED_BETWEEN[] =
    "'{pattern}' calls '{name}' only from '{other}', which is inlined into it";
static const char REASON_NAMELESS_BETWEEN[] =
    "'{pattern}' calls '{name}' only from code that is inlined into it";
static const char REASON_INLINED_FRAMES_SHOWN[] =
    "Valgrind shows that as a frame between the two, and the rule then fails, unless it runs with "
    "--read-inline-info=no or finds no DWARF";

/* Must the code in scope be what the frame means? An obj: must spell out a library's name. */
static bool is_specific(const Result *result, unsigned index)
{
    const Frame *frame = rule_frame(result->rule, index);
    return (frame->kind == FRAME_OBJ && spells_out_library(frame->pattern, ".so")) ||
           caller_is_specific(result, index);
}

/* Another build may have the stack, unless the user says that there is none. */
static Finding *impossible(Result *result, unsigned index, Reason reason)
{
    Finding *finding = frame_finding(result, &check_impossible_stack, index, reason);
    finding->drop = ground_to_drop(result, index, DROP_COMPLETE);
    return finding;
}

static void report_false_top(Result *result)
{
    static const struct {
        const char *report, *tops;
    } rows[] = {
        [PURPOSE_ALLOCATE] = {"a leak", "a leak's stack begins in an allocator such as malloc, or "
                                        "in a function that makes a client request"},
        [PURPOSE_RELEASE] = {"a bad free", "its stack begins in free, realloc or operator delete, "
                                           "or in a function that makes a client request"},
        [PURPOSE_COPY] = {"an overlap",
                          "its stack begins in Valgrind's own memcpy, strcpy or the like"},
    };
    Purpose purpose = valgrind_top_purpose(result->rule);
    Finding *finding = impossible(result, 0, REASON(REASON_FALSE_TOP, rows[purpose].report));
    finding_note(finding, REASON(rows[purpose].tops));
    suggest_path(finding, result, 0);
}

static bool is_surely_bridged(const FrameLink *link)
{
    return link->is_bridged && link->bridge_doubt == PATH_SURE;
}

/* A path keeps both frames, so it comes before the dropping of one. */
static void suggest_repair(Finding *finding, const Result *result, unsigned index)
{
    const FrameLink *link = frame_link(result, index), *above = frame_link(result, index - 1);
    bool has_path = link->path.frames, has_sure_path = has_path && link->path.doubt == PATH_SURE;
    if (!has_sure_path && (is_surely_bridged(link) || is_surely_bridged(above)))
        suggest_dropping(finding, result, is_surely_bridged(link) ? index : index - 1);
    else if (!has_path && (link->is_bridged || above->is_bridged))
        suggest_dropping(finding, result, link->is_bridged ? index : index - 1);
    else
        suggest_path(finding, result, index);
}

static void report_pair(Result *result, unsigned index)
{
    const Frame *frame = rule_frame(result->rule, index), *above = frame - 1;
    const FrameLink *link = frame_link(result, index);
    Finding *finding = impossible(result, index, REASON(REASON_NOT_THE_CALLER, above->pattern));
    if (link->calls)
        finding_note(finding, REASON(REASON_CALLEES, frame->pattern, .calls = link->calls));
    if (link->rules_out_pointers)
        finding_note(finding, REASON(REASON_NO_POINTER_LEADS, above->pattern));
    if (link->hides_inlining && !link->path.frames) {
        finding_note(finding,
                     REASON(REASON_MAY_BE_INLINED, above->pattern, .object = link->hides_inlining));
        reason_store(&finding->step, REASON(REASON_GET_DWARF, .object = link->hides_inlining));
    }
    suggest_repair(finding, result, index);
}

/* A pointer could lead to a namesake of the callee that is not in scope. */
static bool is_impossible_pair(const Result *result, unsigned index)
{
    const FrameLink *link = frame_link(result, index);
    return link->link == LINK_CANNOT && is_specific(result, index) &&
           (!link->rules_out_pointers || is_specific(result, index - 1));
}

static void report_leaf(Result *result, unsigned index)
{
    bool may_be_interrupted = result->facts->links->may_be_interrupted;
    Finding *finding = result->policy->complete && !may_be_interrupted
                           ? impossible(result, index, REASON(REASON_MAKES_NO_CALL))
                           : frame_finding(result, &check_fragile, index,
                                           REASON(may_be_interrupted ? REASON_ONLY_IF_INTERRUPTED
                                                                     : REASON_LEAF_IN_SCOPE));
    finding->is_mendable = frame_link(result, index)->ends_in_jump;
    if (finding->is_mendable)
        finding_note(finding, REASON(REASON_LEAF_JUMPS));
    finding_help(finding, REASON(REASON_NAME_THE_ALLOCATING));
}

static void report_inlined(Result *result, unsigned index)
{
    const Frame *frame = rule_frame(result->rule, index);
    const char *between = frame_link(result, index)->inlined_between;
    Finding *finding =
        frame_finding(result, &check_fragile, index,
                      REASON(*between ? REASON_INLINED_BETWEEN : REASON_NAMELESS_BETWEEN,
                             frame[-1].pattern, between));
    finding_note(finding, REASON(REASON_INLINED_FRAMES_SHOWN));
    suggest_path(finding, result, index);
}

/* The first fault is enough: the trial of its repair finds the next. */
static void judge(Result *result)
{
    unsigned depth = result->rule->depth;
    for (unsigned i = 0; i < depth; i++)
        if (frame_answer(result, i) && frame_answer(result, i)->count == 0)
            return;
    if (result->facts->links->has_false_top && is_specific(result, 0)) {
        report_false_top(result);
        return;
    }
    for (unsigned i = 1; i < depth; i++) {
        if (is_impossible_pair(result, i)) {
            report_pair(result, i);
            return;
        }
    }
    for (unsigned i = 0; i < depth; i++) {
        const FrameLink *link = frame_link(result, i);
        bool is_leaf =
            link->makes_no_call && (result->policy->complete || result->facts->scope->request.bins);
        if (!(is_leaf || link->inlined_between) || !is_specific(result, i))
            continue;
        if (is_leaf)
            report_leaf(result, i);
        else
            report_inlined(result, i);
        return;
    }
}

const Check check_impossible_stack = {
    .id = "impossible-stack",
    .level = LEVEL_ERROR,
    .verdict = VERDICT_STALE,

    .needs = INPUT_BINARIES,
    .summary = "The frames of a rule all exist, but no stack can hold them in that order.",
    .example = "{\n   table\n   Memcheck:Leak\n   fun:malloc\n   fun:cache_open\n}",
    .why = "A wrapper was added, a call was inlined or became a jump, or the function no longer "
           "calls that allocator, or anything. Every name is still there, so no search for names "
           "shows that the rule has stopped working.",
    .mend = "Put in the frames that the message names or drop the one that is no longer there. "
            "--fix --unsafe-fixes adds such a rule if the call graph has exactly one path and the "
            "report would begin in the same function; else a logged report (--log) may tell. "
            "Another build may have the old stack, so that rule stays unless --complete is given.",
    .judge = judge,
};
