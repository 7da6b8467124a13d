#include "parser.h"

#include "audit/words.h"

#include <string.h>

enum {
    SHORTEST_LINE = sizeof "<ip>" - 1,
    MOST_SHOWN = 5, /* of the logs that a warning is about */
};

Parser *parser_new(Logs *logs)
{
    /* A test's name comes first, since a runtime may go on where its runner left the line. */
    static const LineMark *const lists[] = {
        test_name_marks, test_result_marks,   valgrind_xml_marks, generated_rule_marks,
        sanitizer_marks, valgrind_text_marks, use_list_marks,     cargo_valgrind_marks};
    Parser parser = {logs,
                     sieve_new(),
                     ARRAY_OF(LineMark, NULL),
                     valgrind_error_marks_new(),
                     g_ptr_array_new(),
                     g_ptr_array_new(),
                     test_names_new(),
                     use_lists_new(),
                     known_frames_new()};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const LineMark *mark = lists[i]; mark->mark; mark++)
            g_array_append_vals(parser.all_marks, mark, 1);
    FOR_EACH (LineMark, mark, parser.all_marks)
        sieve_add(parser.marks, mark->mark, mark);
    sieve_seal(parser.marks);
    return g_memdup2(&parser, sizeof parser);
}

void parser_free(Parser *parser)
{
    sieve_free(parser->marks);
    sieve_free(parser->error_marks);
    g_array_unref(parser->all_marks);
    g_ptr_array_unref(parser->found);
    g_ptr_array_unref(parser->found_errors);
    test_names_free(parser->tests);
    use_lists_free(parser->lists);
    g_free(parser->known_frames);
    g_free(parser);
}

void parser_start(Parser *parser, const char *path)
{
    memset(&parser->job, 0, sizeof *parser - offsetof(Parser, job));
    parser->job = logs_begin_job(parser->logs, path);
    parser->sightings_before = parser->logs->sightings;
    parser->valgrind = valgrind_text_new();
    parser->xml = valgrind_xml_new();
    parser->generated = generated_rules_new();
    parser->sanitizer = sanitizer_text_new();
    test_names_start(parser);
}

static bool read_marks(Parser *parser, LogLine *line)
{
    sieve_items(parser->marks, line->start, parser->found);
    FOR_EACH (const LineMark, mark, parser->found)
        if (line_seek(line, mark->mark) && mark->read(parser, line, mark->data))
            return true;
    return false;
}

/* Before the first line of an error may stand one of a test runner's that was not finished. */
static void read_prefix(Parser *parser, LogLine *line)
{
    if (line->text == line->start || !*line->rest || *line->rest == ' ')
        return;
    LogLine whole = *line;
    char first = *whole.text;
    *whole.text = '\0';
    read_marks(parser, line);
    *whole.text = first;
    *line = whole;
}

void parser_read_line(Parser *parser, char *text)
{
    parser->line_number++;
    /* Of all that the runtimes print, only the end of a generated rule is so short. */
    if (strnlen(text, SHORTEST_LINE) < SHORTEST_LINE && !strchr(text, '}'))
        return;
    if (text[0] == '{' && text[1] == '"' && json_record_read(parser, text))
        return;
    LogLine *line = &parser->line;
    *line = line_new(parser->is_escaped ? xml_unescape(text) : text);
    if (parser->heading_line + 1 == parser->line_number)
        test_names_read_underline(parser, line);
    unsigned id = 0;
    if (line_seek_process(line, '=', &id)) {
        read_prefix(parser, line);
        valgrind_text_read(parser, line, id);
    } else if (!generated_rule_read(parser, line) && !valgrind_xml_read(parser, line) &&
               !sanitizer_frame_read(parser, line) && !read_marks(parser, line)) {
        use_list_read_row(parser, line);
    }
}

void parser_warn(Parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(parser->logs->warnings, g_strconcat(parser->job->path, ": ", text, NULL));
}

static void warn_of_unread(Parser *parser, Tool tool, uint64_t count)
{
    parser_warn(parser,
                "%s counted %" G_GUINT64_FORMAT " more error%s than the log shows, so causes may "
                "be missing; give the whole log%s",
                tool ? tool_title(tool) : "the sanitizer", count, plural(count),
                tool_dialect(tool)->has_blocks
                    ? ", with each kind of leak that counts as an error in --show-leak-kinds"
                    : ", with a file for each process");
}

void parser_finish(Parser *parser, bool is_whole)
{
    parser->line = (LogLine){0};
    generated_rules_finish(parser);
    valgrind_text_finish(parser);
    valgrind_xml_finish(parser);
    draft_finish(parser, &parser->reprinted);
    sanitizer_text_finish(parser);
    use_lists_finish(parser);
    for (Tool tool = 0; tool < (Tool)TOOL_COUNT; tool++) {
        ToolRuns *runs = &parser->job->runs[tool];
        runs->hides_uses |= runs->is_logged && !is_whole;
        if (runs->unread_reports > 0)
            warn_of_unread(parser, tool, runs->unread_reports);
    }
    logs_end_job(parser->logs);
}

void warn_of_unlisted_uses(const Logs *logs)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    bool has_list = false;
    FOR_EACH (const LoggedJob, job, logs->jobs) {
        has_list |= job->runs[TOOL_VALGRIND].lists_uses;
        if (job->runs[TOOL_VALGRIND].hides_uses)
            g_ptr_array_add(paths, (void *)job->path);
    }
    if (!has_list || paths->len == 0)
        return;
    g_autofree char *listed = words_listed(paths, MOST_SHOWN, paths->len);
    g_ptr_array_add(logs->warnings,
                    g_strdup_printf("%s: Valgrind used rules that are not listed there, so none is "
                                    "called unused; run it with -s, and give the whole log",
                                    listed));
}
