/* A report, from its first line until it is kept. */
#include "parser.h"

void draft_open(Parser *parser, DraftReport *draft, Tool tool, const char *type, const char *title)
{
    /* Either may be a string of the report that is about to be kept. */
    LoggedReport *head = g_new0(LoggedReport, 1);
    head->tool = tool;
    head->type = logs_string(parser->logs, type);
    head->title = logs_string(parser->logs, title);
    head->log = parser->job->path;
    head->log_line = parser->line_number - parser->unpacked_lines;
    head->test = running_test(parser);
    draft_keep(parser, draft);
    draft->frames = g_array_sized_new(false, false, sizeof(DraftFrame), DEFAULT_NUM_CALLERS);
    draft->head = head;
}

void draft_add_frame(DraftReport *draft, const DraftFrame *frame)
{
    if (!draft->head)
        return;
    draft->is_mid_stack = draft->block_start == 0;
    if (draft->frames->len < MOST_FRAMES)
        g_array_append_vals(draft->frames, frame, 1);
    else
        draft->head->gaps |= GAP_CUT_LOG;
}

bool draft_begin_block(DraftReport *draft, BlockEvent event)
{
    /* Where a value came from tells more than whose buffer it has got into. */
    if (!draft->head || draft->frames->len == 0 ||
        (draft->block_start > 0 && event != BLOCK_LEFT_UNSET))
        return false;
    draft->block_start = draft->block_start ?: draft->frames->len;
    g_array_set_size(draft->frames, draft->block_start);
    draft->head->block_event = event;
    return true;
}

void draft_discard(DraftReport *draft)
{
    if (draft->head) {
        g_free((char *)draft->head->test);
        g_free(draft->head);
        g_array_unref(draft->frames);
    }
    *draft = (DraftReport){0};
}

/*
 * An inlined call has the address of the frame that follows it. So has a recursive one, which
 * shows the same function and line as the last frame at that address.
 */
static void mark_inlined(DraftFrame *frames, unsigned count)
{
    for (unsigned host = count - 1, i = count; i-- > 0;) {
        const LogFrame *real = &frames[host].frame;
        LogFrame *frame = &frames[i].frame;
        if (!frames[i].address || frames[i].address != frames[host].address)
            host = i;
        else
            frame->is_inlined = frame->function != real->function || frame->line != real->line;
    }
}

static bool has_global(const DraftReport *draft)
{
    return draft->global.function || draft->global.source || draft->global.module;
}

/* The caller frees. */
static LoggedReport *finish_report(Logs *logs, DraftReport *draft)
{
    DraftFrame *frames = (DraftFrame *)draft->frames->data;
    unsigned count = draft->frames->len;
    LoggedReport *report = g_malloc(sizeof *report + count * sizeof(const LogFrame *));
    *report = *draft->head;
    report->frame_count = draft->block_start ?: count;
    report->block_depth = count - report->frame_count;
    report->depth = report->depth ?: report->frame_count;
    report->gaps |= draft->is_mid_stack ? GAP_CUT_LOG : 0;
    report->global = has_global(draft) ? logs_frame(logs, &draft->global) : NULL;
    mark_inlined(frames, report->depth);
    mark_inlined(frames + report->depth, report->frame_count - report->depth);
    mark_inlined(frames + report->frame_count, report->block_depth);
    for (unsigned i = 0; i < count; i++)
        report->frames[i] = logs_frame(logs, &frames[i].frame);
    return report;
}

void draft_keep(Parser *parser, DraftReport *draft)
{
    const LoggedReport *head = draft->head;
    if (head && (draft->frames->len > 0 || has_global(draft))) {
        logs_take_report(parser->logs, finish_report(parser->logs, draft), draft->is_repeat);
        parser->job->runs[head->tool].is_logged = true;
        parser->kept[head->tool] += report_is_leak(head) ? head->blocks : 1;
    }
    draft_discard(draft);
}
