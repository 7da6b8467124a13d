/* Keeps the names that were asked about, and puts them to each checkout in turn. */
#include "audit/words.h"
#include "symtab/parallel.h"
#include "symtab/scope.h"
#include "trace.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Each is compared with all that its commit changed. Real projects have a few dozen at most. */
    MOST_NAMES_FOLLOWED = 500,
    /* In commits. Half of all broken rules are mended within five months, and few projects make
     * more in that time. */
    LEAST_ADVISED_DEPTH = 1000,
};

static const SearchLimits usual_search_limits = {
    .for_rules = 256 << 20, /* a few seconds */
    .for_sample = 16 << 20, /* most names are other people's, and never found */
};

struct History {
    Sources *sources;
    const char *baseline;
    GHashTable *traces;      /* by all that was asked, to Trace */
    GPtrArray *queue;        /* Trace * */
    GPtrArray *repositories; /* Repository *; NULL until they are needed */
    GPtrArray *warnings;
    unsigned followed;
};

static void trace_free(void *data)
{
    Trace *trace = data;
    history_answer_clear(&trace->answer);
    g_free((char *)trace->pattern.text);
    g_free(trace->name.name);
    g_ptr_array_unref(trace->rule_paths);
    g_ptr_array_unref(trace->paths);
    g_ptr_array_unref(trace->longer_names);
    g_free(trace);
}

History *history_new(Sources *sources, const char *baseline)
{
    History *history = g_new(History, 1);
    *history = (History){sources, baseline, STRING_TABLE(trace_free), g_ptr_array_new(),
                         .warnings = g_ptr_array_new_with_free_func(g_free)};
    return history;
}

void history_free(History *history)
{
    g_hash_table_unref(history->traces);
    g_ptr_array_unref(history->queue);
    g_clear_pointer(&history->repositories, g_ptr_array_unref);
    g_ptr_array_unref(history->warnings);
    g_free(history);
}

/* They take drain(), or reef::Pool::drain, for tide::Pool::drain, lest they miss a name. */
static bool is_settled_by_sources(const Trace *trace)
{
    const char *name = trace->name.name, *found = trace->source->name;
    return !found || name_last_word(name) == name ||
           (trace->source->is_defined && (strstr(found, name) || g_str_has_suffix(name, found)));
}

static Trace *trace_new(History *history, Pattern pattern, unsigned sees)
{
    Trace *trace = g_new(Trace, 1);
    *trace = (Trace){.pattern = {pattern.syntax, g_strdup(pattern.text)},
                     .rule_paths = g_ptr_array_new_with_free_func(g_free),
                     .name = source_name_of(pattern, sees),
                     .paths = g_ptr_array_new_with_free_func(g_free),
                     .longer_names = g_ptr_array_new()};
    trace->source = sources_ask(history->sources, pattern, sees);
    trace->is_seen_in_sources = trace->source->presence == SOURCE_FOUND;
    if (!trace->name.name || (trace->is_seen_in_sources && is_settled_by_sources(trace)))
        return trace;
    NameShape shape;
    name_shape_of_symbol(trace->name.name, &shape);
    trace->answer.is_common = !trace->source->defines_family && !name_is_distinctive(&shape, 0);
    /* A sanitizer's one word is as likely to mean a library or a folder. */
    if (shape.word_count > 1 || !(sees & SEES_MODULE) || strstr(pattern.text, "::"))
        g_ptr_array_add(history->queue, trace);
    return trace;
}

const HistoryAnswer *history_ask(History *history, Pattern pattern, unsigned sees,
                                 const RuleFile *file)
{
    g_autofree char *key = g_strdup_printf("%d %x %s", pattern.syntax, sees, pattern.text);
    Trace *trace = g_hash_table_lookup(history->traces, key);
    if (!trace) {
        trace = trace_new(history, pattern, sees);
        g_hash_table_insert(history->traces, g_steal_pointer(&key), trace);
    }
    g_autofree char *real = realpath(file->path, NULL);
    if (real && !g_ptr_array_find_with_equal_func(trace->rule_paths, real, g_str_equal, NULL))
        g_ptr_array_add(trace->rule_paths, g_steal_pointer(&real));
    return &trace->answer;
}

