#include "store.h"

#include "index.h"

#include <string.h>

static unsigned mix(unsigned hash, uint64_t value)
{
    return (unsigned)(((value ^ hash) * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
}

/*
 * Addresses do not tell frames apart, as a rule never sees them. But they alone say which of a
 * class's destructors a line belongs to, and where in an unloaded library a frame was.
 */
static unsigned telling_offset(const LogFrame *frame)
{
    bool tells = frame->is_unmapped ||
                 (frame->is_valgrind && frame->function && strchr(frame->function, '~'));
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
    for (unsigned i = 0; i < report->frame_count; i++)
        hash = mix(hash, (uintptr_t)report->frames[i]);
    return hash;
}

static gboolean report_equal(const void *left, const void *right)
{
    const LoggedReport *a = left, *b = right;
    return a->tool == b->tool && a->valgrind_tool == b->valgrind_tool && a->type == b->type &&
           a->title == b->title && a->extra == b->extra && a->leak_kind == b->leak_kind &&
           a->global == b->global && a->gaps == b->gaps && a->depth == b->depth &&
           a->frame_count == b->frame_count &&
           memcmp(a->frames, b->frames, a->frame_count * sizeof(LogFrame *)) == 0;
}

static void uses_free(void *data)
{
    Uses *uses = data;
    g_clear_pointer(&uses->by_place, g_hash_table_unref);
    g_free(uses);
}

Logs *logs_new(void)
{
    Logs *logs = g_new0(Logs, 1);
    logs->strings = g_string_chunk_new(1 << 16);
    logs->frame_set = g_hash_table_new(frame_hash, frame_equal);
    logs->report_set = g_hash_table_new(report_hash, report_equal);
    logs->frames = g_ptr_array_new_with_free_func(g_free);
    logs->reports = g_ptr_array_new_with_free_func(g_free);
    logs->causes = g_ptr_array_new_with_free_func(g_free);
    logs->files = g_ptr_array_new_with_free_func(g_free);
    logs->scratch = g_byte_array_new();
    logs->oldest_ns = INT64_MAX;
    for (unsigned tool = 0; tool < TOOL_COUNT; tool++)
        logs->uses[tool] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, uses_free);
    return logs;
}

void logs_free(Logs *logs)
{
    g_clear_pointer(&logs->index, frame_index_free);
    for (unsigned tool = 0; tool < TOOL_COUNT; tool++)
        g_hash_table_unref(logs->uses[tool]);
    g_free(logs->details);
    g_byte_array_unref(logs->scratch);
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

void logs_add_report(Logs *logs, const LoggedReport *head, const LogFrame *const *frames,
                     bool is_repeat)
{
    g_byte_array_set_size(logs->scratch, 0);
    g_byte_array_append(logs->scratch, (const uint8_t *)head, offsetof(LoggedReport, frames));
    g_byte_array_append(logs->scratch, (const uint8_t *)frames,
                        head->frame_count * (unsigned)sizeof(LogFrame *));
    logs->sightings++;
    logs->has_log[head->tool] = true;
    LoggedReport *kept = g_hash_table_lookup(logs->report_set, logs->scratch->data);
    if (!kept) {
        kept = g_memdup2(logs->scratch->data, logs->scratch->len);
        kept->count = 1;
        kept->index = logs->reports->len;
        g_ptr_array_add(logs->reports, kept);
        g_hash_table_add(logs->report_set, kept);
    } else if (!is_repeat) {
        kept->count++;
        kept->bytes += head->bytes;
        kept->blocks += head->blocks;
    }
}

void logs_note_list(Logs *logs, Tool tool)
{
    logs->has_log[tool] = logs->has_list[tool] = true;
    logs->sightings++;
}

char *use_place(const char *file, unsigned line)
{
    return g_strdup_printf("%s:%u", path_base(file), line);
}

void logs_add_use(Logs *logs, Tool tool, const char *name, const char *file, unsigned line,
                  uint64_t count)
{
    logs_note_list(logs, tool);
    Uses *uses = g_hash_table_lookup(logs->uses[tool], name);
    if (!uses) {
        uses = g_new0(Uses, 1);
        g_hash_table_insert(logs->uses[tool], g_strdup(name), uses);
    }
    uses->total += count;
    if (!file)
        return;
    if (!uses->by_place)
        uses->by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *place = use_place(file, line);
    uint64_t *here = g_hash_table_lookup(uses->by_place, place);
    if (!here) {
        here = g_new0(uint64_t, 1);
        g_hash_table_insert(uses->by_place, g_steal_pointer(&place), here);
    }
    *here += count;
}

const char *log_frame_name(const LogFrame *frame)
{
    return frame->function ?: frame->symbol;
}

const char *log_frame_library(const LogFrame *frame)
{
    return frame->module ? path_base(frame->module) : frame->object ? frame->object->name : NULL;
}

const char *leak_kinds_text(unsigned kinds)
{
    static const char *const names[] = {"definite", "indirect", "possible", "reachable"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (kinds & (1U << i))
            g_string_append_printf(text, "%s%s", text->len ? "," : "", names[i]);
    return g_intern_string(text->str);
}
