/* The logged reports that no rule covers, by cause, for the text and for the page. */
#include "logged.h"

enum {
    MOST_IN_TEXT = 20,  /* without --verbose */
    MOST_ON_PAGE = 500, /* each with its stack */
};

static const CauseShare *share_at(const Report *report, unsigned index)
{
    return &g_array_index(report->uncovered, CauseShare, index);
}

/* "30 reports with 2 causes". NULL if there are none. The caller frees. */
static char *totals(const Report *report)
{
    uint64_t count = 0;
    unsigned causes = report->uncovered ? report->uncovered->len : 0;
    for (unsigned i = 0; i < causes; i++)
        count += share_at(report, i)->count;
    return causes ? g_strdup_printf("%" G_GUINT64_FORMAT " report%s with %u cause%s", count,
                                    plural(count), causes, plural(causes))
                  : NULL;
}

/* What the list cannot leave unsaid about a report; may be NULL. */
static const char *remark(const LoggedReport *report)
{
    return !report->pattern || (report->gaps & GAP_UNSYMBOLIZED) ? report_obstacle(report) : NULL;
}

void uncovered_put_text(const Terminal *terminal, const Report *report, bool is_verbose)
{
    g_autofree char *total = totals(report);
    if (!total)
        return;
    terminal_put_labelled(terminal, INK_BOLD, "no rule covers", total);
    unsigned shown =
        is_verbose ? report->uncovered->len : MIN(report->uncovered->len, MOST_IN_TEXT);
    for (unsigned i = 0; i < shown; i++) {
        const LoggedReport *first = share_at(report, i)->first;
        g_autofree char *place = report_place(first), *words = share_in_words(share_at(report, i));
        fprintf(terminal->out, "  %s: %s\n", place, words);
        if (remark(first))
            fprintf(terminal->out, "    %s\n", remark(first));
    }
    if (shown < report->uncovered->len)
        fprintf(terminal->out, "  and %u more; --verbose lists them\n",
                report->uncovered->len - shown);
    fputc('\n', terminal->out);
}

void uncovered_put_html(FILE *out, const Report *report)
{
    g_autofree char *total = totals(report);
    if (!total)
        return;
    fprintf(out, "<h2>Reports that no rule covers</h2>\n<p class=\"dim\">%s</p>\n", total);
    for (unsigned i = 0; i < MIN(report->uncovered->len, MOST_ON_PAGE); i++) {
        const LoggedReport *first = share_at(report, i)->first;
        g_autofree char *place = report_place(first), *words = share_in_words(share_at(report, i)),
                        *stack = report_stack(first);
        fputs("<details class=\"report\"><summary>", out);
        put_markup(out, words);
        fputs("</summary><div><p class=\"dim\">The first is at <code>", out);
        put_markup(out, place);
        fputs(remark(first) ? "</code>; " : "</code>", out);
        put_markup(out, remark(first) ?: "");
        fputs("</p><pre>", out);
        put_markup(out, stack);
        fputs("</pre></div></details>\n", out);
    }
    if (report->uncovered->len > MOST_ON_PAGE)
        fprintf(out, "<p class=\"dim\">and %u more</p>\n", report->uncovered->len - MOST_ON_PAGE);
}
