#include "makers.h"

#include "context.h"
#include "symtab/sieve.h"

enum {
    LONGEST_HOLE = 60, /* as {{ method.name | lower }} */
};

typedef struct {
    Sighting first;
    Sighting declaration; /* the first where a generator writes it as the name of a function */
} Template;

struct Templates {
    GHashTable *places; /* a glob, to its Template */
    Sieve *macro_marks;
};

Templates *templates_new(void)
{
    Templates *templates = g_new(Templates, 1);
    *templates = (Templates){STRING_TABLE(g_free), SIEVE_OF("##", ")(", ") (", "[<")};
    return templates;
}

void templates_free(Templates *templates)
{
    g_hash_table_unref(templates->places);
    sieve_free(templates->macro_marks);
    g_free(templates);
}

/* Names in capitals are those of constants, of which Linux pastes together a hundred thousand. */
static void add_template(Templates *templates, Visit *visit, const char *glob, const char *at,
                         bool declares)
{
    g_autofree char *folded =
        visit->kind.language == LANGUAGE_FORTRAN ? g_ascii_strdown(glob, -1) : NULL;
    glob = folded ?: glob;
    if (strlen(glob) > LONGEST_STEM || !strpbrk(glob, "abcdefghijklmnopqrstuvwxyz"))
        return;
    unsigned line = visit_line(visit, at);
    pthread_mutex_lock(visit->lock);
    Template *template = g_hash_table_lookup(templates->places, glob);
    if (!template)
        g_hash_table_insert(templates->places, g_strdup(glob), template = g_new0(Template, 1));
    sighting_note(&template->first, visit->source->file, line);
    if (declares)
        sighting_note(&template->declaration, visit->source->file, line);
    pthread_mutex_unlock(visit->lock);
}

/* ---- The preprocessor ---- */

static bool is_parameter(Word word, Word parameters)
{
    for (const char *at = parameters.start; at < word_end(parameters);) {
        Word parameter = c_word_at(at);
        if (parameter.length == word.length && memcmp(at, word.start, word.length) == 0)
            return true;
        at += MAX(parameter.length, 1);
    }
    return word_is(word, "__VA_ARGS__");
}

static void read_macro(Templates *templates, Visit *visit, Word name, const char *end)
{
    enum {
        LONGEST_PARAMETERS = 1000
    };
    const char *at = word_end(name);
    const char *close =
        *at == '(' ? memchr(at, ')', MIN((size_t)(end - at), LONGEST_PARAMETERS)) : NULL;
    Word parameters = {at, close ? (size_t)(close - at) : 0};
    g_autoptr(GString) glob = g_string_new(NULL);
    for (bool is_pasted = false; at < end;) {
        Word word = c_word_at(at);
        const char *next = word.length ? c_skip_space(word_end(word)) : at + 1;
        bool pastes = word.length && next[0] == '#' && next[1] == '#';
        if ((pastes || is_pasted) && is_parameter(word, parameters))
            g_string_append_c(glob, '*');
        else if (pastes || is_pasted)
            g_string_append_len(glob, word.start, (gssize)word.length);
        if (is_pasted && !pastes) {
            add_template(templates, visit, glob->str, at, false);
            /* The macro that it is handed to may add more. */
            if (*next == ')' && c_word_is_capitals(word_callee(word)))
                add_template(templates, visit, g_string_append_c(glob, '*')->str, at, false);
            g_string_truncate(glob, 0);
        }
        is_pasted = pastes;
        at = pastes ? c_skip_space(next + 2) : next;
    }
}

/* In NAME(tree, find)(...), a macro names a function. `close` is at the end of its arguments. */
static void read_naming(Templates *templates, Visit *visit, const char *close)
{
    const char *open = close - 1;
    while (close - open < LONGEST_HOLE && (c_is_word_byte(*open) || *open == ',' || *open == ' '))
        open--;
    Word macro = word_previous((Word){open});
    if (*open != '(' || !c_word_is_capitals(macro) ||
        (word_looks_commented(macro) && visit_is_comment(visit, open)))
        return;
    char glob[LONGEST_HOLE + 2] = "*", *end = glob + 1;
    for (const char *at = open + 1; at <= close; at++)
        if (c_is_word_byte(*at) && (*at != '_' || end[-1] != '*'))
            *end++ = *at;
        else if (end[-1] != '*')
            *end++ = '*';
    *end = '\0';
    add_template(templates, visit, glob, open, word_names_procedure(macro));
}

/* Rust's paste! makes one name of [<get_ $name _at>]. */
static void read_rust_paste(Templates *templates, Visit *visit, const char *open)
{
    g_autoptr(GString) glob = g_string_new(NULL);
    for (const char *at = open; *at && *at != '>' && at - open < LONGEST_HOLE;) {
        Word word = c_word_at(at);
        if (word.length && at[-1] == '$')
            g_string_append_c(glob, '*');
        else if (at[-1] != ':') /* as in $name:snake */
            g_string_append_len(glob, word.start, (gssize)word.length);
        at += MAX(word.length, 1);
    }
    add_template(templates, visit, glob->str, open, word_is(word_previous((Word){open}), "fn"));
}

