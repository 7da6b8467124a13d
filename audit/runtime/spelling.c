/*
 * A sanitizer sees a function as its symbolizer spells it. libiberty gives gcc's spelling, and
 * LLVM's are derived from that. Where they cannot be, only the pattern's words are compared.
 */
#include "audit/runtime.h"

#include "audit/names.h"
#include "audit/words.h"

#include <stdlib.h>
#include <string.h>

/* What demanglers write that is not in the mangled name, for C++ and then for Rust. */
static const char invented_words[] =
    "const volatile restrict std allocator basic_string char_traits basic_istream basic_ostream "
    "basic_iostream unsigned signed void bool long short wchar_t double __int __float _Float "
    "bfloat decimal half _Complex complex _Imaginary imaginary __vector pixel auto decltype "
    "nullptr_t true false clone anonymous namespace lambda unnamed operator new delete co_await "
    "abi "
    "thunk virtual non covariant return for transaction_safe parm noexcept throw default arg "
    "sizeof "
    "alignof typeid static_cast dynamic_cast const_cast reinterpret_cast module initializer "
    "initialization routine typename template class struct union enum this TLS wrapper function "
    "thread local requires fp ull TT N vtable VTT construction typeinfo guard variable reference "
    "temporary hidden alias parameter object global constructors destructors keyed java Class "
    "resource literal friend enable_if invocation block byte boolean _BitInt "
    "closure shim fn as dyn mut usize isize unsafe extern";

/* Digits are invented too, so a word is real if any run of its letters is. */
static bool is_from_source(const char *word, size_t length)
{
    /* Rust writes a word that is not ASCII in Punycode. */
    for (size_t i = 0; i < length; i++)
        if (word[i] & 0x80)
            return false;
    for (size_t start = 0, end = 0; start < length; start = end + 1) {
        for (end = start; end < length && !g_ascii_isdigit(word[end]);)
            end++;
        if (!memmem(invented_words, sizeof invented_words - 1, word + start, end - start))
            return true;
    }
    return false;
}

char **spelling_tokens(Pattern pattern)
{
    GPtrArray *tokens = g_ptr_array_new();
    const char *end = pattern.text + strcspn(pattern.text, "$");
    for (const char *word = pattern.text; word < end;) {
        size_t length = 0;
        while (c_is_name_byte(word[length]))
            length++;
        if (is_from_source(word, length))
            g_ptr_array_add(tokens, g_strndup(word, length));
        word += length + 1;
    }
    g_ptr_array_add(tokens, NULL);
    return (char **)g_ptr_array_free(tokens, false);
}

static bool skip_prefix(const char **text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (strncmp(*text, prefix, length) != 0)
        return false;
    *text += length;
    return true;
}

/* The "#N}" that closes the brace before `text`. */
static const char *closing_number(const char *text)
{
    for (unsigned depth = 0; *text; text++) {
        if (*text == '#' && depth == 0)
            return text;
        depth += (*text == '{') - (*text == '}' && depth > 0);
    }
    return NULL;
}

/* gcc counts lambdas and unnamed types from 1. LLVM leaves the first bare, and goes on from 0. */
static void append_closure(GString *out, const char *kind, const char *text)
{
    const char *number = closing_number(text);
    unsigned long count = number ? strtoul(number + 1, NULL, 10) : 1;
    g_string_append_printf(out, "'%s", kind);
    if (count > 1)
        g_string_append_printf(out, "%lu", count - 2);
    g_string_append_c(out, '\'');
}

static bool ends_in_operator(const GString *text)
{
    return g_str_has_suffix(text->str, "operator>") || g_str_has_suffix(text->str, "operator->");
}

