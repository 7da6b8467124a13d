/* --format json. docs/reports.md describes every field, and --since and --with read it back. */
#include "formats.h"
#include "questions.h"

static void set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new_nocheck(object, key, value);
}

static void set_text(json_t *object, const char *key, const char *text)
{
    set(object, key, json_text(text));
}

/* This and the next free what they are given. */
static void take_text(json_t *object, const char *key, char *text)
{
    set_text(object, key, text);
    g_free(text);
}

static void take_texts(json_t *object, const char *key, GPtrArray *texts)
{
    json_t *array = json_array();
    FOR_EACH (const char, text, texts)
        json_array_append_new(array, json_text(text));
    set(object, key, array);
    g_ptr_array_unref(texts);
}

static void set_count(json_t *object, const char *key, uint64_t count)
{
    set(object, key, json_integer((json_int_t)count));
}

static json_t *number_or_null(bool is_known, uint64_t number)
{
    return is_known ? json_integer((json_int_t)number) : json_null();
}

static json_t *paths_json(char *const *paths)
{
    json_t *array = json_array();
    for (; paths && *paths; paths++)
        json_array_append_new(array, json_text(*paths));
    return array;
}

static json_t *scope_json(const Report *report)
{
    const Scope *scope = report->scope;
    json_t *all = json_array(), *stripped = json_array(), *unreadable = json_array(),
           *troubles = json_array(), *missing = json_array(), *needers = json_array();
    FOR_EACH (const Object, object, scope->objects) {
        if (!(object->gaps & GAP_PATHS))
            json_array_append_new(all, json_text(object->real_path));
        if (object_is_stripped(object))
            json_array_append_new(stripped, json_text(object->real_path));
        if (object->gaps) {
            json_array_append_new(unreadable, json_text(object->real_path));
            json_array_append_new(troubles, json_text(object->trouble));
        }
    }
    g_autoptr(GPtrArray) libraries = list_missing(scope, true);
    FOR_EACH (const MissingLibrary, library, libraries) {
        json_array_append_new(missing, json_text(library->name));
        json_array_append_new(needers, json_text(library->needed_by->real_path));
    }
    json_t *entry = json_object();
    set_count(entry, "objects", json_array_size(all));
    set_count(entry, "stripped", json_array_size(stripped));
    set(entry, "complete", json_boolean(report->policy.complete));
    set(entry, "libs", paths_json(scope->request.libs));
    set(entry, "bins", paths_json(scope->request.bins));
    set_text(entry, "sysroot", scope->request.sysroot);
    set(entry, "object_paths", all);
    set(entry, "stripped_paths", stripped);
    set(entry, "unreadable", unreadable);
    set(entry, "unreadable_causes", troubles);
    set(entry, "missing", missing);
    set(entry, "missing_needed_by", needers);
    take_texts(entry, "warnings", g_ptr_array_ref(scope->warnings));
    return entry;
}

static json_t *summary_json(const Report *report)
{
    Tally tally = tally_report(report);
    json_t *entry = json_object(), *actions = json_object();
    set_count(entry, "rules", tally.rules);
    for (unsigned i = 0; i < VERDICT_COUNT; i++)
        set_count(entry, verdict_id(verdicts_as_shown[i]), tally.verdicts[verdicts_as_shown[i]]);
    for (unsigned i = 0; i < ACTION_COUNT; i++)
        set_count(actions, action_id((Action)i), tally.actions[i]);
    set(entry, "actions", actions);
    set_count(entry, "too_broad", tally.too_broad);
    set_count(entry, "errors", tally.levels[LEVEL_ERROR]);
    set_count(entry, "warnings", tally.levels[LEVEL_WARNING]);
    set_count(entry, "notes", tally.levels[LEVEL_NOTE]);
    set_count(entry, "waived", tally.waived);
    set_count(entry, "baseline", tally.in_baseline);
    return entry;
}

static json_t *frame_json(const LogFrame *frame)
{
    if (!frame)
        return json_null();
    json_t *entry = json_object();
    set_text(entry, "function", frame->lost_name ?: log_frame_name(frame));
    set_text(entry, "file", frame->source);
    set(entry, "line", number_or_null(frame->line > 0, frame->line));
    set_text(entry, "object", log_frame_library(frame));
    return entry;
}

static json_t *cause_json(const CauseResult *result)
{
    static const char *const remedies[] = {
        [REMEDY_MEND] = "mend",           [REMEDY_NEAR_RULE] = "mend-rule",
        [REMEDY_LOAD_RULE] = "load-rule", [REMEDY_OPTION] = "set-option",
        [REMEDY_ADD_RULE] = "add-rule",   [REMEDY_REVIEW] = "review"};
    const CauseShare *share = result->share;
    const LoggedReport *first = share->first;
    const Finding *finding = result->finding;
    json_t *entry = json_object();
    set(entry, "own", json_boolean(first->cause->origin == ORIGIN_OWN));
    set(entry, "covered", json_boolean(result->is_covered));
    set_text(entry, "tool", tool_id(first->tool));
    set_text(entry, "kind", first->title);
    take_text(entry, "message", share_in_words(share));
    set(entry, "site", frame_json(first->cause->site));
    set(entry, "project_frame", frame_json(first->cause->own_frame));
    set_count(entry, "count", share->count);
    set_count(entry, "indirect", share->indirect);
    set_count(entry, "bytes", share->bytes);
    set_text(entry, "log", first->log);
    set_count(entry, "line", first->log_line);
    set_text(entry, "test", first->test);
    set_text(entry, "remedy", remedies[result->remedy]);
    take_text(entry, "help", reason_text(finding, &finding->help));
    set_text(entry, "suggestion", finding->suggestion);
    return entry;
}

