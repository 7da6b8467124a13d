#include "audit/edits.h"

#include <string.h>

static const Edit *edit_at(const GArray *edits, unsigned index)
{
    return &g_array_index(edits, Edit, index);
}

bool edits_collide(const GArray *some, const GArray *others)
{
    for (unsigned i = 0; some && i < some->len; i++)
        for (unsigned j = 0; others && j < others->len; j++) {
            const Edit *one = edit_at(some, i), *other = edit_at(others, j);
            if (one->start == other->start || (one->start < other->end && other->start < one->end))
                return true;
        }
    return false;
}

/* What is inserted at a place comes before what is replaced there. */
static int compare_places(const void *left, const void *right)
{
    const Edit *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return COMPARE(a->end, b->end);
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

const char *rule_newline(const Rule *rule)
{
    const char *text = rule->file->text, *start = text + rule->span.start;
    const char *newline = memchr(start, '\n', rule->span.end - rule->span.start);
    if (!newline && start > text)
        newline = start - 1;
    return newline && newline > text && newline[-1] == '\r' ? "\r\n" : "\n";
}

size_t line_end(const char *text, size_t length, size_t at)
{
    const char *newline = memchr(text + at, '\n', length - at);
    return newline ? (size_t)(newline - text) + 1 : length;
}
