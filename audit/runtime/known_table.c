#include "known_table.h"

#define ALLOCATOR(name)                                                             \
    {                                                                               \
        name, ROLE_ENTRY, FUNCTION, LEAKS, "every leak whose block came from " name \
    }
#define WRAPPER(name)                                                                 \
    {                                                                                 \
        name, ROLE_WRAPPER, FUNCTION, LEAKS, "every leak whose block came from " name \
    }
#define THREAD_MAKER(name)                                                                     \
    {                                                                                          \
        name, ROLE_WRAPPER, SEES_FUN, "Leak", "the storage of every thread that nobody joins", \
            .is_mild = true                                                                    \
    }
#define NEW(name, sees)                                                       \
    {                                                                         \
        name, ROLE_ENTRY, sees, LEAKS, "every leak whose block came from new" \
    }
#define DELETE(name)                                                               \
    {                                                                              \
        name, ROLE_ENTRY, SEES_FUN, "Free", "every bad use of that form of delete" \
    }

/* An operator's overloads. `size` is the code, or the name, of size_t on one kind of machine. */
#define MANGLED_NEWS(name, size)                                         \
    NEW(name size, SEES_FUN), NEW(name size "RKSt9nothrow_t", SEES_FUN), \
        NEW(name size "St11align_val_t", SEES_FUN),                      \
        NEW(name size "St11align_val_tRKSt9nothrow_t", SEES_FUN)
#define NEWS(name, size)                                              \
    NEW(name "(" size ")", SEES_FUNCTION),                            \
        NEW(name "(" size ", std::nothrow_t const&)", SEES_FUNCTION), \
        NEW(name "(" size ", std::align_val_t)", SEES_FUNCTION),      \
        NEW(name "(" size ", std::align_val_t, std::nothrow_t const&)", SEES_FUNCTION)
#define DELETES(name)                                                                \
    DELETE(name), DELETE(name "m"), DELETE(name "j"), DELETE(name "RKSt9nothrow_t"), \
        DELETE(name "St11align_val_t"), DELETE(name "mSt11align_val_t"),             \
        DELETE(name "jSt11align_val_t"), DELETE(name "St11align_val_tRKSt9nothrow_t")

#define DISPATCHER(name, whose)                                            \
    {                                                                      \
        name, ROLE_DISPATCHER, FUNCTION, NULL, "what goes wrong in " whose \
    }
#define PYTHON_RUNNER(name)                                                      \
    {                                                                            \
        name, ROLE_DISPATCHER, FUNCTION, NULL, "what goes wrong in " EXTENSIONS, \
            .is_named_whole = true                                               \
    }
#define RUST_ALLOCATOR(name)                                                                      \
    {                                                                                             \
        name, ROLE_WRAPPER, FUNCTION, LEAKS, "every leak whose block came from Rust's allocator", \
            .is_named_whole = true                                                                \
    }
#define HOST(name, forms, whose)                                                     \
    {                                                                                \
        "/" name, ROLE_DISPATCHER, LIBRARY, NULL, "what goes wrong in " whose, forms \
    }
#define SOURCE(name, role, reason)                            \
    {                                                         \
        "/" name, role, SEES_SOURCE | SEES_SRC, LEAKS, reason \
    }

#define EVERY_STACK "every leak: the runtime is on every stack"
#define C_LIBRARY "nearly everything: the C library is below main and below every thread"
#define CONSTRUCTORS "the constructors of every library that is loaded"
#define INITIALISERS "every global initialiser"
#define CALLBACKS "every callback that the event loop runs"
#define EXTENSIONS "every extension module that Python calls"
#define PARALLEL "the program's own parallel regions"

