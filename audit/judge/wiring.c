/* What each trap is, how to mend it, and how grave it is. */
#include "common.h"

static const char REASON_NAMESAKE[] = "there is a {name}";
static const char REASON_STAND_IN[] = "{name} is taken to be meant, and is audited";

/* `name` is the fault's text, and `other` its other. */
static const struct {
    const char *message, *help;
} traps[TRAP_COUNT] = {
    [TRAP_MISSING_RULES] =
        {"the rule file {name} is not there",
         "correct the path: the tool stops with an error when it reads its rules"},
    [TRAP_MISSING_OPTIONS] =
        {"the file {name}, which include= names, is not there",
         "correct the path, or use include_if_exists=: the sanitizer stops at once"},
    [TRAP_MISSING_PRELOAD] =
        {"the preloaded library {name} is not there",
         "correct the path: the loader only warns, and runs the program without it"},
    [TRAP_NOT_A_FILE] = {"{name} is a folder, not a rule file", "name the file in it"},
    [TRAP_NOT_RULES] = {"{name} is given as a rule file, but it is a binary or cannot be read",
                        "correct the path, or the file's permissions"},
    [TRAP_NOT_A_LIBRARY] =
        {"the preloaded {name} is no shared library",
         "name the library itself: the loader only warns, and runs the program without it"},
    [TRAP_WRONG_FOLDER] =
        {"the command runs in {other}, and from there the rule file {name} is not found",
         "give an absolute path"},
    [TRAP_UNBUILT_FOLDER] =
        {"the command runs in {other}, and nothing is seen to copy the rule file {name} there",
         "give an absolute path"},
    [TRAP_AUTOMAKE_FOLDER] = {"the recipe runs in the build folder, so {name} is found only in a "
                              "build among the sources",
                              "begin the path with $(srcdir)/ or $(top_srcdir)/: `make distcheck` "
                              "builds in another folder"},
    [TRAP_BUILD_FOLDER] = {"the command runs in the build folder, but {name} is among the sources",
                           "give an absolute path, as with ${CMAKE_CURRENT_SOURCE_DIR} or "
                           "meson.current_source_dir()"},
    [TRAP_NOT_IN_RUNFILES] =
        {"Bazel runs a test among its runfiles, and no BUILD file brings {name} there",
         "add the file to the `data` of the tests, or of a --run_under script"},
    [TRAP_EMPTY_IN_MATRIX] = {"github.workspace is empty in a matrix, so the path becomes {name}",
                              "add the workspace in the step or in its env: a matrix is expanded "
                              "before there is a runner"},
    [TRAP_NOT_IN_CONTAINER] = {"github.workspace is the host's path, so the job's container does "
                               "not have {name} there",
                               "use $GITHUB_WORKSPACE, in the step's commands"},
    [TRAP_NOT_IN_MATRIX] = {"{name} is empty where the matrix does not give it, and the path of "
                            "the rule file is made of it",
                            "give it in each row of the matrix, or limit the step with `if`"},
    [TRAP_UNEXPANDED] =
        {"nothing expands the variable in {name}, so the tool looks for a file of that very name",
         "use double quotes in a shell, ${{ github.workspace }} in a workflow's env, and a "
         "relative path for Bazel"},
    [TRAP_SEPARATOR_IN_FOLDER] =
        {"a variable brings a space, a comma or a colon of {name} into the sanitizer's options, "
         "which are split there",
         "put quotes that reach the sanitizer around the path: \"suppressions='$path'\""},
    [TRAP_NOT_AN_OPTION] = {"the sanitizer stops at '{name}' in '{other}': its options are split "
                            "at spaces, commas and colons, and each needs an '='",
                            "give one rule file; if its path holds such a character, put quotes "
                            "that reach the sanitizer around it"},
    [TRAP_OPEN_QUOTE] = {"the sanitizer stops at a quote that is not closed in {name}", "close it"},
    [TRAP_SEMICOLON] =
        {"a semicolon does not separate a sanitizer's options, so '{name}' is one option",
         "part them with colons"},
    [TRAP_UNKNOWN_OPTION] =
        {"the sanitizer has no option {name}, silently ignores it, and so reads no rules",
         "write suppressions=FILE, with nothing before it"},
    [TRAP_QUOTED_OPTION] = {"the quotes in {other} reach the sanitizer, which then has no option "
                            "of that name, silently ignores it, and reads no rules",
                            "take the quotes out: no shell removes them here"},
    [TRAP_QUOTED_PATH] = {"the quotes in {name} reach Valgrind, which takes them for a part of the "
                          "path, and stops",
                          "take the quotes out: no shell removes them here"},
    [TRAP_SILENCED] = {"a second suppressions= overrides the first: the sanitizer reads {other}, "
                       "and never {name}",
                       "a sanitizer reads one file: put all its rules in one"},
    [TRAP_SPLIT] = {"'{name}' is split from '{other}', so the tool does not get its rules",
                    "take the space out, or quote the whole: a shell and CMake split their "
                    "arguments at a space, and CMake at a semicolon too"},
    [TRAP_UNSPLIT] = {"Valgrind gets '{name}' as one argument, and refuses it",
                      "give each option as an argument of its own: a list for add_test(), but one "
                      "string with spaces for MEMORYCHECK_COMMAND_OPTIONS"},
    [TRAP_NO_EQUALS_SIGN] = {"Valgrind refuses {name} without an '='", "write --suppressions=FILE"},
    [TRAP_EMPTY_PATH] = {"the path after --suppressions= is empty, and Valgrind stops at that",
                         "give the path, or leave the option out when there is none"},
    [TRAP_AFTER_PROGRAM] = {"{name} stands after the program {other}, so Valgrind never sees it",
                            "put Valgrind's options before the program"},
    [TRAP_JOINED_VARIABLES] =
        {"CTest takes '{name}' for one variable, so the sanitizer's is never set",
         "separate the variables of ENVIRONMENT with semicolons, not with spaces"},
    [TRAP_NOT_A_PROPERTY] =
        {"set_tests_properties() takes one argument for ENVIRONMENT, so '{name}' is no part of it",
         "put the whole list in quotes, with semicolons between its variables"},
    [TRAP_WRONG_TOOL] =
        {"{name} holds rules for {file's tool}, but is given to {tool}, which refuses them",
         "{way to give}"},
    [TRAP_GIVEN_TO_COMPILER] =
        {"{name} holds run-time rules, which mean nothing in the compiler's ignore list",
         "{way to give}"},
    [TRAP_SET_AFTER_CTEST] = {"{name} is set after include(CTest) has written it out, so `ctest -T "
                              "memcheck` never sees this value",
                              "set it before include(CTest), as an entry of the cache"},
    [TRAP_CACHED_AFTER_CTEST] = {"{name} is set after include(CTest) has written it out, so it "
                                 "counts only once CMake has run twice",
                                 "set it before include(CTest)"},
    [TRAP_DROPPED_BY_CTEST] = {"in a new build folder include(CTest) drops the plain variable "
                               "{name}, since the cache policy CMP0126 is not set",
                               "add CACHE FILEPATH \"\" to the set(), or require CMake 3.21"},
    [TRAP_DASHBOARD_VARIABLE] =
        {"{name} counts only in a script for `ctest -S`, not in a CMakeLists.txt",
         "set MEMORYCHECK_SUPPRESSIONS_FILE, before include(CTest)"},
    [TRAP_NO_SYMBOLS] = {"with {name} the sanitizer knows no function or source file, so only "
                         "those rules of {other} that name a library can match",
                         "take the option out"},
    [TRAP_NO_STACKS] = {"with {name} LSan hides every leak, whatever {other} says",
                        "take the option out: the default is 30"},
    [TRAP_NO_LEAK_SEARCH] =
        {"with {name} the tool looks for no leaks, so the leak rules of {other} are never used",
         "take the option out, if leaks are to be found"},
    [TRAP_NO_REPORTS] =
        {"with {name} the tool reports no errors, so the rules of {other} are never used",
         "take the option out, or the rules"},
    [TRAP_NO_RULE_FOR_TOOL] =
        {"every rule of {other} is for another of Valgrind's tools than the one that runs here",
         "correct --tool=, which is memcheck by default, or the tools that the rules name"},
    [TRAP_EXITS_WITH_ZERO] =
        {"with {name} this run cannot fail, whatever is found beyond the rules of {other}",
         "let a report end it with another status than 0"},
    [TRAP_NO_LEAK_IS_ERROR] =
        {"with {name} no leak can fail this run, though {other} has rules for leaks",
         "take the option out, if leaks are to fail it"},
    [TRAP_NO_ERROR_EXITCODE] =
        {"without --error-exitcode this run cannot fail, whatever Valgrind finds beyond the rules "
         "of {other}",
         "add --error-exitcode=1: Valgrind ends with the program's own status"},
    [TRAP_NO_FULL_LEAK_CHECK] =
        {"without --leak-check=full no leak can fail this run, though {other} has rules for leaks",
         "add --leak-check=full: only then is a leak an error"},
    [TRAP_CARRIAGE_RETURN] =
        {"the line ends with a carriage return, which is read as a part of the command",
         "save the file with LF line endings"},
    [TRAP_SPACE_AFTER_BACKSLASH] =
        {"a space follows the backslash, so the command that names the rules ends on this line",
         "make the backslash the line's last character"},
    [TRAP_NO_BREAK_SPACE] = {"the command that names the rules holds a no-break space, which does "
                             "not separate its words",
                             "type a plain space in its place"},
    [TRAP_UNKNOWN_RULES] =
        {"the path of the rule file cannot be worked out without running this: {other}",
         "give the file on the command line, if it is not audited"},
    [TRAP_UNKNOWN_PRELOAD] =
        {"the path of the preloaded library cannot be worked out without running this: {other}",
         "give the library with --libs"},
    [TRAP_WRITTEN_RULES] = {"the rule file {name} is only written by a script or a build, so its "
                            "rules are not audited",
                            "keep the rules in a file of the checkout, or give this one on the "
                            "command line after a run"},
    [TRAP_OTHER_MACHINE] = {"{name} is not on this machine, though it may be where the script runs",
                            "make sure that it is there"},
    [TRAP_PERHAPS_MISSING] = {"{name} is not found, though the script may never use that path",
                              "correct the path, if it is used"},
    [TRAP_UNNAMED] =
        {"nothing in the checkout names this rule file, though its scripts name others",
         "give it to the tool, or delete it if it is not for use by hand"},
    [TRAP_TAB_IN_YAML] =
        {"a tab indents this line, which YAML does not allow, so the file is not checked",
         "indent with spaces"},
    [TRAP_NOT_YAML] = {"this is not valid YAML, so the file is not checked",
                       "correct it, unless the file is a template"},
    [TRAP_CUT_SHORT] =
        {"the file is damaged, too large or too deeply nested to be followed from here on",
         "give its rule files on the command line"},
};

