#include "formats.h"

enum {
    MOST_IN_TEXT = 20,  /* without --verbose; those past CAUSES_IN_FULL on a line each */
    MOST_WITH_RULE = 3, /* with more, --diff shows the rules better */
    MOST_ON_PAGE = 500, /* each with its stack */
};

/* CauseResult *. The caller frees the array. */
static GPtrArray *list_causes(const Report *report, bool with_accepted)
{
    GPtrArray *list = g_ptr_array_new();
    FOR_EACH (CauseResult, cause, report->causes)
        if (with_accepted || cause->finding->acceptance == FINDING_NEW)
            g_ptr_array_add(list, cause);
    return list;
}

/* "30 reports with 2 causes, 1 of them yours". NULL if there are none. The caller frees. */
static char *causes_sentence(const Report *report)
{
    g_autoptr(GPtrArray) causes = list_causes(report, false);
    if (causes->len == 0)
        return NULL;
    uint64_t reports = 0;
    unsigned own = 0;
    FOR_EACH (const CauseResult, cause, causes) {
        reports += cause->share->count;
        own += cause->share->first->cause->origin == ORIGIN_OWN;
    }
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%" G_GUINT64_FORMAT " report%s with %u cause%s", reports,
                    plural(reports), causes->len, plural(causes->len));
    if (own == causes->len)
        g_string_append(line, own == 1 ? ", which is yours" : ", all of them yours");
    else if (own > 0)
        g_string_append_printf(line, ", %u of them yours", own);
    return g_string_free(line, false);
}

static void put_headline(const Terminal *terminal, const CauseResult *cause)
{
    const Finding *finding = cause->finding;
    if (!cause->is_covered) {
        diagnostic_put_headline(terminal, (Listed){NULL, finding});
        return;
    }
    g_autofree char *message = finding_message(finding);
    terminal_put(terminal, INK_BOLD, "%s:%u:", finding->path, finding->span.line);
    terminal_put_labelled(terminal, INK_PLAIN, "", message);
}

void causes_put_text(const Terminal *terminal, const Report *report)
{
    bool verbose = terminal->verbose;
    g_autoptr(GPtrArray) causes = list_causes(report, verbose);
    g_autofree char *sentence = causes_sentence(report);
    if (sentence) {
        terminal_put_labelled(terminal, INK_BOLD, "the logs have", sentence);
        fputc('\n', terminal->out);
    }
    unsigned shown = verbose ? causes->len : MIN(causes->len, MOST_IN_TEXT);
    unsigned in_full = verbose ? shown : MIN(shown, CAUSES_IN_FULL);
    for (unsigned i = 0; i < shown; i++) {
        const CauseResult *cause = causes->pdata[i];
        put_headline(terminal, cause);
        if (i >= in_full)
            continue;
        diagnostic_put_advice(terminal, (Listed){NULL, cause->finding},
                              verbose || causes->len <= MOST_WITH_RULE);
        fputc('\n', terminal->out);
    }
    if (shown < causes->len)
        fprintf(terminal->out, "and %u more; --verbose lists them\n", causes->len - shown);
    fputs(shown > in_full ? "\n" : "", terminal->out);
}

static void put_cause_html(FILE *out, const CauseResult *cause)
{
    const Finding *finding = cause->finding;
    g_autofree char *message = finding_message(finding), *place = report_place(cause->share->first),
                    *help = reason_text(finding, &finding->help),
                    *stack = report_stack(cause->share->first);
    g_autoptr(GPtrArray) notes = finding_notes(finding);
    put_markup(out, "<details class=\"report\"><summary>%s<br><b>%s</b></summary>", message, help);
    put_markup(out, "<div><p class=\"dim\">The first is at <code>%s</code></p>", place);
    FOR_EACH (const char, note, notes)
        put_markup(out, "<p class=\"dim\">%s</p>", note);
    put_markup(out, "<pre>%s</pre>", stack);
    if (finding->suggestion)
        put_markup(out, "<pre>%s</pre>", finding->suggestion);
    fputs("</div></details>\n", out);
}

void causes_put_html(FILE *out, const Report *report)
{
    g_autoptr(GPtrArray) causes = list_causes(report, false);
    g_autofree char *sentence = causes_sentence(report);
    if (!sentence)
        return;
    put_markup(out, "<h2>What the logs report</h2>\n<p class=\"dim\">%s</p>\n", sentence);
    for (unsigned i = 0; i < MIN(causes->len, MOST_ON_PAGE); i++)
        put_cause_html(out, causes->pdata[i]);
    if (causes->len > MOST_ON_PAGE)
        put_markup(out, "<p class=\"dim\">and %u more</p>\n", causes->len - MOST_ON_PAGE);
}