/* The first row that matches is reported, so the graver ones come first. */
const KnownCode known_table[] = {
    {"/libasan.so.8", ROLE_BOTTOM, SEES_MODULE, "leak", EVERY_STACK, "libasan.so*"},
    {"/liblsan.so.0", ROLE_BOTTOM, SEES_MODULE, "leak", EVERY_STACK, "liblsan.so*"},
    {"/libclang_rt.asan-x86_64.so", ROLE_BOTTOM, SEES_MODULE, "leak", EVERY_STACK,
     "libclang_rt.asan* libclang_rt.lsan* libclang_rt.hwasan* libhwasan.so*"},
    {"../../../../src/libsanitizer/asan/asan_malloc_linux.cpp", ROLE_BOTTOM, SEES_SOURCE, "leak",
     "every leak under gcc: the runtime's allocator is in this file"},
    {"/vg_replace_malloc.c", ROLE_ENTRY, SEES_SRC, "Leak Free",
     "every block: all come from Valgrind's allocator"},
    SOURCE("asan_new_delete.cpp", ROLE_ENTRY, "every leak whose block came from new"),
    SOURCE("lsan_interceptors.cpp", ROLE_BOTTOM, EVERY_STACK),
    SOURCE("libc-start.c", ROLE_BOTTOM, "everything in the main thread"),
    SOURCE("libc_start_call_main.h", ROLE_BOTTOM, "everything in the main thread"),
    {"/vgpreload_memcheck-amd64-linux.so", ROLE_ENTRY, SEES_OBJ, "Leak Free",
     "every block: all come from Valgrind's allocator", "vgpreload_memcheck*"},
    {"/libc.so.6", ROLE_BOTTOM, LIBRARY, NULL, C_LIBRARY,
     "libc.so* libc-[0-9]* libc.musl* ld-musl*"},
    {"/usr/lib/x86_64-linux-gnu/libc.so.6", ROLE_BOTTOM, LIBRARY, NULL, C_LIBRARY},
    {"/usr/lib/aarch64-linux-gnu/libc.so.6", ROLE_BOTTOM, LIBRARY, NULL, C_LIBRARY},
    {"/usr/lib64/libc.so.6", ROLE_BOTTOM, LIBRARY, NULL, C_LIBRARY},
    {"main", ROLE_BOTTOM, FUNCTION, NULL, "everything in the main thread"},
    {"(below main)", ROLE_BOTTOM, SEES_FUN, NULL, "everything in the main thread"},
    {"_start", ROLE_BOTTOM, FUNCTION, NULL, "everything in the main thread"},
    {"__libc_start_main", ROLE_BOTTOM, FUNCTION, NULL, "everything in the main thread"},
    {"__libc_start_main_impl", ROLE_BOTTOM, FUNCTION, NULL, "everything in the main thread"},
    {"__libc_start_call_main", ROLE_BOTTOM, FUNCTION, NULL, "everything in the main thread"},
    {"start_thread", ROLE_BOTTOM, FUNCTION, NULL, "everything outside the main thread"},
    {"clone", ROLE_BOTTOM, FUNCTION, NULL, "everything outside the main thread"},
    {"__clone", ROLE_BOTTOM, FUNCTION, NULL, "everything outside the main thread"},
    {"__clone3", ROLE_BOTTOM, FUNCTION, NULL, "everything outside the main thread"},
    {"clone3", ROLE_BOTTOM, FUNCTION, NULL, "everything outside the main thread"},

    ALLOCATOR("malloc"),
    ALLOCATOR("calloc"),
    ALLOCATOR("realloc"),
    ALLOCATOR("reallocarray"),
    ALLOCATOR("memalign"),
    ALLOCATOR("posix_memalign"),
    ALLOCATOR("aligned_alloc"),
    ALLOCATOR("valloc"),
    ALLOCATOR("pvalloc"),
    NEWS("operator new", "unsigned long"),
    NEWS("operator new[]", "unsigned long"),
    NEWS("operator new", "unsigned int"),
    NEWS("operator new[]", "unsigned int"),
    MANGLED_NEWS("_Znw", "m"),
    MANGLED_NEWS("_Zna", "m"),
    MANGLED_NEWS("_Znw", "j"),
    MANGLED_NEWS("_Zna", "j"),
    NEW("__builtin_new", SEES_FUN),
    NEW("__builtin_vec_new", SEES_FUN),
    {"free", ROLE_ENTRY, SEES_FUN, "Free", "every bad call of free"},
    {"realloc", ROLE_ENTRY, SEES_FUN, "Free", "every bad call of realloc"},
    DELETES("_ZdlPv"),
    DELETES("_ZdaPv"),
    DELETE("__builtin_delete"),
    DELETE("__builtin_vec_delete"),
    {"pthread_create", ROLE_ENTRY, SEES_FUNCTION, "thread", "every leaked thread"},
    {"pthread_mutex_lock", ROLE_ENTRY, SEES_FUNCTION, "deadlock", "every deadlock between mutexes"},

    WRAPPER("strdup"),
    WRAPPER("__strdup"),
    WRAPPER("strndup"),
    WRAPPER("__strndup"),
    WRAPPER("wcsdup"),
    WRAPPER("asprintf"),
    WRAPPER("vasprintf"),
    WRAPPER("getline"),
    WRAPPER("getdelim"),
    WRAPPER("__getdelim"),
    WRAPPER("realpath"),
    WRAPPER("canonicalize_file_name"),
    WRAPPER("get_current_dir_name"),
    WRAPPER("__vasprintf_internal"),
    WRAPPER("xmalloc"),
    WRAPPER("xcalloc"),
    WRAPPER("xrealloc"),
    WRAPPER("xstrdup"),
    WRAPPER("xstrndup"),
    WRAPPER("g_malloc"),
    WRAPPER("g_malloc0"),
    WRAPPER("g_malloc_n"),
    WRAPPER("g_malloc0_n"),
    WRAPPER("g_try_malloc"),
    WRAPPER("g_try_malloc0"),
    WRAPPER("g_try_malloc_n"),
    WRAPPER("g_try_realloc"),
    WRAPPER("g_realloc"),
    WRAPPER("g_realloc_n"),
    WRAPPER("g_strndup"),
    WRAPPER("g_slice_alloc0"),
    WRAPPER("g_strdup"),
    WRAPPER("g_slice_alloc"),
    WRAPPER("CRYPTO_malloc"),
    WRAPPER("CRYPTO_zalloc"),
    WRAPPER("CRYPTO_realloc"),
    WRAPPER("PyMem_RawMalloc"),
    WRAPPER("PyMem_RawCalloc"),
    WRAPPER("PyMem_RawRealloc"),
    WRAPPER("PyMem_Malloc"),
    WRAPPER("PyMem_Calloc"),
    WRAPPER("PyMem_Realloc"),
    WRAPPER("PyObject_Malloc"),
    WRAPPER("PyObject_Calloc"),
    WRAPPER("PyObject_Realloc"),
    {"std::allocator_traits<std::allocator<char> >::allocate", ROLE_WRAPPER, SEES_FUNCTION, "leak",
     "every leak whose block came from a standard container"},
    RUST_ALLOCATOR("__rust_alloc"),
    RUST_ALLOCATOR("__rust_alloc_zeroed"),
    RUST_ALLOCATOR("__rust_realloc"),
    RUST_ALLOCATOR("__rdl_alloc"),
    RUST_ALLOCATOR("__rdl_alloc_zeroed"),
    RUST_ALLOCATOR("__rdl_realloc"),
    RUST_ALLOCATOR("exchange_malloc"),
    RUST_ALLOCATOR("try_allocate_in"),
    RUST_ALLOCATOR("finish_grow"),
    RUST_ALLOCATOR("alloc::alloc"),
    RUST_ALLOCATOR("alloc::raw_vec"),
    SOURCE("obmalloc.c", ROLE_WRAPPER, "every leak whose block came from Python's allocator"),
    SOURCE("gmem.c", ROLE_WRAPPER, "every leak whose block came from GLib's allocator"),
    SOURCE("new_allocator.h", ROLE_WRAPPER,
           "every leak whose block came from a standard container"),
    SOURCE("alloc_traits.h", ROLE_WRAPPER, "every leak whose block came from a standard container"),

    THREAD_MAKER("allocate_dtv"),
    THREAD_MAKER("_dl_allocate_tls"),
    THREAD_MAKER("allocate_stack"),
    THREAD_MAKER("pthread_create"),
    THREAD_MAKER("__pthread_create_2_1"),
    THREAD_MAKER("thrd_create"),
    THREAD_MAKER("g_thread_new"),
    THREAD_MAKER("__gthread_create"),
    THREAD_MAKER(
        "_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE"),

    DISPATCHER("dlopen", CONSTRUCTORS),
    DISPATCHER("_dl_open", CONSTRUCTORS),
    DISPATCHER("_dl_init", CONSTRUCTORS),
    DISPATCHER("call_init", CONSTRUCTORS),
    DISPATCHER("dl_open_worker", CONSTRUCTORS),
    DISPATCHER("_dl_catch_exception", CONSTRUCTORS),
    DISPATCHER("_dl_catch_error", CONSTRUCTORS),
    DISPATCHER("_dlerror_run", CONSTRUCTORS),
    DISPATCHER("dlopen_doit", CONSTRUCTORS),
    HOST("ld-linux-x86-64.so.2", "ld-linux* ld-[0-9]* ld.so* ld64.so*", CONSTRUCTORS),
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
    HOST("libevent_core-2.1.so.7", "libevent_core[-.]*", CALLBACKS),
    HOST("libevent-2.1.so.7", "libevent[-.]*", CALLBACKS),
    HOST("libuv.so.1", "libuv.so*", CALLBACKS),
    HOST("libev.so.4", "libev.so*", CALLBACKS),
    HOST("libglib-2.0.so.0", "libglib-2*", "all that uses GLib's allocator or its main loop"),
    DISPATCHER("GOMP_parallel", PARALLEL),
    DISPATCHER("gomp_thread_start", PARALLEL),
    DISPATCHER("__kmp_invoke_microtask", PARALLEL),
    DISPATCHER("__kmpc_fork_call", PARALLEL),
    HOST("libgomp.so.1", "libgomp[-.]*", PARALLEL),
    HOST("libomp.so.5", "libomp.so* libomp5.so*", PARALLEL),
    HOST("libiomp5.so", "libiomp5.so*", PARALLEL),
    HOST("libtbb.so.12", "libtbb.so*", "the program's own TBB tasks"),
    HOST("libpthread.so.0", "libpthread[-.]*", "every thread, before glibc 2.34"),
    HOST("libstdc++.so.6", "libstdc++.so* libc++.so* libc++abi.so*",
         "every std::thread, and every string that the library allocates"),
    DISPATCHER("_PyEval_EvalFrameDefault", EXTENSIONS),
    PYTHON_RUNNER("Py_BytesMain"),
    PYTHON_RUNNER("Py_Main"),
    PYTHON_RUNNER("Py_RunMain"),
    PYTHON_RUNNER("pymain_main"),
    PYTHON_RUNNER("pymain_run_python"),
    PYTHON_RUNNER("pymain_run_file"),
    PYTHON_RUNNER("pymain_run_module"),
    PYTHON_RUNNER("PyRun_AnyFileExFlags"),
    PYTHON_RUNNER("PyRun_SimpleFileExFlags"),
    PYTHON_RUNNER("PyRun_FileExFlags"),
    PYTHON_RUNNER("PyRun_StringFlags"),
    PYTHON_RUNNER("_PyRun_AnyFileObject"),
    PYTHON_RUNNER("_PyRun_SimpleFileObject"),
    PYTHON_RUNNER("pyrun_file"),
    PYTHON_RUNNER("run_mod"),
    PYTHON_RUNNER("run_eval_code_obj"),
    PYTHON_RUNNER("PyEval_EvalCode"),
    PYTHON_RUNNER("_PyEval_Vector"),
    PYTHON_RUNNER("_PyFunction_Vectorcall"),
    PYTHON_RUNNER("PyObject_Call"),
    PYTHON_RUNNER("PyObject_Vectorcall"),
    PYTHON_RUNNER("_PyObject_MakeTpCall"),
    PYTHON_RUNNER("cfunction_call"),
    PYTHON_RUNNER("cfunction_vectorcall_O"),
    PYTHON_RUNNER("cfunction_vectorcall_NOARGS"),
    PYTHON_RUNNER("cfunction_vectorcall_FASTCALL"),
    PYTHON_RUNNER("cfunction_vectorcall_FASTCALL_KEYWORDS"),
    PYTHON_RUNNER("PyImport_ImportModuleLevelObject"),
    PYTHON_RUNNER("PyModule_ExecDef"),
    HOST("libpython3.so", "libpython[0-9]*", EXTENSIONS),
    DISPATCHER("ffi_call", "every function that is called through libffi"),
    HOST("libffi.so.8", "libffi.so*", "every function that is called through libffi"),
    {NULL},
};
