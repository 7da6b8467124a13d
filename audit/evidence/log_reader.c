/* Picks the lists of used rules out of a log, whatever stands between and before their lines. */
#include "logs.h"

#include "audit/text_file.h"

#include <string.h>

enum {
    LONGEST_LINE = 1 << 16, /* that can be a row of a list */
    REGEX_FLAGS = G_REGEX_RAW | G_REGEX_OPTIMIZE,
};

typedef struct {
    Usage *usage;
    GRegex *color, *valgrind_row, *lsan_row, *tsan_head, *tsan_row;
    bool has_lsan_head, in_lsan_table;
    uint64_t tsan_owed; /* uses that a head announced and no row has shown yet */
    bool in_xml, hides_list, has_summary;
    GString *counts; /* the <suppcounts> element so far; NULL outside one */
} LogReader;

static void use_clear(void *use)
{
    g_free(((Use *)use)->name);
    g_free(((Use *)use)->file);
}

Usage *usage_new(void)
{
    Usage *usage = g_new0(Usage, 1);
    usage->uses =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    return usage;
}

void usage_free(Usage *usage)
{
    g_hash_table_unref(usage->uses);
    g_free(usage);
}

const GArray *usage_find(const Usage *usage, Tool tool, const char *name)
{
    g_autofree char *key = g_strconcat(tool_id(tool), " ", name, NULL);
    return g_hash_table_lookup(usage->uses, key);
}

static void note_list(Usage *usage, Tool tool)
{
    usage->has_list[tool] = true;
    usage->lists++;
}

/* Takes the strings of `use`. */
static void add_use(Usage *usage, Use use)
{
    note_list(usage, use.tool);
    GArray *uses = (GArray *)usage_find(usage, use.tool, use.name);
    if (!uses) {
        uses = g_array_new(false, false, sizeof(Use));
        g_array_set_clear_func(uses, use_clear);
        g_hash_table_insert(usage->uses, g_strconcat(tool_id(use.tool), " ", use.name, NULL), uses);
    }
    for (unsigned i = 0; i < uses->len; i++) {
        Use *known = &g_array_index(uses, Use, i);
        if (known->line == use.line && g_strcmp0(known->file, use.file) == 0) {
            known->count += use.count;
            use_clear(&use);
            return;
        }
    }
    g_array_append_val(uses, use);
}

static uint64_t fetch_number(const GMatchInfo *match, int group)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    return digits ? MIN(g_ascii_strtoull(digits, NULL, 10), G_MAXUINT32) : 0;
}

/* Its first group is the count and its second the name; a third and fourth are the place. */
static uint64_t read_row(LogReader *reader, const GRegex *row, Tool tool, const char *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(row, line, 0, &match))
        return 0;
    g_autofree char *file = g_match_info_fetch(match, 3);
    Use use = {tool, g_strchomp(g_match_info_fetch(match, 2)),
               file && *file ? g_path_get_basename(file) : NULL, (unsigned)fetch_number(match, 4),
               fetch_number(match, 1)};
    uint64_t count = use.count;
    add_use(reader->usage, use);
    return count;
}

/* ---- Valgrind's XML ---- */

typedef struct {
    Usage *usage;
    uint64_t count;
} CountReader;

static void read_count_text(GMarkupParseContext *context, const char *text, size_t length,
                            void *data, GError **error G_GNUC_UNUSED)
{
    CountReader *reader = data;
    const char *element = g_markup_parse_context_get_element(context);
    g_autofree char *copy = g_strndup(text, length);
    if (g_strcmp0(element, "count") == 0)
        reader->count = MIN(g_ascii_strtoull(copy, NULL, 10), G_MAXUINT32);
    else if (g_strcmp0(element, "name") == 0)
        add_use(reader->usage,
                (Use){TOOL_VALGRIND, g_steal_pointer(&copy), .count = reader->count});
}

static bool read_xml_line(LogReader *reader, const char *line, GError **error)
{
    static const char *const tags[] = {"<suppcounts>", "</suppcounts>", "<pair>",
                                       "</pair>",      "<count>",       "<name>"};
    reader->in_xml |= strstr(line, "<valgrindoutput>") != NULL;
    if (!reader->counts && strstr(line, tags[0]))
        reader->counts = g_string_new(NULL);
    const char *first = NULL;
    for (size_t i = 0; reader->counts && i < G_N_ELEMENTS(tags); i++) {
        const char *tag = strstr(line, tags[i]);
        first = tag && (!first || tag < first) ? tag : first;
    }
    if (!first)
        return true;
    const char *end = strstr(first, tags[1]);
    g_autofree char *valid = g_utf8_make_valid(first, end ? end + strlen(tags[1]) - first : -1);
    g_string_append(reader->counts, valid);
    if (!end)
        return true;

    static const GMarkupParser parser = {.text = read_count_text};
    CountReader counts = {reader->usage};
    g_autoptr(GString) element = g_steal_pointer(&reader->counts);
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, &counts, NULL);
    reader->in_xml = false;
    note_list(reader->usage, TOOL_VALGRIND);
    return g_markup_parse_context_parse(context, element->str, (gssize)element->len, error) &&
           g_markup_parse_context_end_parse(context, error);
}

