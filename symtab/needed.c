/* Adds to a scope what its objects need, found as the loader would find it. */
#include "discover.h"
#include "loader.h"
#include "sysroot.h"

#include <string.h>

typedef struct {
    char *real;         /* NULL if it is not there */
    GPtrArray *folders; /* loader_hwcaps_folders() for `machine`; NULL until asked for */
    unsigned machine;
} KnownDirectory;

static void directory_free(KnownDirectory *dir)
{
    g_free(dir->real);
    g_clear_pointer(&dir->folders, g_ptr_array_unref);
    g_free(dir);
}

typedef struct {
    Scope *scope;
    GArray *system_dirs; /* SearchDir */
    GBytes *cache;
    char **preloads;
    GHashTable *by_path;   /* any path tried, to Object *; NULL where there is none */
    GHashTable *by_name;   /* a soname or file name, to a GPtrArray of Object * */
    GHashTable *inherited; /* Object *, to the RPATH directories of those that load it */
    GHashTable *dirs;      /* a path, to its KnownDirectory */
    GHashTable *cached;    /* a name, to its SearchDirs in the cache */
    GArray *unmet;         /* MissingLibrary, with borrowed names: what a search did not find */
} Loader;

static void loader_clear(Loader *loader)
{
    g_array_unref(loader->system_dirs);
    g_bytes_unref(loader->cache);
    g_strfreev(loader->preloads);
    g_hash_table_unref(loader->by_path);
    g_hash_table_unref(loader->by_name);
    g_hash_table_unref(loader->inherited);
    g_hash_table_unref(loader->dirs);
    g_hash_table_unref(loader->cached);
    g_array_unref(loader->unmet);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loader, loader_clear)

/* The search for one library. */
typedef struct {
    Object *user;
    const char *name;
    Object *stand_in; /* a copy under --libs, which takes the place of any outside; may be NULL */
    bool is_found, has_warned;
} LibrarySearch;

/* All of an object's names are indexed in one go. */
static void index_name(Loader *loader, const char *name, Object *object)
{
    const GPtrArray *objects = g_hash_table_lookup(loader->by_name, name);
    if (!objects || objects->pdata[objects->len - 1] != object)
        lists_add(loader->by_name, g_strdup(name), object);
}

static void index_object(Loader *loader, Object *object)
{
    index_name(loader, object->name, object);
    FOR_EACH (const char, path, object->paths) {
        g_hash_table_insert(loader->by_path, g_strdup(path), object);
        index_name(loader, path_base(path), object);
    }
}

/* A damaged library has no known machine, and stands in for the one that it was. */
static bool can_load(const Object *user, const Object *library)
{
    return !library->machine ||
           (user->machine == library->machine && user->is_64_bit == library->is_64_bit &&
            user->is_big_endian == library->is_big_endian);
}

static KnownDirectory *directory_at(const Loader *loader, const char *path)
{
    KnownDirectory *dir = g_hash_table_lookup(loader->dirs, path);
    if (dir)
        return dir;
    /* Most have the same parents, whose links are then read once. */
    g_autofree char *above = g_path_get_dirname(path);
    const char *sysroot = loader->scope->sysroot, *name = path_base(path);
    dir = g_new0(KnownDirectory, 1);
    if (!*name || name == path || strlen(path) > PATH_MAX) {
        dir->real = sysroot_real_path(sysroot, path);
    } else {
        const char *parent = directory_at(loader, above)->real;
        dir->real = parent ? sysroot_resolve(sysroot, parent, name, NULL) : NULL;
    }
    g_hash_table_insert(loader->dirs, g_strdup(path), dir);
    return dir;
}

