/* Fills the gaps of a Reason's sentence. */
#include "wording.h"

#include <string.h>

enum {
    LISTED = 3
};

/* What the pattern's author had in mind, where its form tells. */
static const char *what_is_named(const Lookup *lookup)
{
    const char *text = lookup->pattern.text;
    if ((lookup->sees & SEES_MODULE) && strstr(text, ".so"))
        return "library";
    if ((lookup->sees & SEES_SOURCE) && name_is_source_file(text))
        return "source file";
    bool is_function = (lookup->sees & SEES_FUNCTION) && lookup->surroundings->family &&
                       !g_str_has_prefix(text, "lib");
    return is_function ? "function" : sees_description(lookup->sees);
}

static char *pattern_as_written(const Finding *finding)
{
    const Frame *frame = finding->frame;
    return frame->is_widened ? rule_file_slice(finding->file, frame->span)
                             : g_strdup(frame->pattern);
}

char *source_place_text(const SourceAnswer *source)
{
    GString *out = g_string_new(source->place.path);
    if (source->place.line)
        g_string_append_printf(out, ":%u", source->place.line);
    if (source->condition)
        g_string_append_printf(out, ", under %s", source->condition);
    if (source->name && !source->is_defined)
        g_string_append(out, " (a use, not a definition)");
    return g_string_free(out, false);
}

static char *commit_text(const Commit *commit)
{
    return commit->id ? g_strdup_printf("commit %s (%s, \"%s\")", commit->id, commit->date,
                                        commit->subject)
                      : g_strdup("an uncommitted change");
}

static char *calls_text(const Calls *calls)
{
    enum {
        LISTED_CALLEES = 8
    };
    g_autoptr(GPtrArray) callees = calls_shown(calls);
    for (unsigned i = callees->len; i-- > 0;) {
        callees->pdata[i] = (char *)((Callee *)callees->pdata[i])->name;
        if (g_str_has_suffix(callees->pdata[i], ".cold"))
            g_ptr_array_remove_index(callees, i);
    }
    if (callees->len == 0 && !calls->hides_callee)
        return g_strdup(calls->doubt
                            ? "calls nothing by name"
                            : "makes no call; a function that ends in a jump has no frame");
    g_autofree char *list = words_listed(callees, LISTED_CALLEES, callees->len);
    return g_strconcat("calls only ", list, callees->len > 0 && calls->hides_callee ? ", and " : "",
                       calls->hides_callee ? "code that has no name" : "",
                       calls->doubt ? ", apart from calls through pointers" : "", NULL);
}

static char *chain_text(const GPtrArray *names)
{
    GString *out = g_string_new(NULL);
    for (unsigned i = 0; i < names->len; i++)
        g_string_append_printf(out, "%s%s", i > 0 ? " -> " : "", (char *)names->pdata[i]);
    return g_string_free(out, false);
}

static char *example_text(const Answer *answer)
{
    HitKind kind = HIT_FUNCTION;
    const Hit *hit = answer_example(answer, &kind);
    return hit_description(hit, kind);
}

/* Empty, if the few matches that a report lists are all old. */
static char *new_match_text(const Facts *facts)
{
    g_autoptr(GPtrArray) matches = rule_matches(facts);
    FOR_EACH (char, each, matches)
        if (!g_ptr_array_find_with_equal_func(facts->earlier->matches, each, g_str_equal, NULL))
            return g_strdup_printf("it now matches %s", each);
    return g_strdup("");
}

static char *report_text(const LoggedReport *report)
{
    g_autofree char *words = report_in_words(report), *place = report_place(report);
    return g_strdup_printf("%s (%s)", place, words);
}

static char *way_to_give(const Dialect *dialect)
{
    if (dialect->options_variable)
        return g_strdup_printf("name it with suppressions= in %s", dialect->options_variable);
    if (dialect->is_compile_time)
        return g_strdup("give it to the compiler with -fsanitize-ignorelist=");
    return g_strdup_printf("give it to %s with --suppressions=", dialect->title);
}

