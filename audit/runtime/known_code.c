/* Functions and libraries that stand on the stacks of reports that are not about them. */
#include "audit/runtime.h"

#include "audit/words.h"

#include <string.h>

#define LEAKS "leak Leak"

enum {
    FUNCTION = SEES_FUNCTION | SEES_FUN,
    LIBRARY = SEES_MODULE | SEES_OBJ
};

#define ALLOCATOR(name)                                                             \
    {                                                                               \
        name, ROLE_ENTRY, FUNCTION, LEAKS, "every leak whose block came from " name \
    }
#define WRAPPER(name)                                                                 \
    {                                                                                 \
        name, ROLE_WRAPPER, FUNCTION, LEAKS, "every leak whose block came from " name \
    }
#define OPERATOR(name, sees)                                                  \
    {                                                                         \
        name, ROLE_ENTRY, sees, LEAKS, "every leak whose block came from new" \
    }
#define DISPATCHER(name, whose)                                            \
    {                                                                      \
        name, ROLE_DISPATCHER, FUNCTION, NULL, "what goes wrong in " whose \
    }
#define HOST(name, whose)                                                     \
    {                                                                         \
        "/" name, ROLE_DISPATCHER, LIBRARY, NULL, "what goes wrong in " whose \
    }

#define CONSTRUCTORS "the constructors of every library that is loaded"
#define INITIALISERS "every global initialiser"
#define CALLBACKS "every callback that the event loop runs"
#define PARALLEL "the program's own parallel regions"

