/* The end of the text: the questions, and below them, in view, what failed and what to do. */
#include "formats.h"
#include "questions.h"

#define INDENT "   "
enum {
    MOST_ASKED_AT_ONCE = 50, /* without --verbose: more than anyone answers at a sitting */
};

/* Says once what the answers mean, if any question takes one. */
static void put_heading(const Terminal *terminal, const GPtrArray *questions)
{
    const AskedQuestion *first[REPLY_KINDS] = {NULL};
    FOR_EACH (const AskedQuestion, asked, questions)
        for (ReplyKind reply = 0; reply < REPLY_KINDS; reply++)
            if (!first[reply] && question_takes(asked->question.kind, reply))
                first[reply] = asked;
    if (!first[REPLY_ELSEWHERE] && !first[REPLY_RETIRED])
        return;
    terminal_put_labelled(
        terminal, INK_BOLD, "questions:",
        "add what is not here with --libs or --bin, or copy the answer into .suppaudit.conf");
    for (ReplyKind reply = 0; reply < REPLY_KINDS; reply++)
        if (first[reply])
            fprintf(terminal->out, INDENT "%-10s %s\n", reply_id(reply),
                    answer_meaning(first[reply], reply));
    fputc('\n', terminal->out);
}

/* One line, which a configuration can take as it stands. */
static void put_answers(const Terminal *terminal, const AskedQuestion *asked)
{
    g_autofree char *keep = question_answer(&asked->question, REPLY_ELSEWHERE);
    g_autofree char *remove = question_answer(&asked->question, REPLY_RETIRED);
    if (!keep && !remove)
        return;
    terminal_put(terminal, INK_GREEN, INDENT "%s", keep ?: remove);
    if (!keep)
        terminal_put(terminal, INK_PLAIN, "  # %s", answer_meaning(asked, REPLY_RETIRED));
    else if (remove)
        terminal_put(terminal, INK_PLAIN, "  # or: %s", remove);
    fputc('\n', terminal->out);
}

/* A question does not repeat a finding that stands above it. */
static void put_question(const Terminal *terminal, const AskedQuestion *asked, GHashTable *in_full)
{
    const Finding *quoted = question_quotes(asked);
    bool is_above = g_hash_table_contains(in_full, quoted);
    g_autofree char *said = is_above ? reason_text(quoted, &quoted->help) : NULL;
    g_autofree char *sentence = question_sentence(asked), *names = question_names(asked);
    g_autofree char *evidence = question_evidence(asked), *command = question_command(asked);
    g_autofree char *step = question_step(asked), *places = places_listed(asked->results);
    g_autofree char *where = g_strdup_printf("(%s)", places);
    terminal_put_labelled(terminal, INK_BOLD, sentence, where);
    if (names)
        terminal_put_labelled(terminal, INK_PLAIN, &INDENT[1], names);
    if (evidence && !is_above)
        terminal_put_labelled(terminal, INK_CYAN, INDENT "note:", evidence);
    if (strcmp(step, ADD_IT) != 0 && g_strcmp0(step, said) != 0)
        terminal_put_labelled(terminal, INK_GREEN, INDENT "help:", step);
    if (command)
        terminal_put_labelled(terminal, INK_PLAIN, &INDENT[1], command);
    put_answers(terminal, asked);
}

static void put_questions(const Terminal *terminal, const Report *report, GHashTable *in_full)
{
    g_autoptr(GPtrArray) questions = list_questions(report);
    if (questions->len == 0)
        return;
    put_heading(terminal, questions);
    unsigned shown = terminal->verbose ? questions->len : MIN(questions->len, MOST_ASKED_AT_ONCE);
    for (unsigned i = 0; i < shown; i++)
        put_question(terminal, questions->pdata[i], in_full);
    if (shown < questions->len)
        fprintf(terminal->out, "and %u more, which --verbose asks\n", questions->len - shown);
    fputc('\n', terminal->out);
}

void summary_put_text(const Terminal *terminal, const Report *report, FailOn fail_on,
                      GHashTable *in_full)
{
    put_questions(terminal, report, in_full);
    Tally tally = tally_report(report);
    g_autoptr(GPtrArray) failures = list_failures(report, fail_on);
    g_autofree char *rules = rules_sentence(&tally), *scope = scope_sentence(report->scope);
    g_autofree char *actions = actions_sentence(&tally);
    FOR_EACH (const char, failure, failures)
        terminal_put_labelled(terminal, INK_RED, "failed:", failure);
    terminal_put_labelled(terminal, INK_BOLD, "to do:", actions);
    terminal_put_labelled(terminal, INK_BOLD, rules, "");
    terminal_put_labelled(terminal, INK_PLAIN, scope, "");
}
