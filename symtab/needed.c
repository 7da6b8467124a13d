#include "discover.h"

#include "loader_path.h"
#include "sysroot.h"

#include <string.h>

typedef struct {
    Scope *scope;
    GPtrArray *system_dirs;
    GHashTable *by_path;   /* any path tried, to Object *; NULL where there is none */
    GHashTable *by_name;   /* a soname or file name, to a GPtrArray of Object * */
    GHashTable *inherited; /* Object *, to the RPATH directories of those that load it */
    GHashTable *real_dirs; /* a directory, to its real path; NULL where there is none */
} Loader;

static void index_name(Loader *loader, const char *name, Object *object)
{
    GPtrArray *objects = g_hash_table_lookup(loader->by_name, name);
    if (!objects) {
        objects = g_ptr_array_new();
        g_hash_table_insert(loader->by_name, g_strdup(name), objects);
    }
    if (!g_ptr_array_find(objects, object, NULL))
        g_ptr_array_add(objects, object);
}

static void index_object(Loader *loader, Object *object)
{
    index_name(loader, object->name, object);
    for (unsigned i = 0; i < object->paths->len; i++) {
        g_hash_table_insert(loader->by_path, g_strdup(object->paths->pdata[i]), object);
        index_name(loader, path_base(object->paths->pdata[i]), object);
    }
}

/* A damaged library has no known machine, and stands in for the one that it was. */
static bool can_load(const Object *user, const Object *library)
{
    return !library->machine ||
           (user->machine == library->machine && user->is_64_bit == library->is_64_bit &&
            user->is_big_endian == library->is_big_endian);
}

static char *real_path_of(const Loader *loader, const char *path)
{
    const char *sysroot = loader->scope->sysroot;
    g_autofree char *dir = g_path_get_dirname(path);
    char *real_dir = NULL;
    if (!g_hash_table_lookup_extended(loader->real_dirs, dir, NULL, (void **)&real_dir)) {
        real_dir = sysroot_real_path(sysroot, dir);
        g_hash_table_insert(loader->real_dirs, g_steal_pointer(&dir), real_dir);
    }
    return real_dir ? sysroot_resolve(sysroot, real_dir, path_base(path)) : NULL;
}

static void add_path_if_same(const Loader *loader, Object *object, const char *path)
{
    if (g_ptr_array_find_with_equal_func(object->paths, path, g_str_equal, NULL))
        return;
    g_autofree char *real = real_path_of(loader, path);
    if (g_strcmp0(real, object->real_path) == 0)
        object_add_path(object, path);
}

/* dlopen() may be given libz.so or libz.so.1 for the file libz.so.1.3. */
static void add_shorter_names(const Loader *loader, Object *object)
{
    g_autofree char *path = g_strdup(object->real_path);
    for (char *dot; (dot = strrchr(path_base(path), '.')) && g_ascii_isdigit(dot[1]);) {
        *dot = '\0';
        add_path_if_same(loader, object, path);
    }
}

/* The object at `path` if `user` can load it; it joins the scope if it is new. */
static Object *load(Loader *loader, const Object *user, const char *path)
{
    Object *object = NULL;
    if (!g_hash_table_lookup_extended(loader->by_path, path, NULL, (void **)&object)) {
        g_autofree char *real = real_path_of(loader, path);
        object = real ? g_hash_table_lookup(loader->by_path, real) : NULL;
        if (real && !object) {
            g_autoptr(Module) module = module_new(loader->scope, real);
            object_add_path(&module->object, path);
            if (module_survey(loader->scope, module, NULL)) {
                if (!can_load(user, &module->object))
                    return NULL;
                object = &module->object;
                object->index = loader->scope->objects->len;
                g_ptr_array_add(loader->scope->objects, g_steal_pointer(&module));
                add_shorter_names(loader, object);
                index_object(loader, object);
            }
        }
        g_hash_table_insert(loader->by_path, g_strdup(path), object);
    }
    if (!object || !can_load(user, object))
        return NULL;
    object_add_path(object, path);
    return object;
}

static Object *search_dirs(Loader *loader, const Object *user, const GPtrArray *dirs,
                           const char *name)
{
    /* Which of these the loader prefers depends on the processor, so all are in scope. */
    static const char *const variants[] = {"x86-64-v4", "x86-64-v3", "x86-64-v2", "power10",
                                           "power9"};
    for (unsigned i = 0; i < dirs->len; i++) {
        g_autofree char *path = g_build_filename(dirs->pdata[i], name, NULL);
        unsigned known = loader->scope->objects->len;
        Object *found = load(loader, user, path);
        for (size_t n = 0; found && found->index == known && n < G_N_ELEMENTS(variants); n++) {
            g_autofree char *variant =
                g_build_filename(dirs->pdata[i], "glibc-hwcaps", variants[n], name, NULL);
            load(loader, user, variant);
        }
        if (found)
            return found;
    }
    return NULL;
}

static Object *find_by_name(const Loader *loader, const Object *user, const char *name,
                            bool requested_only)
{
    const GPtrArray *objects = g_hash_table_lookup(loader->by_name, name);
    for (unsigned i = 0; objects && i < objects->len; i++) {
        Object *object = objects->pdata[i];
        if (can_load(user, object) && (object->is_requested || !requested_only))
            return object;
    }
    return NULL;
}

