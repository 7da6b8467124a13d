/* Reads back a place that a report has printed, for --why and --fix-only. */
#include "audit/report.h"

#include "audit/literals.h"
#include "audit/text_file.h"
#include "audit/words.h"

char *place_parse(const char *place, unsigned *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex_of("(?s)^(.+?):0*([1-9]\\d{0,8})(?::\\d+)?:?$"), place, 0, &match))
        return NULL;
    g_autofree char *number = g_match_info_fetch(match, 2);
    *line = (unsigned)g_ascii_strtoull(number, NULL, 10);
    return g_match_info_fetch(match, 1);
}

GPtrArray *rules_at_place(const GPtrArray *files, const char *place)
{
    GPtrArray *rules = g_ptr_array_new();
    unsigned line = 0;
    g_autofree char *path = place_parse(place, &line), *wanted = path ? path_resolved(path) : NULL;
    FOR_EACH (const RuleFile, file, files) {
        g_autofree char *resolved = path_resolved(file->path);
        if (g_strcmp0(resolved, wanted) != 0)
            continue;
        FOR_EACH (Rule, rule, file->rules)
            if (rule->span.line <= line && line <= rule_last_line(rule))
                g_ptr_array_add(rules, rule);
    }
    return rules;
}
