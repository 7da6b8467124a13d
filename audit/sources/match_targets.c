/*
 * Which targets an occurrence is tried on.
 *
 * Thousands of rules may name one method, each of another class or namespace. Since the earliest
 * place wins, a manner of use that came before can tell only those targets more whose scopes are
 * new to it.
 */
#include "match.h"

#include "context.h"

static void match_owners(const Matching *matching, const Occurrence *occurrence,
                         const GPtrArray *targets)
{
    FOR_EACH (const TermReading, target, targets)
        match_owner(matching, occurrence, target);
}

static void match_names(const Matching *matching, const Occurrence *occurrence,
                        const GPtrArray *targets, const Term *term)
{
    FOR_EACH (const TermReading, target, targets)
        match_name(matching, occurrence, target, term);
}

/* A hash of all that match_name() asks, but for the names of the scopes that the file has. */
static uint64_t manner_of(const Matching *matching, const Occurrence *occurrence, const Term *term)
{
    Word word = occurrence->word;
    unsigned count = occurrence->scope_count;
    const char traits[] = {
        (char)occurrence->usage,
        (char)matching->visit->kind.language,
        (char)matching->hides_scopes,
        (char)matching->is_misread,
        (char)occurrence->is_qualified,
        (char)occurrence->is_in_body,
        (char)occurrence->is_in_macro,
        (char)(count == 0 ? 0 : 1 + c_word_is_capitals(occurrence->scopes[count - 1])),
        (char)word_is_member(word),
        (char)(word_qualified(word).length > 0),
        (char)word_is_among(word_previous(word), "struct enum union")};
    return word_hash((Word){traits, sizeof traits}, word_hash(word, term->index));
}

/* Notes that this file has the manner. Returns the last one that had it before, or 0. */
static unsigned note_manner(const Matching *matching, uint64_t manner)
{
    void *key = GSIZE_TO_POINTER(manner);
    unsigned last_file = GPOINTER_TO_UINT(g_hash_table_lookup(matching->manners, key));
    g_hash_table_insert(matching->manners, key, GUINT_TO_POINTER(matching->stamp));
    return last_file;
}

/* The manner, narrowed to where `scope` stands in that `role`. */
static uint64_t manner_with(uint64_t manner, const char *role, const Term *scope)
{
    return word_hash(word_of(scope->glob), word_hash(word_of(role), manner));
}

/* The terms (Term *) that any of the scopes matches. The caller frees. */
static GPtrArray *terms_of_scopes(const Matching *matching, const Word *scopes, unsigned count)
{
    GPtrArray *all = g_ptr_array_new();
    g_autoptr(GPtrArray) terms = g_ptr_array_new();
    char text[LONGEST_STEM + 1];
    for (unsigned i = 0; i < count; i++)
        if (word_copy(scopes[i], text)) {
            terms_match_scope(matching->terms, text, terms);
            g_ptr_array_extend(all, terms, NULL, NULL);
        }
    return all;
}

/* Does outer_scopes_agree() hold for any target? */
static bool agree_with_any(const Word *scopes, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (c_word_is_capitals(scopes[i]))
            return true;
    return count == 0;
}

/* Tries the targets whose owner the file holds. */
static void match_by_file(const Matching *matching, const Occurrence *occurrence, const Term *term,
                          uint64_t manner)
{
    bool needs_owner_only = !term->has_loose_targets && !matching->is_misread;
    FOR_EACH (const Term, owner, matching->seen) {
        const GPtrArray *targets = g_hash_table_lookup(term->names_by_owner, owner);
        if (targets &&
            !(needs_owner_only && note_manner(matching, manner_with(manner, "held", owner))))
            match_names(matching, occurrence, targets, term);
    }
}

