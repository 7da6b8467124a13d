/* Memcheck's errors as cargo-valgrind prints them again: with no addresses and no kinds of leak. */
#include "parser.h"

#include <stdlib.h>
#include <string.h>

/* "360 B", "1.5 KiB". */
static uint64_t read_size(const char *text)
{
    static const char units[] = "BKMGT";
    char *end = NULL;
    double size = g_ascii_strtod(text, &end);
    const char *unit = *end && end[1] ? strchr(units, g_ascii_toupper(end[1])) : NULL;
    return unit && size >= 0 && size < G_MAXUINT16
               ? (uint64_t)(size * (double)(UINT64_C(1) << (10 * (unit - units))))
               : 0;
}

static bool read_error(Parser *parser)
{
    LogLine *line = &parser->line;
    DraftReport *draft = &parser->reprinted;
    ValgrindRun run = {VALGRIND_MEMCHECK};
    draft->is_mid_stack = false;
    draft_keep(parser, draft);
    if (g_str_has_prefix(line->rest, "leaked ")) {
        draft_open(parser, draft, TOOL_VALGRIND, "Leak", "leak");
        draft->head->valgrind_tool = run.tool;
        draft->head->leak_kind = LEAK_DEFINITE;
        draft->head->bytes = read_size(line->rest + strlen("leaked "));
        draft->head->blocks = read_count(text_after(line->rest, " in ") ?: "");
    } else if (valgrind_open_report(parser, draft, &run, line->rest) == HEAD_UNKNOWN) {
        valgrind_open_unknown(parser, draft, &run, line->rest);
    }
    return false;
}

/* The line before a stack, or the summary. Only the first stack is the error's own. */
static bool read_heading(Parser *parser)
{
    DraftReport *draft = &parser->reprinted;
    draft->is_mid_stack = draft->head && draft->frames->len == 0 &&
                          strstr(parser->line.rest, "stack trace (user code");
    if (!draft->is_mid_stack)
        draft_keep(parser, draft);
    return false;
}

static bool read_frame(Parser *parser)
{
    if (!parser->reprinted.is_mid_stack || parser->is_partial)
        return false;
    DraftFrame frame = read_valgrind_frame(parser->logs, 0, parser->line.rest);
    if (g_strcmp0(frame.frame.function, "unknown") == 0)
        frame.frame.function = NULL;
    draft_add_frame(&parser->reprinted, &frame);
    return true;
}

static void finish(Parser *parser)
{
    draft_keep(parser, &parser->reprinted);
}

static const LineMark marks[] = {{"       Error ", read_error},
                                 {"        Info ", read_heading},
                                 {"     Summary Leaked ", read_heading},
                                 {"             at ", read_frame},
                                 {NULL}};

const LogReader cargo_valgrind_reader = {marks, .finish = finish};
