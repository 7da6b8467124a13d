#include "runs.h"

#include "audit/source_text.h"
#include "audit/text_file.h"

enum {
    MOST_INDIRECTIONS = 8 /* from a hook, through variables and macros, to its literals */
};

/* The search for runs, with what it has followed already. */
typedef struct {
    Source *source;
    Tool tool;
    GHashTable *followed; /* names */
} RunSearch;

static const Token *first_token(const GArray *tokens)
{
    return &g_array_index(tokens, Token, 0);
}

/* Where the initializer of a variable of this name begins: `a = `, `a[] = ` or `a[]{`. */
static const Token *initializer_of(const Token *name)
{
    const Token *next = token_next(name);
    bool is_array = token_is(next, "[");
    for (int left = MOST_INDIRECTIONS; is_array && left > 0 && !token_is(next, "]"); left--)
        next = token_next(next);
    next = is_array ? token_next(next) : next;
    bool is_assigned = token_is(next, "=") && !token_is(token_next(next), "=");
    return is_assigned || (token_is(next, "{") && token_next(next)->kind == TOKEN_STRING) ? next + 1
                                                                                          : NULL;
}

static void index_definitions(Source *source)
{
    for (const Token *token = first_token(source->tokens); token->kind; token++) {
        Word name = token->kind == TOKEN_DIRECTIVE                       ? directive_macro(token)
                    : token->kind == TOKEN_WORD && initializer_of(token) ? token->text
                                                                         : (Word){0};
        if (name.length)
            lists_add(source->definitions, g_strndup(name.start, name.length), token);
    }
}

static const GPtrArray *definitions_of(const Source *source, Word name)
{
    g_autofree char *key = g_strndup(name.start, name.length);
    return g_hash_table_lookup(source->definitions, key);
}

bool source_has_lines_for(const Source *source, Word macro)
{
    const GPtrArray *all = definitions_of(source, macro);
    const Token *first = all ? all->pdata[0] : NULL;
    if (!first || first->kind != TOKEN_DIRECTIVE)
        return false;
    g_autoptr(GArray) tokens = tokens_read_macro(first);
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (const Token *token = first_token(tokens); token->kind; token++)
        if (token->kind == TOKEN_STRING)
            literal_decode(token->text, bytes, NULL);
    return bytes->len == 0 ? tokens->len <= 1 : bytes->str[bytes->len - 1] == '\n';
}

/* Past a word, and past its arguments if it is called. */
static const Token *skip_call(const Token *word)
{
    const Token *token = token_next(word);
    if (!token_is(token, "("))
        return word + 1;
    for (int depth = 0; token->kind && (depth += token_is(token, "(") - token_is(token, ")")) > 0;)
        token++;
    return token + (token->kind != TOKEN_END);
}

/* The end of the strings, macros, comments and directives from `token` on. */
static const Token *end_of_run(const Token *token, bool *has_string)
{
    *has_string = false;
    while (token->kind && token->kind != TOKEN_PUNCTUATION && !token_is(token, "return")) {
        *has_string |= token->kind == TOKEN_STRING;
        token = run_next(token);
    }
    return token;
}

static bool follow_name(const RunSearch *trail, Word name, int depth);

/* Adds the runs of the expression that begins at `token`. False if it leads to none. */
static bool follow_expression(const RunSearch *trail, const Token *token, unsigned branch,
                              bool is_in_macro, int depth)
{
    bool has_run = false;
    for (int braces = 0; token->kind && !token_is(token, ";") && braces >= 0;) {
        bool has_string = false;
        const Token *end = end_of_run(token, &has_string);
        LiteralRun run = {token, end, trail->tool, branch, is_in_macro};
        if (has_string)
            g_array_append_val(trail->source->runs, run);
        has_run |= has_string;
        /* What stands before a '?' is a condition, and a macro inside a line is no run. */
        for (; token < end && !token_is(end, "?"); token = run_next(token))
            if (token->kind == TOKEN_WORD && !token_is(token_next(token), "(") &&
                (!has_string || source_has_lines_for(trail->source, token->text)))
                has_run |= follow_name(trail, token->text, depth + 1);
        /* The elements of an array of strings are not joined. */
        if (token_is(end, ",") || token_is(end, "return"))
            break;
        braces += token_is(end, "{") - token_is(end, "}");
        token = end + (end->kind && !token_is(end, ";"));
    }
    return has_run;
}

