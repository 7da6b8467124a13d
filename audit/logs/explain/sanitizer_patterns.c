/* The narrowest rule of a sanitizer's that hides a report and outlasts a rebuild. */
#include "rule_patterns.h"

#include "audit/names.h"
#include "frame_pattern.h"

#include <string.h>

/* A pattern hides all that happens below the function, which must not be other people's code. */
static bool can_name(PatternFinder *finder, const LogFrame *frame)
{
    g_auto(ParsedName) name = name_parse(log_frame_name(frame) ?: "");
    Role role = ROLE_BOTTOM;
    return frame_has_lasting_name(frame) && (*name.word || name.is_operator) &&
           !frame->detail->is_bottom && frame->origin != ORIGIN_RUNTIME &&
           frame->origin != ORIGIN_SYSTEM && !frame->detail->is_wrapper &&
           !g_str_has_prefix(name.word, "_GLOBAL__") &&
           !known_function_role(name.word, &finder->logs->context.project, &role) &&
           (frame->origin == ORIGIN_OWN || !runs_callbacks(finder, frame));
}

static char *pattern_for_all_below(PatternFinder *finder, LoggedReport *report, unsigned position)
{
    if (may_lead_to_callbacks(finder, report_host(report, position)))
        report->risk = RISK_CALLBACKS;
    return function_pattern(report->frames[position]);
}

/*
 * Where the site has no name, the function of a library's that it was reached through will do; and
 * failing that, the site's library. No caller in the program will: it leads to much else.
 */
static char *stack_pattern(PatternFinder *finder, LoggedReport *report, unsigned site)
{
    if (can_name(finder, report->frames[site]))
        return pattern_for_all_below(finder, report, site);
    if (runs_callbacks(finder, report->frames[site])) {
        report->risk = RISK_CALLBACKS;
        return NULL;
    }
    unsigned own = first_own_position(report, site, report->depth);
    for (unsigned i = site + 1; i < own; i++)
        if (report->frames[i]->origin == ORIGIN_LIBRARY && can_name(finder, report->frames[i]))
            return pattern_for_all_below(finder, report, i);
    for (unsigned i = site; i < own; i++)
        if (report->frames[i]->origin == ORIGIN_LIBRARY && !report->frames[i]->detail->is_wrapper)
            return library_pattern(report->frames[i], PATTERN_SUBSTRING);
    return NULL;
}

/* The position below all the library's functions that could hand the project such a block too. */
static unsigned past_givers(const Logs *logs, const LoggedReport *report)
{
    unsigned past = report->site, own = first_own_position(report, past, report->depth);
    for (unsigned i = past; report_is_leak(report) && i + 1 < own; i++) {
        const LogFrame *frame = report->frames[i];
        if ((i == past && frame_gives_block(frame)) ||
            (g_hash_table_contains(logs->imports, frame->symbol ?: "") &&
             frame_may_give_block(frame)))
            past = i + 1;
    }
    return past;
}

/* A rule of UBSan's sees only the check's own frame, and its file. */
static char *check_pattern(const LoggedReport *report)
{
    char *pattern = report->depth > 0 ? function_pattern(report->frames[report->tested]) : NULL;
    const char *file = report->global ? report->global->source : NULL;
    if (pattern || !file)
        return pattern;
    return literal_pattern(strchr(file, '/') ? "/" : "^", path_base(file), "$");
}

/* TSan kills a process that unloads a library which such a rule names. */
static bool stays_loaded(const Scope *scope, const Object *library)
{
    FOR_EACH (const Object, object, scope->objects)
        if (g_ptr_array_find(object->needs, library, NULL))
            return true;
    return false;
}

/* A rule for a library in any frame would hide the races of all the code that its threads run. */
static char *race_pattern(PatternFinder *finder, LoggedReport *report)
{
    const LogFrame *site = report->frames[report->site];
    if (report->site == 0) {
        report->rule_type = "race_top";
        return frame_has_lasting_name(site) ? function_pattern(site)
                                            : library_pattern(site, PATTERN_SUBSTRING);
    }
    if (can_name(finder, site))
        return pattern_for_all_below(finder, report, report->site);
    if (!report_is_from_uninstrumented(report) ||
        !stays_loaded(finder->logs->context.scope, site->object))
        return NULL;
    report->rule_type = "called_from_lib";
    return library_pattern(site, PATTERN_SUBSTRING);
}

/* No rule can say whose memory it is that a library hands to memcpy and its like. */
static bool may_pass_on_own_memory(PatternFinder *finder, const LoggedReport *report)
{
    const LogFrame *site = report->frames[report->site];
    unsigned signature = report->rule_type == report->type ? site->detail->signature : 0;
    return !report_is_leak(report) && report->site > 0 && site->origin == ORIGIN_LIBRARY &&
           (!signature || (signature & TAKES_POINTER)) &&
           (passed_to_library(finder, site->object) & TAKES_POINTER);
}

char *sanitizer_pattern(PatternFinder *finder, LoggedReport *report)
{
    const char *type = report->type;
    if (strchr(type, ' '))
        return NULL;
    if (tool_dialect(report->tool)->reports_checks)
        return check_pattern(report);
    if (strcmp(type, "odr_violation") == 0)
        return report->global ? literal_pattern("^", report->global->function, "$") : NULL;
    /* One pattern cannot keep to the project's call, and would hide its other calls' faults. */
    if (report->site == report->depth || (report->doubt && report->fault == ORIGIN_UNKNOWN))
        return NULL;
    char *pattern = report_is_race(report)
                        ? race_pattern(finder, report)
                        : stack_pattern(finder, report, past_givers(finder->logs, report));
    if (pattern && *pattern == '/' && strcmp(type, "interceptor_via_fun") == 0)
        report->rule_type = "interceptor_via_lib";
    if (pattern && may_pass_on_own_memory(finder, report))
        report->risk = RISK_MEMORY;
    return pattern;
}
