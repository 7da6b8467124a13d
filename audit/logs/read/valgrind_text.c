/* Valgrind's plain text. Each line has its process's id, so mixed processes are easily parted. */
#include "parser.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A generated rule follows its error at once; only other processes can come between. */
    RECENT_DRAFTS = 64,
    KNOWN_FRAMES = 2039, /* a prime, since addresses are aligned */
};

/* Most lines of a large log are frames that came before. */
typedef struct {
    DraftFrame draft;
    char text[256];
} KnownFrame;

/* A run's own counts, beside what was read of it. */
typedef struct {
    uint64_t counted, read; /* errors, each context once */
    uint64_t suppressed, listed;
    bool has_summary;
    bool hides_list; /* it ran without -s */
    bool is_child;   /* it was forked, and its counts include its parent's */
} ValgrindCounts;

typedef struct {
    ValgrindRun run;
    ValgrindCounts counts;
    DraftReport draft;
    void *writer; /* of its banner */
    /* The last line of this paragraph, and its number, while none of them is of a known kind. */
    char *unknown_head;
    uint64_t unknown_line;
    bool has_known_head;
    bool takes_frames;
    bool repeats; /* it has come to the list that -s prints */
} Process;

typedef struct ValgrindText {
    GPtrArray *processes; /* Process * */
    GHashTable *by_id;    /* the latest of each id */
    GHashTable *twins;    /* by twin_key(): those of containers or hosts that use the same ids */
    bool has_banner;
    Process *recent[RECENT_DRAFTS];
    unsigned opened;
    KnownFrame *known; /* by address; NULL until there is one */
} ValgrindText;

static void start(Parser *parser)
{
    ValgrindText *text = parser->valgrind = g_new0(ValgrindText, 1);
    text->processes = g_ptr_array_new_with_free_func(g_free);
    text->by_id = g_hash_table_new(NULL, NULL);
    text->twins = g_hash_table_new(NULL, NULL);
}

static void end_process(Parser *parser, Process *process)
{
    const ValgrindCounts *counts = &process->counts;
    ToolRuns *runs = &parser->job->runs[TOOL_VALGRIND];
    if (!counts->is_child && counts->counted > counts->read)
        runs->unread_reports += counts->counted - counts->read;
    runs->hides_uses |= counts->suppressed > counts->listed;
    process->run.has_list = counts->suppressed <= counts->listed &&
                            (counts->listed > 0 || (counts->has_summary && !counts->hides_list));
    draft_keep(parser, &process->draft);
    valgrind_run_end(parser, &process->run);
    g_free(process->unknown_head);
    *process = (Process){0};
}

static void end_processes(Parser *parser)
{
    ValgrindText *text = parser->valgrind;
    FOR_EACH (Process, process, text->processes)
        end_process(parser, process);
    g_ptr_array_set_size(text->processes, 0);
    g_hash_table_remove_all(text->by_id);
    g_hash_table_remove_all(text->twins);
    text->opened = 0;
}

static Process *add_process(Parser *parser, unsigned id)
{
    ValgrindText *text = parser->valgrind;
    if (text->processes->len >= MOST_OPEN_PROCESSES)
        end_processes(parser);
    Process *process = g_new0(Process, 1);
    process->counts.is_child = text->has_banner;
    g_ptr_array_add(text->processes, process);
    g_hash_table_insert(text->by_id, GUINT_TO_POINTER(id), process);
    return process;
}

static void *twin_key(void *writer, unsigned id)
{
    return GUINT_TO_POINTER(GPOINTER_TO_UINT(writer) * 65599 + id);
}

static Process *find_process(Parser *parser, unsigned id)
{
    const ValgrindText *text = parser->valgrind;
    Process *twin = g_hash_table_size(text->twins) > 0
                        ? g_hash_table_lookup(text->twins, twin_key(line_writer(&parser->line), id))
                        : NULL;
    return twin ?: g_hash_table_lookup(text->by_id, GUINT_TO_POINTER(id)) ?: add_process(parser, id);
}

