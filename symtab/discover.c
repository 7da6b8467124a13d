/* Turns --libs and --bin into the scope's requested objects. */
#include "discover.h"
#include "elf_file.h"
#include "module_listing.h"
#include "object.h"
#include "symtab/parallel.h"
#include "sysroot.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* A file or a directory by the path that led to it, and by its own real one. */
typedef struct {
    char *path, *real;
    /* Of a link, or of another entry that is not known to be a file or a directory. */
    char *target; /* its real path; NULL if there is none */
    int failure;  /* errno, if so */
} WalkedPath;

/* One of an object's paths that is named like a library. */
typedef struct {
    Module *module;
    const char *path; /* the object's */
} Library;

/* One --libs or --bin. */
typedef struct {
    const char *option, *typed;
    WalkedPath place;
    bool is_directory;
    GPtrArray *reached; /* Module *, borrowed */
} Root;

typedef struct {
    Scope *scope;
    GPtrArray *candidates;    /* Module *: each file that may turn out to be one */
    GHashTable *by_real_path; /* to Module *, borrowed */
    GHashTable *seen; /* the real path of each file and directory walked, to its EntryKind */
    Root *root;
    GHashTable *entered; /* real paths of the directories walked under this root */
    GArray *unresolved;  /* WalkedPath: links and the like, until their targets are walked */
    GArray *links;       /* WalkedPath: links to directories, which wait for the real ones */
    GHashTable *below;   /* a directory, to a GArray of the Libraries at any depth in it */
    unsigned indexed;    /* how many of the root's candidates that has seen */
} Walk;

/* One that has moved into the scope leaves NULL. */
static void candidate_free(void *module)
{
    if (module)
        module_free(module);
}

static void walked_path_clear(void *data)
{
    WalkedPath *place = data;
    g_free(place->path);
    g_free(place->real);
    g_free(place->target);
}

static void root_clear(void *data)
{
    walked_path_clear(&((Root *)data)->place);
    g_ptr_array_unref(((Root *)data)->reached);
}

static Module *add_file(Walk *walk, const char *path, const char *real)
{
    Module *module = g_hash_table_lookup(walk->by_real_path, real);
    if (!module) {
        module = module_new(walk->scope, real);
        g_ptr_array_add(walk->candidates, module);
        g_hash_table_insert(walk->by_real_path, module->object.real_path, module);
    }
    g_ptr_array_add(walk->root->reached, module);
    object_add_path(&module->object, path);
    return module;
}

static void warn(Walk *walk, const char *path, const char *cause)
{
    g_ptr_array_add(walk->scope->warnings,
                    g_strdup_printf("%s%s: %s; passed over", walk->scope->sysroot, path, cause));
}

static void note_unreadable(Walk *walk, const WalkedPath *place, int cause)
{
    Object *object = &add_file(walk, place->path, place->real)->object;
    g_autofree char *trouble = g_strdup_printf("%s: %s", object->host_path, g_strerror(cause));
    object_note_gap(object, GAP_CONTENTS | GAP_PATHS, trouble);
}

static void walk_directory(Walk *walk, const WalkedPath *dir, const Listing *listing);

/* Of a link, or of another entry that is neither a file nor a directory. */
static void resolve_entry(Walk *walk, const WalkedPath *entry)
{
    const char *path = entry->path, *own = entry->real, *real = entry->target;
    if (real && g_hash_table_lookup(walk->seen, real) == GINT_TO_POINTER(ENTRY_PASSED_OVER))
        return;
    const Module *known = real ? g_hash_table_lookup(walk->by_real_path, real) : NULL;
    g_autofree char *host_path = real ? g_strconcat(walk->scope->sysroot, real, NULL) : NULL;
    struct stat status = {.st_mode = S_IFREG};
    if (!real || (!(known && known->is_regular) && stat(host_path, &status) != 0)) {
        int cause = real ? errno : entry->failure;
        if (cause == EACCES)
            note_unreadable(walk, entry, cause);
        else if (cause == ELOOP)
            warn(walk, path, "a loop of symbolic links");
    } else if (S_ISREG(status.st_mode)) {
        object_add_path(&add_file(walk, path, real)->object, own);
    } else if (!S_ISDIR(status.st_mode)) {
        if (path_names_library(path))
            warn(walk, path, "not a regular file");
    } else {
        WalkedPath link = {g_strdup(path), g_strdup(real)};
        g_array_append_val(walk->links, link);
    }
}

