#include "audit/allocators.h"

#include "audit/names.h"
#include "audit/words.h"

static const char *const endings[] = {"alloc",  "allocate", "strdup",  "strndup",
                                      "memdup", "memalign", "asprintf"};

static bool holds_ending(const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (strcasestr(text, endings[i]))
            return true;
    return false;
}

/* As in g_malloc0_n, what follows the ending may only say how it allocates. */
static bool is_named_as_allocator(const char *word)
{
    g_autofree char *lower = g_ascii_strdown(word, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        const char *found = g_strrstr(lower, endings[i]);
        const char *rest = found ? found + strlen(endings[i]) : NULL;
        rest = rest ? rest + strspn(rest, "0123456789_") : NULL;
        if (rest && (!*rest || words_hold("n array aligned zero zeroed impl or_die printf", rest)))
            return true;
    }
    return false;
}

static bool is_known(const char *name, const ProjectCode *project)
{
    Role role = ROLE_BOTTOM;
    return known_function_role(name, project, &role) && role <= ROLE_WRAPPER;
}

bool hands_block_on(const char *function, const ProjectCode *project, WrapperTest test)
{
    if (is_known(function, project) || g_str_has_prefix(function, "operator new"))
        return true;
    /* A walk of the call graph asks about thousands of symbols, and demangling is slow. */
    if (name_is_mangled(function) && !project->allocators && !holds_ending(function))
        return false;
    g_auto(ParsedName) name = name_parse(function);
    /* All of Rust's crate of that name allocates for its callers. */
    return is_known(name.qualified, project) ||
           g_str_has_prefix(name.qualified + (*name.qualified == '<'), "alloc::") ||
           (test == WRAPPERS_LIKELY && is_named_as_allocator(name.word));
}

/* Is one of the name's words, after its family's, among these? */
static bool has_later_word(const char *word, const char *words)
{
    NameShape shape;
    name_shape_of_symbol(word, &shape);
    for (char *at = shape.stem; *at; at++)
        *at = g_ascii_tolower(*at);
    for (const Extent *part = shape.words + 1; part < shape.words + shape.word_count; part++)
        if (word_is_among((Word){shape.stem + part->start, part->end - part->start}, words))
            return true;
    return false;
}

bool name_holds_allocator(const char *word)
{
    return has_later_word(word, "malloc xmalloc calloc realloc zalloc memalign strdup strndup");
}

bool name_suggests_utility(const char *word)
{
    return has_later_word(word, "new newv create alloc dup strdup strndup strconcat strsplit copy "
                                "clone append prepend insert push");
}

bool name_suggests_container(const char *word)
{
    return has_later_word(word, "array arrays list slist hash vector queue deque");
}
