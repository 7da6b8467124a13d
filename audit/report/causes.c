#include "causes.h"

#include "json_stream.h"
#include "logged.h"

enum {
    MOST_IN_TEXT = 20,  /* without --verbose; those past CAUSES_IN_FULL on a line each */
    MOST_WITH_RULE = 3, /* with more, --diff shows the rules better */
    MOST_ON_PAGE = 500, /* each with its stack */
};

static bool is_own(const CauseResult *cause)
{
    return cause->share->first->cause->origin == ORIGIN_OWN;
}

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
    uint64_t reports = 0;
    unsigned own = 0;
    FOR_EACH (const CauseResult, cause, causes) {
        reports += cause->share->count;
        own += is_own(cause);
    }
    if (causes->len == 0)
        return NULL;
    g_autofree char *whose = own == 0             ? g_strdup("")
                             : causes->len == 1   ? g_strdup(", which is yours")
                             : own == causes->len ? g_strdup(", all of them yours")
                                                  : g_strdup_printf(", %u of them yours", own);
    return g_strdup_printf("%" G_GUINT64_FORMAT " report%s with %u cause%s%s", reports,
                           plural(reports), causes->len, plural(causes->len), whose);
}

/* ---- Text ---- */

static void put_headline(const Terminal *terminal, const CauseResult *cause)
{
    const Finding *finding = cause->finding;
    if (!cause->is_covered) {
        diagnostic_put_headline(terminal, (Listed){NULL, finding});
        return;
    }
    g_autofree char *place = g_strdup_printf("%s:%u:", finding->path, finding->span.line);
    g_autofree char *message = finding_message(finding);
    terminal_put_labelled(terminal, INK_BOLD, place, message);
}

void causes_put_text(const Terminal *terminal, const Report *report, bool is_verbose)
{
    g_autoptr(GPtrArray) causes = list_causes(report, is_verbose);
    g_autofree char *sentence = causes_sentence(report);
    if (sentence) {
        terminal_put_labelled(terminal, INK_BOLD, "the logs have", sentence);
        fputc('\n', terminal->out);
    }
    unsigned shown = is_verbose ? causes->len : MIN(causes->len, MOST_IN_TEXT);
    unsigned in_full = is_verbose ? shown : MIN(shown, CAUSES_IN_FULL);
    for (unsigned i = 0; i < shown; i++) {
        const CauseResult *cause = causes->pdata[i];
        put_headline(terminal, cause);
        if (i >= in_full)
            continue;
        diagnostic_put_advice(terminal, (Listed){NULL, cause->finding},
                              is_verbose || causes->len <= MOST_WITH_RULE ? "rule:" : NULL);
        fputc('\n', terminal->out);
    }
    if (shown < causes->len)
        fprintf(terminal->out, "and %u more; --verbose lists them\n", causes->len - shown);
    fputs(shown > in_full ? "\n" : "", terminal->out);
}

/* ---- The page ---- */

static void put_element(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    put_markup(out, text);
    fputs(after, out);
}

static void put_cause(FILE *out, const CauseResult *cause)
{
    const Finding *finding = cause->finding;
    g_autofree char *words = finding_message(finding), *place = report_place(cause->share->first),
                    *help = reason_text(finding, &finding->help),
                    *stack = report_stack(cause->share->first);
    g_autoptr(GPtrArray) notes = finding_notes(finding);
    put_element(out, "<details class=\"report\"><summary>", words, "<br>");
    put_element(out, "<b>", help, "</b></summary><div>");
    put_element(out, "<p class=\"dim\">The first is at <code>", place, "</code></p>");
    FOR_EACH (const char, note, notes)
        put_element(out, "<p class=\"dim\">", note, "</p>");
    put_element(out, "<pre>", stack, "</pre>");
    if (finding->suggestion)
        put_element(out, "<pre>", finding->suggestion, "</pre>");
    fputs("</div></details>\n", out);
}

void causes_put_html(FILE *out, const Report *report)
{
    g_autoptr(GPtrArray) causes = list_causes(report, false);
    g_autofree char *sentence = causes_sentence(report);
    if (!sentence)
        return;
    put_element(out, "<h2>What the logs report</h2>\n<p class=\"dim\">", sentence, "</p>\n");
    for (unsigned i = 0; i < MIN(causes->len, MOST_ON_PAGE); i++)
        put_cause(out, causes->pdata[i]);
    if (causes->len > MOST_ON_PAGE)
        fprintf(out, "<p class=\"dim\">and %u more</p>\n", causes->len - MOST_ON_PAGE);
}

/* ---- JSON ---- */

static json_t *frame_json(const LogFrame *frame)
{
    return frame ? json_pack("{so so so so}", "function",
                             json_text(frame->lost_name ?: log_frame_name(frame)), "file",
                             json_text(frame->source), "line",
                             frame->line ? json_integer(frame->line) : json_null(), "object",
                             json_text(log_frame_library(frame)))
                 : json_null();
}

json_t *cause_json(const CauseResult *result)
{
    static const char *const remedies[] = {
        [REMEDY_MEND] = "mend",           [REMEDY_NEAR_RULE] = "mend-rule",
        [REMEDY_LOAD_RULE] = "load-rule", [REMEDY_OPTION] = "set-option",
        [REMEDY_ADD_RULE] = "add-rule",   [REMEDY_REVIEW] = "review"};
    const CauseShare *share = result->share;
    const LoggedReport *first = share->first;
    const Finding *finding = result->finding;
    g_autofree char *message = share_in_words(share), *help = reason_text(finding, &finding->help);
    /* clang-format off */
    return json_pack("{sb sb so so so so so sI sI sI so sI so ss so so}",
                     "own",           is_own(result),
                     "covered",       result->is_covered,
                     "tool",          json_text(tool_id(first->tool)),
                     "kind",          json_text(first->title),
                     "message",       json_text(message),
                     "site",          frame_json(first->cause->site),
                     "project_frame", frame_json(first->cause->own_frame),
                     "count",         (json_int_t)share->count,
                     "indirect",      (json_int_t)share->indirect,
                     "bytes",         (json_int_t)share->bytes,
                     "log",           json_text(first->log),
                     "line",          (json_int_t)first->log_line,
                     "test",          json_text(first->test),
                     "remedy",        remedies[result->remedy],
                     "help",          json_text(help),
                     "suggestion",    json_text(finding->suggestion));
    /* clang-format on */
}
