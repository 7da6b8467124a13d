/* What becomes of the files that a run names: they are audited, or they are a fault. */
#include "check.h"

#include "audit/text_file.h"

#include <elf.h>

/* Once anything is known of a file of this name, no note on it is needed. */
static const char *settled(Script *script, const char *path)
{
    return value_printf(script, "settled %s", path_base(path));
}

static const char *found_by_command(Script *script, const char *path)
{
    return value_printf(script, "found %s", path);
}

static void note_found(Script *script, const ToolRun *run, const char *path)
{
    add_fact(script, settled(script, path));
    if (run->extent == EXTENT_WHOLE)
        add_fact(script, found_by_command(script, path));
}

/*
 * A matrix or a loop often gives every sanitizer the file of the one that is in use. So where a
 * sanitizer's file varies, it is enough that one of them is right.
 */
static const char *once_right(Script *script, const ToolRun *run)
{
    return run->kind != RUN_OF_VALGRIND && run->is_chosen
               ? value_printf(script, "right %u %d", script->line, run->tool)
               : NULL;
}

/* Options that are not tied to one command are right if any command finds the file. */
static void add_path_fault(Script *script, const ToolRun *run, WiringFault fault)
{
    const char *path = fault.text;
    fault.unless =
        run->extent != EXTENT_WHOLE || run->is_inherited ? found_by_command(script, path) : NULL;
    if (!script_does(script, SCRIPT_SPELLS, path_base(path)) && !line_with(script, path_base(path)))
        fault.unless = once_right(script, run) ?: fault.unless;
    add_fault(script, run, fault);
    add_fact(script, settled(script, path));
}

/* Nobody asked about a script that was only found, so a note on it must have something to show. */
static bool is_worth_a_note(const Script *script, const ToolRun *run, const WiringFault *note,
                            bool is_preload)
{
    const char *name = path_base(note->text);
    if (script->origin == SCRIPT_NAMED)
        return true;
    if (note->namesake || run->is_doubtful || !value_is_known(name) || script_touches(script, name))
        return false;
    return !is_preload || (value_is_known(note->text) && strstr(name, "san.so"));
}

/* Says why the path gives no file. `namesake` is a file that it may be meant for, or NULL. */
static void report_lost(Script *script, const ToolRun *run, const char *path, Trap why,
                        Trap missing, const char *namesake)
{
    bool is_preload = missing == TRAP_MISSING_PRELOAD;
    script->has_withheld |= script->origin == SCRIPT_FOUND && why != TRAP_MISSING_RULES;
    const char *word = is_preload ? "LD_PRELOAD" : "suppressions=";
    WiringFault fault = {why,
                         path,
                         run->folder,
                         run->tool,
                         .subject = subject_of_lost_path(script, path, word),
                         .unless = settled(script, path),
                         .namesake = namesake};
    /* A library in the checkout is there only after a build. */
    if (why == TRAP_MISSING_RULES)
        fault.trap = is_preload && !runs_here(script) ? TRAP_PERHAPS_MISSING : missing;
    else if (why == TRAP_OTHER_MACHINE && runs_here(script) && !namesake && !run->is_doubtful)
        fault.trap = missing;
    else if (why == TRAP_UNKNOWN_RULES && is_preload)
        fault.trap = TRAP_UNKNOWN_PRELOAD;

    if (trap_is_certain(fault.trap) && !run->is_doubtful) {
        add_path_fault(script, run, fault);
    } else if (missing == TRAP_MISSING_RULES && !namesake &&
               (!run->is_doubtful || script->origin == SCRIPT_NAMED) && is_written(script, path)) {
        fault.trap = TRAP_WRITTEN_RULES;
        add_doubt(script, fault);
    } else if (is_worth_a_note(script, run, &fault, is_preload)) {
        fault.trap = trap_is_certain(fault.trap) ? TRAP_PERHAPS_MISSING : fault.trap;
        fault.other = subject_of_command(script, word);
        /* A variable's value shows again wherever it is used, and needs no further note there. */
        if (add_fact(script, value_printf(script, "noted %s", path)) || strstr(fault.other, word))
            add_doubt(script, fault);
    }
}

