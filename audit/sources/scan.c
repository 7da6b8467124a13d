#include "scan.h"

#include "context.h"
#include "early_phases.h"
#include "match.h"

enum {
    /* Few words make up most of a text, so a small table saves nearly all look-ups. */
    KNOWN_WORDS = 1 << 13
};

/* What a word is to the open questions. */
typedef struct {
    uint64_t hash;
    Membership membership;
    unsigned stamp; /* the last file that its terms were looked up for */
    bool has_terms, is_wanted, wants_definition, is_method, is_owner, is_scope, is_part;
    bool was_called[2]; /* and that was noted: by the product, and by a test */
} KnownWord;

struct Scanner {
    SourceSearch *search;
    KnownWord known[KNOWN_WORDS];
    GPtrArray *word_terms; /* Term *: those that the word at hand matches */

    /* Of the file at hand. */
    Visit visit;
    Matching match;
};

static Scanner *scanner_new(SourceSearch *search)
{
    Scanner *scanner = g_new0(Scanner, 1);
    scanner->search = search;
    scanner->match = matching_new(search->terms, &scanner->visit);
    scanner->word_terms = g_ptr_array_new();
    return scanner;
}

static void scanner_free(Scanner *scanner)
{
    matching_clear(&scanner->match);
    g_ptr_array_unref(scanner->word_terms);
    g_free(scanner);
}

void search_rest(SourceSearch *search)
{
    for (unsigned i = 0; i < MOST_SOURCE_READERS; i++)
        g_clear_pointer(&search->scanners[i], scanner_free);
    g_clear_pointer(&search->marker, marker_free);
    g_clear_pointer(&search->terms, terms_free);
    g_clear_pointer(&search->parts, parts_free);
}

bool search_aim(SourceSearch *search, const GPtrArray *inquiries)
{
    search_rest(search);
    search->marker = marker_new();
    search->terms = terms_new();
    search->parts = parts_new();
    search->wants_makers = search->wants_fortran = false;
    FOR_EACH (Inquiry, inquiry, inquiries) {
        if (inquiry->sure.rank != RANK_DEFINITION)
            terms_add(search->terms, inquiry, search->marker);
        if (inquiry->sure.rank != RANK_NONE)
            continue;
        families_add_tokens(inquiry, search->marker);
        if (!maker_is_likely(&inquiry->maker))
            parts_add(search->parts, inquiry, search->marker);
        search->wants_makers |= inquiry->name != NULL;
        FOR_EACH (const Reading, reading, inquiry->readings)
            search->wants_fortran |= reading->language == LANGUAGE_FORTRAN;
    }
    terms_seal(search->terms);
    parts_seal(search->parts);
    marker_seal(search->marker);
    return !marker_is_empty(search->marker);
}

static NameUse call_use(const Scanner *scanner)
{
    return scanner->visit.is_auxiliary ? NAME_CALLED_BY_TEST : NAME_CALLED;
}

/* ---- Knowing a word ---- */

static void look_up_terms(Scanner *scanner, KnownWord *known, const char *word)
{
    terms_match(scanner->search->terms, word, scanner->word_terms);
    known->has_terms = scanner->word_terms->len > 0;
    known->stamp = scanner->match.stamp;
    FOR_EACH (Term, term, scanner->word_terms) {
        known->is_wanted |= term->is_wanted;
        known->wants_definition |= term->wants_definition;
        known->is_method |= term->as_name->len > 0;
        known->is_owner |= term->as_owner->len > 0;
        matching_see(&scanner->match, term);
    }
}

/* NULL if it is too long to be a name. */
static KnownWord *know_word(Scanner *scanner, Word word)
{
    const SourceSearch *search = scanner->search;
    uint64_t hash = word_hash(word, 0);
    KnownWord *known = &scanner->known[hash % KNOWN_WORDS];
    if (known->hash == hash && (!known->has_terms || known->stamp == scanner->match.stamp))
        return known;
    char text[LONGEST_STEM + 1];
    if (!word_copy(word, text))
        return NULL;
    if (known->hash != hash)
        *known = (KnownWord){hash, families_of_name(search->families, text),
                             .is_scope = families_have_scope(search->families, word),
                             .is_part = parts_hold(search->parts, word)};
    look_up_terms(scanner, known, text);
    return known;
}

/* ---- Is the file worth outlining? ---- */

