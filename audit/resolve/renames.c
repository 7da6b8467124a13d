/* Compares each missing name with the members of its family. */
#include "census.h"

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

static void compare(Surroundings *surroundings, const Member *member)
{
    Nearness nearness = name_nearness((FamilyName){surroundings->stem, surroundings->tail},
                                      (FamilyName){member->stem, member->tail});
    if (nearness.is_near)
        near_list_add(&surroundings->near,
                      &(Near){nearness.is_alike ? NEAR_RESPELT : NEAR_RENAME, member->object,
                              (char *)member->symbol, (char *)member->stem, nearness.likeness});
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
    g_autoptr(GHashTable) names = STRING_TABLE(NULL);
    FOR_EACH_ENTRY (const char, change, Move, move, moves) {
        if (move->count <= 1)
            continue;
        if (g_hash_table_size(names) == 0)
            FOR_EACH (const Member, member, members)
                g_hash_table_add(names, name_in_words(member->stem));
        move->is_between_siblings = change_parts_two_of(change, names);
    }
}

/* `members` is NULL if there are too many to look for siblings among. */
static void count_moves(const GPtrArray *lookups, const GArray *members)
{
    g_autoptr(GHashTable) moves = STRING_TABLE(g_free);
    g_autoptr(GHashTable) counted = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_near = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Lookup, lookup, lookups) {
        const Surroundings *surroundings = lookup->surroundings;
        bool is_first = surroundings->near && g_hash_table_add(counted, surroundings->stem);
        FOR_EACH (const Near, near, surroundings->near) {
            Move *move = near->kind == NEAR_RENAME || near->kind == NEAR_RESPELT
                             ? move_of(moves, surroundings->stem, near->stem)
                             : NULL;
            if (!move)
                continue;
            move->count += is_first;
            g_hash_table_insert(by_near, (void *)near, move);
        }
    }
    if (members)
        find_siblings(moves, members);
    FOR_EACH_ENTRY (Near, near, const Move, move, by_near)
        near->moved_alike = move->is_between_siblings ? 0 : move->count;
}

void family_find_renames(const Family *family, GArray *members)
{
    bool is_too_much = (uint64_t)family->lookups->len * members->len > MOST_COMPARISONS;
    if (is_too_much)
        g_array_sort(members, compare_tails);
    FOR_EACH (const Lookup, lookup, family->lookups) {
        Surroundings *surroundings = lookup->surroundings;
        unsigned start = 0, end = members->len;
        if (is_too_much) {
            unsigned place =
                BISECT(n, members->len,
                       strcmp(g_array_index(members, Member, n).tail, surroundings->tail) < 0);
            start = place - MIN(place, NEIGHBOURS);
            end = MIN(place + NEIGHBOURS, end);
        }
        surroundings->is_search_cut = end - start < members->len;
        for (unsigned n = start; n < end; n++)
            compare(surroundings, &g_array_index(members, Member, n));
    }
    count_moves(family->lookups, is_too_much ? NULL : members);
}
