/* --format json. docs/reports.md describes every field, and --since and --with read it back. */
#include "causes.h"
#include "jobs.h"
#include "json_stream.h"
#include "questions.h"

static void set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new_nocheck(object, key, value);
}

static json_t *number_or_null(unsigned number)
{
    return number ? json_integer(number) : json_null();
}

static json_t *paths_json(char *const *paths)
{
    json_t *array = json_array();
    for (; paths && *paths; paths++)
        json_array_append_new(array, json_text(*paths));
    return array;
}

static void set_objects(json_t *entry, const Scope *scope)
{
    json_t *all = json_array(), *stripped = json_array(), *unreadable = json_array(),
           *troubles = json_array();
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
    set(entry, "object_paths", all);
    set(entry, "stripped_paths", stripped);
    set(entry, "unreadable", unreadable);
    set(entry, "unreadable_causes", troubles);
}

static void set_missing(json_t *entry, const Scope *scope)
{
    json_t *names = json_array(), *needers = json_array();
    g_autoptr(GPtrArray) libraries = list_missing(scope, true);
    FOR_EACH (const MissingLibrary, missing, libraries) {
        json_array_append_new(names, json_text(missing->name));
        json_array_append_new(needers, json_text(missing->needed_by->real_path));
    }
    set(entry, "missing", names);
    set(entry, "missing_needed_by", needers);
}

static json_t *scope_json(const Report *report)
{
    const Scope *scope = report->scope;
    ScopeTally tally = tally_scope(scope);
    json_t *entry = json_object();
    set(entry, "objects", json_integer(tally.objects));
    set(entry, "stripped", json_integer(tally.stripped));
    set(entry, "complete", json_boolean(report->policy.complete));
    set(entry, "libs", paths_json(scope->request.libs));
    set(entry, "bins", paths_json(scope->request.bins));
    set(entry, "sysroot", json_text(scope->request.sysroot));
    set_objects(entry, scope);
    set_missing(entry, scope);
    set(entry, "warnings", json_texts(scope->warnings));
    return entry;
}

static json_t *summary_json(const Report *report)
{
    Tally tally = tally_report(report);
    json_t *entry = json_object();
    set(entry, "rules", json_integer(tally.rules));
    for (unsigned i = 0; i < VERDICT_COUNT; i++) {
        Verdict verdict = verdicts_as_shown[i];
        set(entry, verdict_id(verdict), json_integer(tally.verdicts[verdict]));
    }
    json_t *actions = json_object();
    for (unsigned i = 0; i < ACTION_COUNT; i++)
        set(actions, action_id((Action)i), json_integer(tally.actions[i]));
    set(entry, "actions", actions);
    set(entry, "too_broad", json_integer(tally.too_broad));
    set(entry, "errors", json_integer(tally.levels[LEVEL_ERROR]));
    set(entry, "warnings", json_integer(tally.levels[LEVEL_WARNING]));
    set(entry, "notes", json_integer(tally.levels[LEVEL_NOTE]));
    set(entry, "waived", json_integer(tally.waived));
    set(entry, "baseline", json_integer(tally.in_baseline));
    return entry;
}

static json_t *file_json(const RuleFile *file)
{
    json_t *entry = json_object();
    set(entry, "file", json_text(file->path));
    set(entry, "tool", json_text(tool_id(file->reading.tool)));
    set(entry, "rules", json_integer(file->rules->len));
    set(entry, "embedded", json_boolean(file->is_embedded));
    return entry;
}

static json_t *finding_json(const Finding *finding)
{
    Columns columns = finding_columns(finding);
    g_autofree char *message = finding_message(finding),
                    *help = reason_text(finding, &finding->help),
                    *cause = reason_text(finding, &finding->cause);
    g_autoptr(GPtrArray) notes = finding_notes(finding);
    json_t *entry = json_object();
    set(entry, "check", json_text(finding->check->id));
    set(entry, "level", json_text(level_id(finding->level)));
    set(entry, "file", json_text(finding_path(finding)));
    set(entry, "line", number_or_null(finding->span.line));
    set(entry, "column", number_or_null(columns.start));
    set(entry, "end_column", number_or_null(columns.end));
    set(entry, "message", json_text(message));
    set(entry, "notes", json_texts(notes));
    set(entry, "help", json_text(help));
    set(entry, "suggestion", json_text(finding->suggestion));
    set(entry, "fix",
        json_text(!finding->edits                     ? NULL
                  : finding->hide == HIDE_NOTHING_NEW ? "safe"
                                                      : "unsafe"));
    set(entry, "cause", json_text(cause));
    set(entry, "acceptance", json_text(acceptance_id(finding->acceptance)));
    return entry;
}