/* Why each is no error. Any other trap that is certain keeps the rules from their tool. */
static const Trap warnings[] = {
    /* A step that was not followed may copy the file there. */
    TRAP_UNBUILT_FOLDER,
    TRAP_NOT_IN_RUNFILES,
    /* A runner of one's own may mount that path. */
    TRAP_NOT_IN_CONTAINER,
    /* Where the script runs, Git LFS may have fetched the file, or the user may open it. */
    TRAP_NOT_A_LIBRARY,
    TRAP_NOT_RULES,
    /* It works in a build among the sources. */
    TRAP_AUTOMAKE_FOLDER,
    TRAP_BUILD_FOLDER,
    /* It works if the script is started from its own folder, or checked out elsewhere. */
    TRAP_SEPARATOR_IN_FOLDER,
    /* The value may be meant to come from the command line. */
    TRAP_EMPTY_PATH,
    TRAP_DASHBOARD_VARIABLE,
    /* The job may never come to the command. */
    TRAP_NOT_IN_MATRIX,
    /* The program may have an option of that name. */
    TRAP_AFTER_PROGRAM,
    /* It works once CMake has run twice. */
    TRAP_CACHED_AFTER_CTEST,
    TRAP_DROPPED_BY_CTEST,
    /* git may give other line ends where it runs; and the character may stand in a string. */
    TRAP_CARRIAGE_RETURN,
    TRAP_SPACE_AFTER_BACKSLASH,
    TRAP_NO_BREAK_SPACE,
    /* The rules arrive, and the option may be meant. */
    TRAP_NO_SYMBOLS,
    TRAP_NO_STACKS,
    TRAP_NO_LEAK_SEARCH,
    TRAP_NO_REPORTS,
    TRAP_NO_RULE_FOR_TOOL,
    TRAP_EXITS_WITH_ZERO,
    TRAP_NO_LEAK_IS_ERROR,
    TRAP_NO_ERROR_EXITCODE,
    TRAP_NO_FULL_LEAK_CHECK,
};

