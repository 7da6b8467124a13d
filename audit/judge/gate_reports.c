/* The gate's grounds for a report that a rule nearly matches: is it what became of its fault? */
#include "gate.h"

#include <string.h>

/* That a stripped library does not show a name is no sign that the name has changed. */
bool rule_is_dead(const Result *result)
{
    return result->verdict >= VERDICT_DORMANT && !result_finding(result, &check_hidden);
}

bool miss_adds_site(const NearMiss *miss)
{
    return miss->keeps_block || (miss->in_report.start <= miss->report->site &&
                                 miss->report->site < miss->in_report.end);
}

/* A kind with a lower bit is the graver. */
bool miss_is_graver_leak(const NearMiss *miss)
{
    return miss->kind == MISS_LEAK_KIND &&
           g_bit_nth_lsf(miss->report->leak_kind, -1) < g_bit_nth_lsf(miss->rule->leak_kinds, -1);
}

/* Could the run have used the rule after all, in code that is not in scope, and not said so? */
static bool may_be_used_unseen(const Result *result, const NearMiss *miss)
{
    unsigned below = miss->in_rule.end;
    const Calls *calls = below < result->rule->depth ? frame_link(result, below)->calls : NULL;
    return !result->facts->logs.is_listed && !(calls && !calls->doubt) &&
           !result_finding(result, &check_gone) && !result_finding(result, &check_moved) &&
           !result_finding(result, &check_impossible_stack);
}

/* Do the binaries tell another story of the frames that the report lacks? */
static bool binaries_disagree(const Result *result, const NearMiss *miss)
{
    bool is_replaced = miss->in_report.start < miss->in_report.end;
    for (unsigned i = miss->in_rule.start; i < miss->in_rule.end && !miss->drops_jump; i++) {
        const Answer *answer = frame_answer(result, i);
        const FrameLink *link = frame_link(result, i);
        bool is_there = answer && answer->count > 0 && !resolved_frame(result, i)->is_known;
        bool is_still_called =
            link->path.frames || (i + 1 < result->rule->depth && link[1].path.frames);
        if ((is_there && (is_still_called || miss_adds_site(miss))) ||
            (!is_replaced && link->is_bridged && link->bridge_doubt == PATH_SEVERAL_CALLS))
            return true;
    }
    const Finding *death = finding_behind_verdict(result);
    const char *name =
        is_replaced ? log_frame_name(miss->report->frames[miss->in_report.start]) : NULL;
    return name && death && death->hide != HIDE_NONE && death->suggestion &&
           !strstr(death->suggestion, name);
}

/* Of two calls that now stand in the place of one function, either may be new. */
static bool has_several_sites(const NearMiss *miss)
{
    unsigned site = miss->in_report.start;
    FOR_EACH (const LoggedReport, report, miss->kind == MISS_FRAME_GONE ? miss->reports : NULL)
        if (site < report->depth && report->frames[site] != miss->report->frames[site])
            return true;
    return false;
}

/* A repair that gives up a function of the rule's must be sure that this is what became of it. */
static bool has_second_reading(const Result *result, const NearMiss *miss)
{
    return miss->drops_place && !miss->is_name_alike &&
           (miss->is_contested || has_several_sites(miss) || may_be_used_unseen(result, miss) ||
            binaries_disagree(result, miss));
}

/* Of the first frame in which the report differs. */
static const char *shown_name(const NearMiss *miss)
{
    const LogFrame *frame = miss->report->frames[miss->in_report.start];
    return frame->symbol ?: frame->function ?: "";
}

/*
 * A function with other parameters may be the old one, changed; but the project's own old one may
 * be in another build. Another instance of a template is never the old one.
 */
static bool may_be_changed_signature(const NearMiss *miss)
{
    const char *function = shown_name(miss);
    const Frame *old = rule_frame(miss->rule, miss->in_rule.start);
    return !names_other_overload(old, function) ||
           (cause_is_third_party(miss->report->cause) &&
            !(names_relate(old->pattern + (*old->pattern == '^'), function).differences &
              DIFFERS_IN_ARGUMENTS));
}