/* Calls are counted here, where a comment is told by its looks: they are many, and only weigh. */
static bool weigh_member(Scanner *scanner, Word word, KnownWord *known)
{
    Families *families = scanner->search->families;
    if (!word_is_called(word) || word_is_member(word))
        return false;
    bool *was_called = &known->was_called[scanner->visit.is_auxiliary];
    if (word_is(word_previous(word), "define")) {
        families_note_name(families, &scanner->visit, word, known->membership, NAME_IS_OWN);
    } else if (!word_is_indented(word) && !word_callee(word).start && !word_may_be_in_macro(word) &&
               !word_looks_commented(word) && !scanner->visit.is_auxiliary) {
        families_note_name(families, &scanner->visit, word, known->membership, NAME_DECLARED);
    } else if (!*was_called && !word_looks_commented(word) && !word_qualifier(word).length) {
        families_note_name(families, &scanner->visit, word, known->membership, call_use(scanner));
        *was_called = true;
    }
    return word_may_define_function(word);
}

static bool weigh_scope(Scanner *scanner, Word word)
{
    Word member = word_qualified(word), last = member;
    if (!member.length)
        return word_may_define_scope(word);
    for (int left = MOST_SCOPES; left > 0 && word_qualified(last).length; left--)
        last = word_qualified(last);
    if (word_is_called(last) && !word_looks_commented(word))
        families_note_member(scanner->search->families, &scanner->visit, word, member,
                             call_use(scanner));
    return word_may_define_function(last) || word_may_define_scope(last) ||
           word_is(word_previous(word), "namespace");
}

/* In a C file, a macro that defines functions is not indented. */
static bool may_feed_macro(const Scanner *scanner, Word word)
{
    return word_is_in_alias(word) ||
           (word_is_macro_argument(word) &&
            (!g_str_has_suffix(scanner->visit.source->file->inside, ".c") ||
             word_may_be_in_macro(word) || !word_is_indented(word) || !word_callee(word).start));
}

static bool weigh_word(Scanner *scanner, Word word, KnownWord *known)
{
    bool is_worth = known->is_wanted;
    if (known->membership.family || known->membership.subfamily)
        is_worth |= weigh_member(scanner, word, known);
    if (known->is_scope)
        is_worth |= weigh_scope(scanner, word);
    return is_worth ||
           (known->wants_definition &&
            (word_may_define_function(word) || word_may_define_scope(word) ||
             word_may_define_variable(word))) ||
           (known->is_owner && word_may_define_scope(word)) ||
           (known->is_method && !known->wants_definition && word_may_be_in_macro(word)) ||
           (known->is_part && may_feed_macro(scanner, word));
}

/* A generator may be a program too. It writes a type before a name, as a message does not. */
static bool may_be_generated(Word word)
{
    return word_is_cut_short(word) && (word_previous(word).length || word.start[-1] == '*');
}

/* Leaves the marks of those words only that visit_occurrence() has a use for. */
static bool weigh_marks(Scanner *scanner, const Marks *marks)
{
    FileKind kind = scanner->visit.kind;
    bool is_worth = false, has_holes = kind_has_holes(kind);
    const char *read_to = marks->text;
    for (const char *at = marks->text; *(at = marks_next(marks, at)); at++) {
        Word word = c_word_at(at);
        if ((has_holes || may_be_generated(word)) && at >= read_to && scanner->search->wants_makers)
            read_to = templates_read_line(scanner->search->templates, &scanner->visit, at);
        KnownWord *known = know_word(scanner, word);
        if (known && language_has_braces(kind.language))
            is_worth |= weigh_word(scanner, word, known);
        else if (known)
            is_worth |=
                known->is_part || (!language_generates(kind.language) &&
                                   (known->has_terms || known->is_scope ||
                                    known->membership.family || known->membership.subfamily));
        marks_set(marks, at, known && (known->has_terms || known->is_part));
    }
    return is_worth ||
           (language_has_braces(kind.language) && file_may_show_scoped(&scanner->match));
}

/* ---- Outlining ---- */

static void visit_occurrence(const Occurrence *occurrence, void *data)
{
    Scanner *scanner = data;
    const SourceSearch *search = scanner->search;
    Language language = scanner->visit.kind.language;
    Word word = occurrence->word;
    if (language_generates(language)) {
        parts_note_script_word(search->parts, &scanner->visit, word);
        return;
    }
    const KnownWord *known = know_word(scanner, word);
    if (!known)
        return;
    if (occurrence->usage >= USAGE_NAMESPACE &&
        (occurrence->scope_count > 0 || known->membership.family || known->membership.subfamily))
        families_note_definition(search->families, &scanner->visit, occurrence);
    if (known->is_part && occurrence->usage != USAGE_INCLUDER &&
        (language == LANGUAGE_ASSEMBLY ||
         (language == LANGUAGE_FORTRAN && word_names_procedure(word_callee(word))) ||
         ((!occurrence->is_in_body || occurrence->is_in_macro) && language_has_braces(language) &&
          may_feed_macro(scanner, word))))
        parts_note_argument(search->parts, &scanner->visit, word);
    char text[LONGEST_STEM + 1];
    if (!known->has_terms || !word_copy(word, text))
        return;
    terms_match(search->terms, text, scanner->word_terms);
    FOR_EACH (const Term, term, scanner->word_terms)
        match_occurrence(&scanner->match, occurrence, term);
}

