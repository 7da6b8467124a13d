/* Comments of the form `# suppaudit: ignore=CHECK[,CHECK] [until=DATE] reason`. */
#include "triage_private.h"

#include "audit/literals.h"
#include "audit/text_file.h"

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

/* The waivers so far, and the one that is being read. */
typedef struct {
    GArray *all;
    Waiver waiver;
    GRegex *form, *expiry;
} WaiverParser;

static void add_waiver(WaiverParser *reading, const Check *check, Reason fault)
{
    Waiver waiver = reading->waiver;
    waiver.check = check;
    reason_store(&waiver.fault, fault);
    g_array_append_val(reading->all, waiver);
}

/* A waiver holds to the end of its day. */
static bool is_in_force(WaiverParser *reading, const char *text)
{

    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(reading->expiry, text, 0, &match))
        return true;
    g_autofree char *date = g_match_info_fetch(match, 1);
    g_autofree char *last_second = g_strconcat(date, "T23:59:59", NULL);
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    g_autoptr(GDateTime) end = g_date_time_new_from_iso8601(last_second, zone);
    bool holds = end && g_date_time_to_unix(end) >= g_get_real_time() / G_USEC_PER_SEC;
    if (!holds)
        add_waiver(reading, NULL,
                   REASON(end ? REASON_WAIVER_EXPIRED : REASON_WAIVER_BAD_DATE, date));
    return holds;
}

static void read_waiver(WaiverParser *reading, const char *text, unsigned first_of_file)
{
    if (!reading->form) {
        GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_CASELESS;
        reading->form = g_regex_new(
            "^suppaudit:\\s*ignore(-file|)\\s*=\\s*([\\w-]+(?:\\s*,\\s*[\\w-]+)*)", flags, 0, NULL);
        reading->expiry = g_regex_new(
            "\\b(?:until|expires?)(?| *= *([^\\s,;)]*)|:? *(\\d{4}-\\d+-\\d+))", flags, 0, NULL);
    }
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(reading->form, text, 0, &match)) {
        add_waiver(reading, NULL, REASON(REASON_WAIVER_BAD_FORM));
        return;
    }
    g_autofree char *for_file = g_match_info_fetch(match, 1), *list = g_match_info_fetch(match, 2);
    if (*for_file) {
        reading->waiver.first = first_of_file;
        reading->waiver.count = reading->waiver.file->rules->len;
    }
    g_auto(GStrv) ids = is_in_force(reading, text) ? g_strsplit(list, ",", -1) : NULL;
    for (char **id = ids; id && *id; id++) {
        g_autofree char *lower = g_ascii_strdown(g_strstrip(*id), -1);
        const Check *check = check_find(lower);
        add_waiver(reading, check,
                   check ? REASON(REASON_NONE) : REASON(REASON_WAIVER_BAD_CHECK, *id));
    }
}

static void read_file(WaiverParser *reading, const RuleFile *file, unsigned first)
{
    const Rule *const *rules = (const Rule *const *)file->rules->pdata;
    unsigned next = 0, number = 1, count = file->rules->len;
    const char *counted = file->text, *end = file->text + file->length;
    for (const char *at = counted; (at = memchr(at, '#', (size_t)(end - at))); at++) {
        const char *word = at + strspn(at, "# \t");
        if (g_ascii_strncasecmp(word, "suppaudit:", strlen("suppaudit:")) != 0) {
            at = word - 1;
            continue;
        }
        for (; (counted = memchr(counted, '\n', (size_t)(at - counted))); counted++)
            number++;
        counted = at;
        Span span = rule_file_line(file, (Span){(size_t)(at - file->text), .line = number});
        const char *start = file->text + span.start;
        if (start + strspn(start, " \t" UTF8_BOM) != at)
            continue;
        /* It is for the rule that it stands above or inside. */
        while (next < count && (rules[next]->span.end <= span.start ||
                                (rules[next]->depth == 0 && rules[next]->span.start == span.start)))
            next++;
        Span place = {(size_t)(at - file->text), span.end, number};
        place.line = literals_locate(file, place).line;
        reading->waiver = (Waiver){file, place, first + next, next < count};
        g_autofree char *text = g_strndup(word, (size_t)(file->text + span.end - word));
        read_waiver(reading, text, first);
    }
}

static void waiver_clear(void *waiver)
{
    reason_clear(&((Waiver *)waiver)->fault);
}

GArray *gather_waivers(Report *report)
{
    WaiverParser reading = {ARRAY_OF(Waiver, NULL)};
    g_array_set_clear_func(reading.all, waiver_clear);
    for (unsigned i = 0, first = 0; i < report->files->len; i++) {
        const RuleFile *file = report->files->pdata[i];
        unsigned start = reading.all->len;
        read_file(&reading, file, first);
        CheckSet for_file = 0;
        for (unsigned n = start; n < reading.all->len; n++) {
            const Waiver *waiver = &g_array_index(reading.all, Waiver, n);
            if (waiver->check && waiver->count > 1)
                for_file |= check_bit(waiver->check);
            else if (waiver->check && waiver->count == 1)
                ((Facts *)report->facts->pdata[waiver->first])->waived |= check_bit(waiver->check);
        }
        for (unsigned n = 0; n < file->rules->len; n++)
            ((Facts *)report->facts->pdata[first++])->waived |= for_file;
    }
    g_clear_pointer(&reading.form, g_regex_unref);
    g_clear_pointer(&reading.expiry, g_regex_unref);
    return reading.all;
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
