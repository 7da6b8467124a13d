/* Adds the roots up to one project. */
#include "audit/source_text.h"
#include "audit/text_file.h"
#include "audit/words.h"
#include "symtab/scope.h"
#include "tops.h"
#include "walk.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

struct Project {
    unsigned jobs;
    GHashTable *shown;  /* the real path of each root, to how reports show it */
    GHashTable *listed; /* a real path, to its ListedFolder */
    char **roots;       /* the keys of `shown`, sorted; NULL until they are asked for */
    FileList witnesses; /* empty likewise */
};

Project *project_new(unsigned jobs)
{
    Project *project = g_new(Project, 1);
    *project = (Project){
        jobs, STRING_TABLE(g_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)listed_folder_free)};
    return project;
}

void project_free(Project *project)
{
    g_hash_table_unref(project->shown);
    g_hash_table_unref(project->listed);
    g_free(project->roots);
    g_clear_pointer(&project->witnesses.files, g_array_unref);
    g_clear_pointer(&project->witnesses.gaps, g_array_unref);
    g_free(project);
}

/* Taking ".." out by its spelling would lead elsewhere behind a link. */
static char *shown_path(const char *path)
{
    return strstr(path, "/..") ? g_strdup(path) : path_for_reports(path);
}

bool project_add_root(Project *project, const char *path, GError **error)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real)
        return file_error(error, path, "%s", g_strerror(errno));
    Language language = file_kind(path).language;
    if (!g_file_test(real, G_FILE_TEST_IS_DIR) &&
        !(g_file_test(real, G_FILE_TEST_IS_REGULAR) && language_is_witness(language) &&
          language != LANGUAGE_UNKNOWN))
        return file_error(error, path, "not a directory of sources");
    if (!g_hash_table_contains(project->shown, real))
        g_hash_table_insert(project->shown, g_steal_pointer(&real), shown_path(path));
    g_clear_pointer(&project->roots, g_free);
    return true;
}

void project_add_tree_of(Project *project, const char *path)
{
    g_autofree char *top = checkout_top(path) ?: source_tree_top(path);
    if (top)
        project_add_root(project, top, NULL);
}

static int compare_inner_first(const void *a, const void *b)
{
    return compare_strings(b, a);
}

const char *const *project_roots(Project *project)
{
    unsigned count = 0;
    if (!project->roots) {
        project->roots = (char **)g_hash_table_get_keys_as_array(project->shown, &count);
        qsort(project->roots, count, sizeof *project->roots, compare_inner_first);
    }
    return (const char *const *)project->roots;
}

static const ListedFolder *listed_folder(Project *project, const char *shown, const char *real)
{
    ListedFolder *listed = g_hash_table_lookup(project->listed, real);
    if (!listed) {
        listed = folder_list(shown, real, project->jobs);
        g_hash_table_insert(project->listed, listed->real, listed);
    }
    return listed;
}

const FileList *project_list(Project *project, const char *folder)
{
    g_autofree char *real = path_resolved(folder);
    g_autofree char *shown = shown_path(folder);
    return &listed_folder(project, g_hash_table_lookup(project->shown, real) ?: shown, real)->list;
}

typedef struct {
    const char *word;
    const ProjectFile *files;
    bool *holds_word; /* for each */
} WordSearch;

static void search_for_word(const SourceText *source, void *data)
{
    const WordSearch *search = data;
    search->holds_word[source->file - search->files] =
        !source->fault && strstr(source->text, search->word);
}

