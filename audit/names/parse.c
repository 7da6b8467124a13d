/* Reads a name as a demangler or a symbolizer shows it, and takes a symbol there. */
#include "audit/names.h"

#include "scan.h"
#include "symtab/demangle.h"

#define ANONYMOUS "(anonymous namespace)"

/* ---- What follows a name ---- */

const char *name_clone_suffix(const char *name)
{
    static const char kinds[] =
        "part isra constprop lto_priv cold llvm localalias __uniq specialized";
    for (const char *dot = name; (dot = strchr(dot, '.')); dot++)
        if (dot > name && word_is_among((Word){dot + 1, strcspn(dot + 1, ".*?])$")}, kinds))
            return dot;
    return NULL;
}

static bool is_rust_hash(const char *at)
{
    enum {
        DIGITS = 16
    };
    return *at == 'h' && strspn(at + 1, "0123456789abcdef") == DIGITS;
}

const char *name_rust_hash(const char *name)
{
    for (const char *mark = name; (mark = strchr(mark, 'h')); mark++)
        if (mark >= name + 2 &&
            (strncmp(mark - 2, "17", 2) == 0 || strncmp(mark - 2, "::", 2) == 0) &&
            is_rust_hash(mark))
            return mark + 1;
    return NULL;
}

size_t symbol_base_length(const char *symbol)
{
    const char *clone = name_clone_suffix(symbol);
    return clone ? (size_t)(clone - symbol) : strcspn(symbol, "@");
}

bool symbols_share_base(const char *a, const char *b)
{
    size_t length = symbol_base_length(a);
    return length == symbol_base_length(b) && strncmp(a, b, length) == 0;
}

/* ---- Names as they are shown ---- */

/* Just past the bracket that closes the one at `at`; or the end of the text. */
static const char *skip_brackets(const char *at, char close)
{
    char open = *at++;
    for (unsigned depth = 1; *at && depth > 0; at++)
        depth += (*at == open) - (*at == close && !(close == '>' && at[-1] == '-'));
    return at;
}

/* Rust's legacy mangling writes the type of an impl with '$' and "..". */
static const char *skip_word(const char *at)
{
    for (;; at++) {
        if (at[0] == '.' && at[1] == '.')
            at++;
        else if (!c_is_word_byte(*at) && !(*at & 0x80) && !(*at && strchr("$*?", *at)))
            return at;
    }
}

static NamePart read_part(const char **cursor)
{
    const char *at = *cursor, *end = NULL;
    PartKind kind = PART_WORD;
    at += at[0] == '*' && at[1] && strchr("(<~", at[1]);
    if (g_str_has_prefix(at, ANONYMOUS)) {
        kind = PART_ANONYMOUS;
        end = at + strlen(ANONYMOUS);
    } else if (word_is(c_word_at(at + (*at == '*')), "operator")) {
        kind = PART_OPERATOR;
        end = word_end(c_word_at(at + (*at == '*')));
        end = strchrnul(end + (*end == '('), '(');
    } else if (*at == '{' || *at == '\'') {
        kind = PART_UNNAMED;
        end = at + 1 + strcspn(at + 1, "(}'");
        end += strspn(end, "}'");
    } else {
        kind = *at == '~' ? PART_DESTRUCTOR : PART_WORD;
        at += *at == '~';
        end = skip_word(at);
    }
    NamePart part = {kind, .word = span(at, end)};
    for (at = end; g_str_has_prefix(end, "[abi:");)
        end = skip_brackets(end, ']');
    part.abi_tag = span(at, end);
    /* Rust puts "::" before the arguments of a function. */
    const char *open = g_str_has_prefix(end, "::<") ? end + strlen("::") : end;
    *cursor = *open == '<' ? skip_brackets(open, '>') : end;
    part.arguments = span(end, *cursor);
    return part;
}

/* What stands before a space is a return type, or words such as "thunk to". Else NULL. */
static const char *past_prefix(const char *at)
{
    const char *next = at + strspn(at, " &*-");
    bool is_parted = memchr(at, ' ', (size_t)(next - at)) || g_str_has_prefix(at, "-virtual");
    return is_parted && (c_is_word_byte(*next) || g_str_has_prefix(next, ANONYMOUS)) ? next : NULL;
}

void name_scan_shown(const char *text, ParsedName *name)
{
    begin_scan(name);
    const char *at = text;
    while (!name->is_closed && name->count < MOST_NAME_PARTS) {
        NamePart part = read_part(&at);
        if (name->count > 0 && is_rust_hash(part.word.start))
            name->hash = part.word;
        else
            add_part(name, part);
        const char *next = past_prefix(at);
        if (next) {
            name->count = 0;
            name->prefix = span(text, at = next);
        } else if (g_str_has_prefix(at, "::")) {
            at += strlen("::");
        } else {
            name->is_closed = true;
        }
    }
    for (unsigned i = 0; i < name->count; i++) {
        name->is_internal |= name->parts[i].kind == PART_ANONYMOUS;
        name->is_template |= name->parts[i].arguments.length > 0;
    }
    name->is_standard = name->count > 1 && word_is(name->parts[0].word, "std");
    name->rest = *at == '(' ? skip_brackets(at, ')') : at;
    /* As in " const &". */
    while (*at == '(' && (g_ascii_islower(*name->rest) || *name->rest == ' ' || *name->rest == '&'))
        name->rest++;
    name->parameters = span(at, name->rest);
}