typedef struct {
    Templates *templates;
    Visit *visit;
    const char *read_to; /* the end of the last line that was read for its pastes */
} MacroScan;

static bool read_mark(size_t offset, void *data)
{
    MacroScan *scan = data;
    const char *at = scan->visit->source->text + offset;
    if (*at == ')') {
        read_naming(scan->templates, scan->visit, at);
    } else if (*at == '[') {
        if (scan->visit->kind.language == LANGUAGE_RUST && !visit_is_comment(scan->visit, at))
            read_rust_paste(scan->templates, scan->visit, at);
    } else if (at >= scan->read_to) {
        scan->read_to = c_line_end(at);
        Word macro = macro_around(at);
        if (macro.start)
            read_macro(scan->templates, scan->visit, macro, scan->read_to);
    }
    return true;
}

void templates_read_macros(Templates *templates, Visit *visit)
{
    const SourceText *source = visit->source;
    sieve_scan(templates->macro_marks, source->text, source->length, read_mark,
               &(MacroScan){templates, visit, source->text});
}

/* ---- Parser generators ---- */

void templates_read_grammar(Templates *templates, Visit *visit)
{
    static const char *const made[] = {
        "parse",         "push_parse", "lex",         "lex_*",   "error",          "destruct",
        "restart",       "wrap",       "alloc",       "realloc", "free",           "get_*",
        "set_*",         "_scan_*",    "*_buffer*",   "_get_*",  "_try_NUL_trans", "_fatal_error",
        "_init_globals", "pstate_*",   "syntax_error"};
    const char *text = visit->source->text;
    const GRegex *form = regex_of("(?m)^%.*\\b(?:prefix|name)[ \t=]*[\"{ ](\\w+)");
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *prefix =
        g_regex_match(form, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(made); i++) {
        /* A prefix that is given on the command line ends in yy by custom. */
        g_autofree char *usual = g_strconcat("*yy", made[i], NULL);
        g_autofree char *own = g_strconcat(prefix ?: "yy", made[i], NULL);
        add_template(templates, visit, usual, text, true);
        add_template(templates, visit, own, text, true);
    }
}

/* ---- Scripts and template files ---- */

static const char *past(const char *at, const char *close)
{
    const char *end = memmem(at + 1, strnlen(at + 1, LONGEST_HOLE), close, strlen(close));
    return end && !memchr(at, ';', (size_t)(end - at)) && !memchr(at, '\n', (size_t)(end - at))
               ? end + strlen(close)
               : NULL;
}

/* GNU as has \name and \(), and NASM has %1 and %{1}. */
static const char *skip_assemblers_hole(const char *at)
{
    if (*at == '%')
        return g_ascii_isdigit(at[1]) ? at + 2 : at[1] == '{' ? past(at, "}") : NULL;
    Word name = c_word_at(at + 1);
    return at[1] == '(' ? past(at, ")") : name.length ? word_end(name) : NULL;
}

/* The end of what a language fills in, as ${a}, $a, {a}, @A@ or %s; NULL if none is at `at`. */
static const char *skip_hole(const char *at, Language language)
{
    const char *name_end = word_end(c_word_at(at + 1));
    if (language == LANGUAGE_ASSEMBLY && (*at == '\\' || *at == '%'))
        return skip_assemblers_hole(at);
    switch (*at) {
    case '$':
    case '#':
        if (at[1] == '{' || at[1] == '(')
            return past(at, at[1] == '{' ? "}" : ")");
        return *at == '$' && name_end > at + 1 ? g_ascii_isdigit(at[1]) ? at + 2 : name_end : NULL;
    case '{':
        return past(at, at[1] == '{' ? "}}" : "}");
    case '@':
        return *name_end == '@' ? name_end + 1 : NULL;
    case '<':
        return at[1] == '%' ? past(at, "%>") : NULL;
    case '%':
        at = at[1] == '(' ? past(at, ")") : at + 1 + strspn(at + 1, "0123456789");
        return at && *at && strchr("sdiux", *at) ? at + 1 : NULL;
    case '"':
    case '\'': /* what stands between two strings that are joined, as in "get_" + name + "_at" */
        at = at[-1] == '_' ? past(at, (char[]){*at, '\0'}) : NULL;
        return at && (*at == '_' || *at == '(') ? at : NULL;
    case '&': /* sed's */
        return at[-1] == '_' && at[1] == '_' ? at + 1 : NULL;
    default:
        return NULL;
    }
}

