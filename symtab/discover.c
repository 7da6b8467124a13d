/* Turns --libs and --bin into the scope's requested objects. */
#include "discover.h"
#include "elf_file.h"
#include "listing.h"
#include "object.h"
#include "symtab/parallel.h"
#include "sysroot.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* A file that may turn out to be a module. */
typedef struct {
    Module *module;
    GError *refusal;  /* why it is none */
    unsigned indexed; /* how many of its paths Walk.below has seen */
} Candidate;

/* A directory by the path that led to it and by its real one. */
typedef struct {
    char *path, *real;
} DirectoryPaths;

/* A link, by its own real path, or another entry that is not known to be a file or a directory. */
typedef struct {
    DirectoryPaths place;
    char *target; /* its real path; NULL if there is none */
    int failure;  /* errno, if so */
} Unresolved;

/* One of an object's paths that is named like a library. */
typedef struct {
    Candidate *candidate;
    const char *path; /* the object's */
} Library;

/* One --libs or --bin. */
typedef struct {
    const char *option, *typed;
    DirectoryPaths place;
    bool is_directory;
    GPtrArray *reached; /* Candidate *, borrowed */
} Root;

typedef struct {
    Scope *scope;
    GPtrArray *candidates;
    GHashTable *by_real_path; /* to Candidate *, borrowed */
    GHashTable *seen; /* the real path of each file and directory walked, to its EntryKind */
    Root *root;
    GHashTable *entered; /* real paths of the directories walked under this root */
    GArray *unresolved;  /* Unresolved, until their targets are walked */
    GArray *links;       /* DirectoryPaths: links to directories, which wait for the real ones */
    GHashTable *below;   /* a directory, to a GArray of the Libraries at any depth in it */
    unsigned indexed;    /* how many of the root's candidates that has seen */
} Walk;

static void candidate_free(void *data)
{
    Candidate *candidate = data;
    g_clear_pointer(&candidate->module, module_free);
    g_clear_error(&candidate->refusal);
    g_free(candidate);
}

static void place_clear(void *data)
{
    g_free(((DirectoryPaths *)data)->path);
    g_free(((DirectoryPaths *)data)->real);
}

static void unresolved_clear(void *data)
{
    place_clear(&((Unresolved *)data)->place);
    g_free(((Unresolved *)data)->target);
}

static void root_clear(void *data)
{
    place_clear(&((Root *)data)->place);
    g_ptr_array_unref(((Root *)data)->reached);
}

static Object *add_file(Walk *walk, const char *path, const char *real)
{
    Candidate *candidate = g_hash_table_lookup(walk->by_real_path, real);
    if (!candidate) {
        candidate = g_new0(Candidate, 1);
        candidate->module = module_new(walk->scope, real);
        g_ptr_array_add(walk->candidates, candidate);
        g_hash_table_insert(walk->by_real_path, candidate->module->object.real_path, candidate);
    }
    g_ptr_array_add(walk->root->reached, candidate);
    object_add_path(&candidate->module->object, path);
    return &candidate->module->object;
}

static void warn(Walk *walk, const char *path, const char *cause)
{
    g_ptr_array_add(walk->scope->warnings,
                    g_strdup_printf("%s%s: %s; passed over", walk->scope->sysroot, path, cause));
}

/* The rest of `path` from the slash after `dir`; NULL if it does not lie there. */
static const char *path_below(const char *path, const char *dir)
{
    size_t length = strcmp(dir, "/") == 0 ? 0 : strlen(dir);
    return strncmp(path, dir, length) == 0 && path[length] == '/' ? path + length : NULL;
}

static void note_unreadable(Walk *walk, const DirectoryPaths *place, int cause)
{
    Object *object = add_file(walk, place->path, place->real);
    g_autofree char *trouble = g_strdup_printf("%s: %s", object->host_path, g_strerror(cause));
    object_note_gap(object, GAP_CONTENTS | GAP_PATHS, trouble);
}

static void walk_directory(Walk *walk, const DirectoryPaths *dir, const Listing *listing);

