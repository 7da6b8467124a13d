/*
 * The rule that --gen-suppressions prints after an error. It lends the error its mangled names.
 * Where no such error is found, it stands for one.
 */
#include "parser.h"

#include "audit/names.h"
#include "audit/words.h"

#include <string.h>

typedef struct {
    DraftReport draft; /* is opened by the line of its kind */
    void *writer;
    bool has_steady_prefix; /* a second line had that of its first, so all of them have */
} GeneratedRule;

/* Those that are being read. Their lines have no process id. */
typedef struct GeneratedRules {
    GHashTable *by_writer;
    GeneratedRule *latest; /* may be NULL */
} GeneratedRules;

static void generated_rule_free(void *rule)
{
    draft_discard(&((GeneratedRule *)rule)->draft);
    g_free(rule);
}

static void start(Parser *parser)
{
    parser->generated = g_new0(GeneratedRules, 1);
    parser->generated->by_writer = g_hash_table_new_full(NULL, NULL, NULL, generated_rule_free);
}

static bool is_same_frame(const LogFrame *shown, const LogFrame *generated)
{
    if (!shown->function || !generated->function)
        return shown->function == generated->function;
    if (shown->function == generated->function)
        return true;
    g_autoptr(GString) demangled = g_string_new(NULL);
    Demangled how = demangle(generated->function, demangled);
    /* Rust's names, and rare C++ ones, are spelt by Valgrind in a way of its own. */
    return how == DEMANGLE_PLAIN && !name_rust_hash(generated->function)
               ? strcmp(demangled->str, shown->function) == 0
               : how != DEMANGLE_NOT_MANGLED;
}

static bool lend_names(const DraftReport *generated, DraftReport *error)
{
    if (!error->head || error->head->leak_kind != generated->head->leak_kind ||
        (error->block_start ?: error->frames->len) != generated->frames->len)
        return false;
    DraftFrame *shown = (DraftFrame *)error->frames->data;
    const DraftFrame *named = (const DraftFrame *)generated->frames->data;
    for (unsigned i = 0; i < generated->frames->len; i++)
        if (!is_same_frame(&shown[i].frame, &named[i].frame))
            return false;
    for (unsigned i = 0; i < generated->frames->len; i++)
        shown[i].frame.symbol = named[i].frame.function;
    error->head->type = generated->head->type;
    return true;
}

static void end_rule(Parser *parser, GeneratedRule *rule)
{
    DraftReport *draft = &rule->draft;
    g_autoptr(GPtrArray) errors = g_ptr_array_new();
    valgrind_text_recent_drafts(parser, errors);
    g_ptr_array_add(errors, valgrind_xml_draft(parser));
    draft->is_mid_stack = false;
    FOR_EACH (DraftReport, error, errors) {
        if (draft->head && lend_names(draft, error)) {
            draft_keep(parser, error);
            draft_discard(draft);
        }
    }
    draft_keep(parser, draft);
    if (parser->generated->latest == rule)
        parser->generated->latest = NULL;
    g_hash_table_remove(parser->generated->by_writer, rule->writer);
}

/* The rule that a line which has been parted belongs to; NULL if there is none. */
static GeneratedRule *rule_of(const Parser *parser)
{
    GeneratedRule *latest = parser->generated->latest;
    GeneratedRule *own =
        g_hash_table_lookup(parser->generated->by_writer, line_writer(&parser->line));
    if (own)
        own->has_steady_prefix = true;
    return own ?: latest && !latest->has_steady_prefix ? latest : NULL;
}

static DraftReport *open_draft_of(const Parser *parser)
{
    GeneratedRule *rule = rule_of(parser);
    return rule && rule->draft.head ? &rule->draft : NULL;
}

static bool read_frame(Parser *parser, bool is_function)
{
    DraftReport *draft = open_draft_of(parser);
    if (!draft)
        return false;
    LogFrame frame = {.is_valgrind = true,
                      .is_unmapped = !is_function && g_str_equal(parser->line.rest, "*")};
    if (is_function)
        frame.symbol = frame.function = logs_string(parser->logs, parser->line.rest);
    else if (!frame.is_unmapped)
        frame.module = logs_string(parser->logs, parser->line.rest);
    draft_add_frame(draft, &(DraftFrame){frame});
    return true;
}

static bool read_leak_kind(Parser *parser)
{
    DraftReport *draft = open_draft_of(parser);
    for (unsigned kind = LEAK_DEFINITE; draft && (kind & LEAK_ALL); kind <<= 1)
        if (strcmp(parser->line.rest, leak_kinds_text(kind)) == 0)
            draft->head->leak_kind = kind;
    return draft != NULL;
}

/* The line of its kind, or the extra line that follows for some kinds. */
static bool read_head(Parser *parser)
{
    GeneratedRule *rule = rule_of(parser);
    if (!rule)
        return false;
    DraftReport *draft = &rule->draft;
    const char *type = text_after(parser->line.text, ":");
    unsigned tool = valgrind_tool_named(parser->line.text);
    if (!draft->head && tool && type) {
        draft_open(parser, draft, TOOL_VALGRIND, type, type);
        draft->head->valgrind_tool = tool;
        draft->head->leak_kind = strcmp(type, "Leak") == 0 ? LEAK_DEFINITE : 0;
        return true;
    }
    if (!draft->head || draft->frames->len > 0 || !strchr(parser->line.text, '(') ||
        !words_hold("Param FishyValue", draft->head->type))
        return false;
    draft->head->extra = logs_string(parser->logs, parser->line.text);
    return true;
}

static bool read_line(Parser *parser)
{
    LogLine *line = &parser->line;
    static const char indent[] = "   ";
    if (g_hash_table_size(parser->generated->by_writer) == 0)
        return false;
    if (line_seek(line, " fun:") || line_seek(line, " obj:"))
        return read_frame(parser, line->text[1] == 'f');
    if (line_seek(line, " match-leak-kinds: "))
        return read_leak_kind(parser);
    line_seek_last_word(line);
    if (g_str_has_suffix(line->text, "}")) {
        line->text += strlen(line->text) - 1;
        GeneratedRule *rule = open_draft_of(parser) ? rule_of(parser) : NULL;
        if (rule)
            end_rule(parser, rule);
        return rule != NULL;
    }
    /* An extra line may hold spaces. */
    char *indented = g_str_has_suffix(line->text, ")") ? g_strrstr(line->start, indent) : NULL;
    line->text = indented ? indented + strlen(indent) : line->text;
    return read_head(parser);
}

static bool begin_rule(Parser *parser)
{
    LogLine *line = &parser->line;
    GeneratedRules *rules = parser->generated;
    if (*line->rest)
        return false;
    if (g_hash_table_size(rules->by_writer) >= MOST_OPEN_PROCESSES)
        g_hash_table_remove_all(rules->by_writer);
    rules->latest = g_new0(GeneratedRule, 1);
    rules->latest->writer = line_writer(line);
    g_hash_table_insert(rules->by_writer, rules->latest->writer, rules->latest);
    return true;
}

static const LineMark marks[] = {{" <insert_a_suppression_name_here>", begin_rule}, {NULL}};

static void finish(Parser *parser)
{
    g_hash_table_unref(parser->generated->by_writer);
    g_free(parser->generated);
}

const LogReader generated_rule_reader = {marks, .start = start, .read = read_line,
                                         .finish = finish};