static json_t *file_json(const RuleFile *file)
{
    json_t *entry = json_object();
    set_text(entry, "file", file->path);
    set_text(entry, "tool", tool_id(file->reading.tool));
    set_count(entry, "rules", file->rules->len);
    set(entry, "embedded", json_boolean(file->is_embedded));
    return entry;
}

static json_t *finding_json(const Finding *finding)
{
    static const char *const acceptances[] = {
        [FINDING_NEW] = "new", [FINDING_WAIVED] = "waived", [FINDING_IN_BASELINE] = "baseline"};
    const char *safety = finding->hide == HIDE_NOTHING_NEW ? "safe" : "unsafe";
    Columns columns = finding_columns(finding);
    json_t *entry = json_object();
    set_text(entry, "check", finding->check->id);
    set_text(entry, "level", level_id(finding->level));
    set_text(entry, "file", finding_path(finding));
    set(entry, "line", number_or_null(finding->span.line > 0, finding->span.line));
    set(entry, "column", number_or_null(finding->file, columns.start));
    set(entry, "end_column", number_or_null(finding->file, columns.end));
    take_text(entry, "message", finding_message(finding));
    take_texts(entry, "notes", finding_notes(finding));
    take_text(entry, "help", reason_text(finding, &finding->help));
    set_text(entry, "suggestion", finding->suggestion);
    set_text(entry, "fix", finding->edits ? safety : NULL);
    take_text(entry, "cause", reason_text(finding, &finding->cause));
    set_text(entry, "acceptance", acceptances[finding->acceptance]);
    return entry;
}

static json_t *question_json(const AskedQuestion *asked)
{
    json_t *entry = json_object(), *answers = json_object();
    set_text(entry, "subject", asked->question.subject);
    set_count(entry, "rules", asked->results->len);
    for (ReplyKind reply = 0; reply < REPLY_KINDS; reply++)
        if (question_takes(asked->question.kind, reply))
            take_text(answers, reply_id(reply), question_answer(&asked->question, reply));
    set(entry, "answers", answers);
    take_text(entry, "message", question_sentence(asked));
    take_text(entry, "help", question_step(asked));
    take_text(entry, "command", question_command(asked));
    return entry;
}

/* `asked` may be NULL. */
static json_t *rule_json(const Report *report, const Result *result, const AskedQuestion *asked)
{
    const Rule *rule = result->rule;
    const Facts *facts = result->facts;
    json_t *entry = json_object(), *findings = json_array();
    set_text(entry, "file", rule->file->path);
    set_count(entry, "line", rule->span.line);
    set_text(entry, "tool", tool_id(rule->file->reading.tool));
    set_text(entry, "name", rule->name);
    set_text(entry, "id", facts->id);
    set_text(entry, "verdict", verdict_id(result->verdict));
    set_text(entry, "action", action_id(result->action));
    set_text(entry, "repaired", result->repaired ? result->repaired->str : NULL);
    take_text(entry, "settled_by", review_step(result));
    set_text(entry, "question", asked ? asked->question.subject : NULL);
    set_text(entry, "previous", facts->earlier ? verdict_id(facts->earlier->verdict) : NULL);
    set(entry, "uses", number_or_null(has_uses(facts), facts->logs.uses));
    take_texts(entry, "used_in", rule_used_in(facts));
    set_count(entry, "logs_that_tell", facts->logs.telling_logs);
    set(entry, "reports", number_or_null(facts->logs.has_log, facts->logs.reports));
    set_count(entry, "match_count", facts_count_matches(facts));
    take_texts(entry, "matches", rule_matches(facts));
    take_texts(entry, "evidence", rule_evidence(report, facts));
    FOR_EACH (const Finding, finding, result->findings)
        json_array_append_new(findings, finding_json(finding));
    set(entry, "findings", findings);
    return entry;
}

void write_json(const Report *report, const ReportStyle *style G_GNUC_UNUSED, FILE *out)
{
    g_autoptr(GPtrArray) questions = list_questions(report);
    g_autoptr(GHashTable) by_result = questions_by_result(questions);
    json_put(out, "{\"schema\": ", json_integer(REPORT_SCHEMA));
    json_put(out, ",\n \"version\": ", json_text(VERSION));
    json_put(out, ",\n \"summary\": ", summary_json(report));
    json_put(out, ",\n \"scope\": ", scope_json(report));
    JsonList list = json_list_open(out, ",\n \"causes\": [");
    FOR_EACH (const CauseResult, cause, report->causes)
        json_list_put(&list, cause_json(cause));
    list = json_list_open(out, "],\n \"files\": [");
    FOR_EACH (const RuleFile, file, report->files)
        json_list_put(&list, file_json(file));
    list = json_list_open(out, "],\n \"questions\": [");
    FOR_EACH (const AskedQuestion, asked, questions)
        json_list_put(&list, question_json(asked));
    list = json_list_open(out, "],\n \"rules\": [");
    FOR_EACH (const Result, result, report->results)
        json_list_put(&list, rule_json(report, result, g_hash_table_lookup(by_result, result)));
    list = json_list_open(out, "],\n \"findings\": [");
    FOR_EACH (const Finding, finding, report->findings)
        json_list_put(&list, finding_json(finding));
    fputs("]}\n", out);
}
