/* --why: all that is known of one rule. */
#include "diagnostic.h"
#include "questions.h"

void report_write_why(const Report *report, const Result *result, const ReportStyle *style,
                      FILE *out)
{
    Terminal terminal = {out, style->color, .verbose = true};
    diagnostic_put_verdict(&terminal, result);
    g_autoptr(GArray) lines = rule_lines(result->rule);
    FOR_EACH (const Span, span, lines) {
        diagnostic_put_line(&terminal, result->rule->file, *span);
        fputc('\n', out);
    }
    g_autofree char *verdict = g_strconcat(verdict_id(result->verdict), ":", NULL);
    terminal_put_labelled(&terminal, INK_BOLD, verdict, verdict_meanings[result->verdict]);
    g_autofree char *step = review_step(result);
    if (step)
        terminal_put_labelled(&terminal, INK_BOLD, "review:", step);
    g_autoptr(GPtrArray) questions = list_questions(report);
    g_autoptr(GHashTable) by_result = questions_by_result(questions);
    const AskedQuestion *asked = g_hash_table_lookup(by_result, result);
    for (ReplyKind reply = 0; asked && reply < REPLY_KINDS; reply++) {
        g_autofree char *line = question_answer(&asked->question, reply);
        if (line)
            terminal_put_labelled(&terminal, INK_BOLD, "or answer:", line);
    }

    g_autoptr(GPtrArray) evidence = rule_evidence(report, result->facts);
    if (evidence->len > 0) {
        fputc('\n', out);
        terminal_put_labelled(&terminal, INK_BOLD, "evidence:", "");
    }
    FOR_EACH (const char, line, evidence)
        terminal_put_labelled(&terminal, INK_PLAIN, " ", line);

    FOR_EACH (Finding, finding, result->findings) {
        if (is_shown_with_another((Listed){result, finding}))
            continue;
        fputc('\n', out);
        diagnostic_put(&terminal, (Listed){result, finding});
    }
    g_autofree char *scope = scope_sentence(report->scope);
    fputc('\n', out);
    terminal_put_labelled(&terminal, INK_PLAIN, scope, "");
}
