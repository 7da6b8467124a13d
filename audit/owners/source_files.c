#include "source_files.h"

#include <string.h>

struct SourceFiles {
    const Scope *scope;
    const char *const *roots; /* may be NULL */
    GHashTable *by_name;      /* to a GPtrArray of ProjectFile * */
    GHashTable *prefixes;     /* under which libraries are installed */
    bool has_looked, makes_library;
};

SourceFiles *source_files_new(Project *project, const Scope *scope)
{
    SourceFiles files = {
        scope, project ? project_roots(project) : NULL,
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        STRING_TABLE(NULL)};
    const GArray *all = project ? project_witnesses(project)->files : NULL;
    FOR_EACH (const ProjectFile, file, all)
        if (language_is_compiled(file->kind.language))
            lists_add(files.by_name, path_base(file->inside), file);
    g_hash_table_add(files.prefixes, g_strdup("/usr"));
    g_hash_table_add(files.prefixes, g_strdup("/usr/local"));
    FOR_EACH (Object, object, scope->objects) {
        const char *path = object->real_path;
        const char *lib = g_strrstr(path, "/lib/") ?: g_strrstr(path, "/lib64/");
        if (lib)
            g_hash_table_add(files.prefixes, g_strndup(path, (size_t)(lib - path)));
    }
    return g_memdup2(&files, sizeof files);
}

void source_files_free(SourceFiles *files)
{
    g_hash_table_unref(files->prefixes);
    g_hash_table_unref(files->by_name);
    g_free(files);
}

/* The way to it from the root that holds it; NULL if none does. */
static const char *inside_roots(const char *path, const char *const *roots)
{
    for (; roots && *roots; roots++)
        if (g_str_has_prefix(path, *roots) && path[strlen(*roots)] == '/')
            return path + strlen(*roots);
    return NULL;
}

bool path_is_in_project(const char *path, const char *const *roots)
{
    const char *inside = inside_roots(path, roots);
    return inside && !path_is_vendored(inside);
}

static bool ends_in_path(const char *whole, const char *tail)
{
    size_t before = strlen(whole) - strlen(tail);
    return g_str_has_suffix(whole, tail) && (before == 0 || whole[before - 1] == '/');
}

/* The one whose path has the most in common with it, and of two such the project's own. */
static const ProjectFile *likest_file(const SourceFiles *files, const char *path)
{
    const GPtrArray *namesakes = g_hash_table_lookup(files->by_name, path_base(path));
    const ProjectFile *best = NULL;
    size_t most = 0;
    FOR_EACH (const ProjectFile, file, namesakes) {
        bool are_alike = ends_in_path(path, file->inside) || ends_in_path(file->inside, path);
        size_t shared = are_alike ? MIN(strlen(path), strlen(file->inside)) : 0;
        if (shared > most || (shared == most && best && best->is_vendored)) {
            best = file;
            most = shared;
        }
    }
    return best;
}

static bool is_installed_header(const SourceFiles *files, const char *path)
{
    const char *include = strstr(path, "/include/");
    g_autofree char *prefix = include ? g_strndup(path, (size_t)(include - path)) : NULL;
    return (prefix && g_hash_table_contains(files->prefixes, prefix)) ||
           strstr(path, "/.cargo/registry/");
}

FileStanding source_files_find(const SourceFiles *files, const char *path, const char **shown)
{
    if (!path)
        return FILE_NOT_SHOWN;
    /* For a relative path, this drops the dots at its start. */
    g_autofree char *whole = g_canonicalize_filename(path, "/");
    const char *plain = whole + !g_path_is_absolute(path);
    bool is_installed = is_installed_header(files, plain);
    const char *inside = inside_roots(plain, files->roots);
    const ProjectFile *file = likest_file(files, plain);
    if (file ? file->is_vendored : inside && path_is_vendored(inside))
        return FILE_OF_OTHERS;
    if (!inside && is_installed && !(file && strchr(file->inside, '/')))
        return FILE_OF_OTHERS;
    if (!file)
        return FILE_ELSEWHERE;
    *shown = file->path;
    return inside ? FILE_OF_PROJECT : FILE_ALIKE;
}

static bool is_made_from(const SourceFiles *files, Object *object)
{
    g_autoptr(Reader) reader = object->has_dwarf ? reader_open(files->scope, object) : NULL;
    if (!reader)
        return path_is_in_project(object->host_path, files->roots);
    g_autoptr(GArray) symbols = reader_exports(reader, NULL);
    FOR_EACH (const Symbol, symbol, symbols) {
        if (symbol->kind != SYMBOL_FUNCTION || symbol->size == 0)
            continue;
        g_autofree char *path = reader_source_at(reader, symbol->address);
        const char *shown = NULL;
        return source_files_find(files, path, &shown) >= FILE_ALIKE;
    }
    return false;
}

bool source_files_make_a_library(SourceFiles *files)
{
    bool is_new = !files->has_looked && g_hash_table_size(files->by_name) > 0;
    FOR_EACH (Object, object, is_new ? files->scope->objects : NULL)
        if (!files->makes_library && object->is_requested && !object->is_program)
            files->makes_library = is_made_from(files, object);
    files->has_looked = true;
    return files->makes_library;
}
