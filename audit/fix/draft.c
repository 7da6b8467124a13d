/* A rule file on its way to being repaired, which remembers where each of its lines came from. */
#include "fix_private.h"

#include "audit/report.h"
#include "audit/text_file.h"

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

/*
 * A search or a script may lead into a submodule, a nested clone or an installed library, whose
 * files are for another patch. A folder that is no project stands for the checkouts in it.
 */
static bool is_in_named_project(const char *target, char *const *named)
{
    g_autofree char *top = source_tree_top(target), *outer_top = checkout_top(target);
    bool is_in_submodule = outer_top && g_strcmp0(outer_top, top) != 0;
    for (; *named; named++) {
        g_autofree char *named_top = source_tree_top(*named), *path = realpath(*named, NULL);
        if (g_strcmp0(named_top, top) == 0 || g_strcmp0(path, target) == 0 ||
            (path && !named_top && !is_in_submodule && path_below(target, path)))
            return true;
    }
    return false;
}

static void draft_reason_clear(void *reason)
{
    g_free(((DraftReason *)reason)->text);
}

Draft *draft_new(const RuleFile *original, char *const *named)
{
    Draft *draft = g_new0(Draft, 1);
    draft->original = literals_host(original);
    draft->is_host = original->literals != NULL;
    draft->target = path_resolved(original->path);
    draft->reasons = ARRAY_OF(DraftReason, draft_reason_clear);
    draft->is_foreign = !is_in_named_project(draft->target, named);
    return draft;
}

void draft_free(Draft *draft)
{
    g_clear_pointer(&draft->edits, g_array_unref);
    g_clear_pointer(&draft->origins, g_array_unref);
    g_array_unref(draft->reasons);
    g_free(draft->target);
    g_free(draft);
}

/* The index of the first reason whose rule does not end above the line. */
static unsigned reason_index(const Draft *draft, unsigned line)
{
    return BISECT(i, draft->reasons->len,
                  g_array_index(draft->reasons, DraftReason, i).last_line < line);
}

void draft_add_reason(Draft *draft, const Result *result)
{
    DraftReason reason = {result->rule->span.line, rule_last_line(result->rule), result->decisive,
                          change_reason(result)};
    g_array_insert_val(draft->reasons, reason_index(draft, reason.first_line + 1), reason);
}

const DraftReason *draft_reason_at(const Draft *draft, unsigned line)
{
    unsigned index = reason_index(draft, line);
    const DraftReason *reason =
        index < draft->reasons->len ? &g_array_index(draft->reasons, DraftReason, index) : NULL;
    return reason && reason->first_line <= line ? reason : NULL;
}

bool draft_has_changed(const Draft *draft, const Rule *rule)
{
    if (!draft->origins)
        return false;
    unsigned last = MIN(rule_last_line(rule), draft->origins->len);
    for (unsigned line = rule->span.line; line <= last; line++) {
        unsigned origin = g_array_index(draft->origins, unsigned, line - 1);
        if (origin == 0 || draft_reason_at(draft, origin))
            return true;
    }
    return false;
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

RuleFile *draft_edit(Draft *draft)
{
    g_autoptr(GArray) edits = g_steal_pointer(&draft->edits);
    edits_settle(edits);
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
