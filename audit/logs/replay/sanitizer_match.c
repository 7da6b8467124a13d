#include "match.h"

#include "../read/frames.h"
#include "audit/names.h"
#include "audit/words.h"

#include <string.h>

static ReportMatch either(ReportMatch a, ReportMatch b)
{
    return MAX(a, b);
}

static ReportMatch match_text(Pattern pattern, const char *text)
{
    return match_if(text && pattern_matches(pattern, text, NULL));
}

static ReportMatch match_joined(Pattern pattern, const char *before, const char *text)
{
    g_autofree char *joined = g_strconcat(before, text, NULL);
    return match_text(pattern, joined);
}

bool pattern_may_name_module(const char *pattern)
{
    if (name_is_source_file(pattern) || strpbrk(pattern, ":(<"))
        return false;
    if (strchr(pattern, '/') || strstr(pattern, ".so"))
        return true;
    /* A word with an underscore, or a capital inside, is a function's. */
    const char *word = pattern + strspn(pattern, "*");
    return *word != '^' && (g_str_has_prefix(word, "lib") ||
                            !strpbrk(word + (*word != '\0'), "_ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
}

/* Reports may leave out the prefix that rules see, and it differs between versions. */
static ReportMatch match_function(Pattern pattern, const LogFrame *frame)
{
    const char *name = frame->function;
    if (!frame->is_interceptor || without_interceptor_prefix(name) != name)
        return match_text(pattern, name);
    ReportMatch usual = match_joined(pattern, interceptor_prefixes[0], name);
    return usual == match_joined(pattern, interceptor_prefixes[1], name) ? usual : MATCH_UNTOLD;
}

/* The run may have loaded the object from another directory, and by any of its names. */
static ReportMatch match_object(Pattern pattern, const LogFrame *frame)
{
    const Object *object = frame->object;
    unsigned matching = 0;
    FOR_EACH (const char, path, object->paths)
        matching += pattern_matches(pattern, path, NULL);
    bool matches_name = *pattern.text != '^' && match_joined(pattern, "/", object->name);
    if (frame->is_same_build && (matches_name || matching == object->paths->len))
        return MATCH_YES;
    bool is_by_other_path =
        strchr(pattern.text, '/') &&
        match_text((Pattern){pattern.syntax, path_base(pattern.text)}, object->name);
    return matches_name || matching > 0 || is_by_other_path ? MATCH_UNTOLD : MATCH_NO;
}

static ReportMatch match_module(Pattern pattern, const LogFrame *frame)
{
    if (frame->is_unmapped)
        return match_text(pattern, "<unknown module>") ? MATCH_UNTOLD : MATCH_NO;
    if (frame->module && strchr(frame->module, '/'))
        return match_text(pattern, frame->module);
    if (frame->module && *pattern.text != '^' && match_joined(pattern, "/", frame->module))
        return MATCH_YES;
    if (frame->object)
        return match_object(pattern, frame);
    /* Of a module that is shown by its base name, only the directory is left to match. */
    bool is_settled = frame->module && !strchr(pattern.text, '/');
    return !is_settled && pattern_may_name_module(pattern.text) ? MATCH_UNTOLD : MATCH_NO;
}

ReportMatch sanitizer_match_frame(Pattern pattern, unsigned sees, const LoggedReport *report,
                                  unsigned position)
{
    const LogFrame *frame = report->frames[position];
    ReportMatch match = sees & SEES_FUNCTION ? match_function(pattern, frame) : MATCH_NO;
    if (match != MATCH_YES && (sees & SEES_SOURCE))
        match = either(match, match_text(pattern, frame->source));
    if (match != MATCH_YES && (sees & SEES_MODULE))
        match = either(match, match_module(pattern, report_host(report, position)));
    return match;
}

static ReportMatch match_stacks(Pattern pattern, unsigned sees, const LoggedReport *report)
{
    ReportMatch match = report->gaps & GAP_CUT_LOG ? MATCH_UNTOLD : MATCH_NO;
    for (unsigned i = 0; i < report->frame_count && match != MATCH_YES; i++) {
        ReportMatch next = sanitizer_match_frame(pattern, sees, report, i);
        /* ASan looks these up a byte later than it prints them, where an inlined call has ended. */
        bool is_elusive =
            tool_dialect(report->tool)->looks_past_call && report->frames[i]->is_inlined;
        match = either(match, is_elusive ? MIN(next, MATCH_UNTOLD) : next);
    }
    return match;
}

/* TSan's rules that look at the top of each access, or at who called the interceptor there. */
static ReportMatch match_accesses(const Rule *rule, unsigned sees, const LoggedReport *report)
{
    Pattern pattern = frame_pattern(rule_frame(rule, 0));
    ReportMatch match = report->gaps & GAP_CUT_LOG ? MATCH_UNTOLD : MATCH_NO;
    const unsigned tops[] = {0, report->depth}, ends[] = {report->depth, report->frame_count};
    for (size_t i = 0; i < G_N_ELEMENTS(tops); i++) {
        bool sees_caller = rule_allows_one_module(rule);
        unsigned position = sees_caller ? past_runtime(report, tops[i]) : tops[i];
        if (position < ends[i] && (!sees_caller || report->frames[tops[i]]->is_interceptor))
            match = either(match, sanitizer_match_frame(pattern, sees, report, position));
    }
    return match;
}

static ReportMatch match_interceptor(Pattern pattern, const LoggedReport *report)
{
    for (unsigned i = 0; i < report->depth; i++)
        if (report->frames[i]->is_interceptor)
            return match_text(pattern, without_interceptor_prefix(report->frames[i]->function));
    return MATCH_UNTOLD;
}

/* Without print_stacktrace=1, UBSan shows neither the function nor the module. */
static ReportMatch match_check(Pattern pattern, unsigned sees, const LoggedReport *report)
{
    const LogFrame *place = report->global;
    ReportMatch match =
        place ? either(match_text(pattern, place->source), match_text(pattern, place->module))
              : MATCH_UNTOLD;
    /* From LLVM 23 on it is always the first frame, and a log does not tell the version. */
    if (report->tested > 0)
        match = either(match, MIN(sanitizer_match_frame(pattern, sees, report, 0), MATCH_UNTOLD));
    if (report->depth > 0)
        return either(match, sanitizer_match_frame(pattern, sees, report, report->tested));
    bool names_file = name_is_source_file(pattern.text) && !strchr(pattern.text, '/');
    return either(match, names_file ? MATCH_NO : MATCH_UNTOLD);
}

static ReportMatch match_global(Pattern pattern, const LogFrame *global)
{
    if (!global)
        return MATCH_NO;
    return either(match_text(pattern, global->function),
                  global->module ? match_module(pattern, global) : MATCH_NO);
}

/* The type that a report has, if the rule is tried on it. */
static const char *report_type_for(const Rule *rule)
{
    if (words_hold("race_top called_from_lib", rule->type))
        return "race";
    if (g_str_has_prefix(rule->type, "interceptor_"))
        return "interceptor_via_fun";
    if (strcmp(rule->type, "function-name-matches") == 0)
        return "call-stack-contains";
    return strcmp(rule->type, "vptr_check") == 0 ? "vptr" : rule->type;
}

static ReportMatch match_strings(const Rule *rule, const LoggedReport *report)
{
    Pattern pattern = frame_pattern(rule_frame(rule, 0));
    unsigned sees = frame_sees(rule, rule_frame(rule, 0));
    const LogFrame *global = report->global;
    if (sees & SEES_TYPE_NAME)
        return global && global->symbol ? match_text(pattern, global->symbol) : MATCH_UNTOLD;
    if (sees & SEES_ODR_NAME)
        return global ? match_text(pattern, global->function) : MATCH_UNTOLD;
    if (sees & SEES_INTERCEPTOR)
        return global ? match_text(pattern, global->function) : match_interceptor(pattern, report);
    if (sees & SEES_CHECK_FILE)
        return match_check(pattern, sees, report);
    if (!(sees & SEES_WHOLE_STACK))
        return match_accesses(rule, sees, report);
    return either(match_stacks(pattern, sees, report),
                  sees & SEES_GLOBAL ? match_global(pattern, global) : MATCH_NO);
}

bool sanitizer_rule_is_tried(const Rule *rule, const LoggedReport *report)
{
    return *rule->type && (strcmp(rule->type, report->type) == 0 ||
                           words_hold(report->type, report_type_for(rule)));
}

ReportMatch sanitizer_match_report(const Rule *rule, const LoggedReport *report)
{
    if (!sanitizer_rule_is_tried(rule, report))
        return MATCH_NO;
    /* Checks that share a message, and an access that may not be an interceptor's, leave doubt. */
    bool is_sure =
        !strchr(report->type, ' ') &&
        !(tool_dialect(report->tool)->needs_interceptor && (report->gaps & GAP_UNSYMBOLIZED) &&
          !report->global && report->frames[0]->origin != ORIGIN_RUNTIME);
    return MIN(match_strings(rule, report), is_sure ? MATCH_YES : MATCH_UNTOLD);
}
