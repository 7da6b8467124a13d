/* Whose code each frame is. */
#include "frames.h"

#include "audit/names.h"

#include <string.h>

static CodePlace place_of(Logs *logs, const LogFrame *frame)
{
    const char *function = log_frame_name(frame);
    g_auto(ParsedName) name = name_parse(function ?: "");
    g_autofree char *logged =
        frame->directory ? g_build_filename(frame->directory, frame->source, NULL) : NULL;
    bool is_plain = g_strcmp0(function, name.qualified) == 0;
    return (CodePlace){.function = function,
                       .qualified = is_plain ? function : logs_string(logs, name.qualified),
                       .source = frame->detail->defined_in ?: logs_string(logs, logged) ?: frame->source,
                       .library = log_frame_library(frame),
                       .object = frame->object,
                       .is_inlined = frame->is_inlined};
}

static void ask_owners(Logs *logs)
{
    unsigned count = logs->frames->len;
    g_autofree CodePlace *places = g_new(CodePlace, count);
    FOR_EACH (const LogFrame, frame, logs->frames)
        places[frame->index] = place_of(logs, frame);
    g_autofree CodeOwner *owners =
        owners_of_places(places, count, logs->context.scope, logs->context.sources);
    FOR_EACH (LogFrame, frame, logs->frames) {
        const char *function = log_frame_name(frame) ?: "";
        bool is_intercepted =
            !frame->is_valgrind &&
            (frame->is_interceptor || without_interceptor_prefix(function) != function);
        frame->origin = is_intercepted ? ORIGIN_RUNTIME : owners[frame->index].origin;
        frame->detail->project_path = owners[frame->index].path;
    }
}

/* An inlined frame is in its host's object. It may have several hosts. */
static void inherit_from_hosts(Logs *logs)
{
    g_autofree bool *has_host = g_new0(bool, logs->frames->len);
    FOR_EACH (const LoggedReport, report, logs->reports) {
        for (unsigned n = 0; n < report->frame_count; n++) {
            LogFrame *frame = (LogFrame *)report->frames[n];
            const LogFrame *host = frame->is_inlined ? report_host(report, n) : frame;
            if (host == frame)
                continue;
            bool is_first = !has_host[frame->index];
            has_host[frame->index] = true;
            frame->object = is_first || frame->object == host->object ? host->object : NULL;
            frame->detail->is_local = true;
            frame->detail->needs_debug_file |= host->object && host->object->debug_host_path;
        }
    }
}

void find_origins(Logs *logs)
{
    inherit_from_hosts(logs);
    ask_owners(logs);
    FOR_EACH (LoggedReport, report, logs->reports) {
        if (tool_dialect(report->tool)->unwinds_in_allocator && report->depth > 0)
            ((LogFrame *)report->frames[0])->origin = ORIGIN_RUNTIME;
    }
    FOR_EACH (LogFrame, frame, logs->frames) {
        const char *name = frame->function;
        frame->is_interceptor = !frame->is_valgrind && frame->origin == ORIGIN_RUNTIME && name &&
                                runtime_function_is_interceptor(name);
    }
}
