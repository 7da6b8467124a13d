/* Writes a new name into a pattern, in the spelling that the pattern has: shown or mangled. */
#include "symtab/demangle.h"
#include "trace.h"

#include <string.h>

/* Replaces the first from `*from` on, with its length where it is mangled, and moves past it. */
static void replace_word(GString *pattern, size_t *from, const char *old, const char *new)
{
    g_autofree char *mangled = g_strdup_printf("%zu%s", strlen(old), old);
    bool is_mangled = strstr(pattern->str + *from, mangled);
    const char *sought = is_mangled ? mangled : old, *at = strstr(pattern->str + *from, sought);
    if (!at)
        return;
    g_autofree char *written =
        is_mangled ? g_strdup_printf("%zu%s", strlen(new), new) : g_strdup(new);
    gssize start = at - pattern->str;
    g_string_insert(g_string_erase(pattern, start, (gssize)strlen(sought)), start, written);
    *from = (size_t)start + strlen(written);
}

/* A constructor or a destructor repeats the name of its class. */
static void replace_repeat(GString *pattern, size_t from, const char *old, const char *new)
{
    const char *rest = pattern->str + from;
    if (g_str_has_prefix(rest, "::") && word_is(c_word_at(rest + strspn(rest, ":~")), old))
        replace_word(pattern, &from, old, new);
}

static void open_parameters(GString *pattern)
{
    ParsedName name;
    name_scan_mangled(pattern->str, &name);
    if (name_is_mangled(pattern->str) && name.count > 0) {
        const char *end = word_end(name.parts[name.count - 1].word);
        g_string_truncate(pattern, (size_t)(end - pattern->str) + (name.count > 1 && *end == 'E'));
        g_string_append_c(pattern, '*');
    } else if (strchr(pattern->str, '(') && !strstr(pattern->str, "(anonymous")) {
        g_string_truncate(pattern, strcspn(pattern->str, "(") + 1);
    }
}

char *respell_pattern(Pattern pattern, const char *old, const char *new, bool has_new_parameters)
{
    g_auto(GStrv) old_words = g_strsplit(old, "::", -1), new_words = g_strsplit(new, "::", -1);
    g_autoptr(GString) text = g_string_new(pattern.text);
    g_autofree char *written = source_name_of(pattern, SEES_FUN).name ?: g_strdup(old);
    g_auto(GStrv) written_words = g_strsplit(written, "::", -1);
    unsigned count = g_strv_length(old_words);
    if (count == g_strv_length(new_words)) {
        /* A pattern may leave outer scopes out. */
        size_t from = 0;
        for (unsigned i = count - MIN(count, g_strv_length(written_words)); i < count; i++)
            replace_word(text, &from, old_words[i], new_words[i]);
        replace_repeat(text, from, old_words[count - 1], new_words[count - 1]);
    } else if (!name_is_mangled(pattern.text)) {
        /* In other scopes a symbol is mangled anew, which only a compiler can do. */
        g_string_replace(text, written, new, 1);
    }
    if (strcmp(text->str, pattern.text) == 0)
        return NULL;
    /* Rust's hash is of the whole name. */
    if (has_new_parameters || name_rust_hash(text->str))
        open_parameters(text);
    return g_strdup(text->str);
}

bool pattern_is_open(Pattern pattern, bool at_end)
{
    char edge = *(at_end ? strchr(pattern.text, '\0') - 1 : pattern.text);
    if (name_is_mangled(pattern.text) || (at_end && strpbrk(pattern.text, ".(")))
        return false;
    return edge == '*' || (pattern.syntax != PATTERN_GLOB && edge != (at_end ? '$' : '^'));
}