/* Are these rules for the tool, or for any, if that is not known? */
static bool suits(const RuleFile *file, Tool tool)
{
    return file && file->reading.tool && text_looks_like_rules(file->text, file->length) &&
           (!tool || file->reading.tool == tool || file->rules->len == 0);
}

/* The first of those that suit the run; NULL if there is none. */
static const char *audit_by_tail(Script *script, const ToolRun *run, const char *path,
                                 unsigned depth, bool is_audited)
{
    const char *first = NULL;
    for (Words each = locate_by_tail(script, path); *each; each++) {
        const RuleFile *file = rules_at(script, *each);
        if (!suits(file, run->tool))
            continue;
        first = first ?: file->path;
        if (is_audited)
            add_wired_file(script, *each, (RuleReading){run->tool ?: file->reading.tool, depth});
    }
    return first;
}

static const RuleFile *use_found(Script *script, const ToolRun *run, const char *found,
                                 unsigned depth)
{
    const RuleFile *file = rules_at(script, found);
    if (run->extent == EXTENT_GUESSED || run->is_doubtful) {
        if (!suits(file, run->kind == RUN_OF_VALGRIND ? run->tool : TOOL_NONE))
            return NULL;
        add_wired_file(script, found, (RuleReading){file->reading.tool, depth});
        return file;
    }
    bool is_wrong =
        file && file->rules->len > 0 && file->reading.tool && file->reading.tool != run->tool;
    const char *right = once_right(script, run);
    if (file)
        add_wired_file(script, found,
                       (RuleReading){is_wrong && right ? file->reading.tool : run->tool, depth});
    if (!is_wrong && right)
        add_fact(script, right);
    /* A device such as /dev/null stands for no rules, and is no fault. */
    if (is_wrong)
        add_doubt(script, (WiringFault){TRAP_WRONG_TOOL, file->path, .tool = run->tool,
                                        .files_tool = file->reading.tool,
                                        .subject = path_base(file->path), .unless = right});
    else if (!file && g_file_test(found, G_FILE_TEST_IS_REGULAR))
        add_doubt(script, (WiringFault){TRAP_NOT_RULES, found, .subject = path_base(found)});
    else if (!file && g_file_test(found, G_FILE_TEST_IS_DIR) && run->extent == EXTENT_WHOLE)
        add_doubt(script, (WiringFault){TRAP_NOT_A_FILE, found, .subject = path_base(found)});
    return file;
}

/* A piece of a command may hold a piece of a path, or an option of some other program. */
static bool is_meant_as_rules(const ToolRun *run, const char *name)
{
    if (run->extent == EXTENT_WHOLE ||
        (run->extent == EXTENT_PART && strpbrk(name, "." MARK_UNKNOWN)))
        return true;
    bool is_unknown = run->kind == RUN_OF_VALGRIND && strcmp(name, MARK_UNKNOWN) == 0;
    return is_unknown ||
           text_matches("(?i)^(?!.*(abi|cppcheck)).*sup(?!.*\\.(xml|json|ya?ml)$)", name);
}

const RuleFile *use_rule_file(Script *script, const ToolRun *run, const char *path, unsigned depth)
{
    if (!*path) {
        if (run->extent == EXTENT_WHOLE && run->kind == RUN_OF_VALGRIND && !run->is_chosen)
            add_fault(script, run,
                      (WiringFault){TRAP_EMPTY_PATH, .tool = run->tool, .subject = "empty"});
        return NULL;
    }
    Trap why = TRAP_UNKNOWN_RULES;
    const char *found = locate(script, run, path, &why);
    if (found) {
        note_found(script, run, path);
        return use_found(script, run, found, depth);
    }
    const char *namesake = audit_by_tail(script, run, path, depth, why != TRAP_MISSING_RULES);
    /* A command that may go anywhere may well find the file. */
    if (namesake && why == TRAP_UNKNOWN_RULES && run->extent == EXTENT_WHOLE && run->may_move)
        add_fact(script, found_by_command(script, path));
    if (namesake || is_meant_as_rules(run, path_base(path)))
        report_lost(script, run, path, why, TRAP_MISSING_RULES, namesake);
    return NULL;
}

