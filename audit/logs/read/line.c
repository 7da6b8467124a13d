#include "line.h"

#include <string.h>

enum {
    LONGEST_TITLE = 80,
    DIGITS_OF_A_CLOCK = 9, /* no rank or process has so long a number */
};

/* By ECMA-48: a control sequence, a string such as a link, or a choice of character set. */
static const char *after_escape(const char *at)
{
    char kind = *++at;
    if (kind && strchr("]P_^", kind)) {
        at += strcspn(at, "\a\033");
        return at + (*at == '\a');
    }
    at += kind == '[';
    while (*at >= ' ' && *at <= (kind == '[' ? '?' : '/'))
        at++;
    return at + (*at >= '0' && *at <= '~');
}

LogLine line_new(char *text)
{
    char *kept = strchrnul(text, '\033');
    for (const char *at = kept; *at;) {
        at = after_escape(at);
        size_t plain = (size_t)(strchrnul(at, '\033') - at);
        kept = (char *)memmove(kept, at, plain) + plain;
        at += plain;
    }
    while (kept > text && g_ascii_isspace(kept[-1]))
        kept--;
    *kept = '\0';
    return (LogLine){text, text, text};
}

static bool part_at(LogLine *line, char *text, char *rest)
{
    line->text = text;
    line->rest = rest;
    return true;
}

bool line_seek(LogLine *line, const char *mark)
{
    char *found = strstr(line->start, mark);
    return found && part_at(line, found, found + strlen(mark));
}

bool line_seek_process(LogLine *line, char fence, unsigned *id)
{
    for (char *at = line->start; (at = strchr(at, fence)); at++) {
        while (at[1] == fence && at[2] == fence)
            at++;
        if (at[1] != fence || !g_ascii_isdigit(at[2]))
            continue;
        char *digits = at + 2, *end = digits + strspn(digits, "0123456789:.");
        if (*end == ' ') {
            digits = end + 1;
            end = digits + strspn(digits, G_CSET_DIGITS);
        }
        if (end > digits && end[0] == fence && end[1] == fence && (!end[2] || end[2] == ' ')) {
            *id = (unsigned)read_count(digits);
            return part_at(line, at, end + 2 + (end[2] == ' '));
        }
    }
    return false;
}

/*
 * A prefix may hold such a number too, as Docker's steps do, so the last one counts. A frame
 * begins with its address, or else ends with its module in brackets.
 */
bool line_seek_frame(LogLine *line, uint64_t *number)
{
    char *text = NULL, *rest = NULL;
    for (char *at = line->start; (at = strchr(at, '#')); at++) {
        if (!g_ascii_isdigit(at[1]) || (at > line->start && g_ascii_isalnum(at[-1])))
            continue;
        char *end = at + 1 + strspn(at + 1, G_CSET_DIGITS);
        if (*end == ' ') {
            text = at;
            rest = end + 1;
        }
    }
    if (!text)
        return false;
    bool is_indented = text - line->start >= 2 && text[-1] == ' ' && text[-2] == ' ';
    if (!is_indented && !g_str_has_prefix(rest, "0x") &&
        (g_ascii_isdigit(*rest) || !strstr(rest, "+0x")))
        return false;
    *number = read_count(text + 1);
    return part_at(line, text, rest);
}

void line_seek_last_word(LogLine *line)
{
    char *at = line->start + strlen(line->start);
    while (at > line->start && !strchr(" \t|", at[-1]) &&
           !(at > line->start + 1 && at[-1] == ':' && strchr(">]", at[-2])))
        at--;
    part_at(line, at, at);
}

/* Leaves out spaces, "==ID==", and clocks: long numbers, and those with ':', '.' or '-' inside. */
void *line_writer(const LogLine *line)
{
    unsigned hash = 0;
    for (const char *at = line->start; at < line->text;) {
        const char *start = at;
        bool is_noise = *at == ' ' || *at == '\t' || *at == '=';
        at += *at == '=' ? strspn(at, "=0123456789") : 1;
        while (g_ascii_isdigit(*start) && at < line->text &&
               (g_ascii_isdigit(*at) || (strchr(":.-T", *at) && g_ascii_isdigit(at[1]))))
            is_noise |= !g_ascii_isdigit(*at++);
        for (is_noise |= at - start >= DIGITS_OF_A_CLOCK; !is_noise && start < at; start++)
            hash = hash * 33 + (unsigned char)*start;
    }
    return GUINT_TO_POINTER(hash);
}

unsigned line_test_number(const LogLine *line)
{
    for (const char *word = line->start; word < line->text; word += strcspn(word, " \t") + 1) {
        const char *end = word + strspn(word, G_CSET_DIGITS);
        if (end > word && end[0] == ':' && end[1] == ' ')
            return (unsigned)read_count(word);
    }
    return 0;
}

uint64_t read_count(const char *text)
{
    static const uint64_t largest = (UINT64_C(1) << 48) - 1;
    uint64_t count = 0;
    for (; g_ascii_isdigit(*text) || *text == ','; text++)
        if (*text != ',')
            count = MIN(count * 10 + (uint64_t)(*text - '0'), largest);
    return count;
}

unsigned cut_line_number(char *source)
{
    unsigned line = 0;
    for (int numbers = 0; numbers < 2; numbers++) {
        char *colon = strrchr(source, ':');
        if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789?")])
            break;
        line = (unsigned)MIN(read_count(colon + 1), G_MAXUINT);
        *colon = '\0';
    }
    return line;
}

/* The ASCII character that the entity at `at` stands for, or 0. Sets `end` to its semicolon. */
static char entity_character(const char *at, char **end)
{
    static const char *const entities[] = {"<&lt;", ">&gt;", "&&amp;", "\"&quot;", "'&apos;"};
    for (size_t i = 0; i < G_N_ELEMENTS(entities); i++) {
        if (g_str_has_prefix(at, entities[i] + 1)) {
            *end = strchr(at, ';');
            return entities[i][0];
        }
    }
    if (at[1] != '#')
        return 0;
    uint64_t code =
        at[2] == 'x' ? g_ascii_strtoull(at + 3, end, 16) : g_ascii_strtoull(at + 2, end, 10);
    return (char)(**end == ';' && code <= G_MAXINT8 ? code : 0);
}

char *xml_unescape(char *text)
{
    char *kept = strchrnul(text, '&');
    for (char *at = kept, *end; *at; at++, kept++) {
        char plain = (char)(*at == '&' ? entity_character(at, &end) : 0);
        *kept = (char)(plain ?: *at);
        at = plain ? end : at;
    }
    *kept = '\0';
    return text;
}

char *message_as_title(const char *message)
{
    GString *title = g_string_new(NULL);
    for (const char *at = message; *at && title->len < LONGEST_TITLE;) {
        bool is_number = g_ascii_isdigit(*at) && (at == message || !g_ascii_isalpha(at[-1]));
        g_string_append_c(title, is_number ? 'N' : *at);
        at += is_number ? strspn(at, "0123456789abcdefABCDEFx") : 1;
    }
    return g_string_free(title, false);
}
