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
    draft->frames = draft->frames ?: g_array_sized_new(false, false, sizeof(DraftFrame), 1);
    draft->head = head;
}

void draft_add_frame(DraftReport *draft, const DraftFrame *frame)
{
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
    if (draft->head)
        g_free((char *)draft->head->test);
    g_free(draft->head);
    if (draft->frames)
        g_array_set_size(draft->frames, 0);
    *draft = (DraftReport){.frames = draft->frames};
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

void draft_keep(Parser *parser, DraftReport *draft)
{
    LoggedReport *head = draft->head;
    bool has_global = draft->global.function || draft->global.source || draft->global.module;
    if (head && (draft->frames->len > 0 || has_global)) {
        DraftFrame *frames = (DraftFrame *)draft->frames->data;
        head->frame_count = draft->block_start ?: draft->frames->len;
        head->block_depth = draft->frames->len - head->frame_count;
        head->depth = head->depth ?: head->frame_count;
        head->gaps |= draft->is_mid_stack ? GAP_CUT_LOG : 0;
        head->global = has_global ? logs_frame(parser->logs, &draft->global) : NULL;
        mark_inlined(frames, head->depth);
        mark_inlined(frames + head->depth, head->frame_count - head->depth);
        mark_inlined(frames + head->frame_count, head->block_depth);
        g_autofree const LogFrame **kept = g_new(const LogFrame *, draft->frames->len);
        for (unsigned i = 0; i < draft->frames->len; i++)
            kept[i] = logs_frame(parser->logs, &frames[i].frame);
        logs_add_report(parser->logs, head, kept, draft->is_repeat);
        parser->job->runs[head->tool].is_logged = true;
        parser->kept[head->tool] += report_is_leak(head) ? head->blocks : 1;
    }
    draft_discard(draft);
}

void draft_finish(Parser *parser, DraftReport *draft)
{
    draft_keep(parser, draft);
    g_clear_pointer(&draft->frames, g_array_unref);
}
