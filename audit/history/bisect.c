/* Finds the commit that took a name away, by halving: each step reads only the files that had it.
 */
#include "trace.h"

#include <string.h>

/* What could not be read is asked for again each time, so that each miss is counted. */
static const GPtrArray *outline_at(Repository *repository, const char *id, const char *path)
{
    g_autofree char *key = g_strconcat(id, ":", path, NULL);
    GPtrArray *definitions = g_hash_table_lookup(repository->outlines, key);
    if (definitions)
        return definitions;
    unsigned misses = repository->misses;
    g_autoptr(GArray) files = repository_files(repository, id, path);
    const FileVersion *file = file_versions_find(files, path);
    definitions = file ? repository_definitions(repository, file) : g_ptr_array_new();
    if (repository->misses > misses) {
        g_ptr_array_unref(definitions);
        return NULL;
    }
    g_hash_table_insert(repository->outlines, g_steal_pointer(&key), definitions);
    return definitions;
}

/* A new name may have passed on to another function since, so its body must be alike too. */
static bool commit_defines(Repository *repository, const char *id, const Trace *trace)
{
    FOR_EACH (const char, path, trace->paths) {
        const GPtrArray *definitions = outline_at(repository, id, path);
        FOR_EACH (const Definition, definition, definitions)
            if (definition_is_of(definition, &trace->name) &&
                (!trace->body || bodies_are_alike(trace->body, definition)))
                return true;
    }
    return false;
}

/* A place whose files lack the name while its parent's have it. Place 0 is taken to lack it. */
static unsigned halve(Repository *repository, const Lineage *lineage, unsigned has,
                      const Trace *trace)
{
    unsigned lacks = 0;
    while (has - lacks > 1) {
        /* Most new names are still there at HEAD. */
        unsigned middle = trace->body && lacks == 0 ? 1 : lacks + (has - lacks) / 2;
        if (commit_defines(repository, lineage->pdata[middle], trace))
            has = middle;
        else
            lacks = middle;
    }
    return lacks;
}

static Revision *revision_at(Repository *repository, const Lineage *lineage, unsigned place)
{
    const char *id = lineage->pdata[place];
    Revision *revision = g_hash_table_lookup(repository->revisions, id ?: "");
    if (!revision) {
        revision = revision_read(repository, lineage->pdata[place + 1], id);
        g_hash_table_insert(repository->revisions, g_strdup(id ?: ""), revision);
    }
    return revision;
}

void trace_take_paths(Trace *trace, const Revision *revision)
{
    g_ptr_array_set_size(trace->paths, 0);
    for (const PlacedDefinition *at = NULL; (at = side_find(&revision->after, &trace->name, at));)
        g_ptr_array_add(trace->paths, g_strdup(at->path));
}

/* Did the commit rename the function, and give its name to `now`, which is not its wrapper? */
static bool passes_name_on(const Revision *revision, const Trace *trace, const Definition *now)
{
    Successor successor = revision_successor(revision, &trace->name);
    return successor.is_rename && !bodies_are_alike(trace->body, now) &&
           !definition_uses(now, successor.likest->definition->word);
}

/* Follows the name from `*place`, which defines it, through each move to another file. */
static Revision *follow_moves(Repository *repository, const Lineage *lineage, unsigned *place,
                              Trace *trace)
{
    while (*place > 0) {
        unsigned misses = repository->misses;
        *place = halve(repository, lineage, *place, trace);
        /* What could not be read has looked like a file without the name. */
        if (repository->misses > misses)
            return NULL;
        Revision *revision = revision_at(repository, lineage, *place);
        const PlacedDefinition *moved = side_find(&revision->after, &trace->name, NULL);
        if (!moved)
            return side_find(&revision->before, &trace->name, NULL) ? revision : NULL;
        if (trace->body && passes_name_on(revision, trace, moved->definition))
            return revision;
        trace->body = trace->body ? moved->definition : NULL;
        trace_take_paths(trace, revision);
    }
    return NULL;
}

/* The commits that a merge brought in, and the one that they start from; else none. */
static Lineage *merged_branch(const Repository *repository, const char *merge)
{
    g_autofree char *range = g_strdup_printf("%s^1..%s^2", merge, merge);
    Lineage *branch = repository_lines(
        repository, (const char *[]){"rev-list", "--first-parent", range, "--", NULL});
    if (branch->len == 0)
        return branch;
    g_autofree char *start = g_strconcat(branch->pdata[branch->len - 1], "^", NULL);
    g_ptr_array_extend_and_steal(
        branch,
        repository_lines(repository, (const char *[]){"rev-parse", "--verify", start, NULL}));
    return branch;
}

/* Of a merge, the commit of its branch that took the name away, if that can be told. */
static const Revision *look_into_merge(Repository *repository, Revision *merge, Trace *trace)
{
    if (!merge->id)
        return merge;
    merge->branch = merge->branch ?: merged_branch(repository, merge->id);
    const Lineage *branch = merge->branch;
    unsigned place = branch->len - 1;
    if (branch->len < 2 || !commit_defines(repository, branch->pdata[place], trace))
        return merge;
    Revision *inner = follow_moves(repository, branch, &place, trace);
    return inner ? look_into_merge(repository, inner, trace) : merge;
}

RemovingCommit bisect_removal(Repository *repository, Trace *trace)
{
    repository->outlines = repository->outlines ?: STRING_TABLE(g_ptr_array_unref);
    repository->revisions = repository->revisions ?: STRING_TABLE(revision_free);
    Revision *whole = follow_moves(repository, repository->lineage, &trace->defined_at, trace);
    return (RemovingCommit){whole, whole ? look_into_merge(repository, whole, trace) : NULL};
}
