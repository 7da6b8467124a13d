/* Patterns that load, and then do not say what their author meant. */
#include "audit/runtime.h"

#include <string.h>

/* `text` is what the runtime reads of the pattern: of a sanitizer's, the part before any '$'. */
typedef bool (*SlipTest)(const char *text, const Frame *frame, unsigned sees, Slip *slip);

static bool certain(Slip *slip, const char *cause, char *intended)
{
    *slip = (Slip){.cause = cause, .is_certain = true};
    slip->intended = intended;
    return true;
}

static bool suspect(Slip *slip, const char *cause, char *intended)
{
    *slip = (Slip){.cause = cause};
    slip->intended = intended;
    return true;
}

static char *replaced(const char *text, const char *const *olds, const char *new)
{
    GString *result = g_string_new(text);
    for (; *olds; olds++)
        g_string_replace(result, *olds, new, 0);
    return g_string_free(result, false);
}

static bool trailing_comment(const char *text, const Frame *frame, unsigned sees G_GNUC_UNUSED,
                             Slip *slip)
{
    for (const char *at = text; *at; at++) {
        bool follows_blank = at == text || at[-1] == ' ' || at[-1] == '\t';
        /* A lambda is spelt {lambda(int)#1}. */
        bool is_hash = *at == '#' && (follows_blank || !g_ascii_isdigit(at[1]));
        if (!is_hash && !(follows_blank && at > text && g_str_has_prefix(at, "// ")))
            continue;
        char *intended = g_strchomp(g_strndup(text, (size_t)(at - text)));
        (follows_blank && at > text ? certain : suspect)(
            slip, "there are no trailing comments: this one is part of the pattern", intended);
        const char *comment = frame->pattern + (at - text);
        slip->comment = is_hash ? g_strdup(comment) : g_strconcat("#", comment + 2, NULL);
        if (!*intended)
            g_clear_pointer(&slip->intended, g_free); /* it would match everything */
        return true;
    }
    return false;
}

static bool leading_blank(const char *text, const Frame *frame, unsigned sees, Slip *slip)
{
    size_t blanks = strspn(text, " \t");
    if (blanks == 0)
        return false;
    /* A demangled name has a space after its return type, and between its parameters. */
    bool may_match = frame->syntax == PATTERN_SUBSTRING &&
                     (sees & (SEES_FUNCTION | SEES_ODR_NAME)) && blanks == 1 && *text == ' ' &&
                     text[1] != '^';
    return (may_match ? suspect : certain)(slip, "the space after the colon is part of the pattern",
                                           g_strdup(frame->pattern + blanks));
}

static bool invisible_character(const char *text, const Frame *frame, unsigned sees G_GNUC_UNUSED,
                                Slip *slip)
{
    static const char *const invisible[] = {"\xc2\xa0",     "\xe2\x80\x8b", "\xe2\x80\xaf",
                                            "\xef\xbb\xbf", "\xe3\x80\x80", "\xc2\xad",
                                            "\x1a",         "\f",           NULL};
    for (const char *const *bytes = invisible; *bytes; bytes++)
        if (strstr(text, *bytes))
            return certain(slip, "the pattern holds a no-break space or an invisible character",
                           g_strstrip(replaced(frame->pattern, invisible, "")));
    return false;
}

static bool quotes(const char *text, const Frame *frame, unsigned sees G_GNUC_UNUSED, Slip *slip)
{
    static const char *const pairs[][2] = {
        {"\"", "\""}, {"'", "'"}, {"\xe2\x80\x9c", "\xe2\x80\x9d"}};
    size_t length = strlen(frame->pattern);
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        size_t size = strlen(pairs[i][0]);
        if (length > 2 * size && g_str_has_prefix(text, pairs[i][0]) &&
            g_str_has_suffix(frame->pattern, pairs[i][1]))
            return (strstr(text, "lambda") || strstr(text, "unnamed") ? suspect : certain)(
                slip, "the quotes are part of the pattern",
                g_strndup(frame->pattern + size, length - 2 * size));
    }
    return false;
}

static bool matches_nothing(const char *text, const Frame *frame, unsigned sees G_GNUC_UNUSED,
                            Slip *slip)
{
    bool is_empty = frame->syntax == PATTERN_SUBSTRING
                        ? strchr(frame->pattern, '$') && (!*text || strcmp(text, "^") == 0)
                        : !*text;
    return is_empty && certain(slip, "no name is empty", NULL);
}

static bool early_dollar(const char *text, const Frame *frame, unsigned sees G_GNUC_UNUSED,
                         Slip *slip)
{
    const char *rest = frame->pattern + strlen(text);
    if (*rest != '$' || !rest[1] || g_ascii_isspace(rest[1]) || rest[1] == '#')
        return false;
    char *intended = g_strdelimit(g_strdup(frame->pattern), "$", '*');
    return (g_str_has_suffix(text, "::") ? certain : suspect)(
        slip, "the first '$' ends the pattern, and the name must end there too", intended);
}

