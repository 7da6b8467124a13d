/*
 * One Valgrind rule for an old stack and a new. Its wildcards must take in nothing else, and where
 * that cannot be shown there is none: two exact rules side by side are always safe.
 */
#include "near_miss.h"

#include "audit/words.h"
#include "frame_pattern.h"

#include <string.h>

/* The pattern that covers two allocators of one family; NULL if they are of none. */
static const char *allocator_family(const Frame *old, const LogFrame *new)
{
    static const char *const families[][2] = {{"malloc calloc realloc", "*alloc"},
                                              {"_Znwm _Znam", "_Zn?m"}};
    for (size_t i = 0; i < G_N_ELEMENTS(families) && old->kind == FRAME_FUN && new->symbol; i++)
        if (words_hold(families[i][0], old->pattern) && words_hold(families[i][0], new->symbol))
            return families[i][1];
    return NULL;
}

/* A clone's or a library's line from the report may well cover the old name too. */
static bool append_respelt(GString *lines, const Logs *logs, const Frame *old, const LogFrame *new)
{
    if (old->kind == FRAME_OBJ) {
        g_autofree char *library = library_pattern(new, PATTERN_GLOB);
        g_string_append_printf(lines, "obj:%s\n", library ?: "");
        return library && pattern_covers((Pattern){PATTERN_GLOB, library}, frame_pattern(old));
    }
    g_autoptr(GString) line = g_string_new(NULL);
    if (old->kind != FRAME_FUN || !append_valgrind_line(line, logs, new) ||
        !g_str_has_prefix(line->str, "fun:"))
        return false;
    g_string_append(lines, line->str);
    return pattern_covers((Pattern){PATTERN_GLOB, g_strchomp(line->str) + strlen("fun:")},
                          frame_pattern(old));
}

/* A "..." or a `fun:*` would take in callers and sites that are yet to be written. */
static bool append_difference(GString *lines, const Logs *logs, const Rule *rule,
                              const NearMiss *miss)
{
    if (miss->in_rule.end - miss->in_rule.start != 1 ||
        miss->in_report.end - miss->in_report.start != 1)
        return false;
    const Frame *old = rule_frame(rule, miss->in_rule.start);
    const LogFrame *new = miss->report->frames[miss->in_report.start];
    if (miss->kind == MISS_SPELLING)
        return append_respelt(lines, logs, old, new);
    const char *family = miss->in_rule.start == 0 ? allocator_family(old, new) : NULL;
    g_string_append_printf(lines, "fun:%s\n", family ?: "");
    return family != NULL;
}

char *joint_pattern(const Logs *logs, const Rule *rule, const NearMiss *miss)
{
    if (!miss->pattern || miss->kind == MISS_UNLOADED || miss->kind == MISS_STRIPPED)
        return NULL;
    /* The exact pattern has the rule's lines, or respelt ones, around those that differ. */
    g_auto(GStrv) exact = g_strsplit(miss->pattern, "\n", -1);
    unsigned below = rule->depth - miss->in_rule.end, count = g_strv_length(exact) - 1;
    g_autoptr(GString) lines = g_string_new(NULL);
    for (unsigned i = 0; i <= rule->depth; i++) {
        if (i == miss->in_rule.start && !append_difference(lines, logs, rule, miss))
            return NULL;
        if (i == rule->depth || (i >= miss->in_rule.start && i < miss->in_rule.end))
            continue;
        g_autofree char *line = rule_file_slice(rule->file, rule_frame(rule, i)->line);
        if (strcmp(line,
                   exact[i < miss->in_rule.start ? i : count - below + i - miss->in_rule.end]) != 0)
            return NULL;
        g_string_append_printf(lines, "%s\n", line);
    }
    return g_string_free(g_steal_pointer(&lines), false);
}