static bool follow_name(const RunSearch *trail, Word name, int depth)
{
    Source *source = trail->source;
    const GPtrArray *all = definitions_of(source, name);
    if (!all) {
        if (word_is_among(name, "NULL nullptr 0"))
            return true;
        if (!word_is_among(name, "const char static_cast reinterpret_cast const_cast"))
            g_ptr_array_add(source->elsewhere, g_strndup(name.start, name.length));
        return false;
    }
    if (depth > MOST_INDIRECTIONS ||
        !g_hash_table_add(trail->followed, g_strndup(name.start, name.length)))
        return true;
    bool has_run = false;
    FOR_EACH (const Token, definition, all) {
        bool is_macro = definition->kind == TOKEN_DIRECTIVE;
        if (is_macro)
            g_ptr_array_add(source->macro_tokens, tokens_read_macro(definition));
        const Token *first =
            is_macro ? first_token(source->macro_tokens->pdata[source->macro_tokens->len - 1])
                     : initializer_of(definition);
        has_run |= follow_expression(trail, first, definition->branch, is_macro, depth);
    }
    return has_run;
}

/* The brace of the function that `name` begins to define; NULL if it only declares one. */
static const Token *body_of(const Token *name)
{
    enum {
        LONGEST_HEAD = 32 /* tokens, with attributes */
    };
    const Token *token = token_is(token_next(name), "(") ? skip_call(name) - 1 : NULL;
    for (int left = LONGEST_HEAD; token && left > 0; left--) {
        token = token_next(token->kind == TOKEN_WORD ? skip_call(token) - 1 : token);
        if (token_is(token, "{"))
            return token;
        if (token->kind != TOKEN_WORD && !word_is_among(token->text, "- > *"))
            break;
    }
    return NULL;
}

/* Returns the token after the body. */
static const Token *follow_hook(const RunSearch *trail, const Token *name, const Token *token)
{
    Source *source = trail->source;
    for (int depth = 0; token->kind && (depth += token_is(token, "{") - token_is(token, "}")) > 0;
         token++) {
        unsigned known = source->elsewhere->len;
        if (token_is(token, "return") &&
            !follow_expression(trail, token + 1, token->branch, false, 0) &&
            source->elsewhere->len == known && !g_ptr_array_find(source->unclear, name, NULL))
            g_ptr_array_add(source->unclear, (Token *)name);
    }
    return token;
}

static void follow_hooks(Source *source, GHashTable *followed)
{
    for (const Token *token = first_token(source->tokens); token->kind;
         token += token->kind != TOKEN_END) {
        if (token->kind != TOKEN_WORD || !g_str_has_prefix(token->text.start, "__"))
            continue;
        g_autofree char *name = g_strndup(token->text.start, token->text.length);
        RunSearch trail = {source, tool_from_hook(name), followed};
        const Token *body = trail.tool ? body_of(token) : NULL;
        token = body ? follow_hook(&trail, token, body) : token;
    }
}

/* ---- Arrays whose hook is in another file ---- */

static Tool tool_in_name(const char *name)
{
    for (unsigned tool = 0; tool < TOOL_COUNT; tool++)
        if (tool_dialect((Tool)tool)->hook && strcasestr(name, tool_id((Tool)tool)))
            return (Tool)tool;
    return TOOL_NONE;
}

/* The sanitizer whose rules the literals are; TOOL_NONE if they may be anything else. */
static Tool tool_of_array(const char *name, const Token *first)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool has_string = false;
    for (const Token *end = end_of_run(first, &has_string); first < end; first++)
        if (first->kind == TOKEN_STRING)
            literal_decode(first->text, text, NULL);
    /* The name of Chromium's kLSanDefaultSuppressions leaves no doubt, whatever it holds. */
    if (has_string && tool_in_name(name) && strcasestr(name, "default") &&
        strcasestr(name, "supp") && (strchr(text->str, '\n') || text->len == 0))
        return tool_in_name(name);
    if (!strchr(text->str, '\n') || strchr(text->str, '%'))
        return TOOL_NONE;
    g_autoptr(RuleFile) file = rule_file_parse("", text->str, text->len, (RuleReading){0});
    unsigned sound = 0;
    FOR_EACH (const Rule, rule, file->rules)
        sound += !rule_has_flaw(rule, FLAW_REFUSED) && !strstr(rule->name, ": ");
    return sound * 2 > file->rules->len && tool_dialect(file->reading.tool)->hook
               ? file->reading.tool
               : TOOL_NONE;
}

