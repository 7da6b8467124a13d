#include "run.h"

#include "audit/audit.h"
#include "audit/evidence.h"
#include "audit/fix.h"
#include "audit/new_rules.h"
#include "audit/output_file.h"
#include "audit/progress.h"
#include "inputs.h"
#include "option_table.h"
#include "symtab/parallel.h"

/* What an audit needs besides its rules. Owns all but the options and the focus. */
typedef struct {
    const Options *options;
    Inputs *inputs;
    Evidence *evidence;
    Logs *logs; /* NULL without --log */
    Baseline *baseline;
    char **libs; /* with the libraries that scripts preload */
    Scope *scope;
    Sources *sources; /* NULL with --no-source */
    History *history; /* likewise */
    const Rule *focus;
    bool is_repairing;
    GPtrArray *warnings; /* char * */
} Run;

static void run_clear(Run *run)
{
    g_clear_pointer(&run->history, history_free);
    g_clear_pointer(&run->sources, sources_free);
    /* The exit closes its hundreds of files faster. A leak checker finds it here. */
    static Scope *volatile kept_scope G_GNUC_UNUSED;
    kept_scope = run->scope;
    g_strfreev(run->libs);
    g_clear_pointer(&run->baseline, baseline_free);
    g_clear_pointer(&run->evidence, evidence_free);
    g_clear_pointer(&run->logs, logs_free);
    g_clear_pointer(&run->inputs, inputs_free);
    g_ptr_array_unref(run->warnings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static bool check_outputs_writable(const Options *options, GError **error)
{
    FOR_EACH (const ReportOutput, output, options->outputs)
        if (!file_check_writable(output->path, error))
            return false;
    return (!options->write_baseline || file_check_writable(options->write_baseline, error)) &&
           (!options->write_rules || file_check_writable(options->write_rules, error));
}

/* All that can fail for a slip of the user's comes before the scan. */
static bool read_inputs(Run *run, GError **error)
{
    const Options *options = run->options;
    if (options->baseline && !options->write_baseline) {
        run->baseline = baseline_load(options->baseline, error);
        if (!run->baseline)
            return false;
    }
    if (options->logs && !(run->logs = logs_load(options->logs, run->warnings, error)))
        return false;
    run->evidence = evidence_load(&(EvidenceRequest){options->since, options->with}, error);
    run->inputs = run->evidence ? inputs_load(options, error) : NULL;
    if (!run->inputs)
        return false;
    mark_answers_for_other_files(run->inputs, options);
    if (options->no_source)
        return true;
    run->sources =
        sources_new(run->inputs->project, &(SourceSettings){run->inputs->files, options->jobs});
    run->history = history_new(run->sources, options->baseline);
    return true;
}

static ProjectCode project_code(const Options *options)
{
    return (ProjectCode){options->allocators, options->dispatchers};
}

static bool open_scope(Run *run, GError **error)
{
    const Options *options = run->options;
    run->libs = g_strdupv(options->libs);
    /* A runtime alone is no scope: against it, every rule for the program would look dead. */
    if (options->libs || options->bins)
        FOR_EACH (const Wiring, wiring, run->inputs->wirings)
            FOR_EACH (const char, preload, wiring->preloads)
                list_add(&run->libs, preload);
    const GPtrArray *files = run->inputs->files;
    g_autofree const char **texts = g_new0(const char *, files->len + 1);
    for (unsigned i = 0; i < files->len; i++)
        texts[i] = ((const RuleFile *)files->pdata[i])->text;
    ScopeRequest request = {.libs = run->libs,
                            .bins = options->bins,
                            .debug_dirs = options->debug_dirs,
                            .sysroot = options->sysroot,
                            .debuginfod = options->debuginfod,
                            .jobs = options->jobs,
                            .rule_texts = texts};
    run->scope = scope_open(&request, error);
    if (!run->scope)
        return false;
    retire_needed_libraries(run->scope, options->replies);
    if (!check_overwrites(options, run->inputs, run->logs, run->scope, error))
        return false;
    find_embedded_rules(run->scope, run->inputs->files, run->warnings);
    if (!options->write_rules && !inputs_check_found(run->inputs, error))
        return false;
    if (run->logs)
        logs_complete(run->logs, &(LogContext){run->scope, project_code(options),
                                               options->no_source ? NULL : run->inputs->project});
    return true;
}

static bool find_focus(Run *run, GError **error)
{
    const char *place = run->options->why;
    if (!place)
        return true;
    g_autoptr(GPtrArray) rules = rules_at_place(run->inputs->files, place);
    run->focus = rules->len > 0 ? rules->pdata[0] : NULL;
    return run->focus || usage_error(error, "%s: no rule is on this line", place);
}

/* A baseline changes which causes the text shows in full. */
static bool needs_advice_for_all(const Options *options)
{
    return options->format != all_formats || options->style.verbose || options->outputs->len ||
           options->write_rules || options->add_rules || options->baseline;
}

static Report *examine(const GPtrArray *files, void *data)
{
    const Run *run = data;
    const Options *options = run->options;

    ResolveSettings settings = {.complete = options->complete,
                                .focus = run->focus,
                                .plain = g_strcmp0(g_getenv("SUPPAUDIT_PLAIN"), "1") == 0,
                                .project = run->logs ? logs_project_code(run->logs)
                                                     : project_code(options)};
    Report *report =
        audit_gather(files, &(Witnesses){run->scope, settings, run->evidence, run->sources,
                                         run->history, run->logs, run->is_repairing,
                                         needs_advice_for_all(options) ? 0 : CAUSES_IN_FULL});
    g_autoptr(Accepted) accepted = accepted_gather(report, run->baseline);
    audit_judge(report, &(Policy){options->complete, checks_turned_off(options->levels),
                                  options->replies->len ? options->replies : NULL});
    FOR_EACH (const Wiring, wiring, run->inputs->wirings) {
        if (!wiring->has_withheld)
            g_ptr_array_add(report->scripts, wiring->path);
        judge_wiring(wiring, report->findings);
    }
    triage(report, accepted, options->levels);
    progress_erase();
    return report;
}

static void say_each(const GPtrArray *warnings)
{
    FOR_EACH (char, warning, warnings)
        say("warning: %s", warning);
}

/* A file that could not be read is named, even if no verdict hangs on it. */
static void say_warnings(const Run *run)
{
    enum {
        MOST_NAMED = 10
    };
    say_each(run->warnings);
    say_each(run->scope->warnings);
    if (run->sources)
        say_each(sources_warnings(run->sources));
    if (run->history)
        say_each(history_warnings(run->history));
    unsigned damaged = 0;
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Object, object, run->scope->objects)
        if (object->trouble && g_hash_table_add(said, object->trouble) && damaged++ < MOST_NAMED)
            say("warning: %s", object->trouble);
    if (damaged > MOST_NAMED)
        say("warning: %u more could not be read in full; --verbose lists them",
            damaged - MOST_NAMED);
}

static Status conclude(const Options *options, const Report *report, bool to_stdout, GError **error)
{
    FOR_EACH (const ReportOutput, output, options->outputs)
        if (!report_save(report, output->format, options->style, output->path, error))
            return STATUS_TROUBLE;
    if (to_stdout)
        options->format->write(report, &options->style, stdout);
    return report_fails(report, options->style.fail_on) ? STATUS_FINDINGS : STATUS_CLEAN;
}

static Status repair(Run *run, const Report *report, GError **error)
{
    const Options *options = run->options;
    run->is_repairing = true;
    g_autoptr(Fix) fix = fix_plan(report,
                                  &(FixRequest){options->unsafe_fixes, options->fix_only, examine,
                                                run, options->files, options->add_rules},
                                  error);
    if (!fix)
        return STATUS_TROUBLE;
    if (options->diff)
        fix_write_diff(fix, options->style.color, stdout);
    if (options->fix && !fix_apply(fix, error))
        return STATUS_TROUBLE;
    if (!options->style.quiet)
        fix_write_summary(fix, options->fix, stderr);
    return conclude(options, options->fix ? fix_report(fix) : report, !options->diff, error);
}

Status run_audit(const Options *options, GError **error)
{
    G_GNUC_UNUSED g_autoptr(Team) team = team_begin(options->jobs);
    g_auto(Run) run = {options, .warnings = g_ptr_array_new_with_free_func(g_free)};
    if (!options->style.quiet)
        progress_begin(stderr);
    if (!check_outputs_writable(options, error) || !read_inputs(&run, error) ||
        !open_scope(&run, error) || !find_focus(&run, error))
        return STATUS_TROUBLE;
    /* Freeing it would take a tenth of a large audit. A leak checker finds it here. */
    static Report *volatile kept G_GNUC_UNUSED;
    Report *report = kept = examine(run.inputs->files, &run);
    say_warnings(&run);
    if (!scope_check_readable(run.scope, error))
        return STATUS_TROUBLE;
    FOR_EACH (const Result, result, report->results) {
        if (result->rule == run.focus) {
            report_write_why(report, result, &options->style, stdout);
            return STATUS_CLEAN;
        }
    }
    if (options->fix || options->diff)
        return repair(&run, report, error);
    if (options->write_baseline && !baseline_write(options->write_baseline, report, error))
        return STATUS_TROUBLE;
    if (options->write_rules &&
        !new_rules_write(report, options->write_rules, options->reading.tool, error))
        return STATUS_TROUBLE;
    return conclude(options, report, true, error);
}