/* Tries the targets that have the occurrence's innermost scope for their owner. */
static void match_by_owner(const Matching *matching, const Occurrence *occurrence, const Term *term,
                           uint64_t manner, const Term *owner)
{
    const GPtrArray *owned = g_hash_table_lookup(term->names_by_owner, owner);
    if (!owned)
        return;
    unsigned count = occurrence->scope_count - 1;
    manner = manner_with(manner, agree_with_any(occurrence->scopes, count) ? "any" : "one", owner);
    if (!note_manner(matching, manner)) {
        match_names(matching, occurrence, owned, term);
        return;
    }
    g_autoptr(GPtrArray) outers = terms_of_scopes(matching, occurrence->scopes, count);
    FOR_EACH (const Term, outer, outers) {
        const GPtrArray *inside = g_hash_table_lookup(term->names_by_outer, outer);
        if (inside && !note_manner(matching, manner_with(manner, "outer", outer)))
            match_names(matching, occurrence, inside->len < owned->len ? inside : owned, term);
    }
}

static void match_scoped(const Matching *matching, const Occurrence *occurrence, const Term *term)
{
    uint64_t manner = manner_of(matching, occurrence, term);
    unsigned last_file = note_manner(matching, manner);
    bool is_new_to_file = last_file != matching->stamp;
    if (last_file == 0 || (is_new_to_file && matching->seen->len >= term->as_name->len)) {
        match_names(matching, occurrence, term->as_name, term);
        return;
    }
    match_names(matching, occurrence, g_hash_table_lookup(term->names_by_owner, NULL), term);
    if (is_new_to_file)
        match_by_file(matching, occurrence, term, manner);
    if (occurrence->scope_count == 0 || !occurrence_is_placed(occurrence))
        return;
    g_autoptr(GPtrArray) innermost =
        terms_of_scopes(matching, &occurrence->scopes[occurrence->scope_count - 1], 1);
    FOR_EACH (const Term, scope, innermost) {
        match_by_owner(matching, occurrence, term, manner, scope);
        const GPtrArray *inside = g_hash_table_lookup(term->names_by_outer, scope);
        if (inside && note_manner(matching, manner_with(manner, "inner", scope)) != matching->stamp)
            match_names(matching, occurrence, inside, term);
    }
}

/* The occurrence defines a scope, of which `term` is the name. */
static void match_scope(const Matching *matching, const Occurrence *occurrence, const Term *term)
{
    unsigned count = occurrence->scope_count;
    uint64_t manner =
        manner_with(manner_of(matching, occurrence, term),
                    agree_with_any(occurrence->scopes, count) ? "in any" : "in one", term);
    if (!note_manner(matching, manner)) {
        match_owners(matching, occurrence, term->as_owner);
        return;
    }
    g_autoptr(GPtrArray) outers = terms_of_scopes(matching, occurrence->scopes, count);
    FOR_EACH (const Term, outer, outers) {
        const GPtrArray *inside = g_hash_table_lookup(term->owners_by_outer, outer);
        if (inside && !note_manner(matching, manner_with(manner, "outer", outer)))
            match_owners(matching, occurrence, inside);
    }
}

void match_occurrence(Matching *matching, const Occurrence *occurrence, const Term *term)
{
    if (occurrence->usage == USAGE_INCLUDER) {
        FOR_EACH (const TermReading, target, term->as_owner)
            visit_note_maker(matching->visit, &target->inquiry->maker, occurrence->include);
        return;
    }
    if (term->has_scoped_targets) {
        matching->has_refuted |= occurrence->scope_count > 0 && occurrence_is_placed(occurrence) &&
                                 !occurrence->is_qualified;
        match_scoped(matching, occurrence, term);
    } else {
        match_names(matching, occurrence, term->as_name, term);
    }
    bool opens_scope = occurrence->usage >= USAGE_NAMESPACE && occurrence->usage <= USAGE_CLASS;
    if (opens_scope && term->as_owner->len > 0 && word_is(occurrence->word, term->core))
        match_scope(matching, occurrence, term);
}
