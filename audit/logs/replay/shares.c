/* A set of reports, summed up by cause. */
#include "audit/logs.h"

static int compare_shares(const void *left, const void *right)
{
    const CauseShare *a = left, *b = right;
    bool a_is_own = a->first->cause->origin == ORIGIN_OWN,
         b_is_own = b->first->cause->origin == ORIGIN_OWN;
    if (a_is_own != b_is_own)
        return a_is_own ? -1 : 1;
    /* A bad access is graver than any leak, and a lost block than one that is still in reach. */
    if (a->first->leak_kind != b->first->leak_kind)
        return a->first->leak_kind < b->first->leak_kind ? -1 : 1;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return a->first->index < b->first->index ? -1 : 1;
}

static void share_clear(void *share)
{
    g_ptr_array_unref(((CauseShare *)share)->reports);
}

GArray *share_by_cause(const GPtrArray *reports)
{
    GArray *shares = ARRAY_OF(CauseShare, share_clear);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    FOR_EACH (const LoggedReport, report, reports) {
        unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(places, report->cause));
        if (!place) {
            place = g_array_append_vals(shares, &(CauseShare){report, g_ptr_array_new()}, 1)->len;
            g_hash_table_insert(places, (void *)report->cause, GUINT_TO_POINTER(place));
        }
        CauseShare *share = &g_array_index(shares, CauseShare, place - 1);
        g_ptr_array_add(share->reports, (void *)report);
        if (report->leak_kind < share->first->leak_kind)
            share->first = report;
        share->leak_kinds |= report->leak_kind;
        share->count += report->count;
        share->indirect += report->leak_kind == LEAK_INDIRECT ? report->count : 0;
        share->bytes += report->bytes;
    }
    g_array_sort(shares, compare_shares);
    return shares;
}
