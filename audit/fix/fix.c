/* Edits the files and audits them again, in passes, until there is nothing left to do. */
#include "fix_private.h"

#include "audit/report.h"
#include "audit/words.h"

#include <string.h>

enum {
    MOST_PASSES = 8 /* each mends what the last brought to light; this only ends a circle */
};

struct Fix {
    FixRequest request;
    Choice choice;
    GArray *files;        /* DraftedFile, as the files of the report */
    GPtrArray *drafts;    /* Draft * */
    GPtrArray *changed;   /* Draft *, borrowed: those to write */
    GPtrArray *texts;     /* RuleFile *: all that the passes made */
    const Report *report; /* of the latest texts */
    Report *own_report;   /* the same, unless it is the caller's */
    unsigned unsafe_left; /* rules that only --unsafe-fixes would change */
};

void fix_free(Fix *fix)
{
    g_clear_pointer(&fix->own_report, report_free);
    g_ptr_array_unref(fix->texts);
    g_ptr_array_unref(fix->changed);
    g_ptr_array_unref(fix->drafts);
    g_array_unref(fix->files);
    g_hash_table_unref(fix->choice.rules);
    g_free(fix);
}

static void draft_files(Fix *fix)
{
    char *const *named = fix->request.paths ?: (char *const[]){(char *)".", NULL};
    DraftedFile last = {0};
    FOR_EACH (const RuleFile, file, fix->report->files) {
        bool has_same_host = last.file && file->literals && last.file->literals &&
                             strcmp(last.file->path, file->path) == 0;
        if (!has_same_host)
            g_ptr_array_add(fix->drafts, last.draft = draft_new(file, named));
        last.file = file;
        g_array_append_val(fix->files, last);
    }
}

/* Gives the draft the edits for the rules of one file, of which `results` are the audit. */
static void plan_file(Fix *fix, const DraftedFile *drafted, Result *const *results, bool is_first)
{
    Draft *draft = drafted->draft;
    const RuleFile *file = drafted->file;
    bool unsafe = fix->request.unsafe;
    g_autofree bool *is_chosen = g_new0(bool, file->rules->len);
    for (unsigned i = 0; i < file->rules->len; i++) {
        if (results[i]->change == CHANGE_NONE ||
            !choice_takes(&fix->choice, draft, results[i], is_first))
            continue;
        if (draft->is_foreign)
            draft->withheld++;
        else if (change_is_allowed(results[i], unsafe))
            is_chosen[i] = true;
        else
            fix->unsafe_left += is_first;
        if (is_chosen[i] && is_first)
            draft_add_reason(draft, results[i]);
    }
    RepairCounts before = draft->tally;
    g_autoptr(GArray) edits = plan_edits(file, results, is_chosen, unsafe, &draft->tally);
    if (!file->literals)
        draft->edits = g_steal_pointer(&edits);
    else if (edits && !literals_translate(file, edits, &draft->edits))
        draft->tally = before;
}

static void plan_files(Fix *fix, bool is_first)
{
    unsigned first = 0;
    FOR_EACH (const DraftedFile, drafted, fix->files) {
        if (drafted->file->rules->len > 0)
            plan_file(fix, drafted, (Result *const *)fix->report->results->pdata + first, is_first);
        first += drafted->file->rules->len;
    }
}

/* Makes the drafts' edits, and audits what comes of them. False if there are none. */
static bool edit_and_audit(Fix *fix)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    const Draft *edited = NULL;
    FOR_EACH (DraftedFile, drafted, fix->files) {
        Draft *draft = drafted->draft;
        if (draft->edits) {
            g_ptr_array_add(fix->texts, draft_edit(draft));
            edited = draft;
        }
        if (draft == edited && draft->is_host) {
            drafted->file =
                literals_parse_again(drafted->file, draft->file->text, draft->file->length);
            g_ptr_array_add(fix->texts, (void *)drafted->file);
        } else if (draft == edited) {
            drafted->file = draft->file;
        }
        g_ptr_array_add(files, (void *)drafted->file);
    }
    if (edited) {
        g_clear_pointer(&fix->own_report, report_free);
        fix->report = fix->own_report = fix->request.audit(files, fix->request.data);
    }
    return edited != NULL;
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
    g_autoptr(Fix) fix = g_new0(Fix, 1);
    fix->request = *request;
    fix->report = report;
    fix->files = ARRAY_OF(DraftedFile, NULL);
    fix->drafts = g_ptr_array_new_with_free_func((GDestroyNotify)draft_free);
    fix->changed = g_ptr_array_new();
    fix->texts = g_ptr_array_new_with_free_func((GDestroyNotify)rule_file_free);
    if (!choice_read(&fix->choice, request->only, report, error))
        return NULL;
    draft_files(fix);
    for (unsigned pass = 0; pass < MOST_PASSES; pass++) {
        plan_files(fix, pass == 0);
        if (!edit_and_audit(fix))
            break;
    }
    /* After the repairs, so that a mended rule is not doubled. */
    if (request->add_rules && !add_new_rules(fix->report, fix->files, error))
        return NULL;
    edit_and_audit(fix);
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
    unsigned withheld = 0;
    FOR_EACH (const Draft, draft, fix->changed)
        write_tally(draft, applied, out);
    FOR_EACH (const Draft, draft, fix->drafts) {
        g_autofree char *path = printable(draft->original->path);
        if (draft->withheld > 0)
            fprintf(out,
                    "suppaudit: %s: left as it is, since it is another project's; name it to "
                    "change %u rule%s\n",
                    path, draft->withheld, plural(draft->withheld));
        withheld += draft->withheld;
    }
    if (fix->unsafe_left > 0)
        fprintf(out, "suppaudit: --unsafe-fixes would change %u rule%s\n", fix->unsafe_left,
                plural(fix->unsafe_left));
    else if (fix->changed->len == 0 && withheld == 0)
        fputs("suppaudit: nothing to repair\n", out);
}
