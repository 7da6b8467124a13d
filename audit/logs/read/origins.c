/* Whose code each frame is. */
#include "frames.h"

#include "audit/names.h"

#include <string.h>

static void ask_owners(Logs *logs)
{
    unsigned count = logs->frames->len;
    g_autofree CodePlace *places = g_new(CodePlace, count);
    for (unsigned i = 0; i < count; i++) {
        const LogFrame *frame = logs_frame_at(logs, i);
        g_auto(ParsedName) name = name_parse(log_frame_name(frame) ?: "");
        g_autofree char *logged =
            frame->directory ? g_build_filename(frame->directory, frame->source, NULL) : NULL;
        places[i] = (CodePlace){log_frame_name(frame),
                                logs_string(logs, name.qualified),
                                logs->details[i].defined_in ?: logs_string(logs, logged) ?: frame->source,
                                log_frame_library(frame),
                                frame->object,
                                frame->is_inlined};
    }
    g_autofree CodeOwner *owners =
        owners_of_places(places, count, logs->context.scope, logs->context.sources);
    for (unsigned i = 0; i < count; i++) {
        LogFrame *frame = logs_frame_at(logs, i);
        const char *function = log_frame_name(frame) ?: "";
        bool is_intercepted =
            !frame->is_valgrind &&
            (frame->is_interceptor || without_interceptor_prefix(function) != function);
        frame->origin = is_intercepted ? ORIGIN_RUNTIME : owners[i].origin;
        logs->details[i].project_path = owners[i].path;
    }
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
    ask_owners(logs);
    for (unsigned i = 0; i < logs->reports->len; i++) {
        LoggedReport *report = logs_report(logs, i);
        if (tool_dialect(report->tool)->unwinds_in_allocator && report->depth > 0)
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