static void respell_for_llvm(const char *gnu, bool parts_angles, GString *out)
{
    static const char *const phrases[][2] = {
        {"decltype(nullptr)", "std::nullptr_t"},
        {"operator<< <", "operator<<<"},
        {"operator< <", "operator<<"},
        {"TLS init function for", "thread-local initialization routine for"},
        {"TLS wrapper function for", "thread-local wrapper routine for"},
        {"] [clone ", ""},
    };
    bool in_clone = false;
    g_string_truncate(out, 0);
    for (const char *at = gnu; *at;) {
        size_t plain = strcspn(at, "doT]{#> ");
        g_string_append_len(out, at, (gssize)plain);
        at += plain;
        size_t phrase = 0;
        while (phrase < G_N_ELEMENTS(phrases) &&
               (*at != *phrases[phrase][0] || (*at == ']' && !in_clone) ||
                !skip_prefix(&at, phrases[phrase][0])))
            phrase++;
        bool follows_angle = out->len > 0 && out->str[out->len - 1] == '>';

        if (phrase < G_N_ELEMENTS(phrases)) {
            g_string_append(out, phrases[phrase][1]);
        } else if (skip_prefix(&at, "{lambda")) {
            append_closure(out, "lambda", at);
        } else if (skip_prefix(&at, "{unnamed type")) {
            append_closure(out, "unnamed", at);
        } else if (*at == '#') {
            at += strspn(at, "#0123456789");
            at += *at == '}';
        } else if (skip_prefix(&at, " [clone ")) {
            in_clone = true;
            g_string_append(out, " (");
        } else if (in_clone && skip_prefix(&at, "]")) {
            g_string_append_c(out, ')');
        } else if (follows_angle && !ends_in_operator(out) &&
                   (skip_prefix(&at, " >") || skip_prefix(&at, ">"))) {
            g_string_append(out, parts_angles ? " >" : ">");
        } else if (*at) {
            g_string_append_c(out, *at++);
        }
    }
}

void spellings_set(Spellings *spellings, const char *symbol)
{
    spellings->raw = symbol;
    spellings->is_spelt = spellings->is_respelt = false;
}

void spellings_clear(Spellings *spellings)
{
    if (!spellings->gnu)
        return;
    g_string_free(spellings->gnu, true);
    g_string_free(spellings->llvm_14, true);
    g_string_free(spellings->llvm_19, true);
}

static bool holds_any(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts != NULL;
}

/* Differences that show in the text, although the tree holds nothing rare. */
static Demangled difference_in_text(const char *mangled, const char *gnu)
{
    /* An inherited constructor, a function as an argument, and an old form of expression. */
    static const char *const partial[] = {"CI1", "CI2", "XadL_Z", "Xsr", NULL};
    static const char *const exotic[] = {"auto:", "{unnamed", ", ,",     "<, ", "(, ",
                                         "]::",   "(*(",      "( const", NULL};
    if (holds_any(mangled, partial))
        return DEMANGLE_PARTIAL;
    /* LLVM writes `const` twice for a const parameter whose type is const already. */
    bool doubles_const =
        strstr(mangled, "KT") && (strstr(gnu, " const,") || strstr(gnu, " const>"));
    return doubles_const || holds_any(gnu, exotic) ? DEMANGLE_EXOTIC : DEMANGLE_PLAIN;
}

static void spell(Spellings *spellings)
{
    if (spellings->is_spelt)
        return;
    if (!spellings->gnu) {
        spellings->gnu = g_string_new(NULL);
        spellings->llvm_14 = g_string_new(NULL);
        spellings->llvm_19 = g_string_new(NULL);
    }
    const char *version = strchr(spellings->raw, '@');
    g_autofree char *bare =
        version ? g_strndup(spellings->raw, (size_t)(version - spellings->raw)) : NULL;
    spellings->is_spelt = true;
    spellings->how = demangle(bare ?: spellings->raw, spellings->gnu);
    if (spellings->how == DEMANGLE_FAILED)
        return;
    g_string_append(spellings->gnu, version ?: "");
    Demangled by_text = difference_in_text(spellings->raw, spellings->gnu->str);
    spellings->how = MAX(spellings->how, by_text);
}

/* Every demangler writes a plain qualified name alike. */
static bool is_plain_name(const char *pattern)
{
    for (; *pattern && *pattern != '$'; pattern++)
        if (!c_is_name_byte(*pattern) && !strchr(":~^*", *pattern))
            return false;
    return true;
}

/* A word before "::" ends a name. A lower-case letter can follow that only as an operator's code.
 */
static bool holds_token(const char *mangled, const char *token, const char *pattern)
{
    size_t length = strlen(token);
    /* In Rust's v0 names any letter may follow. */
    bool ends_name = mangled[1] == 'Z' && g_str_has_prefix(strstr(pattern, token) + length, "::");
    for (const char *at = mangled; (at = strstr(at, token)); at++)
        if (!ends_name || !g_ascii_islower(at[length]) ||
            (at > mangled && g_ascii_isdigit(at[-1]) && at[-1] - '0' == (int)(length % 10)))
            return true;
    return false;
}

