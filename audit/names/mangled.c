/* Reads a mangled name as far as that can be done without a demangler, which takes no wildcards. */
#include "audit/names.h"

#include "scan.h"

#define DIGITS "0123456789"

/* <length><name>, which a wildcard or the end of the text may cut short. */
static NamePart read_identifier(const char **cursor, bool is_rust_v0)
{
    const char *at = *cursor;
    size_t length = 0, whole = 0;
    for (; g_ascii_isdigit(*at); at++)
        length = MIN(length, G_MAXUINT16) * 10 + (size_t)(*at - '0');
    at += is_rust_v0 && *at == '_';
    while (whole < length && at[whole] && at[whole] != '*')
        whole++;
    *cursor = at + whole;
    return (NamePart){PART_WORD, .is_cut = whole < length,
                      .word = {at, whole + (whole < length && at[whole])}};
}

/* ---- C++, and Rust's legacy mangling, which borrows from it ---- */

static const char *read_component(ParsedName *name, const char *at)
{
    bool may_be_hash = at[0] == '1' && at[1] == '7' && at[2] == 'h';
    NamePart part = read_identifier(&at, false);
    if (may_be_hash && part.word.start + 1 + strspn(part.word.start + 1, DIGITS "abcdef?") >= at) {
        name->hash = part.word;
        return at;
    }
    if (*part.word.start == '_' && g_str_has_prefix(part.word.start, "_GLOBAL__N")) {
        part.kind = PART_ANONYMOUS;
        name->is_internal = true;
    }
    while (*at == 'B' && g_ascii_isdigit(at[1])) {
        at++;
        part.abi_tag = read_identifier(&at, false).word;
    }
    add_part(name, part);
    return at;
}

/* Letters after a wildcard, whose length is lost. */
static const char *read_fragment(ParsedName *name, const char *at)
{
    Word piece = c_word_at(at);
    /* At the end of the pattern, an E closes the name, and the parameters follow. */
    const char *closing = *word_end(piece) ? NULL : memrchr(at + 1, 'E', piece.length - 1);
    add_part(name, (NamePart){PART_FRAGMENT, .word = span(at, closing ?: word_end(piece))});
    return word_end(piece);
}

/* Past the letters that open a nested name or qualify it, and the standard library's St. */
static const char *skip_marks(ParsedName *name, const char *at)
{
    for (;; at++) {
        name->is_internal |= *at == 'L';
        name->is_standard |= *at == 'S' && name->count == 0;
        if (at[0] == 'S' && at[1] == 't')
            at++;
        else if (*at < 'K' || *at > 'V' || !strchr("NKVROL", *at))
            return at;
    }
}

static const char *read_nested(ParsedName *name, const char *at)
{
    while (name->count + 1 < MOST_NAME_PARTS) {
        at = skip_marks(name, at);
        bool follows_wildcard = *at == '*' || *at == '?';
        if (follows_wildcard) {
            add_part(name, (NamePart){PART_WILDCARD, .word = {at, strspn(at, "*?")}});
            at += strspn(at, "*?");
            at += g_ascii_isdigit(at[strspn(at, "NKVROLSt")]) ? strspn(at, "NKVROLSt") : 0;
        }
        if (g_ascii_isdigit(*at)) {
            at = read_component(name, at);
        } else if (follows_wildcard && *at != 'E' && c_is_word_byte(*at)) {
            at = read_fragment(name, at);
        } else {
            name->is_closed = *at == 'E' && !follows_wildcard;
            if (name->count > 0 && g_ascii_isalpha(*at) && !strchr("EIB", *at) &&
                g_ascii_isalnum(at[1]))
                add_part(name, (NamePart){PART_CODE, .word = {at, g_ascii_isupper(*at) ? 1 : 2}});
            break;
        }
    }
    return at;
}

static void read_itanium(ParsedName *name, const char *text)
{
    const char *start = text + (text[0] == '_' && text[1] == 'Z' ? strlen("_Z") : 0), *at = start;
    name->is_internal = *start == 'L';
    name->is_standard = *start == 'S';
    /* A thunk has its offsets before the name. */
    bool is_thunk = start[0] == 'T' && (start[1] == 'h' || start[1] == 'v');
    while (*at && *at != 'N' && *at != '*' && (is_thunk || !g_ascii_isdigit(*at)))
        at++;
    name->prefix = span(start + name->is_internal, at);
    at = g_ascii_isdigit(*at) ? read_component(name, at) : read_nested(name, at);
    name->is_template = *at == 'I';
    name->rest = at;
}

/* ---- Rust's v0 mangling ---- */

static const char *skip_disambiguator(const char *at)
{
    if (*at != 's')
        return at;
    while (g_ascii_isalnum(*at) || *at == '*' || *at == '?')
        at++;
    return at + (*at == '_');
}

/* A path from its crate down. One that begins in an impl takes a demangler. */
static void read_rust_v0(ParsedName *name, const char *at)
{
    unsigned depth = 1;
    for (; *at == 'I' || (*at == 'N' && g_ascii_isalpha(at[1])); at += *at == 'I' ? 1 : 2) {
        name->is_template |= *at == 'I';
        depth += *at == 'N';
        /* A closure or a shim, which is not the function that it is named after. */
        if (*at == 'N' && g_ascii_isupper(at[1]))
            name->prefix = (Word){at, 2};
    }
    if (*at == 'C') {
        at = skip_disambiguator(at + 1);
        for (; name->count < MIN(depth, MOST_NAME_PARTS - 1) && *at >= '1' && *at <= '9';
             at = name->count < depth ? skip_disambiguator(at) : at)
            add_part(name, read_identifier(&at, true));
        name->is_closed = name->count == depth;
        if (!name->is_closed && name->count > 0 && *at == '*')
            add_part(name, (NamePart){PART_WILDCARD, .word = {at, 1}});
    }
    name->rest = at;
}

void name_scan_mangled(const char *text, ParsedName *name)
{
    begin_scan(name);
    name->is_mangled = true;
    const char *start = text;
    while (*start == '*')
        start++;
    if (start[0] == '_' && start[1] == 'R')
        read_rust_v0(name, start + strlen("_R"));
    else if (start > text && g_ascii_isdigit(*start))
        name->rest = read_nested(name, start);
    else
        read_itanium(name, start);
}
