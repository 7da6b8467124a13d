/*
 * Finds a commit that defines each name. Reading all of history takes too long, so it reads HEAD,
 * the commits that wrote the names into the rule files, some before those, and then a sample of the
 * rest. Only the files that differ from the working tree can hold a name that is missing there, and
 * each is read once.
 */
#include "audit/progress.h"
#include "audit/text_file.h"
#include "symtab/scope.h"
#include "symtab/sieve.h"
#include "trace.h"

#include <string.h>

enum {
    /* The sample takes each of the newest so many commits, then every second of as many, and so on.
     */
    DENSE_SAMPLE = 32,
    /* A rule from an old log or a long-lived branch may be late by about so many commits. */
    LATE_RULE = 128,
    COMMIT_COST = 16 << 10, /* as many bytes take as long as to compare two commits */
    /* A clone that lacks only its largest files is still read. An older git is slow to refuse one.
     */
    MOST_MISSES = 16,
};

typedef struct {
    Repository *repository;
    const Lineage *lineage;
    const GPtrArray *traces;
    Sieve *sieve;     /* the token of each name, to its Trace */
    GHashTable *seen; /* the blobs that were read */
    unsigned place;   /* that is being read, or was last */
    unsigned open;    /* traces without a place */
} HistorySearch;

/* ---- When was each name written into a rule? ---- */

static void note_written(const SourceText *source, void *data)
{
    const HistorySearch *search = data;
    g_autoptr(GPtrArray) traces = g_ptr_array_new();
    sieve_items(search->sieve, source->text, traces);
    FOR_EACH (Trace, trace, traces) {
        trace->written_at = MAX(trace->written_at, search->place);
    }
}

/* Where the commit took a new file from; NULL if from nowhere. */
static const char *former_path(const TreeChanges *changes, const FileVersion *new)
{
    if (file_versions_find(changes->before, new->path))
        return NULL;
    FOR_EACH (const FileVersion, old, changes->before) {
        if (strcmp(old->blob, new->blob) == 0 ||
            strcmp(path_base(old->path), path_base(new->path)) == 0)
            return old->path;
    }
    return NULL;
}

/* Reads the rule files that the commit at the place changed, and adds their `former` paths. */
static void read_rule_versions(HistorySearch *search, GHashTable *paths, GHashTable *former)
{
    const Lineage *lineage = search->lineage;
    unsigned place = search->place;
    g_auto(TreeChanges) changes =
        place + 1 < lineage->len
            ? repository_changes(search->repository, lineage->pdata[place + 1],
                                 lineage->pdata[place])
            : (TreeChanges){file_versions_new(),
                            repository_files(search->repository, lineage->pdata[place], ".")};
    FOR_EACH (const FileVersion, version, changes.after) {
        if (!g_hash_table_contains(paths, version->path))
            continue;
        repository_read(search->repository, version, note_written, search);
        if (former_path(&changes, version))
            g_hash_table_add(former, g_strdup(former_path(&changes, version)));
    }
}

/* Goes back from the place through the commits that changed one of `paths`, a set. */
static void read_rule_history(HistorySearch *search, GHashTable *paths)
{
    const Lineage *lineage = search->lineage;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const char *const first[] = {"rev-list", "--first-parent", lineage->pdata[search->place], "--"};
    for (size_t i = 0; i < G_N_ELEMENTS(first); i++)
        g_strv_builder_add(builder, first[i]);
    FOR_EACH_KEY (const char, path, paths) {
        g_autofree char *literal = g_strconcat(":(literal)", path, NULL);
        g_strv_builder_add(builder, literal);
    }
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autoptr(GPtrArray) ids = repository_lines(search->repository, (const char *const *)command);

    g_autoptr(GHashTable) former = STRING_TABLE(NULL);
    unsigned moved_at = 0;
    for (unsigned i = 0; i < ids->len && search->place < lineage->len; search->place++) {
        if (strcmp(ids->pdata[i], lineage->pdata[search->place]) != 0)
            continue;
        i++;
        read_rule_versions(search, paths, former);
        moved_at = moved_at ?: g_hash_table_size(former) > 0 ? search->place : 0;
    }
    search->place = moved_at + 1;
    if (moved_at)
        read_rule_history(search, former);
}

static void find_written(HistorySearch *search)
{
    g_autoptr(GHashTable) paths = STRING_TABLE(NULL);
    FOR_EACH (const Trace, trace, search->traces) {
        FOR_EACH (const char, path, trace->rule_paths) {
            g_autofree char *way = path_relative_to(search->repository->top, path);
            if (!g_str_has_prefix(way, "../"))
                g_hash_table_add(paths, g_steal_pointer(&way));
        }
    }
    search->place = 1;
    if (g_hash_table_size(paths) > 0)
        read_rule_history(search, paths);
}

/* ---- Which commit defines it? ---- */

static bool is_open_at(const Trace *trace, unsigned place)
{
    return trace->defined_at == 0 || trace->defined_at == place;
}

