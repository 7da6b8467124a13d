/* Whose code each frame is. */
#include "frames.h"

#include "../function_name.h"
#include "audit/words.h"

#include <string.h>

static bool is_runtime(const LogFrame *frame)
{
    const char *library = log_frame_library(frame) ?: "", *source = frame->source ?: "";
    if (frame->is_valgrind)
        return g_str_has_prefix(library, "vgpreload_") ||
               g_str_has_prefix(path_base(source), "vg_replace_") ||
               words_hold("hg_intercepts.c drd_pthread_intercepts.c drd_libstdcxx_intercepts.c "
                          "vg_preloaded.c",
                          path_base(source));
    const char *const names[] = {log_frame_name(frame) ?: "", source, library};
    const unsigned sees[] = {SEES_FUNCTION, SEES_SOURCE, SEES_MODULE};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (sanitizer_own_family((Pattern){PATTERN_SUBSTRING, names[i]}, SEES_OWN_FRAMES | sees[i]))
            return true;
    return frame->is_interceptor || without_interceptor_prefix(names[0]) != names[0];
}

/* Valgrind's text gives an inlined function no scope, and its header no directory. */
static bool is_standard_header(const LogFrame *frame)
{
    const char *file = path_base(frame->source);
    if (strchr(frame->source, '/') || frame->directory)
        return strstr(frame->directory ?: frame->source, "/include/c++/") != NULL;
    return frame->is_inlined &&
           (g_str_has_prefix(file, "stl_") || g_str_has_suffix(file, ".tcc") ||
            !strchr(file, '.') ||
            words_hold("new_allocator.h allocator.h alloc_traits.h allocated_ptr.h basic_string.h "
                       "unique_ptr.h shared_ptr.h shared_ptr_base.h hashtable.h hashtable_policy.h "
                       "unordered_map.h unordered_set.h std_function.h std_thread.h invoke.h",
                       file));
}

static bool is_system(const LogFrame *frame)
{
    const char *library = log_frame_library(frame), *function = log_frame_name(frame) ?: "";
    FunctionName name;
    function_name_of_symbol(function, &name);
    if (g_str_has_prefix(name.qualified, "std::") ||
        g_str_has_prefix(name.qualified, "__gnu_cxx::") ||
        (frame->source && is_standard_header(frame)))
        return true;
    if (library)
        return is_system_library(&(Object){.name = (char *)library});
    return g_str_has_prefix(function, "_dl_") || g_str_has_prefix(function, "__libc_") ||
           g_str_has_prefix(function, "__GI_") || strstr(function, "@GLIBC_") ||
           strstr(frame->source ?: "", "/sysdeps/");
}

/* Code that a project keeps a copy of is not its own. */
static bool is_in_sources(const LogFrame *frame, char **roots)
{
    if (!roots || !frame->source)
        return false;
    g_autofree char *joined = g_build_filename(frame->directory ?: "", frame->source, NULL);
    g_autofree char *path =
        g_path_is_absolute(joined) ? g_canonicalize_filename(joined, NULL) : NULL;
    for (; path && *roots; roots++) {
        size_t length = strlen(*roots);
        if (strncmp(path, *roots, length) != 0 || path[length] != '/')
            continue;
        g_auto(GStrv) parts = g_strsplit(path + length, "/", -1);
        char **part = parts;
        while (*part && !words_hold("third_party third-party thirdparty 3rdparty vendor external "
                                    "extern deps _deps subprojects",
                                    *part))
            part++;
        return !*part;
    }
    return false;
}

static bool is_below(const char *path, char **roots)
{
    for (; roots && *roots; roots++)
        if (g_str_has_prefix(path, *roots) && path[strlen(*roots)] == '/')
            return true;
    return false;
}

static Origin origin_of(const LogFrame *frame, char **roots)
{
    const char *library = log_frame_library(frame);
    const Object *object = frame->object;
    if (is_runtime(frame))
        return ORIGIN_RUNTIME;
    if (is_system(frame))
        return ORIGIN_SYSTEM;
    if (is_in_sources(frame, roots) || g_strcmp0(frame->function, "main") == 0)
        return ORIGIN_OWN;
    if (!library)
        return ORIGIN_UNKNOWN;
    if (object ? object->is_program : !strstr(library, ".so"))
        return ORIGIN_OWN;
    /* A library that was built in the checkout is the project's, unless its sources say not. */
    bool has_path = frame->source && (frame->directory || g_path_is_absolute(frame->source));
    return object && !has_path && is_below(object->host_path, roots) ? ORIGIN_OWN : ORIGIN_LIBRARY;
}

/* An inlined frame is in its host's object. It may have several hosts. */
static void inherit_from_hosts(Logs *logs)
{
    g_autofree bool *has_host = g_new0(bool, logs->frames->len);
    for (unsigned i = 0; i < logs->reports->len; i++) {
        const LoggedReport *report = logs_report(logs, i);
        for (unsigned n = 0; n < report->frame_count; n++) {
            LogFrame *frame = (LogFrame *)report->frames[n];
            const LogFrame *host = frame->is_inlined ? report_host(report, n) : frame;
            if (host == frame)
                continue;
            bool is_first = !has_host[frame->index];
            has_host[frame->index] = true;
            frame->object = is_first || frame->object == host->object ? host->object : NULL;
            frame_detail(logs, frame)->is_local = true;
            frame_detail(logs, frame)->needs_debug_file |=
                host->object && host->object->debug_host_path;
        }
    }
}

void find_origins(Logs *logs)
{
    inherit_from_hosts(logs);
    for (unsigned i = 0; i < logs->frames->len; i++) {
        LogFrame *frame = logs_frame_at(logs, i);
        frame->origin = origin_of(frame, logs->context.source_roots);
    }
    for (unsigned i = 0; i < logs->reports->len; i++) {
        LoggedReport *report = logs_report(logs, i);
        if (report->tool == TOOL_LSAN && report->depth > 0)
            ((LogFrame *)report->frames[0])->origin = ORIGIN_RUNTIME;
    }
    for (unsigned i = 0; i < logs->frames->len; i++) {
        LogFrame *frame = logs_frame_at(logs, i);
        const char *name = frame->function;
        frame->is_interceptor = !frame->is_valgrind && frame->origin == ORIGIN_RUNTIME && name &&
                                !strpbrk(name, "(:") && !g_str_has_prefix(name, "__asan_") &&
                                !g_str_has_prefix(name, "__tsan_") && !strstr(name, "_common");
    }
}
