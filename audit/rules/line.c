#include "dialect.h"

#include <string.h>

bool line_next(const char *text, size_t length, Line *line)
{
    size_t start = line->span.line ? line->span.end + 1 : 0;
    if (start >= length)
        return false;
    const char *newline = memchr(text + start, '\n', length - start);
    size_t end = newline ? (size_t)(newline - text) : length;
    *line = (Line){text + start, end - start, {start, end, line->span.line + 1}};
    return true;
}

Line line_from(Line line, size_t skip)
{
    skip = MIN(skip, line.length);
    line.text += skip;
    line.length -= skip;
    line.span.start += skip;
    return line;
}

Line line_prefix(Line line, size_t length)
{
    line.length = MIN(length, line.length);
    line.span.end = line.span.start + line.length;
    return line;
}

Line line_before(Line line, char byte)
{
    const char *found = memchr(line.text, byte, line.length);
    return found ? line_prefix(line, (size_t)(found - line.text)) : line;
}

Line line_after(Line line, char byte)
{
    return line_from(line, line_before(line, byte).length + 1);
}

static bool is_blank(char byte, const char *blanks)
{
    return byte && strchr(blanks, byte);
}

Line line_trim_start(Line line, const char *blanks)
{
    size_t skip = 0;
    while (skip < line.length && is_blank(line.text[skip], blanks))
        skip++;
    return line_from(line, skip);
}

Line line_trim_end(Line line, const char *blanks)
{
    size_t length = line.length;
    while (length > 0 && is_blank(line.text[length - 1], blanks))
        length--;
    return line_prefix(line, length);
}

Line line_trim(Line line)
{
    return line_trim_end(line_trim_start(line, BLANKS), BLANKS);
}

bool line_starts(Line line, const char *prefix)
{
    return line.length >= strlen(prefix) && memcmp(line.text, prefix, strlen(prefix)) == 0;
}

bool line_is(Line line, const char *text)
{
    return line.length == strlen(text) && line_starts(line, text);
}

bool line_ends(Line line, const char *suffix)
{
    return line_is(line_from(line, line.length - MIN(line.length, strlen(suffix))), suffix);
}

bool line_holds(Line line, const char *part)
{
    return memmem(line.text, line.length, part, strlen(part)) != NULL;
}

bool line_matches(Line line, const char *regex)
{
    return g_regex_match_full(regex_of(regex), line.text, (gssize)line.length, 0, 0, NULL, NULL);
}

char *line_copy(Line line)
{
    return g_strndup(line.text, line.length);
}
