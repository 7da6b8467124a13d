/* Valgrind's plain text. Each line has its process's id, so mixed processes are easily parted. */
#include "parser.h"

#include <string.h>

enum {
    /* A generated rule follows its error at once; only other processes can come between. */
    RECENT_DRAFTS = 64
};

typedef struct {
    ValgrindRun run;
    DraftReport draft;
    bool takes_frames;
    bool repeats;    /* it has come to the list that -s prints */
    bool hides_list; /* it ran without -s */
} Process;

typedef struct ValgrindText {
    GHashTable *processes; /* by id */
    Process *recent[RECENT_DRAFTS];
    unsigned opened;
    GRegex *row;
} ValgrindText;

ValgrindText *valgrind_text_new(void)
{
    ValgrindText *text = g_new0(ValgrindText, 1);
    text->processes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return text;
}

static void end_process(Parser *parser, Process *process)
{
    draft_finish(parser, &process->draft);
    valgrind_run_end(parser->logs, &process->run);
    *process = (Process){0};
}

static void end_processes(Parser *parser)
{
    ValgrindText *text = parser->valgrind;
    GHashTableIter each;
    g_hash_table_iter_init(&each, text->processes);
    for (void *process; g_hash_table_iter_next(&each, NULL, &process);)
        end_process(parser, process);
    g_hash_table_remove_all(text->processes);
    text->opened = 0;
}

static Process *find_process(Parser *parser, unsigned id)
{
    GHashTable *processes = parser->valgrind->processes;
    Process *process = g_hash_table_lookup(processes, GUINT_TO_POINTER(id));
    if (process)
        return process;
    if (g_hash_table_size(processes) >= MOST_OPEN_PROCESSES)
        end_processes(parser);
    process = g_new0(Process, 1);
    g_hash_table_insert(processes, GUINT_TO_POINTER(id), process);
    return process;
}

/* What follows "==ID== ", which --time-stamp makes "==TIME ID== "; NULL if the line has none. */
static char *after_marker(char *line, char fence, unsigned *id)
{
    for (char *at = line; (at = strchr(at, fence)); at++) {
        if (at[1] != fence)
            continue;
        char *digits = at + 2, *end = digits + strspn(digits, "0123456789:.");
        if (end > digits && *end == ' ') {
            digits = end + 1;
            end = digits + strspn(digits, "0123456789");
        }
        if (end > digits && end[0] == fence && end[1] == fence && (!end[2] || end[2] == ' ')) {
            *id = (unsigned)read_count(digits);
            return end + 2 + (end[2] == ' ');
        }
    }
    return NULL;
}

static void read_frame(Parser *parser, Process *process, char *text)
{
    DraftReport *draft = &process->draft;
    if (!process->takes_frames || parser->is_partial)
        return;
    DraftFrame frame;
    bool is_first = *text == 'a';
    if (is_first == (draft->frames->len == 0) &&
        read_valgrind_frame(parser->logs, text + strlen("at "), &frame))
        draft_add_frame(draft, &frame);
    else
        process->takes_frames = false;
}

static void read_run_line(Parser *parser, Process *process, const char *text)
{
    ValgrindRun *run = &process->run, next = *run;
    if (valgrind_read_banner(&next, text)) {
        end_process(parser, process);
        run->tool = next.tool;
        parser->logs->has_log[TOOL_VALGRIND] = true;
    } else if (g_str_has_prefix(text, "LEAK SUMMARY:") || g_str_has_prefix(text, "All heap bl")) {
        run->tool = VALGRIND_MEMCHECK;
        run->checks_leaks = true;
    } else if (strstr(text, "rerun with: -s") || strstr(text, "rerun with: -v")) {
        process->hides_list = true;
    } else if (g_str_has_prefix(text, "ERROR SUMMARY:")) {
        /* If anything was suppressed, the rows that must follow are the list. */
        const char *suppressed = text_after(text, "(suppressed: ");
        run->has_list |= !process->hides_list && read_count(suppressed ?: "") == 0;
        parser->logs->has_log[TOOL_VALGRIND] = true;
    } else if (strstr(text, " errors in context ")) {
        process->repeats = true;
    } else {
        run->version = next.version;
    }
}

static void read_message(Parser *parser, Process *process, const char *text)
{
    DraftReport *draft = &process->draft;
    draft->is_mid_stack = false;
    bool awaits_stack = draft->head && draft->frames->len == 0;
    /* Such an error shows the earlier acquisition first, and its own stack second. */
    bool is_lock_order = awaits_stack && strcmp(draft->head->type, "LockOrder") == 0;
    process->takes_frames = is_lock_order ? strstr(text, "followed by a later") != NULL
                                          : process->takes_frames && awaits_stack && *text;
    if (!*text || *text == ' ')
        return;
    if (!valgrind_open_report(parser, draft, &process->run, text)) {
        read_run_line(parser, process, text);
        return;
    }
    draft->is_repeat = process->repeats;
    process->takes_frames = true;
    parser->valgrind->recent[parser->valgrind->opened++ % RECENT_DRAFTS] = process;
}

bool valgrind_use_read(Parser *parser, char *line)
{
    ValgrindText *text = parser->valgrind;
    if (!find_labelled(line, "used_suppression:"))
        return false;
    text->row = text->row
                    ?: g_regex_new("used_suppression: +(\\d+) (.*?)(?: (\\S+):(\\d+))?"
                                   "( suppressed: [\\d,]+ bytes in [\\d,]+ blocks)?$",
                                   G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(text->row, line, 0, &match))
        return false;
    g_autofree char *count = g_match_info_fetch(match, 1), *name = g_match_info_fetch(match, 2),
                    *file = g_match_info_fetch(match, 3), *number = g_match_info_fetch(match, 4),
                    *leaked = g_match_info_fetch(match, 5);
    bool has_place = file && *file;
    logs_add_use(parser->logs, TOOL_VALGRIND, g_strchomp(name), has_place ? file : NULL,
                 has_place ? (unsigned)read_count(number) : 0, read_count(count));
    unsigned id = 0;
    after_marker(line, '-', &id);
    ValgrindRun *run = &find_process(parser, id)->run;
    run->has_list = true;
    if (leaked && *leaked) {
        run->tool = VALGRIND_MEMCHECK;
        run->checks_leaks = true;
    }
    return true;
}

bool valgrind_text_read(Parser *parser, char *line)
{
    unsigned id = 0;
    char *text = after_marker(line, '=', &id);
    if (!text)
        return false;
    Process *process = find_process(parser, id);
    char *word = text + strspn(text, " ");
    if (g_str_has_prefix(word, "by 0x") || g_str_has_prefix(word, "at 0x"))
        read_frame(parser, process, word);
    else if (!parser->is_partial || g_ascii_isupper(*text)) /* else it may be half a frame */
        read_message(parser, process, text);
    return true;
}

GPtrArray *valgrind_text_recent_drafts(const Parser *parser)
{
    const ValgrindText *text = parser->valgrind;
    GPtrArray *drafts = g_ptr_array_new();
    for (unsigned back = 1; back <= MIN(text->opened, RECENT_DRAFTS); back++)
        g_ptr_array_add(drafts, &text->recent[(text->opened - back) % RECENT_DRAFTS]->draft);
    return drafts;
}

void valgrind_text_finish(Parser *parser)
{
    end_processes(parser);
    g_hash_table_unref(parser->valgrind->processes);
    g_clear_pointer(&parser->valgrind->row, g_regex_unref);
    g_free(parser->valgrind);
}
