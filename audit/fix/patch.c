/* Drafts as a unified diff, which `git apply` and `patch -p1` take. */
#include "fix_private.h"

#include "audit/report.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CONTEXT = 3,
    MOST_REASONS = 4, /* in the heading of one hunk */
};

typedef struct {
    char sign; /* ' ', '-' or '+' */
    const char *text;
    size_t length;
    unsigned old_lines, new_lines; /* that come before it */
} Row;

typedef struct {
    FILE *out;
    bool color;
    bool is_for_reading; /* so that control bytes in a rule must not reach the terminal */
} Printer;

typedef struct {
    const RuleFile *file;
    size_t at;
    unsigned lines;
} Side;

static void add_row(GArray *rows, char sign, Side *old, Side *new)
{
    const Side *side = sign == '+' ? new : old;
    size_t length = line_end(side->file->text, side->file->length, side->at) - side->at;
    Row row = {sign, side->file->text + side->at, length, old->lines, new->lines};
    g_array_append_val(rows, row);
    if (sign != '+')
        *old = (Side){old->file, old->at + length, old->lines + 1};
    if (sign != '-')
        *new = (Side){new->file, new->at + length, new->lines + 1};
}

/* Every line of both texts, and a last row that holds only their counts. */
static GArray *merge_lines(const Draft *draft)
{
    GArray *rows = ARRAY_OF(Row, NULL);
    Side old = {draft->original}, new = {draft->file};
    for (unsigned kept = 0, count = draft->origins->len; kept <= count; kept++) {
        unsigned origin = kept < count ? g_array_index(draft->origins, unsigned, kept) : G_MAXUINT;
        if (origin == 0)
            continue;
        while (old.lines + 1 < origin && old.at < old.file->length)
            add_row(rows, '-', &old, &new);
        while (new.lines < kept)
            add_row(rows, '+', &old, &new);
        if (kept < count)
            add_row(rows, ' ', &old, &new);
    }
    Row end = {.old_lines = old.lines, .new_lines = new.lines};
    return g_array_append_val(rows, end);
}

static void write_row(const Printer *printer, const Row *row)
{
    bool is_ended = row->text[row->length - 1] == '\n';
    bool is_colored = printer->color && row->sign != ' ';
    fprintf(printer->out, "%s%c",
            !is_colored        ? ""
            : row->sign == '+' ? "\33[32m"
                               : "\33[31m",
            row->sign);
    if (printer->is_for_reading) {
        g_autofree char *line = g_strndup(row->text, row->length - is_ended);
        g_autofree char *shown = printable(line);
        fputs(shown, printer->out);
    } else {
        fwrite(row->text, 1, row->length - is_ended, printer->out);
    }
    fprintf(printer->out, "%s\n%s", is_colored ? "\33[0m" : "",
            is_ended ? "" : "\\ No newline at end of file\n");
}

static bool are_alike(const DraftReason *one, const DraftReason *other)
{
    const Finding *a = one->finding, *b = other->finding;
    bool share_cause = a->cause.sentence && reasons_equal(&a->cause, &b->cause);
    return a->check == b->check && a->hide == b->hide &&
           (share_cause || a->drop == DROP_REPEAT || strcmp(one->text, other->text) == 0);
}

/* DraftReason *: of the rules that these rows change, or add to. The caller frees. */
static GPtrArray *reasons_of_hunk(const Draft *draft, const Row *first, const Row *end)
{
    GPtrArray *reasons = g_ptr_array_new();
    for (const Row *row = first; row < end; row++) {
        const DraftReason *reason =
            row->sign == ' ' ? NULL : draft_reason_at(draft, row->old_lines + (row->sign == '-'));
        if (row->sign == '+' && !reason)
            reason = draft_reason_at(draft, row->old_lines + 1);
        if (reason && (reasons->len == 0 || reasons->pdata[reasons->len - 1] != reason))
            g_ptr_array_add(reasons, (void *)reason);
    }
    return reasons;
}