static void list_and_walk(Walk *walk, const DirectoryPaths *dir)
{
    g_autoptr(Listing) listing = listing_read(walk->scope, dir->real, walk->entered);
    if (listing)
        walk_directory(walk, dir, listing);
}

/* Finds out what an entry is that its directory does not call a file or a directory. */
static void resolve_entry(Walk *walk, const Unresolved *entry)
{
    const char *path = entry->place.path, *own = entry->place.real, *real = entry->target;
    if (real && g_hash_table_lookup(walk->seen, real) == GINT_TO_POINTER(ENTRY_NO_MODULE))
        return;
    const Candidate *known = real ? g_hash_table_lookup(walk->by_real_path, real) : NULL;
    g_autofree char *host_path = real ? g_strconcat(walk->scope->sysroot, real, NULL) : NULL;
    struct stat status = {.st_mode = S_IFREG};
    if (!real || (!(known && known->module->is_regular) && stat(host_path, &status) != 0)) {
        int cause = real ? errno : entry->failure;
        if (cause == EACCES)
            note_unreadable(walk, &entry->place, cause);
        else if (cause == ELOOP)
            warn(walk, path, "a loop of symbolic links");
    } else if (S_ISREG(status.st_mode)) {
        object_add_path(add_file(walk, path, real), own);
    } else if (!S_ISDIR(status.st_mode)) {
        if (path_names_library(path))
            warn(walk, path, "not a regular file");
    } else if (strcmp(real, own) == 0) {
        list_and_walk(walk, &entry->place);
    } else {
        DirectoryPaths link = {g_strdup(path), g_strdup(real)};
        g_array_append_val(walk->links, link);
    }
}

static void walk_entry(Walk *walk, const DirectoryPaths *dir, const DirectoryEntry *entry)
{
    g_autofree char *real = path_in(dir->real, entry->name);
    g_autofree char *path = entry->kind == ENTRY_NO_MODULE ? NULL : path_in(dir->path, entry->name);
    if (entry->kind == ENTRY_OTHER) {
        Unresolved unresolved = {{g_steal_pointer(&path), g_steal_pointer(&real)}};
        g_array_append_val(walk->unresolved, unresolved);
    } else if (entry->below) {
        walk_directory(walk, &(DirectoryPaths){path, real}, entry->below);
    } else {
        if (entry->kind == ENTRY_FILE)
            ((Module *)add_file(walk, path, real))->is_regular = true;
        g_hash_table_insert(walk->seen, g_steal_pointer(&real), GINT_TO_POINTER(entry->kind));
    }
}

static void walk_directory(Walk *walk, const DirectoryPaths *dir, const Listing *listing)
{
    g_hash_table_add(walk->entered, g_strdup(dir->real));
    g_hash_table_insert(walk->seen, g_strdup(dir->real), GINT_TO_POINTER(ENTRY_DIRECTORY));
    if (listing->failure)
        note_unreadable(walk, dir, listing->failure);
    FOR_EACH (const DirectoryEntry, entry, listing->entries)
        walk_entry(walk, dir, entry);
}

static void find_target(unsigned index, void *data)
{
    const Walk *walk = data;
    Unresolved *entry = &g_array_index(walk->unresolved, Unresolved, index);
    const char *own = entry->place.real;
    g_autofree char *dir = g_path_get_dirname(own);
    entry->target = sysroot_resolve(walk->scope->sysroot, dir, path_base(own), walk->seen);
    entry->failure = errno;
}

/* Links come last, so that those to files in the tree need no look at their targets. */
static void walk_tree(Walk *walk, const DirectoryPaths *top)
{
    walk->unresolved = ARRAY_OF(Unresolved, unresolved_clear);
    list_and_walk(walk, top);
    /* Where the file system does not say what an entry is, each level takes a turn. */
    while (walk->unresolved->len > 0) {
        g_autoptr(GArray) entries = walk->unresolved;
        parallel_for_small(entries->len, walk->scope->request.jobs, find_target, walk);
        walk->unresolved = ARRAY_OF(Unresolved, unresolved_clear);
        FOR_EACH (const Unresolved, unresolved, entries)
            resolve_entry(walk, unresolved);
    }
    g_clear_pointer(&walk->unresolved, g_array_unref);
}

