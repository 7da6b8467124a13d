#include "audit/definitions.h"

#include "audit/text_file.h"
#include "context.h"
#include "early_phases.h"
#include "inquiry.h"

/* A token of a body has the hash of its word in the upper half, so that words can be looked up. */
#define WORD_BITS (~UINT64_C(0) << 32)

typedef struct {
    const char *at;
    uint64_t token;
} HeadToken;

typedef struct {
    Language language;
    const char *module; /* the scopes that the file's place gives to all in it; may be empty */
    GPtrArray *all;
    GHashTable *by_name;
    Definition *open; /* whose body is being read; may be NULL */
    GArray *head;     /* HeadToken: the words outside a body, since the last definition */
} DefinitionReader;

static void definition_free(void *data)
{
    Definition *definition = data;
    g_array_unref(definition->body);
    g_free(definition->name);
    g_free(definition);
}

/* In the body of `owner`, which may be NULL, its own name counts the same whatever that is. */
static uint64_t token_of(Word word, const Definition *owner)
{
    uint64_t rest = 0;
    const char *at = word_end(word);
    /* What follows a closing brace may be the next definition's. */
    while (*(at = c_skip_space(at)) && !c_is_word_byte(*at) && !strchr("}#", *at) &&
           at - word.start < LONGEST_LINE) {
        const char *end = *at == '"' ? c_skip_string(at) : at + 1;
        rest = word_hash((Word){at, (size_t)(end - at)}, rest);
        at = end;
    }
    Word counted = owner && word_is(word, owner->word) ? (Word){0} : word;
    return (word_hash(counted, 0) & WORD_BITS) | (rest & ~WORD_BITS);
}

/* The scopes of the occurrence, and then `last` unless that is empty. The caller frees. */
static char *join_scopes(const DefinitionReader *reader, const Occurrence *occurrence, Word last)
{
    GString *name = g_string_new(reader->module);
    occurrence_append_name(occurrence, 0, last, name);
    return g_string_free(name, false);
}

/* 0 if it defines nothing that a rule could name. */
static DefinitionKind kind_defined(const Occurrence *occurrence, Language language)
{
    switch (occurrence->usage) {
    case USAGE_FUNCTION:
        return DEFINES_FUNCTION;
    case USAGE_STRUCT:
    case USAGE_CLASS:
        return occurrence_is_class(occurrence, language) ? DEFINES_CLASS : 0;
    case USAGE_VARIABLE:
        return occurrence->is_in_class ? 0 : DEFINES_VARIABLE;
    default:
        return 0;
    }
}

static bool is_macro_call(Word word)
{
    const char *open = c_skip_space(word_end(word));
    const char *close = *open == '(' ? strpbrk(open + 1, "()") : NULL;
    return close &&
           (c_word_is_capitals(word) || (*close == ')' && *c_skip_space(close + 1) == '('));
}

/* Overloads, and the branches of an #if, add up to one definition. */
static Definition *definition_for(DefinitionReader *reader, const Occurrence *occurrence,
                                  DefinitionKind kind)
{
    g_autofree char *name = join_scopes(reader, occurrence, occurrence->word);
    Definition *definition = g_hash_table_lookup(reader->by_name, name);
    if (definition)
        return definition;
    definition = g_new(Definition, 1);
    *definition =
        (Definition){.name = name,
                     .word = strchr(name, '\0') - occurrence->word.length,
                     .kind = kind,
                     .is_static = occurrence->is_static,
                     .is_fortran = reader->language == LANGUAGE_FORTRAN,
                     .branch = occurrence->condition.branch ?: occurrence->condition.opening,
                     .is_macro_call = is_macro_call(occurrence->word),
                     .body = ARRAY_OF(uint64_t, NULL)};
    g_hash_table_insert(reader->by_name, g_steal_pointer(&name), definition);
    g_ptr_array_add(reader->all, definition);
    return definition;
}

