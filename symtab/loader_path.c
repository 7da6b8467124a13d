/* The directories in which the loader looks for a library. */
#include "loader.h"
#include "sysroot.h"

#include <elf.h>
#include <glob.h>
#include <string.h>

enum {
    DEEPEST_INCLUDE = 4,
    DEEPEST_HWCAPS = 4, /* tls/haswell/avx512_1/x86_64 */
    LARGEST_CONFIGURATION_BYTES = 1 << 20,
};

/* What the loader takes from the processor, or has built in. Each is a list of words. */
typedef struct {
    unsigned machine;
    const char *libs;      /* for $LIB, besides lib and lib64 */
    const char *platforms; /* for $PLATFORM; until glibc 2.37 also folders to search */
    const char *hwcaps;    /* further such folders, besides tls */
} Processor;

static const Processor *processor_of(unsigned machine)
{
    static const Processor processors[] = {
        {EM_X86_64, "lib/x86_64-linux-gnu", "haswell xeon_phi x86_64", "avx512_1"},
        {EM_386, "lib/i386-linux-gnu lib32", "i686 i586", "sse2 cmov"},
        {EM_AARCH64, "lib/aarch64-linux-gnu", "aarch64", "atomics"},
        {EM_ARM, "lib/arm-linux-gnueabihf lib/arm-linux-gnueabi", "v8l v7l v6l", "neon vfp"},
        {EM_PPC64, "lib/powerpc64le-linux-gnu lib/powerpc64-linux-gnu",
         "power11 power10 power9 power8 power7", "altivec dfp"},
        {EM_S390, "lib/s390x-linux-gnu", "z16 z15 z14 z13 zEC12 z196",
         "zarch ldisp eimm dfp vx vxe vxe2"},
        {EM_RISCV, "lib/riscv64-linux-gnu", "riscv64", ""},
        {EM_NONE, "lib32", "", ""},
    };
    const Processor *processor = processors;
    while (processor->machine != machine && processor->machine != EM_NONE)
        processor++;
    return processor;
}

/* The words of two lists. The caller frees. */
static char **words_of(const char *first, const char *second)
{
    g_autofree char *both = g_strjoin(" ", first, second, NULL);
    return g_strsplit(g_strstrip(both), " ", -1);
}

static void search_dir_clear(void *dir)
{
    g_free(((SearchDir *)dir)->path);
}

GArray *search_dirs_new(void)
{
    return ARRAY_OF(SearchDir, search_dir_clear);
}

void search_dirs_extend(GArray *dirs, const GArray *more)
{
    FOR_EACH (const SearchDir, dir, more)
        g_array_append_val(dirs, ((SearchDir){g_strdup(dir->path), dir->is_conditional}));
}

/* The paths that fit a pattern whose wildcards are in its last component. The caller frees. */
static GPtrArray *matches_of(const char *sysroot, const char *pattern)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *dir = g_path_get_dirname(pattern);
    g_autofree char *host_dir = sysroot_host_path(sysroot, dir);
    g_autofree char *host_pattern =
        host_dir ? g_build_filename(host_dir, path_base(pattern), NULL) : NULL;
    glob_t matches;
    if (!host_pattern || glob(host_pattern, 0, NULL, &matches) != 0)
        return paths;
    for (size_t i = 0; i < matches.gl_pathc; i++)
        g_ptr_array_add(paths, g_build_filename(dir, path_base(matches.gl_pathv[i]), NULL));
    globfree(&matches);
    return paths;
}

/* Without their comments; none if the file cannot be read. The caller frees. */
static char **lines_of(const char *sysroot, const char *path)
{
    g_autofree char *text = sysroot_read_file(sysroot, path, LARGEST_CONFIGURATION_BYTES, NULL);
    char **lines = g_strsplit(text ?: "", "\n", -1);
    for (char **line = lines; *line; line++) {
        (*line)[strcspn(*line, "#")] = '\0';
        g_strstrip(*line);
    }
    return lines;
}

static void read_configuration(const char *sysroot, const char *path, GArray *dirs, unsigned depth)
{
    g_auto(GStrv) lines = lines_of(sysroot, path);
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "include") && depth < DEEPEST_INCLUDE) {
            g_autofree char *dir = g_path_get_dirname(path);
            g_autofree char *pattern =
                g_canonicalize_filename(g_strchug(*line + strlen("include")), dir);
            g_autoptr(GPtrArray) files = matches_of(sysroot, pattern);
            FOR_EACH (const char, file, files)
                read_configuration(sysroot, file, dirs, depth + 1);
        } else if (**line == '/') {
            g_array_append_val(dirs, ((SearchDir){g_canonicalize_filename(*line, "/")}));
        }
    }
}

GArray *loader_system_dirs(const char *sysroot)
{
    /* Every layout at once: a library for another machine is refused when it is opened. */
    static const char *const built_in[] = {
        "/lib/*-linux-*", "/usr/lib/*-linux-*", "/lib64", "/usr/lib64",
        "/lib32",         "/usr/lib32",         "/lib",   "/usr/lib",
    };
    GArray *dirs = search_dirs_new();
    read_configuration(sysroot, "/etc/ld.so.conf", dirs, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++) {
        g_autoptr(GPtrArray) paths = matches_of(sysroot, built_in[i]);
        FOR_EACH (const char, path, paths)
            g_array_append_val(dirs, ((SearchDir){g_strdup(path)}));
    }
    return dirs;
}

