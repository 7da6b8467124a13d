/* --format html: one page, with no outside assets, for the person who reads the nightly result. */
#include "formats.h"

#include "audit/checks.h"
#include "html_assets.h"
#include "questions.h"

typedef struct {
    FILE *out;
    const Report *report;
    GHashTable *by_file; /* results_by_file() */
    GHashTable *anchors; /* from each Result to its index in the report */
    GHashTable *said;    /* texts that questions have in common, which stand only with the first */
} Page;

static void put_tag(FILE *out, const char *tone, const char *word)
{
    put_markup(out, "<span class=\"tag %s\">%s</span> ", tone, word);
}

/* A review takes the colour of the finding that calls for it. */
static void put_action(FILE *out, const Result *result)
{
    bool is_grave = result->decisive && result->decisive->level == LEVEL_ERROR;
    put_tag(out, is_grave ? "error" : action_id(result->action), action_id(result->action));
}

static unsigned anchor_of(const Page *page, const Result *result)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(page->anchors, result));
}

static void put_link_cell(const Page *page, const Result *result)
{
    put_markup(page->out, "<td><a href=\"#r%u\"><code>%s</code></a>", anchor_of(page, result),
               result->rule->name);
}

static void put_list(FILE *out, const GPtrArray *texts)
{
    if (texts->len == 0)
        return;
    fputs("<ul class=\"dim\">", out);
    FOR_EACH (const char, text, texts)
        put_markup(out, "<li>%s", text);
    fputs("</ul>\n", out);
}

static void put_finding(FILE *out, Listed listed)
{
    static const char *const acceptances[] = {[FINDING_NEW] = "",
                                              [FINDING_WAIVED] = " waived",
                                              [FINDING_IN_BASELINE] = " in the baseline"};
    const Finding *finding = listed.finding;
    const char *level = level_id(finding->level);
    g_autofree char *message = finding_message(finding), *table = finding_table(finding),
                    *help = listed_help(listed);
    g_autoptr(GPtrArray) notes = finding_notes(finding);
    put_markup(out, "<div class=\"finding %s\"><p><b>%s</b> ", level, level);
    if (!listed.result)
        put_markup(out, "<code>%s:%u</code> ", finding_path(finding), finding->span.line);
    put_markup(out, "%s <span class=\"dim\">[%s]%s</span></p>\n", message, finding->check->id,
               acceptances[finding->acceptance]);
    if (table)
        put_markup(out, "<pre>%s</pre>\n", table);
    put_list(out, notes);
    if (help)
        put_markup(out, "<p>To do: %s</p>\n", help);
    if (finding->suggestion && *finding->suggestion)
        put_markup(out, "<p>%s:</p><pre>%s</pre>\n",
                   finding->edits ? "Repair" : "Candidate, not applied", finding->suggestion);
    fputs("</div>\n", out);
}

/* The line that stands for a rule until it is opened, with what the filters read. */
static void put_rule_summary(const Page *page, const Result *result)
{
    FILE *out = page->out;
    bool is_urgent = false;
    g_autoptr(GString) checks = g_string_new(NULL);
    FOR_EACH (const Finding, finding, result->findings) {
        g_string_append_printf(checks, "%s%s", checks->len ? " " : "", finding->check->id);
        is_urgent |= finding->acceptance == FINDING_NEW && finding->level == LEVEL_ERROR;
    }
    put_markup(out,
               "<details class=\"rule\" id=\"r%u\" data-action=\"%s\" data-verdict=\"%s\" "
               "data-checks=\"%s\"%s><summary>",
               anchor_of(page, result), action_id(result->action), verdict_id(result->verdict),
               checks->str, is_urgent ? " open" : "");
    put_action(out, result);
    put_markup(out, "<code>%s</code> <span class=\"dim\">line %u, %s", result->rule->name,
               result->rule->span.line, verdict_id(result->verdict));
    uint64_t uses = result->facts->logs.uses;
    if (has_uses(result->facts))
        fprintf(out, ", %" G_GUINT64_FORMAT " use%s", uses, plural(uses));
    FOR_EACH (const Finding, finding, result->findings)
        if (finding == result_finding(result, finding->check))
            put_markup(out, " &middot; %s", finding->check->id);
    fputs("</span></summary>", out);
}

static void put_rule(const Page *page, const Result *result)
{
    FILE *out = page->out;
    put_rule_summary(page, result);
    fputs("<div>\n<pre>", out);
    g_autoptr(GArray) lines = rule_lines(result->rule);
    FOR_EACH (const Span, span, lines) {
        g_auto(Excerpt) excerpt = excerpt_new(result->rule->file, *span);
        fprintf(out, "<span class=\"dim\">%4u</span>  ", span->line);
        put_markup(out, "%s\n", excerpt.marked);
    }
    fputs("</pre>\n", out);
    FOR_EACH (const Finding, finding, result->findings)
        put_finding(out, (Listed){result, finding});
    g_autoptr(GPtrArray) evidence = rule_evidence(page->report, result->facts);
    fputs(evidence->len > 0 ? "<p>Evidence:</p>" : "", out);
    put_list(out, evidence);
    fputs("</div></details>\n", out);
}

