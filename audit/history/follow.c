/* Follows each name through its renames to its end, and writes the pattern for its last name. */
#include "trace.h"

void history_answer_clear(HistoryAnswer *answer)
{
    g_free(answer->name);
    g_free(answer->path);
    g_free(answer->new_name);
    g_free(answer->new_pattern);
    g_free(answer->lookalike);
    *answer = (HistoryAnswer){FATE_UNKNOWN};
}

static void replace_string(char **string, const char *new)
{
    g_free(*string);
    *string = g_strdup(new);
}

static void take_new_name(Sources *sources, Trace *trace, const Revision *revision,
                          const Definition *old, const Definition *new)
{
    trace->answer.fate = FATE_RENAMED;
    trace->has_new_parameters |= old->parameters != new->parameters;
    replace_string(&trace->answer.new_name, new->name);
    replace_string(&trace->name.name, new->name);
    trace->name.kinds = new->kind;
    trace->body = new;
    trace_take_paths(trace, revision);
    g_ptr_array_set_size(trace->longer_names, 0);
    trace->source = ask_sources_for(sources, new);
    for (int at_end = 0; at_end < 2; at_end++) {
        g_autofree char *longer = g_strdup_printf(at_end ? "%s?*" : "*_%s*", new->name);
        if (pattern_is_open(trace->pattern, at_end))
            g_ptr_array_add(
                trace->longer_names,
                (void *)sources_ask(sources, (Pattern){PATTERN_GLOB, longer}, SEES_FUN));
    }
}

/* A branch may rename it again, or add the new name and drop the old in two commits. */
static Successor successor_after(RemovingCommit removal, const SourceName *name)
{
    Successor inner = revision_successor(removal.inner, name);
    if (inner.is_rename && side_has(&removal.whole->after, inner.likest->definition))
        return inner;
    Successor whole = revision_successor(removal.whole, name);
    return whole.is_rename || inner.is_rename ? whole : inner;
}

/* Finds what became of the trace's name, and asks the sources about that. True if it is renamed. */
static bool take_step(Sources *sources, Repository *repository, Trace *trace)
{
    HistoryAnswer *answer = &trace->answer;
    RemovingCommit removal = bisect_removal(repository, trace);
    if (!removal.whole) {
        if (answer->commit && trace->source->presence != SOURCE_FOUND)
            answer->fate = FATE_DROPPED;
        return false;
    }
    const PlacedDefinition *old = side_find(&removal.inner->before, &trace->name, NULL);
    if (!answer->commit && is_interposer(old->definition))
        return false;
    answer->last_commit = repository_commit(repository, removal.inner->id);
    if (!answer->commit) {
        answer->commit = answer->last_commit;
        trace->was_namespace = old->definition->kind == DEFINES_NAMESPACE;
        answer->name = g_strdup(old->definition->name);
        answer->path = g_strdup(old->path);
    }
    Successor successor = successor_after(removal, &trace->name);
    const Definition *likest = successor.likest ? successor.likest->definition : NULL;
    if (likest && is_made_from(removal.inner, old->definition, likest, trace->source)) {
        answer->fate = FATE_GENERATED;
        return false;
    }
    if (likest && successor.is_rename &&
        (answer->new_name ||
         !may_give_up_borrowed_name(removal.inner, old, likest, trace->source))) {
        take_new_name(sources, trace, removal.whole, old->definition, likest);
        return true;
    }
    /* A new name that is back may be the same function's, or another's. */
    if (likest || trace->source->is_defined)
        answer->lookalike = g_strdup(likest ? likest->name : answer->new_name);
    answer->fate = fate_by_commit(repository, removal.inner, old, trace->source);
    trace->companions = ask_about_companions(sources, removal.inner, old);
    return false;
}

char *respell_pattern(Pattern pattern, const char *old, const char *new, bool has_new_parameters)
{
    g_autofree char *written = source_name_of(pattern, SEES_FUN).name;
    g_autofree char *respelt = pattern_with_new_name(pattern.text, written ?: old, old, new);
    /* Rust's hash is of the whole name. */
    bool is_too_exact = respelt && (has_new_parameters || name_rust_hash(respelt));
    return is_too_exact ? pattern_for_any_signature(respelt) : g_steal_pointer(&respelt);
}

static void write_new_pattern(Trace *trace)
{
    HistoryAnswer *answer = &trace->answer;
    bool fits_more = false;
    FOR_EACH (const SourceAnswer, longer, trace->longer_names)
        fits_more |= longer->is_defined && !g_str_has_suffix(answer->new_name, longer->name ?: " ");
    /* Only a C function is shown by its bare name, so that anchors can shut the others out. */
    bool can_anchor = trace->pattern.syntax != PATTERN_GLOB &&
                      trace->name.kinds == DEFINES_FUNCTION && trace->paths->len > 0 &&
                      g_str_has_suffix(trace->paths->pdata[0], ".c");
    answer->has_namesake = fits_more && !can_anchor;
    answer->new_pattern = fits_more && can_anchor
                              ? g_strconcat("^", answer->new_name, "$", NULL)
                              : respell_pattern(trace->pattern, answer->name, answer->new_name,
                                                trace->has_new_parameters);
}

/*
 * Any project may add to a library's namespace, so one that went says nothing. Nor does a name that
 * the sources still show, unless what they show is that name in its new scopes.
 */
static bool is_conclusive(const Trace *trace)
{
    const HistoryAnswer *answer = &trace->answer;
    if (answer->fate != FATE_RENAMED)
        return !trace->was_namespace && !trace->is_seen_in_sources;
    return !trace->is_seen_in_sources ||
           strcmp(name_last_word(answer->name), name_last_word(answer->new_name)) == 0;
}

void follow_names(Sources *sources, Repository *repository, const GPtrArray *traces)
{
    g_autoptr(GPtrArray) open = g_ptr_array_copy((GPtrArray *)traces, NULL, NULL);
    while (open->len > 0) {
        for (unsigned i = open->len; i-- > 0;)
            if (!take_step(sources, repository, open->pdata[i]))
                g_ptr_array_remove_index_fast(open, i);
        sources_run(sources);
    }
    search_changed_scopes(repository, traces);
    g_autoptr(GPtrArray) shared = g_ptr_array_new(); /* names that several files may define */
    FOR_EACH (Trace, trace, traces) {
        if (trace->companions && is_used_from_elsewhere(repository, trace->companions))
            trace->answer.fate = FATE_MOVED_OUT;
        if (!is_conclusive(trace))
            history_answer_clear(&trace->answer);
        if (trace->answer.fate != FATE_RENAMED)
            continue;
        write_new_pattern(trace);
        if (trace->body->is_static || trace->was_namespace)
            g_ptr_array_add(shared, trace);
    }
    if (shared->len > 0)
        search_namesakes(repository, shared);
}
