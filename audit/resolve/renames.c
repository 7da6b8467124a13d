/* Compares each missing name with the members of its family. */
#include "census.h"

#include <string.h>

enum {
    MOST_COMPARISONS = 16 << 20, /* in one family; it keeps the time linear */
    NEIGHBOURS = 32,             /* on either side in the alphabet, which are compared past that */
};

static int compare_tails(const void *left, const void *right)
{
    const Member *a = left, *b = right;
    return strcmp(a->tail, b->tail)
               ?: strcmp(a->symbol, b->symbol) ?: (int)a->object->index - (int)b->object->index;
}

static unsigned first_not_before(const GArray *members, const char *tail)
{
    unsigned low = 0, high = members->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (strcmp(g_array_index(members, Member, middle).tail, tail) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A cheap test that spares names_are_alike(): but for a few last letters, `old` begins `new`. */
static bool begins_alike(const char *old, const char *new)
{
    for (;; old++, new ++) {
        while (*old == '_')
            old++;
        while (*new == '_')
            new ++;
        if (!*old || (*old | ' ') != (*new | ' '))
            return strlen(old) <= strlen("es");
    }
}

static bool goes_on_from(const char *name, const char *start)
{
    size_t length = strlen(start);
    return strncmp(name, start, length) == 0 && name[length] == '_';
}

static void compare(Resolver *resolver, Surroundings *surroundings, const Member *member)
{
    Near near = {NEAR_RENAME, member->object, member->symbol, member->stem,
                 name_likeness(surroundings->tail, member->tail)};
    if (*surroundings->tail && begins_alike(surroundings->tail, member->tail) &&
        names_are_alike(surroundings->stem, member->stem))
        near.kind = NEAR_RESPELT;
    /* However short what they share, a name that has only lost or gained words is worth a look. */
    if (goes_on_from(surroundings->tail, member->tail) ||
        goes_on_from(member->tail, surroundings->tail))
        near.likeness = MAX(near.likeness, LEAST_NAME_LIKENESS);
    if (near.kind == NEAR_RESPELT || near.likeness >= LEAST_NAME_LIKENESS)
        surroundings_add_near(resolver, surroundings, &near);
}

/* The missing names that one change of words would explain. */
typedef struct {
    unsigned count;
    bool is_between_siblings; /* the family has two functions that differ in just that way */
} Move;

static Move *move_of(GHashTable *moves, const char *old, const char *new)
{
    g_autofree char *change = name_change(old, new);
    Move *move = change ? g_hash_table_lookup(moves, change) : NULL;
    if (change && !move)
        g_hash_table_insert(moves, g_steal_pointer(&change), move = g_new0(Move, 1));
    return move;
}

/* Where foo_rows and foo_spare both exist, bar_spare is no new name for bar_rows. */
static void find_siblings(GHashTable *moves, const GArray *members)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, moves);
    for (void *change = NULL, *data = NULL; g_hash_table_iter_next(&each, &change, &data);) {
        Move *move = data;
        if (move->count <= 1)
            continue;
        if (g_hash_table_size(names) == 0)
            for (unsigned i = 0; i < members->len; i++)
                g_hash_table_add(names, name_in_words(g_array_index(members, Member, i).stem));
        move->is_between_siblings = change_parts_two_of(change, names);
    }
}

/* `members` is NULL if there are too many to look for siblings among. */
static void count_moves(const GPtrArray *missing, const GArray *members)
{
    g_autoptr(GHashTable) moves = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) counted = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_near = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < missing->len; i++) {
        Surroundings *surroundings = missing->pdata[i];
        bool is_first = g_hash_table_add(counted, surroundings->stem);
        for (const Near *near = surroundings_near(surroundings, NEAR_RENAME); near;
             near = surroundings_next(surroundings, near)) {
            Move *move = move_of(moves, surroundings->stem, near->stem);
            if (!move)
                continue;
            move->count += is_first;
            g_hash_table_insert(by_near, (void *)near, move);
        }
    }
    if (members)
        find_siblings(moves, members);
    GHashTableIter each;
    g_hash_table_iter_init(&each, by_near);
    for (void *near = NULL, *data = NULL; g_hash_table_iter_next(&each, &near, &data);) {
        const Move *move = data;
        ((Near *)near)->moved_alike = move->is_between_siblings ? 0 : move->count;
    }
}

void family_find_renames(Resolver *resolver, Family *family)
{
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    for (unsigned i = 0; i < family->lookups->len; i++)
        if (((const Lookup *)family->lookups->pdata[i])->answer.count == 0)
            g_ptr_array_add(missing, ((Lookup *)family->lookups->pdata[i])->surroundings);
    GArray *members = family->members;
    bool is_too_much = (uint64_t)missing->len * members->len > MOST_COMPARISONS;
    if (is_too_much)
        g_array_sort(members, compare_tails);
    for (unsigned i = 0; i < missing->len; i++) {
        Surroundings *surroundings = missing->pdata[i];
        unsigned start = 0, end = members->len;
        if (is_too_much) {
            unsigned place = first_not_before(members, surroundings->tail);
            start = place - MIN(place, NEIGHBOURS);
            end = MIN(place + NEIGHBOURS, end);
        }
        surroundings->is_search_cut = end - start < members->len;
        for (unsigned n = start; n < end; n++)
            compare(resolver, surroundings, &g_array_index(members, Member, n));
    }
    count_moves(missing, is_too_much ? NULL : members);
}
