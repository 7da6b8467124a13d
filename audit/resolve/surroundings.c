/* A missing name, and the few names in scope that are nearest to it. */
#include "census.h"

enum {
    NEAR_OF_A_KIND = 4,
    CLEAR_MARGIN = 15 /* of likeness: about one short word */
};

static void near_clear(void *data)
{
    g_free(((Near *)data)->symbol);
    g_free(((Near *)data)->stem);
}

/* A sanitizer's pattern meets functions too, whose names have no dash and seldom begin with lib. */
bool lookup_names_library(const Lookup *lookup)
{
    const char *text = lookup->pattern.text, *file = pattern_file_name(text);
    if (!(lookup->sees & SEES_MODULE) || strpbrk(text, ":(") || name_is_source_file(text))
        return lookup->sees & SEES_OBJ;
    return strstr(file, ".so") || strchr(file, '-') || g_str_has_prefix(file, "lib");
}

void lookup_shape(const Lookup *lookup, NameShape *shape)
{
    /* A type in a namespace is mangled as a function there would be. */
    const char *text = lookup->pattern.text + (*lookup->pattern.text == '^');
    g_autofree char *mangled =
        (lookup->sees & SEES_TYPE_NAME) ? g_strconcat("_Z", text, NULL) : NULL;
    name_shape_of_pattern(mangled ? (Pattern){PATTERN_SUBSTRING, mangled} : lookup->pattern, shape);
}

void surroundings_free(Surroundings *surroundings)
{
    g_clear_pointer(&surroundings->near, g_array_unref);
    g_clear_pointer(&surroundings->providers, g_array_unref);
    g_free(surroundings->stem);
    g_free(surroundings->family);
    g_free(surroundings->subfamily);
    g_free(surroundings->new_family);
    g_free(surroundings);
}

static int compare_near(const Near *a, const Near *b)
{
    return (int)a->kind - (int)b->kind
               ?: (int)b->likeness - (int)a->likeness
               ?: strcmp(a->stem, b->stem)
               ?: strcmp(a->symbol, b->symbol) ?: (int)a->object->index - (int)b->object->index;
}

/* Variants and libraries differ by their symbols; of the others, each stem is kept once. */
static bool is_same_candidate(const Near *a, const Near *b)
{
    bool by_stem = a->kind >= NEAR_RESPELT && a->kind <= NEAR_RENAME;
    return a->kind == b->kind &&
           strcmp(by_stem ? a->stem : a->symbol, by_stem ? b->stem : b->symbol) == 0;
}

GArray *near_list_new(void)
{
    return ARRAY_OF(Near, near_clear);
}

void near_list_add(GArray **list, const Near *near)
{
    GArray *all = *list = *list ?: near_list_new();
    /* One variant too many shows that the list is not whole. */
    unsigned room = near->kind == NEAR_VARIANT ? MOST_VARIANTS + 1 : NEAR_OF_A_KIND, place = 0;
    FOR_EACH (const Near, other, all) {
        if (compare_near(other, near) > 0)
            break;
        room -= other->kind == near->kind;
        if (room == 0 || is_same_candidate(other, near))
            return;
        place++;
    }
    Near copy = *near;
    copy.symbol = g_strdup(near->symbol);
    copy.stem = g_strdup(near->stem);
    g_array_insert_val(all, place, copy);
    for (unsigned i = place + 1; i < all->len; i++) {
        const Near *other = &g_array_index(all, Near, i);
        if (other->kind == near->kind && (i == place + room || is_same_candidate(other, near))) {
            g_array_remove_index(all, i);
            return;
        }
    }
}

const Near *surroundings_near(const Surroundings *surroundings, NearKind kind)
{
    FOR_EACH (const Near, near, surroundings->near)
        if (near->kind == kind)
            return near;
    return NULL;
}

const Near *surroundings_next(const Surroundings *surroundings, const Near *near)
{
    const Near *end = &g_array_index(surroundings->near, Near, surroundings->near->len);
    return near + 1 < end && near[1].kind == near->kind ? near + 1 : NULL;
}

const Near *surroundings_winner(const Surroundings *surroundings, NearKind kind)
{
    const Near *best = surroundings_near(surroundings, kind);
    const Near *second = best ? surroundings_next(surroundings, best) : NULL;
    return second && second->likeness + CLEAR_MARGIN > best->likeness ? NULL : best;
}
