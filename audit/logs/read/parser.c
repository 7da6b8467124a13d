#include "parser.h"

#include <string.h>

enum {
    SHORTEST_LINE = sizeof "<ip>" - 1
};

void parser_start(Parser *parser, Logs *logs, const char *path)
{
    *parser = (Parser){.logs = logs,
                       .path = logs_string(logs, path),
                       .valgrind = valgrind_text_new(),
                       .xml = valgrind_xml_new(),
                       .generated = generated_rule_new(),
                       .sanitizer = sanitizer_text_new(),
                       .lists = use_lists_new()};
}

/* Drops the control sequences that set colours and clear lines. */
static void strip_escapes(char *escape)
{
    char *kept = escape;
    for (const char *at = escape; *at;) {
        if (at[0] == '\033' && at[1] == '[') {
            at += 2 + strspn(at + 2, "0123456789;:?");
            at += g_ascii_isalpha(*at);
        } else {
            *kept++ = *at++;
        }
    }
    *kept = '\0';
}

void parser_read_line(Parser *parser, char *line)
{
    static bool (*const readers[])(Parser *, char *) = {valgrind_text_read, generated_rule_read,
                                                        valgrind_xml_read,  sanitizer_text_read,
                                                        valgrind_use_read,  use_lists_read};
    parser->line++;
    /* Of all that the runtimes print, only the end of a generated rule is so short. */
    if (strnlen(line, SHORTEST_LINE) < SHORTEST_LINE && !strchr(line, '}'))
        return;
    char *escape = strchr(line, '\033');
    if (escape)
        strip_escapes(escape);
    g_strchomp(line);
    for (size_t i = 0; i < G_N_ELEMENTS(readers) && !readers[i](parser, line);)
        i++;
}

void parser_finish(Parser *parser)
{
    generated_rule_finish(parser);
    valgrind_text_finish(parser);
    valgrind_xml_finish(parser);
    sanitizer_text_finish(parser);
    use_lists_finish(parser);
}

/* ---- Drafts ---- */

void draft_open(Parser *parser, DraftReport *draft, Tool tool, const char *type, const char *title)
{
    /* Either may be a string of the report that is about to be kept. */
    LoggedReport *head = g_new0(LoggedReport, 1);
    head->tool = tool;
    head->type = logs_string(parser->logs, type);
    head->title = logs_string(parser->logs, title);
    head->log = parser->path;
    head->log_line = parser->line;
    draft_keep(parser, draft);
    draft->frames = draft->frames ?: g_array_new(false, false, sizeof(DraftFrame));
    draft->head = head;
}

void draft_add_frame(DraftReport *draft, const DraftFrame *frame)
{
    draft->is_mid_stack = true;
    if (draft->frames->len < MOST_FRAMES)
        g_array_append_vals(draft->frames, frame, 1);
    else
        draft->head->gaps |= GAP_CUT_LOG;
}

void draft_discard(DraftReport *draft)
{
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
        head->frame_count = draft->frames->len;
        head->depth = head->depth ?: head->frame_count;
        head->gaps |= draft->is_mid_stack ? GAP_CUT_LOG : 0;
        head->global = has_global ? logs_frame(parser->logs, &draft->global) : NULL;
        mark_inlined(frames, head->depth);
        if (head->frame_count > head->depth)
            mark_inlined(frames + head->depth, head->frame_count - head->depth);
        g_autofree const LogFrame **kept = g_new(const LogFrame *, head->frame_count);
        for (unsigned i = 0; i < head->frame_count; i++)
            kept[i] = logs_frame(parser->logs, &frames[i].frame);
        logs_add_report(parser->logs, head, kept, draft->is_repeat);
    }
    draft_discard(draft);
}

void draft_finish(Parser *parser, DraftReport *draft)
{
    draft_keep(parser, draft);
    g_clear_pointer(&draft->frames, g_array_unref);
}

/* ---- Small pieces of lines ---- */

char *text_after(const char *text, const char *mark)
{
    char *found = strstr(text, mark);
    return found ? found + strlen(mark) : NULL;
}

char *find_labelled(const char *line, const char *mark)
{
    return strchr(line, ':') ? strstr(line, mark) : NULL;
}

uint64_t read_count(const char *text)
{
    static const uint64_t largest = (UINT64_C(1) << 48) - 1;
    uint64_t count = 0;
    for (; g_ascii_isdigit(*text) || *text == ','; text++)
        if (*text != ',')
            count = MIN(count * 10 + (uint64_t)(*text - '0'), largest);
    return count;
}

unsigned cut_line_number(char *source)
{
    unsigned line = 0;
    for (int numbers = 0; numbers < 2; numbers++) {
        char *colon = strrchr(source, ':');
        if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789?")])
            break;
        line = (unsigned)MIN(read_count(colon + 1), G_MAXUINT);
        *colon = '\0';
    }
    return line;
}