/* The last process of this id has ended, unless another writer's is still running. */
static void begin_run(Parser *parser, Process *last, unsigned id, unsigned tool)
{
    ValgrindText *text = parser->valgrind;
    Process *process = last;
    if (last->run.tool && !last->counts.has_summary && last->writer != line_writer(&parser->line)) {
        g_hash_table_insert(text->twins, twin_key(last->writer, id), last);
        process = add_process(parser, id);
    }
    end_process(parser, process);
    process->writer = line_writer(&parser->line);
    process->run.tool = tool;
    text->has_banner = parser->job->runs[TOOL_VALGRIND].is_logged = true;
}

static void note_error(Parser *parser, Process *process)
{
    process->draft.is_repeat = process->repeats;
    process->counts.read += !process->repeats;
    process->takes_frames = process->has_known_head = true;
    g_clear_pointer(&process->unknown_head, g_free);
    parser->valgrind->recent[parser->valgrind->opened++ % RECENT_DRAFTS] = process;
}

static const DraftFrame *recall_frame(Parser *parser, uint64_t address, char *text)
{
    ValgrindText *all = parser->valgrind;
    all->known = all->known ?: g_new0(KnownFrame, KNOWN_FRAMES);
    KnownFrame *known = &all->known[address % KNOWN_FRAMES];
    if (!*text || known->draft.address != address || strcmp(known->text, text) != 0) {
        if (g_strlcpy(known->text, text, sizeof known->text) >= sizeof known->text)
            *known->text = '\0';
        known->draft = read_valgrind_frame(parser->logs, address, text);
    }
    return &known->draft;
}

static void read_frame(Parser *parser, Process *process, char *text)
{
    DraftReport *draft = &process->draft;
    bool is_first = *text == 'a';
    if (is_first && process->unknown_head) {
        valgrind_open_unknown(parser, draft, &process->run, process->unknown_head);
        draft->head->log_line -= parser->line_number - process->unknown_line;
        note_error(parser, process);
    }
    if (!process->takes_frames || !draft->head || parser->is_partial)
        return;
    /* strtoull() would take a tenth of the time for a log. */
    uint64_t address = 0;
    for (text += strlen("at 0x"); g_ascii_isxdigit(*text); text++)
        address = address << 4 | (uint64_t)((*text & 0xf) + (*text > '9' ? 9 : 0));
    process->takes_frames =
        is_first == (draft->frames->len == draft->block_start) && text[0] == ':' && text[1] == ' ';
    if (process->takes_frames)
        draft_add_frame(draft, recall_frame(parser, address, text + strlen(": ")));
}

/* Says if it is a line of the run's about itself. */
static bool read_run_line(Parser *parser, Process *process, const char *text)
{
    ValgrindCounts *counts = &process->counts;
    if (g_str_has_prefix(text, "LEAK SUMMARY:") || g_str_has_prefix(text, "All heap bl")) {
        process->run.tool = VALGRIND_MEMCHECK;
        process->run.checks_leaks = true;
    } else if (strstr(text, "rerun with: -s") || strstr(text, "rerun with: -v")) {
        counts->hides_list = true;
    } else if (g_str_has_prefix(text, "ERROR SUMMARY:")) {
        parser->job->runs[TOOL_VALGRIND].is_logged = true;
        const char *suppressed = text_after(text, "(suppressed: ");
        counts->has_summary = suppressed && strchr(suppressed, ')');
        counts->counted = read_count(text_after(text, " errors from ") ?: "");
        counts->suppressed = MAX(counts->suppressed, read_count(suppressed ?: ""));
    } else if (strstr(text, " errors in context ")) {
        process->repeats = true;
    } else {
        return false;
    }
    return true;
}

static void read_indented(Process *process, const char *text)
{
    /* Blocks that are still reachable are no errors, so only this line counts their rules. */
    const char *word = text + strspn(text, " ");
    if (g_str_has_prefix(word, "suppressed: ") && read_count(word + strlen("suppressed: ")) > 0)
        process->counts.suppressed = MAX(process->counts.suppressed, 1);
    else if (valgrind_open_block(&process->draft, text))
        process->takes_frames = true;
}

