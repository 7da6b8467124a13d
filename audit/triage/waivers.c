/* Comments of the form `# suppaudit: ignore=CHECK[,CHECK] [until=DATE] reason`. */
#include "triage_private.h"

#include "audit/text_file.h"

#include <string.h>

typedef struct {
    Report *report;
    const RuleFile *file;
    Span span;
    Result *const *results; /* those that it covers */
    unsigned count;
} Waiver;

/* `word` takes the place of the %s in `sentence`. */
static void complain(const Waiver *waiver, const char *sentence, const char *word)
{
    g_autoptr(GString) message = g_string_new(sentence);
    g_string_replace(message, "%s", word, 1);
    Finding *finding =
        report_add_finding(waiver->report, &check_unused_waiver, NULL, 0, "%s", message->str);
    finding->file = waiver->file;
    finding->span = waiver->span;
}

static void waive(const Waiver *waiver, const Check *check)
{
    bool covers = false, was_possible = check_was_possible(waiver->report, check, NULL);
    for (unsigned i = 0; i < waiver->count; i++) {
        const GPtrArray *findings = waiver->results[i]->findings;
        was_possible &= check_was_possible(waiver->report, check, waiver->results[i]);
        for (unsigned n = 0; n < findings->len; n++) {
            Finding *finding = findings->pdata[n];
            if (finding->check == check)
                finding->acceptance = FINDING_WAIVED;
            covers |= finding->check == check;
        }
    }
    if (!covers && was_possible)
        complain(waiver, "the waiver for %s covers nothing", check->id);
}

/* A waiver holds to the end of its day. */
static bool is_in_force(const Waiver *waiver, const char *text)
{
    g_autoptr(GRegex) regex =
        g_regex_new("\\b(?:until|expires?)(?| *= *([^\\s,;)]*)|:? *(\\d{4}-\\d+-\\d+))",
                    G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return true;
    g_autofree char *date = g_match_info_fetch(match, 1);
    g_autofree char *last_second = g_strconcat(date, "T23:59:59", NULL);
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    g_autoptr(GDateTime) end = g_date_time_new_from_iso8601(last_second, zone);
    bool holds = end && g_date_time_to_unix(end) >= g_get_real_time() / G_USEC_PER_SEC;
    if (!holds)
        complain(waiver,
                 end ? "the waiver expired on %s"
                     : "the waiver does nothing: '%s' is no date such as 2030-12-31",
                 date);
    return holds;
}

static void apply_waiver(Waiver *waiver, const GRegex *form, const char *text, Result *const *all,
                         unsigned count)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, text, 0, &match)) {
        complain(waiver, "the waiver does nothing: write '# suppaudit: %s reason'",
                 "ignore=CHECK[,CHECK]");
        return;
    }
    g_autofree char *for_file = g_match_info_fetch(match, 1), *list = g_match_info_fetch(match, 2);
    if (*for_file) {
        waiver->results = all;
        waiver->count = count;
    }
    g_auto(GStrv) ids = is_in_force(waiver, text) ? g_strsplit(list, ",", -1) : NULL;
    for (char **id = ids; id && *id; id++) {
        g_autofree char *lower = g_ascii_strdown(g_strstrip(*id), -1);
        const Check *check = check_find(lower);
        if (check)
            waive(waiver, check);
        else
            complain(waiver, "the waiver names '%s', which is not a check", *id);
    }
}

static void apply_in_file(Report *report, const RuleFile *file, Result *const *results)
{
    g_autoptr(GRegex) form = NULL;
    unsigned next = 0, number = 1, count = file->rules->len;
    const char *counted = file->text;
    for (const char *at = file->text; (at = strcasestr(at, "suppaudit:")); at++) {
        for (; (counted = memchr(counted, '\n', (size_t)(at - counted))); counted++)
            number++;
        counted = at;
        Span span = rule_file_line(file, (Span){(size_t)(at - file->text), .line = number});
        const char *start = file->text + span.start;
        start += strspn(start, " \t" UTF8_BOM);
        if (*start != '#' || start + strspn(start, "# \t") != at)
            continue;
        /* It is for the rule that it stands above or inside. */
        while (next < count &&
               (results[next]->rule->span.end <= span.start ||
                (results[next]->rule->depth == 0 && results[next]->rule->span.start == span.start)))
            next++;
        form = form
                   ?: g_regex_new(
                          "^suppaudit:\\s*ignore(-file|)\\s*=\\s*([\\w-]+(?:\\s*,\\s*[\\w-]+)*)",
                          G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
        Waiver waiver = {report,
                         file,
                         {(size_t)(start - file->text), span.end, number},
                         results + next,
                         next < count};
        g_autofree char *text = g_strndup(at, (size_t)(file->text + span.end - at));
        apply_waiver(&waiver, form, text, results, count);
    }
}

void apply_waivers(Report *report)
{
    for (unsigned i = 0, first = 0; i < report->files->len; i++) {
        const RuleFile *file = report->files->pdata[i];
        static Result *const none[1];
        apply_in_file(report, file,
                      file->rules->len ? (Result *const *)report->results->pdata + first : none);
        first += file->rules->len;
    }
}
