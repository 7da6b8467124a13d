/* The one relation between two names. Whatever it is not sure of, it calls less than respelled. */
#include "audit/names.h"

#include "audit/words.h"
#include "scan.h"

enum {
    SHORTEST_ROOT = 4,     /* of a word that may get another ending: not get and gets, but shelf */
    LONGEST_ENDING = 3,    /* as in shelves */
    SHORTEST_MISTYPED = 6, /* in a shorter word, a slip often makes another: form and from */
};

enum {
    UNRELATED = DIFFERS_BY_QUALIFIER << 1,
    MAKES_OVERLOAD = DIFFERS_IN_PARAMETERS | DIFFERS_IN_ARGUMENTS | DIFFERS_IN_HASH |
                     DIFFERS_BY_ADDED_SCOPE | DIFFERS_BY_DROPPED_SCOPE,
};

/* ---- The function's own words ---- */

/* Words that say how a thing is done, or which version does it. A noun makes another function. */
static const char qualifiers[] =
    "impl implementation internal int inner core real raw priv private helper common generic base "
    "default main body entry wrapper wrap stub ex ext extended full next old legacy compat alt "
    "locked unlocked nolock lockless atomic mt ts safe unsafe checked unchecked nocheck strict "
    "fast slow fastpath slowpath direct simple once lazy now async sync blocking nonblocking nb "
    "cached uncached aligned sized static local inline noinline fn func";

/* As in foo_locked, foo_r and foo_64. */
static bool is_qualifier(const char *word)
{
    const char *digits = word + (*word == 'v');
    return !word[1] || !digits[strspn(digits, "0123456789")] || words_hold(qualifiers, word);
}

/* A higher number is more often a width or a protocol, as in put_8 and connect_v6. */
static bool means_next_version(const char *word)
{
    return words_hold("2 3 v2 v3 ex ext extended", word);
}

static bool is_plural_of(const char *singular, const char *plural)
{
    size_t last = strlen(singular) - 1;
    if (strncmp(singular, plural, last) != 0)
        return false;
    const char *ending = plural + last;
    if (*ending == singular[last])
        return words_hold("s es", ending + 1);
    return (singular[last] == 'y' && strcmp(ending, "ies") == 0) ||
           (singular[last] == 'f' && strcmp(ending, "ves") == 0);
}

/* `root` is how many letters they begin with alike. */
static bool is_mistyped(const char *old, const char *new, size_t root)
{
    const char *a = old + root, *b = new + root;
    if (strlen(new) < SHORTEST_MISTYPED || strpbrk(old, "0123456789") || root == 0)
        return false;
    return (*a && *b && a[0] == b[1] && a[1] == b[0] && strcmp(a + 2, b + 2) == 0) ||
           (*a == a[-1] && strcmp(a + 1, b) == 0) || (*b == b[-1] && strcmp(a, b + 1) == 0);
}

/* Of the one word in which two names differ. */
static unsigned compare_word(const char *old, const char *new, bool is_last)
{
    size_t root = 0;
    while (old[root] && old[root] == new[root])
        root++;
    if (is_mistyped(old, new, root))
        return DIFFERS_BY_SLIP;
    if (!is_last)
        return UNRELATED;
    if (*old == 'v' && root == 1 && g_ascii_isdigit(old[1]) && new[1] == old[1] + 1 &&
        g_ascii_isdigit(new[1]) && !old[2] && !new[2])
        return DIFFERS_BY_SUCCESSOR;
    /* Of op1 and op12 each is one of a row. */
    if (root < SHORTEST_ROOT || g_ascii_isdigit(old[root - 1]) ||
        strlen(new + root) > LONGEST_ENDING)
        return UNRELATED;
    /* No slip: add_items may well be new, and do for many what add_item did for one. */
    if (is_plural_of(old, new) || is_plural_of(new, old))
        return DIFFERS_BY_QUALIFIER;
    if (old[root])
        return UNRELATED;
    return words_hold("2 3", new + root) ? DIFFERS_BY_SUCCESSOR : DIFFERS_BY_QUALIFIER;
}