static char *no_match_text(const Finding *finding)
{
    g_autofree char *pattern = pattern_as_written(finding);
    return g_strdup_printf("no %s matches '%s'", what_is_named(finding->lookup), pattern);
}

/* Braces that are no gap stand for themselves. */
static char *fill_gap(const Finding *finding, const Reason *reason, const char *gap)
{
#define GAP(name, text)                      \
    if (g_str_has_prefix(gap, "{" name "}")) \
    return (text)
    GAP("name", g_strdup(reason->name));
    GAP("other", g_strdup(reason->other));
    GAP("count", g_strdup_printf("%" G_GUINT64_FORMAT, reason->count));
    GAP("s", g_strdup(plural(reason->count)));
    GAP("object", g_strdup(reason->object->name));
    GAP("path", g_strdup(reason->object->real_path));
    GAP("names", words_listed(reason->names, LISTED, (unsigned)reason->count));
    GAP("chain", chain_text(reason->names));
    GAP("hits", group_description(reason->hits, LISTED));
    GAP("quoted", finding_message(reason->quoted));
    GAP("quoted cause",
        reason_text(reason->quoted, &reason->quoted->cause) ?: finding_message(reason->quoted));
    GAP("source", source_place_text(reason->source));
    GAP("commit", commit_text(reason->commit));
    GAP("report", report_text(reason->report));
    GAP("frame", frame_in_words(reason->frame));
    GAP("share", share_in_words(reason->share));
    GAP("calls", calls_text(reason->calls));
    GAP("example", example_text(reason->answer));
    GAP("earlier matches",
        g_strdup_printf("%" G_GINT64_FORMAT " in %s", reason->facts->earlier->match_count,
                        reason->facts->earlier->report));
    GAP("new match", new_match_text(reason->facts));
    GAP("tool", g_strdup(tool_title(reason->fault->tool)));
    GAP("file's tool", g_strdup(tool_title(reason->fault->files_tool)));
    GAP("way to give", way_to_give(tool_dialect(reason->fault->files_tool)));
    GAP("pattern", pattern_as_written(finding));
    GAP("cause", reason_text(finding, &finding->cause));
    GAP("refusal", reason_text(finding, &finding->refusal));
    GAP("aside", reason_text(finding, &finding->aside));
    GAP("no match", no_match_text(finding));
#undef GAP
    return g_strndup(gap, strchr(gap, '}') + 1 - gap);
}

char *reason_text(const Finding *finding, const Reason *reason)
{
    const char *rest = reason->sentence;
    if (!rest)
        return NULL;
    GString *out = g_string_new(NULL);
    for (const char *gap; (gap = strchr(rest, '{')) && strchr(gap, '}');
         rest = strchr(gap, '}') + 1) {
        g_autofree char *filling = fill_gap(finding, reason, gap);
        g_string_append(g_string_append_len(out, rest, gap - rest), filling ?: "");
    }
    return g_string_free(g_string_append(out, rest), false);
}

char *finding_message(const Finding *finding)
{
    return reason_text(finding, &finding->reason);
}

GPtrArray *finding_notes(const Finding *finding)
{
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (Reason, reason, finding->notes) {
        g_autofree char *note = reason_text(finding, reason);
        if (*note)
            g_ptr_array_add(notes, g_steal_pointer(&note));
    }
    return notes;
}

char *hit_description(const Hit *hit, HitKind kind)
{
    enum {
        LONGEST_NAME = 160
    };
    if (kind == HIT_MODULE)
        return g_strdup(hit->name);
    g_autofree char *name = shortened(hit->name, LONGEST_NAME);
    return hit->object ? g_strdup_printf("%s in %s", name, hit->object->name)
                       : g_strdup_printf("%s (%s)", name, hit->detail);
}

char *group_description(const HitGroup *group, unsigned most)
{
    g_autoptr(GPtrArray) hits = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < MIN(group->examples->len, most); i++)
        g_ptr_array_add(hits,
                        hit_description(&g_array_index(group->examples, Hit, i), group->kind));
    bool holds_all = group->examples->len < MIN(most, group->count);
    return words_listed(hits, most, holds_all ? hits->len : group->count);
}
