/*
 * The sanitizers' reports. Their lines do not say which process wrote them, so mixed processes are
 * parted by what CTest or mpirun puts before each line, and else checked by the frames' numbers.
 */
#include "parser.h"

#include "audit/words.h"

#include <string.h>

/* The lines that have one prefix. */
typedef struct {
    DraftReport draft;
    unsigned stacks_left; /* of those that rules see */
    bool takes_frames;
    unsigned next_number;
    unsigned owed_leaks;  /* whose heads came one after another, before any of their stacks */
    uint64_t owed_blocks; /* of those */
    uint64_t last_frame_line;
} Stream;

typedef struct SanitizerText {
    GHashTable *streams; /* by writer */
    Stream *latest;      /* may be NULL */
    unsigned tangled;    /* stacks that were mixed with another process's beyond telling apart */
    /* What the runtimes counted, as in Parser.kept: by their summaries, and by their last words. */
    uint64_t summed[TOOL_COUNT], reported[TOOL_COUNT];
} SanitizerText;

static void start(Parser *parser)
{
    parser->sanitizer = g_new0(SanitizerText, 1);
    parser->sanitizer->streams = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

/* A program's unfinished line can stand before a head, and give it a prefix of its own. */
static Stream *find_stream(Parser *parser)
{
    SanitizerText *text = parser->sanitizer;
    Stream *stream = g_hash_table_lookup(text->streams, line_writer(&parser->line));
    stream = stream && stream->draft.head ? stream : text->latest;
    return stream && stream->draft.head ? stream : NULL;
}

/* A runtime ends each stack with an empty line. */
static void note_stack_end(const Parser *parser, Stream *stream)
{
    stream->draft.is_mid_stack &= stream->last_frame_line + 1 >= parser->line_number;
}

static void end_streams(Parser *parser)
{
    FOR_EACH_VALUE (Stream, stream, parser->sanitizer->streams) {
        const LoggedReport *head = stream->draft.head;
        /* Only its summary shows that a report of TSan's has nothing more to come. */
        stream->draft.is_mid_stack =
            (head && head->tool == TOOL_TSAN) ||
            (stream->takes_frames && stream->last_frame_line == parser->line_number);
        draft_keep(parser, &stream->draft);
    }
    g_hash_table_remove_all(parser->sanitizer->streams);
    parser->sanitizer->latest = NULL;
}

static Stream *open_report(Parser *parser, Tool tool, SanitizerKind kind)
{
    SanitizerText *text = parser->sanitizer;
    void *key = line_writer(&parser->line);
    Stream *stream = g_hash_table_lookup(text->streams, key);
    if (!stream) {
        if (g_hash_table_size(text->streams) >= MOST_OPEN_PROCESSES)
            end_streams(parser);
        stream = g_new0(Stream, 1);
        g_hash_table_insert(text->streams, key, stream);
    }
    const DraftReport *last = &stream->draft;
    bool owes = tool == TOOL_LSAN && last->head && last->head->tool == tool && !last->frames->len;
    stream->owed_leaks += owes;
    stream->owed_blocks += owes ? last->head->blocks : 0;
    g_autofree char *title = *kind.type ? NULL : message_as_title(kind.title);
    note_stack_end(parser, stream);
    draft_open(parser, &stream->draft, tool, kind.type, title ?: kind.title);
    stream->stacks_left = kind.stacks;
    stream->takes_frames = false;
    return text->latest = stream;
}

static void begin_stack(Parser *parser, Stream *stream)
{
    DraftReport *draft = &stream->draft;
    note_stack_end(parser, stream);
    if (stream->stacks_left == 0 && stream->owed_leaks > 0 && draft->head->tool == TOOL_LSAN) {
        unsigned leak_kind = draft->head->leak_kind;
        draft_open(parser, draft, TOOL_LSAN, draft->head->type, draft->head->title);
        draft->head->leak_kind = leak_kind;
        draft->head->blocks = stream->owed_blocks;
        stream->owed_blocks = 0;
        stream->owed_leaks--;
        stream->stacks_left = 1;
    }
    draft->head->depth = draft->head->depth ?: draft->frames->len;
    stream->takes_frames = stream->stacks_left > 0;
    stream->stacks_left -= stream->takes_frames;
    stream->next_number = 0;
}

static bool read_frame(Parser *parser)
{
    uint64_t number = 0;
    bool is_frame = parser->sanitizer->latest && line_seek_frame(&parser->line, &number);
    Stream *stream = is_frame ? find_stream(parser) : NULL;
    if (!stream)
        return false;
    if (number == 0)
        begin_stack(parser, stream);
    if (!stream->takes_frames)
        return true;
    if (number != stream->next_number++) {
        parser->sanitizer->tangled++;
        draft_discard(&stream->draft);
        return true;
    }
    stream->last_frame_line = parser->line_number;
    if (!parser->is_partial) {
        DraftFrame frame = read_sanitizer_frame(parser->logs, parser->line.rest);
        draft_add_frame(&stream->draft, &frame);
    }
    return true;
}

/* ---- The lines that begin and end a report ---- */

static bool read_leak(Parser *parser)
{
    LogLine *line = &parser->line;
    bool is_direct = *line->text == 'D';
    SanitizerKind kind = {"leak", is_direct ? "direct leak" : "indirect leak", 1};
    LoggedReport *head = open_report(parser, TOOL_LSAN, kind)->draft.head;
    head->leak_kind = is_direct ? LEAK_DEFINITE : LEAK_INDIRECT;
    head->bytes = read_count(line->rest);
    head->blocks = read_count(text_after(line->rest, " in ") ?: "");
    return true;
}

static void read_summary(Parser *parser, Tool tool)
{
    const char *blocks = text_after(parser->line.rest, " leaked in ");
    parser->sanitizer->summed[blocks ? TOOL_LSAN : tool] += blocks ? read_count(blocks) : 1;
    Stream *stream = find_stream(parser);
    if (!stream)
        return;
    stream->draft.is_mid_stack = false;
    if (stream->owed_leaks == 0)
        draft_keep(parser, &stream->draft);
}

/* Moves the line's start of text back over this word, if it stands there. */
static bool take_label(LogLine *line, const char *label)
{
    size_t length = strlen(label);
    bool is_there = (size_t)(line->text - line->start) >= length &&
                    memcmp(line->text - length, label, length) == 0;
    line->text -= is_there ? length : 0;
    return is_there;
}

/* "LABEL: SomeSanitizer: text", whichever sanitizer it is. */
static bool read_named_line(Parser *parser)
{
    LogLine *line = &parser->line;
    while (line->text > line->start && g_ascii_isalpha(line->text[-1]))
        line->text--;
    char *name = line->text;
    Tool tool = sanitizer_named(name);
    if (take_label(line, "SUMMARY: "))
        read_summary(parser, tool);
    else if (g_str_has_prefix(line->rest, "reported "))
        parser->sanitizer->reported[tool] += read_count(line->rest + strlen("reported "));
    else if (!take_label(line, "ERROR: ") && !take_label(line, "WARNING: "))
        return false;
    else if (!g_str_has_prefix(line->rest, "detected memory leaks"))
        open_report(parser, tool, sanitizer_kind(tool, tool ? line->rest : name));
    return true;
}

static bool read_ubsan(Parser *parser)
{
    LogLine *line = &parser->line;
    LogFrame check = {0};
    SanitizerKind kind = ubsan_kind(line->rest);
    *line->text = '\0';
    if (read_sanitizer_module(parser->logs, line->start, &check)) {
        line->text = line->start + strlen(line->start);
    } else {
        line_seek_last_word(line);
        check.line = cut_line_number(line->text);
        if (check.line == 0)
            return true;
        check.source = logs_string(parser->logs, line->text);
    }
    open_report(parser, TOOL_UBSAN, kind)->draft.global = check;
    return true;
}

/* ---- Lines within a report ---- */

/* The stream whose open report the line belongs to, if that is of the mark's tool; else NULL. */
static Stream *stream_of_mark(Parser *parser)
{
    Stream *stream = parser->sanitizer->latest ? find_stream(parser) : NULL;
    return stream && stream->draft.head->tool == parser->mark->tool ? stream : NULL;
}

/* A vptr_check rule sees the type's mangled name, which for a plain class is easily had. */
static const char *mangled_type(Logs *logs, const char *name)
{
    if (strpbrk(name, "<({[ ") || g_str_has_prefix(name, "std::"))
        return NULL;
    g_auto(GStrv) parts = g_strsplit(name, "::", -1);
    bool is_nested = g_strv_length(parts) > 1;
    g_autoptr(GString) mangled = g_string_new(is_nested ? "N" : "");
    for (char **part = parts; *part; part++)
        g_string_append_printf(mangled, "%zu%s", strlen(*part), *part);
    return logs_string(logs, g_string_append(mangled, is_nested ? "E" : "")->str);
}

/* The variable, or for UBSan the dynamic type, in quotes. */
static bool read_global(Parser *parser)
{
    Stream *stream = stream_of_mark(parser);
    char *name = text_after(parser->line.rest, "'"), *end = name ? strrchr(name, '\'') : NULL;
    if (!stream || !end || stream->draft.global.function)
        return stream != NULL;
    LogFrame *global = &stream->draft.global;
    if (parser->mark->tool == TOOL_TSAN)
        read_sanitizer_module(parser->logs, end + 1, global);
    *end = '\0';
    global->offset = 0;
    global->function = strcmp(name, "<null>") ? logs_string(parser->logs, name) : NULL;
    if (parser->mark->tool == TOOL_UBSAN)
        global->symbol = mangled_type(parser->logs, name);
    return true;
}

static bool read_called_function(Parser *parser)
{
    Stream *stream = stream_of_mark(parser);
    g_autofree char *name = g_strndup(parser->line.rest, strcspn(parser->line.rest, "`"));
    if (stream)
        stream->draft.global.function = logs_string(parser->logs, name);
    return stream != NULL;
}

static bool skip_stack(Parser *parser)
{
    Stream *stream = stream_of_mark(parser);
    if (stream && stream->stacks_left > 0)
        stream->stacks_left--;
    return stream != NULL;
}

/* Where a thread was created matters only if the thread is what leaked. */
static bool read_thread(Parser *parser)
{
    Stream *stream = stream_of_mark(parser);
    if (stream && strstr(parser->line.rest, " created by ") &&
        strcmp(stream->draft.head->type, "thread") != 0)
        stream->stacks_left = 0;
    return stream != NULL;
}

static bool begin_block(Parser *parser)
{
    Stream *stream = stream_of_mark(parser);
    bool is_freed = g_str_has_prefix(parser->line.text, "freed");
    if (stream && draft_begin_block(&stream->draft, is_freed ? BLOCK_FREED : BLOCK_ALLOCATED))
        stream->stacks_left++;
    return stream != NULL;
}

/* _Nonnull and the attributes share their messages, and only this note tells them apart. */
static bool read_nullability(Parser *parser)
{
    Stream *stream = stream_of_mark(parser);
    LoggedReport *head = stream ? stream->draft.head : NULL;
    if (head && strcmp(head->type, "nonnull-attribute") == 0)
        head->type = logs_string(parser->logs, "nullability-arg");
    else if (head && strcmp(head->type, "returns-nonnull-attribute") == 0)
        head->type = logs_string(parser->logs, "nullability-return");
    return stream != NULL;
}

static const LineMark marks[] = {
    {"Direct leak of ", read_leak},
    {"Indirect leak of ", read_leak},
    {": runtime error: ", read_ubsan},
    {"Sanitizer: ", read_named_line},
    {"Location is global ", read_global, .tool = TOOL_TSAN},
    {"Location is heap block ", begin_block, .tool = TOOL_TSAN},
    {"[failed to restore the stack]", skip_stack, .tool = TOOL_TSAN},
    {"Thread T", read_thread, .tool = TOOL_TSAN},
    {"[1] size=", read_global, .tool = TOOL_ASAN},
    {"freed by thread ", begin_block, .tool = TOOL_ASAN},
    {"allocated by thread ", begin_block, .tool = TOOL_ASAN},
    {"vptr for ", read_global, .tool = TOOL_UBSAN},
    {": note: _Nonnull ", read_nullability, .tool = TOOL_UBSAN},
    {"Intercepted call to real-time unsafe function `", read_called_function, .tool = TOOL_RTSAN},
    {"Call to blocking function `", read_called_function, .tool = TOOL_RTSAN},
    {NULL},
};

static void finish(Parser *parser)
{
    SanitizerText *text = parser->sanitizer;
    end_streams(parser);
    for (unsigned tool = 0; tool < TOOL_COUNT; tool++) {
        uint64_t counted = MAX(text->summed[tool], text->reported[tool]);
        parser->job->runs[tool].is_logged |= counted > 0;
        parser->job->runs[tool].unread_reports += counted - MIN(counted, parser->kept[tool]);
    }
    if (text->tangled > 0)
        logs_warn(parser->logs,
                  "%s: left out %u report%s whose lines are mixed with another process's; "
                  "log_path= gives each a file of its own",
                  parser->job->path, text->tangled, plural(text->tangled));
    g_hash_table_unref(text->streams);
    g_free(text);
}

const LogReader sanitizer_reader = {marks, .start = start, .read = read_frame, .finish = finish};