/* Of a part of a checkout, what left that part would look removed. */
static GPtrArray *open_repositories(const char *const *roots, const char *baseline)
{
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)repository_free);
    for (; *roots; roots++) {
        g_autofree char *top = checkout_top(*roots);
        Repository *repository =
            g_strcmp0(top, *roots) == 0 ? repository_open(top, baseline) : NULL;
        if (repository)
            g_ptr_array_add(all, repository);
    }
    return all;
}

/* How to fetch what the clone lacks; NULL if that is nothing. Interned. */
static const char *advise_fetch(const Repository *repository)
{
    if (!repository->is_shallow)
        return repository->misses > 0 ? "run 'git fetch --refetch --no-filter'" : NULL;
    /* How deep is enough cannot be seen from this side of the edge. */
    unsigned depth = repository->lineage->len - 1, advised = MAX(LEAST_ADVISED_DEPTH, depth * 10);
    g_autofree char *advice =
        g_strdup_printf("it is %u commit%s deep: run 'git fetch --depth=%u', or set 'fetch-depth: "
                        "%u' on GitHub or 'GIT_DEPTH: %u' on GitLab; for all of history, "
                        "--unshallow or 0",
                        depth, plural(depth), advised, advised, advised);
    return intern_string(advice);
}

/* Takes the sentence. */
static void warn(History *history, char *sentence)
{
    if (g_ptr_array_find_with_equal_func(history->warnings, sentence, g_str_equal, NULL))
        g_free(sentence);
    else
        g_ptr_array_add(history->warnings, sentence);
}

/* Leaves in the queue what this checkout does not settle. */
static void ask_repository(History *history, Repository *repository)
{
    GPtrArray *queue = history->queue;
    search_definitions(repository, queue, &usual_search_limits);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    FOR_EACH (Trace, trace, queue)
        if (trace->defined_at > 0 && history->followed++ < MOST_NAMES_FOLLOWED)
            g_ptr_array_add(found, trace);
    if (history->followed > MOST_NAMES_FOLLOWED)
        warn(history, g_strdup_printf("history was followed for only %d names, which is the limit; "
                                      "mend their rules, and audit again",
                                      MOST_NAMES_FOLLOWED));
    follow_names(history->sources, repository, found);

    const char *deepen = advise_fetch(repository);
    for (unsigned i = queue->len; i-- > 0;) {
        Trace *trace = queue->pdata[i];
        if (trace->answer.commit || trace->is_seen_in_sources || trace->was_namespace) {
            g_ptr_array_remove_index_fast(queue, i);
            continue;
        }
        trace->answer.deepen = trace->answer.deepen ?: deepen;
        trace->answer.fate = trace->answer.deepen ? FATE_BEYOND_EDGE : FATE_UNKNOWN;
        trace->written_at = trace->defined_at = 0;
        g_ptr_array_set_size(trace->paths, 0);
    }
}

void history_run(History *history)
{
    if (history->queue->len > 0 && !history->repositories)
        history->repositories =
            open_repositories(sources_roots(history->sources), history->baseline);
    FOR_EACH (Repository, repository, history->repositories)
        if (history->queue->len > 0)
            ask_repository(history, repository);
    FOR_EACH (const Trace, trace, history->queue)
        if (trace->answer.deepen)
            warn(history, g_strdup_printf("this clone lacks history that would show whether a "
                                          "missing name was renamed or removed; %s",
                                          trace->answer.deepen));
    g_ptr_array_set_size(history->queue, 0);
}

const GPtrArray *history_warnings(const History *history)
{
    return history->warnings;
}
