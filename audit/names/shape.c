/* A name as words: its family, and how telling it is. */
#include "audit/names.h"

#include "audit/words.h"
#include "symtab/demangle.h"
#include "symtab/scope.h"

#include <string.h>

/* Words that begin the names of unrelated projects. */
static const char common_words[] =
    "add alloc allocate allocator api app append apply array async base block buf buffer build "
    "cache call cb check class cleanup clear client close cmd common compute config conn connect "
    "context convert copy core create ctx data db debug decode default delete destroy detail "
    "device dispatch do dump emit encode entry error event exec file find fill flush foo free "
    "func get global handle handler has hash helper impl init initialize insert internal io is "
    "job key lib list load lock log lookup main make malloc map mem memory message module msg "
    "mutex my net new node object on open parse plugin poll pool print process put queue read "
    "realloc receive recv register release remove reset resource run runtime search send server "
    "session set setup show signal socket stack start state stop str stream string sys system "
    "table task test thread time timer to tree try type update user util utils value wait worker "
    "write";

/* Prefixes that a suite of libraries shares, of which only some may be installed. */
static const char umbrella_words[] = "absl av boost cu cuda gl google gst hip mca py qt rte xcb";

static void add_word(NameShape *shape, size_t start, size_t end)
{
    if (start < end && shape->word_count < MOST_WORDS)
        shape->words[shape->word_count++] = (Extent){start, end};
}

static void split_words(NameShape *shape)
{
    const char *stem = shape->stem;
    size_t start = 0;
    for (const char *scope; (scope = strstr(stem + start, "::"));) {
        add_word(shape, start, (size_t)(scope - stem));
        start = (size_t)(scope - stem) + 2;
        shape->is_scoped = true;
    }
    for (size_t at = start; at <= shape->length; at++) {
        bool is_joint = at == shape->length || stem[at] == '_';
        if (is_joint ||
            (at > start && g_ascii_isupper(stem[at]) && g_ascii_islower(stem[at - 1]))) {
            add_word(shape, start, at);
            start = at + is_joint;
        }
    }
}

static bool append(NameShape *shape, const char *text, size_t length)
{
    if (shape->length + length > LONGEST_STEM)
        return false;
    memcpy(shape->stem + shape->length, text, length);
    shape->length += length;
    return true;
}

static void take_parts(NameShape *shape, const ParsedName *name)
{
    shape->is_generic = name->is_standard || name->is_template;
    shape->is_internal = name->is_internal;
    shape->is_open = name->hash.length > 0 && word_end(name->hash)[-1] == '*';
    /* A thunk or a table is not what it is named after, and std is no one's family. */
    for (unsigned i = 0; i < name->count && !name->prefix.length && !name->is_standard; i++) {
        const NamePart *part = &name->parts[i];
        if (part->kind == PART_ANONYMOUS)
            continue;
        size_t length = 0;
        while (length < part->word.length && part->word.start[length] != '*' &&
               part->word.start[length] != '?')
            length++;
        if ((shape->length > 0 && !append(shape, "::", 2)) ||
            !append(shape, part->word.start, length))
            return;
        shape->has_code = part->kind == PART_CODE;
        if (part->is_cut || length < part->word.length) {
            shape->is_open = shape->length > 0;
            shape->is_generic = false;
            return;
        }
    }
}

/* The stem of any other name is its start, which a repair can find in it and replace. */
static void read_plain(NameShape *shape, const char *text)
{
    size_t length = 0;
    while (
        c_is_name_byte(text[length]) || text[length] == '~' ||
        (text[length] == ':' && (text[length + 1] == ':' || (length && text[length - 1] == ':'))))
        length++;
    append(shape, text, length);
    shape->is_generic = text[length] == '<';
    shape->is_open = text[length] == '*' || text[length] == '?' ||
                     (!text[length] && length > 0 && strchr("_:", text[length - 1]));
}

void name_shape_of_symbol(const char *symbol, NameShape *shape)
{
    shape->length = shape->word_count = 0;
    shape->is_scoped = shape->is_internal = shape->has_code = shape->is_open = false;
    if (symbol[0] == '_' && (symbol[1] == 'Z' || name_is_mangled(symbol))) {
        ParsedName name;
        name_scan_mangled(symbol, &name);
        take_parts(shape, &name);
    } else {
        read_plain(shape, symbol);
    }
    shape->stem[shape->length] = '\0';
    split_words(shape);
    shape->is_generic |= shape->is_scoped && (g_str_has_prefix(shape->stem, "std::") ||
                                              g_str_has_prefix(shape->stem, "__gnu_cxx::"));
}