static bool regular_expression(const char *text, const Frame *frame, unsigned sees G_GNUC_UNUSED,
                               Slip *slip)
{
    static const char *const wildcards[] = {".*", ".+", NULL}, *const escapes[] = {"\\", NULL};
    /* In a glob `f.*` is the usual way to name the clones of f, and `libx.so.*` its versions. */
    bool is_usual =
        g_str_has_suffix(text, ".*") && (frame->syntax == PATTERN_GLOB || strstr(text, ".so"));
    if (strchr(text, '\\'))
        return suspect(slip, "a backslash is no escape, only a backslash",
                       replaced(frame->pattern, escapes, ""));
    const char *any = strstr(text, ".*");
    bool is_version = strstr(text, ".so") || g_str_has_suffix(text, "dylib") ||
                      (any && any > text && g_ascii_isdigit(any[-1]));
    if ((any && !is_usual && !is_version) || strstr(text, ".+"))
        return suspect(slip, "this is no regular expression: a dot matches only a dot",
                       replaced(frame->pattern, wildcards, "*"));
    if (frame->syntax == PATTERN_SUBSTRING && strchr(text, '?'))
        return suspect(slip, "a '?' matches only a '?'",
                       g_strdelimit(g_strdup(frame->pattern), "?", '*'));

    const char *open = strchr(text, '['), *close = open ? strchr(open, ']') : NULL;
    if (close && close - open > 3 && open[2] == '-')
        return suspect(slip, "brackets match only brackets",
                       g_strdup_printf("%.*s%s%s", (int)(open - text), text,
                                       frame->syntax == PATTERN_SUBSTRING ? "*" : "?",
                                       frame->pattern + (close - text) + 1));
    if (frame->syntax == PATTERN_GLOB && (*text == '^' || g_str_has_suffix(text, "$")))
        return suspect(slip, "Valgrind has no '^' or '$': a pattern always matches the whole name",
                       g_strndup(text + (*text == '^'), strcspn(text, "$") - (*text == '^')));
    return false;
}

static bool line_number(const char *text, const Frame *frame G_GNUC_UNUSED, unsigned sees,
                        Slip *slip)
{
    const char *colon = strchr(text, ':');
    if (!(sees & SEES_SOURCE) || !colon || !g_ascii_isdigit(colon[1]) ||
        colon[strspn(colon, ":0123456789")] || !memchr(text, '.', (size_t)(colon - text)))
        return false;
    return certain(slip, "a pattern is compared with the name of a file, never with its line",
                   g_strndup(text, (size_t)(colon - text)));
}

/* a::b as the part of a mangled name that it becomes: 1a1b. */
static char *mangled_scopes(const char *text)
{
    g_auto(GStrv) scopes = g_strsplit(text + strspn(text, "^*"), "::", -1);
    GString *mangled = g_string_new(NULL);
    for (char **scope = scopes; *scope; scope++) {
        size_t length = strcspn(*scope, "<(*");
        if (length > 0)
            g_string_append_printf(mangled, "%zu%.*s", length, (int)length, *scope);
        if ((*scope)[length])
            break;
    }
    if (g_str_has_prefix(mangled->str, "3std"))
        g_string_prepend(g_string_erase(mangled, 0, 4), "St");
    return g_string_free(mangled, mangled->len == 0);
}

static bool unmangled(const char *text, const Frame *frame, unsigned sees, Slip *slip)
{
    const char *scope = strstr(text, "::");
    if ((sees & SEES_TYPE_NAME) && scope)
        return certain(slip,
                       "vptr_check is compared with a mangled type name, which never holds '::'",
                       mangled_scopes(text));
    if ((sees & SEES_TYPE_NAME) && g_str_has_prefix(text + (*text == '^'), "_ZTS"))
        return certain(slip, "the type's name is its symbol without the _ZTS",
                       replaced(frame->pattern, (const char *const[]){"_ZTS", NULL}, ""));
    /* An Objective-C method, -[Pool grow::], is not mangled. */
    if (frame->syntax == PATTERN_GLOB && (sees & (SEES_FUNCTION | SEES_GLOBAL)) && scope &&
        !strpbrk(text, " ]")) {
        g_autofree char *scopes = mangled_scopes(text);
        return certain(slip,
                       "clang compares an ignore list with mangled names, which never hold '::'",
                       scopes ? g_strconcat("*", scopes, "*", NULL) : NULL);
    }
    /* The name of an inlined function can hold a scope, but only in its template arguments. */
    if ((sees & SEES_FUN) && scope && text + strcspn(text, "<*? ") > scope)
        return certain(slip, "Valgrind compares fun: with mangled names", NULL);
    return false;
}

static bool relative_object(const char *text, const Frame *frame G_GNUC_UNUSED, unsigned sees,
                            Slip *slip)
{
    if (!(sees & SEES_OBJ) || strchr("/*?", *text))
        return false;
    const char *rest = text + strspn(text, "./~");
    return certain(slip, "obj: is compared with the whole of an absolute path",
                   g_strconcat("*/", rest, g_str_has_suffix(rest, ".so") ? "*" : "", NULL));
}

Slip slip_find(const Frame *frame, unsigned sees)
{
    static const SlipTest tests[] = {
        trailing_comment, leading_blank, invisible_character, quotes,          matches_nothing,
        early_dollar,     line_number,   unmangled,           relative_object, regular_expression,
    };
    Slip slip = {0};
    size_t length = strcspn(frame->pattern, frame->syntax == PATTERN_SUBSTRING ? "$" : "");
    g_autofree char *text = g_strndup(frame->pattern, length);
    for (size_t i = 0; sees && !frame->is_widened && i < G_N_ELEMENTS(tests); i++)
        if (tests[i](text, frame, sees, &slip))
            break;
    return slip;
}

void slip_clear(Slip *slip)
{
    g_free(slip->intended);
    g_free(slip->comment);
}
