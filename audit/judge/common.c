#include "common.h"

#include <string.h>

const char REASON_NEEDED_BY[] = "{object} needs {name}";
const char REASON_ADD_ITS_DIRECTORY[] = "add the directory that holds {name} with --libs";
const char REASON_GET_DWARF[] =
    "install the debug package of {object}, or build it with -g, to learn whether the name is gone";
const char REASON_MAKE_READABLE[] = "make {name} readable";
const char REASON_NO_OWNER[] = "no audited library has names like it";
const char REASON_DROP_COMPLETE[] =
    "if the rule is for something that was not audited, leave out --complete";
const char REASON_DELETE_OR_PROVE[] = "delete the rule, unless it is for another version; with the "
                                      "debug package of {object}, the audit could be sure";
const char REASON_DELETE_UNLESS_OLD[] =
    "delete the rule, unless it is for another version or for a part that is not in these sources";

static const char REASON_FILE_REFUSED[] = "{name} would refuse the whole file";
static const char REASON_HERE[] = "here, {quoted}";

Finding *span_finding(Result *result, const Check *check, Span span, Reason reason)
{
    Finding *finding = finding_new(check, span, reason);
    finding->file = result->rule->file;
    g_ptr_array_add(result->findings, finding);
    return finding;
}

Finding *frame_finding(Result *result, const Check *check, unsigned index, Reason reason)
{
    const Frame *frame = rule_frame(result->rule, index);
    Finding *finding = span_finding(result, check, frame->span, reason);
    finding->frame = frame;
    finding->lookup = resolved_frame(result, index)->lookup;
    return finding;
}

Finding *rule_finding(Result *result, const Check *check, Reason reason)
{
    return span_finding(result, check, rule_head(result->rule), reason);
}

Finding *first_finding(const GPtrArray *findings, bool (*test)(const Finding *finding))
{
    FOR_EACH (Finding, finding, findings)
        if (test(finding))
            return finding;
    return NULL;
}

Finding *result_finding(const Result *result, const Check *check)
{
    FOR_EACH (Finding, finding, result->findings)
        if (finding->check == check)
            return finding;
    return NULL;
}

const Finding *finding_behind_verdict(const Result *result)
{
    const Finding *behind = NULL;
    FOR_EACH (const Finding, finding, result->findings)
        if (finding->verdict == result->verdict && (!behind || finding->level > behind->level))
            behind = finding;
    return result->verdict == VERDICT_LIVE ? NULL : behind;
}

Finding *overrule(Result *result, const Check *check, Reason reason)
{
    Finding *replacement = NULL;
    result->is_needed = true;
    for (unsigned i = 0; i < result->findings->len;) {
        Finding *finding = result->findings->pdata[i];
        if (finding == replacement || finding->verdict < VERDICT_DORMANT ||
            finding->check == &check_syntax) {
            i++;
            continue;
        }
        replacement = replacement ?: span_finding(result, check, finding->span, reason);
        finding_note(replacement, REASON(REASON_HERE, .quoted = finding));
        if (!result->overruled)
            result->overruled = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
        g_ptr_array_add(result->overruled, g_ptr_array_steal_index(result->findings, i));
    }
    return replacement;
}

static void suggest_flaws_edits(Finding *finding, const Flaw *flaw)
{
    const RuleFile *file = finding->file;
    const Edit *edit = &g_array_index(flaw->edits, Edit, 0);
    Span line = rule_file_line(file, (Span){edit->start});
    g_autofree char *before = rule_file_slice(file, (Span){line.start, edit->start});
    g_autofree char *after = rule_file_slice(file, (Span){edit->end, MAX(line.end, edit->end)});
    finding->suggestion = g_strstrip(g_strconcat(before, edit->text, after, NULL));
    g_strdelimit(finding->suggestion, "\r", '\n');
    edits_add_all(&finding->edits, flaw->edits);
    HideGround unsafe = flaw->is_mendable ? HIDE_LAYOUT : HIDE_SLIP;
    finding->hide = flaw->is_safe ? HIDE_NOTHING_NEW : unsafe;
}

void report_flaws(Result *result, FlawKind kind, const Check *check)
{
    const Rule *rule = result->rule;
    FOR_EACH (const Flaw, flaw, rule->flaws) {
        if (flaw->kind != kind)
            continue;
        Finding *finding =
            span_finding(result, check, flaw->span, REASON(REASON_AS_GIVEN, flaw->message));
        finding_cause(finding, finding->reason);
        if (flaw->help)
            finding_help(finding, REASON(REASON_AS_GIVEN, flaw->help));
        finding->drop = finding->verdict >= VERDICT_STALE ? DROP_UNUSABLE : DROP_NONE;
        finding->is_mendable = flaw->is_mendable || kind == FLAW_REFUSED;
        if (kind == FLAW_REFUSED)
            finding_note(finding,
                         REASON(REASON_FILE_REFUSED, tool_title(rule->file->reading.tool)));
        if (flaw->edits)
            suggest_flaws_edits(finding, flaw);
    }
}

bool caller_leaves_one(const Result *result, unsigned index, Pattern pattern)
{
    const Calls *calls =
        index + 1 < result->rule->depth ? frame_link(result, index + 1)->calls : NULL;
    if (!calls || calls->doubt)
        return false;
    const char *only = NULL;
    FOR_EACH_KEY (const char, name, calls->callees) {
        if (!pattern_matches(pattern, name, NULL))
            continue;
        if (only && !symbols_share_base(only, name))
            return false;
        only = name;
    }
    return only != NULL;
}

bool star_fits_one_function(const Result *result, unsigned index)
{
    const Lookup *unpinned = resolved_frame(result, index)->unpinned;
    size_t length = strlen(unpinned->pattern.text) - strlen("*");
    /* With a wildcard in the name, there is no telling where a match of it ends. */
    return strcspn(unpinned->pattern.text, "*?") >= length &&
           (unpinned->answer.longest_stem <= length ||
            caller_leaves_one(result, index, unpinned->pattern));
}

bool any_object_may_have(const Result *result, unsigned index, const Object *holder)
{
    const FrameResolution *resolved = resolved_frame(result, index);
    return resolved->is_known && resolved->known.role == ROLE_DISPATCHER && !is_glibc(holder);
}

bool caller_is_specific(const Result *result, unsigned index)
{
    const Answer *answer = frame_answer(result, index);
    if (result->policy->complete || !answer->objects)
        return true;
    const Object *first = scope_object(result->facts->scope, answer->objects, 0);
    if (!answer->is_exported && any_object_may_have(result, index, first))
        return false;
    NameShape shape;
    name_shape_of_pattern(resolved_frame(result, index)->lookup->pattern, &shape);
    return first->is_bin || (answer->is_exported && !first->is_program) ||
           name_is_distinctive(&shape, 0) ||
           (shape.word_count > 1 && !name_has_common_family(&shape));
}