/* The first row that matches is reported, so the graver ones come first. */
static const KnownCode table[] = {
    {"/libasan.so.8", ROLE_BOTTOM, SEES_MODULE, "leak",
     "every leak: the runtime is on every stack"},
    {"/liblsan.so.0", ROLE_BOTTOM, SEES_MODULE, "leak",
     "every leak: the runtime is on every stack"},
    {"../../../../src/libsanitizer/asan/asan_malloc_linux.cpp", ROLE_BOTTOM, SEES_SOURCE, "leak",
     "every leak under gcc: the runtime's allocator is in this file"},
    {"/vgpreload_memcheck-amd64-linux.so", ROLE_ENTRY, SEES_OBJ, "Leak Free",
     "every block: all come from Valgrind's allocator"},
    {"/libc.so.6", ROLE_BOTTOM, LIBRARY, NULL,
     "nearly everything: the C library is below main and below every thread"},
    {"main", ROLE_BOTTOM, FUNCTION, NULL, "everything in the main thread"},
    {"(below main)", ROLE_BOTTOM, SEES_FUN, NULL, "everything in the main thread"},
    {"_start", ROLE_BOTTOM, FUNCTION, NULL, "everything in the main thread"},
    {"__libc_start_main", ROLE_BOTTOM, FUNCTION, NULL, "everything in the main thread"},
    {"__libc_start_call_main", ROLE_BOTTOM, FUNCTION, NULL, "everything in the main thread"},
    {"start_thread", ROLE_BOTTOM, FUNCTION, NULL, "everything outside the main thread"},
    {"clone", ROLE_BOTTOM, FUNCTION, NULL, "everything outside the main thread"},
    {"clone3", ROLE_BOTTOM, FUNCTION, NULL, "everything outside the main thread"},

    ALLOCATOR("malloc"),
    ALLOCATOR("calloc"),
    ALLOCATOR("realloc"),
    ALLOCATOR("reallocarray"),
    ALLOCATOR("memalign"),
    ALLOCATOR("posix_memalign"),
    ALLOCATOR("aligned_alloc"),
    ALLOCATOR("valloc"),
    OPERATOR("operator new(unsigned long)", SEES_FUNCTION),
    OPERATOR("operator new[](unsigned long)", SEES_FUNCTION),
    OPERATOR("_Znwm", SEES_FUN),
    OPERATOR("_Znam", SEES_FUN),
    {"free", ROLE_ENTRY, SEES_FUN, "Free", "every bad call of free"},
    {"_ZdlPv", ROLE_ENTRY, SEES_FUN, "Free", "every bad delete"},
    {"_ZdaPv", ROLE_ENTRY, SEES_FUN, "Free", "every bad delete[]"},
    {"pthread_create", ROLE_ENTRY, SEES_FUNCTION, "thread", "every leaked thread"},
    {"pthread_mutex_lock", ROLE_ENTRY, SEES_FUNCTION, "deadlock", "every deadlock between mutexes"},

    WRAPPER("strdup"),
    WRAPPER("strndup"),
    WRAPPER("wcsdup"),
    WRAPPER("asprintf"),
    WRAPPER("vasprintf"),
    WRAPPER("getline"),
    WRAPPER("getdelim"),
    WRAPPER("xmalloc"),
    WRAPPER("xcalloc"),
    WRAPPER("xrealloc"),
    WRAPPER("xstrdup"),
    WRAPPER("g_malloc"),
    WRAPPER("g_malloc0"),
    WRAPPER("g_realloc"),
    WRAPPER("g_strdup"),
    WRAPPER("g_slice_alloc"),
    WRAPPER("CRYPTO_malloc"),
    WRAPPER("CRYPTO_zalloc"),
    WRAPPER("PyMem_RawMalloc"),
    WRAPPER("PyMem_RawCalloc"),
    WRAPPER("PyObject_Malloc"),
    {"std::allocator_traits<std::allocator<char> >::allocate", ROLE_WRAPPER, SEES_FUNCTION, "leak",
     "every leak whose block came from a standard container"},

    DISPATCHER("dlopen", CONSTRUCTORS),
    DISPATCHER("_dl_open", CONSTRUCTORS),
    DISPATCHER("_dl_init", CONSTRUCTORS),
    DISPATCHER("call_init", CONSTRUCTORS),
    DISPATCHER("dl_open_worker", CONSTRUCTORS),
    DISPATCHER("_dl_catch_exception", CONSTRUCTORS),
    DISPATCHER("_dl_catch_error", CONSTRUCTORS),
    DISPATCHER("_dlerror_run", CONSTRUCTORS),
    DISPATCHER("dlopen_doit", CONSTRUCTORS),
    HOST("ld-linux-x86-64.so.2", CONSTRUCTORS),
    DISPATCHER("__cxx_global_var_init", INITIALISERS " that clang compiled"),
    DISPATCHER("__static_initialization_and_destruction_0", INITIALISERS " that gcc compiled"),
    DISPATCHER("_Z41__static_initialization_and_destruction_0ii",
               INITIALISERS " that gcc compiled"),
    DISPATCHER("_GLOBAL__sub_I_", INITIALISERS),
    DISPATCHER("__run_exit_handlers", "every exit handler and global destructor"),
    DISPATCHER("pthread_once", "everything that is initialised once"),
    DISPATCHER("__pthread_once_slow", "everything that is initialised once"),
    DISPATCHER("execute_native_thread_routine", "every std::thread"),
    DISPATCHER("event_base_loop", CALLBACKS),
    DISPATCHER("event_base_dispatch", CALLBACKS),
    DISPATCHER("ev_run", CALLBACKS),
    DISPATCHER("uv_run", CALLBACKS),
    DISPATCHER("g_main_loop_run", CALLBACKS),
    DISPATCHER("g_main_context_dispatch", CALLBACKS),
    DISPATCHER("g_main_context_iteration", CALLBACKS),
    HOST("libevent_core-2.1.so.7", CALLBACKS),
    HOST("libevent-2.1.so.7", CALLBACKS),
    HOST("libuv.so.1", CALLBACKS),
    HOST("libev.so.4", CALLBACKS),
    HOST("libglib-2.0.so.0", "all that uses GLib's allocator or its main loop"),
    DISPATCHER("GOMP_parallel", PARALLEL),
    DISPATCHER("gomp_thread_start", PARALLEL),
    DISPATCHER("__kmp_invoke_microtask", PARALLEL),
    DISPATCHER("__kmpc_fork_call", PARALLEL),
    HOST("libgomp.so.1", PARALLEL),
    HOST("libomp.so.5", PARALLEL),
    HOST("libiomp5.so", PARALLEL),
    HOST("libtbb.so.12", "the program's own TBB tasks"),
    HOST("libpthread.so.0", "every thread, before glibc 2.34"),
    HOST("libstdc++.so.6", "every std::thread, and every string that the library allocates"),
    DISPATCHER("_PyEval_EvalFrameDefault", "every extension module that Python calls"),
    HOST("libpython3.so", "every extension module that Python calls"),
    DISPATCHER("ffi_call", "every function that is called through libffi"),
    HOST("libffi.so.8", "every function that is called through libffi"),
};