static char *real_path_of(const Loader *loader, const char *path)
{
    g_autofree char *dir = g_path_get_dirname(path);
    const char *real_dir = directory_at(loader, dir)->real;
    if (!real_dir)
        return NULL;
    /* An RPATH mostly leads, by another spelling, to a folder whose links the walk has read. */
    g_autofree char *direct = g_strconcat(real_dir, "/", path_base(path), NULL);
    const Object *known = g_hash_table_lookup(loader->by_path, direct);
    return known && known->real_paths->len == 1
               ? g_strdup(known->real_path)
               : sysroot_resolve(loader->scope->sysroot, real_dir, path_base(path), NULL);
}

/* dlopen() may be given libz.so or libz.so.1 for the file libz.so.1.3. */
static void add_shorter_names(const Loader *loader, Object *object)
{
    g_autofree char *path = g_strdup(object->real_path);
    for (char *dot; (dot = strrchr(path_base(path), '.')) && g_ascii_isdigit(dot[1]);) {
        *dot = '\0';
        g_autofree char *real = real_path_of(loader, path);
        if (g_strcmp0(real, object->real_path) == 0)
            object_add_path(object, path);
    }
}

/* True if `*object` says what lies at `path`. Else `*real` is a file that is not in scope. */
static bool look_up(Loader *loader, const char *path, Object **object, char **real)
{
    if (g_hash_table_lookup_extended(loader->by_path, path, NULL, (void **)object))
        return true;
    *real = real_path_of(loader, path);
    *object = *real ? g_hash_table_lookup(loader->by_path, *real) : NULL;
    if (*real && !*object)
        return false;
    g_hash_table_insert(loader->by_path, g_strdup(path), *object);
    return true;
}

/* NULL if the file is none that `user` can load. */
static Object *add_to_scope(Loader *loader, const Object *user, const char *path, const char *real)
{
    g_autoptr(Module) module = module_new(loader->scope, real);
    Object *object = &module->object;
    object_add_path(object, path);
    if (!module_survey(loader->scope, module)) {
        g_hash_table_insert(loader->by_path, g_strdup(path), NULL);
        return NULL;
    }
    if (!can_load(user, object))
        return NULL;
    object->index = loader->scope->objects->len;
    g_ptr_array_add(loader->scope->objects, g_steal_pointer(&module));
    add_shorter_names(loader, object);
    index_object(loader, object);
    return object;
}

/* The object at `path` if `user` can load it; it joins the scope if it is new. */
static Object *load(Loader *loader, const Object *user, const char *path)
{
    Object *object = NULL;
    g_autofree char *real = NULL;
    if (!look_up(loader, path, &object, &real))
        return add_to_scope(loader, user, path, real);
    if (!object || !can_load(user, object))
        return NULL;
    object_add_path(object, path);
    return object;
}

static Object *find_by_name(const Loader *loader, const Object *user, const char *name,
                            bool requested_only)
{
    const GPtrArray *objects = g_hash_table_lookup(loader->by_name, name);
    FOR_EACH (Object, object, objects)
        if (can_load(user, object) && (object->is_requested || !requested_only))
            return object;
    return NULL;
}

static bool take(LibrarySearch *search, Object *library)
{
    if (library && !g_ptr_array_find(search->user->needs, library, NULL))
        g_ptr_array_add(search->user->needs, library);
    search->is_found |= library != NULL;
    return library != NULL;
}

/* Which of these the loader prefers depends on the processor, so all are in scope. */
static void take_hwcaps_copies(Loader *loader, LibrarySearch *search, const char *dir)
{
    KnownDirectory *known = directory_at(loader, dir);
    unsigned machine = search->user->machine;
    if (known->real && (!known->folders || known->machine != machine)) {
        g_clear_pointer(&known->folders, g_ptr_array_unref);
        known->folders = loader_hwcaps_folders(loader->scope->sysroot, known->real, machine);
        known->machine = machine;
    }
    FOR_EACH (const char, folder, known->folders) {
        g_autofree char *path = g_build_filename(dir, folder, search->name, NULL);
        take(search, load(loader, search->user, path));
    }
}