/* Of several copies in scope, the one that the user's own search path leads to. */
static Object *find_copy(Loader *loader, const Object *user, const GPtrArray *dirs,
                         const char *name)
{
    Object *first = find_by_name(loader, user, name, true);
    bool is_named = false; /* a copy outside the scope, which is there but not yet indexed */
    for (unsigned i = 0; first && i < dirs->len; i++) {
        g_autofree char *path = g_build_filename(dirs->pdata[i], name, NULL);
        const Object *object = NULL;
        if (!g_hash_table_lookup_extended(loader->by_path, path, NULL, (void **)&object)) {
            g_autofree char *real = real_path_of(loader, path);
            object = real ? g_hash_table_lookup(loader->by_path, real) : NULL;
            if (object || !real)
                g_hash_table_insert(loader->by_path, g_strdup(path), (void *)object);
        }
        if (object && object->is_requested && can_load(user, object))
            return load(loader, user, path);
        if (user->is_bin && !is_named && !object && !g_hash_table_contains(loader->by_path, path)) {
            g_ptr_array_add(
                loader->scope->warnings,
                g_strdup_printf("%s would load %s, but %s is in scope and is audited in its place",
                                user->name, path, first->real_path));
            is_named = true;
        }
    }
    return first;
}

static Object *find_library(Loader *loader, const Object *user, const GPtrArray *dirs,
                            const char *name)
{
    if (strchr(name, '/')) {
        g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
        loader_append_dirs(paths, name, user);
        return (paths->len > 0 ? load(loader, user, paths->pdata[0]) : NULL)
                   ?: find_by_name(loader, user, path_base(name), true);
    }
    return find_copy(loader, user, dirs, name)
               ?: search_dirs(loader, user, dirs, name)
               ?: search_dirs(loader, user, loader->system_dirs, name);
}

static void *copy_string(const void *text, void *data G_GNUC_UNUSED)
{
    return g_strdup(text);
}

static void load_needed(Loader *loader, Module *module)
{
    Object *user = &module->object;
    g_autoptr(GPtrArray) rpath = g_ptr_array_new_with_free_func(g_free);
    loader_append_dirs(rpath, module->runpath ? NULL : module->rpath, user);
    GPtrArray *inherited = g_hash_table_lookup(loader->inherited, user);
    if (inherited)
        g_ptr_array_extend(rpath, inherited, copy_string, NULL);

    g_autoptr(GPtrArray) dirs = g_ptr_array_new_with_free_func(g_free);
    if (!module->runpath)
        g_ptr_array_extend(dirs, rpath, copy_string, NULL);
    if (!*loader->scope->sysroot)
        loader_append_dirs(dirs, g_getenv("LD_LIBRARY_PATH"), user);
    loader_append_dirs(dirs, module->runpath, user);

    for (unsigned i = 0; i < module->needed->len; i++) {
        Object *library = find_library(loader, user, dirs, module->needed->pdata[i]);
        g_ptr_array_add(user->needs, library);
        if (library && !g_hash_table_contains(loader->inherited, library))
            g_hash_table_insert(loader->inherited, library, g_ptr_array_ref(rpath));
    }
    if (module->interpreter && user->is_program)
        find_library(loader, user, dirs, module->interpreter);
}

/* A library that the search missed still serves if something else in the process loads it. */
static void settle_missing(Loader *loader, Module *module, GHashTable *reported)
{
    Object *user = &module->object;
    for (unsigned i = 0; i < module->needed->len; i++) {
        const char *name = module->needed->pdata[i];
        if (!user->needs->pdata[i])
            user->needs->pdata[i] = find_by_name(loader, user, path_base(name), false);
        if (user->needs->pdata[i])
            continue;
        if (g_hash_table_add(reported, (void *)name)) {
            MissingLibrary missing = {g_strdup(name), user};
            g_array_append_val(loader->scope->missing, missing);
        }
    }
    while (g_ptr_array_remove(user->needs, NULL))
        continue;
}

/* Where /lib is a link to /usr/lib, the loader's cache may name a library by either. */
static void add_merged_usr_paths(const Loader *loader)
{
    static const char *const merged[] = {"/usr/lib/", "/usr/lib64/", "/usr/lib32/"};
    for (size_t n = 0; n < G_N_ELEMENTS(merged); n++) {
        g_autofree char *real = real_path_of(loader, merged[n] + strlen("/usr"));
        if (!real || strncmp(real, merged[n], strlen(merged[n]) - 1) != 0)
            continue;
        for (unsigned i = 0; i < loader->scope->objects->len; i++) {
            Object *object = loader->scope->objects->pdata[i];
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
    GDestroyNotify free_array = (GDestroyNotify)g_ptr_array_unref;
    g_autoptr(GPtrArray) system_dirs = loader_system_dirs(scope);
    g_autoptr(GHashTable) by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_array);
    g_autoptr(GHashTable) inherited = g_hash_table_new_full(NULL, NULL, NULL, free_array);
    g_autoptr(GHashTable) real_dirs =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Loader loader = {scope, system_dirs, by_path, by_name, inherited, real_dirs};

    GPtrArray *objects = scope->objects;
    for (unsigned i = 0; i < objects->len; i++)
        index_object(&loader, objects->pdata[i]);
    /* Programs go first, so that their RPATH is there for the libraries that they load. */
    for (unsigned i = 0, requested = objects->len; i < requested; i++)
        if (((Object *)objects->pdata[i])->is_program)
            load_needed(&loader, objects->pdata[i]);
    for (unsigned i = 0; i < objects->len; i++) {
        const Object *object = objects->pdata[i];
        if (!object->is_program || !object->is_requested)
            load_needed(&loader, objects->pdata[i]);
    }

    g_autoptr(GHashTable) reported = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < objects->len; i++)
        settle_missing(&loader, objects->pdata[i], reported);
    g_array_sort(scope->missing, compare_missing);
    add_merged_usr_paths(&loader);
}