static bool may_match_unknown_spelling(const Spellings *spellings, Pattern pattern)
{
    g_auto(GStrv) tokens = spelling_tokens(pattern);
    if (spellings->how == DEMANGLE_EXOTIC && is_plain_name(pattern.text) && tokens[0] &&
        !strchr(spellings->gnu->str, '{'))
        return false;
    /* A path or a file's name is no function, however it is spelt. */
    if (strstr(pattern.text, ".so") || (strchr(pattern.text, '/') && !strchr(pattern.text, ' ')))
        return false;
    if (name_is_source_file(pattern.text) && !strchr(pattern.text, '*'))
        return false;
    for (char **token = tokens; *token; token++)
        if (!holds_token(spellings->raw, *token, pattern.text))
            return false;
    return true;
}

/* The compiler knows a name before a clone's suffix or a version is put after it. */
static bool compiler_would_match(Pattern pattern, const char *symbol)
{
    g_autofree char *bare = g_strndup(symbol, strcspn(symbol, ".@"));
    return pattern_matches(pattern, bare, NULL) || pattern_matches(pattern, symbol, NULL);
}

unsigned spellings_match(Spellings *spellings, Pattern pattern, const char **shown)
{
    *shown = spellings->raw;
    if (pattern.syntax == PATTERN_GLOB)
        return compiler_would_match(pattern, spellings->raw) ? SHOWN_ALWAYS : 0;
    bool matches_raw = pattern_matches(pattern, spellings->raw, NULL);
    if (!name_is_mangled(spellings->raw))
        return matches_raw ? SHOWN_ALWAYS | SHOWN_ADDR2LINE : 0;
    spell(spellings);
    if (spellings->how == DEMANGLE_FAILED)
        return (matches_raw ? SHOWN_LIBBACKTRACE | SHOWN_ADDR2LINE | SHOWN_BY_OPTION : 0) |
               (may_match_unknown_spelling(spellings, pattern) ? SHOWN_PERHAPS : 0);

    /* Where the spellings differ only in spaces between brackets, a plain name cannot tell. */
    bool is_alike = is_plain_name(pattern.text) && !strchr(pattern.text, '$') &&
                    !strpbrk(spellings->gnu->str, "{[") &&
                    !strstr(spellings->gnu->str, "nullptr") &&
                    !g_str_has_prefix(spellings->gnu->str, "TLS ");
    if (!is_alike && !spellings->is_respelt) {
        respell_for_llvm(spellings->gnu->str, true, spellings->llvm_14);
        respell_for_llvm(spellings->gnu->str, false, spellings->llvm_19);
        spellings->is_respelt = true;
    }
    const struct {
        const char *text;
        unsigned shown;
    } forms[] = {{(is_alike ? spellings->gnu : spellings->llvm_19)->str, SHOWN_LLVM_19},
                 {(is_alike ? spellings->gnu : spellings->llvm_14)->str, SHOWN_LLVM_14},
                 {spellings->gnu->str, SHOWN_LIBBACKTRACE | SHOWN_ADDR2LINE}};
    unsigned by = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (pattern_matches(pattern, forms[i].text, NULL)) {
            by |= forms[i].shown;
            *shown = forms[i].text;
        }
    }
    if (!by && !matches_raw && spellings->how >= DEMANGLE_EXOTIC &&
        may_match_unknown_spelling(spellings, pattern)) {
        *shown = spellings->gnu->str;
        return SHOWN_PERHAPS;
    }
    return by | (matches_raw ? SHOWN_BY_OPTION : 0);
}

char *spelling_portable(const char *pattern)
{
    static const char *const rewrites[][2] = {
        {"(?<!operator)> ?(?=>)", ">*"},
        {"\\{lambda(\\([^{}]*\\))#\\d+\\}|'lambda\\d*'(\\([^()]*\\))", "*lambda*\\1\\2*"},
        {"\\{lambda|'lambda\\d*'?", "*lambda*"},
        {"\\{unnamed type#\\d+\\}|'unnamed\\d*'", "*unnamed*"},
        {"decltype\\(nullptr\\)|std::nullptr_t", "*nullptr*"},
        {" \\[clone .*| \\(\\.[a-z].*", ""},
        {"operator<< ?<", "operator<<*<"},
        {"\\*\\*+(?=lambda)", "*"},
    };
    if (!strpbrk(pattern, "<>{'[("))
        return NULL;
    char *portable = g_strdup(pattern);
    for (size_t i = 0; i < G_N_ELEMENTS(rewrites); i++) {
        g_autofree char *before = portable;
        portable = g_regex_replace(regex_of(rewrites[i][0]), before, -1, 0, rewrites[i][1], 0, NULL)
                       ?: g_strdup(before);
    }
    if (strcmp(portable, pattern) == 0)
        g_clear_pointer(&portable, g_free);
    return portable;
}
