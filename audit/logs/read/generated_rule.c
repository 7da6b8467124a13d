/*
 * The rule that --gen-suppressions prints after an error. It lends the error its mangled names.
 * Where no such error is found, it stands for one.
 */
#include "parser.h"

#include "audit/names.h"
#include "audit/words.h"

#include <string.h>

typedef struct GeneratedRule {
    bool is_open;
    DraftReport draft;
} GeneratedRule;

GeneratedRule *generated_rule_new(void)
{
    return g_new0(GeneratedRule, 1);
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
        error->frames->len != generated->frames->len)
        return false;
    DraftFrame *shown = (DraftFrame *)error->frames->data;
    const DraftFrame *named = (const DraftFrame *)generated->frames->data;
    for (unsigned i = 0; i < error->frames->len; i++)
        if (!is_same_frame(&shown[i].frame, &named[i].frame))
            return false;
    for (unsigned i = 0; i < error->frames->len; i++)
        shown[i].frame.symbol = named[i].frame.function;
    error->head->type = generated->head->type;
    return true;
}

static void end_rule(Parser *parser)
{
    DraftReport *draft = &parser->generated->draft;
    g_autoptr(GPtrArray) errors = valgrind_text_recent_drafts(parser);
    g_ptr_array_add(errors, valgrind_xml_draft(parser));
    draft->is_mid_stack = false;
    for (unsigned i = 0; draft->head && i < errors->len; i++) {
        if (lend_names(draft, errors->pdata[i])) {
            draft_keep(parser, errors->pdata[i]);
            draft_discard(draft);
        }
    }
    draft_keep(parser, draft);
    parser->generated->is_open = false;
}

static bool read_kind(Parser *parser, const char *line)
{
    const char *word = strrchr(line, ' ') ? strrchr(line, ' ') + 1 : line;
    const char *type = text_after(word, ":");
    unsigned tool = valgrind_tool_named(word);
    if (!tool || !type)
        return false;
    DraftReport *draft = &parser->generated->draft;
    draft_open(parser, draft, TOOL_VALGRIND, type, type);
    draft->head->valgrind_tool = tool;
    draft->head->leak_kind = strcmp(type, "Leak") == 0 ? LEAK_DEFINITE : 0;
    return true;
}

static bool read_body(Parser *parser, const char *line)
{
    DraftReport *draft = &parser->generated->draft;
    const char *function = text_after(line, " fun:"), *module = text_after(line, " obj:");
    const char *kinds = text_after(line, " match-leak-kinds: ");
    if (function || module) {
        LogFrame frame = {.is_valgrind = true,
                          .is_unmapped = !function && g_str_equal(module, "*")};
        frame.symbol = frame.function = logs_string(parser->logs, function);
        frame.module = function || frame.is_unmapped ? NULL : logs_string(parser->logs, module);
        draft_add_frame(draft, &(DraftFrame){frame});
    } else if (kinds) {
        for (unsigned kind = LEAK_DEFINITE; kind & LEAK_ALL; kind <<= 1)
            if (strcmp(kinds, leak_kinds_text(kind)) == 0)
                draft->head->leak_kind = kind;
    } else if (draft->frames->len == 0 && words_hold("Param FishyValue", draft->head->type) &&
               strchr(line, '(')) {
        const char *indent = g_strrstr(line, "   ");
        draft->head->extra = logs_string(parser->logs, indent ? indent + strlen("   ") : line);
    } else {
        return false;
    }
    return true;
}

bool generated_rule_read(Parser *parser, char *line)
{
    GeneratedRule *rule = parser->generated;
    if (g_str_has_suffix(line, " <insert_a_suppression_name_here>")) {
        draft_discard(&rule->draft);
        return rule->is_open = true;
    }
    if (!rule->is_open)
        return false;
    if (!rule->draft.head)
        return read_kind(parser, line);
    if (read_body(parser, line))
        return true;
    if (g_str_has_suffix(line, "}"))
        end_rule(parser);
    return !rule->is_open;
}

void generated_rule_finish(Parser *parser)
{
    draft_discard(&parser->generated->draft);
    draft_finish(parser, &parser->generated->draft);
    g_free(parser->generated);
}
