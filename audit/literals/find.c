/* Finds the source files that hold rules. A hook can be in any, so all are searched for its name.
 */
#include "audit/literals.h"

#include "audit/source_text.h"
#include "runs.h"
#include "symtab/sieve.h"

#include <pthread.h>

typedef struct {
    const GArray *files; /* ProjectFile */
    Sieve *sieve;
    GPtrArray *wanted;    /* char *: the names that are searched for; NULL for hooks */
    GPtrArray *elsewhere; /* char *: the names that hooks return and their files do not define */
    bool *holds_rules;    /* by file */
    pthread_mutex_t lock;
} SourceHookSearch;

static bool may_hold_literals(FileKind kind)
{
    return (kind.language == LANGUAGE_C || kind.language == LANGUAGE_CXX) && !kind.is_template &&
           !kind.is_loose;
}

bool path_may_hold_literals(const char *path)
{
    return may_hold_literals(file_kind(path));
}

static void search_file(const SourceText *file, void *data)
{
    SourceHookSearch *search = data;
    if (file->fault || !sieve_passes(search->sieve, file->text, file->length))
        return;
    g_autoptr(Source) source = source_read(file->file->path, file->text, file->length);
    FOR_EACH (const char, name, search->wanted)
        source_add_arrays(source, name);
    search->holds_rules[file->file - &g_array_index(search->files, ProjectFile, 0)] |=
        source->runs->len > 0;
    pthread_mutex_lock(&search->lock);
    FOR_EACH (const char, name, search->wanted ? NULL : source->elsewhere)
        if (!strcasestr(name, "suppressions") && strlen(name) >= SIEVE_SHORTEST_TOKEN)
            g_ptr_array_add(search->elsewhere, g_strdup(name));
    pthread_mutex_unlock(&search->lock);
}

static void search_files(SourceHookSearch *search, const char *const *tokens, unsigned count,
                         unsigned jobs)
{
    g_autoptr(Sieve) sieve = search->sieve = sieve_new();
    for (unsigned i = 0; i < count; i++)
        sieve_add(sieve, tokens[i], NULL);
    sieve_seal(sieve);
    const GArray *files = search->files;
    source_files_read((const ProjectFile *)files->data, files->len, jobs, search_file, search);
}

void literals_find(const FileList *list, const char *dir, unsigned jobs, GPtrArray *paths)
{
    static const char *const marks[] = {"uppressions", "UPPRESSIONS"};
    g_autoptr(GArray) files = ARRAY_OF(ProjectFile, NULL);
    FOR_EACH (const ProjectFile, file, list->files)
        if (file->type == FILE_REGULAR && may_hold_literals(file->kind) &&
            !path_is_installed(file->inside))
            g_array_append_val(files, *file);
    g_autoptr(GPtrArray) elsewhere = g_ptr_array_new_with_free_func(g_free);
    g_autofree bool *holds_rules = g_new0(bool, files->len + 1);
    SourceHookSearch search = {files, .elsewhere = elsewhere, holds_rules,
                               PTHREAD_MUTEX_INITIALIZER};
    search_files(&search, marks, G_N_ELEMENTS(marks), jobs);
    search.wanted = elsewhere;
    if (elsewhere->len > 0)
        search_files(&search, (const char *const *)elsewhere->pdata, elsewhere->len, jobs);
    pthread_mutex_destroy(&search.lock);
    for (unsigned i = 0; i < files->len; i++)
        if (holds_rules[i])
            g_ptr_array_add(paths, project_file_path(dir, &g_array_index(files, ProjectFile, i)));
}
