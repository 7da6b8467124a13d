/* Finds the commit that took a name away, by halving: each step reads only the files that had it.
 */
#include "trace.h"

#include <string.h>

static bool commit_defines(Repository *repository, const char *id, const Trace *trace)
{
    FOR_EACH (const char, path, trace->paths) {
        g_autoptr(GArray) files = repository_files(repository, id, path);
        g_autoptr(GPtrArray) definitions =
            files->len == 1 ? repository_definitions(repository, (FileVersion *)files->data) : NULL;
        if (definitions && any_definition_is_of(definitions, &trace->name))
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
        unsigned middle = lacks + (has - lacks) / 2;
        if (commit_defines(repository, lineage->pdata[middle], trace))
            has = middle;
        else
            lacks = middle;
    }
    return lacks;
}

static const Revision *revision_at(const Checkout *checkout, const Lineage *lineage, unsigned place)
{
    const char *id = lineage->pdata[place];
    Revision *revision = g_hash_table_lookup(checkout->revisions, id ?: "");
    if (!revision) {
        revision = revision_read(checkout->repository, lineage->pdata[place + 1], id);
        g_hash_table_insert(checkout->revisions, revision->id ?: (char *)"", revision);
    }
    return revision;
}

/* Follows the name from `*place`, which defines it, through each move to another file. */
static const Revision *follow_moves(const Checkout *checkout, const Lineage *lineage,
                                    unsigned *place, Trace *trace)
{
    while (*place > 0) {
        unsigned misses = checkout->repository->misses;
        *place = halve(checkout->repository, lineage, *place, trace);
        /* What could not be read has looked like a file without the name. */
        if (checkout->repository->misses > misses)
            return NULL;
        const Revision *revision = revision_at(checkout, lineage, *place);
        const PlacedDefinition *moved = side_find(&revision->after, &trace->name, NULL);
        if (!moved)
            return side_find(&revision->before, &trace->name, NULL) ? revision : NULL;
        g_ptr_array_set_size(trace->paths, 0);
        for (; moved; moved = side_find(&revision->after, &trace->name, moved))
            g_ptr_array_add(trace->paths, g_strdup(moved->path));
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
static const Revision *look_into_merge(const Checkout *checkout, const Revision *merge,
                                       Trace *trace)
{
    if (!merge->id)
        return merge;
    g_autoptr(GPtrArray) branch = merged_branch(checkout->repository, merge->id);
    unsigned place = branch->len - 1;
    if (branch->len < 2 || !commit_defines(checkout->repository, branch->pdata[place], trace))
        return merge;
    const Revision *inner = follow_moves(checkout, branch, &place, trace);
    return inner ? look_into_merge(checkout, inner, trace) : merge;
}

RemovingCommit bisect_removal(const Checkout *checkout, Trace *trace)
{
    const Revision *whole = follow_moves(checkout, checkout->lineage, &trace->defined_at, trace);
    return (RemovingCommit){whole, whole ? look_into_merge(checkout, whole, trace) : NULL};
}