static void open_definition(DefinitionReader *reader, const Occurrence *occurrence,
                            DefinitionKind kind)
{
    Definition *definition = definition_for(reader, occurrence, kind);
    definition->kind = MIN(definition->kind, kind);
    FOR_EACH (const HeadToken, head, reader->head) {
        if (head->at <= occurrence->word.start)
            continue;
        g_array_append_val(definition->body, head->token);
        definition->parameters += head->token;
    }
    g_array_set_size(reader->head, 0);
    reader->open = definition;
}

static void read_outside_body(DefinitionReader *reader, const Occurrence *occurrence)
{
    HeadToken head = {occurrence->word.start, token_of(occurrence->word, NULL)};
    g_array_append_val(reader->head, head);
    /* An initializer may yet follow a variable. */
    if (reader->open && reader->open->kind != DEFINES_VARIABLE)
        reader->open = NULL;
    g_autofree char *scope =
        occurrence->is_in_class ? join_scopes(reader, occurrence, (Word){0}) : NULL;
    Definition *class = scope ? g_hash_table_lookup(reader->by_name, scope) : NULL;
    if (class)
        g_array_append_val(class->body, (uint64_t){token_of(occurrence->word, class)});
}

static void read_occurrence(const Occurrence *occurrence, void *data)
{
    DefinitionReader *reader = data;
    DefinitionKind kind = kind_defined(occurrence, reader->language);
    if (!occurrence->is_in_body &&
        (word_is_macro_argument(occurrence->word) || word_is_in_alias(occurrence->word)))
        g_array_append_val(((Definition *)reader->all->pdata[0])->body,
                           (uint64_t){token_of(occurrence->word, NULL)});
    if (occurrence->usage == USAGE_NAMESPACE && language_has_braces(reader->language) &&
        reader->language != LANGUAGE_RUST)
        definition_for(reader, occurrence, DEFINES_NAMESPACE);
    if (kind) {
        open_definition(reader, occurrence, kind);
    } else if (occurrence->is_in_body || !language_has_braces(reader->language)) {
        uint64_t token = token_of(occurrence->word, reader->open);
        if (reader->open)
            g_array_append_val(reader->open->body, token);
    } else if (!occurrence->is_in_macro && occurrence->usage != USAGE_INCLUDER) {
        read_outside_body(reader, occurrence);
    }
}

static void add_to_namespaces(const DefinitionReader *reader, Definition *member)
{
    for (const char *end = member->name; (end = strstr(end, "::")); end++) {
        g_autofree char *scope = g_strndup(member->name, (size_t)(end - member->name));
        Definition *outer = g_hash_table_lookup(reader->by_name, scope);
        if (!outer || outer->kind != DEFINES_NAMESPACE)
            continue;
        g_array_append_val(outer->body, (uint64_t){word_hash(word_of(end), 0)});
        if (outer->branch && member->branch != outer->branch)
            member->has_chosen_scope = outer->has_chosen_scope = true;
    }
}

static int compare_tokens(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* The crate of the manifest in a folder; NULL if it has none. The caller frees. */
static char *crate_in(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "Cargo.toml", NULL);
    size_t length = 0;
    g_autofree char *text = regular_file_read(path, LARGEST_SOURCE_FILE, &length);
    g_autoptr(GMatchInfo) match = NULL;
    return text && g_regex_match(regex_of("(?m)^name *= *\"([\\w-]+)"), text, 0, &match)
               ? g_strdelimit(g_match_info_fetch(match, 1), "-", '_')
               : NULL;
}

/* reef::pool, of src/pool.rs and src/pool/mod.rs. Any other file is a crate. The caller frees. */
static char *rust_module(const char *path)
{
    const char *src = g_strrstr(path, "/src/"), *name = path_base(path);
    g_autofree char *folder = src ? g_strndup(path, (size_t)(src - path)) : NULL;
    g_autofree char *crate = folder ? crate_in(folder) : NULL;
    if (!crate)
        return g_strndup(name, strcspn(name, "."));
    const char *way = src + strlen("/src");
    const char *end = words_hold("lib.rs main.rs mod.rs", name) ? name - 1 : strchr(name, '.');
    GString *module = g_string_append_len(g_string_new(crate), way, end - way);
    g_string_replace(module, "/", "::", 0);
    return g_string_free(module, false);
}

