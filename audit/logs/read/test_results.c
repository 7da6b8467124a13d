/* The XML and JSON in which runners save each test's output, and CTest's word on where it went. */
#include "parser.h"
#include "unpack.h"

#include "audit/json_file.h"
#include "audit/text_file.h"

#include <libdeflate.h>
#include <string.h>

static bool begin_xml(Parser *parser)
{
    LogLine *line = &parser->line;
    /* Behind a prefix, it is only printed in some other log. */
    parser->is_escaped |= line->text == line->start || line->text[-1] == '>';
    return false;
}

/* Of a text that stands within one line of the log. */
static void read_inner_lines(Parser *parser, char *rest)
{
    for (char *text; (text = text_next_line(&rest));) {
        parser->unpacked_lines++;
        parser_read_line(parser, text);
    }
    parser->line = (LogLine){0};
}

bool json_record_read(Parser *parser, const char *text)
{
    g_autoptr(json_t) record = strstr(text, "\\n") ? json_loads(text, 0, NULL) : NULL;
    const char *key;
    json_t *value;
    json_object_foreach(record, key, value)
    {
        g_autofree char *output = g_strdup(json_string_value(value));
        if (output && strchr(output, '\n'))
            read_inner_lines(parser, output);
    }
    return record != NULL;
}

/* CTest says "gzip", and means zlib's own format, which no archive has. */
static bool read_packed_output(Parser *parser)
{
    char *encoded = parser->is_escaped ? text_after(parser->line.rest, ">") : NULL;
    if (!encoded)
        return false;
    encoded[strcspn(encoded, "<")] = '\0';
    size_t packed_size = 0, size = 0;
    g_autofree uint8_t *packed = g_base64_decode(encoded, &packed_size);
    size_t most = packed_size * MOST_INFLATION;
    g_autofree char *output = g_malloc(most + 1);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool is_inflated = inflater && libdeflate_zlib_decompress(inflater, packed, packed_size, output,
                                                              most, &size) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    if (!is_inflated) {
        logs_warn(parser->logs,
                  "%s: left out a test's output that is damaged, or inflates over %d times",
                  parser->job->path, MOST_INFLATION);
        return true;
    }
    output[size] = '\0';
    parser->is_escaped = false;
    read_inner_lines(parser, output);
    return parser->is_escaped = true;
}

/* The files may be those of a later run by now, so they are only named. */
static bool read_checker_path(Parser *parser)
{
    LogLine *line = &parser->line;
    line_seek_last_word(line);
    if (parser->logs->sightings == parser->sightings_before)
        logs_warn(parser->logs, "%s: CTest keeps the reports in %s; give that folder to --log",
                  parser->job->path, line->text);
    return true;
}

static const LineMark marks[] = {{"<Site BuildName=", begin_xml},
                                 {"<testsuite", begin_xml},
                                 {" compression=\"gzip\"", read_packed_output},
                                 {"/MemoryChecker.<#>.log", read_checker_path},
                                 {NULL}};

const LogReader test_result_reader = {marks};
