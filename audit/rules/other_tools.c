/* Suppression files of tools that are not audited. Each is valid for its own, so none is judged. */
#include "dialect.h"

enum {
    SNIFFED_BYTES = 4096 /* room for an XML declaration and a licence above the root element */
};

static const struct {
    const char *title;
    const char *start; /* a regular expression, from the first line that is no comment */
} tools[] = {
    {"compute-sanitizer", "(?s)(?=<).*<ComputeSanitizerOutput"},
    {"Dr. Memory",
     "(?m)(UNADDRESSABLE ACCESS|UNINITIALIZED READ|INVALID HEAP ARGUMENT|GDI USAGE ERROR|"
     "(HANDLE |POSSIBLE |REACHABLE )?LEAK|WARNING)[ \t\r]*$"},
    {"Intel Inspector", "(?i)suppression\\s*=\\s*\\{"},
    {"libabigail", "(?m)\\[suppress_(type|function|variable|file)\\][ \t\r]*$"},
};

static Line first_line(const char *text, size_t length)
{
    for (Line whole = {0}; line_next(text, length, &whole);) {
        Line line = line_trim_end(line_trim_start(whole, " \t" UTF8_BOM), " \t\r");
        if (line.length > 0 && !line_starts(line, "#") && !line_starts(line, "//"))
            return line;
    }
    return (Line){text};
}

const char *other_tool_of_text(const char *text, size_t length)
{
    Line first = first_line(text, length);
    size_t sniffed = MIN(length - first.span.start, SNIFFED_BYTES);
    g_autofree char *start = g_strndup(first.text, sniffed);
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        if (g_regex_match(regex_of(tools[i].start), start, G_REGEX_MATCH_ANCHORED, NULL))
            return tools[i].title;
    return NULL;
}
