/*
 * The frames that come from Valgrind's preloaded objects: those of 3.19 and 3.27, whichever build
 * shows them.
 */
#include "audit/valgrind_frames.h"

#include "audit/words.h"

#include <pthread.h>
#include <string.h>

/* Every stem, with every ending. */
typedef struct {
    const char *stems;
    const char *endings; /* space-separated; the empty one is always there */
    unsigned needs;
    const char *what;
    OwnKind kind;
} NameGroup;

#define ALLOCATOR_ENDINGS "RKSt9nothrow_t St11align_val_t St11align_val_tRKSt9nothrow_t"

#define THREAD_FUNCTIONS                                                                           \
    "pthread_create pthread_join pthread_detach pthread_cancel pthread_once pthread_barrier_init " \
    "pthread_barrier_wait pthread_barrier_destroy pthread_cond_init pthread_cond_destroy "         \
    "pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait pthread_cond_signal "         \
    "pthread_cond_broadcast pthread_mutex_init pthread_mutex_destroy pthread_mutex_lock "          \
    "pthread_mutex_trylock pthread_mutex_timedlock pthread_mutex_clocklock pthread_mutex_unlock "  \
    "pthread_rwlock_init pthread_rwlock_destroy pthread_rwlock_rdlock pthread_rwlock_wrlock "      \
    "pthread_rwlock_tryrdlock pthread_rwlock_trywrlock pthread_rwlock_timedrdlock "                \
    "pthread_rwlock_timedwrlock pthread_rwlock_clockrdlock pthread_rwlock_clockwrlock "            \
    "pthread_rwlock_unlock pthread_spin_init pthread_spin_destroy pthread_spin_lock "              \
    "pthread_spin_trylock pthread_spin_unlock sem_init sem_destroy sem_open sem_close sem_wait "   \
    "sem_trywait sem_timedwait sem_post"

#define QT_FUNCTIONS                                                                    \
    "_ZN6QMutex4lockEv _ZN6QMutex6unlockEv _ZN6QMutex7tryLockEi _ZN6QMutex7tryLockEv "  \
    "_ZN6QMutexC1ENS_13RecursionModeE _ZN6QMutexC2ENS_13RecursionModeE _ZN6QMutexD1Ev " \
    "_ZN6QMutexD2Ev"