GPtrArray *definitions_read(const SourceText *source)
{
    Language language = source->file->kind.language;
    source_apply_early_phases(source);
    g_auto(Marks) marks = marks_new(source);
    for (const char *at = source->text; *at; at++)
        if (c_is_word_byte(*at) && !c_is_word_byte(at[-1]))
            marks_set(&marks, at, true);

    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) head = ARRAY_OF(HeadToken, NULL);
    g_autofree char *module = language == LANGUAGE_RUST ? rust_module(source->file->path) : NULL;
    DefinitionReader reader = {language, "", g_ptr_array_new_with_free_func(definition_free),
                               by_name, .head = head};
    open_definition(&reader, &(Occurrence){{source->text}}, DEFINES_BY_MACRO);
    reader.open = NULL;
    reader.module = module ?: "";
    Outline outline = {&marks, language, read_occurrence, &reader};
    if (language_has_braces(language))
        outline_braces(&outline);
    else
        outline_lines(&outline);
    FOR_EACH (Definition, definition, reader.all)
        add_to_namespaces(&reader, definition);
    FOR_EACH (const Definition, definition, reader.all)
        g_array_sort(definition->body, compare_tokens);
    return reader.all;
}

static int compare_token_words(const void *a, const void *b)
{
    return compare_tokens(&(uint64_t){*(const uint64_t *)a & WORD_BITS},
                          &(uint64_t){*(const uint64_t *)b & WORD_BITS});
}

bool definition_uses(const Definition *definition, const char *word)
{
    uint64_t token = word_hash(word_of(word), 0);
    return g_array_binary_search(definition->body, &token, compare_token_words, NULL);
}

unsigned definitions_likeness(const Definition *a, const Definition *b)
{
    uint64_t shared = 0;
    for (unsigned left = 0, right = 0; left < a->body->len && right < b->body->len;) {
        int order = compare_tokens(&g_array_index(a->body, uint64_t, left),
                                   &g_array_index(b->body, uint64_t, right));
        shared += order == 0;
        left += order <= 0;
        right += order >= 0;
    }
    return (unsigned)(shared * 2 * 100 / MAX(a->body->len + b->body->len, 1));
}

SourceName source_name_of(Pattern pattern, unsigned sees)
{
    Inquiry *inquiry = inquiry_new(pattern, sees);
    SourceName name = {0};
    if (inquiry->stem && !strpbrk(inquiry->stem, "*?"))
        name = (SourceName){g_strdup(inquiry->stem),
                            DEFINES_FUNCTION |
                                (inquiry_reading(inquiry)->may_be_scope ? DEFINES_SCOPE : 0) |
                                (sees & (SEES_GLOBAL | SEES_ODR_NAME) ? DEFINES_VARIABLE : 0)};
    inquiry_free(inquiry);
    return name;
}

static bool ends_in_scopes(const char *name, const char *end)
{
    size_t length = strlen(name), end_length = strlen(end);
    return g_str_has_suffix(name, end) &&
           (length == end_length || name[length - end_length - 1] == ':');
}

bool definition_is_of(const Definition *definition, const SourceName *name)
{
    if (!(definition->kind & name->kinds))
        return false;
    /* A Fortran procedure's symbol has underscores after its name. */
    if (definition->is_fortran && g_str_has_prefix(name->name, definition->name)) {
        const char *rest = name->name + strlen(definition->name);
        return rest[strspn(rest, "_")] == '\0';
    }
    /* A pattern may leave outer scopes out, and so may a file, by `using` or a macro. */
    return ends_in_scopes(definition->name, name->name) ||
           (definition->word != definition->name && ends_in_scopes(name->name, definition->name));
}

bool any_definition_is_of(const GPtrArray *definitions, const SourceName *name)
{
    FOR_EACH (const Definition, definition, definitions)
        if (definition_is_of(definition, name))
            return true;
    return false;
}