static Level level_of(Trap trap)
{
    for (size_t i = 0; i < G_N_ELEMENTS(warnings); i++)
        if (warnings[i] == trap)
            return LEVEL_WARNING;
    return trap_is_certain(trap) ? LEVEL_ERROR : LEVEL_NOTE;
}

void judge_wiring(const Wiring *wiring, GPtrArray *findings)
{
    FOR_EACH (const WiringFault, fault, wiring->faults) {
        Reason reason = {traps[fault->trap].message, fault->text, fault->other, .fault = fault};
        Finding *finding = finding_new_elsewhere(&check_wiring, wiring->path, fault->line, reason);
        finding->level = level_of(fault->trap);
        reason.sentence = traps[fault->trap].help;
        finding_help(finding, reason);
        if (fault->namesake)
            finding_note(finding, REASON(fault->trap == TRAP_MISSING_RULES ? REASON_NAMESAKE
                                                                           : REASON_STAND_IN,
                                         fault->namesake));
        finding_cause(finding, REASON(REASON_AS_GIVEN, fault->subject));
        finding->subject = g_strdup(fault->subject);
        g_ptr_array_add(findings, finding);
    }
}

const Check check_wiring = {
    .id = "wiring",
    .level = LEVEL_ERROR,
    .summary = "A script does not get its rules or its runtime to the tool.",
    .example = "ASAN_OPTIONS=suppressions=leaks.supp ./app",
    .why = "A script or a build file names a rule file or a preloaded runtime that is not there, "
           "gives a file to the wrong tool, or spells or orders its options so that the rules "
           "never arrive. Options that defeat the rules, and a run that cannot fail, are warnings. "
           "A path that cannot be worked out, and a rule file that nothing names, are notes.",
    .mend = "Give an absolute path. Give leak: rules to LSAN_OPTIONS, even under ASan, and each "
            "sanitizer one file. Run Valgrind with --error-exitcode=1 and --leak-check=full.",
};