static const NameGroup groups[] = {
    {"malloc calloc realloc reallocarray memalign posix_memalign aligned_alloc valloc pvalloc "
     "builtin_new __builtin_new __builtin_vec_new",
     "", SEES_FUN, "Valgrind's allocator", OWN_ALLOCATOR},
    {"_Znwm _Znam _Znwj _Znaj", ALLOCATOR_ENDINGS, SEES_FUN, "Valgrind's operator new",
     OWN_ALLOCATOR},
    {"vg_replace_malloc.c m_replacemalloc/vg_replace_malloc.c", "", SEES_SRC,
     "Valgrind's allocator"},
    {"free cfree free_sized free_aligned_sized __builtin_delete __builtin_vec_delete mallinfo "
     "mallinfo2 mallopt malloc_trim malloc_stats malloc_size malloc_usable_size malloc_get_state "
     "malloc_set_state",
     "", SEES_FUN, "Valgrind's allocator", OWN_REPLACEMENT},
    {"_ZdlPv _ZdaPv", ALLOCATOR_ENDINGS " m j mSt11align_val_t jSt11align_val_t", SEES_FUN,
     "Valgrind's operator delete", OWN_REPLACEMENT},
    {"bcmp bcopy index rindex memccpy memchr memcmp memcpy memcpy@@GLIBC_2.14 memcpy@GLIBC_2.2.5 "
     "memmove mempcpy memrchr memset memmem rawmemchr stpcpy stpncpy strcasecmp strcasecmp_l "
     "strcasestr strcat strchr strchrnul strcmp strcpy strcspn strlcat strlcpy strlen strncasecmp "
     "strncasecmp_l strncat strncmp strncpy strnlen strpbrk strrchr strspn strstr wcpncpy wcschr "
     "wcscat wcscmp wcscpy wcslen wcsncmp wcsncpy wcsnlen wcsrchr wmemchr wmemcmp "
     "_intel_fast_memcpy __memcpy_chk __memmove_chk __stpcpy_chk __strcpy_chk __wcscat_avx2 "
     "__GI___rawmemchr __GI___strcasecmp_l __GI___strncasecmp_l __GI_memchr __GI_memcmp "
     "__GI_memcpy __GI_memmove __GI_mempcpy __GI_stpcpy __GI_strcasecmp __GI_strcasecmp_l "
     "__GI_strcat __GI_strchr __GI_strcmp __GI_strcpy __GI_strcspn __GI_strlen __GI_strncasecmp "
     "__GI_strncasecmp_l __GI_strncmp __GI_strncpy __GI_strnlen __GI_strrchr __GI_wcsnlen "
     "__GI_wmemchr __memcmp_sse2 __memcmp_sse4_1 __memcpy_avx_unaligned_erms __memcpy_sse2 "
     "__stpcpy_sse2 __stpcpy_sse2_unaligned __strchr_sse2 __strchr_sse2_no_bsf __strcmp_sse2 "
     "__strcmp_sse42 __strlen_sse2 __strlen_sse2_no_bsf __strlen_sse42 __strncmp_sse2 "
     "__strncmp_sse42 __strncpy_sse2 __strncpy_sse2_unaligned __strrchr_sse2 "
     "__strrchr_sse2_no_bsf __strrchr_sse42 __strstr_sse2 __strstr_sse42",
     "", SEES_FUN, "Valgrind's replacement", OWN_REPLACEMENT},
    {"putenv setenv unsetenv", "", SEES_FUN, "Memcheck's wrapper"},
    {"_vgnU_freeres _vgnU_ifunc_wrapper is_overlap my_exit umulHW VALGRIND_PRINTF "
     "VALGRIND_PRINTF_BACKTRACE VALGRIND_INTERNAL_PRINTF",
     "", SEES_FUN, "a helper of Valgrind's"},
    {"vg_replace_strmem.c vg_preloaded.c valgrind.h pub_core_clreq.h", "", SEES_SRC,
     "Valgrind's replacements"},

    {THREAD_FUNCTIONS, "@* _WRK", SEES_FUN | SEES_HELGRIND, "Helgrind's wrapper"},
    {"mutex_lock mutex_unlock mutex_trylock mutex_timedlock mutex_clocklock mutex_destroy "
     "pthread_spin_init_or_unlock QMutex_lock QMutex_unlock QMutex_tryLock QMutex_tryLock_int "
     "QMutex_constructor QMutex_destructor",
     "_WRK", SEES_FUN | SEES_HELGRIND, "Helgrind's wrapper"},
    {"mythread_wrapper my_memcmp lame_strerror system__tasking__debug__master_hook "
     "system__tasking__debug__master_completed_hook " QT_FUNCTIONS,
     "", SEES_FUN | SEES_HELGRIND, "Helgrind's wrapper"},
    {"hg_intercepts.c", "", SEES_SRC | SEES_HELGRIND, "Helgrind's wrappers"},

    {THREAD_FUNCTIONS " __cxa_guard_acquire __cxa_guard_release __cxa_guard_abort",
     "@* $* _intercept", SEES_FUN | SEES_DRD, "DRD's wrapper"},
    {"vgDrd_thread_wrapper vgDrd_init vgDrd_sema_init vgDrd_sema_destroy vgDrd_sema_down "
     "vgDrd_sema_up vgDrd_set_joinable vgDrd_set_pthread_id vgDrd_mutex_type "
     "vgDrd_pthread_to_drd_mutex_type vgDrd_entering_pthread_create vgDrd_left_pthread_create "
     "vgDrd_ignore_mutex_ordering vgDrd_check_threading_library vgDrd_detected_linuxthreads "
     "mutex_type qt_to_drd_mutex_type __cxa_guard_abort_release_intercept "
     "__cxa_guard_acquire@@CXXABI_1.3 " QT_FUNCTIONS,
     "", SEES_FUN | SEES_DRD, "DRD's wrapper"},
    {"drd_pthread_intercepts.c drd_libstdcxx_intercepts.c drd_qtcore_intercepts.c", "",
     SEES_SRC | SEES_DRD, "DRD's wrappers"},
};

static const OwnFrame unnamed[] = {
    {"???", SEES_FUN, "Valgrind's name for a frame without one"},
    {"???", SEES_OBJ, "Valgrind's name for an unknown object"},
    {"(below main)", SEES_FUN, "Valgrind's name for the frames that call main"},
    {"UnknownInlinedFun", SEES_FUN, "what Valgrind before 3.26 calls some inlined functions"},
    {"AbsOriFnNameNotFound", SEES_FUN,
     "what older Valgrind calls an inlined function with no name"},
    {"<artificial>", SEES_FUN, "what newer Valgrind calls an inlined function with no name"},
};

static GArray *own_frames;

