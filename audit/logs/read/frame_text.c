/* One frame of a stack, as each runtime prints it. */
#include "parser.h"

#include <stdlib.h>
#include <string.h>

/* The bracket that the text's last byte closes, if a space or nothing is before it. */
static char *last_bracket(char *text)
{
    size_t length = strlen(text);
    if (length == 0 || text[length - 1] != ')')
        return NULL;
    for (size_t depth = 0, at = length; at-- > 0;) {
        depth += text[at] == ')';
        if (text[at] == '(' && --depth == 0)
            return at == 0 || text[at - 1] == ' ' ? text + at : NULL;
    }
    return NULL;
}

/* Cuts that bracket off the text, and returns what it holds. */
static char *cut_bracket(char *text, char *bracket)
{
    bracket[strlen(bracket) - 1] = '\0';
    *bracket = '\0';
    g_strchomp(text);
    return bracket + 1;
}

static const char *known_string(Logs *logs, const char *text)
{
    bool is_unknown = !*text || (*text == '?' && !text[strspn(text, "?")]) ||
                      (*text == '<' && strcmp(text, "<null>") == 0);
    return is_unknown ? NULL : logs_string(logs, text);
}

char *cut_symbol_offset(char *name)
{
    char *end = name + strlen(name), *digits = end;
    while (digits > name && g_ascii_isdigit(digits[-1]))
        digits--;
    if (digits < end && digits > name + 1 && digits[-1] == '+')
        digits[-1] = '\0';
    return name;
}

DraftFrame read_valgrind_frame(Logs *logs, uint64_t address, char *name)
{
    DraftFrame draft = {{.is_valgrind = true, .page_offset = address & PAGE_MASK}, address};
    LogFrame *frame = &draft.frame;
    char *bracket = last_bracket(name);
    char *place = bracket && bracket > name ? cut_bracket(name, bracket) : NULL;
    if (place && g_str_has_prefix(place, "in ")) {
        frame->module = logs_string(logs, place + strlen("in "));
    } else if (place) {
        frame->line = cut_line_number(place);
        frame->source = known_string(logs, place);
    }
    frame->function = known_string(logs, cut_symbol_offset(name));
    frame->is_unmapped = !place && !frame->function;
    return draft;
}

bool read_sanitizer_module(Logs *logs, char *text, LogFrame *frame)
{
    char *bracket = last_bracket(text);
    if (bracket && g_str_has_prefix(bracket, "(BuildId: ")) {
        frame->build_id = logs_string(logs, cut_bracket(text, bracket) + strlen("BuildId: "));
        bracket = last_bracket(text);
    }
    /* TSan prints a bare address where the others say so. */
    if (bracket && (strcmp(bracket, "(<unknown module>)") == 0 ||
                    (g_str_has_prefix(bracket, "(0x") && !strchr(bracket, '+')))) {
        cut_bracket(text, bracket);
        return frame->is_unmapped = true;
    }
    char *plus = bracket ? g_strrstr(bracket, "+0x") : NULL;
    if (!plus)
        return false;
    frame->offset = strtoull(plus + 1, NULL, 16);
    const char *module = cut_bracket(text, bracket);
    *plus = '\0';
    frame->module = known_string(logs, module);
    frame->is_unmapped = !frame->module;
    return true;
}

/* Both may hold spaces. A path that does is absolute, and no name has a '/' that begins a word. */
static char *space_before_source(char *text)
{
    for (char *slash = text; (slash = strstr(slash, " /")); slash++)
        if (slash[2] != ' ')
            return slash;
    return strrchr(text, ' ');
}

DraftFrame read_sanitizer_frame(Logs *logs, char *text)
{
    DraftFrame draft = {0};
    LogFrame *frame = &draft.frame;
    bool has_address = g_str_has_prefix(text, "0x");
    if (has_address)
        draft.address = strtoull(text, &text, 16);
    text += strspn(text, " ");
    bool has_function = !has_address || g_str_has_prefix(text, "in ");
    text += has_address && has_function ? strlen("in ") : 0;

    /* TSan shows the source and the module; the others show the module if they have no source. */
    bool has_source = !read_sanitizer_module(logs, text, frame) || !has_address;
    char *space = has_source && has_function ? space_before_source(text) : NULL;
    char *source = has_function ? NULL : text;
    if (space) {
        *space = '\0';
        source = space + 1;
    }
    if (source) {
        frame->line = cut_line_number(source);
        frame->source = known_string(logs, source);
    }
    frame->function = has_function ? known_string(logs, text) : NULL;
    draft.address = draft.address ?: frame->offset;
    frame->page_offset = draft.address & PAGE_MASK;
    if (frame->function)
        frame->offset = 0;
    return draft;
}
