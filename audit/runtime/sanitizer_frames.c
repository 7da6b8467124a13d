/* The frames that a sanitizer's runtime adds to a stack. It is seldom part of the audited tree. */
#include "audit/runtime.h"

#include <string.h>

const char *const interceptor_prefixes[] = {"__interceptor_", "___interceptor_",
                                            "__interceptor_trampoline_", NULL};

enum {
    FUNCTION = SEES_OWN_FRAMES | SEES_FUNCTION,
    SOURCE = SEES_OWN_FRAMES | SEES_SOURCE,
    MODULE = SEES_OWN_FRAMES | SEES_MODULE,
};

const OwnFrame fileless_frames[] = {
    {UNKNOWN_MODULE, SEES_STRAY, "what newer runtimes call an unloaded library"},
    {"linux-vdso.so.1", MODULE, "the kernel's shared object"},
    {NULL},
};

#define RUNTIME "the sanitizer's runtime"
#define SOURCES "../../../../src/libsanitizer/"

const OwnFrame sanitizer_own_frames[] = {
    {"operator new(unsigned long)", FUNCTION, RUNTIME},
    {"operator new[](unsigned long)", FUNCTION, RUNTIME},
    {"operator new(unsigned long, std::nothrow_t const&)", FUNCTION, RUNTIME},
    {"operator new[](unsigned long, std::nothrow_t const&)", FUNCTION, RUNTIME},
    {"operator new(unsigned long, std::align_val_t)", FUNCTION, RUNTIME},
    {"operator new[](unsigned long, std::align_val_t)", FUNCTION, RUNTIME},
    {"operator new(unsigned long, std::align_val_t, std::nothrow_t const&)", FUNCTION, RUNTIME},
    {"operator new[](unsigned long, std::align_val_t, std::nothrow_t const&)", FUNCTION, RUNTIME},
    {"operator delete(void*)", FUNCTION, RUNTIME},
    {"operator delete[](void*)", FUNCTION, RUNTIME},
    {"operator delete(void*, unsigned long)", FUNCTION, RUNTIME},
    {"operator delete[](void*, unsigned long)", FUNCTION, RUNTIME},
    {"operator delete(void*, std::align_val_t)", FUNCTION, RUNTIME},
    {"operator delete[](void*, std::align_val_t)", FUNCTION, RUNTIME},
    {"operator delete(void*, std::nothrow_t const&)", FUNCTION, RUNTIME},
    {"operator delete(void*, unsigned long, std::align_val_t)", FUNCTION, RUNTIME},
    {"asan_thread_start(void*)", FUNCTION, RUNTIME},
    {"printf_common(void*, char const*, __va_list_tag*)", FUNCTION, RUNTIME},
    {"scanf_common(void*, int, bool, char const*, __va_list_tag*)", FUNCTION, RUNTIME},
    {"wrapped_qsort_compar", FUNCTION, RUNTIME},
    {"MemcmpInterceptorCommon", FUNCTION, RUNTIME},
    {"at_exit_callback_installed_at", FUNCTION, RUNTIME},
    {"cxa_at_exit_callback_installed_at", FUNCTION, RUNTIME},
    {SOURCES "asan/asan_malloc_linux.cpp", SOURCE, RUNTIME},
    {SOURCES "asan/asan_new_delete.cpp", SOURCE, RUNTIME},
    {SOURCES "asan/asan_interceptors.cpp", SOURCE, RUNTIME},
    {SOURCES "lsan/lsan_interceptors.cpp", SOURCE, RUNTIME},
    {SOURCES "tsan/tsan_interceptors_posix.cpp", SOURCE, RUNTIME},
    {SOURCES "tsan/tsan_new_delete.cpp", SOURCE, RUNTIME},
    {SOURCES "sanitizer_common/sanitizer_common_interceptors.inc", SOURCE, RUNTIME},
    {"/libasan.so.8", MODULE, RUNTIME},
    {"/liblsan.so.0", MODULE, RUNTIME},
    {"/libtsan.so.2", MODULE, RUNTIME},
    {"/libclang_rt.asan-x86_64.so", MODULE, RUNTIME},
    {NULL},
};

const char *sanitizer_own_family(Pattern pattern, unsigned sees)
{
    static const struct {
        const char *mark;
        unsigned needs;
    } marks[] = {
        {"__asan", FUNCTION},      {"__lsan", FUNCTION},     {"__tsan", FUNCTION},
        {"__rtsan", FUNCTION},     {"__nsan", FUNCTION},     {"__sanitizer", FUNCTION},
        {"libsanitizer/", SOURCE}, {"compiler-rt/", SOURCE}, {"sanitizer_common", SOURCE},
        {"libasan.so", MODULE},    {"liblsan.so", MODULE},   {"libtsan.so", MODULE},
        {"libhwasan", MODULE},     {"libclang_rt.", MODULE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if ((sees & marks[i].needs) == marks[i].needs && strstr(pattern.text, marks[i].mark))
            return RUNTIME;
    return NULL;
}

const char *without_interceptor_prefix(const char *name)
{
    const char *plain = name;
    for (const char *const *prefix = interceptor_prefixes; *prefix; prefix++)
        if (g_str_has_prefix(name, *prefix) && name + strlen(*prefix) > plain)
            plain = name + strlen(*prefix);
    return plain;
}

bool runtime_function_is_interceptor(const char *name)
{
    return !strpbrk(name, "(:") && !g_str_has_prefix(name, "__asan_") &&
           !g_str_has_prefix(name, "__tsan_") && !strstr(name, "_common");
}
