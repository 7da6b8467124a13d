/* Gathers matches into answers that are the same in whatever order the workers report them. */
#include "resolver_private.h"

#include "audit/names.h"

enum {
    FEW_EXAMPLES = 6,
    MANY_EXAMPLES = 40
};

static void hit_clear(void *data)
{
    Hit *hit = data;
    g_free(hit->name);
    g_free(hit->detail);
    g_free(hit->instead);
}

static void group_clear(void *data)
{
    HitGroup *group = data;
    g_array_unref(group->examples);
    g_clear_pointer(&group->objects, g_array_unref);
}

void answer_clear(Answer *answer)
{
    hit_clear(&answer->foreign_source);
    g_clear_pointer(&answer->groups, g_array_unref);
    g_clear_pointer(&answer->objects, g_array_unref);
}

static HitGroup *group_for(Answer *answer, HitKind kind, Fit fit)
{
    answer->groups = answer->groups ?: ARRAY_OF(HitGroup, group_clear);
    unsigned place = 0;
    FOR_EACH (HitGroup, group, answer->groups) {
        int order = COMPARE(group->kind, kind) ?: COMPARE(group->fit, fit);
        if (order == 0)
            return group;
        place += order < 0;
    }
    HitGroup group = {kind, fit, 0, ARRAY_OF(Hit, hit_clear)};
    g_array_insert_val(answer->groups, place, group);
    return &g_array_index(answer->groups, HitGroup, place);
}

static int compare_to_hit(const Match *match, const Hit *hit)
{
    /* A runtime's frame has no object, and comes first. */
    int new = match->object ? (int)match->object->index : -1;
    int old = hit->object ? (int)hit->object->index : -1;
    return COMPARE(strlen(match->name), strlen(hit->name)) ?: COMPARE(new, old)
               ?: strcmp(match->name, hit->name)
               ?: g_strcmp0(match->instead, hit->instead) ?: g_strcmp0(match->detail, hit->detail);
}

static void keep_example(GArray *examples, const Match *match, unsigned most)
{
    unsigned place = examples->len;
    int order = 1;
    while (place > 0 &&
           (order = compare_to_hit(match, &g_array_index(examples, Hit, place - 1))) < 0)
        place--;
    if (order == 0 || place == most)
        return;
    Hit hit = {.object = match->object,
               .name = g_strdup(match->name),
               .detail = g_strdup(match->detail),
               .instead = g_strdup(match->instead),
               .address = match->address,
               .size = match->size};
    g_array_insert_val(examples, place, hit);
    g_array_set_size(examples, MIN(examples->len, most));
}

/* Modules are resolved first, so their group is whole. */
static bool is_foreign_source(const Answer *answer, const Match *match)
{
    const HitGroup *modules = answer_group(answer, HIT_MODULE, FIT_NAME);
    return match->kind == HIT_SOURCE && match->fit == FIT_NAME && modules && match->object &&
           match->object->is_requested &&
           !index_set_holds(modules->objects, match->object->index) &&
           !strstr(match->name, "/include/") && !g_str_has_suffix(match->name, ".h");
}

void answer_record(Resolver *resolver, Lookup *lookup, const Match *match)
{
    Answer *answer = &lookup->answer;
    pthread_mutex_lock(&resolver->lock);
    HitGroup *group = group_for(answer, match->kind, match->fit);
    group->count++;
    keep_example(group->examples, match, lookup->wants_all ? MANY_EXAMPLES : FEW_EXAMPLES);
    if (match->object)
        index_set_add(&group->objects, match->object->index);

    if (match->kind == HIT_FUNCTION)
        answer->longest_stem = MAX(answer->longest_stem, strcspn(match->name, ".@"));
    if (is_foreign_source(answer, match) &&
        (!answer->foreign_source.name || compare_to_hit(match, &answer->foreign_source) < 0)) {
        hit_clear(&answer->foreign_source);
        answer->foreign_source = (Hit){match->object, g_strdup(match->name)};
    }

    if (match->kind == HIT_SHADOWED) {
        answer->shadowed_by_debug_file |= match->from_debug_file;
    } else {
        answer->needs_debug_file =
            match->from_debug_file && (answer->count == 0 || answer->needs_debug_file);
        answer->count++;
        answer->shown |= match->shown;
        answer->own_kinds |= match->own_kinds;
        answer->is_exported |= match->is_exported;
        if (match->object)
            index_set_add(&answer->objects, match->object->index);
    }
    pthread_mutex_unlock(&resolver->lock);
}

const HitGroup *answer_group(const Answer *answer, HitKind kind, Fit fit)
{
    FOR_EACH (const HitGroup, group, answer->groups)
        if (group->kind == kind && group->fit == fit)
            return group;
    return NULL;
}

const Hit *answer_example(const Answer *answer, HitKind *kind)
{
    const HitGroup *best = NULL;
    FOR_EACH (const HitGroup, group, answer->groups)
        if (group->kind != HIT_SHADOWED && (!best || group->fit < best->fit))
            best = group;
    if (best && kind)
        *kind = best->kind;
    return best ? &g_array_index(best->examples, Hit, 0) : NULL;
}

bool answer_holds(const Answer *answer, const Object *object)
{
    return index_set_holds(answer->objects, object->index);
}

static bool splits_word(const char *name, size_t at)
{
    return at > 0 && g_ascii_isalpha(name[at - 1]) && g_ascii_isalpha(name[at]) &&
           !(g_ascii_islower(name[at - 1]) && g_ascii_isupper(name[at]));
}

Fit fit_in_name(Pattern pattern, const char *name)
{
    Extent extent;
    bool is_placed = pattern.syntax == PATTERN_SUBSTRING && pattern_matches(pattern, name, &extent);
    if (!is_placed || !splits_word(name, extent.start))
        return FIT_NAME;
    return splits_word(name, extent.end) ? FIT_INSIDE_WORD : FIT_MID_WORD;
}

Fit fit_in_path(Pattern pattern, const char *path, const char *root)
{
    Extent extent;
    const char *base = path_base(path);
    if (pattern.syntax == PATTERN_GLOB || !pattern_matches(pattern, path, &extent))
        return FIT_NAME;
    if (pattern_matches(pattern, base, NULL)) {
        /* The name of libfoo.so begins at its foo. */
        const char *name = library_without_lib(base);
        return pattern_matches(pattern, name, NULL) ? fit_in_name(pattern, name)
                                                    : fit_in_name(pattern, base);
    }
    if (extent.end > (size_t)(base - path))
        return FIT_NAME;
    return root && g_str_has_prefix(path, root) && extent.end <= strlen(root) + 1 ? FIT_BUILD_ROOT
                                                                                  : FIT_DIRECTORY;
}
