/* The summary that ends the text: what failed, what to do, the questions. */
#include "diagnostic.h"
#include "questions.h"

#include <string.h>

#define INDENT "   "
enum {
    FEW_QUESTIONS = 2,       /* they leave what stands above them in view */
    MOST_IN_FULL = 10,       /* the lesser questions have both their answers on one line */
    MOST_ASKED_AT_ONCE = 50, /* without --verbose: more than anyone answers at a sitting */
    LONGEST_HEADING = 160    /* with its rules on the same line */
};

static void put_answer(const Terminal *terminal, const AskedQuestion *asked, ReplyKind reply,
                       GHashTable *said)
{
    g_autofree char *line = question_answer(&asked->question, reply);
    if (!line)
        return;
    const char *meaning = answer_meaning(asked, reply);
    g_autofree char *comment =
        g_strconcat(reply == REPLY_RETIRED ? "    # " : "  # ", meaning, NULL);
    fputs(INDENT INDENT, terminal->out);
    terminal_put(terminal, INK_GREEN, line);
    terminal_put(terminal, INK_PLAIN, is_news(said, meaning) ? comment : "");
    fputc('\n', terminal->out);
}

static void put_answers(const Terminal *terminal, const AskedQuestion *asked, bool is_brief,
                        GHashTable *said)
{
    g_autofree char *keep = question_answer(&asked->question, REPLY_ELSEWHERE);
    g_autofree char *remove = question_answer(&asked->question, REPLY_RETIRED);
    if ((keep || remove) && is_news(said, WHERE_TO_ANSWER))
        terminal_put_labelled(terminal, INK_GREEN, INDENT "help:", WHERE_TO_ANSWER);
    if (is_brief && keep && remove) {
        g_autofree char *comment = g_strconcat(" # or: ", remove, NULL);
        fputs(INDENT INDENT, terminal->out);
        terminal_put_labelled(terminal, INK_GREEN, keep, comment);
        return;
    }
    for (ReplyKind reply = 0; reply < REPLY_KINDS; reply++)
        put_answer(terminal, asked, reply, said);
}

static void put_question(const Terminal *terminal, const AskedQuestion *asked, GHashTable *said)
{
    g_autofree char *sentence = question_sentence(asked), *rules = question_rules(asked);
    g_autofree char *heading = g_strconcat(sentence, ":", NULL);
    g_autofree char *evidence = question_evidence(asked), *command = question_command(asked);
    g_autofree char *step = question_step(asked);
    bool fits = strlen(heading) + strlen(rules) <= LONGEST_HEADING;
    terminal_put_labelled(terminal, INK_BOLD, heading, fits ? rules : "");
    if (!fits)
        terminal_put_labelled(terminal, INK_PLAIN, &INDENT[1], rules);
    if (evidence)
        terminal_put_labelled(terminal, INK_CYAN, INDENT "note:", evidence);
    if (is_news(said, step) || command)
        terminal_put_labelled(terminal, INK_GREEN, INDENT "help:", step);
    if (command)
        terminal_put_labelled(terminal, INK_PLAIN, &(INDENT INDENT)[1], command);
}

void summary_put_text(const Terminal *terminal, const Report *report, const ReportStyle *style)
{
    Tally tally = tally_report(report);
    g_autoptr(GPtrArray) failures = list_failures(report, style->fail_on);
    g_autoptr(GPtrArray) questions = list_questions(report);
    g_autofree char *rules = rules_sentence(&tally), *scope = scope_sentence(report->scope);
    g_autofree char *actions = actions_sentence(&tally);
    for (unsigned i = 0; i < failures->len; i++)
        terminal_put_labelled(terminal, INK_RED, "failed:", failures->pdata[i]);
    terminal_put_labelled(terminal, INK_BOLD, "to do:", actions);

    g_autoptr(GHashTable) said = STRING_TABLE(NULL);
    fputs(questions->len > 0 ? "\n" : "", terminal->out);
    unsigned shown = style->verbose ? questions->len : MIN(questions->len, MOST_ASKED_AT_ONCE);
    for (unsigned i = 0; i < shown; i++) {
        put_question(terminal, questions->pdata[i], said);
        put_answers(terminal, questions->pdata[i], i >= MOST_IN_FULL, said);
    }
    if (shown < questions->len)
        fprintf(terminal->out, "and %u more, which --verbose asks\n", questions->len - shown);
    fputs(questions->len > 0 ? "\n" : "", terminal->out);
    /* The questions may have pushed it off the screen. */
    if (questions->len > FEW_QUESTIONS && failures->len > 0)
        terminal_put_labelled(
            terminal, INK_RED,
            failures->len > 1 ? "failed, among others:" : "failed:", failures->pdata[0]);
    terminal_put(terminal, INK_BOLD, rules);
    fprintf(terminal->out, "\n%s\n", scope);
}