/* Is the file at `path` one that was requested? A program is told of any other that it passes. */
static bool is_requested_copy(Loader *loader, LibrarySearch *search, const char *path)
{
    Object *object = NULL;
    g_autofree char *real = NULL;
    if (!look_up(loader, path, &object, &real) && search->user->is_bin && !search->has_warned) {
        g_ptr_array_add(
            loader->scope->warnings,
            g_strdup_printf("%s would load %s, but %s was given and is audited in its place",
                            search->user->name, path, search->stand_in->real_path));
        search->has_warned = true;
    }
    return object && object->is_requested;
}

/* Takes each copy that the loader could stop at. True once it has one that every loader would. */
static bool search_dirs(Loader *loader, LibrarySearch *search, const GArray *dirs)
{
    FOR_EACH (const SearchDir, dir, dirs) {
        g_autofree char *path = path_in(dir->path, search->name);
        bool is_taken =
            (!search->stand_in || dir->is_conditional || is_requested_copy(loader, search, path)) &&
            take(search, load(loader, search->user, path));
        take_hwcaps_copies(loader, search, dir->path);
        if (is_taken && !dir->is_conditional)
            return true;
    }
    return false;
}

static bool find_by_path(Loader *loader, LibrarySearch *search)
{
    g_autoptr(GArray) paths = search_dirs_new();
    loader_append_dirs(paths, search->name, search->user);
    FOR_EACH (const SearchDir, path, paths)
        if (take(search, load(loader, search->user, path->path)) && !path->is_conditional)
            break;
    return search->is_found || take(search, search->stand_in);
}

/* Adds every copy that could serve to the user's `needs`. False if there is none. */
static bool find_library(Loader *loader, Object *user, const GArray *dirs, const char *name)
{
    LibrarySearch search = {user, name, find_by_name(loader, user, path_base(name), true)};
    if (strchr(name, '/'))
        return find_by_path(loader, &search);
    if (search_dirs(loader, &search, dirs))
        return true;
    if (search.stand_in) {
        g_autofree char *home = g_path_get_dirname(search.stand_in->real_path);
        take(&search, search.stand_in);
        take_hwcaps_copies(loader, &search, home);
        return true;
    }
    GArray *cached = g_hash_table_lookup(loader->cached, name);
    if (!cached) {
        g_hash_table_insert(loader->cached, g_strdup(name), cached = search_dirs_new());
        loader_cache_append_dirs(loader->cache, name, cached);
    }
    return search_dirs(loader, &search, cached) ||
           search_dirs(loader, &search, loader->system_dirs) || search.is_found;
}

static void load_needed(Loader *loader, Module *module)
{
    Object *user = &module->object;
    g_autoptr(GArray) rpath = search_dirs_new();
    loader_append_dirs(rpath, module->runpath ? NULL : module->rpath, user);
    search_dirs_extend(rpath, g_hash_table_lookup(loader->inherited, user));

    g_autoptr(GArray) dirs = search_dirs_new();
    if (!module->runpath)
        search_dirs_extend(dirs, rpath);
    if (!*loader->scope->sysroot)
        loader_append_dirs(dirs, g_getenv("LD_LIBRARY_PATH"), user);
    loader_append_dirs(dirs, module->runpath, user);

    FOR_EACH (char, name, module->needed)
        if (!find_library(loader, user, dirs, name))
            g_array_append_val(loader->unmet, ((MissingLibrary){name, user}));
    FOR_EACH (const char, name, module->optional)
        find_library(loader, user, dirs, name);
    FOR_EACH (Object, needed, user->needs)
        if (!g_hash_table_contains(loader->inherited, needed))
            g_hash_table_insert(loader->inherited, needed, g_array_ref(rpath));

    unsigned own = user->needs->len;
    if (module->interpreter && user->is_program) {
        find_library(loader, user, dirs, module->interpreter);
        for (char **name = loader->preloads; *name; name++)
            if (**name)
                find_library(loader, user, dirs, *name);
        /* These are in the process, but the program does not build on them. */
        g_ptr_array_set_size(user->needs, (int)own);
    }
}

