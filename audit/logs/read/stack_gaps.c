/* What each report fails to show, and why. */
#include "frames.h"

#include "audit/words.h"

#include <string.h>

enum {
    DEFAULT_MALLOC_CONTEXT = 30 /* the frames that LSan keeps */
};

static bool is_bottom(const LogFrame *frame)
{
    const char *name = log_frame_name(frame);
    return name &&
           (strcmp(name, "(below main)") == 0 ||
            words_hold("main _start start_thread clone clone3 __clone __clone3 thread_start "
                       "_dl_start_user asan_thread_start",
                       name));
}

static unsigned gaps_of(const LoggedReport *report, unsigned deepest)
{
    unsigned gaps = 0, named = 0;
    bool is_whole = false;
    for (unsigned i = 0; i < report->depth; i++) {
        const LogFrame *frame = report->frames[i];
        /* What an unwinder takes for frames after it has gone astray leads nowhere. */
        bool is_genuine = i == 1 || (i + 1 < report->depth && !report->frames[i + 1]->is_unmapped);
        if (frame->is_unmapped && is_genuine && !is_whole && i > 0)
            gaps |= GAP_UNLOADED;
        if (frame->is_valgrind && frame->function && !frame->symbol)
            gaps |= GAP_DEMANGLED;
        is_whole |= frame->detail->is_bottom;
        named += frame->function != NULL;
    }
    if (!tool_dialect(report->tool)->has_blocks && named == 0 && report->depth > 0)
        gaps |= GAP_UNSYMBOLIZED;
    if (is_whole || (report->gaps & GAP_CUT_LOG))
        return gaps;
    if (tool_dialect(report->tool)->has_blocks)
        return gaps | (count_real_frames(report, 0, report->depth) == deepest ? GAP_DEPTH : 0);
    if (!tool_dialect(report->tool)->unwinds_in_allocator)
        return gaps;
    if (count_real_frames(report, 0, report->depth) >= DEFAULT_MALLOC_CONTEXT)
        return gaps | GAP_DEPTH;
    return gaps | (named > 0 ? GAP_UNWINDER : 0);
}

/* ASan's rules reach a bad access only if it was made through an interceptor. */
static bool is_out_of_reach(const LoggedReport *report)
{
    if (strcmp(report->type, "interceptor_via_fun") != 0 || (report->gaps & GAP_UNSYMBOLIZED))
        return false;
    for (unsigned i = 0; i < report->depth && report->frames[i]->origin == ORIGIN_RUNTIME; i++)
        if (report->frames[i]->is_interceptor)
            return false;
    return true;
}

/* Valgrind has no rule for some errors, such as a read of 10 bytes, and a log may garble a kind. */
static bool has_refused_kind(const LoggedReport *report, GHashTable *known)
{
    if (!tool_dialect(report->tool)->has_blocks)
        return false;
    g_autofree char *text =
        g_strconcat("{\nname\n", valgrind_tool_name(report->valgrind_tool), ":", report->type, "\n",
                    report->extra ?: "", "\nfun:f\n}\n", NULL);
    void *is_refused = NULL;
    if (g_hash_table_lookup_extended(known, text, NULL, &is_refused))
        return is_refused;
    g_autoptr(RuleFile) file = rule_file_parse("", text, strlen(text), (RuleReading){report->tool});
    bool is_bad = file->rules->len != 1 || rule_has_flaw(file->rules->pdata[0], FLAW_REFUSED);
    g_hash_table_insert(known, g_steal_pointer(&text), GUINT_TO_POINTER(is_bad));
    return is_bad;
}

void find_stack_gaps(Logs *logs)
{
    FOR_EACH (const LogFrame, frame, logs->frames)
        frame->detail->is_bottom = is_bottom(frame);
    g_autoptr(GHashTable) kinds = STRING_TABLE(NULL);
    /* No stack of Valgrind's is deeper than --num-callers, which its log does not state. */
    g_autoptr(GHashTable) deepest = g_hash_table_new(NULL, NULL);
    FOR_EACH (const LoggedReport, report, logs->reports) {
        unsigned depth = tool_dialect(report->tool)->has_blocks
                             ? count_real_frames(report, 0, report->depth)
                             : 0;
        if (depth > GPOINTER_TO_UINT(g_hash_table_lookup(deepest, report->log)))
            g_hash_table_insert(deepest, (void *)report->log, GUINT_TO_POINTER(depth));
    }
    FOR_EACH (LoggedReport, report, logs->reports) {
        unsigned depth = GPOINTER_TO_UINT(g_hash_table_lookup(deepest, report->log));
        report->gaps |= gaps_of(report, depth);
        report->type =
            is_out_of_reach(report) || has_refused_kind(report, kinds) ? "" : report->type;
    }
}
