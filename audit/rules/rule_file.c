/* From bytes to a dialect, and the faults that spoil a file as a whole. */
#include "dialect.h"

#include <elf.h>
#include <string.h>

enum {
    SNIFFED_BYTES = 4096
};

static bool is_wide_text(const char *text, size_t length)
{
    if (length < 2)
        return false;
    if (text_is_utf16(text))
        return true;
    size_t checked = MIN(length, 16), zero = text[0] != '\0';
    for (size_t i = 0; i < checked; i++)
        if (i % 2 == zero ? text[i] != '\0'
                          : !g_ascii_isprint(text[i]) && !g_ascii_isspace(text[i]))
            return false;
    return length >= 4;
}

static bool is_binary(const char *text, size_t length)
{
    size_t checked = MIN(length, SNIFFED_BYTES), controls = 0;
    for (size_t i = 0; i < checked; i++)
        controls += g_ascii_iscntrl(text[i]) && !g_ascii_isspace(text[i]);
    return g_str_has_prefix(text, ELFMAG) ||
           (!is_wide_text(text, length) && controls > 8 && controls > checked / 16);
}

/* How many lines speak for each tool. */
typedef struct {
    unsigned votes[TOOL_COUNT]; /* under TOOL_NONE, the lines that are no rule's */
    unsigned recognised, bars;
    bool has_blocks;
    Tool first;
} Ballot;

static void count_votes(Ballot *ballot, Line line)
{
    bool is_recognised = false;
    for (unsigned tool = TOOL_NONE + 1; tool < TOOL_COUNT; tool++) {
        const Grammar *grammar = tool_dialect((Tool)tool)->grammar;
        /* Dialects that share a grammar stand together, and it answers for them all. */
        bool is_asked = tool > TOOL_NONE + 1 && grammar == tool_dialect((Tool)tool - 1)->grammar;
        Tool owner = is_asked ? TOOL_NONE : grammar->tool_of_line(line);
        if (!owner || tool_dialect(owner)->grammar != grammar)
            continue;
        is_recognised = true;
        ballot->votes[owner]++;
        ballot->first = ballot->first ?: owner;
    }
    ballot->has_blocks |= line_starts(line, "{");
    ballot->recognised += is_recognised;
    ballot->votes[TOOL_NONE] += !is_recognised;
}

static Ballot take_ballot(const char *text, size_t length)
{
    Ballot ballot = {0};
    for (Line whole = {0}; line_next(text, length, &whole);) {
        /* The ends of lines that are no ends, in a page or an old Mac file, still part rules. */
        for (Line rest = whole; rest.length > 0;) {
            Line part = line_before(line_before(line_prefix(rest, SNIFFED_BYTES), '|'), '\r');
            Line line = line_trim_start(part, " \t" UTF8_BOM);
            line = line_trim_end(line, " \t");
            bool is_comment = line_starts(line, "#");
            ballot.bars += line_starts(line_from(rest, part.length), "|") && !is_comment;
            rest = line_from(rest, part.length + 1);
            if (line.length > 0 && !is_comment)
                count_votes(&ballot, line);
        }
    }
    return ballot;
}

/* A page's table leaves a bar at the start or the end of lines, or between all that it joins. */
static bool find_pasted_bar(const RuleFile *file, const Ballot *ballot, Line *first)
{
    unsigned lines = 0, barred = 0;
    for (Line whole = {0}; line_next(file->text, file->length, &whole);) {
        Line line = line_trim_end(line_trim_start(whole, " \t"), " \t\r");
        const char *inner = memmem(line.text, line.length, " | ", 3);
        bool joins =
            inner && memmem(inner + 2, line.length - (size_t)(inner + 2 - line.text), "| ", 2);
        bool is_barred = line_starts(line, "|") || line_ends(line, "|");
        lines += line.length > 0;
        if (!line_starts(line, "#") && (is_barred || joins) && barred++ == 0)
            *first = line;
    }
    return ballot->recognised > 0 && ballot->bars >= 2 && barred > 0 &&
           (barred * 4 >= lines || ballot->bars >= ballot->recognised);
}

/* The most votes win. Among equals the file's name decides, then its shape, then its first rule. */
static Tool choose_tool(const Ballot *ballot, const char *path)
{
    Tool best = TOOL_NONE;
    unsigned best_score = 0;
    for (unsigned tool = TOOL_NONE + 1; tool < TOOL_COUNT; tool++) {
        const Dialect *dialect = tool_dialect((Tool)tool);
        bool has_shape = ballot->votes[tool] > 0 && dialect->has_blocks == ballot->has_blocks;
        unsigned score = ballot->votes[tool] * 8 + dialect_suits_name(dialect, path) * 4 +
                         has_shape * 2 + (tool == ballot->first);
        if (score > best_score) {
            best = (Tool)tool;
            best_score = score;
        }
    }
    return best;
}

static void refuse_whole(RuleFile *file, Line line, const char *message, const char *help)
{
    Rule *rule = rule_begin(file, line);
    rule_add_flaw(rule, FLAW_REFUSED, line.span, "%s", message)->help = help;
}

RuleFile *rule_file_parse(const char *path, const char *text, size_t length, RuleReading reading)
{
    RuleFile *file = g_new0(RuleFile, 1);
    file->path = g_strdup(path);
    file->text = g_string_free(g_string_new_len(text, (gssize)length), false);
    file->length = length;
    file->rules = g_ptr_array_new();
    Ballot ballot = take_ballot(file->text, length);
    file->reading = reading;
    file->reading.tool = reading.tool ?: choose_tool(&ballot, path);
    file->reading.num_callers = reading.num_callers ?: DEFAULT_NUM_CALLERS;

    file->declined = other_tool_of_text(file->text, length);
    if (file->declined)
        return file;

    Line line = {file->text, 0, {.line = 1}};
    if (is_wide_text(text, length)) {
        refuse_whole(file, line, "the file is saved as UTF-16 or UTF-32", "save it as UTF-8");
    } else if (find_pasted_bar(file, &ballot, &line)) {
        refuse_whole(file, line,
                     "the file was pasted from a web page: a '|' stands between its lines",
                     "download the raw file, which has neither the bars nor the page's own text");
    } else {
        tool_dialect(file->reading.tool)->grammar->parse(file);
        template_spare_placeholders(file);
        rules_find_branches(file);
    }
    return file;
}

bool text_check_not_binary(const char *path, const char *text, size_t length, GError **error)
{
    return !is_binary(text, length) ||
           file_error(
               error, path,
               g_str_has_prefix(text, ELFMAG)
                   ? "a binary, not a rule file; give programs with --bin, libraries with --libs"
                   : "a binary file, not a rule file");
}

RuleFile *rule_file_load(const char *path, RuleReading reading, GError **error)
{
    size_t length = 0;
    g_autofree char *text = text_file_read(path, LARGEST_RULE_FILE, &length, error);
    return text && text_check_not_binary(path, text, length, error)
               ? rule_file_parse(path, text, length, reading)
               : NULL;
}

bool text_opens_as_script(const char *text)
{
    return g_str_has_prefix(text, "#!") && !g_str_has_prefix(text, "#!special-case-list");
}

bool text_looks_like_rules(const char *text, size_t length)
{
    if (is_wide_text(text, length))
        return true;
    if (is_binary(text, length) || text_opens_as_script(text))
        return false;
    Ballot ballot = take_ballot(text, length);
    return ballot.recognised * 2 >= ballot.votes[TOOL_NONE] ||
           (ballot.recognised > 0 && ballot.bars >= ballot.recognised);
}
