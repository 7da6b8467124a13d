/* Languages in which a line says enough: assembly, Fortran, Cython, scripts and schemas. */
#include "context.h"
#include "outline.h"

typedef struct {
    const Outline *outline;
    GArray *conditions; /* Condition */
    Word module;        /* of Fortran: the one that is open */
} LineWalker;

/* In fixed form a 'c' in the first column begins a comment; in free form it may begin `call`. */
static bool is_fixed_form_comment(const char *line)
{
    return *line == '*' ||
           (*line == 'c' && !word_is_among(c_word_at(line), "call character complex class common"));
}

static bool begins_comment(Language language, const char *at)
{
    switch (language) {
    case LANGUAGE_FORTRAN:
        return *at == '!' || (at[-1] == '\n' && is_fixed_form_comment(at));
    case LANGUAGE_ASSEMBLY:
        /* Elsewhere these part statements, or mark a number or a symbol's type. */
        return (*at == '/' && at[1] == '/') ||
               (strchr("#;@!", *at) && g_ascii_isspace(at[-1]) &&
                (g_ascii_isspace(at[1]) || at[1] == *at || (*at != '#' && c_begins_line(at))));
    case LANGUAGE_SCHEMA:
        return *at == '/' && at[1] == '/' && at[-1] != ':';
    default:
        return *at == '#' && g_ascii_isspace(at[-1]);
    }
}

/* Where a comment or a documentation string that begins at `at` ends; `at` if none begins. */
static const char *skip_hidden(Language language, const char *at)
{
    const char *close = NULL;
    if (language == LANGUAGE_CYTHON && (*at == '"' || *at == '\'') && at[1] == *at && at[2] == *at)
        close = *at == '"' ? "\"\"\"" : "'''";
    else if (language != LANGUAGE_CYTHON && language != LANGUAGE_SCRIPT && *at == '/' &&
             at[1] == '*')
        close = language == LANGUAGE_FORTRAN && !g_ascii_isspace(at[-1]) ? NULL : "*/";
    if (!close)
        return begins_comment(language, at) ? strchrnul(at, '\n') : at;
    const char *end = strstr(at + 2, close);
    return end ? end + strlen(close) : strchr(at, '\0');
}

static Usage usage_of(Language language, Word word, Word first)
{
    Word previous = word_previous(word);
    if (language == LANGUAGE_FORTRAN && word_is(previous, "module") &&
        previous.start == first.start && !word_is_among(word, "procedure subroutine function"))
        return USAGE_CLASS; /* as a class does, a module lists all its members */
    if (language == LANGUAGE_FORTRAN &&
        word_is_among(previous, "subroutine function entry program"))
        return word_is(first, "end") ? USAGE_MENTION : USAGE_FUNCTION;
    if (language == LANGUAGE_ASSEMBLY && ((word.start == first.start && *word_end(word) == ':') ||
                                          (word.start[-1] == '(' && c_word_is_capitals(first) &&
                                           (memmem(first.start, first.length, "ENTRY", 5) ||
                                            memmem(first.start, first.length, "START", 5)))))
        return USAGE_FUNCTION;
    if (language == LANGUAGE_CYTHON && word_is(previous, "class"))
        return USAGE_CLASS;
    if (language == LANGUAGE_CYTHON && word_is_among(first, "def cdef cpdef async") &&
        word_is_called(word))
        return USAGE_FUNCTION;
    return word_is_called(word) || word_is(previous, "call") ? USAGE_CALL : USAGE_MENTION;
}

static void visit_word(LineWalker *walker, Word word, Word first, bool is_marked)
{
    const Outline *outline = walker->outline;
    Usage usage = usage_of(outline->language, word, first);
    bool opens_module = usage == USAGE_CLASS && outline->language == LANGUAGE_FORTRAN;
    if (is_marked || usage > USAGE_VARIABLE) {
        Occurrence occurrence = {
            word, .usage = usage, .condition = conditions_innermost(walker->conditions),
            .scopes = {walker->module}, .scope_count = walker->module.length && !opens_module};
        outline->visit(&occurrence, outline->data);
    }
    if (opens_module)
        walker->module = word;
    else if (word_is(word, "module") && word_is(first, "end"))
        walker->module = (Word){0};
}

void outline_lines(const Outline *outline)
{
    g_autoptr(GArray) conditions = ARRAY_OF(Condition, NULL);
    LineWalker walker = {outline, conditions};
    Language language = outline->language;
    bool has_directives = language == LANGUAGE_ASSEMBLY || language == LANGUAGE_FORTRAN;
    Word first = {0}; /* of the line */
    for (const char *at = outline->marks->text; *at;) {
        if (has_directives && *at == '#' && c_begins_line(at) &&
            conditions_follow(conditions, at) != DIRECTIVE_OTHER) {
            at = c_line_end(at);
            continue;
        }
        const char *past = skip_hidden(language, at);
        Word word = c_word_at(at);
        if (past == at && word.length) {
            first = first.length ? first : word;
            visit_word(&walker, word, first, marks_has(outline->marks, at));
        }
        first = *at == '\n' ? (Word){0} : first;
        at = past > at ? past : at + MAX(word.length, 1);
    }
}