/* Prose sums functions up as get_{a,b}(). No template has such a hole, and no shell expands it. */
static bool is_summary(const char *start, const char *end)
{
    g_autofree char *name = g_strndup(start, (size_t)(end - start));
    return *end == '(' && strchr(name, ',') && text_matches("[^${]\\{\\w*(,\\w*)+\\}", name);
}

const char *templates_read_line(Templates *templates, Visit *visit, const char *at)
{
    const char *end = at;
    for (int left = LONGEST_LINE; left > 0 && *end && *end != '\n'; left--)
        end++;
    at = c_line_start(at, LONGEST_LINE);
    const char *first = at + strspn(at, " \t");
    g_autoptr(GString) glob = g_string_new(NULL);
    for (at = g_str_has_prefix(first, "# ") ? end : at; at < end; at++) {
        /* A string that begins or ends with an underscore is joined to another. */
        const char *start = at;
        g_string_assign(glob, *at == '_' && strchr("\"'", at[-1]) && at[1] != '_' ? "*" : "");
        for (const char *hole;
             (hole = *at ? skip_hole(at, visit->kind.language) : NULL) || c_is_word_byte(*at);) {
            g_string_append_c(glob, hole ? '*' : *at);
            at = hole ?: at + 1;
        }
        if (at[-1] == '_' && (*at == '"' || *at == '\''))
            g_string_append_c(glob, '*');
        if (strchr(glob->str, '*') && !is_summary(start, at) && !visit_is_comment(visit, start))
            add_template(templates, visit, glob->str, start,
                         at[*at == ' '] == '(' &&
                             word_previous((Word){start - (start[-1] == '*')}).length > 0);
        /* What looked like a hole may be a block of code, with templates of its own. */
        at = *start == '{' ? start : at;
    }
    return end;
}

/* ---- Matching ---- */

/*
 * A template of one word fits too many names to count by itself, unless that word is the name's
 * family and one more follows for each hole, or is glued to the rest as in cosf. More would be
 * handed to the maker, and be found as a part.
 */
static bool is_telling(const char *glob, const Template *template, const NameShape *name)
{
    g_autofree char *literal = g_strdelimit(g_strdup(glob), "*", '_');
    NameShape shape;
    name_shape_of_symbol(literal, &shape);
    unsigned holes = 1;
    for (const char *at = glob; (at = strstr(at, "*_*")); at += strlen("*_"))
        holes++;
    return shape.word_count > 1 || name->word_count == 1 || template->declaration.file ||
           (*glob != '*' && !name_has_common_family(&shape) && name->word_count <= 1 + holes);
}

/* Macros of other projects add these, and loops add numbers and the letters of types. */
static bool has_usual_ending(const char *name, const NameShape *shape)
{
    static const char *const of_gobject[] = {"_get_type", "_get_type_once", "_class_intern_init",
                                             "_get_instance_private", "_register_type"};
    for (size_t i = 0; i < G_N_ELEMENTS(of_gobject); i++)
        if (g_str_has_suffix(name, of_gobject[i]))
            return true;
    const char *last =
        shape->word_count ? shape->stem + shape->words[shape->word_count - 1].start : "";
    return is_mere_suffix(strcspn(last, "_")) || strpbrk(last, "0123456789");
}

static void match_name(const Templates *templates, const GPtrArray *globs, const char *name,
                       Maker *maker)
{
    NameShape shape;
    name_shape_of_symbol(name, &shape);
    maker->has_ending |= has_usual_ending(name, &shape);
    FOR_EACH (const char, glob, globs) {
        if (!pattern_matches((Pattern){PATTERN_GLOB, glob}, name, NULL))
            continue;
        const Template *template = g_hash_table_lookup(templates->places, glob);
        const Sighting *place =
            template->declaration.file ? &template->declaration : &template->first;
        maker->has_ending |= !g_str_has_suffix(glob, "*") || template->declaration.file;
        if (is_telling(glob, template, &shape))
            sighting_note(&maker->place, place->file, place->line);
    }
}

void templates_match(const Templates *templates, const GPtrArray *inquiries)
{
    g_autoptr(Sieve) sieve = sieve_new();
    FOR_EACH_KEY (char, glob, templates->places) {
        g_autofree char *literal = glob_literal(glob);
        if (strlen(literal) >= SIEVE_SHORTEST_TOKEN)
            sieve_add(sieve, literal, glob);
    }
    sieve_seal(sieve);
    g_autoptr(GPtrArray) globs = g_ptr_array_new();
    for (unsigned i = 0; i < 2 * inquiries->len; i++) {
        Inquiry *inquiry = inquiries->pdata[i / 2];
        const char *name = i % 2 ? inquiry->owner : inquiry->name;
        if (!name || inquiry->sure.rank != RANK_NONE)
            continue;
        sieve_items(sieve, name, globs);
        match_name(templates, globs, name, i % 2 ? &inquiry->owner_maker : &inquiry->maker);
    }
}
