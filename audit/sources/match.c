#include "match.h"

#include "context.h"

/* What Qt's moc adds to a class. */
static const char generated_methods[] = "qt_metacall qt_static_metacall qt_metacast metaObject";

typedef enum {
    SCOPES_DIFFER,  /* it is in another scope */
    SCOPES_UNKNOWN, /* it may be in any */
    SCOPES_AGREE,
} ScopeFit;

Matching matching_new(const Terms *terms, Visit *visit)
{
    return (Matching){terms, visit, g_hash_table_new(NULL, NULL),
                      g_new0(unsigned, terms_count(terms)), g_ptr_array_new()};
}

void matching_clear(Matching *matching)
{
    g_hash_table_unref(matching->manners);
    g_free(matching->seen_in);
    g_ptr_array_unref(matching->seen);
}

void matching_begin_file(Matching *matching)
{
    g_ptr_array_set_size(matching->seen, 0);
    matching->stamp++;
    matching->is_misread = matching->has_refuted = matching->has_scoped_name = false;
}

/* Rust's crates and modules are named by manifests and paths, and C++'s namespaces by macros. */
static bool hides_scopes(const Visit *visit)
{
    return visit->kind.language == LANGUAGE_RUST || strstr(visit->source->text, "NAMESPACE") ||
           strstr(visit->source->text, "_BEGIN");
}

void matching_see(Matching *matching, Term *term)
{
    if (matching->seen_in[term->index] == matching->stamp)
        return;
    matching->seen_in[term->index] = matching->stamp;
    g_ptr_array_add(matching->seen, term);
    if (term->has_scoped_targets && !matching->has_scoped_name) {
        matching->has_scoped_name = true;
        matching->hides_scopes = hides_scopes(matching->visit);
    }
}

static bool file_holds(const Matching *matching, const Term *term)
{
    return !term->is_searched || matching->seen_in[term->index] == matching->stamp;
}

static bool file_may_show(const Matching *matching, const TermReading *target)
{
    const Reading *reading = target->reading;
    if (reading->language && reading->language != matching->visit->kind.language)
        return false;
    for (unsigned i = 0; reading->is_loose && i < target->scope_count; i++)
        if (!file_holds(matching, target->scopes[i]))
            return false;
    return target->scope_count == 0 ||
           file_holds(matching, target->scopes[target->scope_count - 1]) || matching->hides_scopes;
}

static bool may_show_any(const Matching *matching, const GPtrArray *targets)
{
    FOR_EACH (const TermReading, target, targets)
        if (target->scope_count > 0 && file_may_show(matching, target))
            return true;
    return false;
}

static bool may_show_term(const Matching *matching, const Term *term)
{
    const GPtrArray *seen = matching->seen;
    if (seen->len >= term->as_name->len || matching->hides_scopes)
        return may_show_any(matching, term->as_name);
    for (unsigned i = 0; i < seen->len; i++)
        if (may_show_any(matching, g_hash_table_lookup(term->names_by_owner, seen->pdata[i])))
            return true;
    return may_show_any(matching, g_hash_table_lookup(term->names_by_owner, NULL));
}

bool file_may_show_scoped(const Matching *matching)
{
    FOR_EACH (const Term, term, matching->seen)
        if (term->has_scoped_targets && may_show_term(matching, term))
            return true;
    return false;
}

static bool term_matches(const Term *term, Word word)
{
    char text[LONGEST_STEM + 1];
    return word_copy(word, text) &&
           pattern_matches((Pattern){PATTERN_GLOB, term->glob}, text, NULL);
}

/* A scope in capitals may be a macro for any. */
static bool is_among_scopes(const TermReading *target, unsigned count, Word scope)
{
    for (unsigned i = 0; i < count; i++)
        if (term_matches(target->scopes[i], scope))
            return true;
    return c_word_is_capitals(scope);
}

/* Outer scopes are often left out or opened by macros, so one in common is enough. */
static bool outer_scopes_agree(const TermReading *target, const Word *scopes, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (is_among_scopes(target, target->scope_count - 1, scopes[i]))
            return true;
    return count == 0 || target->scope_count == 1;
}

static ScopeFit fit_scopes(const Matching *matching, const Occurrence *occurrence,
                           const TermReading *target)
{
    unsigned count = occurrence->scope_count;
    if (target->scope_count == 0 || target->reading->is_loose)
        return SCOPES_AGREE;
    const Term *owner = target->scopes[target->scope_count - 1];
    if (!occurrence_is_placed(occurrence))
        return file_holds(matching, owner) ? SCOPES_UNKNOWN : SCOPES_DIFFER;
    if (count == 0)
        return SCOPES_UNKNOWN;
    Word innermost = occurrence->scopes[count - 1];
    if (term_matches(owner, innermost) &&
        (occurrence->is_in_body || outer_scopes_agree(target, occurrence->scopes, count - 1)))
        return SCOPES_AGREE;
    /* A trait's default methods, and those of `impl<T> Trait for T`, go by other names. */
    if (is_among_scopes(target, target->scope_count - 1, innermost) ||
        (matching->visit->kind.language == LANGUAGE_RUST && file_holds(matching, owner)))
        return SCOPES_UNKNOWN;
    return matching->is_misread && !occurrence->is_qualified && file_holds(matching, owner)
               ? SCOPES_AGREE
               : SCOPES_DIFFER;
}

