/*
 * Goes from one brace, semicolon, quote, slash or '#' to the next, and hands on the marked words
 * between them. Words are read only in the head of a declaration that opens a brace.
 */
#include "context.h"
#include "head.h"

enum {
    /* A longer head is a run of macros without semicolons, and the declaration is at its end. */
    LONGEST_HEAD = 8192,
    MOST_OLD_STYLE_PARAMETERS = 12,
};

/* How deep the braces stand. Each branch of an #if begins where the first did. */
typedef struct {
    unsigned scopes, blocks;
} Depth;

typedef struct {
    Word name; /* empty for extern "C" and its like */
    bool is_class;
} BraceScope;

typedef struct {
    const Outline *outline;
    const char *mark;                                  /* the next marked word */
    const char *directive_end;                         /* of the last directive */
    const char *statements[MOST_OLD_STYLE_PARAMETERS]; /* where the last few began, as a ring */
    unsigned statement_count;
    const char *head; /* where the last one does, past the comments and directives before it */
    bool head_goes_on;
    Depth depth;
    BraceScope scopes[MOST_SCOPES];
    GArray *conditions; /* Condition */
    GArray *depths;     /* Depth, at each of them */
    bool is_misread;
} BraceWalker;

void occurrence_append_name(const Occurrence *occurrence, unsigned first, Word last, GString *name)
{
    for (unsigned i = first; i < occurrence->scope_count + (last.length > 0); i++) {
        Word word = i < occurrence->scope_count ? occurrence->scopes[i] : last;
        g_string_append_len(g_string_append(name, name->len ? "::" : ""), word.start,
                            (gssize)word.length);
    }
}

/* Adds the word's qualifiers, outermost first. */
static void add_qualifiers(Occurrence *occurrence, Word word)
{
    Word qualifiers[MOST_SCOPES];
    unsigned count = 0;
    while (occurrence->scope_count + count < MOST_SCOPES && (word = word_qualifier(word)).length)
        qualifiers[count++] = word;
    while (count > 0)
        occurrence->scopes[occurrence->scope_count++] = qualifiers[--count];
}

static void describe(const BraceWalker *walker, Word word, Occurrence *occurrence)
{
    occurrence->word = word;
    occurrence->is_in_macro = word.start < walker->directive_end;
    occurrence->is_in_body = walker->depth.blocks > 0;
    occurrence->condition = conditions_innermost(walker->conditions);
    occurrence->is_static = occurrence->is_in_class = false;
    occurrence->scope_count = 0;
    for (unsigned i = 0; i < MIN(walker->depth.scopes, MOST_SCOPES); i++) {
        const BraceScope *scope = &walker->scopes[i];
        if (!scope->name.length)
            continue;
        add_qualifiers(occurrence, scope->name);
        if (occurrence->scope_count < MOST_SCOPES)
            occurrence->scopes[occurrence->scope_count++] = scope->name;
        occurrence->is_in_class = scope->is_class;
    }
    occurrence->is_qualified = word_qualifier(word).length > 0;
    add_qualifiers(occurrence, word);
}

static void visit_marks(BraceWalker *walker, const char *end)
{
    const Outline *outline = walker->outline;
    for (; walker->mark < end; walker->mark = marks_next(outline->marks, walker->mark + 1)) {
        Word word = c_word_at(walker->mark);
        Occurrence occurrence;
        describe(walker, word, &occurrence);
        bool is_declared = !occurrence.is_in_body && !occurrence.is_in_macro;
        occurrence.usage = word_is_called(word)                            ? USAGE_CALL
                           : is_declared && word_may_define_variable(word) ? USAGE_VARIABLE
                                                                           : USAGE_MENTION;
        outline->visit(&occurrence, outline->data);
    }
}

static const char *drop_marks(BraceWalker *walker, const char *end)
{
    if (walker->mark < end)
        walker->mark = marks_next(walker->outline->marks, end);
    return end;
}

static const char *statement_start(const BraceWalker *walker, unsigned back)
{
    return walker->statements[(walker->statement_count - 1 - back) % MOST_OLD_STYLE_PARAMETERS];
}

