#include "audit/edits.h"

#include <string.h>

static void edit_clear(void *edit)
{
    g_free(((Edit *)edit)->text);
}

void edits_add(GArray **edits, size_t start, size_t end, const char *text)
{
    *edits = *edits ?: ARRAY_OF(Edit, edit_clear);
    Edit edit = {start, end, g_strdup(text)};
    g_array_append_val(*edits, edit);
}

void edits_add_all(GArray **edits, const GArray *more)
{
    FOR_EACH (const Edit, edit, more)
        edits_add(edits, edit->start, edit->end, edit->text);
}

void edits_apply(const Edit *edits, unsigned count, const char *text, Span span, GString *out)
{
    size_t at = span.start;
    for (unsigned i = 0; i < count; i++) {
        g_string_append_len(out, text + at, (gssize)(edits[i].start - at));
        g_string_append(out, edits[i].text);
        at = edits[i].end;
    }
    g_string_append_len(out, text + at, (gssize)(span.end - at));
}

bool edits_collide(const GArray *some, const GArray *others)
{
    FOR_EACH (const Edit, one, some)
        FOR_EACH (const Edit, other, others)
            if (one->start == other->start || (one->start < other->end && other->start < one->end))
                return true;
    return false;
}

/* What is inserted at a place comes before what is replaced there. */
static int compare_places(const void *left, const void *right)
{
    const Edit *a = left, *b = right;
    return COMPARE(a->start, b->start) ?: COMPARE(a->end, b->end);
}

void edits_settle(GArray *edits)
{
    g_array_sort(edits, compare_places);
    Edit *all = (Edit *)edits->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < edits->len; i++) {
        if (kept > 0 && all[i].start < all[kept - 1].end)
            continue;
        Edit left_out = all[kept];
        all[kept++] = all[i];
        all[i] = left_out;
    }
    g_array_set_size(edits, kept);
}

size_t line_end(const char *text, size_t length, size_t at)
{
    const char *newline = memchr(text + at, '\n', length - at);
    return newline ? (size_t)(newline - text) + 1 : length;
}