/* Is the function that the report has in the place of the rule's what became of that? */
static bool has_heir(const Result *result, const NearMiss *miss)
{
    if (miss->drops_jump)
        return true;
    for (unsigned i = miss->in_rule.start; i < miss->in_rule.end; i++)
        if (!frame_link(result, i)->hands_on && !frame_is_gone(result, i))
            return false;
    if (!miss_adds_site(miss))
        return true;
    const char *old = rule_frame(result->rule, miss->in_rule.start)->pattern;
    const char *new = shown_name(miss);
    if (!may_be_changed_signature(miss))
        return false;
    NameShape old_shape, new_shape;
    name_shape_of_symbol(old, &old_shape);
    name_shape_of_symbol(new, &new_shape);
    /* Without its sources, the program's own function may only be left out of this build. */
    const SourceAnswer *source = result->facts->frames[miss->in_rule.start].source;
    bool may_be_unbuilt = miss->report->frames[miss->in_report.start]->origin == ORIGIN_OWN &&
                          !(source && source->presence == SOURCE_NOT_THERE);
    bool is_like =
        !may_be_unbuilt &&
        name_likeness(old_shape.stem + name_family_length(&old_shape),
                      new_shape.stem + name_family_length(&new_shape)) >= LEAST_NAME_LIKENESS;
    return names_relate(old, new).kind >= NAMES_OVERLOAD ||
           (miss->is_anchored && (miss->is_name_alike || is_like));
}

/* Is it the rule's very function, as an inlined copy or as another symbolizer shows it? */
static bool shows_same_function(const NearMiss *miss)
{
    const Frame *wanted = rule_frame(miss->rule, miss->in_rule.start);
    const LogFrame *frame = miss->report->frames[miss->in_report.start];
    if (wanted->kind == FRAME_OBJ || strstr(wanted->pattern, ".so") || !log_frame_name(frame))
        return false;
    return (frame->is_inlined && frame->is_valgrind) ||
           !names_other_overload(wanted, shown_name(miss));
}

/* The standard library's inlined calls leave the machine's stack as the rule has it. */
static bool adds_only_inlined_system_calls(const NearMiss *miss)
{
    for (unsigned i = miss->in_report.start; i < miss->in_report.end; i++)
        if (!miss->report->frames[i]->is_inlined ||
            miss->report->frames[i]->origin != ORIGIN_SYSTEM)
            return false;
    return miss->kind == MISS_FRAME_ADDED && miss->report->leak_kind;
}

/* Does the report begin where the rule's did, or in the heir of that function? */
static bool has_same_site(const Result *result, const NearMiss *miss)
{
    bool is_above_change = miss->report->site < miss->in_report.start;
    if (miss->drops_place && !is_above_change)
        return has_heir(result, miss);
    return !miss_adds_site(miss) || miss->drops_jump;
}

/* The caller's code was read, and has no call of the frame above without inlined ones between. */
static bool shows_no_plain_call(const Result *result, unsigned caller)
{
    const FrameLink *link = caller < result->rule->depth ? frame_link(result, caller) : NULL;
    return link && (link->inlined_between || (link->calls && link->link == LINK_UNSURE));
}

/* History has seen a function of the rule's go, and no other take its place. */
static bool has_left_no_heir(const Result *result, const NearMiss *miss)
{
    for (unsigned i = miss->in_rule.start; i < miss->in_rule.end && miss_adds_site(miss); i++) {
        const HistoryAnswer *history = history_of_frame(result, i);
        if (history->fate == FATE_REMOVED && !history->lookalike)
            return true;
    }
    return false;
}

/* A rule that one log did not use has not changed: its own stack must be no more. */
HideGround ground_for_miss(const Result *result, const NearMiss *miss, bool has_rival)
{
    bool is_idle = !is_in_use(result->facts) && !has_rival;
    bool has_changed = is_idle && rule_is_dead(result);
    bool is_same = false;
    if (miss->is_faint || has_second_reading(result, miss) ||
        miss_may_be_other_call(result, miss) || has_left_no_heir(result, miss))
        return HIDE_NONE;
    if (adds_only_inlined_system_calls(miss) && !is_in_use(result->facts) &&
        shows_no_plain_call(result, miss->in_rule.end))
        return HIDE_SAME_SITE;
    switch (miss->kind) {
    case MISS_LEAK_KIND:
        is_same = miss->is_only_call && !miss_is_graver_leak(miss);
        break;
    case MISS_SPELLING:
        if (miss->is_name_alike)
            return HIDE_RESPELLED;
        if (shows_same_function(miss))
            is_same = is_idle;
        else
            is_same = has_changed && frame_is_gone(result, miss->in_rule.start) &&
                      may_be_changed_signature(miss);
        break;
    case MISS_RENAMED:
    case MISS_ALLOCATOR:
    case MISS_FRAME_ADDED:
    case MISS_FRAME_GONE:
        is_same = has_changed && has_same_site(result, miss);
        break;
    default:
        break;
    }
    return is_same ? HIDE_LOGGED : HIDE_NONE;
}