/* They are in the process, but glibc does not build on them, and goes on without them. */
static void load_libc_modules(Loader *loader)
{
    GPtrArray *objects = loader->scope->objects;
    const GPtrArray *copies = g_hash_table_lookup(loader->by_name, "libc.so.6");
    unsigned first = objects->len;
    g_autoptr(GArray) dirs = search_dirs_new();
    for (unsigned i = 0, count = copies ? copies->len : 0; i < count; i++) {
        Object *libc = copies->pdata[i];
        unsigned own = libc->needs->len;
        g_autoptr(GPtrArray) modules = libc_modules(loader->scope, libc);
        FOR_EACH (const char, name, modules)
            find_library(loader, libc, dirs, name);
        g_ptr_array_set_size(libc->needs, (int)own);
    }
    for (unsigned i = first; i < objects->len; i++) {
        ((Object *)objects->pdata[i])->is_for_libc = true;
        load_needed(loader, objects->pdata[i]);
    }
}

/* A library that the search missed still serves if something else in the process loads it. */
static void settle_unmet(const Loader *loader)
{
    g_autoptr(GHashTable) reported = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const MissingLibrary, unmet, loader->unmet) {
        Object *library = find_by_name(loader, unmet->needed_by, path_base(unmet->name), false);
        if (library)
            g_ptr_array_add(unmet->needed_by->needs, library);
        else if (g_hash_table_add(reported, unmet->name))
            g_array_append_val(loader->scope->missing,
                               ((MissingLibrary){g_strdup(unmet->name), unmet->needed_by}));
    }
}

/* Where /lib is a link to /usr/lib, the loader's cache may name a library by either. */
static void add_merged_usr_paths(const Loader *loader)
{
    static const char *const merged[] = {"/usr/lib/", "/usr/lib64/", "/usr/lib32/"};
    for (size_t n = 0; n < G_N_ELEMENTS(merged); n++) {
        g_autofree char *real = real_path_of(loader, merged[n] + strlen("/usr"));
        if (!real || strncmp(real, merged[n], strlen(merged[n]) - 1) != 0)
            continue;
        FOR_EACH (Object, object, loader->scope->objects) {
            for (unsigned p = 0, known = object->paths->len; p < known; p++) {
                const char *path = object->paths->pdata[p];
                if (g_str_has_prefix(path, merged[n])) {
                    object_add_path(object, path + strlen("/usr"));
                } else if (g_str_has_prefix(path, merged[n] + strlen("/usr"))) {
                    g_autofree char *under_usr = g_strconcat("/usr", path, NULL);
                    object_add_path(object, under_usr);
                }
            }
        }
    }
}

static int compare_missing(const void *a, const void *b)
{
    return strcmp(((const MissingLibrary *)a)->name, ((const MissingLibrary *)b)->name);
}

void discover_needed(Scope *scope)
{
    g_auto(Loader) loader = {
        .scope = scope,
        .system_dirs = loader_system_dirs(scope->sysroot),
        .cache = loader_cache_read(scope->sysroot),
        .preloads = loader_preloads(scope->sysroot),
        .by_path = STRING_TABLE(NULL),
        .by_name = STRING_TABLE(g_ptr_array_unref),
        .inherited = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .dirs = STRING_TABLE(directory_free),
        .cached = STRING_TABLE(g_array_unref),
        .unmet = ARRAY_OF(MissingLibrary, NULL),
    };

    FOR_EACH (Object, object, scope->objects)
        index_object(&loader, object);
    /* Programs go first, so that their RPATH is there for the libraries that they load. */
    FOR_EACH (Module, module, scope->objects)
        if (module->object.is_program && module->object.is_requested)
            load_needed(&loader, module);
    FOR_EACH (Module, module, scope->objects)
        if (!module->object.is_program || !module->object.is_requested)
            load_needed(&loader, module);

    settle_unmet(&loader);
    load_libc_modules(&loader);
    g_array_sort(scope->missing, compare_missing);
    add_merged_usr_paths(&loader);
}
