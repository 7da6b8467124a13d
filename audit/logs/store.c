#include "store.h"

#include <string.h>

static unsigned mix(unsigned hash, uint64_t value)
{
    return (unsigned)(((value ^ hash) * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
}

/*
 * Addresses do not tell frames apart, as a rule never sees them. But they alone say which of a
 * class's destructors a line belongs to, and which call a frame without a line makes.
 */
static unsigned telling_offset(const LogFrame *frame)
{
    bool tells = frame->is_unmapped ||
                 (frame->is_valgrind && (!frame->source || strchr(frame->function ?: "", '~')));
    return tells ? frame->page_offset : 0;
}

static unsigned frame_hash(const void *data)
{
    const LogFrame *frame = data;
    unsigned hash = mix(frame->line, (uintptr_t)frame->function);
    hash = mix(mix(hash, (uintptr_t)frame->source), (uintptr_t)frame->module);
    return mix(hash, frame->offset + telling_offset(frame));
}

static gboolean frame_equal(const void *left, const void *right)
{
    const LogFrame *a = left, *b = right;
    return a->function == b->function && a->source == b->source && a->line == b->line &&
           a->module == b->module && a->directory == b->directory && a->build_id == b->build_id &&
           a->offset == b->offset && a->symbol == b->symbol && a->is_valgrind == b->is_valgrind &&
           a->is_inlined == b->is_inlined && a->is_unmapped == b->is_unmapped &&
           (a->page_offset == b->page_offset || telling_offset(a) == telling_offset(b));
}

static unsigned report_hash(const void *data)
{
    const LoggedReport *report = data;
    unsigned hash = mix(mix(report->leak_kind, (uintptr_t)report->type), (uintptr_t)report->global);
    hash = mix(mix(hash, (uintptr_t)report->title), (uintptr_t)report->extra);
    for (unsigned i = 0; i < report->frame_count + report->block_depth; i++)
        hash = mix(hash, (uintptr_t)report->frames[i]);
    return hash;
}

static gboolean report_equal(const void *left, const void *right)
{
    const LoggedReport *a = left, *b = right;
    return a->tool == b->tool && a->valgrind_tool == b->valgrind_tool && a->type == b->type &&
           a->title == b->title && a->extra == b->extra && a->leak_kind == b->leak_kind &&
           a->global == b->global && a->gaps == b->gaps && a->depth == b->depth &&
           a->frame_count == b->frame_count && a->block_depth == b->block_depth &&
           a->block_event == b->block_event &&
           memcmp(a->frames, b->frames, (a->frame_count + a->block_depth) * sizeof(LogFrame *)) ==
               0;
}

static unsigned use_hash(const void *data)
{
    const ListedUse *use = data;
    return mix(use->line, (uintptr_t)use->text);
}

static gboolean use_equal(const void *left, const void *right)
{
    const ListedUse *a = left, *b = right;
    return a->tool == b->tool && a->text == b->text && a->line == b->line;
}

Logs *logs_new(GPtrArray *warnings)
{
    Logs *logs = g_new0(Logs, 1);
    logs->strings = g_string_chunk_new(1 << 16);
    logs->frame_set = g_hash_table_new(frame_hash, frame_equal);
    logs->report_set = g_hash_table_new(report_hash, report_equal);
    logs->frames = g_ptr_array_new_with_free_func(g_free);
    logs->reports = g_ptr_array_new_with_free_func(g_free);
    logs->causes = g_ptr_array_new_with_free_func(g_free);
    logs->files = g_ptr_array_new_with_free_func(g_free);
    logs->jobs = g_ptr_array_new_with_free_func(g_free);
    logs->uses = g_ptr_array_new_with_free_func(g_free);
    logs->use_set = g_hash_table_new(use_hash, use_equal);
    logs->warnings = g_ptr_array_ref(warnings);
    logs->imports = STRING_TABLE(NULL);
    logs->wrappers = g_hash_table_new(g_str_hash, g_str_equal);
    logs->oldest_ns = INT64_MAX;
    return logs;
}

void logs_free(Logs *logs)
{
    g_hash_table_unref(logs->use_set);
    g_ptr_array_unref(logs->uses);
    g_ptr_array_unref(logs->jobs);
    g_ptr_array_unref(logs->warnings);
    g_strfreev(logs->allocators);
    g_hash_table_unref(logs->imports);
    g_hash_table_unref(logs->wrappers);
    g_clear_pointer(&logs->numbered_tests, g_hash_table_unref);
    g_free(logs->details);
    g_ptr_array_unref(logs->files);
    g_ptr_array_unref(logs->causes);
    g_ptr_array_unref(logs->reports);
    g_ptr_array_unref(logs->frames);
    g_clear_pointer(&logs->report_set, g_hash_table_unref);
    g_clear_pointer(&logs->frame_set, g_hash_table_unref);
    g_string_chunk_free(logs->strings);
    g_free(logs);
}

const GPtrArray *logs_files(const Logs *logs)
{
    return logs->files;
}

const GPtrArray *logs_jobs(const Logs *logs)
{
    return logs->jobs;
}

void logs_warn(const Logs *logs, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(logs->warnings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

const char *logs_string(Logs *logs, const char *text)
{
    return text ? g_string_chunk_insert_const(logs->strings, text) : NULL;
}

const LogFrame *logs_frame(Logs *logs, const LogFrame *frame)
{
    LogFrame *kept = g_hash_table_lookup(logs->frame_set, frame);
    if (kept)
        return kept;
    kept = g_memdup2(frame, sizeof *frame);
    kept->index = logs->frames->len;
    g_ptr_array_add(logs->frames, kept);
    g_hash_table_add(logs->frame_set, kept);
    return kept;
}

void logs_take_report(Logs *logs, LoggedReport *report, bool is_repeat)
{
    logs->sightings++;
    LoggedReport *kept = g_hash_table_lookup(logs->report_set, report);
    if (!kept) {
        report->count = 1;
        report->test = logs_string(logs, report->test);
        report->index = logs->reports->len;
        g_ptr_array_add(logs->reports, report);
        g_hash_table_add(logs->report_set, report);
        return;
    }
    if (!is_repeat) {
        kept->count++;
        kept->bytes += report->bytes;
        kept->blocks += report->blocks;
    }
    g_free(report);
}

static LoggedJob *current_job(const Logs *logs)
{
    return logs->jobs->pdata[logs->jobs->len - 1];
}

LoggedJob *logs_begin_job(Logs *logs, const char *path)
{
    LoggedJob job = {logs_string(logs, path), logs->jobs->len};
    g_ptr_array_add(logs->jobs, g_memdup2(&job, sizeof job));
    return current_job(logs);
}

void logs_end_job(Logs *logs)
{
    g_hash_table_remove_all(logs->use_set);
    for (unsigned tool = 0; tool < TOOL_COUNT; tool++)
        if (current_job(logs)->runs[tool].is_logged)
            return;
    g_ptr_array_remove_index(logs->jobs, logs->jobs->len - 1);
}

void logs_note_list(Logs *logs, Tool tool)
{
    ToolRuns *runs = &current_job(logs)->runs[tool];
    runs->is_logged = runs->lists_uses = true;
    logs->sightings++;
}

void logs_add_use(Logs *logs, Tool tool, const char *text, unsigned line, uint64_t count,
                  uint64_t bytes)
{
    logs_note_list(logs, tool);
    ListedUse row = {tool, logs_string(logs, text), line, {current_job(logs)}};
    ListedUse *kept = g_hash_table_lookup(logs->use_set, &row);
    if (!kept) {
        kept = g_memdup2(&row, sizeof row);
        g_ptr_array_add(logs->uses, kept);
        g_hash_table_add(logs->use_set, kept);
    }
    kept->uses.count += count;
    kept->uses.bytes += bytes;
}

const char *log_frame_name(const LogFrame *frame)
{
    return frame->function ?: frame->symbol;
}

const char *log_frame_library(const LogFrame *frame)
{
    return frame->module ? path_base(frame->module) : frame->object ? frame->object->name : NULL;
}
