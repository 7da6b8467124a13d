/* Rewrites the name in a pattern, in the spelling that the pattern has: shown or mangled. */
#include "audit/names.h"

#include "symtab/demangle.h"

char *pattern_without_anchors(const char *pattern)
{
    const char *start = pattern + (*pattern == '^');
    return g_strndup(start, strcspn(start, "$"));
}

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

char *glob_for_any_signature(const char *symbol)
{
    ParsedName name;
    name_scan_mangled(symbol, &name);
    if (name.count == 0)
        return g_strndup(symbol, symbol_base_length(symbol));
    const char *end = word_end(name.parts[name.count - 1].word);
    end += name.count > 1 && *end == 'E';
    return g_strdup_printf("%.*s*", (int)(end - symbol), symbol);
}

char *pattern_for_any_signature(const char *pattern)
{
    if (name_is_mangled(pattern))
        return glob_for_any_signature(pattern);
    const char *open = strstr(pattern, "(anonymous") ? NULL : strchr(pattern, '(');
    return open ? g_strndup(pattern, (size_t)(open - pattern) + 1) : g_strdup(pattern);
}

char *pattern_with_new_name(const char *pattern, const char *written, const char *old,
                            const char *new)
{
    g_auto(GStrv) old_words = g_strsplit(old, "::", -1), new_words = g_strsplit(new, "::", -1);
    g_autoptr(GString) text = g_string_new(pattern);
    g_auto(GStrv) written_words = g_strsplit(written, "::", -1);
    unsigned count = g_strv_length(old_words);
    if (count == g_strv_length(new_words)) {
        /* A pattern may leave outer scopes out. */
        size_t from = 0;
        for (unsigned i = count - MIN(count, g_strv_length(written_words)); i < count; i++)
            replace_word(text, &from, old_words[i], new_words[i]);
        replace_repeat(text, from, old_words[count - 1], new_words[count - 1]);
    } else if (!name_is_mangled(pattern)) {
        /* In other scopes a symbol is mangled anew, which only a compiler can do. */
        g_string_replace(text, written, new, 1);
    }
    return strcmp(text->str, pattern) == 0 ? NULL : g_strdup(text->str);
}

bool pattern_is_open(Pattern pattern, bool at_end)
{
    char edge = *(at_end ? strchr(pattern.text, '\0') - 1 : pattern.text);
    if (name_is_mangled(pattern.text) || (at_end && (edge == ':' || strpbrk(pattern.text, ".("))))
        return false;
    return edge == '*' || (pattern.syntax != PATTERN_GLOB && edge != (at_end ? '$' : '^'));
}
