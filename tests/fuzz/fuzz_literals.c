/* Reads the input as a C++ file, and removes, replaces or adds a rule.
 */
#include "fuzz.h"

#include "audit/literals.h"

#define NEW_RULE "leak:\"new\\"

static void edit_rule(const RuleFile *file, unsigned index, bool keeps, bool adds)
{
    Span span = ((const Rule *)file->rules->pdata[index])->span;
    g_autoptr(GArray) edits = NULL;
    g_autoptr(GArray) host_edits = NULL;
    edits_add(&edits, keeps ? span.end : span.start, span.end, adds ? NEW_RULE "\n" : "");
    literals_translate(file, edits, &host_edits);

    const RuleFile *host = literals_host(file);
    for (size_t i = 0, at = 0; host_edits && i < host_edits->len; i++) {
        const Edit *edit = &g_array_index(host_edits, Edit, i);
        g_assert_true(at <= edit->start && edit->start <= edit->end && edit->end <= host->length);
        at = edit->end;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)rule_file_free);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    literals_parse("input.cc", size ? (const char *)data : "", size, files, warnings);
    for (unsigned i = 0; i < files->len; i++) {
        const RuleFile *file = files->pdata[i];

        for (unsigned n = 0; n < file->rules->len; n++) {
            const Rule *rule = file->rules->pdata[n];
            Span span = literals_locate(file, rule->span);
            g_assert_true(span.start <= span.end && span.end <= size && rule_implies(rule, rule));
        }
        if (file->rules->len > 0)
            edit_rule(file, (unsigned)(size / 3 % file->rules->len), size % 3 == 2, size % 3 > 0);
    }
    return 0;
}
