/* What the gate demands of each new rule, which has been audited as any rule is. */
#include "gate.h"

#include <string.h>

static const char REASON_OWN_FINDING[] = "in the new rule, {quoted}";
static const char REASON_CALLS_NOTHING[] = "'{name}' makes no call, so no leak's stack has it";
static const char REASON_NO_SITE[] =
    "it names no function, and would hide all such reports in the library, yours too";
static const char REASON_OWN_FILE[] =
    "it would hide every such report in '{name}', which is your own code, and new ones too; name "
    "the function that is at fault";
static const char REASON_FITS_TWO[] = "'{name}' would also match another function, {other}";
static const char REASON_FITS_OTHER_FILE[] = "'{name}' would also match another library, {path}";
static const char REASON_FITS_LONGER[] = "'{name}' would also match functions with longer names";
static const char REASON_FITS_OTHER_INSTANCE[] =
    "'{name}' is one instance of a generic function, and the new pattern may be for others";
static const char REASON_BOTH_HERE[] =
    "this build has the rule's own stack as well, so the new one is another fault here";

/* Does the change set a rule to work that did nothing here, or was not there? */
static bool wakes_rule(const Proposal *proposal)
{
    return !proposal->old || proposal_has(proposal, HIDE_ASKED) || cannot_match_here(proposal->old);
}

Reason new_rule_is_dead(const Proposal *proposal, const Result *rule)
{
    /* A file that the runtime refuses is the better for any rule that loads. */
    Verdict most =
        proposal->old && proposal->old->verdict == VERDICT_INVALID ? VERDICT_STALE : VERDICT_LIVE;
    const Finding *worst = NULL;
    FOR_EACH (const Finding, finding, rule->findings)
        if (finding->verdict > (worst ? worst->verdict : most) &&
            finding->hide != HIDE_NOTHING_NEW && finding->check != &check_incomplete_scope)
            worst = finding;
    if (worst)
        return REASON(REASON_OWN_FINDING, .quoted = worst);
    for (unsigned i = 0; i < rule->rule->depth && wakes_rule(proposal) && !rule->is_needed; i++)
        if (frame_link(rule, i)->makes_no_call)
            return REASON(REASON_CALLS_NOTHING, rule_frame(rule->rule, i)->pattern);
    return REASON(REASON_NONE);
}

Reason new_rule_is_gone(const Proposal *proposal G_GNUC_UNUSED, const Result *rule)
{
    return REASON(rule->change == CHANGE_REMOVE ? REASON_OWN_FINDING : REASON_NONE,
                  .quoted = rule->decisive);
}

Reason new_rule_is_rival(const Proposal *proposal, const Result *rule)
{
    bool are_both_live = proposal->old->verdict == VERDICT_LIVE && rule->verdict == VERDICT_LIVE;
    bool is_rival = are_both_live && facts_have_binaries(rule->facts) &&
                    !rule_covers(rule->rule, proposal->old->rule);
    return REASON(is_rival ? REASON_BOTH_HERE : REASON_NONE);
}

Reason new_rule_is_broad(const Proposal *proposal, const Result *rule)
{
    const Finding *now = result_finding(rule, &check_too_broad);
    const Finding *before = proposal->old ? result_finding(proposal->old, &check_too_broad) : NULL;
    bool is_no_worse = now && before && !proposal_has(proposal, HIDE_ASKED) &&
                       now->level <= (wakes_rule(proposal) ? LEVEL_NOTE : before->level);
    return REASON(now && !is_no_worse ? REASON_OWN_FINDING : REASON_NONE, .quoted = now);
}

static bool names_library(const Result *rule, unsigned index)
{
    const Frame *frame = rule_frame(rule->rule, index);
    const Answer *answer = frame_answer(rule, index);
    if (frame->kind != FRAME_PATTERN)
        return frame->kind == FRAME_OBJ;
    return strstr(frame->pattern, ".so") || (answer && answer_group(answer, HIT_MODULE, FIT_NAME) &&
                                             !answer_group(answer, HIT_FUNCTION, FIT_NAME));
}

