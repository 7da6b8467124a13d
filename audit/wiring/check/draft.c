/* Gathers what the passes over a script find, each thing once. */
#include "check.h"

#include "audit/text_file.h"

Wiring *wiring_new(const char *path)
{
    Wiring *wiring = g_new(Wiring, 1);
    *wiring = (Wiring){.path = g_strdup(path),
                       .files = ARRAY_OF(WiredFile, NULL),
                       .preloads = g_ptr_array_new(),
                       .parts = g_ptr_array_new(),
                       .included = g_ptr_array_new(),
                       .faults = ARRAY_OF(WiringFault, NULL),
                       .strings = g_string_chunk_new(BUFSIZ)};
    return wiring;
}

void wiring_free(Wiring *wiring)
{
    g_array_unref(wiring->files);
    g_ptr_array_unref(wiring->preloads);
    g_ptr_array_unref(wiring->parts);
    g_ptr_array_unref(wiring->included);
    g_array_unref(wiring->faults);
    g_string_chunk_free(wiring->strings);
    g_free(wiring->path);
    g_free(wiring);
}

const char *kept_by_wiring(Script *script, const char *text)
{
    return text ? g_string_chunk_insert_const(script->draft->wiring->strings, text) : NULL;
}

static const char *without_marks(Script *script, const char *value)
{
    return kept_by_wiring(script,
                          value && strpbrk(value, ALL_MARKS) ? path_shown(script, value) : value);
}

/* A variable's value shows again where it is used, and counts where it is first seen. */
void add_doubt(Script *script, WiringFault fault)
{
    WiringDraft *draft = script->draft;
    char *key = g_strdup_printf(
        "%d %s", fault.trap,
        fault.text && value_is_known(path_base(fault.text)) ? fault.text : fault.subject);
    GArray *faults = draft->wiring->faults;
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(draft->by_key, key));
    if (number == 0) {
        const char *word =
            fault.text && *path_base(fault.text) ? path_base(fault.text) : "uppressions";
        fault.line = line_with(script, word) ?: script->line;
        fault.text = without_marks(script, fault.text);
        fault.other = without_marks(script, fault.other);
        fault.subject = without_marks(script, fault.subject);
        fault.unless = kept_by_wiring(script, fault.unless);
        fault.namesake = kept_by_wiring(script, fault.namesake);
        number = g_array_append_val(faults, fault)->len;
    } else if (!fault.unless) {
        g_array_index(faults, WiringFault, number - 1).unless = NULL;
    }
    g_hash_table_insert(draft->by_key, key, GUINT_TO_POINTER(number));
}

void add_fault(Script *script, const ToolRun *run, WiringFault fault)
{
    if (!run->is_doubtful)
        add_doubt(script, fault);
}

bool add_fact(Script *script, const char *fact)
{
    return g_hash_table_add(script->draft->facts, g_strdup(fact));
}

void add_wired_file(Script *script, const char *path, RuleReading reading)
{
    note_depth(script->draft->reader, path, reading.num_callers);
    /* A search is for the project's own files, not for those that the system has installed. */
    bool is_wanted =
        script->origin == SCRIPT_NAMED || is_in_checkout(script, path) ||
        ((script->syntax->traits & SYNTAX_IS_GENERATED) && !g_str_has_prefix(path, "/usr/"));
    g_autofree char *shown = path_for_reports(path);
    if (is_wanted && add_fact(script, value_printf(script, "wired %d %u %s", reading.tool,
                                                   reading.num_callers, path)))
        g_array_append_val(script->draft->wiring->files,
                           ((WiredFile){kept_by_wiring(script, shown), reading}));
}

void add_listed(Script *script, GPtrArray *list, const char *path)
{
    if (add_fact(script, value_printf(script, "listed %p %s", (void *)list, path)))
        g_ptr_array_add(list, (char *)kept_by_wiring(script, path));
}

const RuleFile *rules_at(Script *script, const char *path)
{
    RuleFile *file = path ? g_hash_table_lookup(script->draft->rules, path) : NULL;
    if (file || !path || !add_fact(script, value_printf(script, "opened %s", path)))
        return file;
    g_autofree char *shown = path_for_reports(path);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        (file = rule_file_load(shown, (RuleReading){0}, NULL)))
        g_hash_table_insert(script->draft->rules, g_strdup(path), file);
    return file;
}
