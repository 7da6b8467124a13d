/* Patterns that load, and then do not say what their author meant. */
#include "audit/runtime.h"

#include <string.h>

/* A pattern, as each test gets it. */
typedef struct {
    const char *pattern; /* as it is written */
    const char *text;    /* what the runtime reads of that: of a sanitizer's, up to any '$' */
    bool is_glob;
    unsigned sees;
} WrittenPattern;

static const Slip no_slip;

static Slip certain_if(bool is_certain, const char *cause, char *intended)
{
    return (Slip){.cause = cause, .intended = intended, .is_certain = is_certain};
}

static Slip certain(const char *cause, char *intended)
{
    return certain_if(true, cause, intended);
}

static Slip suspect(const char *cause, char *intended)
{
    return certain_if(false, cause, intended);
}

static char *replaced(const char *text, const char *const *olds, const char *new)
{
    GString *result = g_string_new(text);
    for (; *olds; olds++)
        g_string_replace(result, *olds, new, 0);
    return g_string_free(result, false);
}

static Slip trailing_comment(WrittenPattern written)
{
    const char *text = written.text;
    for (const char *at = text; *at; at++) {
        bool follows_blank = at > text && (at[-1] == ' ' || at[-1] == '\t');
        /* A lambda is spelt {lambda(int)#1}. */
        bool is_hash = *at == '#' && (at == text || follows_blank || !g_ascii_isdigit(at[1]));
        if (!is_hash && !(follows_blank && g_str_has_prefix(at, "// ")))
            continue;
        Slip slip = certain_if(follows_blank,
                               "there are no trailing comments: this one is part of the pattern",
                               g_strchomp(g_strndup(text, (size_t)(at - text))));
        const char *comment = written.pattern + (at - text);
        slip.comment = is_hash ? g_strdup(comment) : g_strconcat("#", comment + 2, NULL);
        if (!*slip.intended)
            g_clear_pointer(&slip.intended, g_free); /* it would match everything */
        return slip;
    }
    return no_slip;
}

static Slip leading_blank(WrittenPattern written)
{
    size_t blanks = strspn(written.text, " \t");
    if (blanks == 0)
        return no_slip;
    /* A demangled name has a space after its return type, and between its parameters. */
    bool may_match = !written.is_glob && (written.sees & (SEES_FUNCTION | SEES_ODR_NAME)) &&
                     blanks == 1 && *written.text == ' ' && written.text[1] != '^';
    return certain_if(!may_match, "the space after the colon is part of the pattern",
                      g_strdup(written.pattern + blanks));
}

static Slip invisible_character(WrittenPattern written)
{
    static const char *const invisible[] = {"\xc2\xa0",     "\xe2\x80\x8b", "\xe2\x80\xaf",
                                            "\xef\xbb\xbf", "\xe3\x80\x80", "\xc2\xad",
                                            "\x1a",         "\f",           NULL};
    for (const char *const *bytes = invisible; *bytes; bytes++)
        if (strstr(written.text, *bytes))
            return certain("the pattern holds a no-break space or an invisible character",
                           g_strstrip(replaced(written.pattern, invisible, "")));
    return no_slip;
}

static Slip quotes(WrittenPattern written)
{
    static const char *const pairs[][2] = {
        {"\"", "\""}, {"'", "'"}, {"\xe2\x80\x9c", "\xe2\x80\x9d"}};
    size_t length = strlen(written.pattern);
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        size_t size = strlen(pairs[i][0]);
        if (length > 2 * size && g_str_has_prefix(written.text, pairs[i][0]) &&
            g_str_has_suffix(written.pattern, pairs[i][1]))
            return certain_if(!strstr(written.text, "lambda") && !strstr(written.text, "unnamed"),
                              "the quotes are part of the pattern",
                              g_strndup(written.pattern + size, length - 2 * size));
    }
    return no_slip;
}

static Slip matches_nothing(WrittenPattern written)
{
    bool ends_at_once = strchr(written.pattern, '$') && !written.text[*written.text == '^'];
    bool is_empty = written.is_glob ? !*written.text : ends_at_once;
    return is_empty ? certain("no name is empty", NULL) : no_slip;
}

static Slip early_dollar(WrittenPattern written)
{
    const char *rest = written.pattern + strlen(written.text);
    if (*rest != '$' || !rest[1] || g_ascii_isspace(rest[1]) || rest[1] == '#')
        return no_slip;
    char *intended = g_strdelimit(g_strdup(written.pattern), "$", '*');
    return certain_if(g_str_has_suffix(written.text, "::"),
                      "the first '$' ends the pattern, and the name must end there too", intended);
}