static Rank rank_of(const Matching *matching, const Occurrence *occurrence,
                    const TermReading *target, const Term *term)
{
    Word word = occurrence->word;
    bool is_exact = word_is(word, term->core);
    bool is_meant = is_exact || target->inquiry->pattern.syntax == PATTERN_GLOB ||
                    strchr(target->inquiry->pattern.text, '*');
    Rank definition = is_meant ? RANK_DEFINITION : RANK_LONGER_DEFINITION;
    bool sees_data = target->inquiry->sees & (SEES_GLOBAL | SEES_ODR_NAME);
    bool sees_types = target->reading->may_be_scope || (target->inquiry->sees & SEES_TYPE_NAME);
    switch (occurrence->usage) {
    case USAGE_FUNCTION:
        return definition;
    case USAGE_STRUCT:
    case USAGE_CLASS:
        return sees_types && occurrence_is_class(occurrence, matching->visit->kind.language)
                   ? definition
                   : RANK_NONE;
    case USAGE_NAMESPACE:
        return sees_types ? definition : RANK_NONE;
    case USAGE_VARIABLE:
        if (sees_data)
            return definition;
        break;
    case USAGE_CALL:
        return RANK_CALL;
    case USAGE_INCLUDER:
    case USAGE_MENTION:
        break;
    }
    if (sees_types && word_qualified(word).length)
        return RANK_MENTION;
    bool is_distinct = target->has_many_words || target->scope_count > 0 ||
                       !language_has_braces(matching->visit->kind.language) ||
                       word.start[-1] == '"' ||
                       (!occurrence->is_in_body && word_is_macro_argument(word));
    return is_exact && is_distinct && !word_is_among(word_previous(word), "struct enum union")
               ? RANK_MENTION
               : RANK_NONE;
}

/* The caller frees. */
static char *qualified_name(const Occurrence *occurrence)
{
    GString *name = g_string_new(NULL);
    bool has_scopes = !occurrence->is_in_body && !occurrence->is_in_macro;
    occurrence_append_name(occurrence, has_scopes ? 0 : occurrence->scope_count, occurrence->word,
                           name);
    return g_string_free(name, false);
}

void match_name(const Matching *matching, const Occurrence *occurrence, const TermReading *target,
                const Term *term)
{
    Visit *visit = matching->visit;
    Inquiry *inquiry = target->inquiry;
    Rank rank = rank_of(matching, occurrence, target, term);
    ScopeFit fit = rank && file_may_show(matching, target)
                       ? fit_scopes(matching, occurrence, target)
                       : SCOPES_DIFFER;
    /* A macro may declare a method of any class, or paste something to a part of a name. */
    bool may_make = occurrence->is_in_macro && !word_is_member(occurrence->word) &&
                    (target->scope_count > 0 ? rank == RANK_CALL && !occurrence->is_qualified
                                             : *c_skip_space(word_end(occurrence->word)) == '#');
    if (may_make)
        visit_note_maker(visit, &inquiry->maker, occurrence->word.start);
    if (fit == SCOPES_DIFFER)
        return;
    Sighting new = {rank, visit->source->file, visit_line(visit, occurrence->word.start)};
    Sighting *old = fit == SCOPES_AGREE ? &inquiry->sure : &inquiry->unscoped;
    pthread_mutex_lock(visit->lock);
    if (sighting_beats(&new, old)) {
        g_free(old->name);
        g_free(old->condition);
        new.name = qualified_name(occurrence);
        new.condition = condition_text(occurrence->condition);
        new.is_generic = *word_end(occurrence->word) == '<';
        *old = new;
    }
    pthread_mutex_unlock(visit->lock);
}

void match_owner(const Matching *matching, const Occurrence *occurrence, const TermReading *target)
{
    if (!outer_scopes_agree(target, occurrence->scopes, occurrence->scope_count))
        return;
    Visit *visit = matching->visit;
    Inquiry *inquiry = target->inquiry;
    /* A class that stands in no namespace may be a namesake of the one that is meant. */
    bool is_its_class = occurrence->usage != USAGE_NAMESPACE &&
                        visit->kind.language != LANGUAGE_RUST &&
                        (occurrence->scope_count > 0 || target->scope_count == 1);
    pthread_mutex_lock(visit->lock);
    inquiry->has_owner = true;
    inquiry->owner_is_class |= is_its_class;
    pthread_mutex_unlock(visit->lock);
    if (words_hold(generated_methods, inquiry->name))
        visit_note_maker(visit, &inquiry->maker, occurrence->word.start);
}
