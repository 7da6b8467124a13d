/* Turns the changes that the judge has decided for one file into edits. */
#include "fix_private.h"

#include <string.h>

typedef struct {
    bool unsafe;
    GArray *edits;
    GHashTable *meanings; /* of the file's rules and of those that it is given, to the Rule there */
    RepairCounts *tally;
} Planner;

static bool may_mend_layout(const Finding *finding, bool unsafe)
{
    return finding_mends_layout(finding) && (unsafe || finding->hide == HIDE_NOTHING_NEW);
}

bool change_is_allowed(const Result *result, bool unsafe)
{
    for (unsigned i = 0; result->change == CHANGE_LAYOUT && i < result->findings->len; i++)
        if (may_mend_layout(result->findings->pdata[i], unsafe))
            return true;
    return result->change == CHANGE_MERGE || (unsafe && result->change != CHANGE_NONE);
}

static void mend_layout(Planner *planner, const Result *result)
{
    FOR_EACH (const Finding, finding, result->findings)
        if (may_mend_layout(finding, planner->unsafe))
            edits_add_all(&planner->edits, finding->edits);
    planner->tally->mended++;
}

/* The repaired text, less the rules that the file has. From now on it has these too. */
static GString *claim_new_rules(Planner *planner, const Result *result)
{
    const RuleFile *file = result->rule->file;
    g_autoptr(RuleFile) repaired =
        rule_file_parse(file->path, result->repaired->str, result->repaired->len, file->reading);
    GString *text = g_string_new(NULL);
    for (size_t i = 0, start = 0; i < repaired->rules->len; i++) {
        const Rule *rule = repaired->rules->pdata[i];
        char *meaning = rule_meaning(rule);
        bool takes_its_place =
            result->change == CHANGE_REPLACE && strcmp(meaning, result->facts->meaning) == 0;
        const Rule *same = g_hash_table_lookup(planner->meanings, meaning);
        bool is_new = !same || !rule_implies(result->rule, same);
        g_hash_table_insert(planner->meanings, meaning, (void *)(is_new ? result->rule : same));
        if (is_new || takes_its_place)
            g_string_append_len(text, repaired->text + start, (gssize)(rule->span.end - start));
        start = rule->span.end;
    }
    return text;
}

/* An edit's text cannot hold a NUL, as a comment may; so the edits go round those of the rule. */
static void put_text(Planner *planner, const RuleFile *file, Span span, GString *text)
{
    char *piece = text->str, *const end = text->str + text->len;
    for (char *nul = piece; (nul += strlen(nul)) < end; nul++) {
        const char *old = memchr(file->text + span.start, '\0', span.end - span.start);
        if (!old) {
            *nul = ' ';
            continue;
        }
        edits_add(&planner->edits, span.start, (size_t)(old - file->text), piece);
        span.start = (size_t)(old - file->text) + 1;
        piece = nul + 1;
    }
    edits_add(&planner->edits, span.start, span.end, piece);
}

static void add_beside(Planner *planner, const Rule *rule, GString *added)
{
    const char *text = rule->file->text, *newline = rule_newline(rule);
    bool ends_line = text[rule->span.end - 1] == '\n';
    /* A file that parts its rules with blank lines goes on doing so. */
    bool is_spaced = rule_dialect(rule)->has_blocks && ends_line &&
                     strncmp(text + rule->span.end, newline, strlen(newline)) == 0;
    if (!ends_line || is_spaced)
        g_string_prepend(added, newline);
    put_text(planner, rule->file, (Span){rule->span.end, rule->span.end}, added);
    planner->tally->added++;
}

static Removal repair(Planner *planner, const Result *result)
{
    g_autoptr(GString) text = claim_new_rules(planner, result);
    if (text->len == 0)
        return result->change == CHANGE_ADD ? RULE_STAYS : RULE_MERGED;
    if (result->change == CHANGE_ADD) {
        add_beside(planner, result->rule, text);
    } else {
        put_text(planner, result->rule->file, result->rule->span, text);
        planner->tally->mended++;
    }
    return RULE_STAYS;
}

static Removal plan_rule(Planner *planner, const Result *result)
{
    if (result->change == CHANGE_LAYOUT)
        mend_layout(planner, result);
    if (result->repaired)
        return repair(planner, result);
    return result->change == CHANGE_MERGE    ? RULE_MERGED
           : result->change == CHANGE_REMOVE ? RULE_REMOVED
                                             : RULE_STAYS;
}

GArray *plan_edits(const RuleFile *file, Result *const *results, const bool *is_chosen, bool unsafe,
                   RepairCounts *tally)
{
    /* A rule that is about to change is none that another could be merged into. */
    g_autoptr(GHashTable) meanings = STRING_TABLE(NULL);
    for (unsigned i = 0; i < file->rules->len; i++)
        if (results[i]->verdict < VERDICT_STALE && results[i]->change != CHANGE_MERGE &&
            !(is_chosen[i] && results[i]->change == CHANGE_REPLACE))
            g_hash_table_insert(meanings, g_strdup(results[i]->facts->meaning),
                                (void *)results[i]->rule);

    Planner planner = {unsafe, NULL, meanings, tally};
    g_autofree Removal *removals = g_new(Removal, file->rules->len);
    unsigned removed = 0;
    for (unsigned i = 0; i < file->rules->len; i++) {
        removals[i] = is_chosen[i] ? plan_rule(&planner, results[i]) : RULE_STAYS;
        removed += removals[i] != RULE_STAYS;
    }
    tally->removed += removed;
    if (removed > 0)
        remove_rules(file, removals, &planner.edits);
    if (planner.edits)
        edits_settle(planner.edits);
    return planner.edits;
}
