#include "known_table.h"

/* clang-format off */
#define NAMES(...) (const char *const[]){__VA_ARGS__, NULL}

#define KNOWN(role_, needs_, types_, reason_) \
    .role = (role_), .needs = (needs_), .types = (types_), .reason = (reason_)

/* Code that calls other people's: functions, or a library with the globs for its files. */
#define DISPATCHER(whose) KNOWN(ROLE_DISPATCHER, FUNCTION, NULL, "what goes wrong in " whose)
#define HOST(whose, ...) \
    KNOWN(ROLE_DISPATCHER, LIBRARY, NULL, "what goes wrong in " whose), .forms = NAMES(__VA_ARGS__)

/* An operator's overloads. Each `start` holds the code, or the name, of one machine's size_t. */
#define MANGLED_NEWS(start) \
    start, start "RKSt9nothrow_t", start "St11align_val_t", start "St11align_val_tRKSt9nothrow_t"
#define NEWS(start) \
    start ")", start ", std::nothrow_t const&)", start ", std::align_val_t)", \
    start ", std::align_val_t, std::nothrow_t const&)"
#define DELETES(start) \
    MANGLED_NEWS(start), start "m", start "j", start "mSt11align_val_t", start "jSt11align_val_t"

#define FROM "every leak whose block came from "
#define EVERY_STACK "every leak: the runtime is on every stack"
#define EVERY_BLOCK "every block: all come from Valgrind's allocator"
#define MAIN_THREAD "everything in the main thread"
#define C_LIBRARY "nearly everything: the C library is below main and below every thread"
#define CONSTRUCTORS "the constructors of every library that is loaded"
#define CALLBACKS "every callback that the event loop runs"
#define EXTENSIONS "every extension module that Python calls"
#define PARALLEL "the program's own parallel regions"
#define FOREIGN_CALLS "every function that is called through libffi"

