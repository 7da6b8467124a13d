#include "near.h"

enum {
    /* A like name shares its start or its end, so it sorts close by. This keeps the time linear. */
    NEIGHBOURS_ON_EACH_SIDE = 16,
};

typedef int (*Order)(const char *a, const char *b);

static int compare_backwards(const char *a, const char *b)
{
    const char *left = strchr(a, '\0'), *right = strchr(b, '\0');
    while (left > a && right > b && left[-1] == right[-1])
        left--, right--;
    return (left > a ? (uint8_t)left[-1] : 0) - (right > b ? (uint8_t)right[-1] : 0);
}

static int compare_inquiries(const void *a, const void *b, void *order)
{
    const Inquiry *left = *(Inquiry *const *)a, *right = *(Inquiry *const *)b;
    return (*(Order *)order)(left->tail, right->tail)
               ?: strcmp(left->pattern.text, right->pattern.text)
               ?: (int)left->sees - (int)right->sees;
}

void tail_index_add(TailIndex *tails, Inquiry *inquiry)
{
    tails->forwards = tails->forwards ?: g_ptr_array_new();
    g_ptr_array_add(tails->forwards, inquiry);
}

void tail_index_seal(TailIndex *tails)
{
    if (!tails->forwards)
        return;
    tails->backwards = g_ptr_array_copy(tails->forwards, NULL, NULL);
    g_ptr_array_sort_with_data(tails->forwards, compare_inquiries, &(Order){g_ascii_strcasecmp});
    g_ptr_array_sort_with_data(tails->backwards, compare_inquiries, &(Order){compare_backwards});
}

void tail_index_clear(TailIndex *tails)
{
    g_clear_pointer(&tails->forwards, g_ptr_array_unref);
    g_clear_pointer(&tails->backwards, g_ptr_array_unref);
}

static int compare_near(const SourceNear *a, const SourceNear *b)
{
    return (int)b->likeness - (int)a->likeness
               ?: strcmp(a->name, b->name)
               ?: strcmp(a->place.path, b->place.path) ?: (int)a->place.line - (int)b->place.line;
}

/* Copies the name. */
static void keep_nearer(SourceNear *kept, SourceNear near)
{
    if (kept->name && compare_near(kept, &near) <= 0)
        return;
    g_free(kept->name);
    *kept = near;
    kept->name = g_strdup(near.name);
}

static void offer_around(const GPtrArray *sorted, Order order, Visit *visit, const NameShape *stem,
                         const char *at)
{
    const char *tail = stem->stem + stem->words[1].start;
    unsigned low =
        BISECT(i, sorted->len, order(((const Inquiry *)sorted->pdata[i])->tail, tail) < 0);
    for (unsigned i = low - MIN(low, NEIGHBOURS_ON_EACH_SIDE);
         i < MIN(sorted->len, low + NEIGHBOURS_ON_EACH_SIDE); i++) {
        Inquiry *inquiry = sorted->pdata[i];
        unsigned likeness = name_likeness(inquiry->tail, tail);
        if (likeness < LEAST_NAME_LIKENESS || strcmp(inquiry->stem, stem->stem) == 0)
            continue;
        SourceNear near = {
            (char *)stem->stem, {visit->source->file->path, visit_line(visit, at)}, likeness};
        pthread_mutex_lock(visit->lock);
        keep_nearer(&inquiry->answer.near, near);
        pthread_mutex_unlock(visit->lock);
    }
}

void tail_index_offer(const TailIndex *tails, Visit *visit, const NameShape *stem, const char *at)
{
    if (!tails->forwards || stem->word_count < 2)
        return;
    offer_around(tails->forwards, g_ascii_strcasecmp, visit, stem, at);
    if (tails->backwards->len > NEIGHBOURS_ON_EACH_SIDE)
        offer_around(tails->backwards, compare_backwards, visit, stem, at);
}