static void note_defined(const SourceText *source, void *data)
{
    HistorySearch *search = data;
    g_autoptr(GPtrArray) traces = g_ptr_array_new();
    if (source->file->kind.language == LANGUAGE_FORTRAN) /* which may spell a name in any case */
        g_ptr_array_extend(traces, (GPtrArray *)search->traces, NULL, NULL);
    else if (sieve_passes(search->sieve, source->text, source->length))
        sieve_items(search->sieve, source->text, traces);
    g_autoptr(GPtrArray) definitions = NULL;
    FOR_EACH (Trace, trace, traces) {
        if (!is_open_at(trace, search->place))
            continue;
        definitions = definitions ?: definitions_read(source);
        if (!any_definition_is_of(definitions, &trace->name))
            continue;
        search->open -= trace->defined_at == 0;
        trace->defined_at = search->place;
        g_ptr_array_add(trace->paths, g_strdup(source->file->inside));
    }
}

/* Reads what the place has that the last one read had not. False if the search is to end. */
static bool read_place(HistorySearch *search, unsigned place, size_t most_bytes)
{
    Repository *repository = search->repository;
    if (search->open == 0 || repository->bytes_read > most_bytes)
        return false;
    g_auto(TreeChanges) changes = repository_changes(repository, search->lineage->pdata[place],
                                                     search->lineage->pdata[search->place]);
    search->place = place;
    repository->bytes_read += COMMIT_COST;
    FOR_EACH (const FileVersion, version, changes.before) {
        if (repository->bytes_read > most_bytes || repository->misses > MOST_MISSES)
            return false;
        progress_show("history, commit", place, search->lineage->len - 1);
        if (file_version_is_own_code(version) &&
            g_hash_table_add(search->seen, g_strdup(version->blob)))
            repository_read(repository, version, note_defined, search);
    }
    return true;
}

/* The first place after `place` at which an open name was written into a rule; else 0. */
static unsigned next_written(const HistorySearch *search, unsigned place)
{
    unsigned next = 0;
    FOR_EACH (const Trace, trace, search->traces) {
        if (trace->defined_at == 0 && trace->written_at > place)
            next = MIN(next ?: G_MAXUINT, trace->written_at);
    }
    return next;
}

/* Reads the commits that lie so far `back` from those that wrote the names. */
static void read_written(HistorySearch *search, unsigned back, size_t most_bytes)
{
    for (unsigned place = 0; (place = next_written(search, place));)
        if (!read_place(search, MIN(place + back, search->lineage->len - 1), most_bytes))
            return;
}

static void read_sample(HistorySearch *search, unsigned dense, size_t most_bytes)
{
    search->place = 1;
    for (unsigned place = 2; place < search->lineage->len && read_place(search, place, most_bytes);)
        place += 1 + place / dense;
}

static Sieve *sieve_of_names(const GPtrArray *traces)
{
    Sieve *sieve = sieve_new();
    FOR_EACH (Trace, trace, traces)
        sieve_add(sieve, name_last_word(trace->name.name), trace);
    sieve_seal(sieve);
    return sieve;
}

void search_definitions(Repository *repository, const GPtrArray *traces, const SearchLimits *limits)
{
    g_autoptr(Sieve) sieve = sieve_of_names(traces);
    g_autoptr(GHashTable) seen = STRING_TABLE(NULL);
    const Lineage *lineage = repository->lineage;
    HistorySearch search = {repository, lineage, traces, sieve, seen, .open = traces->len};

    /* HEAD comes first, since even a partial clone has its files. */
    size_t most_bytes = repository->bytes_read + limits->for_rules;
    if (!read_place(&search, 1, most_bytes) || search.open == 0)
        return;
    find_written(&search);
    search.place = 1;
    read_written(&search, 0, most_bytes);

    most_bytes = repository->bytes_read + limits->for_sample;
    read_written(&search, LATE_RULE, most_bytes);
    read_sample(&search, DENSE_SAMPLE, most_bytes);
    read_sample(&search, lineage->len, most_bytes); /* which is all of a small project */
}

/* ---- Has another file a function of the new name? ---- */

static void note_namesakes(const SourceText *source, void *sieve)
{
    g_autoptr(GPtrArray) traces = g_ptr_array_new();
    if (!source->fault)
        sieve_items(sieve, source->text, traces);
    g_autoptr(GPtrArray) definitions = NULL;
    FOR_EACH (Trace, trace, traces) {
        if (g_ptr_array_find_with_equal_func(trace->paths, source->file->inside, g_str_equal, NULL))
            continue;
        definitions = definitions ?: definitions_read(source);
        trace->answer.has_namesake |= any_definition_is_of(definitions, &trace->name);
    }
}

void search_namesakes(Repository *repository, const GPtrArray *traces)
{
    g_autoptr(Sieve) sieve = sieve_of_names(traces);
    repository_read_present(repository, true, note_namesakes, sieve);
}