static Slip regular_expression(WrittenPattern written)
{
    const char *text = written.text;
    static const char *const wildcards[] = {".*", ".+", NULL}, *const escapes[] = {"\\", NULL};
    /* In a glob `f.*` is the usual way to name the clones of f, and `libx.so.*` its versions. */
    bool is_usual = g_str_has_suffix(text, ".*") && (written.is_glob || strstr(text, ".so"));
    if (strchr(text, '\\'))
        return suspect("a backslash is no escape, only a backslash",
                       replaced(written.pattern, escapes, ""));
    const char *any = strstr(text, ".*");
    bool is_version = strstr(text, ".so") || g_str_has_suffix(text, "dylib") ||
                      (any && any > text && g_ascii_isdigit(any[-1]));
    if ((any && !is_usual && !is_version) || strstr(text, ".+"))
        return suspect("this is no regular expression: a dot matches only a dot",
                       replaced(written.pattern, wildcards, "*"));
    if (!written.is_glob && strchr(text, '?'))
        return suspect("a '?' matches only a '?'",
                       g_strdelimit(g_strdup(written.pattern), "?", '*'));

    const char *open = strchr(text, '['), *close = open ? strchr(open, ']') : NULL;
    if (close && close - open > 3 && open[2] == '-')
        return suspect("brackets match only brackets",
                       g_strdup_printf("%.*s%s%s", (int)(open - text), text,
                                       written.is_glob ? "?" : "*",
                                       written.pattern + (close - text) + 1));
    if (written.is_glob && (*text == '^' || g_str_has_suffix(text, "$")))
        return suspect("Valgrind has no '^' or '$': a pattern always matches the whole name",
                       g_strndup(text + (*text == '^'), strcspn(text, "$") - (*text == '^')));
    return no_slip;
}

static Slip line_number(WrittenPattern written)
{
    const char *text = written.text;
    const char *colon = strchr(text, ':');
    if (!(written.sees & SEES_SOURCE) || !colon || !g_ascii_isdigit(colon[1]) ||
        colon[strspn(colon, ":0123456789")] || !memchr(text, '.', (size_t)(colon - text)))
        return no_slip;
    return certain("a pattern is compared with the name of a file, never with its line",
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

static Slip unmangled(WrittenPattern written)
{
    const char *text = written.text;
    const char *scope = strstr(text, "::");
    if ((written.sees & SEES_TYPE_NAME) && scope)
        return certain("vptr_check is compared with a mangled type name, which never holds '::'",
                       mangled_scopes(text));
    if ((written.sees & SEES_TYPE_NAME) && g_str_has_prefix(text + (*text == '^'), "_ZTS"))
        return certain("the type's name is its symbol without the _ZTS",
                       replaced(written.pattern, (const char *const[]){"_ZTS", NULL}, ""));
    /* An Objective-C method, -[Pool grow::], is not mangled. */
    if (written.is_glob && (written.sees & (SEES_FUNCTION | SEES_GLOBAL)) && scope &&
        !strpbrk(text, " ]")) {
        g_autofree char *scopes = mangled_scopes(text);
        return certain("clang compares an ignore list with mangled names, which never hold '::'",
                       scopes ? g_strconcat("*", scopes, "*", NULL) : NULL);
    }
    /* The name of an inlined function can hold a scope, but only in its template arguments. */
    if ((written.sees & SEES_FUN) && scope && text + strcspn(text, "<*? ") > scope)
        return certain("Valgrind compares fun: with mangled names", NULL);
    return no_slip;
}

static Slip relative_object(WrittenPattern written)
{
    if (!(written.sees & SEES_OBJ) || strchr("/*?", *written.text))
        return no_slip;
    const char *rest = written.text + strspn(written.text, "./~");
    return certain("obj: is compared with the whole of an absolute path",
                   g_strconcat("*/", rest, g_str_has_suffix(rest, ".so") ? "*" : "", NULL));
}

Slip slip_find(const Frame *frame, unsigned sees)
{
    static Slip (*const tests[])(WrittenPattern) = {
        trailing_comment, leading_blank, invisible_character, quotes,          matches_nothing,
        early_dollar,     line_number,   unmangled,           relative_object, regular_expression,
    };
    bool is_glob = frame->syntax == PATTERN_GLOB;
    g_autofree char *text = g_strndup(frame->pattern, strcspn(frame->pattern, is_glob ? "" : "$"));
    Slip slip = no_slip;
    for (size_t i = 0; sees && !frame->is_widened && !slip.cause && i < G_N_ELEMENTS(tests); i++)
        slip = tests[i]((WrittenPattern){frame->pattern, text, is_glob, sees});
    return slip;
}

void slip_clear(Slip *slip)
{
    g_free(slip->intended);
    g_free(slip->comment);
}
