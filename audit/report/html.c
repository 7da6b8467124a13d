/* --format html: one page, with no outside assets, for the person who reads the nightly result. */
#include "jobs.h"
#include "logged.h"

#include "audit/checks.h"
#include "causes.h"
#include "html_assets.h"
#include "questions.h"

#include <string.h>

/* `before` and `after` are markup; `text` is anyone's. */
static void put(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    put_markup(out, text);
    fputs(after, out);
}

static void put_tag(FILE *out, const char *tone, const char *word)
{
    fprintf(out, "<span class=\"tag %s\">%s</span> ", tone, word);
}

/* A review takes the colour of the finding that calls for it. */
static void put_action(FILE *out, const Result *result)
{
    bool is_grave = result->decisive && result->decisive->level == LEVEL_ERROR;
    put_tag(out, is_grave ? "error" : action_id(result->action), action_id(result->action));
}

static void put_list(FILE *out, const GPtrArray *texts)
{
    for (unsigned i = 0; texts && i < texts->len; i++)
        put(out, i == 0 ? "<ul class=\"dim\"><li>" : "<li>", texts->pdata[i],
            i + 1 == texts->len ? "</ul>\n" : "");
}

static void put_finding(FILE *out, const Finding *finding, bool with_place)
{
    fprintf(out, "<div class=\"finding %s\"><p><b>%s</b> ", level_id(finding->level),
            level_id(finding->level));
    if (with_place) {
        put(out, "<code>", finding_path(finding), "");
        fprintf(out, ":%u</code> ", finding->span.line);
    }
    g_autofree char *message = finding_message(finding),
                    *help = reason_text(finding, &finding->help);
    g_autoptr(GPtrArray) notes = finding_notes(finding);
    put(out, "", message, " ");
    fprintf(out, "<span class=\"dim\">[%s]%s</span></p>\n", finding->check->id,
            finding->acceptance == FINDING_WAIVED ? " waived"
            : finding->acceptance                 ? " in the baseline"
                                                  : "");
    g_autofree char *table = finding_table(finding);
    if (table)
        put(out, "<pre>", table, "</pre>\n");
    put_list(out, notes);
    if (help)
        put(out, "<p>To do: ", help, "</p>\n");
    if (finding->suggestion && *finding->suggestion)
        put(out, finding->edits ? "<p>Repair:</p><pre>" : "<p>Candidate, not applied:</p><pre>",
            finding->suggestion, "</pre>\n");
    fputs("</div>\n", out);
}

static void put_source(FILE *out, const Rule *rule)
{
    g_autoptr(GArray) lines = rule_lines(rule);
    fputs("<pre>", out);
    FOR_EACH (const Span, span, lines) {
        g_auto(Excerpt) excerpt = excerpt_new(rule->file, *span);
        fprintf(out, "<span class=\"dim\">%4u</span>  ", span->line);
        put(out, "", excerpt.marked, "\n");
    }
    fputs("</pre>\n", out);
}

static void put_rule(FILE *out, const Report *report, const Result *result, unsigned index)
{
    const Finding *const *findings = (const Finding *const *)result->findings->pdata;
    bool is_urgent = false;
    fprintf(
        out,
        "<details class=\"rule\" id=\"r%u\" data-action=\"%s\" data-verdict=\"%s\" data-checks=\"",
        index, action_id(result->action), verdict_id(result->verdict));
    for (unsigned i = 0; i < result->findings->len; i++) {
        fprintf(out, "%s%s", i > 0 ? " " : "", findings[i]->check->id);
        is_urgent |= findings[i]->acceptance == FINDING_NEW && findings[i]->level == LEVEL_ERROR;
    }
    fprintf(out, "\"%s><summary>", is_urgent ? " open" : "");
    put_action(out, result);
    put(out, "<code>", result->rule->name, "</code> ");
    fprintf(out, "<span class=\"dim\">line %u, %s", result->rule->span.line,
            verdict_id(result->verdict));
    if (has_uses(result->facts))
        fprintf(out, ", %" G_GUINT64_FORMAT " use%s", result->facts->logs.uses,
                plural(result->facts->logs.uses));
    for (unsigned i = 0; i < result->findings->len; i++)
        if (findings[i] == result_finding(result, findings[i]->check))
            fprintf(out, " &middot; %s", findings[i]->check->id);
    fputs("</span></summary><div>\n", out);
    put_source(out, result->rule);
    for (unsigned i = 0; i < result->findings->len; i++)
        put_finding(out, findings[i], false);
    g_autoptr(GPtrArray) evidence = rule_evidence(report, result->facts);
    fputs(evidence->len > 0 ? "<p>Evidence:</p>" : "", out);
    put_list(out, evidence);
    fputs("</div></details>\n", out);
}

