/* A cause's pattern as the text of a rule. */
#include "../read/parser.h"

/* Whatever a log put into it, it stays one line of the rule. */
static void append_line(GString *text, const char *line)
{
    g_string_append(text, "   ");
    for (const char *at = line; *at; at++)
        g_string_append_c(text, g_ascii_isprint(*at) ? *at : '?');
    g_string_append_c(text, '\n');
}

char *cause_rule(const CauseShare *share, const char *name)
{
    const LoggedReport *report = share->first;
    const Cause *cause = report->cause;
    if (!tool_dialect(report->tool)->has_blocks)
        return g_strdup_printf("%s:%s\n", cause->type, cause->pattern);
    GString *text = g_string_new("{\n");
    g_autofree char *kind =
        g_strconcat(valgrind_tool_name(report->valgrind_tool), ":", cause->type, NULL);
    append_line(text, name);
    append_line(text, kind);
    if (report->extra)
        append_line(text, report->extra);
    if (share->leak_kinds)
        g_string_append_printf(text, "   match-leak-kinds: %s\n",
                               leak_kinds_text(share->leak_kinds));
    g_auto(GStrv) lines = g_strsplit(cause->pattern, "\n", -1);
    for (char **line = lines; *line && **line; line++)
        append_line(text, *line);
    return g_string_free(g_string_append(text, "}\n"), false);
}
