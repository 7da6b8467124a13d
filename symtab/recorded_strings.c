/*
 * Compilers leave records in data for the sanitizers: the name of a global, of a type, of the file
 * that holds a check. Each points to its string, which a literal used by code does not.
 */
#include "reader_private.h"

typedef struct {
    uint64_t address, size;
    const char *bytes;
} Constants;

typedef struct {
    GArray *constants;
    GHashTable *seen;
    StringVisitor visit;
    void *data;
} PointerWalk;

static void follow(const PointerWalk *walk, uint64_t address)
{
    FOR_EACH (const Constants, part, walk->constants) {
        uint64_t offset = address - part->address;
        if (offset >= part->size)
            continue;
        const char *text = part->bytes + offset;
        size_t length = 0;
        while (offset + length < part->size && !g_ascii_iscntrl(text[length]))
            length++;
        if (length > 0 && offset + length < part->size && text[length] == '\0' &&
            g_hash_table_add(walk->seen, (void *)text))
            walk->visit(text, walk->data);
    }
}

/* Follows every word. A relocation's addend is one too, so this serves all kinds of linking. */
static void follow_words(const Object *object, const PointerWalk *walk, const Constants *part)
{
    size_t width = object->is_64_bit ? sizeof(uint64_t) : sizeof(uint32_t);
    for (uint64_t at = -part->address % width; at + width <= part->size; at += width) {
        uint64_t word = read_word(part->bytes + at, object->is_big_endian);
        if (object->is_64_bit) {
            uint64_t second = read_word(part->bytes + at + width / 2, object->is_big_endian);
            word = object->is_big_endian ? word << 32 | second : second << 32 | word;
        }
        follow(walk, word);
    }
}

static GArray *data_parts(Reader *reader)
{
    GArray *parts = ARRAY_OF(Constants, NULL);
    FOR_EACH (const Section, section, reader->main->sections) {
        Constants part = {section->bounds.start, section->size};
        if (!section->is_data || part.size == 0)
            continue;
        part.bytes = (const char *)reader_bytes(reader, part.address, part.size);
        if (part.bytes)
            g_array_append_val(parts, part);
        else
            reader_note_damage(reader, reader->main, GAP_SYMBOLS, "cannot read its data");
    }
    return parts;
}

void reader_each_recorded_string(Reader *reader, StringVisitor visit, void *data)
{
    g_autoptr(GArray) parts = data_parts(reader);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    PointerWalk walk = {parts, seen, visit, data};
    FOR_EACH (const Constants, part, parts)
        follow_words(reader->object, &walk, part);
}