static void begin_statement(BraceWalker *walker, const char *at)
{
    walker->statements[walker->statement_count++ % MOST_OLD_STYLE_PARAMETERS] = at;
    walker->head = at;
}

/* Leaves a comment or a directive out of the head, if it comes first. */
static void pass_over(BraceWalker *walker, const char *start, const char *end)
{
    while (walker->head < start && g_ascii_isspace(*walker->head))
        walker->head++;
    if (walker->head >= start)
        walker->head = MAX(walker->head, end);
}

static Head read_head(const BraceWalker *walker, const char *brace)
{
    Language language = walker->outline->language;
    const char *start = walker->head;
    if (brace - start > LONGEST_HEAD)
        start = memchr(brace - LONGEST_HEAD, '\n', LONGEST_HEAD) ?: brace;
    Head head = head_read(start, brace, language);
    /* An old-style definition declares its parameters between its head and its brace. */
    unsigned known = MIN(walker->statement_count, MOST_OLD_STYLE_PARAMETERS);
    for (unsigned back = 1; back < known && !head.opens && c_skip_space(start) == brace; back++) {
        const char *from = statement_start(walker, back), *to = statement_start(walker, back - 1);
        if (to[-1] != ';' || to - from > LONGEST_HEAD)
            break;
        head = head_read(from, to - 1, language);
    }
    return head;
}

static void open_brace(BraceWalker *walker, const char *brace)
{
    if (walker->depth.blocks > 0) {
        walker->depth.blocks++;
        return;
    }
    Head head = read_head(walker, brace);
    if (head.opens == OPENS_NAMED) {
        Occurrence occurrence;
        describe(walker, head.name, &occurrence);
        occurrence.usage = head.usage;
        occurrence.is_static = head.is_static;
        occurrence.is_in_macro = false;
        if (head.attribute)
            occurrence.condition = (Condition){head.attribute};
        walker->outline->visit(&occurrence, walker->outline->data);
    }
    walker->head_goes_on = head.goes_on;
    if (head.opens == OPENS_BLOCK || head.usage == USAGE_FUNCTION) {
        walker->depth.blocks = 1;
        return;
    }
    if (walker->depth.scopes < MOST_SCOPES)
        walker->scopes[walker->depth.scopes] =
            (BraceScope){head.name, head.usage != USAGE_NAMESPACE};
    walker->depth.scopes++;
    begin_statement(walker, brace + 1);
}

static void close_brace(BraceWalker *walker, const char *brace)
{
    if (walker->depth.blocks > 0)
        walker->depth.blocks--;
    else if (walker->depth.scopes > 0)
        walker->depth.scopes--;
    else
        walker->is_misread = true;
    if (walker->depth.blocks == 0 && !walker->head_goes_on)
        begin_statement(walker, brace + 1);
}

/* The file that is included at `at` may hold members of the scope that is open there. */
static void visit_includer(const BraceWalker *walker, const char *at)
{
    unsigned depth = walker->depth.scopes;
    Word scope = depth > 0 && depth <= MOST_SCOPES ? walker->scopes[depth - 1].name : (Word){0};
    if (scope.length && walker->depth.blocks == 0)
        walker->outline->visit(&(Occurrence){scope, at, USAGE_INCLUDER}, walker->outline->data);
}

static const char *read_directive(BraceWalker *walker, const char *at)
{
    const char *end = c_line_end(at);
    walker->directive_end = end;
    pass_over(walker, at, end);
    DirectiveKind kind = conditions_follow(walker->conditions, at);
    if (kind == DIRECTIVE_IF)
        g_array_append_val(walker->depths, walker->depth);
    else if (kind == DIRECTIVE_ELSE)
        walker->depth = g_array_index(walker->depths, Depth, walker->depths->len - 1);
    else if (kind == DIRECTIVE_ENDIF)
        g_array_set_size(walker->depths, walker->depths->len - 1);
    Word directive = c_directive_name(at);
    if (word_is(directive, "include"))
        visit_includer(walker, at);
    /* Only these hold code; the others hold the names of macros and files, or prose. */
    if (walker->mark < end && !word_is_among(directive, "define pragma"))
        drop_marks(walker, end);
    return at + 1;
}