char *use_options_file(Script *script, const ToolRun *run, const char *path, bool is_optional)
{
    enum {
        LARGEST_OPTIONS_FILE = 1 << 15 /* the runtime reads no more */
    };
    ToolRun plain = *run;
    plain.program = NULL; /* include= does not look beside the executable */
    Trap why = TRAP_UNKNOWN_RULES;
    const char *found = *path ? locate(script, &plain, path, &why) : NULL;
    if (!found) {
        if (!is_optional && run->extent != EXTENT_GUESSED)
            report_lost(script, run, path, why, TRAP_MISSING_OPTIONS, NULL);
        return NULL;
    }
    note_found(script, run, path);
    add_listed(script, script->draft->wiring->included, found);
    return regular_file_read(found, LARGEST_OPTIONS_FILE, &(size_t){0});
}

/* A compiler stops at a missing list, so that is no fault. It takes run-time rules in silence. */
void check_ignore_list(Script *script, const ToolRun *run)
{
    const char *found = locate_existing(script, run, run->options);
    Words guesses = found ? NULL : locate_by_tail(script, run->options);
    if (guesses && guesses[0] && !guesses[1])
        found = guesses[0];
    const RuleFile *file = rules_at(script, found);
    if (file && tool_dialect(file->reading.tool)->is_compile_time) {
        add_wired_file(script, found, (RuleReading){file->reading.tool});
        return;
    }
    if (guesses || !suits(file, TOOL_NONE) || file->rules->len == 0)
        return;
    FOR_EACH (const Rule, rule, file->rules)
        if (rule_has_flaw(rule, FLAW_REFUSED))
            return;
    add_wired_file(script, found, (RuleReading){file->reading.tool});
    add_fault(script, run,
              (WiringFault){TRAP_GIVEN_TO_COMPILER, file->path, .files_tool = file->reading.tool,
                            .subject = value_printf(script, "ignorelist %s", path_base(found))});
}

/* As locate() does. The caller frees. */
static char *locate_library(Script *script, const ToolRun *run, const char *path, Trap *why)
{
    if (strpbrk(path, MARK_UNKNOWN "$@*"))
        return NULL;
    if (*path != '/' && strpbrk(path, "/" FOLDER_MARKS))
        return g_strdup(locate(script, run, path, why));
    /* The loader also looks for a bare name along LD_LIBRARY_PATH. */
    if (*path == '/' || !script_does(script, SCRIPT_SETS, "LD_LIBRARY_PATH"))
        *why = TRAP_OTHER_MACHINE;
    return find_preload(script->draft->reader->sysroot, path);
}

void check_preloads(Script *script, const ToolRun *run)
{
    /* A library that a found script preloads matters only beside rules. */
    script->has_withheld |= script->origin == SCRIPT_FOUND;
    if (script->origin == SCRIPT_FOUND && !script->names_rules)
        return;
    for (Words path = value_split(script, run->options, ":" BLANKS); *path; path++) {
        Trap why = TRAP_UNKNOWN_RULES;
        g_autofree char *found = locate_library(script, run, *path, &why);
        if (!found) {
            report_lost(script, run, *path, why, TRAP_MISSING_PRELOAD, NULL);
            continue;
        }
        note_found(script, run, *path);
        if (file_opens_with(found, ELFMAG))
            add_listed(script, script->draft->wiring->preloads, found);
        else
            add_fault(script, run,
                      (WiringFault){TRAP_NOT_A_LIBRARY, *path, .subject = path_base(*path)});
    }
}
