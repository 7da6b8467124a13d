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

static void start(Parser *parser)
{
    parser->xml = g_new0(ValgrindXml, 1);
}

DraftReport *valgrind_xml_draft(const Parser *parser)
{
    return &parser->xml->draft;
}

static const char *kept_text(Logs *logs, const char *text)
{
    g_autofree char *plain = strchr(text, '&') ? xml_unescape(g_strdup(text)) : NULL;
    return logs_string(logs, plain ?: text);
}

static void end_run(Parser *parser)
{
    ValgrindXml *xml = parser->xml;
    if (xml->in_counts) {
        parser->cut_list = "Valgrind's <suppcounts>";
        parser->job->runs[TOOL_VALGRIND].hides_uses = true;
    }
    draft_keep(parser, &xml->draft);
    valgrind_run_end(parser, &xml->run);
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
        g_autofree char *name = g_strdup(text);
        frame->function = logs_string(parser->logs, cut_symbol_offset(xml_unescape(name)));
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
    if (!xml->is_named) {
        draft_open(parser, &xml->draft, TOOL_VALGRIND,
                   xml->run.tool == VALGRIND_MEMCHECK ? "" : xml->kind, xml->kind);
        xml->draft.head->valgrind_tool = xml->run.tool ?: VALGRIND_CORE;
    }
    xml->takes_frames = true;
    xml->kind = NULL;
}

static void read_error_tag(Parser *parser, const char *tag, const char *text)
{
    ValgrindXml *xml = parser->xml;
    if (strcmp(tag, "stack") == 0)
        begin_stack(parser);
    else if (!xml->is_named && (strcmp(tag, "what") == 0 || strcmp(tag, "text") == 0))
        xml->is_named = valgrind_open_report(parser, &xml->draft, &xml->run, text) == HEAD_OF_ERROR;
}

static void read_count_tag(Parser *parser, const char *tag, const char *text)
{
    ValgrindXml *xml = parser->xml;
    if (strcmp(tag, "count") == 0) {
        xml->count = read_count(text);
    } else if (strcmp(tag, "name") == 0) {
        logs_add_use(parser->logs, TOOL_VALGRIND, kept_text(parser->logs, text), 0, xml->count, 0);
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
        xml->is_open = parser->job->runs[TOOL_VALGRIND].is_logged = true;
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
    } else if (strcmp(tag, "auxwhat") == 0) {
        xml->takes_frames = valgrind_open_block(&xml->draft, text);
    } else if (strcmp(tag, "/error") == 0) {
        xml->takes_frames = false;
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

static bool read_tags(Parser *parser, char *tag)
{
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

static bool read_line(Parser *parser)
{
    char *tag = parser->xml->is_open ? strchr(parser->line.start, '<') : NULL;
    if (!tag)
        return false;
    parser->line.text = tag;
    return read_tags(parser, tag);
}

static bool begin_output(Parser *parser)
{
    return !parser->xml->is_open && read_tags(parser, parser->line.text);
}

static const LineMark marks[] = {{"<valgrindoutput>", begin_output}, {NULL}};

static void finish(Parser *parser)
{
    end_run(parser);
    g_free(parser->xml);
}

const LogReader valgrind_xml_reader = {marks, .start = start, .read = read_line, .finish = finish};
