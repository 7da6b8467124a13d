#include "audit/checks.h"
#include "audit/wiring.h"

void wiring_report(const Wiring *wiring, Report *report)
{
    g_ptr_array_add(report->scripts, wiring->path);
    for (unsigned i = 0; i < wiring->faults->len; i++) {
        const WiringFault *fault = &g_array_index(wiring->faults, WiringFault, i);
        Finding *finding = report_add_finding(report, &check_wiring, wiring->path, fault->line,
                                              "%s", fault->message);
        finding->level = fault->level;
        finding->help = g_strdup(fault->help);
        finding->cause = g_strdup(fault->subject);
    }
}

const Check check_wiring = {
    .id = "wiring",
    .level = LEVEL_ERROR,
    .summary = "A script does not get its rules or its runtime to the tool.",
    .example = "ASAN_OPTIONS=suppressions=leaks.supp ./app",
    .why = "The script names a rule file or a preloaded runtime that is not there, gives a file to "
           "the wrong tool, or silences one suppressions= with another. Without its runtime the "
           "job passes and checks nothing. A path that cannot be worked out is only a warning.",
    .mend = "Correct the path. Give leak: rules to LSAN_OPTIONS, even under ASan, and each "
            "sanitizer one file.",
};