/* ---- The whole of a symbol ---- */

static bool append(char text[static LONGEST_STEM + 1], Word word)
{
    size_t used = strlen(text);
    if (used + word.length > LONGEST_STEM)
        return false;
    *(char *)mempcpy(text + used, word.start, word.length) = '\0';
    return true;
}

static bool append_part(char text[static LONGEST_STEM + 1], const NamePart *part, bool is_last)
{
    if (part->kind == PART_ANONYMOUS)
        return append(text, (Word){"*", *text != '\0'});
    Word opening = part->arguments;
    opening.length = opening.length ? strcspn(opening.start, "<") + 1 : 0;
    return append(text, (Word){"~", part->kind == PART_DESTRUCTOR}) && append(text, part->word) &&
           append(text, (Word){"*", part->abi_tag.length > 0}) && append(text, opening) &&
           append(text, (Word){"*", opening.length > 0}) &&
           append(text, (Word){"::", is_last ? 0 : 2});
}

static void spell_out(ParsedName *name)
{
    const NamePart *last = &name->parts[name->count - 1];
    for (const NamePart *part = name->parts; part <= last; part++)
        if (!append_part(name->qualified, part, part == last))
            return;
    if (last->kind == PART_UNNAMED)
        append(name->word, c_word_at(last->word.start + strspn(last->word.start, "{'")));
    else if (last->kind == PART_WORD || last->kind == PART_DESTRUCTOR)
        append(name->word, last->word);
    name->is_operator = last->kind == PART_OPERATOR && name->count > 1 && name->parameters.length;
    name->is_special =
        last->kind == PART_DESTRUCTOR || (name->count > 1 && word_is(last[-1].word, name->word));
}

ParsedName name_parse(const char *text)
{
    const char *end = text + symbol_base_length(text), *version = strchrnul(text, '@');
    g_autoptr(GString) shown = g_string_new_len(text, MIN(end, version) - text);
    /* gcc shows a clone as "f() [clone .cold]", and LLVM as "f() (.cold)". */
    if (*end == '.' &&
        (g_str_has_suffix(shown->str, " [clone ") || g_str_has_suffix(shown->str, " (")))
        g_string_truncate(
            shown, (size_t)(g_strrstr_len(shown->str, (gssize)shown->len - 1, " ") - shown->str));
    Word base = {text, shown->len};
    bool is_mangled = name_is_mangled(text), is_readable = !is_mangled;
    if (is_mangled && !strpbrk(shown->str, "*?")) {
        g_autofree char *symbol = g_strdup(shown->str);
        is_readable = symbol[1] == 'R' ? demangle_rust_v0(symbol, shown)
                                       : demangle(symbol, shown) >= DEMANGLE_PLAIN;
    }
    ParsedName name;
    if (is_readable) {
        name_scan_shown(shown->str, &name);
        name.shown = g_string_free(g_steal_pointer(&shown), false);
    } else {
        name_scan_mangled(text, &name);
    }
    name.is_mangled = is_mangled;
    name.base = base;
    name.clone = span(end, *end == '.' ? end + strcspn(end, "@") : end);
    name.clone.length -= name.clone.length > 0 && strchr("])", word_end(name.clone)[-1]);
    name.version = (Word){version, strlen(version)};
    if (is_readable && name.is_closed)
        spell_out(&name);
    return name;
}

void name_clear(ParsedName *name)
{
    g_clear_pointer(&name->shown, g_free);
}

/* ---- Fortran ---- */

/* _QMmeshPrefine, where an S or an F brings in a submodule or a host procedure. */
static bool split_flang(const char *at, FortranName *name)
{
    while (*at && strchr("MSFPE", *at)) {
        Word piece = {at + 1, strcspn(at + 1, G_CSET_A_2_Z)};
        if (*at == 'P' || *at == 'E') {
            name->procedure = piece;
            return piece.length > 0 && !*word_end(piece);
        }
        name->module = *at == 'M' ? piece : name->module;
        name->is_exact &= *at != 'F';
        at = word_end(piece);
    }
    return false;
}

bool name_split_fortran(const char *text, FortranName *name)
{
    const char *start = text + (*text == '*'), *end = text + strlen(text);
    const char *gnu = strstr(text, "_MOD_"), *intel = *text ? strstr(text + 1, "_mp_") : NULL;
    *name = (FortranName){{text}, .is_exact = true};
    if (gnu) {
        name->is_exact = g_str_has_prefix(start, "__") && gnu >= start + strlen("__");
        name->module = span(name->is_exact ? start + strlen("__") : text, gnu);
        name->procedure = span(gnu + strlen("_MOD_"), end);
        return true;
    }
    if (g_str_has_prefix(start, "_Q"))
        return split_flang(start + strlen("_Q"), name);
    if (!intel)
        return false;
    const char *procedure = intel + strlen("_mp_"), *last = end - (end[-1] == '*') - 1;
    name->is_exact = last > procedure && *last == '_';
    name->module = span(text, intel);
    name->procedure = span(procedure, name->is_exact ? last : end);
    return name->procedure.length > 0;
}
