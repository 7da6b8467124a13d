/* Gathers what the passes over a script find, each thing once. */
#include "check.h"

#include "audit/text_file.h"

typedef struct {
    WiringFault fault;
    char *unless;
} Pending;

static void wired_file_clear(void *file)
{
    g_free(((WiredFile *)file)->path);
}

static void fault_clear(void *data)
{
    WiringFault *fault = data;
    g_free(fault->text);
    g_free(fault->other);
    g_free(fault->namesake);
    g_free(fault->subject);
}

static void rules_free(void *file)
{
    if (file)
        rule_file_free(file);
}

WiringDraft *wiring_draft_new(const char *path, const char *sysroot)
{
    Wiring *wiring = g_new(Wiring, 1);
    *wiring = (Wiring){g_strdup(path),
                       ARRAY_OF(WiredFile, NULL),
                       g_ptr_array_new_with_free_func(g_free),
                       g_ptr_array_new_with_free_func(g_free),
                       g_ptr_array_new_with_free_func(g_free),
                       ARRAY_OF(WiringFault, NULL)};
    g_array_set_clear_func(wiring->files, wired_file_clear);
    g_array_set_clear_func(wiring->faults, fault_clear);
    WiringDraft *draft = g_new(WiringDraft, 1);
    *draft = (WiringDraft){wiring,
                           sysroot,
                           g_ptr_array_new_with_free_func(g_free),
                           STRING_TABLE(NULL),
                           STRING_TABLE(NULL),
                           STRING_TABLE(rules_free)};
    return draft;
}

void wiring_free(Wiring *wiring)
{
    g_array_unref(wiring->files);
    g_ptr_array_unref(wiring->preloads);
    g_ptr_array_unref(wiring->parts);
    g_ptr_array_unref(wiring->included);
    g_array_unref(wiring->faults);
    g_free(wiring->path);
    g_free(wiring);
}

static int compare_lines(const void *a, const void *b)
{
    unsigned first = ((const WiringFault *)a)->line, second = ((const WiringFault *)b)->line;
    return COMPARE(first, second);
}

Wiring *wiring_draft_finish(WiringDraft *draft, unsigned num_callers)
{
    Wiring *wiring = draft->wiring;
    FOR_EACH (Pending, pending, draft->pending) {
        if (pending->unless && g_hash_table_contains(draft->facts, pending->unless))
            fault_clear(&pending->fault);
        else
            g_array_append_val(wiring->faults, pending->fault);
        g_free(pending->unless);
    }
    g_array_sort(wiring->faults, compare_lines);
    wiring->num_callers = num_callers;
    FOR_EACH (WiredFile, file, wiring->files) {
        RuleReading *reading = &file->reading;
        reading->num_callers = reading->num_callers ?: num_callers;
    }
    g_ptr_array_unref(draft->pending);
    g_hash_table_unref(draft->by_key);
    g_hash_table_unref(draft->facts);
    g_hash_table_unref(draft->rules);
    g_free(draft->folders_above);
    g_free(draft->tops_above);
    g_free(draft);
    return wiring;
}

static char *without_marks(Script *script, const char *value)
{
    return g_strdup(value && strpbrk(value, ALL_MARKS) ? path_shown(script, value) : value);
}

/* A variable's value shows again where it is used, and counts where it is first seen. */
void add_doubt(Script *script, ScriptFault fault)
{
    WiringDraft *draft = script->draft;
    char *key = g_strdup_printf(
        "%d %s", fault.trap,
        fault.text && value_is_known(path_base(fault.text)) ? fault.text : fault.subject);
    Pending *pending = g_hash_table_lookup(draft->by_key, key);
    if (!pending) {
        unsigned line =
            line_with(script,
                      fault.text && *path_base(fault.text) ? path_base(fault.text) : "uppressions")
                ?: script->line;
        pending = g_new(Pending, 1);
        *pending = (Pending){{fault.trap, line, without_marks(script, fault.text),
                              without_marks(script, fault.other), fault.tool, fault.files_tool,
                              g_strdup(fault.namesake), without_marks(script, fault.subject)},
                             g_strdup(fault.unless)};
        g_ptr_array_add(draft->pending, pending);
    } else if (!fault.unless) {
        g_clear_pointer(&pending->unless, g_free);
    }
    g_hash_table_insert(draft->by_key, key, pending);
}

void add_fault(Script *script, const ToolRun *run, ScriptFault fault)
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
    if (add_fact(script,
                 value_printf(script, "wired %d %u %s", reading.tool, reading.num_callers, path)))
        g_array_append_val(script->draft->wiring->files,
                           ((WiredFile){path_for_reports(path), reading}));
}

void add_listed(Script *script, GPtrArray *list, const char *path)
{
    if (add_fact(script, value_printf(script, "listed %p %s", (void *)list, path)))
        g_ptr_array_add(list, g_strdup(path));
}

const RuleFile *rules_at(Script *script, const char *path)
{
    void *file = NULL;
    if (!g_hash_table_lookup_extended(script->draft->rules, path, NULL, &file)) {
        g_autofree char *shown = path_for_reports(path);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            file = rule_file_load(shown, (RuleReading){0}, NULL);
        g_hash_table_insert(script->draft->rules, g_strdup(path), file);
    }
    return file;
}