/* Rust's strings may span lines, and its raw ones are r"..." or r#"..."#. */
static const char *skip_rust_string(const char *quote)
{
    size_t hashes = 0;
    while (quote[-1 - (ptrdiff_t)hashes] == '#')
        hashes++;
    bool is_raw = word_is_among(c_word_before(quote - hashes), "r br cr");
    const char *at = quote + 1;
    for (; *at && !(*at == '"' && (!is_raw || strspn(at + 1, "#") >= hashes)); at++)
        at += !is_raw && *at == '\\' && at[1];
    return at + (*at != '\0');
}

/*
 * A string is no witness, unless it is a name and nothing else, as those given to dlsym() and
 * alias() are, or is assembly.
 */
static const char *read_string(BraceWalker *walker, const char *quote)
{
    const char *end =
        walker->outline->language == LANGUAGE_RUST ? skip_rust_string(quote) : c_skip_string(quote);
    if (walker->mark >= end)
        return end;
    Word word = c_word_at(walker->mark);
    const char *before = quote - 1;
    while (before >= walker->outline->marks->text && g_ascii_isspace(*before))
        before--;
    bool is_name = word.start == quote + 1 && word_end(word) + 1 == end && *before != '"';
    bool is_label =
        *word_end(word) == ':' && (word_end(word)[1] == '\\' || word_end(word)[1] == '"');
    if (is_name || (is_label && word.start == quote + 1) ||
        word_is_among(word_previous(word), "globl global weak"))
        visit_marks(walker, word_end(word));
    return drop_marks(walker, end);
}

static const char *read_comment(BraceWalker *walker, const char *at)
{
    const char *end = c_skip_comment(at);
    if (end == at)
        return at + 1;
    /* What an unclosed comment would hide is more likely code than not. */
    if (!*end && at[1] == '*' && !(end[-1] == '/' && end[-2] == '*')) {
        visit_marks(walker, end);
        walker->is_misread = true;
    }
    if (at < walker->directive_end && end > walker->directive_end)
        walker->directive_end = c_line_end(end);
    pass_over(walker, at, MAX(end, walker->directive_end));
    return drop_marks(walker, end);
}

static const char *read_special(BraceWalker *walker, const char *at)
{
    Language language = walker->outline->language;
    if (*at == '/')
        return read_comment(walker, at);
    if (*at == '"')
        return read_string(walker, at);
    if (*at == '\'')
        return c_step(at);
    if (at < walker->directive_end)
        return at + 1;
    if (*at == '#')
        return language != LANGUAGE_RUST && c_begins_line(at) ? read_directive(walker, at) : at + 1;
    /* A grammar's code stands between %{ and %}, and its patterns escape their braces. */
    if (*at == ';' || (language == LANGUAGE_GRAMMAR && (at[-1] == '%' || at[-1] == '\\')))
        begin_statement(walker, at + 1);
    else if (*at == '{')
        open_brace(walker, at);
    else
        close_brace(walker, at);
    return at + 1;
}

bool outline_braces(const Outline *outline)
{
    g_autoptr(GArray) conditions = ARRAY_OF(Condition, NULL);
    g_autoptr(GArray) depths = ARRAY_OF(Depth, NULL);
    const char *text = outline->marks->text;
    BraceWalker walker = {outline, marks_next(outline->marks, text), text, .conditions = conditions,
                          .depths = depths};
    begin_statement(&walker, text);
    for (const char *at = text;; at = read_special(&walker, at)) {
        at += strcspn(at, walker.depth.blocks > 0 ? "{}/\"'#" : "{}/\"'#;");
        visit_marks(&walker, at);
        if (!*at)
            return !walker.is_misread && walker.depth.blocks + walker.depth.scopes == 0;
    }
}
