#include "parser.h"

#include "audit/words.h"
#include "symtab/sieve.h"

#include <string.h>

enum {
    SHORTEST_LINE = sizeof "<ip>" - 1
};

/* A test's name comes first, since a runtime may go on where its runner left the line. */
static const LogReader *const readers[] = {
    &test_name_reader,     &test_result_reader,  &generated_rule_reader,
    &valgrind_text_reader, &valgrind_xml_reader, &cargo_valgrind_reader,
    &sanitizer_reader,     &use_list_reader,     NULL};

/* It leads to the LineMarks of all readers. They are copied, to come out in their order. */
static const Sieve *all_marks(void)
{
    static Sieve *sieve;
    static GArray *marks;
    if (sieve)
        return sieve;
    sieve = sieve_new();
    marks = ARRAY_OF(LineMark, NULL);
    for (const LogReader *const *reader = readers; *reader; reader++)
        for (const LineMark *mark = (*reader)->marks; mark->text; mark++)
            g_array_append_vals(marks, mark, 1);
    FOR_EACH (LineMark, mark, marks)
        sieve_add(sieve, mark->text, mark);
    sieve_seal(sieve);
    return sieve;
}

void parser_start(Parser *parser, Logs *logs, const char *path)
{
    *parser =
        (Parser){logs, logs_begin_job(logs, path), logs->sightings, .found = g_ptr_array_new()};
    for (const LogReader *const *reader = readers; *reader; reader++)
        if ((*reader)->start)
            (*reader)->start(parser);
}

static bool read_marks(Parser *parser)
{
    FOR_EACH (const LineMark, mark, sieve_items(all_marks(), parser->line.start, parser->found)) {
        parser->mark = mark;
        if (line_seek(&parser->line, mark->text) && mark->read(parser))
            return true;
    }
    return false;
}

/* Before the first line of an error may stand one of a test runner's that was not finished. */
static void read_prefix(Parser *parser)
{
    LogLine whole = parser->line;
    if (whole.text == whole.start || !*whole.rest || *whole.rest == ' ')
        return;
    char first = *whole.text;
    *whole.text = '\0';
    read_marks(parser);
    *whole.text = first;
    parser->line = whole;
}

void parser_read_line(Parser *parser, char *text)
{
    parser->line_number++;
    /* Of all that the runtimes print, only the end of a generated rule is so short. */
    if (strnlen(text, SHORTEST_LINE) < SHORTEST_LINE && !strchr(text, '}'))
        return;
    if (text[0] == '{' && text[1] == '"' && json_record_read(parser, text))
        return;
    parser->line = line_new(parser->is_escaped ? xml_unescape(text) : text);
    unsigned id = 0;
    if (line_seek_process(&parser->line, '=', &id)) {
        read_prefix(parser);
        valgrind_text_read(parser, id);
        return;
    }
    for (const LogReader *const *reader = readers; *reader; reader++)
        if ((*reader)->read && (*reader)->read(parser))
            return;
    if (!read_marks(parser))
        use_list_read_row(parser);
}

static void warn_of_unread(Parser *parser, Tool tool, uint64_t count)
{
    logs_warn(parser->logs,
              "%s: %s counted %" G_GUINT64_FORMAT " more error%s than the log shows, so causes may "
              "be missing; give the whole log%s",
              parser->job->path, tool ? tool_title(tool) : "the sanitizer", count, plural(count),
              tool_dialect(tool)->has_blocks
                  ? ", with each kind of leak that counts as an error in --show-leak-kinds"
                  : ", with a file for each process");
}

void parser_finish(Parser *parser, bool is_whole)
{
    parser->line = (LogLine){0};
    for (const LogReader *const *reader = readers; *reader; reader++)
        if ((*reader)->finish)
            (*reader)->finish(parser);
    g_ptr_array_unref(parser->found);
    for (Tool tool = 0; tool < (Tool)TOOL_COUNT; tool++) {
        ToolRuns *runs = &parser->job->runs[tool];
        runs->hides_uses |= runs->is_logged && !is_whole;
        if (runs->unread_reports > 0)
            warn_of_unread(parser, tool, runs->unread_reports);
    }
    logs_end_job(parser->logs);
}