static json_t *question_json(const AskedQuestion *asked)
{
    g_autofree char *sentence = question_sentence(asked), *step = question_step(asked),
                    *command = question_command(asked);
    json_t *entry = json_object(), *answers = json_object();
    set(entry, "subject", json_text(asked->question.subject));
    set(entry, "rules", json_integer(asked->results->len));
    for (ReplyKind reply = 0; reply < REPLY_KINDS; reply++) {
        g_autofree char *line = question_answer(&asked->question, reply);
        if (line)
            set(answers, reply_id(reply), json_text(line));
    }
    set(entry, "answers", answers);
    set(entry, "message", json_text(sentence));
    set(entry, "help", json_text(step));
    set(entry, "command", json_text(command));
    return entry;
}

/* `subject` is that of its question, as the whole report spells it; may be NULL. */
static json_t *rule_json(const Report *report, const Result *result, const char *subject)
{
    const Rule *rule = result->rule;
    const Facts *facts = result->facts;
    g_autoptr(GPtrArray) matches = rule_matches(facts), evidence = rule_evidence(report, facts);
    json_t *entry = json_object(), *findings = json_array();
    set(entry, "file", json_text(rule->file->path));
    set(entry, "line", json_integer(rule->span.line));
    set(entry, "tool", json_text(tool_id(rule->file->reading.tool)));
    set(entry, "name", json_text(rule->name));
    set(entry, "id", json_text(facts->id));
    set(entry, "verdict", json_text(verdict_id(result->verdict)));
    g_autofree char *step = review_step(result);
    set(entry, "action", json_text(action_id(result->action)));
    set(entry, "repaired", json_text(result->repaired ? result->repaired->str : NULL));
    set(entry, "settled_by", json_text(step));
    set(entry, "question", json_text(subject));
    set(entry, "previous", json_text(facts->earlier ? verdict_id(facts->earlier->verdict) : NULL));
    set(entry, "uses", has_uses(facts) ? json_integer((json_int_t)facts->logs.uses) : json_null());
    g_autoptr(GPtrArray) used_in = rule_used_in(facts);
    set(entry, "used_in", json_texts(used_in));
    set(entry, "logs_that_tell", json_integer(facts->logs.telling_logs));
    set(entry, "reports",
        facts->logs.has_log ? json_integer((json_int_t)facts->logs.reports) : json_null());
    set(entry, "match_count", json_integer(facts_count_matches(facts)));
    set(entry, "matches", json_texts(matches));
    set(entry, "evidence", json_texts(evidence));
    FOR_EACH (Finding, finding, result->findings)
        json_array_append_new(findings, finding_json(finding));
    set(entry, "findings", findings);
    return entry;
}

static void write_json(const Report *report, const ReportStyle *style G_GNUC_UNUSED, FILE *out)
{
    json_put(out, "{\"schema\": ", json_integer(REPORT_SCHEMA));
    json_put(out, ",\n \"version\": ", json_text(VERSION));
    json_put(out, ",\n \"summary\": ", summary_json(report));
    json_put(out, ",\n \"scope\": ", scope_json(report));
    fputs(",\n \"causes\": [", out);
    for (unsigned i = 0; report->causes && i < report->causes->len; i++)
        json_put_element(out, i, cause_json(&g_array_index(report->causes, CauseResult, i)));
    fputs("],\n \"files\": [", out);
    for (unsigned i = 0; i < report->files->len; i++)
        json_put_element(out, i, file_json(report->files->pdata[i]));
    fputs("],\n \"questions\": [", out);
    g_autoptr(GPtrArray) questions = list_questions(report);
    g_autoptr(GHashTable) subjects = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < questions->len; i++) {
        const AskedQuestion *asked = questions->pdata[i];
        json_put_element(out, i, question_json(asked));
        FOR_EACH (Result, result, asked->results)
            if (!g_hash_table_contains(subjects, result))
                g_hash_table_insert(subjects, result, asked->question.subject);
    }
    fputs("],\n \"rules\": [", out);
    for (unsigned i = 0; i < report->results->len; i++)
        json_put_element(out, i,
                         rule_json(report, report->results->pdata[i],
                                   g_hash_table_lookup(subjects, report->results->pdata[i])));
    fputs("],\n \"findings\": [", out);
    for (unsigned i = 0; i < report->findings->len; i++)
        json_put_element(out, i, finding_json(report->findings->pdata[i]));
    fputs("]}\n", out);
}

const Format format_json = {"json", write_json};
