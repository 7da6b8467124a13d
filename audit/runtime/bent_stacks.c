/* The system's functions around which a stack is not simply the calls that led to it. */
#include "audit/valgrind_frames.h"

#include "audit/words.h"

#include <string.h>

bool valgrind_frame_is_binder(Pattern pattern)
{
    return strstr(pattern.text, "_dl_runtime") ||
           pattern_matches(pattern, "_dl_runtime_resolve_xsave", NULL) ||
           pattern_matches(pattern, "_dl_runtime_resolve_xsavec", NULL) ||
           pattern_matches(pattern, "_dl_runtime_resolve", NULL);
}

bool valgrind_frame_needs_no_call(Pattern pattern)
{
    /* The signal trampolines, and whatever has no name. */
    static const char *const names[] = {"???", "__restore_rt", "__restore",
                                        "__kernel_rt_sigreturn"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (pattern_matches(pattern, names[i], NULL))
            return true;
    return valgrind_frame_is_binder(pattern);
}

bool function_is_planted(const char *name)
{
    return words_hold("__start_context __startcontext __restore_rt __restore __kernel_rt_sigreturn",
                      name);
}

bool function_leaves_stack(const char *name)
{
    return words_hold("_Unwind_Resume _Unwind_RaiseException _Unwind_ForcedUnwind "
                      "_Unwind_Resume_or_Rethrow __longjmp ____longjmp_chk",
                      name);
}

bool function_is_harmless(const char *name)
{
    return words_hold("abort _exit _Exit __assert_fail __stack_chk_fail __errno_location "
                      "_Unwind_Resume",
                      name);
}

bool function_grows_string(const char *name)
{
    return (g_str_has_prefix(name, "_ZNSt7__cxx1112basic_stringI") ||
            g_str_has_prefix(name, "_ZNSs")) &&
           !g_str_has_suffix(name, "Ev");
}

const char *const signal_installers[] = {"signal",        "sigaction",   "__sigaction",
                                         "bsd_signal",    "ssignal",     "sigset",
                                         "__sysv_signal", "sysv_signal", NULL};

const char *const loaded_object_finders[] = {"dl_iterate_phdr", "dlinfo",          "dladdr1",
                                             "_r_debug",        "_dl_find_object", NULL};