static void put_task(const Page *page, const Result *result)
{
    g_autofree char *message = result->decisive ? finding_message(result->decisive) : NULL;
    g_autofree char *step = review_step(result);
    fputs("<tr><td>", page->out);
    put_action(page->out, result);
    put_link_cell(page, result);
    put_markup(page->out, "<td>%s<div class=\"dim\">%s</div>\n", message ?: "", step ?: "");
}

/* Errors first, and then a repair, a removal and a review. The sort is stable. */
static int compare_tasks(const void *left, const void *right)
{
    const Result *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(b->decisive->level == LEVEL_ERROR, a->decisive->level == LEVEL_ERROR)
               ?: COMPARE(a->action, b->action);
}

/* The rules of a question are listed with it instead. */
static void put_tasks(const Page *page)
{
    g_autoptr(GPtrArray) tasks = g_ptr_array_new();
    FOR_EACH (Result, result, page->report->results)
        if (result->decisive && result->question.kind == QUESTION_NONE)
            g_ptr_array_add(tasks, result);
    if (tasks->len == 0)
        return;
    g_ptr_array_sort(tasks, compare_tasks);
    fputs("<h2>To do</h2>\n<table id=\"tasks\">\n", page->out);
    FOR_EACH (const Result, result, tasks)
        put_task(page, result);
    fputs("</table>\n", page->out);
}

static bool is_news(const Page *page, const char *text)
{
    return g_hash_table_add(page->said, g_strdup(text));
}

static void put_answers(const Page *page, const AskedQuestion *asked)
{
    static const char where[] = "or put one of these lines in .suppaudit.conf:";
    for (ReplyKind reply = 0; reply < REPLY_KINDS; reply++) {
        g_autofree char *line = question_answer(&asked->question, reply);
        if (!line)
            continue;
        if (is_news(page, where))
            put_markup(page->out, "%s<br>", where);
        put_markup(page->out, "<code class=\"answer\">%s</code> ", line);
        if (is_news(page, answer_meaning(asked, reply)))
            put_markup(page->out, "<span class=\"dim\">%s</span><br>",
                       answer_meaning(asked, reply));
    }
}

static void put_question(const Page *page, const AskedQuestion *asked)
{
    FILE *out = page->out;
    g_autofree char *sentence = question_sentence(asked), *names = question_names(asked),
                    *evidence = question_evidence(asked), *step = question_step(asked),
                    *command = question_command(asked);
    put_markup(out,
               "<div class=\"question\"><details><summary><b>%s</b> "
               "<span class=\"dim\">%s</span></summary><table>\n",
               sentence, names ?: "");
    FOR_EACH (const Result, result, asked->results)
        put_task(page, result);
    fputs("</table></details>", out);
    if (evidence)
        put_markup(out, "<p class=\"dim\">%s</p>\n", evidence);
    if (is_news(page, step) || command)
        put_markup(out, "<p>%s</p>\n", step);
    if (command)
        put_markup(out, "<pre>%s</pre>\n", command);
    fputs("<p>", out);
    put_answers(page, asked);
    fputs("</p></div>\n", out);
}

static void put_files(const Page *page)
{
    FILE *out = page->out;
    unsigned index = 0;
    fputs("<h2>Files</h2>\n<table>\n", out);
    FOR_EACH (const RuleFile, file, page->report->files) {
        Tally tally = tally_results(g_hash_table_lookup(page->by_file, file));
        put_markup(out, "<tr><td><a href=\"#f%u\"><code>%s</code></a><td><div class=\"bar\">",
                   index++, file->path);
        for (unsigned i = 0; i < VERDICT_COUNT; i++) {
            const char *id = verdict_id(verdicts_as_shown[i]);
            unsigned count = tally.verdicts[verdicts_as_shown[i]];
            if (count > 0)
                put_markup(out, "<span class=\"%s\" style=\"flex:%u\" title=\"%u %s\"></span>", id,
                           count, count, id);
        }
        g_autofree char *sentence = rules_sentence(&tally);
        put_markup(out, "</div><td class=\"dim\">%s\n", sentence);
    }
    fputs("</table>\n", out);
}

static void put_changes(const Page *page)
{
    FILE *out = page->out;
    unsigned changes = 0, added = 0;
    fputs("<h2>Since the last report</h2>\n<table id=\"changes\">\n", out);
    FOR_EACH (const Result, result, page->report->results) {
        const char *now = verdict_id(result->verdict);
        const Finding *finding =
            result_finding(result, &check_regressed) ?: result_finding(result, &check_broadened);
        const StoredRule *earlier = result->facts->earlier;
        added += !earlier;
        if (!earlier || (!finding && earlier->verdict == result->verdict))
            continue;
        changes++;
        fputs("<tr>", out);
        put_link_cell(page, result);
        fputs("<td style=\"white-space:nowrap\">", out);
        put_tag(out, verdict_id(earlier->verdict), verdict_id(earlier->verdict));
        fputs("&rarr; ", out);
        put_tag(out, now, finding && finding->check == &check_broadened ? "broader" : now);
        g_autoptr(GPtrArray) notes = finding ? finding_notes(finding) : NULL;
        put_markup(out, "<td class=\"dim\">%s\n", notes && notes->len ? (char *)*notes->pdata : "");
    }
    fputs(changes > 0 ? "</table>\n" : "</table>\n<p>No rule has changed its verdict.</p>\n", out);
    if (added > 0)
        put_markup(out, "<p class=\"dim\">The last report lacks %u rule%s.</p>\n", added,
                   plural(added));
}

