#include "draft.h"

#include "audit/edits.h"
#include "audit/report.h"

#include <stdlib.h>
#include <string.h>

enum {
    LOOKAHEAD = 32 /* lines in which one that an edit kept is looked for */
};

/* A place in the text that is being edited. */
typedef struct {
    const RuleFile *file;
    const GArray *origins; /* NULL if the file is the original */
    size_t at;
    unsigned line; /* from 0 */
} TextPosition;

Draft *draft_new(const RuleFile *original)
{
    Draft *draft = g_new0(Draft, 1);
    draft->original = literals_host(original);
    draft->is_host = original->literals != NULL;
    draft->target = realpath(original->path, NULL) ?: g_canonicalize_filename(original->path, NULL);
    return draft;
}

void draft_free(Draft *draft)
{
    g_clear_pointer(&draft->origins, g_array_unref);
    g_clear_pointer(&draft->reasons, g_array_unref);
    g_free(draft->target);
    g_free(draft);
}

static void reason_free_text(void *reason)
{
    g_free(((DraftReason *)reason)->text);
}

void draft_add_reason(Draft *draft, const Result *result)
{
    if (!draft->reasons) {
        draft->reasons = g_array_new(false, false, sizeof(DraftReason));
        g_array_set_clear_func(draft->reasons, reason_free_text);
    }
    DraftReason reason = {result->rule->span.line, rule_last_line(result->rule), result->decisive,
                          change_reason(result)};
    unsigned place = draft->reasons->len;
    while (place > 0 &&
           g_array_index(draft->reasons, DraftReason, place - 1).first_line > reason.first_line)
        place--;
    g_array_insert_val(draft->reasons, place, reason);
}

static int compare_with_line(const void *line, const void *reason)
{
    unsigned wanted = *(const unsigned *)line;
    return (wanted > ((const DraftReason *)reason)->last_line) -
           (wanted < ((const DraftReason *)reason)->first_line);
}

const DraftReason *draft_reason_at(const Draft *draft, unsigned line)
{
    return draft->reasons ? bsearch(&line, draft->reasons->data, draft->reasons->len,
                                    sizeof(DraftReason), compare_with_line)
                          : NULL;
}

static void step(TextPosition *cursor)
{
    cursor->at = line_end(cursor->file->text, cursor->file->length, cursor->at);
    cursor->line++;
}

/* The origin of the next line before `limit` that reads as `line` does, and steps past it; or 0. */
static unsigned trace_line(TextPosition *cursor, size_t limit, const char *line, size_t length)
{
    for (TextPosition ahead = *cursor; ahead.at < limit && ahead.line < cursor->line + LOOKAHEAD;) {
        size_t start = ahead.at;
        step(&ahead);
        if (ahead.at - start == length && memcmp(ahead.file->text + start, line, length) == 0) {
            *cursor = ahead;
            return ahead.origins ? g_array_index(ahead.origins, unsigned, ahead.line - 1)
                                 : ahead.line;
        }
    }
    return 0;
}

/* Appends the whole lines from the cursor to `end`, as `count` edits in them leave them. */
static void append_lines(TextPosition *cursor, size_t end, const Edit *edits, unsigned count,
                         GString *text, GArray *origins)
{
    size_t at = text->len;
    edits_apply(edits, count, cursor->file->text, (Span){cursor->at, end}, text);
    while (at < text->len) {
        size_t next = line_end(text->str, text->len, at);
        unsigned origin = trace_line(cursor, end, text->str + at, next - at);
        g_array_append_val(origins, origin);
        at = next;
    }
    while (cursor->at < end)
        step(cursor);
}

/* Where the lines that the edit touches end. */
static size_t end_of_lines(const RuleFile *file, const Edit *edit)
{
    bool starts_line = edit->start == 0 || file->text[edit->start - 1] == '\n';
    bool leaves_line_whole = *edit->text ? g_str_has_suffix(edit->text, "\n") : starts_line;
    bool ends_line = edit->end == 0 || file->text[edit->end - 1] == '\n';
    return leaves_line_whole && ends_line ? edit->end
                                          : line_end(file->text, file->length, edit->end);
}

RuleFile *draft_edit(Draft *draft, const GArray *edits)
{
    const RuleFile *file = draft->file ?: draft->original;
    g_autoptr(GArray) old_origins = draft->origins;
    draft->origins = g_array_new(false, false, sizeof(unsigned));
    g_autoptr(GString) text = g_string_sized_new(file->length);
    TextPosition cursor = {file, old_origins};

    const Edit *edit = &g_array_index(edits, Edit, 0), *const last = edit + edits->len;
    while (edit < last) {
        size_t start = rule_file_line(file, (Span){edit->start}).start;
        append_lines(&cursor, MAX(start, cursor.at), NULL, 0, text, draft->origins);
        const Edit *first = edit;
        size_t end = end_of_lines(file, edit++);
        while (edit < last && (edit->start < end || end == file->length))
            end = end_of_lines(file, edit++);
        append_lines(&cursor, end, first, (unsigned)(edit - first), text, draft->origins);
    }
    append_lines(&cursor, file->length, NULL, 0, text, draft->origins);
    return draft->file = (draft->is_host ? literals_host_new : rule_file_parse)(
               file->path, text->str, text->len, file->reading);
}
