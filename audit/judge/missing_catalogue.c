/* The six checks for a name that nothing matches. One judgement (missing.c) chooses among them. */
#include "missing.h"

const Check check_gone = {
    .id = "gone",
    .level = LEVEL_ERROR,
    .verdict = VERDICT_STALE,

    .needs = INPUT_BINARIES,
    .summary = "A function, source file or object that the rule names no longer exists.",
    .example = "leak:cache_rehash_table",
    .why = "The library that has the other names of its prefix has a symbol table and DWARF, "
           "neither holds it, and nothing else in scope could; or a pinned object is there under "
           "another version or path; or git history shows the commit that removed or renamed it. "
           "The rule does nothing, and the report that it was written for "
           "is either cured or back.",
    .mend = "Take the suggested name if the fault is still there; otherwise delete the rule. --fix "
            "does that for the project's own names, and for a dependency's only with --retired or "
            "--complete.",
    .judge = check_missing_frames,
};

const Check check_likely_gone = {
    .id = "likely-gone",
    .level = LEVEL_WARNING,
    .verdict = VERDICT_STALE,
    .needs = INPUT_BINARIES,
    .summary = "What the rule names looks gone, but another explanation is still open.",
    .example = "leak:orte_daemon_recv",
    .why = "The rule cannot match here. The name may yet be inlined where there is no DWARF, be "
           "made by a macro, or be in a plug-in, a stripped library or a sibling library.",
    .mend = "Settle the doubt that the message names before you delete the rule; the sources "
            "(--source) often do. Until then, add any suggestion beside it.",
};

const Check check_in_source = {
    .id = "in-source",
    .level = LEVEL_NOTE,
    .verdict = VERDICT_DORMANT,
    .needs = INPUT_BINARIES | INPUT_SOURCES,
    .summary = "No binary in scope shows the name, and the sources have it.",
    .example = "leak:cache_test_fixture",
    .why = "It belongs to a test program, another configuration or another machine, or was "
           "stripped or inlined here. Another build can use the rule.",
    .mend = "Keep the rule. --fix leaves it alone.",
    .overrule = heed_sources,
};

const Check check_hidden = {
    .id = "hidden",
    .level = LEVEL_WARNING,
    .verdict = VERDICT_DORMANT,
    .needs = INPUT_BINARIES,
    .summary = "The library that would hold the name is stripped.",
    .example = "leak:gomp_team_start",
    .why = "The runtime reads the same files, so here it cannot see the name either. The rule may "
           "work on a machine that has the debug package.",
    .mend = "Install the debug package, give the sources with --source, or name an exported "
            "function or the library itself. Do not "
            "delete the rule for this.",
};

const Check check_absent = {
    .id = "absent",
    .level = LEVEL_WARNING,
    .verdict = VERDICT_DORMANT,
    .needs = INPUT_BINARIES,
    .summary = "Nothing in scope shows the name, or others like it.",
    .example = "leak:Kokkos::",
    .why = "The rule is for something that is not installed or was not audited, or for a static "
           "function of a stripped library. That is not the same as gone.",
    .mend = "Add the library or program with --libs or --bin, or another machine's report with "
            "--with. If the scope is all that the rules are for, give --complete.",
};

const Check check_unreadable = {
    .id = "unreadable",
    .level = LEVEL_WARNING,
    .verdict = VERDICT_UNKNOWN,
    .needs = INPUT_BINARIES,
    .summary = "A file that might hold the name could not be read.",
    .example = "leak:cache_open",
    .why =
        "A damaged object, a missing .dwo or dwz file, or with --complete a needed library that "
        "was not found, may hold any name. Nothing can be said of the rules that it could affect.",
    .mend = "Restore the file that the message names, or leave it out of the scope.",
};