static unsigned compare_word_lists(char **old, char **new)
{
    g_autofree char *old_joined = g_strjoinv("", old), *new_joined = g_strjoinv("", new);
    if (strcmp(old_joined, new_joined) == 0)
        return DIFFERS_IN_CASE;
    unsigned shared = count_shared(old, new);
    if (!new[shared] || !*old)
        return UNRELATED;
    if (old[shared])
        return g_strv_equal((const char *const *)old + shared + 1,
                            (const char *const *)new + shared + 1)
                   ? compare_word(old[shared], new[shared], !old[shared + 1])
                   : UNRELATED;
    if (new[shared + 1] || !is_qualifier(new[shared]))
        return UNRELATED;
    return means_next_version(new[shared]) ? DIFFERS_BY_SUCCESSOR : DIFFERS_BY_QUALIFIER;
}

static unsigned compare_identifiers(Word old_word, Word new_word)
{
    if (!old_word.length || !new_word.length ||
        MAX(old_word.length, new_word.length) > LONGEST_STEM)
        return UNRELATED;
    g_autofree char *old = word_dup(old_word), *new = word_dup(new_word);
    g_auto(GStrv) olds = name_words(old), news = name_words(new);
    if (strpbrk(old, "$.") || strpbrk(new, "$.") ||
        MAX(g_strv_length(olds), g_strv_length(news)) == MOST_WORDS)
        return UNRELATED;
    /* __f and f_ are often the function behind f, or the one in front of it. */
    bool is_marked = strspn(old, "_") != strspn(new, "_") ||
                     g_str_has_suffix(old, "_") != g_str_has_suffix(new, "_");
    return compare_word_lists(olds, news) | (is_marked ? DIFFERS_BY_QUALIFIER : 0);
}

/* ---- Whole names ---- */

/* Demanglers place their spaces differently. */
static bool read_alike(Word a, Word b)
{
    for (size_t i = 0, n = 0;; i++, n++) {
        while (i < a.length && a.start[i] == ' ')
            i++;
        while (n < b.length && b.start[n] == ' ')
            n++;
        if (i == a.length || n == b.length || a.start[i] != b.start[n])
            return i == a.length && n == b.length;
    }
}

static unsigned difference(Word a, Word b, unsigned bit)
{
    return read_alike(a, b) ? 0 : bit;
}

/* The parts of a name that say which function it is. */
typedef struct {
    NamePart parts[MOST_NAME_PARTS];
    unsigned count;
    bool is_symbol; /* so no scope was left out */
} NamePath;

/* False if the name cannot be compared part by part. */
static bool find_path(const ParsedName *name, NamePath *path)
{
    if (!name->shown || !name->is_closed)
        return false;
    FortranName fortran;
    bool is_fortran = name->count == 1 && !name->parameters.length && !*name->rest &&
                      name_split_fortran(name->shown, &fortran) && fortran.is_exact;
    path->count = 0;
    path->is_symbol = name->is_mangled || is_fortran;
    if (is_fortran && fortran.module.length > 0)
        path->parts[path->count++] = (NamePart){.word = fortran.module};
    for (unsigned i = 0; i < name->count; i++) {
        NamePart part = name->parts[i];
        if (part.kind != PART_OPERATOR && strcspn(part.word.start, "*?") < part.word.length)
            return false;
        part.word = is_fortran ? fortran.procedure : part.word;
        if (part.kind != PART_ANONYMOUS)
            path->parts[path->count++] = part;
    }
    return path->count > 0;
}

static unsigned compare_parts(const NamePart *old, const NamePart *new, bool is_last)
{
    /* Rust's <Wing as Drop> has no word, and is a scope as any other. */
    unsigned differences = difference(old->abi_tag, new->abi_tag, DIFFERS_IN_ABI_TAG) |
                           difference(old->arguments, new->arguments,
                                      old->word.length ? DIFFERS_IN_ARGUMENTS : UNRELATED);
    if (old->kind == new->kind && read_alike(old->word, new->word))
        return differences;
    if (old->kind != PART_WORD || new->kind != PART_WORD)
        return UNRELATED;
    unsigned of_words = compare_identifiers(old->word, new->word);
    return differences | (is_last || of_words == DIFFERS_IN_CASE ? of_words : UNRELATED);
}