static void walk_entry(Walk *walk, const WalkedPath *dir, const DirectoryEntry *entry)
{
    g_autofree char *real = path_in(dir->real, entry->name);
    g_autofree char *path =
        entry->kind == ENTRY_PASSED_OVER ? NULL : path_in(dir->path, entry->name);
    if (entry->kind == ENTRY_LINK || entry->kind == ENTRY_OTHER) {
        WalkedPath unresolved = {g_steal_pointer(&path), g_steal_pointer(&real)};
        g_array_append_val(walk->unresolved, unresolved);
    } else if (entry->below) {
        walk_directory(walk, &(WalkedPath){path, real}, entry->below);
    } else {
        if (entry->kind == ENTRY_FILE)
            add_file(walk, path, real)->is_regular = true;
        g_hash_table_insert(walk->seen, g_steal_pointer(&real), GINT_TO_POINTER(entry->kind));
    }
}

static void walk_directory(Walk *walk, const WalkedPath *dir, const Listing *listing)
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
    WalkedPath *entry = &g_array_index(walk->unresolved, WalkedPath, index);
    const char *own = entry->real;
    g_autofree char *dir = g_path_get_dirname(own);
    entry->target = sysroot_resolve(walk->scope->sysroot, dir, path_base(own), walk->seen);
    entry->failure = errno;
}

/* Links come last, so that those to files in the tree need no look at their targets. */
static void walk_tree(Walk *walk, const WalkedPath *top)
{
    g_autoptr(Listing) listing = module_listing_read(walk->scope, top->real, walk->entered);
    g_autoptr(GArray) unresolved = walk->unresolved = ARRAY_OF(WalkedPath, walked_path_clear);
    if (listing)
        walk_directory(walk, top, listing);
    parallel_for_small(unresolved->len, walk->scope->request.jobs, find_target, walk);
    FOR_EACH (const WalkedPath, entry, unresolved)
        resolve_entry(walk, entry);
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
static void index_libraries(Walk *walk, Module *module)
{
    const GPtrArray *paths = module->object.paths;
    for (; module->indexed_paths < paths->len; module->indexed_paths++)
        index_library(walk, (Library){module, paths->pdata[module->indexed_paths]});
}

/* A link to a directory that was walked already only gives its libraries further paths. */
static void add_paths_through(Walk *walk, const WalkedPath *link)
{
    for (; walk->indexed < walk->root->reached->len; walk->indexed++)
        index_libraries(walk, walk->root->reached->pdata[walk->indexed]);
    const GArray *libraries = g_hash_table_lookup(walk->below, link->real);
    for (unsigned i = 0, known = libraries ? libraries->len : 0; i < known; i++) {
        Library library = g_array_index(libraries, Library, i);
        g_autofree char *path = g_strconcat(link->path, library.path + strlen(link->real), NULL);
        object_add_path(&library.module->object, path);
        index_libraries(walk, library.module);
    }
}

static void follow_link(Walk *walk, const WalkedPath *link)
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
        add_file(walk, root->place.path, root->place.real)->object.is_bin |= is_bin;
        return true;
    }
    if (is_bin)
        return root_fail(root, "is a directory; use --libs for a directory", error);

    g_ptr_array_add(walk->scope->roots, g_strdup(root->place.path));
    g_ptr_array_add(walk->scope->roots, g_strdup(root->place.real));
    g_autoptr(GHashTable) entered = STRING_TABLE(NULL);
    g_autoptr(GArray) links = ARRAY_OF(WalkedPath, walked_path_clear);
    walk->entered = entered;
    walk->indexed = 0;
    walk->links = links;
    walk_tree(walk, &root->place);
    FOR_EACH (const WalkedPath, paths, links) {
        WalkedPath link = *paths; /* a copy: the array may grow */
        follow_link(walk, &link);
    }
    return true;
}

static void survey_candidate(unsigned index, void *data)
{
    const Walk *walk = data;
    Module *candidate = walk->candidates->pdata[index];
    if (!candidate->object.gaps)
        module_survey(walk->scope, candidate);
}

static bool check_root(const Root *root, GError **error)
{
    FOR_EACH (const Module, candidate, root->reached) {
        const Object *object = &candidate->object;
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
    return strcmp((*(Object *const *)a)->real_path, (*(Object *const *)b)->real_path);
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
    for (unsigned i = 0; i < walk->candidates->len; i++) {
        Module *candidate = walk->candidates->pdata[i];
        Object *object = &candidate->object;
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
        g_ptr_array_add(walk->scope->objects, g_steal_pointer(&walk->candidates->pdata[i]));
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