/* ---- The lists in plain text ---- */

static void read_valgrind_line(LogReader *reader, const char *line)
{
    static const struct {
        const char *banner;
        ValgrindTool tool;
    } banners[] = {{"Memcheck, a memory error", VALGRIND_MEMCHECK},
                   {"Helgrind, a thread error", VALGRIND_HELGRIND},
                   {"drd, a thread error", VALGRIND_DRD}};
    for (size_t i = 0; i < G_N_ELEMENTS(banners); i++)
        reader->usage->valgrind_tools |= strstr(line, banners[i].banner) ? banners[i].tool : 0;
    reader->hides_list |= strstr(line, "rerun with: -s") || strstr(line, "rerun with: -v");
    reader->has_summary |= strstr(line, "ERROR SUMMARY:") != NULL;
    if (strstr(line, "used_suppression:"))
        read_row(reader, reader->valgrind_row, TOOL_VALGRIND, line);
}

static void read_sanitizer_line(LogReader *reader, const char *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (strstr(line, "Suppressions used:")) {
        reader->has_lsan_head = reader->in_lsan_table = true;
        note_list(reader->usage, TOOL_LSAN);
    } else if (strstr(line, "ThreadSanitizer: Matched") &&
               g_regex_match(reader->tsan_head, line, 0, &match)) {
        reader->tsan_owed += fetch_number(match, 1);
        note_list(reader->usage, TOOL_TSAN);
    } else if (strstr(line, "--------------------")) {
        reader->in_lsan_table = false;
    } else {
        /* The tables of several ranks may be mixed, so a row may follow another's last line. */
        if (reader->has_lsan_head)
            read_row(reader, reader->lsan_row, TOOL_LSAN, line);
        uint64_t count =
            reader->tsan_owed ? read_row(reader, reader->tsan_row, TOOL_TSAN, line) : 0;
        reader->tsan_owed -= MIN(count, reader->tsan_owed);
    }
}

static bool read_lines(LogReader *reader, const char *path, char *text, GError **error)
{
    unsigned number = 0;
    for (const char *line; (line = text_next_line(&text));) {
        number++;
        if (strlen(line) > LONGEST_LINE)
            continue;
        g_autofree char *plain =
            strchr(line, '\033') ? g_regex_replace_literal(reader->color, line, -1, 0, "", 0, NULL)
                                 : NULL;
        g_autoptr(GError) failure = NULL;
        if (!read_xml_line(reader, plain ?: line, &failure))
            return file_error(error, path, "damaged <suppcounts>, which ends on line %u: %s",
                              number, failure->message);
        read_valgrind_line(reader, plain ?: line);
        read_sanitizer_line(reader, plain ?: line);
    }
    if (reader->has_summary && !reader->hides_list)
        note_list(reader->usage, TOOL_VALGRIND);
    const char *cut = reader->in_xml || reader->counts
                          ? "Valgrind's XML before the end of <suppcounts>"
                      : reader->in_lsan_table ? "LSan's table of used suppressions"
                      : reader->tsan_owed     ? "TSan's list of matched suppressions"
                                              : NULL;
    return !cut || file_error(error, path, "the log is cut short in %s", cut);
}

bool usage_read_log(Usage *usage, const char *path, char *text, GError **error)
{
    g_autoptr(GRegex) color = g_regex_new("\033\\[[0-9;]*[A-Za-z]", (int)REGEX_FLAGS, 0, NULL);
    g_autoptr(GRegex) valgrind_row =
        g_regex_new("used_suppression: +(\\d+) (.*?)(?: (\\S+):(\\d+))?(?: suppressed: [\\d,]+ "
                    "bytes in [\\d,]+ blocks)?\\s*$",
                    (int)REGEX_FLAGS, 0, NULL);
    g_autoptr(GRegex) lsan_row =
        g_regex_new("(?<!\\d)(\\d++) ++\\d++ (?! *\\d+ )(.*)$", (int)REGEX_FLAGS, 0, NULL);
    g_autoptr(GRegex) tsan_head =
        g_regex_new("Matched (\\d+) suppressions", (int)REGEX_FLAGS, 0, NULL);
    g_autoptr(GRegex) tsan_row = g_regex_new(
        "(?<!\\d)(\\d++) ((?:race|race_top|mutex|deadlock|signal|thread|called_from_lib):.*)$",
        (int)REGEX_FLAGS, 0, NULL);
    LogReader reader = {usage, color, valgrind_row, lsan_row, tsan_head, tsan_row};
    bool is_read = read_lines(&reader, path, text, error);
    if (reader.counts)
        g_string_free(reader.counts, true);
    return is_read;
}