static void index_library(Walk *walk, Library library)
{
    if (!path_names_library(library.path))
        return;
    g_autofree char *dir = g_strdup(library.path);
    for (char *slash; (slash = strrchr(dir, '/')) && slash > dir;) {
        *slash = '\0';
        GArray *libraries = g_hash_table_lookup(walk->below, dir);
        if (!libraries) {
            libraries = ARRAY_OF(Library, NULL);
            g_hash_table_insert(walk->below, g_strdup(dir), libraries);
        }
        g_array_append_val(libraries, library);
    }
}

/* Indexes the paths that an object has gained. */
static void index_libraries(Walk *walk, Candidate *candidate)
{
    Object *object = &candidate->module->object;
    for (; candidate->indexed < object->paths->len; candidate->indexed++)
        index_library(walk, (Library){candidate, object->paths->pdata[candidate->indexed]});
}

/* A link to a directory that was walked already only gives its libraries further paths. */
static void add_paths_through(Walk *walk, const DirectoryPaths *link)
{
    for (; walk->indexed < walk->root->reached->len; walk->indexed++)
        index_libraries(walk, walk->root->reached->pdata[walk->indexed]);
    const GArray *libraries = g_hash_table_lookup(walk->below, link->real);
    for (unsigned i = 0, known = libraries ? libraries->len : 0; i < known; i++) {
        Library library = g_array_index(libraries, Library, i);
        g_autofree char *path = g_strconcat(link->path, library.path + strlen(link->real), NULL);
        object_add_path(&library.candidate->module->object, path);
        index_libraries(walk, library.candidate);
    }
}

static void follow_link(Walk *walk, const DirectoryPaths *link)
{
    if (path_below(walk->root->place.real, link->real))
        return; /* it leads up, to everything beside the tree */
    if (!g_hash_table_contains(walk->entered, link->real))
        walk_tree(walk, link);
    else if (!path_below(link->path, link->real))
        add_paths_through(walk, link);
}

/* Inside a sysroot a path starts at its top; one that spells the sysroot out is taken too. */
static char *absolute_path(const Scope *scope, const char *typed)
{
    if (!*scope->sysroot)
        return g_canonicalize_filename(typed, NULL);
    g_autofree char *on_host = g_canonicalize_filename(typed, NULL);
    g_autofree char *sysroot = g_canonicalize_filename(scope->request.sysroot, NULL);
    if (strcmp(on_host, sysroot) == 0)
        return g_strdup("/");
    return g_canonicalize_filename(path_below(on_host, sysroot) ?: typed, "/");
}

static bool root_fail(const Root *root, const char *cause, GError **error)
{
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "%s '%s': %s", root->option, root->typed,
                cause);
    return false;
}

static bool walk_root(Walk *walk, Root *root, GError **error)
{
    const char *sysroot = walk->scope->sysroot;
    if (!*root->typed)
        return root_fail(root, "the path is empty", error);
    root->place.path = absolute_path(walk->scope, root->typed);
    root->place.real = sysroot_real_path(sysroot, *sysroot ? root->place.path : root->typed);
    if (!root->place.real)
        return root_fail(root, g_strerror(errno), error);

    walk->root = root;
    bool is_bin = strcmp(root->option, "--bin") == 0;
    g_autofree char *host_path = g_strconcat(sysroot, root->place.real, NULL);
    root->is_directory = g_file_test(host_path, G_FILE_TEST_IS_DIR);
    if (!root->is_directory) {
        add_file(walk, root->place.path, root->place.real)->is_bin |= is_bin;
        return true;
    }
    if (is_bin)
        return root_fail(root, "is a directory; use --libs for a directory", error);

    g_ptr_array_add(walk->scope->roots, g_strdup(root->place.path));
    g_ptr_array_add(walk->scope->roots, g_strdup(root->place.real));
    g_autoptr(GHashTable) entered = STRING_TABLE(NULL);
    g_autoptr(GArray) links = ARRAY_OF(DirectoryPaths, place_clear);
    walk->entered = entered;
    walk->indexed = 0;
    walk->links = links;
    walk_tree(walk, &root->place);
    FOR_EACH (const DirectoryPaths, paths, links) {
        DirectoryPaths link = *paths; /* a copy: the array may grow */
        follow_link(walk, &link);
    }
    return true;
}

