#include "symtab/bounds.h"
#include "symtab/containers.h"

static int compare_starts(const void *left, const void *right)
{
    const Bounds *a = left, *b = right;
    return COMPARE(a->start, b->start);
}

void bounds_merge(GArray *bounds)
{
    g_array_sort(bounds, compare_starts);
    Bounds *all = (Bounds *)bounds->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < bounds->len; i++) {
        if (kept > 0 && all[i].start < all[kept - 1].end)
            all[kept - 1].end = MAX(all[kept - 1].end, all[i].end);
        else if (all[i].start < all[i].end)
            all[kept++] = all[i];
    }
    g_array_set_size(bounds, kept);
}

unsigned bounds_first_after(const GArray *bounds, uint64_t address)
{
    return BISECT(i, bounds->len, g_array_index(bounds, Bounds, i).end <= address);
}

bool bounds_overlap(const GArray *bounds, Bounds range)
{
    unsigned first = bounds_first_after(bounds, range.start);
    return range.start < range.end && first < bounds->len &&
           g_array_index(bounds, Bounds, first).start < range.end;
}