static void add_frame(const NameGroup *group, const char *stem, const char *ending)
{
    OwnFrame frame = {g_strconcat(stem, ending, NULL), group->needs, group->what, group->kind};
    g_array_append_val(own_frames, frame);
}

static void list_own_frames(void)
{
    own_frames = g_array_new(true, true, sizeof(OwnFrame));
    for (const NameGroup *group = groups; group < groups + G_N_ELEMENTS(groups); group++) {
        g_auto(GStrv) stems = g_strsplit(group->stems, " ", -1);
        g_auto(GStrv) endings = g_strsplit(group->endings, " ", -1);
        for (char **stem = stems; *stem; stem++) {
            add_frame(group, *stem, "");
            for (char **ending = endings; *ending; ending++)
                add_frame(group, *stem, *ending);
        }
    }
    g_array_append_vals(own_frames, unnamed, G_N_ELEMENTS(unnamed));
}

const OwnFrame *valgrind_own_frames(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_own_frames);
    return (const OwnFrame *)own_frames->data;
}

/* The preloads may be installed anywhere, so a pattern that names one by its file may be right. */
static bool matches_preload(const char *pattern, const char *tool)
{
    static const char *const homes[] = {"/usr/libexec/valgrind", "/usr/lib/valgrind",
                                        "/usr/lib64/valgrind", "/usr/local/libexec/valgrind",
                                        "/usr/lib/x86_64-linux-gnu/valgrind"};
    static const char *const platforms[] = {"amd64",   "x86",     "arm64",  "arm",
                                            "ppc64le", "ppc64be", "ppc32",  "s390x",
                                            "mips64",  "mips32",  "riscv64"};
    if (!strstr(pattern, "vg") && !strstr(pattern, "valgrind") && !strstr(pattern, "preload") &&
        !strstr(pattern, tool) && !strstr(pattern, "-linux.") && !g_str_has_suffix(pattern, "*"))
        return false;
    bool names_file = strstr(path_base(pattern), "vgpreload") || strstr(pattern, "valgrind/");
    for (size_t i = 0; i < G_N_ELEMENTS(homes) * G_N_ELEMENTS(platforms); i++) {
        char path[128];
        g_snprintf(path, sizeof path, "%s/vgpreload_%s-%s-linux.so", homes[i % G_N_ELEMENTS(homes)],
                   tool, platforms[i / G_N_ELEMENTS(homes)]);
        if (pattern_matches((Pattern){PATTERN_GLOB, pattern}, path, NULL) ||
            (names_file &&
             pattern_matches((Pattern){PATTERN_GLOB, path_base(pattern)}, path_base(path), NULL)))
            return true;
    }
    return false;
}

const char *valgrind_own_family(Pattern pattern, unsigned sees)
{
    const char *text = pattern.text;
    if ((sees & SEES_OBJ) && (matches_preload(text, "core") || matches_preload(text, "memcheck") ||
                              ((sees & SEES_HELGRIND) && matches_preload(text, "helgrind")) ||
                              ((sees & SEES_DRD) && matches_preload(text, "drd"))))
        return "Valgrind's preloaded object";
    /* Which helpers are cloned, and how, is up to the compiler that built Valgrind. */
    if ((sees & SEES_FUN) && (sees & (SEES_HELGRIND | SEES_DRD)) &&
        text_matches("_(WRK|intercept)(\\.(constprop|isra|part|lto_priv|cold|[0-9*?]+)\\*?)+$",
                     strchr(text, '.') ? text : ""))
        return "a clone of one of Valgrind's wrappers";
    return NULL;
}

Purpose valgrind_top_purpose(const Rule *rule)
{
    if (!(rule->valgrind_tools & VALGRIND_MEMCHECK))
        return PURPOSE_NONE;
    if (rule_is_leak(rule))
        return PURPOSE_ALLOCATE;
    if (strcmp(rule->type, "Free") == 0)
        return PURPOSE_RELEASE;
    return strcmp(rule->type, "Overlap") == 0 ? PURPOSE_COPY : PURPOSE_NONE;
}

bool leak_top_is_no_allocator(const Rule *rule)
{
    Purpose purpose = valgrind_top_purpose(rule);
    const Frame *top = purpose && rule->depth > 0 ? rule_frame(rule, 0) : NULL;
    if (!top || top->kind == FRAME_SRC || top->kind == FRAME_ELLIPSIS)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(unnamed); i++)
        if (pattern_matches(frame_pattern(top), unnamed[i].name, NULL))
            return false;
    if (top->kind == FRAME_OBJ)
        return !matches_preload(top->pattern, "memcheck");
    return !(valgrind_purposes_matched(frame_pattern(top)) & purpose);
}