static void put_task(FILE *out, const Result *result, unsigned index)
{
    g_autofree char *message = result->decisive ? finding_message(result->decisive) : NULL;
    g_autofree char *step = review_step(result);
    fputs("<tr><td>", out);
    put_action(out, result);
    fprintf(out, "<td><a href=\"#r%u\">", index);
    put(out, "<code>", result->rule->name, "</code></a>");
    put(out, "<td>", message ?: "", "");
    put(out, "<div class=\"dim\">", step ?: "", "</div>\n");
}

/* Errors first. The rules of a question are listed with it. */
static void put_tasks(FILE *out, const Report *report)
{
    unsigned count = 0;
    for (unsigned pass = 0; pass < 2 * ACTION_COUNT; pass++) {
        for (unsigned i = 0; i < report->results->len; i++) {
            const Result *result = report->results->pdata[i];
            if (!result->decisive || result->question.kind != QUESTION_NONE ||
                result->action != actions_as_shown[pass % ACTION_COUNT] ||
                (result->decisive->level == LEVEL_ERROR) != (pass < ACTION_COUNT))
                continue;
            fputs(count++ == 0 ? "<h2>To do</h2>\n<table id=\"tasks\">\n" : "", out);
            put_task(out, result, i);
        }
    }
    fputs(count > 0 ? "</table>\n" : "", out);
}

/* `indexes` maps each Result to its index in the report. */
static void put_question(FILE *out, const AskedQuestion *asked, GHashTable *indexes,
                         GHashTable *said)
{
    g_autofree char *sentence = question_sentence(asked), *names = question_names(asked);
    g_autofree char *step = question_step(asked), *command = question_command(asked);
    put(out, "<div class=\"question\"><details><summary><b>", sentence, "</b> ");
    put(out, "<span class=\"dim\">", names ?: "", "</span></summary><table>\n");
    FOR_EACH (Result, result, asked->results)
        put_task(out, result, GPOINTER_TO_UINT(g_hash_table_lookup(indexes, result)));
    fputs("</table></details>", out);
    g_autofree char *evidence = question_evidence(asked);
    if (evidence)
        put(out, "<p class=\"dim\">", evidence, "</p>\n");
    if (is_news(said, step) || command)
        put(out, "<p>", step, "</p>\n");
    if (command)
        put(out, "<pre>", command, "</pre>\n");
    fputs("<p>", out);
    for (ReplyKind reply = 0; reply < REPLY_KINDS; reply++) {
        g_autofree char *line = question_answer(&asked->question, reply);
        if (line && is_news(said, WHERE_TO_ANSWER))
            put(out, "", WHERE_TO_ANSWER, "<br>");
        if (line)
            put(out, "<code class=\"answer\">", line, "</code> ");
        if (line && is_news(said, answer_meaning(asked, reply)))
            put(out, "<span class=\"dim\">", answer_meaning(asked, reply), "</span><br>");
    }
    fputs("</p></div>\n", out);
}

