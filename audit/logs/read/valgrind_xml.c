/*
 * Valgrind's XML, as it is found in a log: behind time stamps, among a program's output, and with
 * no end. So it is no document, and is read tag by tag.
 */
#include "parser.h"

#include <stdlib.h>
#include <string.h>

typedef struct ValgrindXml {
    bool is_open, in_counts, in_frame;
    ValgrindRun run;
    DraftReport draft;
    const char *kind; /* of the error, until its stack begins */
    bool is_named;    /* the draft is of this error */
    bool takes_frames;
    DraftFrame frame;
    const char *dir;
    uint64_t count;
} ValgrindXml;

ValgrindXml *valgrind_xml_new(void)
{
    return g_new0(ValgrindXml, 1);
}

DraftReport *valgrind_xml_draft(const Parser *parser)
{
    return &parser->xml->draft;
}

static void append_text(GMarkupParseContext *context G_GNUC_UNUSED, const char *text, size_t length,
                        void *plain, GError **error G_GNUC_UNUSED)
{
    g_string_append_len(plain, text, (gssize)length);
}

/* With its entities replaced; as it stands, if one of them is damaged. */
static const char *kept_text(Logs *logs, const char *text)
{
    static const GMarkupParser reader = {.text = append_text};
    if (!strchr(text, '&'))
        return logs_string(logs, text);
    g_autoptr(GString) plain = g_string_new(NULL);
    g_autofree char *element = g_strconcat("<t>", text, "</t>", NULL);
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&reader, 0, plain, NULL);
    return logs_string(logs, g_markup_parse_context_parse(context, element, -1, NULL) ? plain->str
                                                                                      : text);
}

static void end_run(Parser *parser)
{
    ValgrindXml *xml = parser->xml;
    if (xml->in_counts) {
        parser->cut_list = "Valgrind's <suppcounts>";
        parser->logs->has_cut_list[TOOL_VALGRIND] = true;
    }
    draft_finish(parser, &xml->draft);
    valgrind_run_end(parser->logs, &xml->run);
    *xml = (ValgrindXml){0};
}

static void end_frame(Parser *parser)
{
    ValgrindXml *xml = parser->xml;
    LogFrame *frame = &xml->frame.frame;
    frame->is_unmapped = !frame->module && !frame->function;
    frame->directory = frame->source ? xml->dir : NULL;
    draft_add_frame(&xml->draft, &xml->frame);
    xml->in_frame = false;
}

static void read_frame_tag(Parser *parser, const char *tag, const char *text)
{
    ValgrindXml *xml = parser->xml;
    LogFrame *frame = &xml->frame.frame;
    if (strcmp(tag, "ip") == 0) {
        xml->frame.address = strtoull(text, NULL, 16);
        frame->page_offset = xml->frame.address & PAGE_MASK;
    } else if (strcmp(tag, "obj") == 0) {
        frame->module = kept_text(parser->logs, text);
    } else if (strcmp(tag, "fn") == 0) {
        frame->function = kept_text(parser->logs, text);
    } else if (strcmp(tag, "dir") == 0) {
        xml->dir = kept_text(parser->logs, text);
    } else if (strcmp(tag, "file") == 0) {
        frame->source = kept_text(parser->logs, text);
    } else if (strcmp(tag, "line") == 0) {
        frame->line = (unsigned)read_count(text);
    } else if (strcmp(tag, "/frame") == 0) {
        end_frame(parser);
    }
}

/* Helgrind and DRD call an error what their rules do, so theirs need not be known by its text. */
static void begin_stack(Parser *parser)
{
    ValgrindXml *xml = parser->xml;
    if (!xml->is_named && xml->run.tool != VALGRIND_MEMCHECK) {
        draft_open(parser, &xml->draft, TOOL_VALGRIND, xml->kind, xml->kind);
        xml->draft.head->valgrind_tool = xml->run.tool;
        xml->is_named = true;
    }
    xml->takes_frames = xml->is_named;
    xml->kind = NULL;
}

static void read_error_tag(Parser *parser, const char *tag, const char *text)
{
    ValgrindXml *xml = parser->xml;
    if (strcmp(tag, "stack") == 0)
        begin_stack(parser);
    else if (!xml->is_named && (strcmp(tag, "what") == 0 || strcmp(tag, "text") == 0))
        xml->is_named = valgrind_open_report(parser, &xml->draft, &xml->run, text);
}

static void read_count_tag(Parser *parser, const char *tag, const char *text)
{
    ValgrindXml *xml = parser->xml;
    if (strcmp(tag, "count") == 0) {
        xml->count = read_count(text);
    } else if (strcmp(tag, "name") == 0) {
        logs_add_use(parser->logs, TOOL_VALGRIND, kept_text(parser->logs, text), NULL, 0,
                     xml->count);
    } else if (strcmp(tag, "/suppcounts") == 0) {
        xml->in_counts = false;
        xml->run.has_list = true;
    }
}

static void read_tag(Parser *parser, const char *tag, const char *text)
{
    ValgrindXml *xml = parser->xml;
    if (strcmp(tag, "valgrindoutput") == 0 || strcmp(tag, "/valgrindoutput") == 0) {
        end_run(parser);
        xml->is_open = parser->logs->has_log[TOOL_VALGRIND] = true;
    } else if (strcmp(tag, "kind") == 0) {
        xml->kind = logs_string(parser->logs, text);
        xml->is_named = xml->takes_frames = xml->in_frame = false;
    } else if (xml->in_frame) {
        read_frame_tag(parser, tag, text);
    } else if (xml->takes_frames && strcmp(tag, "frame") == 0) {
        xml->frame = (DraftFrame){.frame.is_valgrind = true};
        xml->dir = NULL;
        xml->in_frame = true;
    } else if (xml->takes_frames && strcmp(tag, "/stack") == 0) {
        xml->takes_frames = xml->draft.is_mid_stack = false;
    } else if (xml->kind) {
        read_error_tag(parser, tag, text);
    } else if (xml->in_counts) {
        read_count_tag(parser, tag, text);
    } else if (strcmp(tag, "suppcounts") == 0) {
        xml->in_counts = true;
    } else if (strcmp(tag, "protocoltool") == 0) {
        /* With --xml=yes Memcheck looks for leaks, whatever --leak-check says. */
        xml->run.tool = valgrind_tool_named(text);
        xml->run.checks_leaks = xml->run.tool == VALGRIND_MEMCHECK;
    } else if (strcmp(tag, "line") == 0) {
        valgrind_read_banner(&xml->run, text);
    }
}

bool valgrind_xml_read(Parser *parser, char *line)
{
    char *tag = strchr(line, '<');
    if (!tag || !(parser->xml->is_open || strstr(tag, "<valgrindoutput>")))
        return false;
    /* The line may be a sanitizer's after all, so it is left as it was found. */
    for (char *end; tag && (end = strchr(tag, '>'));) {
        char *next = strchr(end, '<');
        *end = '\0';
        if (next)
            *next = '\0';
        read_tag(parser, tag + 1, end + 1);
        *end = '>';
        if (next)
            *next = '<';
        tag = next;
    }
    return parser->xml->kind || parser->xml->takes_frames || parser->xml->in_counts;
}

void valgrind_xml_finish(Parser *parser)
{
    end_run(parser);
    g_free(parser->xml);
}
