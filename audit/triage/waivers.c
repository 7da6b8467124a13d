/* Comments of the form `# suppaudit: ignore=CHECK[,CHECK] [until=DATE] reason`. */
#include "triage_private.h"

#include "audit/literals.h"
#include "audit/text_file.h"
#include "audit/words.h"

#include <string.h>

static const char REASON_WAIVER_IDLE[] = "the waiver for {name} covers nothing";
static const char REASON_WAIVER_EXPIRED[] = "the waiver expired on {name}";
static const char REASON_WAIVER_BAD_DATE[] =
    "the waiver does nothing: '{name}' is no date such as 2030-12-31";
static const char REASON_WAIVER_BAD_FORM[] =
    "the waiver does nothing: write '# suppaudit: ignore=CHECK[,CHECK] reason'";
static const char REASON_WAIVER_BAD_CHECK[] = "the waiver names '{name}', which is not a check";

/* One check of one comment. */
typedef struct {
    const RuleFile *file;
    Span span;
    unsigned first, count; /* the rules that it covers, among those of the report */
    const Check *check;    /* NULL if it has a fault */
    Reason fault;
} Waiver;

static void add_waiver(GArray *all, Waiver waiver, const Check *check, Reason fault)
{
    waiver.check = check;
    reason_store(&waiver.fault, fault);
    g_array_append_val(all, waiver);
}

/* A waiver holds to the end of its day. False if it does not, and then its fault is added. */
static bool is_in_force(GArray *all, Waiver waiver, const char *text)
{
    static const char expiry[] =
        "(?i)\\b(?:until|expires?)(?| *= *([^\\s,;)]*)|:? *(\\d{4}-\\d+-\\d+))";
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex_of(expiry), text, 0, &match))
        return true;
    g_autofree char *date = g_match_info_fetch(match, 1);
    g_autofree char *last_second = g_strconcat(date, "T23:59:59", NULL);
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    g_autoptr(GDateTime) end = g_date_time_new_from_iso8601(last_second, zone);
    bool holds = end && g_date_time_to_unix(end) >= g_get_real_time() / G_USEC_PER_SEC;
    if (!holds)
        add_waiver(all, waiver, NULL,
                   REASON(end ? REASON_WAIVER_EXPIRED : REASON_WAIVER_BAD_DATE, date));
    return holds;
}

static void read_waiver(GArray *all, Waiver waiver, const char *text, unsigned first_of_file)
{
    static const char form[] =
        "(?i)^suppaudit:\\s*ignore(-file|)\\s*=\\s*([\\w-]+(?:\\s*,\\s*[\\w-]+)*)";
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex_of(form), text, 0, &match)) {
        add_waiver(all, waiver, NULL, REASON(REASON_WAIVER_BAD_FORM));
        return;
    }
    g_autofree char *for_file = g_match_info_fetch(match, 1), *list = g_match_info_fetch(match, 2);
    if (*for_file) {
        waiver.first = first_of_file;
        waiver.count = waiver.file->rules->len;
    }
    g_auto(GStrv) ids = is_in_force(all, waiver, text) ? g_strsplit(list, ",", -1) : NULL;
    for (char **id = ids; id && *id; id++) {
        g_autofree char *lower = g_ascii_strdown(g_strstrip(*id), -1);
        const Check *check = check_find(lower);
        add_waiver(all, waiver, check,
                   check ? REASON(REASON_NONE) : REASON(REASON_WAIVER_BAD_CHECK, *id));
    }
}

static void read_file(GArray *all, const RuleFile *file, unsigned first)
{
    const Rule *const *rules = (const Rule *const *)file->rules->pdata;
    unsigned next = 0, count = file->rules->len;
    LineCounter lines = {file->text, 1};
    const char *end = file->text + file->length;
    for (const char *at = file->text; (at = memchr(at, '#', (size_t)(end - at))); at++) {
        const char *word = at + strspn(at, "# \t");
        if (g_ascii_strncasecmp(word, "suppaudit:", strlen("suppaudit:")) != 0) {
            at = word - 1;
            continue;
        }
        Span place = {(size_t)(at - file->text), .line = line_at(&lines, at)};
        Span line = rule_file_line(file, place);
        const char *start = file->text + line.start;
        if (start + strspn(start, " \t" UTF8_BOM) != at)
            continue;
        /* It is for the rule that it stands above or inside. */
        while (next < count && (rules[next]->span.end <= line.start ||
                                (rules[next]->depth == 0 && rules[next]->span.start == line.start)))
            next++;
        place.end = line.end;
        place.line = literals_locate(file, place).line;
        g_autofree char *text = g_strndup(word, (size_t)(file->text + line.end - word));
        read_waiver(all, (Waiver){file, place, first + next, next < count}, text, first);
    }
}

static void waiver_clear(void *waiver)
{
    reason_clear(&((Waiver *)waiver)->fault);
}

GArray *gather_waivers(Report *report)
{
    GArray *all = ARRAY_OF(Waiver, waiver_clear);
    unsigned first = 0;
    FOR_EACH (const RuleFile, file, report->files) {
        unsigned start = all->len;
        read_file(all, file, first);
        CheckSet for_file = 0;
        for (unsigned n = start; n < all->len; n++) {
            const Waiver *waiver = &g_array_index(all, Waiver, n);
            if (waiver->check && waiver->count > 1)
                for_file |= check_bit(waiver->check);
            else if (waiver->check && waiver->count == 1)
                ((Facts *)report->facts->pdata[waiver->first])->waived |= check_bit(waiver->check);
        }
        for (unsigned n = 0; n < file->rules->len; n++)
            ((Facts *)report->facts->pdata[first++])->waived |= for_file;
    }
    return all;
}

static bool is_idle(const Report *report, const Waiver *waiver)
{
    for (unsigned i = 0; i < waiver->count; i++) {
        const Result *result = report->results->pdata[waiver->first + i];
        if (!check_was_possible(report, waiver->check, result))
            return false;
        FOR_EACH (Finding, finding, result->findings)
            if (waiver_accepts(waiver->check, finding))
                return false;
    }
    return check_was_possible(report, waiver->check, NULL);
}

void report_idle_waivers(Report *report, const GArray *waivers)
{
    /* What is found for one waiver of a whole file holds for the others of its check. */
    CheckSet weighed = 0, idle = 0;
    for (unsigned i = 0; i < waivers->len; i++) {
        const Waiver *waiver = &g_array_index(waivers, Waiver, i);
        if (i > 0 && waiver[-1].file != waiver->file)
            weighed = idle = 0;
        CheckSet bit = waiver->check && waiver->count > 1 ? check_bit(waiver->check) : 0;
        bool is_reported = !waiver->check || (weighed & bit ? idle & bit : is_idle(report, waiver));
        weighed |= bit;
        if (!is_reported)
            continue;
        idle |= bit;
        Finding *finding = finding_new(&check_unused_waiver, waiver->span,
                                       waiver->check ? REASON(REASON_WAIVER_IDLE, waiver->check->id)
                                                     : waiver->fault);
        finding->file = waiver->file;
        g_ptr_array_add(report->findings, finding);
    }
}
