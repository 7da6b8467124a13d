#include "complete.h"

#include "../index.h"

void logs_complete(Logs *logs, const LogContext *context)
{
    /* Frames are about to change, and nothing more is added. */
    g_clear_pointer(&logs->frame_set, g_hash_table_unref);
    g_clear_pointer(&logs->report_set, g_hash_table_unref);
    logs->context = *context;
    logs->details = g_new0(FrameDetail, logs->frames->len);
    find_frame_symbols(logs);
    find_definitions(logs);
    find_tested_frames(logs);
    find_origins(logs);
    find_stack_gaps(logs);
    find_declarations(logs);
    find_callbacks(logs);
    find_sites(logs);
    find_faults(logs);
    find_rule_patterns(logs);
    find_causes(logs);
    logs->index = frame_index_new(logs);
}
