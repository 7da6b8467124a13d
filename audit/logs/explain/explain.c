/* The steps by which the reports get their causes, and the rules their near misses. */
#include "explain.h"

#include "near_miss.h"

void logs_complete(Logs *logs, const LogContext *context)
{
    /* Frames are about to change, and nothing more is added. */
    g_clear_pointer(&logs->frame_set, g_hash_table_unref);
    g_clear_pointer(&logs->report_set, g_hash_table_unref);
    logs->context = *context;
    logs->details = g_new0(FrameDetail, logs->frames->len);
    FOR_EACH (LogFrame, frame, logs->frames)
        frame->detail = &logs->details[frame->index];
    find_frame_symbols(logs);
    find_definitions(logs);
    find_origins(logs);
    find_stack_gaps(logs);
    g_autoptr(CallWalker) walker = call_walker_new(context->scope);
    find_declarations(logs, walker);
    find_sites(logs);
    find_faults(logs, walker);
    find_namesakes(logs);
    find_causes(logs);
}

LogReplay *logs_replay(Logs *logs, const GPtrArray *rules, LogBatch batch)
{
    LogReplay *replay = replay_rules(logs, rules);
    if (batch == BATCH_REPAIRS)
        return replay;
    credit_uses(logs, rules, (LogFacts *)replay->facts->data);
    g_autoptr(GPtrArray) covered = g_ptr_array_new(), uncovered = g_ptr_array_new();
    FOR_EACH (LoggedReport, report, logs->reports)
        g_ptr_array_add(replay->is_covered[report->index] ? covered : uncovered, report);
    replay->uncovered = share_by_cause(uncovered);
    /* A rule that is too broad is narrowed to these. */
    logs_find_patterns(logs, covered);
    if (logs->reports->len > 0)
        find_near_misses(replay, rules);
    return replay;
}
