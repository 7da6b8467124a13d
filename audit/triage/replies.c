/* What --elsewhere and --retired mean beyond any one rule. */
#include "triage_private.h"

static const char REASON_REPLY_IDLE[] = "'{other} = {name}' fits no rule of the audited files";
static const char REASON_RETIRES_NOTHING[] =
    "'{other} = {name}' fits no rule that cannot match here, and no library that was not found";
static const char REASON_DELETE_REPLY[] = "delete it, or copy it again from the report's question";

void retire_needed_libraries(Scope *scope, GArray *replies)
{
    for (unsigned i = scope->missing->len; replies && i-- > 0;) {
        MissingLibrary *library = &g_array_index(scope->missing, MissingLibrary, i);
        bool is_retired = false;
        FOR_EACH (Reply, reply, replies)
            if (reply_retires_library(reply, library->name))
                is_retired = reply->has_retired_library = true;
        if (!is_retired)
            continue;
        g_array_prepend_val(scope->disowned, ((MissingLibrary){g_steal_pointer(&library->name),
                                                               library->needed_by}));
        g_array_remove_index(scope->missing, i);
    }
}

static bool is_idle(const Report *report, const Reply *reply)
{
    FOR_EACH (Result, result, report->results)
        if (reply_concerns(reply, result))
            return false;
    return !reply->has_retired_library && !reply->serves_other_files;
}

void report_idle_replies(Report *report)
{
    FOR_EACH (const Reply, reply, report->inputs & INPUT_BINARIES ? report->policy.replies : NULL) {
        if (!is_idle(report, reply))
            continue;
        Finding *finding = finding_new_elsewhere(
            &check_unused_waiver, reply->path ?: "<command line>", reply->line,
            REASON(reply->kind == REPLY_RETIRED ? REASON_RETIRES_NOTHING : REASON_REPLY_IDLE,
                   reply->glob, reply_id(reply->kind)));
        finding->subject = g_strconcat(reply_id(reply->kind), " = ", reply->glob, NULL);
        finding_help(finding, REASON(REASON_DELETE_REPLY));
        g_ptr_array_add(report->findings, finding);
    }
}
