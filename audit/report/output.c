#include "output.h"

#include <string.h>

/* A space that is not the plain one is spelt out too, since it is why a pattern fails. */
static bool is_visible(gunichar character)
{
    return g_unichar_isprint(character) && !g_unichar_isspace(character);
}

size_t printable_append_character(GString *out, const char *text, size_t length)
{
    if (g_ascii_isprint(*text)) {
        g_string_append_c(out, *text);
        return 1;
    }
    gunichar character = g_utf8_get_char_validated(text, (gssize)length);
    if (character < 0x80 || !g_unichar_validate(character)) {
        g_string_append_printf(out, "\\x%02x", (unsigned char)*text);
        return 1;
    }
    if (is_visible(character))
        g_string_append_unichar(out, character);
    else
        g_string_append_printf(out, character > 0xffff ? "\\U%08x" : "\\u%04x", character);
    return (size_t)g_unichar_to_utf8(character, NULL);
}

/* With `keeps_newlines`, the tabs that indent a line stay too. */
static char *spell(const char *text, bool keeps_newlines)
{
    size_t length = strlen(text);
    GString *out = g_string_sized_new(length);
    bool is_indent = true;
    for (size_t at = 0; at < length;) {
        is_indent = text[at] == '\n' || (is_indent && strchr(" \t", text[at]));
        if (keeps_newlines && is_indent)
            g_string_append_c(out, text[at++]);
        else
            at += printable_append_character(out, text + at, length - at);
    }
    return g_string_free(out, false);
}

char *printable(const char *text)
{
    return spell(text, false);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments), *line = printable(text);
    va_end(arguments);
    fprintf(stderr, "suppaudit: %s\n", line);
}

unsigned printable_width(const char *text)
{
    unsigned width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (!g_unichar_iszerowidth(character))
            width += g_unichar_iswide(character) ? 2 : 1;
    }
    return width;
}

void put_markup(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (const char *gap; (gap = strchr(format, '%')); format = gap + strlen("%s")) {
        fwrite(format, 1, (size_t)(gap - format), out);
        if (gap[1] == 'u') {
            fprintf(out, "%u", va_arg(arguments, unsigned));
            continue;
        }
        /* g_markup_printf_escaped() would let control characters through, which XML forbids. */
        g_assert(gap[1] == 's');
        g_autofree char *safe = spell(va_arg(arguments, const char *), true);
        g_autofree char *escaped = g_markup_escape_text(safe, -1);
        fputs(escaped, out);
    }
    fputs(format, out);
    va_end(arguments);
}

void terminal_put(const Terminal *terminal, Ink ink, const char *format, ...)
{
    static const char *const codes[] = {[INK_BOLD] = "1",
                                        [INK_RED] = "1;31",
                                        [INK_MAGENTA] = "1;35",
                                        [INK_CYAN] = "1;36",
                                        [INK_GREEN] = "1;32"};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments), *safe = printable(text);
    va_end(arguments);
    if (terminal->color && ink != INK_PLAIN)
        fprintf(terminal->out, "\033[%sm%s\033[m", codes[ink], safe);
    else
        fputs(safe, terminal->out);
}

void terminal_put_labelled(const Terminal *terminal, Ink ink, const char *label, const char *text)
{
    g_autofree char *safe = printable(text);
    terminal_put(terminal, ink, "%s", label);
    fprintf(terminal->out, "%s%s\n", *safe ? " " : "", safe);
}

void terminal_put_lines(const Terminal *terminal, Ink ink, const char *label, const char *text)
{
    terminal_put(terminal, ink, "%s", label);
    g_autofree char *safe = spell(text, true);
    g_auto(GStrv) lines = g_strsplit(safe, "\n", -1);
    for (unsigned i = 0; lines[i] && (*lines[i] || lines[i + 1]); i++)
        fprintf(terminal->out, "%*s %s\n", i > 0 ? (int)strlen(label) : 0, "", lines[i]);
}

void json_put(FILE *out, const char *before, json_t *value)
{
    fputs(before, out);
    /* ASCII alone, since JSON is read on terminals too. */
    json_dumpf(value, out, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(value);
}

JsonList json_list_open(FILE *out, const char *opening)
{
    fputs(opening, out);
    return (JsonList){out};
}

void json_list_put(JsonList *list, json_t *element)
{
    json_put(list->out, list->count++ > 0 ? ",\n  " : "\n  ", element);
}