/* The first name that matches is reported, so the graver ones come first. */
const KnownGroup known_table[] = {
    {NAMES("/libasan.so.8", "/liblsan.so.0", "/libclang_rt.asan-x86_64.so"),
     {KNOWN(ROLE_BOTTOM, SEES_MODULE, "leak", EVERY_STACK),
      .forms = NAMES("libasan.so*", "liblsan.so*", "libhwasan.so*", "libclang_rt.asan*",
                     "libclang_rt.lsan*", "libclang_rt.hwasan*")}},
    {NAMES("../../../../src/libsanitizer/asan/asan_malloc_linux.cpp"),
     {KNOWN(ROLE_BOTTOM, SEES_SOURCE, "leak",
            "every leak under gcc: the runtime's allocator is in this file")}},
    {NAMES("/vg_replace_malloc.c"), {KNOWN(ROLE_ENTRY, SEES_SRC, "Leak Free", EVERY_BLOCK)}},
    {NAMES("/asan_new_delete.cpp"), {KNOWN(ROLE_ENTRY, SOURCE, LEAKS, FROM "new")}},
    {NAMES("/lsan_interceptors.cpp"), {KNOWN(ROLE_BOTTOM, SOURCE, LEAKS, EVERY_STACK)}},
    {NAMES("/libc-start.c", "/libc_start_call_main.h"),
     {KNOWN(ROLE_BOTTOM, SOURCE, LEAKS, MAIN_THREAD)}},
    {NAMES("/vgpreload_memcheck-amd64-linux.so"),
     {KNOWN(ROLE_ENTRY, SEES_OBJ, "Leak Free", EVERY_BLOCK), .forms = NAMES("vgpreload_memcheck*")}},
    {NAMES("/libc.so.6", "/usr/lib/x86_64-linux-gnu/libc.so.6",
           "/usr/lib/aarch64-linux-gnu/libc.so.6", "/usr/lib64/libc.so.6"),
     {KNOWN(ROLE_BOTTOM, LIBRARY, NULL, C_LIBRARY),
      .forms = NAMES("libc.so*", "libc-[0-9]*", "libc.musl*", "ld-musl*")}},
    {NAMES("main", "_start", "__libc_start_main", "__libc_start_main_impl",
           "__libc_start_call_main"),
     {KNOWN(ROLE_BOTTOM, FUNCTION, NULL, MAIN_THREAD)}},
    {NAMES("(below main)"), {KNOWN(ROLE_BOTTOM, SEES_FUN, NULL, MAIN_THREAD)}},
    {NAMES("start_thread", "clone", "__clone", "__clone3", "clone3"),
     {KNOWN(ROLE_BOTTOM, FUNCTION, NULL, "everything outside the main thread")}},

    {NAMES("malloc", "calloc", "realloc", "reallocarray", "memalign", "posix_memalign",
           "aligned_alloc", "valloc", "pvalloc"),
     {KNOWN(ROLE_ENTRY, FUNCTION, LEAKS, NULL)}},
    {NAMES(NEWS("operator new(unsigned long"), NEWS("operator new[](unsigned long"),
           NEWS("operator new(unsigned int"), NEWS("operator new[](unsigned int")),
     {KNOWN(ROLE_ENTRY, SEES_FUNCTION, LEAKS, FROM "new")}},
    {NAMES(MANGLED_NEWS("_Znwm"), MANGLED_NEWS("_Znam"), MANGLED_NEWS("_Znwj"),
           MANGLED_NEWS("_Znaj"), "__builtin_new", "__builtin_vec_new"),
     {KNOWN(ROLE_ENTRY, SEES_FUN, LEAKS, FROM "new")}},
    {NAMES("free"), {KNOWN(ROLE_ENTRY, SEES_FUN, "Free", "every bad call of free")}},
    {NAMES("realloc"), {KNOWN(ROLE_ENTRY, SEES_FUN, "Free", "every bad call of realloc")}},
    {NAMES(DELETES("_ZdlPv"), DELETES("_ZdaPv"), "__builtin_delete", "__builtin_vec_delete"),
     {KNOWN(ROLE_ENTRY, SEES_FUN, "Free", "every bad use of that form of delete")}},
    {NAMES("pthread_create"), {KNOWN(ROLE_ENTRY, SEES_FUNCTION, "thread", "every leaked thread")}},
    {NAMES("pthread_mutex_lock"),
     {KNOWN(ROLE_ENTRY, SEES_FUNCTION, "deadlock", "every deadlock between mutexes")}},

    {NAMES("strdup", "__strdup", "strndup", "__strndup", "wcsdup", "asprintf", "vasprintf",
           "getline", "getdelim", "__getdelim", "realpath", "canonicalize_file_name",
           "get_current_dir_name", "__vasprintf_internal", "xmalloc", "xcalloc", "xrealloc",
           "xstrdup", "xstrndup", "g_malloc", "g_malloc0", "g_malloc_n", "g_malloc0_n",
           "g_try_malloc", "g_try_malloc0", "g_try_malloc_n", "g_try_realloc", "g_realloc",
           "g_realloc_n", "g_strndup", "g_slice_alloc0", "g_strdup", "g_slice_alloc",
           "CRYPTO_malloc", "CRYPTO_zalloc", "CRYPTO_realloc", "PyMem_RawMalloc",
           "PyMem_RawCalloc", "PyMem_RawRealloc", "PyMem_Malloc", "PyMem_Calloc", "PyMem_Realloc",
           "PyObject_Malloc", "PyObject_Calloc", "PyObject_Realloc"),
     {KNOWN(ROLE_WRAPPER, FUNCTION, LEAKS, NULL)}},
    {NAMES("std::allocator_traits<std::allocator<char> >::allocate"),
     {KNOWN(ROLE_WRAPPER, SEES_FUNCTION, "leak", FROM "a standard container")}},
    {NAMES("__rust_alloc", "__rust_alloc_zeroed", "__rust_realloc", "__rdl_alloc",
           "__rdl_alloc_zeroed", "__rdl_realloc", "exchange_malloc", "try_allocate_in",
           "finish_grow", "alloc::alloc", "alloc::raw_vec"),
     {KNOWN(ROLE_WRAPPER, FUNCTION, LEAKS, FROM "Rust's allocator"), .is_named_whole = true}},
    {NAMES("/obmalloc.c"), {KNOWN(ROLE_WRAPPER, SOURCE, LEAKS, FROM "Python's allocator")}},
    {NAMES("/gmem.c"), {KNOWN(ROLE_WRAPPER, SOURCE, LEAKS, FROM "GLib's allocator")}},
    {NAMES("/new_allocator.h", "/alloc_traits.h"),
     {KNOWN(ROLE_WRAPPER, SOURCE, LEAKS, FROM "a standard container")}},
    {NAMES("allocate_dtv", "_dl_allocate_tls", "allocate_stack", "pthread_create",
           "__pthread_create_2_1", "thrd_create", "g_thread_new", "__gthread_create",
           "_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE"),
     {KNOWN(ROLE_WRAPPER, SEES_FUN, "Leak", "the storage of every thread that nobody joins"),
      .is_mild = true}},

    {NAMES("dlopen", "_dl_open", "_dl_init", "call_init", "dl_open_worker", "_dl_catch_exception",
           "_dl_catch_error", "_dlerror_run", "dlopen_doit"),
     {DISPATCHER(CONSTRUCTORS)}},
    {NAMES("/ld-linux-x86-64.so.2"),
     {HOST(CONSTRUCTORS, "ld-linux*", "ld-[0-9]*", "ld.so*", "ld64.so*")}},
    {NAMES("__cxx_global_var_init"), {DISPATCHER("every global initialiser that clang compiled")}},
    {NAMES("__static_initialization_and_destruction_0",
           "_Z41__static_initialization_and_destruction_0ii"),
     {DISPATCHER("every global initialiser that gcc compiled")}},
    {NAMES("_GLOBAL__sub_I_"), {DISPATCHER("every global initialiser")}},
    {NAMES("__run_exit_handlers"), {DISPATCHER("every exit handler and global destructor")}},
    {NAMES("pthread_once", "__pthread_once_slow"),
     {DISPATCHER("everything that is initialised once")}},
    {NAMES("execute_native_thread_routine"), {DISPATCHER("every std::thread")}},
    {NAMES("event_base_loop", "event_base_dispatch", "ev_run", "uv_run", "g_main_loop_run",
           "g_main_context_dispatch", "g_main_context_iteration"),
     {DISPATCHER(CALLBACKS)}},
    {NAMES("/libevent_core-2.1.so.7"), {HOST(CALLBACKS, "libevent_core[-.]*")}},
    {NAMES("/libevent-2.1.so.7"), {HOST(CALLBACKS, "libevent[-.]*")}},
    {NAMES("/libuv.so.1"), {HOST(CALLBACKS, "libuv.so*")}},
    {NAMES("/libev.so.4"), {HOST(CALLBACKS, "libev.so*")}},
    {NAMES("/libglib-2.0.so.0"),
     {HOST("all that uses GLib's allocator or its main loop", "libglib-2*")}},
    {NAMES("GOMP_parallel", "gomp_thread_start", "__kmp_invoke_microtask", "__kmpc_fork_call"),
     {DISPATCHER(PARALLEL)}},
    {NAMES("/libgomp.so.1"), {HOST(PARALLEL, "libgomp[-.]*")}},
    {NAMES("/libomp.so.5"), {HOST(PARALLEL, "libomp.so*", "libomp5.so*")}},
    {NAMES("/libiomp5.so"), {HOST(PARALLEL, "libiomp5.so*")}},
    {NAMES("/libtbb.so.12"), {HOST("the program's own TBB tasks", "libtbb.so*")}},
    {NAMES("/libpthread.so.0"), {HOST("every thread, before glibc 2.34", "libpthread[-.]*")}},
    {NAMES("/libstdc++.so.6"),
     {HOST("every std::thread, and every string that the library allocates",
           "libstdc++.so*", "libc++.so*", "libc++abi.so*")}},
    {NAMES("_PyEval_EvalFrameDefault"), {DISPATCHER(EXTENSIONS)}},
    {NAMES("Py_BytesMain", "Py_Main", "Py_RunMain", "pymain_main", "pymain_run_python",
           "pymain_run_file", "pymain_run_module", "PyRun_AnyFileExFlags",
           "PyRun_SimpleFileExFlags", "PyRun_FileExFlags", "PyRun_StringFlags",
           "_PyRun_AnyFileObject", "_PyRun_SimpleFileObject", "pyrun_file", "run_mod",
           "run_eval_code_obj", "PyEval_EvalCode", "_PyEval_Vector", "_PyFunction_Vectorcall",
           "PyObject_Call", "PyObject_Vectorcall", "_PyObject_MakeTpCall", "cfunction_call",
           "cfunction_vectorcall_O", "cfunction_vectorcall_NOARGS",
           "cfunction_vectorcall_FASTCALL", "cfunction_vectorcall_FASTCALL_KEYWORDS",
           "PyImport_ImportModuleLevelObject", "PyModule_ExecDef"),
     {DISPATCHER(EXTENSIONS), .is_named_whole = true}},
    {NAMES("/libpython3.so"), {HOST(EXTENSIONS, "libpython[0-9]*")}},
    {NAMES("ffi_call"), {DISPATCHER(FOREIGN_CALLS)}},
    {NAMES("/libffi.so.8"), {HOST(FOREIGN_CALLS, "libffi.so*")}},
    {NULL},
};
/* clang-format on */
