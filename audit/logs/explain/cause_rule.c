/* The patterns of a cause's reports as the text of rules. */
#include "audit/logs.h"

#include "audit/names.h"

/* Whatever a log put into it, it stays one line of the rule. */
static void append_line(GString *text, const char *line)
{
    g_string_append(text, "   ");
    for (const char *at = line; *at; at++)
        g_string_append_c(text, g_ascii_isprint(*at) ? *at : '?');
    g_string_append_c(text, '\n');
}

static void append_rule(GString *text, const LoggedReport *report, unsigned leak_kinds,
                        const char *name)
{
    if (!tool_dialect(report->tool)->has_blocks) {
        g_string_append_printf(text, "%s:%s\n", report->rule_type, report->pattern);
        return;
    }
    g_autofree char *kind =
        g_strconcat(valgrind_tool_name(report->valgrind_tool), ":", report->rule_type, NULL);
    g_string_append(text, "{\n");
    append_line(text, name);
    append_line(text, kind);
    if (report->extra)
        append_line(text, report->extra);
    if (leak_kinds)
        g_string_append_printf(text, "   match-leak-kinds: %s\n", leak_kinds_text(leak_kinds));
    g_auto(GStrv) lines = g_strsplit(report->pattern, "\n", -1);
    for (char **line = lines; *line && **line; line++)
        append_line(text, *line);
    g_string_append(text, "}\n");
}

char *cause_rule(const CauseShare *share, const char *name)
{
    g_autoptr(GHashTable) kinds = g_hash_table_new(NULL, NULL); /* by pattern */
    g_autoptr(GPtrArray) firsts = g_ptr_array_new();
    FOR_EACH (const LoggedReport, report, share->reports) {
        unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(kinds, report->pattern));
        if (report->pattern && g_hash_table_insert(kinds, (void *)report->pattern,
                                                   GUINT_TO_POINTER(known | report->leak_kind)))
            g_ptr_array_add(firsts, (void *)report);
    }
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < firsts->len; i++) {
        const LoggedReport *report = firsts->pdata[i];
        unsigned logged = GPOINTER_TO_UINT(g_hash_table_lookup(kinds, report->pattern));
        g_autofree char *own = i > 0 ? g_strdup_printf("%s (%u)", name, i + 1) : g_strdup(name);
        append_rule(text, report, leak_kinds_in_any_run(logged) & share->leak_kinds, own);
    }
    return g_string_free(text, false);
}

const LogFrame *report_landmark(const LoggedReport *report)
{
    for (unsigned i = report->site; i < report->depth; i++)
        if (log_frame_name(report->frames[i]))
            return report->frames[i];
    return NULL;
}

/* Without its parameters, its template's arguments and a clone's suffix. The caller frees. */
static char *plain_name(const LogFrame *frame)
{
    const char *shown = frame->lost_name ?: log_frame_name(frame) ?: "";
    g_auto(ParsedName) name = name_parse(shown);
    const char *text = *name.qualified ? name.qualified : shown;
    GString *plain = g_string_new(*text ? text : "unnamed code");
    g_string_replace(plain, "<*", "", 0);
    return g_string_free(g_string_truncate(plain, LONGEST_STEM), false);
}

char *cause_name(const CauseShare *share)
{
    const LoggedReport *report = share->first;
    const Cause *cause = report->cause;
    const LogFrame *site = cause->site ?: &(LogFrame){0};
    const LogFrame *landmark = log_frame_name(site) ? site : report_landmark(report) ?: site;
    const char *file = cause->keeper ?: log_frame_library(site);
    g_autofree char *library = file ? library_stem(file) : NULL, *function = plain_name(landmark);
    g_autoptr(GString) name = g_string_new(library);
    g_string_append(name, library ? ": " : "");
    if (cause->keeper)
        g_string_append(name, "still-reachable state");
    else
        g_string_append_printf(name, "%s %s %s", report->leak_kind ? "leak" : report->title,
                               landmark != site ? "under" : "in",
                               site == report->global && site->source ? site->source : function);
    for (char *at = name->str; *at; at++)
        *at = g_ascii_isprint(*at) ? *at : '?';
    /* Valgrind would take a name that begins so for a comment, or for the end of the rule. */
    if (!g_ascii_isalnum(*name->str))
        *name->str = '_';
    return g_strdup(g_strchomp(name->str));
}
