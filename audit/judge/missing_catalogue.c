/* The checks for a name that nothing matches. One judgement (missing.c) chooses among them. */
#include "missing.h"

const Check check_gone = {
    .id = "gone",
    .level = LEVEL_ERROR,
    .verdict = VERDICT_STALE,

    .needs = INPUT_BINARIES,
    .summary = "A function or source file that the rule names no longer exists.",
    .example = "leak:cache_rehash_table",
    .why = "The rule does nothing, and the report that it was written for is either cured or back. "
           "The library that would have the name has a symbol table and DWARF, and neither holds "
           "it; or git history shows the commit that removed or renamed it.",
    .mend = "Take the suggested name if the fault is still there; otherwise delete the rule. --fix "
            "does that for the project's own names, and for a dependency's only with --retired or "
            "--complete.",
    .judge = check_missing_frames,
};

const Check check_moved = {
    .id = "moved",
    .formerly = &check_gone,
    .level = LEVEL_ERROR,
    .verdict = VERDICT_STALE,
    .needs = INPUT_BINARIES,
    .summary = "The library is here, but under another path or version than the rule names.",
    .example = "leak:/usr/lib/libcache.so.1",
    .why = "The rule does nothing here, so the report that it was written for may be back. A rule "
           "for an old release of glibc is only a warning, since other machines often need it.",
    .mend = "Name the library without its directory. For another version, see first that the fault "
            "is the same. A waiver, a baseline or a level for gone covers this check too.",
};

const Check check_likely_gone = {
    .id = "likely-gone",
    .level = LEVEL_WARNING,
    .verdict = VERDICT_STALE,
    .needs = INPUT_BINARIES,
    .summary = "What the rule names looks gone, but another explanation is still open.",
    .example = "leak:orte_daemon_recv",
    .why = "The rule cannot match here. The name may yet be inlined where there is no DWARF, be "
           "made by a macro, or be in a plug-in, a stripped library or a related one that is not "
           "installed.",
    .mend = "Settle the doubt that the message names before you delete the rule; the sources "
            "(--source) often do. Until then, add any suggestion beside it.",
};

const Check check_in_source = {
    .id = "in-source",
    .level = LEVEL_NOTE,
    .verdict = VERDICT_DORMANT,
    .needs = INPUT_BINARIES | INPUT_SOURCES,
    .summary = "No audited binary has the name, but the sources do.",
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
    .summary = "No audited binary has the name, or others like it.",
    .example = "leak:Kokkos::",
    .why = "The rule is for something that is not installed or was not audited, or for a static "
           "function of a stripped library. That is not the same as gone.",
    .mend = "Add the library or program with --libs or --bin, or another machine's report with "
            "--with; or answer the report's question. If nothing is missing, give --complete.",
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
    .mend = "Restore the file that the message names, or leave it out of --libs.",
};
