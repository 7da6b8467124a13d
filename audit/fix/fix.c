/* Edits the files and audits them again, in passes, until there is nothing left to do. */
#include "audit/fix.h"

#include "additions.h"
#include "audit/edits.h"
#include "audit/new_rules.h"
#include "audit/report.h"
#include "audit/words.h"
#include "choice.h"

#include <string.h>

enum {
    MOST_PASSES = 8
};

/* A file of the first report. A source file is one for each tool, and they share a draft. */
typedef struct {
    Draft *draft;
    const RuleFile *file; /* as the draft would read now */
    GArray *edits;  /* to the draft, in this pass; NULL but in the first of those that share it */
    unsigned first; /* the index of that one */
} Subject;

struct Fix {
    GArray *subjects;     /* Subject */
    GPtrArray *drafts;    /* Draft * */
    GPtrArray *changed;   /* Draft *, borrowed: those to write */
    GPtrArray *texts;     /* RuleFile *: all that the passes made */
    const Report *report; /* of the latest texts */
    Report *own_report;   /* the same, unless it is the caller's */
    unsigned unsafe_left; /* rules that only --unsafe-fixes would change */
};

void fix_free(Fix *fix)
{
    FOR_EACH (Subject, subject, fix->subjects)
        g_clear_pointer(&subject->edits, g_array_unref);
    g_clear_pointer(&fix->own_report, report_free);
    g_ptr_array_unref(fix->texts);
    g_ptr_array_unref(fix->changed);
    g_ptr_array_unref(fix->drafts);
    g_array_unref(fix->subjects);
    g_free(fix);
}

static Subject *subject_at(const Fix *fix, unsigned index)
{
    return &g_array_index(fix->subjects, Subject, index);
}

static void plan_subject(Fix *fix, const Subject *subject, Result *const *results,
                         const Choice *choice, bool unsafe, bool is_first)
{
    Draft *draft = subject->draft;
    const RuleFile *file = subject->file;
    g_autofree bool *is_chosen = choose_rules(choice, draft, file, results, unsafe, is_first);
    g_autofree bool *could_be =
        is_first ? choose_rules(choice, draft, file, results, true, true) : NULL;
    for (unsigned i = 0; is_first && i < file->rules->len; i++) {
        if (is_chosen[i])
            draft_add_reason(draft, results[i]);
        fix->unsafe_left += could_be[i] && !is_chosen[i];
    }
    RepairCounts before = draft->tally;
    g_autoptr(GArray) edits = plan_edits(file, results, is_chosen, unsafe, &draft->tally);
    GArray **draft_edits = &subject_at(fix, subject->first)->edits;
    if (!file->literals)
        *draft_edits = g_steal_pointer(&edits);
    else if (edits && !literals_translate(file, edits, draft_edits))
        draft->tally = before;
}

static bool apply_edits(Fix *fix)
{
    bool is_edited = false;
    for (unsigned i = 0; i < fix->subjects->len; i++) {
        Subject *subject = subject_at(fix, i);
        if (subject->edits) {
            edits_settle(subject->edits);
            g_ptr_array_add(fix->texts, draft_edit(subject->draft, subject->edits));
        }
        if (!subject_at(fix, subject->first)->edits)
            continue;
        RuleFile *text = subject->draft->file;
        if (subject->file->literals)
            g_ptr_array_add(fix->texts,
                            text = literals_parse_again(subject->file, text->text, text->length));
        subject->file = text;
        is_edited = true;
    }
    for (unsigned i = 0; i < fix->subjects->len; i++)
        g_clear_pointer(&subject_at(fix, i)->edits, g_array_unref);
    return is_edited;
}

/* Plans for each file, and edits it. */
static bool run_pass(Fix *fix, const Choice *choice, bool unsafe, bool is_first)
{
    for (unsigned i = 0, first = 0; i < fix->subjects->len; i++) {
        const Subject *subject = subject_at(fix, i);
        if (subject->file->rules->len > 0)
            plan_subject(fix, subject, (Result *const *)fix->report->results->pdata + first, choice,
                         unsafe, is_first);
        first += subject->file->rules->len;
    }
    return apply_edits(fix);
}

/* After the repairs, so that a mended rule is not doubled. Sets `*is_edited` if it adds any. */
static bool add_rules(Fix *fix, bool *is_edited, GError **error)
{
    for (unsigned tool = TOOL_NONE + 1; tool < TOOL_COUNT; tool++) {
        unsigned index = 0, count = 0;
        g_autoptr(GString) any = new_rules_for_others(fix->report, (Tool)tool, NULL, &count);
        if (count == 0)
            continue;
        if (!choose_file_for_rules(fix->report, (Tool)tool, &index, error))
            return false;
        Subject *subject = subject_at(fix, index);
        if (subject->edits) {
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                        "--add-rules: %s's new rules need a file of their own",
                        tool_title((Tool)tool));
            return false;
        }
        g_autoptr(GString) text = new_rules_for_others(fix->report, (Tool)tool, subject->file,
                                                       &subject->draft->tally.added);
        append_rules(subject->file, text, &subject->edits);
    }
    *is_edited = apply_edits(fix);
    return true;
}

