/* --explain: one check's entry in the catalogue. */
#include "output.h"

#include <string.h>

#define INDENT "    "
enum {
    TEXT_WIDTH = 74
};

static void put_heading(const Terminal *terminal, const char *heading)
{
    fputc('\n', terminal->out);
    terminal_put(terminal, INK_BOLD, "%s", heading);
    fputc('\n', terminal->out);
}

static void put_wrapped(FILE *out, const char *text)
{
    g_auto(GStrv) words = g_strsplit_set(text, " \n", -1);
    size_t column = 0;
    for (char **word = words; *word; word++) {
        if (column > 0 && column + 1 + strlen(*word) > TEXT_WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        fprintf(out, "%s%s", column > 0 ? " " : INDENT, *word);
        column += (column > 0) + strlen(*word);
    }
    fputc('\n', out);
}

void report_write_check(const Check *check, const ReportStyle *style, FILE *out)
{
    Terminal terminal = {out, style->color};
    terminal_put(&terminal, INK_BOLD, "%s", check->id);
    fprintf(out, " (%s", level_id(check->level));
    if (check->verdict != VERDICT_LIVE)
        fprintf(out, "; the rule is %s", verdict_id(check->verdict));
    fputs(")\n", out);
    put_wrapped(out, check->summary);

    put_heading(&terminal, "Example");
    g_auto(GStrv) example = g_strsplit(check->example, "\n", -1);
    for (char **line = example; *line; line++)
        terminal_put_labelled(&terminal, INK_PLAIN, &INDENT[1], *line);
    put_heading(&terminal, "Why it matters");
    put_wrapped(out, check->why);
    put_heading(&terminal, "How to mend it");
    put_wrapped(out, check->mend);
}