static void survey_candidate(unsigned index, void *data)
{
    const Walk *walk = data;
    Candidate *candidate = walk->candidates->pdata[index];
    if (!candidate->module->object.gaps)
        module_survey(walk->scope, candidate->module, &candidate->refusal);
}

static bool check_root(const Root *root, GError **error)
{
    FOR_EACH (const Candidate, candidate, root->reached) {
        const Object *object = &candidate->module->object;
        bool is_root = strcmp(object->real_path, root->place.real) == 0;
        if (is_root && (candidate->refusal || (object->gaps & GAP_PATHS)))
            return root_fail(
                root, candidate->refusal ? candidate->refusal->message : object->trouble, error);
        if (!candidate->refusal)
            return true;
    }
    return root_fail(root, "holds no program or shared library", error);
}

static int compare_candidates(const void *a, const void *b)
{
    return strcmp((*(Candidate *const *)a)->module->object.real_path,
                  (*(Candidate *const *)b)->module->object.real_path);
}

static void note_unopened(Scope *scope, const Object *file, const GError *cause)
{
    g_ptr_array_add(scope->unopened, g_strdup(file->host_path));
    g_ptr_array_add(scope->warnings, g_strdup_printf("%s; it may be a plug-in", cause->message));
}

/* Moves the modules into the scope. Hard links are one object with several paths. */
static void keep_modules(Walk *walk)
{
    g_autoptr(GHashTable) by_stamp = g_hash_table_new(stamp_hash, stamp_equal);
    g_ptr_array_sort(walk->candidates, compare_candidates);
    FOR_EACH (Candidate, candidate, walk->candidates) {
        Object *object = &candidate->module->object;
        if (g_error_matches(candidate->refusal, ELF_FILE_ERROR, ELF_FILE_UNREADABLE))
            note_unopened(walk->scope, object, candidate->refusal);
        if (candidate->refusal)
            continue;
        Object *twin = object->machine ? g_hash_table_lookup(by_stamp, &object->stamp) : NULL;
        if (twin) {
            FOR_EACH (const char, path, object->paths)
                object_add_path(twin, path);
            g_ptr_array_add(twin->real_paths, g_strdup(object->real_path));
            twin->is_bin |= object->is_bin;
            continue;
        }
        object->is_requested = true;
        object->index = walk->scope->objects->len;
        g_hash_table_insert(by_stamp, &object->stamp, object);
        g_ptr_array_add(walk->scope->objects, g_steal_pointer(&candidate->module));
    }
}

static void add_roots(GArray *roots, const char *option, char **paths)
{
    for (; paths && *paths; paths++) {
        Root root = {.option = option, .typed = *paths, .reached = g_ptr_array_new()};
        g_array_append_val(roots, root);
    }
}

bool discover_requested(Scope *scope, GError **error)
{
    g_autoptr(GArray) roots = ARRAY_OF(Root, root_clear);
    add_roots(roots, "--bin", scope->request.bins);
    add_roots(roots, "--libs", scope->request.libs);

    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(candidate_free);
    g_autoptr(GHashTable) by_real_path = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) below = STRING_TABLE(g_array_unref);
    g_autoptr(GHashTable) seen = STRING_TABLE(NULL);
    Walk walk = {.seen = seen,
                 .scope = scope,
                 .candidates = candidates,
                 .by_real_path = by_real_path,
                 .below = below};
    FOR_EACH (Root, root, roots)
        if (!walk_root(&walk, root, error))
            return false;
    parallel_for(candidates->len, scope->request.jobs, survey_candidate, &walk);
    FOR_EACH (Root, root, roots)
        if (!check_root(root, error))
            return false;
    keep_modules(&walk);
    return true;
}