static void add_subject(Fix *fix, const RuleFile *file)
{
    Subject subject = {.file = file, .first = fix->subjects->len};
    const Subject *last = subject.first ? subject_at(fix, subject.first - 1) : NULL;
    if (last && file->literals && last->file->literals && strcmp(last->file->path, file->path) == 0)
        subject = (Subject){last->draft, file, .first = last->first};
    else
        g_ptr_array_add(fix->drafts, subject.draft = draft_new(file));
    g_array_append_val(fix->subjects, subject);
}

static void audit_again(Fix *fix, Auditor audit, void *data)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (unsigned i = 0; i < fix->subjects->len; i++)
        g_ptr_array_add(files, (void *)subject_at(fix, i)->file);
    g_clear_pointer(&fix->own_report, report_free);
    fix->report = fix->own_report = audit(files, data);
}

static bool have_same_text(const RuleFile *a, const RuleFile *b)
{
    return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

/* A file that was read twice, by two names or in two ways, changes once, and only if both agree. */
static void list_changed(Fix *fix)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (Draft, draft, fix->drafts) {
        Draft *first = g_hash_table_lookup(firsts, draft->target);
        if (!first)
            g_hash_table_insert(firsts, draft->target, draft);
        if (!first && draft->file && !have_same_text(draft->file, draft->original))
            g_ptr_array_add(fix->changed, draft);
        if (first && first->file && !have_same_text(first->file, draft->file ?: draft->original))
            g_ptr_array_remove(fix->changed, first);
    }
}

Fix *fix_plan(const Report *report, const FixRequest *request, GError **error)
{
    g_autoptr(Choice) choice = choice_new(request->only, report, error);
    if (!choice)
        return NULL;
    g_autoptr(Fix) fix = g_new0(Fix, 1);
    fix->drafts = g_ptr_array_new_with_free_func((GDestroyNotify)draft_free);
    fix->subjects = ARRAY_OF(Subject, NULL);
    fix->changed = g_ptr_array_new();
    fix->texts = g_ptr_array_new_with_free_func((GDestroyNotify)rule_file_free);
    fix->report = report;
    for (unsigned i = 0; i < report->files->len; i++)
        add_subject(fix, report->files->pdata[i]);

    for (unsigned pass = 0; pass < MOST_PASSES && run_pass(fix, choice, request->unsafe, pass == 0);
         pass++)
        audit_again(fix, request->audit, request->data);
    bool has_added = false;
    if (request->add_rules && !add_rules(fix, &has_added, error))
        return NULL;
    if (has_added)
        audit_again(fix, request->audit, request->data);
    list_changed(fix);
    return g_steal_pointer(&fix);
}

const Report *fix_report(const Fix *fix)
{
    return fix->report;
}

void fix_write_diff(const Fix *fix, bool color, FILE *out)
{
    if (fix->changed->len > 0)
        drafts_write_patch(fix->changed, color, out);
}

bool fix_apply(const Fix *fix, GError **error)
{
    return drafts_save(fix->changed, error);
}

static void write_tally(const Draft *draft, bool applied, FILE *out)
{
    const struct {
        unsigned count;
        const char *done, *to_do;
    } parts[] = {{draft->tally.mended, "mended", "to mend"},
                 {draft->tally.added, "added", "to add"},
                 {draft->tally.removed, "removed", "to remove"}};
    g_autofree char *path = printable(draft->original->path);
    fprintf(out, "suppaudit: %s", path);
    for (size_t i = 0, written = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i].count > 0)
            fprintf(out, "%s %u rule%s %s", written++ ? "," : ":", parts[i].count,
                    plural(parts[i].count), applied ? parts[i].done : parts[i].to_do);
    fputc('\n', out);
}

void fix_write_summary(const Fix *fix, bool applied, FILE *out)
{
    for (unsigned i = 0; i < fix->changed->len; i++)
        write_tally(fix->changed->pdata[i], applied, out);
    if (fix->unsafe_left > 0)
        fprintf(out, "suppaudit: --unsafe-fixes would change %u rule%s\n", fix->unsafe_left,
                plural(fix->unsafe_left));
    else if (fix->changed->len == 0)
        fputs("suppaudit: nothing to repair\n", out);
}