void name_shape_of_pattern(Pattern pattern, NameShape *shape)
{
    const char *text = pattern.text + strspn(pattern.text, "^*");
    name_shape_of_symbol(name_is_source_file(text) ? path_base(text) : text, shape);
    /* What a glob begins with is unknown, and so is its family. */
    if (pattern.syntax == PATTERN_GLOB && text != pattern.text && text == path_base(text))
        shape->is_generic = true;
}

char *name_for_reader(const NameShape *shape)
{
    const char *code = shape->has_code ? g_strrstr(shape->stem, "::") : NULL;
    return g_strndup(shape->stem, code ? (size_t)(code - shape->stem) : shape->length);
}

char **name_words(const char *stem)
{
    NameShape shape;
    name_shape_of_symbol(stem, &shape);
    char **words = g_new0(char *, shape.word_count + 1);
    for (unsigned i = 0; i < shape.word_count; i++)
        words[i] = g_ascii_strdown(shape.stem + shape.words[i].start,
                                   (gssize)(shape.words[i].end - shape.words[i].start));
    return words;
}

/* The end of the first `count` words, if more follows them. */
static size_t prefix_length(const NameShape *shape, unsigned count)
{
    if (shape->word_count < count)
        return 0;
    size_t end = shape->words[count - 1].end;
    return shape->word_count > count || (shape->is_open && end < shape->length) ? end : 0;
}

size_t name_family_length(const NameShape *shape)
{
    return prefix_length(shape, 1);
}

char *name_family(const char *symbol)
{
    NameShape shape;
    name_shape_of_symbol(symbol, &shape);
    return g_strndup(shape.stem, name_family_length(&shape));
}

size_t name_subfamily_length(const NameShape *shape)
{
    return prefix_length(shape, 2);
}

void name_key(const NameShape *shape, size_t length, char key[static LONGEST_STEM + 1])
{
    size_t used = 0;
    for (size_t at = shape->word_count ? shape->words[0].start : 0; at < length; at++)
        key[used++] = shape->stem[at];
    key[used] = '\0';
}

bool name_family_key(const NameShape *shape, size_t length, char key[static FAMILY_KEY_SIZE])
{
    name_key(shape, length, key);
    if (shape->is_scoped)
        g_strlcat(key, "::", FAMILY_KEY_SIZE);
    return length > 0;
}

static bool is_common_word(const NameShape *shape, unsigned index)
{
    Extent word = shape->words[index];
    g_autofree char *lower =
        g_ascii_strdown(shape->stem + word.start, (gssize)(word.end - word.start));
    return strlen(lower) < 2 || words_hold(common_words, lower) ||
           words_hold(umbrella_words, lower);
}

bool name_has_common_family(const NameShape *shape)
{
    return shape->word_count == 0 || is_common_word(shape, 0);
}

size_t name_library_length(const NameShape *shape)
{
    if (!name_has_common_family(shape))
        return shape->words[0].end;
    char family[LONGEST_STEM + 1];
    name_key(shape, name_family_length(shape), family);
    g_autofree char *lower = g_ascii_strdown(family, -1);
    if (!*lower || words_hold(common_words, lower))
        return 0;
    /* A suite's part is set off, as in gst_audio_ and google::protobuf::, and not in hipFree. */
    size_t part = name_subfamily_length(shape), joint = shape->words[0].end;
    bool has_part = part > 0 && (shape->stem[joint] == '_' ||
                                 (shape->stem[part] == ':' && !is_common_word(shape, 1) &&
                                  g_ascii_islower(shape->stem[shape->words[1].start])));
    return has_part ? part : joint;
}

unsigned name_count_rare_words(const NameShape *shape, unsigned first)
{
    unsigned count = 0;
    for (unsigned i = first; i < shape->word_count; i++)
        count += !is_common_word(shape, i);
    return count;
}

bool name_is_distinctive(const NameShape *shape, unsigned first)
{
    enum {
        SHORTEST_OF_THREE_WORDS = 15,
        SHORTEST_OF_TWO_WORDS = 18
    };
    if (shape->word_count < first + 2)
        return false;
    size_t length = shape->length - shape->words[first].start;
    return length >=
           (shape->word_count > first + 2 ? SHORTEST_OF_THREE_WORDS : SHORTEST_OF_TWO_WORDS);
}

const char *name_last_word(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}