static void read_words(Scanner *scanner)
{
    FileKind kind = scanner->visit.kind;
    g_auto(Marks) marks =
        marker_mark(scanner->search->marker, scanner->visit.source, kind_has_holes(kind));
    if (!*marks_next(&marks, marks.text))
        return;
    scanner->visit.is_auxiliary = path_is_auxiliary(scanner->visit.source->file->inside);
    matching_begin_file(&scanner->match);
    if (!weigh_marks(scanner, &marks))
        return;
    Outline outline = {&marks, kind.language, visit_occurrence, scanner};
    if (!language_has_braces(kind.language)) {
        outline_lines(&outline);
    } else if (!outline_braces(&outline) && scanner->match.has_refuted) {
        scanner->match.is_misread = true;
        outline_braces(&outline);
    }
}

/* Any file may be a generator or hold its names, and the preprocessor may include any. */
static void read_data(Scanner *scanner)
{
    const SourceText *source = scanner->visit.source;
    const SourceSearch *search = scanner->search;
    g_auto(Marks) marks = marker_mark(search->marker, source, false);
    bool is_witness = false;
    const char *read_to = source->text;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (const char *at = source->text; *(at = marks_next(&marks, at)); at++) {
        Word word = c_word_at(at);
        if (word_is_in_hash_comment(word) ||
            (scanner->visit.kind.may_be_prose && !word_opens_body(word)))
            continue;
        bool is_template = may_be_generated(word) && at >= read_to;
        bool is_argument = word_is_macro_argument(word) && word_callee(word).length &&
                           word_callee(word).start[-1] == '\n';
        /* A word says the same wherever it is listed, and thousands of rules may ask for it. */
        bool is_listed = g_hash_table_add(seen, GSIZE_TO_POINTER(word_hash(word, 0))) &&
                         parts_may_be_listed(search->parts, &scanner->visit, word);
        if (!is_listed && !is_template && !is_argument)
            continue;
        if (!is_witness && (text_is_record(source->text, source->length) ||
                            text_looks_like_rules(source->text, source->length)))
            return;
        is_witness = true;
        if (is_listed)
            parts_note_listed(search->parts, &scanner->visit, word);
        if (is_template)
            read_to = templates_read_line(search->templates, &scanner->visit, at);
        if (is_argument)
            parts_note_argument(search->parts, &scanner->visit, word);
    }
}

void search_file(SourceSearch *search, const SourceText *source)
{
    Scanner *scanner = search->scanners[source->reader] ?: scanner_new(search);
    search->scanners[source->reader] = scanner;
    FileKind kind = source->file->kind;
    if (kind.language == LANGUAGE_UNKNOWN && text_opens_as_script(source->text))
        kind.language = LANGUAGE_SCRIPT;
    Visit *visit = &scanner->visit;
    *visit = (Visit){source, kind, &search->lock, {source->text, 1}};
    if (kind.language == LANGUAGE_SCHEMA)
        parts_read_schema(search->parts, visit);
    if (kind.derives_names && search->wants_makers)
        parts_read_derived_names(search->parts, visit);
    if (kind.language > LANGUAGE_SCRIPT) {
        if (search->wants_makers)
            read_data(scanner);
        return;
    }
    source_apply_early_phases(source);
    if (search->wants_makers && kind.language == LANGUAGE_GRAMMAR)
        templates_read_grammar(search->templates, visit);
    if (search->wants_makers && !language_generates(kind.language))
        templates_read_macros(search->templates, visit);
    read_words(scanner);
    if (kind.language == LANGUAGE_FORTRAN && fortran_join_fixed_form(source->text))
        read_words(scanner);
    /* A script may write Fortran, whose symbols are in lower case however it spells them. */
    if (kind.language == LANGUAGE_SCRIPT && search->wants_fortran) {
        for (char *at = source->text; *at; at++)
            *at = g_ascii_tolower(*at);
        read_words(scanner);
    }
}