static int compare_runs(const void *a, const void *b)
{
    const LiteralRun *left = a, *right = b;
    return COMPARE(left->first->text.start, right->first->text.start)
               ?: COMPARE(left->tool, right->tool);
}

/* Leaves each run once, although several names may lead to it. */
static void settle_runs(GArray *runs)
{
    g_array_sort(runs, compare_runs);
    unsigned kept = 0;
    for (unsigned i = 0; i < runs->len; i++) {
        LiteralRun run = g_array_index(runs, LiteralRun, i);
        if (kept == 0 || run.first->text.start >=
                             word_end(g_array_index(runs, LiteralRun, kept - 1).end[-1].text))
            g_array_index(runs, LiteralRun, kept++) = run;
    }
    g_array_set_size(runs, kept);
}

static void add_arrays(Source *source, const char *wanted, bool is_by_name, GHashTable *followed)
{
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(source->definitions), (GCompareFunc)strcmp);
    for (const GList *each = names; each; each = each->next) {
        const char *name = each->data;
        const Token *definition = definitions_of(source, word_of(name))->pdata[0];
        if (definition->kind != TOKEN_WORD || (wanted && strcmp(wanted, name) != 0) ||
            (is_by_name && !strcasestr(name, "suppressions")))
            continue;
        const Token *first = initializer_of(definition);
        first = token_is(token_next(first - 1), "{") ? token_next(first - 1) + 1 : first;
        RunSearch trail = {source, tool_of_array(name, first), followed};
        if (trail.tool)
            follow_name(&trail, definition->text, 0);
    }
    settle_runs(source->runs);
}

void source_add_arrays(Source *source, const char *name)
{
    g_autoptr(GHashTable) followed = STRING_TABLE(NULL);
    add_arrays(source, name, false, followed);
}

Source *source_read(const char *path, const char *text, size_t length)
{
    Source *source = g_rc_box_new(Source);
    char *buffer =
        memset(g_malloc0(SOURCE_PADDING + length + SOURCE_PADDING), '\n', SOURCE_PADDING);
    char *copy = memcpy(buffer + SOURCE_PADDING, text, length);
    for (char *nul = copy; (nul = memchr(nul, '\0', length - (size_t)(nul - copy)));)
        *nul = ' ';
    if (g_str_has_prefix(copy, UTF8_BOM))
        memset(copy, ' ', strlen(UTF8_BOM));
    *source =
        (Source){.path = g_strdup(path),
                 .buffer = buffer,
                 .text = copy,
                 .length = length,
                 .branches = ARRAY_OF(IfBranch, NULL),
                 .macro_tokens = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                 .definitions = STRING_TABLE(g_ptr_array_unref),
                 .runs = ARRAY_OF(LiteralRun, NULL),
                 .elsewhere = g_ptr_array_new_with_free_func(g_free),
                 .unclear = g_ptr_array_new()};
    source->tokens = tokens_read(copy, source->branches);
    index_definitions(source);
    g_autoptr(GHashTable) followed = STRING_TABLE(NULL);
    follow_hooks(source, followed);
    add_arrays(source, NULL, true, followed);
    return source;
}

static void source_clear(void *data)
{
    Source *source = data;
    g_free(source->path);
    g_free(source->buffer);
    g_array_unref(source->tokens);
    g_array_unref(source->branches);
    g_ptr_array_unref(source->macro_tokens);
    g_hash_table_unref(source->definitions);
    g_array_unref(source->runs);
    g_ptr_array_unref(source->elsewhere);
    g_ptr_array_unref(source->unclear);
}

void source_release(Source *source)
{
    g_rc_box_release_full(source, source_clear);
}

const Token *run_next(const Token *token)
{
    return token->kind == TOKEN_WORD ? skip_call(token) : token + 1;
}