static bool matches_row(Pattern pattern, const KnownCode *row)
{
    if (row->needs & LIBRARY) {
        /* The row is a file in any directory, in any version. */
        const char *file = strrchr(pattern.text, '/');
        bool names_file = file && strstr(file, ".so") && file[1] != '*';
        return pattern_matches(names_file ? (Pattern){pattern.syntax, file} : pattern, row->name,
                               NULL);
    }
    if (pattern_matches(pattern, row->name, NULL))
        return true;
    if (pattern.syntax == PATTERN_GLOB || row->role > ROLE_WRAPPER ||
        !strstr(pattern.text, "tercept"))
        return false;
    g_autofree char *interceptor = g_strconcat(interceptor_prefixes[0], row->name, NULL);
    return pattern_matches(pattern, interceptor, NULL);
}

static bool applies(const KnownCode *row, const Rule *rule, unsigned sees)
{
    return (row->needs & sees) && (!row->types || words_hold(row->types, rule->type));
}

static bool find_in_project(char **names, KnownCode row, const Rule *rule, const Frame *frame,
                            KnownCode *known)
{
    for (; names && *names; names++) {
        row.name = *names;
        if (applies(&row, rule, frame_sees(rule, frame)) &&
            matches_row(frame_pattern(frame), &row)) {
            *known = row;
            return true;
        }
    }
    return false;
}

bool known_code_find(const Rule *rule, const Frame *frame, const ProjectCode *project,
                     KnownCode *known)
{
    static const KnownCode allocator = {NULL, ROLE_WRAPPER, FUNCTION, LEAKS,
                                        "every leak whose block came from the project's allocator"};
    static const KnownCode dispatcher = {
        NULL, ROLE_DISPATCHER, FUNCTION, NULL,
        "what goes wrong in all that the project's dispatcher calls"};
    unsigned sees = frame_sees(rule, frame);
    if (frame->kind == FRAME_PATTERN && !(sees & SEES_WHOLE_STACK))
        return false;
    for (const KnownCode *row = table; row < table + G_N_ELEMENTS(table); row++) {
        if ((row->needs & sees) && matches_row(frame_pattern(frame), row) &&
            applies(row, rule, sees)) {
            *known = *row;
            return true;
        }
    }
    return find_in_project(project->allocators, allocator, rule, frame, known) ||
           find_in_project(project->dispatchers, dispatcher, rule, frame, known);
}

bool known_function_role(const char *name, const ProjectCode *project, Role *role)
{
    for (const KnownCode *row = table; row < table + G_N_ELEMENTS(table); row++) {
        if (*row->name == *name && strcmp(row->name, name) == 0 &&
            (!row->types || strcmp(row->types, LEAKS) == 0)) {
            *role = row->role;
            return true;
        }
    }
    *role = ROLE_WRAPPER;
    return project->allocators && g_strv_contains((const char *const *)project->allocators, name);
}