static void put_questions(FILE *out, const Report *report)
{
    g_autoptr(GPtrArray) questions = list_questions(report);
    g_autoptr(GHashTable) said = STRING_TABLE(NULL);
    g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < report->results->len; i++)
        g_hash_table_insert(indexes, report->results->pdata[i], GUINT_TO_POINTER(i));
    fputs(questions->len > 0 ? "<h2>Questions</h2>\n" : "", out);
    for (unsigned i = 0; i < questions->len; i++)
        put_question(out, questions->pdata[i], indexes, said);
}

static void put_files(FILE *out, const Report *report)
{
    fputs("<h2>Files</h2>\n<table>\n", out);
    for (unsigned i = 0, next = 0; i < report->files->len; i++) {
        const RuleFile *file = report->files->pdata[i];
        Tally tally = {0};
        for (unsigned n = 0; n < file->rules->len; n++)
            tally_add(&tally, report->results->pdata[next++]);
        fprintf(out, "<tr><td><a href=\"#f%u\">", i);
        put(out, "<code>", file->path, "</code></a><td><div class=\"bar\">");
        for (unsigned n = 0; n < VERDICT_COUNT; n++) {
            const char *id = verdict_id(verdicts_as_shown[n]);
            unsigned count = tally.verdicts[verdicts_as_shown[n]];
            if (count > 0)
                fprintf(out, "<span class=\"%s\" style=\"flex:%u\" title=\"%u %s\"></span>", id,
                        count, count, id);
        }
        g_autofree char *sentence = rules_sentence(&tally);
        put(out, "</div><td class=\"dim\">", sentence, "\n");
    }
    fputs("</table>\n", out);
}

static void put_changes(FILE *out, const Report *report)
{
    unsigned changes = 0, added = 0;
    fputs("<h2>Since the last report</h2>\n<table id=\"changes\">\n", out);
    for (unsigned i = 0; i < report->results->len; i++) {
        const Result *result = report->results->pdata[i];
        const char *now = verdict_id(result->verdict);
        const Finding *finding =
            result_finding(result, &check_regressed) ?: result_finding(result, &check_broadened);
        const StoredRule *earlier = result->facts->earlier;
        added += !earlier;
        if (!earlier || (!finding && earlier->verdict == result->verdict))
            continue;
        changes++;
        fprintf(out, "<tr><td><a href=\"#r%u\">", i);
        put(out, "<code>", result->rule->name, "</code></a><td style=\"white-space:nowrap\">");
        put_tag(out, verdict_id(earlier->verdict), verdict_id(earlier->verdict));
        fputs("&rarr; ", out);
        put_tag(out, now, finding && finding->check == &check_broadened ? "broader" : now);
        g_autoptr(GPtrArray) notes = finding ? finding_notes(finding) : NULL;
        put(out, "<td class=\"dim\">", notes && notes->len > 0 ? notes->pdata[0] : "", "\n");
    }
    fputs(changes > 0 ? "</table>\n" : "</table>\n<p>No rule has changed its verdict.</p>\n", out);
    if (added > 0)
        fprintf(out, "<p class=\"dim\">The last report lacks %u rule%s.</p>\n", added,
                plural(added));
}

static void put_filters(FILE *out, const Report *report)
{
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) list = list_findings(report, true);
    FOR_EACH (const Listed, listed, list)
        if (listed->result)
            g_hash_table_add(found, (void *)listed->finding->check);
    fputs("<form id=\"filters\" hidden><label>Action <select name=\"task\"><option value=\"\">any",
          out);
    for (unsigned i = 0; i < ACTION_COUNT; i++)
        fprintf(out, "<option>%s", action_id(actions_as_shown[i]));
    fputs("</select></label><label>Verdict <select name=\"verdict\"><option value=\"\">any", out);
    for (unsigned i = 0; i < VERDICT_COUNT; i++)
        fprintf(out, "<option>%s", verdict_id(verdicts_as_shown[i]));
    fputs("</select></label><label>Check <select name=\"check\"><option value=\"\">any", out);
    for (const Check *const *check = all_checks; *check; check++)
        if (g_hash_table_contains(found, *check))
            fprintf(out, "<option>%s", (*check)->id);
    fputs("</select></label><label>Text <input name=\"text\" type=\"search\"></label>"
          "<output name=\"shown\" class=\"dim\"></output></form>\n",
          out);
}

