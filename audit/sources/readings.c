#include "readings.h"

#include "audit/c_text.h"
#include "audit/names.h"
#include "audit/words.h"
#include "symtab/demangle.h"

#include <stdlib.h>

#define DIGITS "0123456789"

enum {
    LONGEST_PATTERN = 4096 /* four times the longest mangled name seen in real libraries */
};

char *glob_literal(const char *glob)
{
    Word longest = {glob};
    for (const char *at = glob; *at; at += strspn(at, "*?")) {
        Word piece = {at, strcspn(at, "*?")};
        longest = piece.length > longest.length ? piece : longest;
        at = word_end(piece);
    }
    return g_strndup(longest.start, longest.length);
}

char *glob_core(const char *glob)
{
    glob += strspn(glob, "*");
    size_t length = strlen(glob);
    while (length > 0 && glob[length - 1] == '*')
        length--;
    return g_strndup(glob, length);
}

static Reading reading_new(void)
{
    return (Reading){g_ptr_array_new_with_free_func(g_free)};
}

static void reading_clear(void *reading)
{
    g_ptr_array_unref(((Reading *)reading)->words);
}

static const char *last_word(const Reading *reading, unsigned back)
{
    const GPtrArray *words = reading->words;
    return words->len > back ? words->pdata[words->len - 1 - back] : "";
}

/* Takes the reading. */
static void add_reading(GArray *readings, Reading reading)
{
    reading.may_be_scope |= g_str_has_suffix(last_word(&reading, 0), "*");
    if (reading.words->len > 0)
        g_array_append_val(readings, reading);
    else
        reading_clear(&reading);
}

/* Wildcards alone say nothing, and are left out. */
static void add_word(Reading *reading, const char *start, size_t length)
{
    if (strspn(start, "*?") < length)
        g_ptr_array_add(reading->words, g_strndup(start, length));
}

static size_t glob_word_length(const char *at)
{
    size_t length = 0;
    while (c_is_word_byte(at[length]) || at[length] == '*' || at[length] == '?')
        length++;
    return length;
}

/* ---- Names as a symbolizer shows them ---- */

static Reading reading_of_shown(const ParsedName *shown)
{
    Reading reading = reading_new();
    for (const NamePart *part = shown->parts; part < shown->parts + shown->count; part++) {
        if (part->kind == PART_ANONYMOUS)
            continue;
        /* The compiler may write destructors and operators itself, so their class stands in. */
        size_t length = part->kind == PART_WORD ? glob_word_length(part->word.start) : 0;
        reading.may_be_scope = strspn(part->word.start, "*?") >= length || !shown->is_closed;
        add_word(&reading, part->word.start, length);
        if (length < part->word.length)
            break;
    }
    g_autofree char *name = glob_core(last_word(&reading, 0));
    g_autofree char *owner = glob_core(last_word(&reading, 1));
    if (*name && strcmp(name, owner) == 0) {
        g_ptr_array_set_size(reading.words, (int)reading.words->len - 1);
        reading.may_be_scope = true;
    }
    return reading;
}

static Reading read_qualified(const char *glob)
{
    ParsedName name;
    name_scan_shown(glob, &name);
    return reading_of_shown(&name);
}

/* The stars of *re2*Prog* may stand for what parts a scope from a name. */
static void add_loose_reading(GArray *readings, const char *glob)
{
    Reading reading = reading_new();
    reading.is_loose = true;
    g_auto(GStrv) pieces = g_strsplit(glob, "*", -1);
    for (char **piece = pieces; *piece; piece++)
        if (**piece)
            g_ptr_array_add(reading.words, g_strconcat("*", *piece, "*", NULL));
    if (reading.words->len < 2)
        g_ptr_array_set_size(reading.words, 0);
    add_reading(readings, reading);
}

/* ---- Mangled names ---- */

/* For what a demangler cannot read, since it has wildcards or is only part of a name. */
static Reading read_mangled(const char *glob)
{
    ParsedName name;
    name_scan_mangled(glob, &name);
    Reading reading = reading_new();
    reading.may_be_scope = !name.is_closed;
    for (const NamePart *part = name.parts; part < name.parts + name.count; part++) {
        Word word = part->word;
        reading.is_loose |= part > name.parts && part[-1].kind == PART_WILDCARD &&
                            part->kind != PART_CODE && reading.words->len > 0;
        if (part->kind == PART_FRAGMENT)
            g_ptr_array_add(reading.words, g_strdup_printf("*%.*s*", (int)word.length, word.start));
        /* Rust writes the type of an impl with $LT$ and its like, which no source holds. */
        else if (part->kind == PART_WORD && glob_word_length(word.start) >= word.length)
            add_word(&reading, word.start, word.length);
    }
    return reading;
}

static bool looks_mangled(const char *glob)
{
    const char *at = glob + strspn(glob, "*");
    /* A vector variant, as _ZGVbN4v_cosf, is named in full where it is written in assembly. */
    if (g_str_has_prefix(at, "_ZGV") && g_ascii_islower(at[strlen("_ZGV")]))
        return false;
    return name_is_mangled(at) || g_ascii_isdigit(at[strspn(at, "ZNK")]);
}

