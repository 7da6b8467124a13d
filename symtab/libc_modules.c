/* What glibc loads by itself, with no DT_NEEDED entry and no dlopen() of the program's. */
#include "loader.h"
#include "symtab/parallel.h"
#include "symtab/reader.h"
#include "sysroot.h"

#include <string.h>

typedef enum {
    LOADS_NSS = 1 << 0,
    LOADS_CONVERTERS = 1 << 1,
    LOADS_UNWINDER = 1 << 2,
    LOADS_IDN = 1 << 3,
    LOADS_ALL = (1 << 4) - 1,
} LibcLoads;

/* Parts of the names of the functions that lead glibc to load each kind. */
static const struct {
    LibcLoads loads;
    const char *words;
} triggers[] = {
    {LOADS_NSS, "getpw getgr getsp getsg gethostby gethostent gethostid getnet getproto getserv "
                "getrpc getalias getlogin getpublickey getsecretkey initgroups innetgr setnetgrent "
                "setpwent setgrent ether_hostton ether_ntohost cuserid wordexp"},
    {LOADS_NSS | LOADS_IDN, "getaddrinfo getnameinfo"},
    {LOADS_CONVERTERS, "iconv_open setlocale newlocale"},
    {LOADS_UNWINDER, "backtrace pthread_cancel pthread_exit thrd_exit"},
};

typedef struct {
    const Scope *scope;
    const GPtrArray *objects;
    const Sieve *sieve;
    unsigned loads; /* LibcLoads bits; atomic */
} TriggerSearch;

/* These define the functions, or wrap them for callers who name them too. */
static bool only_provides(const Object *object)
{
    static const char *const starts[] = {"libc.so",     "ld-",         "libstdc++.so",
                                         "libasan.so",  "liblsan.so",  "libtsan.so",
                                         "libubsan.so", "libclang_rt."};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_str_has_prefix(object->name, starts[i]))
            return true;
    return false;
}

/* A definition counts too: clang links a sanitizer's interceptors into the program. */
static void find_triggers(unsigned index, void *data)
{
    TriggerSearch *search = data;
    Object *object = search->objects->pdata[index];
    if (g_atomic_int_get(&search->loads) == LOADS_ALL || only_provides(object))
        return;
    g_autoptr(Reader) reader = reader_open(search->scope, object);
    g_autoptr(GArray) symbols = reader ? reader_exports(reader, search->sieve) : NULL;
    g_autoptr(GPtrArray) kinds = g_ptr_array_new();
    FOR_EACH (const Symbol, symbol, symbols)
        FOR_EACH (void, kind, sieve_items(search->sieve, symbol->name, kinds))
            g_atomic_int_or(&search->loads, GPOINTER_TO_UINT(kind));
}

static int compare_sizes(const void *a, const void *b)
{
    return COMPARE((*(Object *const *)a)->stamp.size, (*(Object *const *)b)->stamp.size);
}

static unsigned what_may_be_loaded(const Scope *scope)
{
    g_autoptr(Sieve) sieve = sieve_new();
    for (size_t i = 0; i < G_N_ELEMENTS(triggers); i++) {
        g_auto(GStrv) words = g_strsplit(triggers[i].words, " ", -1);
        for (char **word = words; *word; word++)
            sieve_add(sieve, *word, GUINT_TO_POINTER(triggers[i].loads));
    }
    sieve_seal(sieve);
    /* In a large tree, the small objects have named every kind before a large one is read. */
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    g_ptr_array_extend(objects, scope->objects, NULL, NULL);
    g_ptr_array_sort(objects, compare_sizes);
    TriggerSearch search = {scope, objects, sieve};
    parallel_for(objects->len, scope->request.jobs, find_triggers, &search);
    return search.loads;
}

/* Any word of the file is tried: one that is no service names no library. */
static void add_services(GPtrArray *modules, const char *sysroot)
{
    enum {
        LARGEST_SWITCH = 1 << 20
    };
    g_autofree char *text = sysroot_read_file(sysroot, "/etc/nsswitch.conf", LARGEST_SWITCH, NULL);
    g_autofree char *all = g_strconcat("files dns\n", text, NULL);
    g_auto(GStrv) words =
        g_regex_split_simple("(?:#.*|\\[.*?\\]|\\w+:|[^\\w#-])+", all, G_REGEX_RAW, 0);
    for (char **word = words; *word; word++)
        if (**word)
            g_ptr_array_add(modules, g_strdup_printf("libnss_%s.so.2", *word));
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/*
 * They lie beside the library; under /usr, where that is in /lib. There are some 250, with the same
 * entry points, and they would double the time of a small audit. So one stands for the rest, unless
 * the rules speak of those.
 */
static void add_converters(GPtrArray *modules, const Scope *scope, const Object *libc)
{
    g_autofree char *home = g_path_get_dirname(libc->real_path);
    g_autofree char *dir =
        g_build_filename(g_str_has_prefix(home, "/lib") ? "/usr" : "/", home, "gconv", NULL);
    g_autofree char *host_dir = sysroot_host_path(scope->sysroot, dir);
    g_autoptr(GDir) listing = host_dir ? g_dir_open(host_dir, 0, NULL) : NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Sieve) sieve = sieve_new();
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_suffix(name, ".so"))
            continue;
        char *stem = g_strndup(name, strlen(name) - strlen(".so"));
        g_ptr_array_add(names, stem);
        sieve_add(sieve, stem, stem);
        sieve_add(sieve, "gconv", stem);
    }
    sieve_seal(sieve);
    g_ptr_array_add(modules, g_build_filename(dir, "UTF-16.so", NULL));
    g_autoptr(GPtrArray) mentioned = g_ptr_array_new();
    for (const char **text = scope->request.rule_texts; text && *text; text++)
        FOR_EACH (const char, stem, sieve_items(sieve, *text, mentioned))
            g_ptr_array_add(modules, g_strdup_printf("%s/%s.so", dir, stem));
}

GPtrArray *libc_modules(const Scope *scope, const Object *libc)
{
    GPtrArray *modules = g_ptr_array_new_with_free_func(g_free);
    unsigned loads = what_may_be_loaded(scope);
    if (loads & LOADS_NSS)
        add_services(modules, scope->sysroot);
    if (loads & LOADS_CONVERTERS)
        add_converters(modules, scope, libc);
    if (loads & LOADS_UNWINDER)
        g_ptr_array_add(modules, g_strdup("libgcc_s.so.1"));
    if (loads & LOADS_IDN)
        g_ptr_array_add(modules, g_strdup("libidn2.so.0"));
    g_ptr_array_sort(modules, compare_paths);
    return modules;
}