char **loader_preloads(const char *sysroot)
{
    g_auto(GStrv) lines = lines_of(sysroot, "/etc/ld.so.preload");
    g_autofree char *all = g_strjoinv(" ", lines);
    return g_strsplit_set(g_strstrip(all), " \t:", -1);
}

static char *expand(const char *text, const char *variable, const char *value)
{
    g_autofree char *bare = g_strconcat("$", variable, NULL);
    g_autofree char *braced = g_strconcat("${", variable, "}", NULL);
    GString *expanded = g_string_new(text);
    g_string_replace(expanded, bare, value, 0);
    g_string_replace(expanded, braced, value, 0);
    return g_string_free(expanded, false);
}

/* Takes `dir`, whose path `seen` borrows. */
static void append_once(GArray *dirs, GHashTable *seen, SearchDir dir)
{
    if (g_hash_table_contains(seen, dir.path)) {
        g_free(dir.path);
        return;
    }
    g_hash_table_add(seen, dir.path);
    g_array_append_val(dirs, dir);
}

/* Appends `dir` with each value that $LIB and $PLATFORM may have. */
static void append_guesses(GArray *dirs, GHashTable *seen, const char *dir, unsigned machine)
{
    const Processor *processor = processor_of(machine);
    g_auto(GStrv) libs = words_of(processor->libs, "lib64 lib");
    g_auto(GStrv) platforms = words_of(processor->platforms, "");
    for (char **lib = libs; *lib; lib++) {
        g_autofree char *with_lib = expand(dir, "LIB", *lib);
        for (char **platform = platforms; *platform; platform++)
            append_once(dirs, seen, (SearchDir){expand(with_lib, "PLATFORM", *platform), true});
        append_once(dirs, seen, (SearchDir){g_steal_pointer(&with_lib), true});
    }
}

/* The directories that $ORIGIN may stand for, each once. The caller frees. */
static GArray *homes_of(const Object *object)
{
    /* A program's origin has its links resolved; a library's is the path that it was loaded by. */
    const GPtrArray *paths = object->is_program ? object->real_paths : object->paths;
    GArray *homes = search_dirs_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < paths->len; i++) {
        g_autofree char *home = g_path_get_dirname(paths->pdata[i]);
        /* Paths with dots in them grow with each library along a chain, and lead nowhere new. */
        if (i == 0 || (!strstr(home, "/.") && !strstr(home, "//")))
            append_once(homes, seen, (SearchDir){g_steal_pointer(&home)});
    }
    return homes;
}

void loader_append_dirs(GArray *dirs, const char *list, const Object *origin)
{
    if (!list || !*list)
        return;
    g_auto(GStrv) entries = g_strsplit(list, ":", -1);
    g_autoptr(GArray) homes = homes_of(origin);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **entry = entries; *entry; entry++) {
        FOR_EACH (const SearchDir, home, homes) {
            g_autofree char *dir = expand(**entry ? *entry : ".", "ORIGIN", home->path);
            if (strchr(dir, '$'))
                append_guesses(dirs, seen, dir, origin->machine);
            else
                append_once(dirs, seen, (SearchDir){g_steal_pointer(&dir)});
        }
    }
}

/* Until glibc 2.37 the loader tried these names nested in one another. `folder` may be "". */
static void add_older_folders(const char *sysroot, const char *real_dir, const char *folder,
                              char *const *names, unsigned depth, GPtrArray *folders)
{
    for (char *const *name = names; *name && depth < DEEPEST_HWCAPS; name++) {
        g_autofree char *real = sysroot_resolve(sysroot, real_dir, *name, NULL);
        /* Some systems link such a name to the directory itself. */
        if (!real || strcmp(real, real_dir) == 0)
            continue;
        char *below = g_build_filename(folder, *name, NULL);
        add_older_folders(sysroot, real, below, names, depth + 1, folders);
        g_ptr_array_add(folders, below);
    }
}

GPtrArray *loader_hwcaps_folders(const char *sysroot, const char *real_dir, unsigned machine)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *pattern = g_build_filename(real_dir, "glibc-hwcaps", "*", NULL);
    g_autoptr(GPtrArray) levels = matches_of(sysroot, pattern);
    for (unsigned i = levels->len; i-- > 0;)
        g_ptr_array_add(folders,
                        g_build_filename("glibc-hwcaps", path_base(levels->pdata[i]), NULL));

    const Processor *processor = processor_of(machine);
    g_autofree char *by_processor = g_strjoin(" ", processor->platforms, processor->hwcaps, NULL);
    g_auto(GStrv) names = words_of("tls", by_processor);
    add_older_folders(sysroot, real_dir, "", names, 0, folders);
    return folders;
}

char *find_preload(const char *sysroot, const char *name)
{
    g_autofree char *root = sysroot_prefix(sysroot);
    g_autoptr(GBytes) cache = loader_cache_read(root);
    g_autoptr(GArray) dirs = loader_system_dirs(root);
    loader_cache_append_dirs(cache, name, dirs);
    FOR_EACH (SearchDir, dir, dirs) {
        g_autofree char *path = g_canonicalize_filename(name, dir->path);
        g_autofree char *real = sysroot_real_path(root, path);
        if (real)
            return g_steal_pointer(&path);
    }
    return NULL;
}