static bool names_site(const Result *rule, unsigned index)
{
    const Frame *frame = rule_frame(rule->rule, index);
    const FrameResolution *resolved = resolved_frame(rule, index);
    /* Below a "...", main and its like stand under everything. */
    Role most_common = ROLE_WRAPPER;
    for (unsigned i = 0; i < index; i++)
        if (rule_frame(rule->rule, i)->kind == FRAME_ELLIPSIS)
            most_common = ROLE_DISPATCHER;
    return frame->kind != FRAME_ELLIPSIS && !names_library(rule, index) &&
           !pattern_matches_everything(frame_pattern(frame)) &&
           !(resolved->is_known && resolved->known.role <= most_common);
}

/* Faults may have come into a whole file of the project's while its rule was dead. */
static bool is_for_own_file(const Result *rule)
{
    const Frame *frame = rule_frame(rule->rule, 0);
    const Answer *answer = frame_answer(rule, 0);
    if (frame->kind != FRAME_PATTERN ||
        !(names_library(rule, 0) || name_is_source_file(frame->pattern)))
        return false;
    /* A short name has no one owner, as it is the end of other people's files' names too. */
    for (unsigned i = 0; answer && answer->objects && i < answer->objects->len; i++)
        if (scope_object(rule->facts->scope, answer->objects, i)->is_program)
            return true;
    return frame_facts(rule, 0)->owner.origin == ORIGIN_OWN;
}

Reason new_rule_lacks_site(const Proposal *proposal, const Result *rule)
{
    if (wakes_rule(proposal) && is_for_own_file(rule) && !rule_allows_one_module(rule->rule))
        return REASON(REASON_OWN_FILE, rule_frame(rule->rule, 0)->pattern);
    bool has_site = false, has_library = false;
    for (unsigned i = 0; i < rule->rule->depth; i++) {
        has_site |= names_site(rule, i);
        has_library |= names_library(rule, i);
    }
    /* The first hides no lost block, and the second only what the library does itself. */
    bool needs_none = (rule->rule->valgrind_tools && rule_is_leak(rule->rule) &&
                       rule->rule->leak_kinds == LEAK_REACHABLE) ||
                      rule_allows_one_module(rule->rule);
    /* A sanitizer's rule has one pattern, so a library's name is often all that its author had. */
    bool is_as_meant = proposal->hides == 1 << HIDE_SLIP && !rule_dialect(rule->rule)->has_blocks;
    bool lacks_site = has_library && !has_site && !needs_none && !is_as_meant;
    return REASON(lacks_site && wakes_rule(proposal) ? REASON_NO_SITE : REASON_NONE);
}

/* ---- A wider pattern must fit no second function or library ---- */

/* The link-time optimizer numbers the static functions of one name, which are no clones. */
static bool are_namesakes(const char *one, const char *other)
{
    const char *number = strstr(one, ".lto_priv."), *other_number = strstr(other, ".lto_priv.");
    return number && other_number && strcmp(number, other_number) != 0;
}

static bool is_same_function(const char *one, const char *other)
{
    NameRelation relation = names_relate(one, other);
    unsigned of_form = DIFFERS_IN_CLONE | DIFFERS_IN_VERSION | DIFFERS_IN_ABI_TAG |
                       DIFFERS_IN_MANGLING | DIFFERS_BY_ADDED_SCOPE | DIFFERS_BY_DROPPED_SCOPE;
    return relation.kind != NAMES_OTHER && !(relation.differences & ~of_form);
}

/* A function that the new pattern takes in, besides the one that the old is for; or NULL. */
static const char *find_second_function(Pattern old, const Answer *answer)
{
    const HitGroup *group = answer_group(answer, HIT_FUNCTION, FIT_NAME);
    if (!group)
        return NULL;
    const char *meant = group_first(group)->name;
    FOR_EACH (const Hit, hit, group->examples)
        if (pattern_matches(old, hit->name, NULL))
            meant = hit->name;
    FOR_EACH (const Hit, hit, group->examples) {
        const char *name = hit->name;
        if (!pattern_matches(old, name, NULL) &&
            (!is_same_function(meant, name) || are_namesakes(old.text, name)))
            return name;
    }
    return NULL;
}

