/* LSan's table and TSan's list of the rules that a run used. */
#include "parser.h"

#include "audit/words.h"

#include <string.h>

enum {
    TABLE_RULER = 53, /* dashes, above and below LSan's table */
    BYTES_COLUMN = 10,
    /* The lines of other processes that may come between two lines of one table. */
    MOST_LINES_BETWEEN = 200,
};

/* A row's first group is the count, and its last the name. */
static const char lsan_row[] = "(?<!\\d)(\\d++) ( *+\\d++) (?! *\\d+ )(.*)$";
static const char tsan_row[] =
    "(?<!\\d)(\\d++) ((?:race|race_top|mutex|deadlock|signal|thread|called_from_lib):.*)$";

typedef struct UseLists {
    bool in_table;
    uint64_t last_table_line; /* 0 before the first table */
    uint64_t tsan_owed;       /* uses that a head announced, and no row has shown yet */
} UseLists;

static void start(Parser *parser)
{
    parser->lists = g_new0(UseLists, 1);
}

/* Returns the count. */
static uint64_t add_row(Parser *parser, Tool tool, const GMatchInfo *match, uint64_t bytes)
{
    g_autofree char *digits = g_match_info_fetch(match, 1);
    g_autofree char *name = g_match_info_fetch(match, g_match_info_get_match_count(match) - 1);
    logs_add_use(parser->logs, tool, name, 0, read_count(digits), bytes);
    return read_count(digits);
}

/*
 * The tables of several ranks may be mixed, so a row may follow another table's end. There, only
 * the width of its columns tells it from a program's own line of numbers.
 */
static bool read_lsan_row(Parser *parser, const char *line)
{
    UseLists *lists = parser->lists;
    g_autoptr(GMatchInfo) match = NULL;
    if (!lists->last_table_line ||
        parser->line_number > lists->last_table_line + MOST_LINES_BETWEEN ||
        !g_regex_match(regex_of(lsan_row), line, 0, &match))
        return false;
    int start = 0, end = 0;
    g_match_info_fetch_pos(match, 2, &start, &end);
    if (end - start >= BYTES_COLUMN)
        lists->last_table_line = parser->line_number;
    else if (!lists->in_table)
        return false;
    add_row(parser, TOOL_LSAN, match, read_count(line + start + strspn(line + start, " ")));
    return true;
}

static void read_tsan_row(Parser *parser, const char *line)
{
    UseLists *lists = parser->lists;
    g_autoptr(GMatchInfo) match = NULL;
    if (!lists->tsan_owed || !g_regex_match(regex_of(tsan_row), line, 0, &match))
        return;
    uint64_t count = add_row(parser, TOOL_TSAN, match, 0);
    lists->tsan_owed -= MIN(count, lists->tsan_owed);
}

static bool ends_in_ruler(const char *line)
{
    size_t length = strlen(line), dashes = 0;
    while (dashes < length && line[length - 1 - dashes] == '-')
        dashes++;
    return dashes == TABLE_RULER;
}

static bool begin_tsan_list(Parser *parser)
{
    parser->lists->tsan_owed += read_count(parser->line.rest);
    logs_note_list(parser->logs, TOOL_TSAN);
    return true;
}

static bool begin_lsan_table(Parser *parser)
{
    parser->lists->in_table = true;
    parser->lists->last_table_line = parser->line_number;
    logs_note_list(parser->logs, TOOL_LSAN);
    return true;
}

static const LineMark marks[] = {{"ThreadSanitizer: Matched ", begin_tsan_list},
                                 {"Suppressions used:", begin_lsan_table},
                                 {NULL}};

void use_list_read_row(Parser *parser)
{
    const char *line = parser->line.start;
    UseLists *lists = parser->lists;
    if (lists->in_table && ends_in_ruler(line)) {
        lists->in_table = false;
        lists->last_table_line = parser->line_number;
    } else if (!read_lsan_row(parser, line)) {
        read_tsan_row(parser, line);
    }
}

static void finish(Parser *parser)
{
    UseLists *lists = parser->lists;
    if (lists->in_table)
        parser->cut_list = "LSan's table of used suppressions";
    if (lists->tsan_owed)
        parser->cut_list = "TSan's list of matched suppressions";
    parser->job->runs[TOOL_LSAN].hides_uses |= lists->in_table;
    parser->job->runs[TOOL_TSAN].hides_uses |= lists->tsan_owed > 0;
    g_free(lists);
}

const LogReader use_list_reader = {marks, .start = start, .finish = finish};