static void read_message(Parser *parser, Process *process, unsigned id)
{
    const char *text = parser->line.rest;
    DraftReport *draft = &process->draft;
    draft->is_mid_stack = false;
    bool awaits_stack = draft->head && draft->frames->len == 0;
    /* Such an error shows the earlier acquisition first, and its own stack second. */
    bool is_lock_order = awaits_stack && strcmp(draft->head->type, "LockOrder") == 0;
    process->takes_frames = is_lock_order ? strstr(text, "followed by a later") != NULL
                                          : process->takes_frames && awaits_stack && *text;
    if (*text == ' ') {
        read_indented(process, text);
        return;
    }
    g_clear_pointer(&process->unknown_head, g_free);
    ValgrindRun next = process->run;
    if (!*text) {
        process->has_known_head = false;
    } else if (valgrind_read_banner(&next, text)) {
        begin_run(parser, process, id, next.tool);
    } else if (!read_run_line(parser, process, text)) {
        process->run.version = next.version;
        ValgrindHead head = valgrind_open_report(parser, draft, &process->run, text);
        if (head == HEAD_OF_ERROR)
            note_error(parser, process);
        process->has_known_head |= head == HEAD_OF_NO_ERROR;
        process->unknown_head = process->has_known_head ? NULL : g_strdup(text);
        process->unknown_line = parser->line_number;
    }
}

void valgrind_text_read(Parser *parser, unsigned id)
{
    Process *process = find_process(parser, id);
    char *word = parser->line.rest;
    while (*word == ' ')
        word++;
    if (strncmp(word, "by 0x", strlen("by 0x")) == 0 ||
        strncmp(word, "at 0x", strlen("at 0x")) == 0)
        read_frame(parser, process, word);
    /* A line that has lost its end may be half a frame. */
    else if (!parser->is_partial || g_ascii_isupper(*parser->line.rest))
        read_message(parser, process, id);
}

/* "COUNT NAME PATH:LINE", and for a leak what it came to. Old versions give no place. */
static bool read_use(Parser *parser)
{
    LogLine *line = &parser->line;
    char *count = line->rest + strspn(line->rest, " "), *text = count + strspn(count, "0123456789");
    if (text == count || *text != ' ')
        return false;
    char *leaked = g_str_has_suffix(text, " blocks") ? g_strrstr(text, " suppressed: ") : NULL;
    if (leaked)
        *leaked = '\0';
    text += *text == ' ';
    unsigned number = strchr(text, ' ') ? cut_line_number(text) : 0, id = 0;
    logs_add_use(parser->logs, TOOL_VALGRIND, text, number, read_count(count),
                 leaked ? read_count(leaked + strlen(" suppressed: ")) : 0);
    line_seek_process(line, '-', &id);
    Process *process = find_process(parser, id);
    /* A row that has lost its end may credit nothing. */
    process->counts.listed += parser->is_partial && !number ? 0 : read_count(count);
    if (leaked) {
        process->run.tool = VALGRIND_MEMCHECK;
        process->run.checks_leaks = true;
    }
    return true;
}

static const LineMark marks[] = {{"used_suppression:", read_use}, {NULL}};

void valgrind_text_recent_drafts(const Parser *parser, GPtrArray *drafts)
{
    const ValgrindText *text = parser->valgrind;
    for (unsigned back = 1; back <= MIN(text->opened, RECENT_DRAFTS); back++)
        g_ptr_array_add(drafts, &text->recent[(text->opened - back) % RECENT_DRAFTS]->draft);
}

static void finish(Parser *parser)
{
    end_processes(parser);
    g_ptr_array_unref(parser->valgrind->processes);
    g_hash_table_unref(parser->valgrind->by_id);
    g_hash_table_unref(parser->valgrind->twins);
    g_free(parser->valgrind->known);
    g_free(parser->valgrind);
}

const LogReader valgrind_text_reader = {marks, .start = start, .finish = finish};