static void put_filters(FILE *out, const Report *report)
{
    CheckSet found = 0;
    FOR_EACH (const Result, result, report->results)
        FOR_EACH (const Finding, finding, result->findings)
            found |= check_bit(finding->check);
    fputs("<form id=\"filters\" hidden><label>Action <select name=\"task\"><option value=\"\">any",
          out);
    for (unsigned i = 0; i < ACTION_COUNT; i++)
        put_markup(out, "<option>%s", action_id(actions_as_shown[i]));
    fputs("</select></label><label>Verdict <select name=\"verdict\"><option value=\"\">any", out);
    for (unsigned i = 0; i < VERDICT_COUNT; i++)
        put_markup(out, "<option>%s", verdict_id(verdicts_as_shown[i]));
    fputs("</select></label><label>Check <select name=\"check\"><option value=\"\">any", out);
    for (const Check *const *check = all_checks; *check; check++)
        if (found & check_bit(*check))
            put_markup(out, "<option>%s", (*check)->id);
    fputs("</select></label><label>Text <input name=\"text\" type=\"search\"></label>"
          "<output name=\"shown\" class=\"dim\"></output></form>\n",
          out);
}

static void put_rules(const Page *page)
{
    unsigned index = 0;
    fputs("<h2>Rules</h2>\n", page->out);
    put_filters(page->out, page->report);
    FOR_EACH (const RuleFile, file, page->report->files) {
        put_markup(page->out, "<section id=\"f%u\"><h3>%s</h3>\n", index++, file->path);
        const GPtrArray *results = g_hash_table_lookup(page->by_file, file);
        FOR_EACH (const Result, result, results)
            put_rule(page, result);
        fputs("</section>\n", page->out);
    }
}

static void put_summary(FILE *out, const Report *report, FailOn fail_on)
{
    Tally tally = tally_report(report);
    g_autofree char *rules = rules_sentence(&tally), *actions = actions_sentence(&tally),
                    *scope = scope_sentence(report->scope);
    g_autoptr(GPtrArray) failures = list_failures(report, fail_on);
    fputs("<h1>Suppression audit</h1>\n<p>", out);
    put_tag(out, failures->len ? "error" : "live", failures->len ? "failed" : "passed");
    put_markup(out, "<b>To do: %s</b></p>\n", actions);
    FOR_EACH (const char, failure, failures)
        put_markup(out, "<p class=\"finding error\"><b>Failed:</b> %s</p>\n", failure);
    put_markup(out, "<p>%s</p>\n<p class=\"dim\">", rules);
    for (int level = LEVEL_ERROR; level >= LEVEL_NOTE; level--)
        put_markup(out, "%u %s%s%s", tally.levels[level], level_id((Level)level),
                   plural(tally.levels[level]), level > LEVEL_NOTE ? ", " : "; ");
    put_markup(out, "%s</p>\n", scope);
    for (unsigned i = 0; i < VERDICT_COUNT; i++) {
        Verdict verdict = verdicts_as_shown[i];
        if (tally.verdicts[verdict] > 0)
            put_markup(out, "<p class=\"dim\"><span class=\"tag %s\">%s</span> %s</p>\n",
                       verdict_id(verdict), verdict_id(verdict), verdict_meanings[verdict]);
    }
}

static void put_other_findings(FILE *out, const Report *report)
{
    unsigned count = 0;
    FOR_EACH (const Finding, finding, report->findings) {
        if (finding->check == &check_uncovered)
            continue;
        fputs(count++ == 0 ? "<h2>Scripts, waivers and baseline</h2>\n" : "", out);
        put_finding(out, (Listed){NULL, finding});
    }
}

void write_html(const Report *report, const ReportStyle *style, FILE *out)
{
    g_autoptr(GPtrArray) questions = list_questions(report);
    g_autoptr(GHashTable) by_file = results_by_file(report);
    g_autoptr(GHashTable) anchors = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) said = STRING_TABLE(NULL);
    FOR_EACH (Result, result, report->results)
        g_hash_table_insert(anchors, result, GUINT_TO_POINTER(g_hash_table_size(anchors)));
    Page page = {out, report, by_file, anchors, said};

    fputs(html_head, out);
    put_summary(out, report, style->fail_on);
    causes_put_html(out, report);
    fputs(questions->len > 0 ? "<h2>Questions</h2>\n" : "", out);
    FOR_EACH (const AskedQuestion, asked, questions)
        put_question(&page, asked);
    put_tasks(&page);
    put_files(&page);
    if (report->inputs & INPUT_SINCE)
        put_changes(&page);
    put_other_findings(out, report);
    jobs_put_html(out, report);
    put_rules(&page);
    fputs(html_foot, out);
}
