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
static void count_moves(const GPtrArray *missing, const GArray *members)
{
    g_autoptr(GHashTable) moves = STRING_TABLE(g_free);
    g_autoptr(GHashTable) counted = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_near = g_hash_table_new(NULL, NULL);
    FOR_EACH (Surroundings, surroundings, missing) {
        bool is_first = g_hash_table_add(counted, surroundings->stem);
        for (unsigned n = 0; surroundings->near && n < surroundings->near->len; n++) {
            const Near *near = &g_array_index(surroundings->near, Near, n);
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

void family_find_renames(Resolver *resolver, Family *family)
{
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    FOR_EACH (const Lookup, lookup, family->lookups)
        if (lookup->answer.count == 0)
            g_ptr_array_add(missing, lookup->surroundings);
    GArray *members = family->members;
    bool is_too_much = (uint64_t)missing->len * members->len > MOST_COMPARISONS;
    if (is_too_much)
        g_array_sort(members, compare_tails);
    FOR_EACH (Surroundings, surroundings, missing) {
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
            compare(resolver, surroundings, &g_array_index(members, Member, n));
    }
    count_moves(missing, is_too_much ? NULL : members);
}
