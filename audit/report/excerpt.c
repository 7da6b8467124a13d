/* Lines of a rule file, made fit to be shown. */
#include "output.h"
#include "wording.h"

#include "audit/literals.h"

#include <string.h>

enum {
    TAB_STOP = 8,
    LONGEST_CONTEXT = 120, /* bytes on each side of the mark */
    LONGEST_MARK = 600,
};

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static unsigned count_characters(const char *text, size_t start, size_t end)
{
    unsigned count = 0;
    for (size_t at = start; at < end; at++)
        count += !continues_character(text[at]);
    return count;
}

Columns finding_columns(const Finding *finding)
{
    if (!finding->file)
        return (Columns){0};
    const RuleFile *host = literals_host(finding->file);
    const char *text = host->text;
    Span span = literals_locate(finding->file, finding->span), line = rule_file_line(host, span);
    unsigned start = 1 + count_characters(text, line.start, span.start);
    return (Columns){start, start + count_characters(text, span.start, MIN(span.end, line.end))};
}

/* `column` is where the part begins, and is moved past it. */
static char *show_part(const char *text, size_t length, unsigned *column)
{
    GString *shown = g_string_sized_new(length);
    for (size_t at = 0; at < length;) {
        size_t before = shown->len;
        if (text[at] == '\t') {
            g_string_append_printf(shown, "%*s", (int)(TAB_STOP - *column % TAB_STOP), "");
            at++;
        } else {
            at += printable_append_character(shown, text + at, length - at);
        }
        *column += printable_width(shown->str + before);
    }
    return g_string_free(shown, false);
}

/* Moves a cut back to the start of the character that it falls in. */
static size_t whole_characters(const char *text, size_t cut)
{
    for (int steps = 0; steps < 3 && continues_character(text[cut]); steps++)
        cut--;
    return cut;
}

static char *show_head(const char *text, size_t length, size_t most, unsigned *column)
{
    if (length <= most)
        return show_part(text, length, column);
    g_autofree char *head = show_part(text, whole_characters(text, most), column);
    return g_strconcat(head, "...", NULL);
}

static char *show_tail(const char *text, size_t length, size_t most, unsigned *column)
{
    if (length <= most + strlen("..."))
        return show_part(text, length, column);
    size_t cut = whole_characters(text, length - most);
    g_autofree char *tail = show_part(text + cut, length - cut, column);
    return g_strconcat("...", tail, NULL);
}

Excerpt excerpt_new(const RuleFile *file, Span span)
{
    const char *text = literals_host(file)->text;
    span = literals_locate(file, span);
    Span line = rule_file_line(literals_host(file), span);
    size_t end = CLAMP(span.end, span.start, line.end);
    unsigned column = 0;
    Excerpt excerpt;
    excerpt.before =
        show_tail(text + line.start, span.start - line.start, LONGEST_CONTEXT, &column);
    excerpt.marked = show_head(text + span.start, end - span.start, LONGEST_MARK, &column);
    excerpt.after = show_head(text + end, line.end - end, LONGEST_CONTEXT, &column);
    return excerpt;
}

void excerpt_clear(Excerpt *excerpt)
{
    g_free(excerpt->before);
    g_free(excerpt->marked);
    g_free(excerpt->after);
}

GArray *rule_lines(const Rule *rule)
{
    GArray *lines = g_array_new(false, false, sizeof(Span));
    const char *text = rule->file->text;
    for (Span rest = rule->span; rest.start < rest.end; rest.line++) {
        Span line = rule_file_line(rule->file, rest);
        g_array_append_val(lines, line);
        const char *newline = memchr(text + rest.start, '\n', rest.end - rest.start);
        rest.start = newline ? (size_t)(newline - text) + 1 : rest.end;
    }
    return lines;
}