/* Where git shows a function's name, which both git and patch pass over. */
static void write_heading(const Printer *printer, const GPtrArray *reasons)
{
    unsigned next = 0;
    for (unsigned shown = 0; next < reasons->len && shown < MOST_REASONS; shown++) {
        const DraftReason *reason = reasons->pdata[next++];
        unsigned alike = 0;
        bool says_all = true;
        for (; next < reasons->len && are_alike(reason, reasons->pdata[next]); next++, alike++)
            says_all &=
                strcmp(reason->text, ((const DraftReason *)reasons->pdata[next])->text) == 0;
        fprintf(printer->out, "%s %s", shown > 0 ? " |" : "", reason->text);
        if (!says_all)
            fprintf(printer->out, ", and %u more alike", alike);
    }
    if (next < reasons->len)
        fprintf(printer->out, " | and %u more", reasons->len - next);
    fputc('\n', printer->out);
}

static void write_hunk(const Printer *printer, const Draft *draft, const Row *first, const Row *end)
{
    unsigned old = end->old_lines - first->old_lines, new = end->new_lines - first->new_lines;
    fprintf(printer->out, "%s@@ -%u,%u +%u,%u @@%s", printer->color ? "\33[36m" : "",
            first->old_lines + (old > 0), old, first->new_lines + (new > 0), new,
            printer->color ? "\33[0m" : "");
    g_autoptr(GPtrArray) reasons = reasons_of_hunk(draft, first, end);
    write_heading(printer, reasons);
    for (const Row *row = first; row < end; row++)
        write_row(printer, row);
}

static void write_hunks(const Printer *printer, const Draft *draft)
{
    g_autoptr(GArray) array = merge_lines(draft);
    const Row *rows = &g_array_index(array, Row, 0);
    unsigned count = array->len - 1;
    for (unsigned first = 0; first < count; first++) {
        if (rows[first].sign == ' ')
            continue;
        unsigned last = first;
        for (unsigned i = first; i < count && i <= last + 2 * CONTEXT + 1; i++)
            last = rows[i].sign == ' ' ? last : i;
        write_hunk(printer, draft, rows + first - MIN(first, CONTEXT),
                   rows + MIN(last + 1 + CONTEXT, count));
        first = last;
    }
}

/* As git does: an odd name is quoted as in C, and a tab ends one that holds a space. */
static void write_name(const Printer *printer, const char *marker, char side, const char *path)
{
    g_autofree char *escaped = g_strescape(path, NULL);
    const char *quote = strcmp(escaped, path) != 0 ? "\"" : "";
    fprintf(printer->out, "%s %s%c/%s%s%s\n", marker, quote, side, escaped, quote,
            strchr(path, ' ') ? "\t" : "");
}

static bool holds_all(const char *dir, const GPtrArray *drafts)
{
    FOR_EACH (const Draft, draft, drafts)
        if (!path_below(draft->target, dir))
            return false;
    return true;
}

/* A patch may hold no "..", so one for files elsewhere begins by saying where it applies. */
static char *choose_base(const GPtrArray *drafts, FILE *out)
{
    g_autofree char *here = realpath(".", NULL);
    if (here && holds_all(here, drafts))
        return g_steal_pointer(&here);
    char *base = g_path_get_dirname(((const Draft *)drafts->pdata[0])->target);
    while (!holds_all(base, drafts)) {
        g_autofree char *child = base;
        base = g_path_get_dirname(child);
    }
    g_autofree char *shown = printable(base);
    fprintf(out, "Apply this patch in %s\n\n", shown);
    return base;
}

void drafts_write_patch(const GPtrArray *drafts, bool color, FILE *out)
{
    Printer printer = {out, color, color || isatty(fileno(out))};
    g_autofree char *base = choose_base(drafts, out);
    FOR_EACH (const Draft, draft, drafts) {
        write_name(&printer, "---", 'a', path_below(draft->target, base));
        write_name(&printer, "+++", 'b', path_below(draft->target, base));
        write_hunks(&printer, draft);
    }
}