/* The examples are few, but of a C function's name the longest match tells. */
static bool fits_longer_name(const Frame *frame, const Answer *answer)
{
    const char *name = frame->pattern + (*frame->pattern == '^');
    size_t length = strcspn(name, "*?$(:<.");
    return !name_is_mangled(name) && answer->longest_stem > length &&
           strcmp(name + length, frame->syntax == PATTERN_GLOB ? "*" : "") == 0;
}

/* An object that the new pattern takes in, besides those that the old one matches; or NULL. */
static const Object *find_second_object(const Scope *scope, const Answer *old, const Answer *answer)
{
    const HitGroup *group =
        old && old->count > 0 ? answer_group(answer, HIT_MODULE, FIT_NAME) : NULL;
    for (unsigned i = 0; group && group->objects && i < group->objects->len; i++)
        if (!answer_holds(old, scope_object(scope, group->objects, i)))
            return scope_object(scope, group->objects, i);
    return NULL;
}

Reason new_rule_fits_two(const Proposal *proposal, const Result *rule)
{
    const Rule *old_rule = proposal->old->rule;
    for (unsigned i = 0; i < rule->rule->depth && old_rule->depth == rule->rule->depth; i++) {
        const Frame *frame = rule_frame(rule->rule, i);
        Pattern old = frame_pattern(rule_frame(old_rule, i)), new = frame_pattern(frame);
        const Answer *answer = frame_answer(rule, i);
        const SourceAnswer *longer = rule->facts->frames[i].longer;
        if (longer && longer->is_defined && !pattern_covers(old, new))
            return REASON(REASON_FITS_TWO, frame->pattern, longer->name);
        if (!answer || !pattern_covers(new, old) || pattern_covers(old, new) ||
            caller_leaves_one(rule, i, new))
            continue;
        const Object *object =
            find_second_object(rule->facts->scope, frame_answer(proposal->old, i), answer);
        if (object)
            return REASON(REASON_FITS_OTHER_FILE, frame->pattern, .object = object);
        const char *second = find_second_function(old, answer);
        if (second || fits_longer_name(frame, answer))
            return REASON(second ? REASON_FITS_TWO : REASON_FITS_LONGER, frame->pattern, second);
    }
    return REASON(REASON_NONE);
}

/* ---- A name that says less than the old one must stand for no other function ---- */

/* Of the functions that are inlined under this bare name, one that is not `symbol`; or NULL. */
static const char *find_inlined_namesake(const char *symbol, const Answer *answer)
{
    const HitGroup *group = answer_group(answer, HIT_INLINED, FIT_NAME);
    FOR_EACH (const Hit, hit, group ? group->examples : NULL)
        if (hit->detail && name_is_mangled(hit->detail) && !is_same_function(symbol, hit->detail))
            return hit->detail;
    return NULL;
}

/* Only the hash tells the instances of fn park<T>, or of a method of Pool<T>, apart. */
static bool is_generic(const char *symbol, const SourceAnswer *source)
{
    return source_has_it(source) &&
           (source->is_generic || g_regex_match_simple("\\$LT\\$[A-Z]\\$", symbol, G_REGEX_RAW, 0));
}

Reason new_rule_has_namesake(const Proposal *proposal, const Result *rule)
{
    const Rule *old_rule = proposal->old->rule;
    for (unsigned i = 0; i < rule->rule->depth && old_rule->depth == rule->rule->depth; i++) {
        const char *old = rule_frame(old_rule, i)->pattern,
                   *new = rule_frame(rule->rule, i)->pattern;
        const Answer *answer = frame_answer(rule, i);
        if (!answer || answer->count == 0 || !name_is_mangled(old) || strcmp(old, new) == 0)
            continue;
        if (is_generic(old, proposal->old->facts->frames[i].hashed))
            return REASON(REASON_FITS_OTHER_INSTANCE, old);
        const char *namesake = strpbrk(old, "*?") ? NULL : find_inlined_namesake(old, answer);
        if (namesake)
            return REASON(REASON_FITS_TWO, new, namesake);
    }
    return REASON(REASON_NONE);
}