GArray *project_search_scripts(Project *project, const char *folder, const char *word)
{
    g_autoptr(GArray) files = ARRAY_OF(ProjectFile, NULL);
    FOR_EACH (const ProjectFile, file, project_list(project, folder)->files)
        if (file->type <= FILE_LINK &&
            (language_generates(file->kind.language) || file->kind.is_loose))
            g_array_append_val(files, *file);
    g_autofree bool *holds_word = g_new0(bool, files->len);
    WordSearch search = {word, (const ProjectFile *)files->data, holds_word};
    source_files_read(search.files, files->len, project->jobs, search_for_word, &search);
    GArray *found = ARRAY_OF(ProjectFile, NULL);
    for (unsigned i = 0; i < files->len; i++)
        if (holds_word[i])
            g_array_append_val(found, search.files[i]);
    return found;
}

char *project_file_path(const char *folder, const ProjectFile *file)
{
    return strcmp(folder, ".") == 0 ? g_strdup(file->inside)
                                    : g_build_filename(folder, file->inside, NULL);
}

/* ---- The witnesses ---- */

/* Did the walk of one of `taken` (ListedFolder *) enter the folder with this real path? */
static bool was_entered(const GPtrArray *taken, const char *real)
{
    FOR_EACH (const ListedFolder, listed, taken) {
        if (!path_is_within(real, listed->real))
            continue;
        const char *rest = real + strlen(listed->real);
        g_autofree char *way = g_strconcat(rest + (*rest == '/'), *rest ? "/" : "", NULL);
        if (g_hash_table_contains(listed->folders, way))
            return true;
    }
    return false;
}

static bool is_taken(const GPtrArray *taken, const char *real)
{
    if (g_file_test(real, G_FILE_TEST_IS_DIR))
        return was_entered(taken, real);
    g_autofree char *folder = g_path_get_dirname(real);
    return was_entered(taken, folder) && path_names_code(real);
}

static void take(Project *project, GPtrArray *taken, const ListedFolder *listed)
{
    g_ptr_array_add(taken, (void *)listed);
    FOR_EACH (const ProjectFile, file, listed->list.files)
        if (file->type == FILE_REGULAR && language_is_witness(file->kind.language))
            g_array_append_val(project->witnesses.files, *file);
    g_array_append_vals(project->witnesses.gaps, listed->list.gaps->data, listed->list.gaps->len);
}

static void follow_link(Project *project, GPtrArray *taken, const ProjectFile *link)
{
    g_autofree char *target = realpath(link->path, NULL);
    if (!target) {
        /* A loop holds nothing, but a link that dangles stands for a file that is missing. */
        ProjectGap gap = {link->path, g_strerror(errno), help_make_readable};
        if (errno != ELOOP && path_names_code(link->inside))
            g_array_append_val(project->witnesses.gaps, gap);
        return;
    }
    for (const char *const *root = project_roots(project); *root; root++)
        if (path_is_within(*root, target))
            return;
    if (is_taken(taken, target))
        return;
    if (g_file_test(target, G_FILE_TEST_IS_DIR))
        take(project, taken, listed_folder(project, link->path, target));
    else if (g_file_test(target, G_FILE_TEST_IS_REGULAR) &&
             language_is_witness(link->kind.language))
        g_array_append_val(project->witnesses.files, *link);
}

const FileList *project_witnesses(Project *project)
{
    if (project->witnesses.files)
        return &project->witnesses;
    project->witnesses = (FileList){ARRAY_OF(ProjectFile, NULL), ARRAY_OF(ProjectGap, NULL)};
    g_autoptr(GPtrArray) taken = g_ptr_array_new();
    const char *const *roots = project_roots(project);
    for (unsigned i = g_hash_table_size(project->shown); i-- > 0;)
        if (!is_taken(taken, roots[i]))
            take(project, taken,
                 listed_folder(project, g_hash_table_lookup(project->shown, roots[i]), roots[i]));
    /* Links come last, so that a file goes by its own path where it has one. */
    for (unsigned i = 0, count = taken->len; i < count; i++) {
        FOR_EACH (const ProjectFile, file, ((const ListedFolder *)taken->pdata[i])->list.files)
            if (file->type == FILE_LINK)
                follow_link(project, taken, file);
    }
    return &project->witnesses;
}
