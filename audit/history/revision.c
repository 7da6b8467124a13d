/* What one commit did to the definitions, and whether it gave one of them a new name. */
#include "trace.h"

#include <string.h>

/* In percent. The first two are fitted to the renames in 14 public repositories. */
enum {
    LEAST_BODY_LIKENESS = 45,
    LEAST_SWAPPED_USERS = 75,
    LEAST_LIKENESS_ALONE = 85, /* of a body that is untouched but for a name or two */
    /* Of two that fit, as when a function is split, the likest is the same only by so much. */
    CLEAR_LEAD = 15,
};

enum {
    FEWEST_TELLING_WORDS = 20, /* shorter bodies, as of getters and stubs, are alike by chance */
    MOST_WORDS_OF_A_STUB = 3,  /* (void) { return 0; } is the same for any function */
};

RevisionSide side_new(void)
{
    return (RevisionSide){ARRAY_OF(PlacedDefinition, NULL),
                          g_hash_table_new(g_str_hash, g_str_equal),
                          g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
}

void side_clear(RevisionSide *side)
{
    g_array_unref(side->all);
    g_hash_table_unref(side->by_name);
    g_ptr_array_unref(side->outlines);
}

void side_add(RevisionSide *side, const char *path, GPtrArray *definitions)
{
    g_ptr_array_add(side->outlines, definitions);
    FOR_EACH (Definition, definition, definitions) {
        PlacedDefinition placed = {definition, path};
        g_array_append_val(side->all, placed);
        g_hash_table_insert(side->by_name, definition->name, definition);
    }
}

void side_compare(RevisionSide *side, const RevisionSide *other)
{
    const char *above = "";
    FOR_EACH (PlacedDefinition, placed, side->all) {
        placed->is_kept = side_has(other, placed->definition);
        placed->kept_above = above;
        above = placed->is_kept ? placed->definition->name : above;
    }
}

static RevisionSide read_side(Repository *repository, const GArray *files)
{
    RevisionSide side = side_new();
    FOR_EACH (const FileVersion, file, files) {
        if (file_version_is_own_code(file))
            side_add(&side, file->path, repository_definitions(repository, file));
    }
    return side;
}

Revision *revision_read(Repository *repository, const char *parent, const char *id)
{
    unsigned misses = repository->misses;
    Revision *revision = g_new(Revision, 1);
    *revision = (Revision){g_strdup(id), repository_changes(repository, parent, id),
                           .companions = STRING_TABLE(companions_free)};
    revision->before = read_side(repository, revision->changes.before);
    revision->after = read_side(repository, revision->changes.after);
    side_compare(&revision->before, &revision->after);
    side_compare(&revision->after, &revision->before);
    revision->is_incomplete = repository->misses > misses;
    return revision;
}

void revision_free(Revision *revision)
{
    side_clear(&revision->before);
    side_clear(&revision->after);
    tree_changes_clear(&revision->changes);
    g_hash_table_unref(revision->companions);
    g_clear_pointer(&revision->branch, g_ptr_array_unref);
    g_free(revision->id);
    g_free(revision);
}

static const PlacedDefinition *side_at(const RevisionSide *side, unsigned index)
{
    return &g_array_index(side->all, PlacedDefinition, index);
}

const PlacedDefinition *side_find(const RevisionSide *side, const SourceName *name,
                                  const PlacedDefinition *last)
{
    for (unsigned i = last ? (unsigned)(last - side_at(side, 0)) + 1 : 0; i < side->all->len; i++)
        if (definition_is_of(side_at(side, i)->definition, name))
            return side_at(side, i);
    return NULL;
}

bool side_has(const RevisionSide *side, const Definition *definition)
{
    return g_hash_table_contains(side->by_name, definition->name);
}

bool bodies_are_alike(const Definition *a, const Definition *b)
{
    return definitions_likeness(a, b) >= LEAST_BODY_LIKENESS;
}

bool revision_had_user(const Revision *revision, const Definition *old)
{
    FOR_EACH (const PlacedDefinition, placed, revision->before.all)
        if (placed->definition != old && definition_uses(placed->definition, old->word))
            return true;
    return false;
}

/* The likest of the definitions that only this side has; NULL if none is alike. */
static const Definition *likest_new(const RevisionSide *side, const Definition *model)
{
    const Definition *likest = NULL;
    unsigned best = LEAST_BODY_LIKENESS - 1;
    FOR_EACH (const PlacedDefinition, placed, side->all) {
        const Definition *new = placed->definition;
        if (new->kind == model->kind && !placed->is_kept &&
            definitions_likeness(model, new) > best) {
            likest = new;
            best = definitions_likeness(model, new);
        }
    }
    return likest;
}

/* What became of each definition that used the old one: const Definition *. The caller frees. */
static GPtrArray *former_users(const Revision *revision, const Definition *old)
{
    GPtrArray *users = g_ptr_array_new();
    FOR_EACH (const PlacedDefinition, placed, revision->before.all) {
        const Definition *user = placed->definition;
        if (user == old || user->kind == DEFINES_BY_MACRO || !definition_uses(user, old->word))
            continue;
        const Definition *now = g_hash_table_lookup(revision->after.by_name, user->name)
                                    ?: likest_new(&revision->after, user);
        /* One that still has the word may mean a namesake, or the method of a renamed class. */
        if (now && !definition_uses(now, old->word))
            g_ptr_array_add(users, (void *)now);
    }
    return users;
}

static bool stands_in_place(const PlacedDefinition *old, const PlacedDefinition *new)
{
    return strcmp(old->path, new->path) == 0 && strcmp(old->kept_above, new->kept_above) == 0;
}

/* Is it the same name, but for its scopes or its prefix? */
static bool keeps_tail(const Definition *old, const Definition *new)
{
    return strcmp(strchr(old->word, '_') ?: old->word, strchr(new->word, '_') ?: new->word) == 0;
}

static bool takes_over(const PlacedDefinition *old, const PlacedDefinition *new,
                       const GPtrArray *users)
{
    unsigned swapped = 0;
    FOR_EACH (const Definition, user, users)
        swapped += definition_uses(user, new->definition->word);
    if (users->len > 0)
        return swapped * 100 >= users->len * LEAST_SWAPPED_USERS;
    /* With no callers, the body must be untouched, or keep its place and much of its name. */
    const Definition *was = old->definition, *is = new->definition;
    bool is_untouched = definitions_likeness(was, is) >= LEAST_LIKENESS_ALONE;
    if (was->kind == DEFINES_NAMESPACE)
        return is_untouched;
    bool is_in_place = stands_in_place(old, new);
    bool has_like_name = is_in_place && name_likeness(was->word, is->word) >= LEAST_NAME_LIKENESS;
    if (was->body->len <= MOST_WORDS_OF_A_STUB)
        return is_untouched && (has_like_name || keeps_tail(was, is));
    if (was->body->len < FEWEST_TELLING_WORDS)
        return is_untouched && (is_in_place || keeps_tail(was, is));
    return is_untouched || has_like_name;
}

/* Of two with like bodies, as the methods of one family have, the names may tell. */
static unsigned resemblance(const Definition *old, const Definition *new)
{
    return definitions_likeness(old, new) + name_likeness(old->name, new->name) / 2;
}

/* Is the new one clearly more like another that went, as when two were renamed or merged? */
static bool succeeds_another(const Revision *revision, const Definition *old, const Definition *new)
{
    const Definition *rival = likest_new(&revision->before, new);
    return rival && resemblance(rival, new) >= resemblance(old, new) + CLEAR_LEAD;
}

static bool is_changed_and_like(const PlacedDefinition *placed, const Definition *model)
{
    return !placed->is_kept && placed->definition->kind == model->kind &&
           bodies_are_alike(placed->definition, model);
}

/* Did more like functions go than come, and the callers of another move to the new one too? */
static bool absorbs_another(const Revision *revision, const Definition *old,
                            const PlacedDefinition *new)
{
    int surplus = 0;
    FOR_EACH (const PlacedDefinition, other, revision->before.all)
        surplus += is_changed_and_like(other, new->definition);
    FOR_EACH (const PlacedDefinition, other, revision->after.all)
        surplus -= is_changed_and_like(other, new->definition);
    FOR_EACH (const PlacedDefinition, other, revision->before.all) {
        if (surplus <= 0 || strcmp(other->definition->name, old->name) == 0 ||
            !is_changed_and_like(other, new->definition))
            continue;
        g_autoptr(GPtrArray) users = former_users(revision, other->definition);
        if (users->len > 0 && takes_over(other, new, users))
            return true;
    }
    return false;
}

/* Pool::drain, of tide::Pool::drain. */
static const char *without_namespaces(const RevisionSide *side, const char *name)
{
    const char *rest = name;
    for (const char *end = name; (end = strstr(end, "::")); end++) {
        g_autofree char *scope = g_strndup(name, (size_t)(end - name));
        const Definition *outer = g_hash_table_lookup(side->by_name, scope);
        if (outer && outer->kind == DEFINES_NAMESPACE)
            rest = end + strlen("::");
    }
    return rest;
}

/* The same name in the same file and another namespace, however many have a like body; or NULL. */
static const PlacedDefinition *in_new_namespace(const Revision *revision,
                                                const PlacedDefinition *old)
{
    const char *name = without_namespaces(&revision->before, old->definition->name);
    const PlacedDefinition *found = NULL;
    FOR_EACH (const PlacedDefinition, new, revision->after.all) {
        if (strcmp(new->definition->word, old->definition->word) != 0 ||
            strcmp(new->path, old->path) != 0 || !is_changed_and_like(new, old->definition) ||
            strcmp(without_namespaces(&revision->after, new->definition->name), name) != 0)
            continue;
        if (found)
            return NULL;
        found = new;
    }
    return found;
}

static Successor successor_of(const Revision *revision, const PlacedDefinition *old)
{
    const PlacedDefinition *moved = in_new_namespace(revision, old);
    if (moved)
        return (Successor){moved, .is_rename = true};
    g_autoptr(GPtrArray) users = former_users(revision, old->definition);
    const PlacedDefinition *best = NULL, *lookalike = NULL, *in_place = NULL;
    unsigned best_score = 0, second_score = 0, lookalike_score = 0;
    FOR_EACH (const PlacedDefinition, new, revision->after.all) {
        if (!is_changed_and_like(new, old->definition) ||
            (best && strcmp(best->definition->name, new->definition->name) == 0))
            continue;
        unsigned score = resemblance(old->definition, new->definition);
        in_place = stands_in_place(old, new) ? new : in_place;
        if (takes_over(old, new, users)) {
            second_score = MAX(second_score, MIN(score, best_score));
            best = score > best_score ? new : best;
            best_score = MAX(score, best_score);
        } else if (score > lookalike_score && old->definition->body->len >= FEWEST_TELLING_WORDS) {
            lookalike = new;
            lookalike_score = score;
        }
    }
    if (!best)
        return (Successor){old->definition->body->len <= MOST_WORDS_OF_A_STUB ? in_place
                                                                              : lookalike};
    /* The callers may be those of a namesake in the other file. */
    if (in_place && strcmp(best->path, old->path) != 0)
        return (Successor){in_place};
    return (Successor){best, best_score >= second_score + CLEAR_LEAD &&
                                 !succeeds_another(revision, old->definition, best->definition) &&
                                 !absorbs_another(revision, old->definition, best)};
}

Successor revision_successor(const Revision *revision, const SourceName *name)
{
    Successor all = {0};
    for (const PlacedDefinition *old = NULL; (old = side_find(&revision->before, name, old));) {
        Successor own = successor_of(revision, old);
        if (all.likest && own.likest &&
            strcmp(all.likest->definition->name, own.likest->definition->name) != 0)
            return (Successor){all.likest};
        all = all.is_rename || !own.likest ? all : own;
    }
    return all;
}