static Reading read_symbol(const char *glob)
{
    g_autofree char *core = glob_core(glob);
    g_auto(ParsedName) name = name_parse(core);
    return name.is_mangled && name.shown ? reading_of_shown(&name) : read_mangled(glob);
}

/* ---- Other languages' spellings ---- */

static char *fetch(const GMatchInfo *match, const char *name)
{
    return g_match_info_fetch_named(match, name) ?: g_strdup("");
}

/* A symbol, as a regular expression that captures its `name` and perhaps its `scope`. */
static const struct {
    const char *form;
    Language language;
    bool is_loose;
} forms[] = {
    /* Fortran outside a module */
    {"^\\*?__(?<name>.*?)_MOD___", LANGUAGE_FORTRAN}, /* the compiler's, for a type */
    {"^(?<name>[^A-Z]+?)__?\\*?$", LANGUAGE_FORTRAN},
    /* Objective-C, on Apple's runtime and on GNU's */
    {"^\\*?[-+]?\\[(?<scope>[\\w*]+)(?:\\(.*\\))? (?<name>[\\w*]+)", LANGUAGE_CXX, true},
    {"^(?=.*__)\\*?_[ic]_(?<scope>[^_]+)_[^_]*_(?<name>[^_]+)", LANGUAGE_CXX, true},
    /* What CUDA, OpenMP, glibc and GoogleTest put around a name that the sources have */
    {"_ZGV[a-z][MN][^_]+_(?<name>[^_].*)$"},
    {"__device_stub__(?<name>[^Z].*)$"},
    {"__GI_(?<name>.+)$"},
    {"^(?<scope>[^_]+)_(?<name>.+)_Test\\*?$", LANGUAGE_CXX, true},
};

static void add_form(GArray *readings, Word scope, Word name, Language language, bool is_loose)
{
    Reading reading = reading_new();
    reading.language = language;
    reading.is_loose = is_loose;
    reading.may_be_scope = scope.length == 0;
    add_word(&reading, scope.start, scope.length);
    add_word(&reading, name.start, name.length);
    add_reading(readings, reading);
}

static void add_known_forms(GArray *readings, const char *glob)
{
    FortranName fortran;
    if (name_split_fortran(glob, &fortran))
        add_form(readings, fortran.module, fortran.procedure, LANGUAGE_FORTRAN, true);
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(regex_of(forms[i].form), glob, 0, &match))
            continue;
        g_autofree char *scope = fetch(match, "scope"), *name = fetch(match, "name");
        add_form(readings, word_of(scope), word_of(name), forms[i].language, forms[i].is_loose);
    }
}

/* __pyx_pf_3pkg_5Class_2name: the scopes have their lengths, and the name may have a number. */
static void add_cython_readings(GArray *readings, const char *glob)
{
    const char *at = strstr(glob, "__pyx_");
    for (at = at ? strpbrk(at, DIGITS) : NULL; at;) {
        char *name = NULL;
        size_t length = strtoul(at, &name, 10);
        Reading reading = reading_new();
        reading.language = LANGUAGE_CYTHON;
        add_word(&reading, name, strlen(name));
        add_reading(readings, reading);
        at = length > 0 && length < strlen(name) && name[length] == '_' ? name + length + 1 : NULL;
    }
}

/* A sanitizer's pattern is open at each end that has no anchor. */
static char *as_glob(Pattern pattern)
{
    if (pattern.syntax == PATTERN_GLOB)
        return g_strdup(pattern.text);
    const char *body = pattern.text + (*pattern.text == '^');
    size_t length = strcspn(body, "$");
    return g_strdup_printf("%s%.*s%s", body == pattern.text && *body != '*' ? "*" : "", (int)length,
                           body, body[length] || (length && body[length - 1] == '*') ? "" : "*");
}

GArray *pattern_readings(Pattern pattern)
{
    GArray *readings = ARRAY_OF(Reading, reading_clear);
    g_autofree char *glob = as_glob(pattern);
    if (strlen(glob) > LONGEST_PATTERN)
        return readings;
    const char *stub = strstr(glob, "__device_stub__Z");
    const char *symbol = stub ? stub + strlen("__device_stub_") : glob;
    add_reading(readings, looks_mangled(symbol) ? read_symbol(symbol) : read_qualified(symbol));
    if (strchr(glob, '['))
        add_known_forms(readings, glob);
    if (readings->len == 0 || strchr(glob, '['))
        return readings;

    Reading plain = g_array_index(readings, Reading, 0);
    const char *name = last_word(&plain, 0);
    /* The star of ns::*::drain or ns::*drain may stand for any number of scopes. */
    if (plain.words->len > 1 && !looks_mangled(symbol) && text_matches(".\\*::|::\\*\\w", glob)) {
        Reading deeper = read_qualified(symbol);
        deeper.is_loose = true;
        add_reading(readings, deeper);
    }
    add_known_forms(readings, name);
    add_cython_readings(readings, name);
    if (g_str_has_suffix(last_word(&plain, 1), "_Test"))
        add_known_forms(readings, last_word(&plain, 1));
    if (*name == '*' || plain.words->len > 1)
        add_loose_reading(readings, name);
    return readings;
}