static unsigned compare_paths(const NamePath *old, const NamePath *new)
{
    unsigned differences = 0;
    for (unsigned back = 1; back <= MIN(old->count, new->count); back++)
        differences |= compare_parts(&old->parts[old->count - back], &new->parts[new->count - back],
                                     back == 1);
    if (old->count == new->count)
        return differences;
    if ((old->count < new->count ? old : new)->is_symbol ||
        (differences & ~(DIFFERS_IN_ABI_TAG | DIFFERS_IN_ARGUMENTS)))
        return UNRELATED;
    return differences |
           (old->count < new->count ? DIFFERS_BY_ADDED_SCOPE : DIFFERS_BY_DROPPED_SCOPE);
}

static unsigned compare_bases(const ParsedName *old, const ParsedName *new)
{
    NamePath old_path, new_path;
    if (!find_path(old, &old_path) || !find_path(new, &new_path) ||
        strcmp(old->rest, new->rest) != 0)
        return UNRELATED;
    /* Only a template shows its return type. Before any other name stands "thunk to" or its like.
     */
    bool shows_type = old->parts[old->count - 1].arguments.length > 0 ||
                      new->parts[new->count - 1].arguments.length > 0;
    unsigned differences =
        compare_paths(&old_path, &new_path) |
        difference(old->prefix, new->prefix, shows_type ? DIFFERS_IN_PARAMETERS : UNRELATED) |
        difference(old->parameters, new->parameters, DIFFERS_IN_PARAMETERS) |
        difference(old->hash, new->hash, DIFFERS_IN_HASH);
    bool are_two_symbols =
        (old_path.is_symbol && new_path.is_symbol) || old->is_internal != new->is_internal;
    return !differences && are_two_symbols ? DIFFERS_IN_MANGLING : differences;
}

NameRelation name_relation(const ParsedName *old, const ParsedName *new)
{
    unsigned differences = difference(old->clone, new->clone, DIFFERS_IN_CLONE) |
                           difference(old->version, new->version, DIFFERS_IN_VERSION) |
                           (read_alike(old->base, new->base) ? 0 : compare_bases(old, new));
    if (differences & UNRELATED)
        return (NameRelation){NAMES_OTHER};
    if (differences & DIFFERS_BY_QUALIFIER)
        return (NameRelation){NAMES_SIBLING, differences};
    if (differences & MAKES_OVERLOAD)
        return (NameRelation){NAMES_OVERLOAD, differences};
    return (NameRelation){differences ? NAMES_RESPELLED : NAMES_SAME, differences};
}

NameRelation names_relate(const char *old, const char *new)
{
    g_auto(ParsedName) old_name = name_parse(old), new_name = name_parse(new);
    return name_relation(&old_name, &new_name);
}

bool names_are_alike(const char *old, const char *new)
{
    NameRelation relation = names_relate(old, new);
    return relation.kind != NAMES_OTHER &&
           !(relation.differences &
             (DIFFERS_IN_HASH | DIFFERS_BY_ADDED_SCOPE | DIFFERS_BY_DROPPED_SCOPE));
}

/* The name as it is shown, without what an ABI decides. The caller frees. */
static char *without_abi(const char *text)
{
    static const char *const spellings[][2] = {
        {" ", ""},
        {"__cxx11::", ""},
        {"__1::", ""},
        {"[abi:cxx11]", ""},
        {"std::basic_string<char,std::char_traits<char>,std::allocator<char>>", "std::string"},
        {"longlong", "long"},
        {"unsignedlong", "unsignedint"},
    };
    g_auto(ParsedName) name = name_parse(text);
    GString *shown = g_string_new(name.shown ?: text);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        g_string_replace(shown, spellings[i][0], spellings[i][1], 0);
    return g_string_free(shown, false);
}

bool names_differ_by_abi(const char *old, const char *new)
{
    g_autofree char *old_shown = without_abi(old), *new_shown = without_abi(new);
    return strcmp(old_shown, new_shown) == 0;
}