static void put_summary(FILE *out, const Report *report, const ReportStyle *style)
{
    Tally tally = tally_report(report);
    g_autofree char *rules = rules_sentence(&tally), *scope = scope_sentence(report->scope);
    bool fails = report_fails(report, style->fail_on);
    fputs("<h1>Suppression audit</h1>\n<p>", out);
    put_tag(out, fails ? "error" : "live", fails ? "failed" : "passed");
    g_autofree char *actions = actions_sentence(&tally);
    put(out, "<b>To do: ", actions, "</b></p>\n");
    g_autoptr(GPtrArray) failures = list_failures(report, style->fail_on);
    for (unsigned i = 0; i < failures->len; i++)
        put(out, "<p class=\"finding error\"><b>Failed:</b> ", failures->pdata[i], "</p>\n");
    put(out, "<p>", rules, "</p>\n");
    fprintf(out, "<p class=\"dim\">%u error%s, %u warning%s, %u note%s; ",
            tally.levels[LEVEL_ERROR], plural(tally.levels[LEVEL_ERROR]),
            tally.levels[LEVEL_WARNING], plural(tally.levels[LEVEL_WARNING]),
            tally.levels[LEVEL_NOTE], plural(tally.levels[LEVEL_NOTE]));
    put(out, "", scope, "</p>\n<p class=\"dim\">");
    static const char *const meanings[VERDICT_COUNT] = {[VERDICT_LIVE] = "can match",
                                                        [VERDICT_STALE] = "what it names is gone",
                                                        [VERDICT_DORMANT] = "may match elsewhere",
                                                        [VERDICT_UNKNOWN] = "cannot tell",
                                                        [VERDICT_INVALID] = "the file is refused"};
    for (unsigned i = 0; i < VERDICT_COUNT; i++) {
        put_tag(out, verdict_id(verdicts_as_shown[i]), verdict_id(verdicts_as_shown[i]));
        fprintf(out, "%s &nbsp; ", meanings[verdicts_as_shown[i]]);
    }
    fputs("</p>\n", out);
}

static void put_other_findings(FILE *out, const Report *report)
{
    unsigned count = 0;
    FOR_EACH (const Finding, finding, report->findings) {
        if (finding->check == &check_uncovered)
            continue;
        fputs(count++ == 0 ? "<h2>Scripts, waivers and baseline</h2>\n" : "", out);
        put_finding(out, finding, true);
    }
}

static void write_html(const Report *report, const ReportStyle *style, FILE *out)
{
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width\">\n<link rel=\"icon\" "
            "href=\"data:,\">\n"
            "<title>Suppression audit</title>\n<style>\n%s</style>\n",
            html_style);
    put_summary(out, report, style);
    causes_put_html(out, report);
    put_questions(out, report);
    put_tasks(out, report);
    put_files(out, report);
    if (report->inputs & INPUT_SINCE)
        put_changes(out, report);
    put_other_findings(out, report);

    jobs_put_html(out, report);
    fputs("<h2>Rules</h2>\n", out);
    put_filters(out, report);
    for (unsigned i = 0, next = 0; i < report->files->len; i++) {
        const RuleFile *file = report->files->pdata[i];
        fprintf(out, "<section id=\"f%u\">", i);
        put(out, "<h3>", file->path, "</h3>\n");
        for (unsigned n = 0; n < file->rules->len; n++, next++)
            put_rule(out, report, report->results->pdata[next], next);
        fputs("</section>\n", out);
    }
    fprintf(out, "<p class=\"dim\">suppaudit " VERSION "</p>\n<script>\n%s</script>\n</html>\n",
            html_script);
}

const Format format_html = {"html", write_html};
