#include "makers.h"

#include "context.h"

enum {
    SCHEMA_HEAD = 16 << 10, /* holds its package, after any licence */
    SHORTEST_LONE_WORD = 3, /* as add and get are */
};

typedef enum {
    OF_NAME,
    OF_OWNER,
    OF_SCOPE, /* the start of any scope, which only a schema can make */
} Whole;

typedef struct {
    uint64_t key;
    Inquiry *inquiry;
    const char *outer; /* the scope around what it is a part of; may be NULL */
    Whole of;
    bool is_rare;
    uint8_t before, words, after; /* how many of the name's words stand before, in and after it */
} Part;

Parts *parts_new(void)
{
    return ARRAY_OF(Part, NULL);
}

/* Generators turn AddMatch into add_match, so case and underscores do not count. */
static uint64_t key_of(Word word)
{
    char plain[LONGEST_STEM];
    size_t length = 0;
    for (size_t i = 0; i < word.length && length < sizeof plain; i++)
        if (word.start[i] != '_')
            plain[length++] = g_ascii_tolower(word.start[i]);
    return word_hash((Word){plain, length}, 0);
}

bool is_mere_suffix(size_t length)
{
    return length < SHORTEST_LONE_WORD;
}

static bool is_whole(const Part *part)
{
    return part->before + part->after == 0;
}

/* `model` has the fields that all parts of the name share. */
static void add_name(Parts *parts, const char *name, Part model, Marker *marker)
{
    NameShape shape;
    name_shape_of_symbol(name, &shape);
    for (unsigned first = 0; first < shape.word_count && (first == 0 || model.of != OF_SCOPE);
         first++) {
        bool is_rare =
            name_count_rare_words(&shape, first) > name_count_rare_words(&shape, first + 1);
        for (unsigned last = first; last < shape.word_count; last++) {
            Word run = {shape.stem + shape.words[first].start,
                        shape.words[last].end - shape.words[first].start};
            Part part = {key_of(run),
                         model.inquiry,
                         model.outer,
                         model.of,
                         is_rare,
                         (uint8_t)first,
                         (uint8_t)(last - first + 1),
                         (uint8_t)(shape.word_count - last - 1)};
            bool is_lone = part.words == 1 && !is_whole(&part);
            if (is_lone && model.of != OF_SCOPE &&
                (is_mere_suffix(run.length) || (!is_rare && part.after > 0)))
                continue;
            g_array_append_val(parts, part);
            char text[LONGEST_STEM + 1];
            if (part.words <= 2 && model.of != OF_SCOPE && word_copy(run, text))
                (is_lone ? marker_add_argument : marker_add_start)(marker, text);
        }
    }
}

void parts_add(Parts *parts, Inquiry *inquiry, Marker *marker)
{
    if (!inquiry->name)
        return;
    add_name(parts, inquiry->name, (Part){.inquiry = inquiry, inquiry->owner, OF_NAME}, marker);
    if (inquiry->owner && !inquiry->has_owner)
        add_name(parts, inquiry->owner, (Part){.inquiry = inquiry, .of = OF_OWNER}, marker);
    const GPtrArray *words = inquiry_reading(inquiry)->words;
    for (unsigned i = 0; i + 1 < words->len; i++) {
        g_autofree char *scope = glob_core(words->pdata[i]);
        add_name(parts, scope, (Part){.inquiry = inquiry, i ? words->pdata[i - 1] : NULL, OF_SCOPE},
                 marker);
    }
}

static int compare_parts(const void *a, const void *b)
{
    return COMPARE(((const Part *)a)->key, ((const Part *)b)->key);
}

void parts_seal(Parts *parts)
{
    g_array_sort(parts, compare_parts);
}

/* The index of the first part with that key or a greater one. */
static unsigned first_part(const Parts *parts, uint64_t key)
{
    return BISECT(i, parts->len, g_array_index(parts, Part, i).key < key);
}

bool parts_hold(const Parts *parts, Word word)
{
    uint64_t key = key_of(word);
    unsigned first = first_part(parts, key);
    return first < parts->len && g_array_index(parts, Part, first).key == key;
}

/* How much of a name the word accounts for, where it stands. */
enum {
    SHOWS_MAKER = 1 << 0,
    SHOWS_ENDING = 1 << 1,
    SHOWS_ALL = SHOWS_MAKER | SHOWS_ENDING,
};

typedef unsigned (*Weigher)(const Part *part, Word word, const Visit *visit);

/* A class that a schema declares is made, whatever namesakes the sources have. */
static Maker *maker_of(const Part *part)
{
    bool is_owners = part->of == OF_OWNER || (part->of == OF_SCOPE && !is_whole(part));
    return is_owners ? &part->inquiry->owner_maker : &part->inquiry->maker;
}

static void note(const Parts *parts, Visit *visit, Word word, Weigher weigh)
{
    uint64_t key = key_of(word);
    for (unsigned i = first_part(parts, key); i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);
        if (part->key != key)
            return;
        unsigned shows = weigh(part, word, visit);
        if (!shows)
            continue;
        unsigned line = visit_line(visit, word.start);
        pthread_mutex_lock(visit->lock);
        if (shows & SHOWS_MAKER)
            sighting_note(&maker_of(part)->place, visit->source->file, line);
        maker_of(part)->has_ending |= (shows & SHOWS_ENDING) != 0;
        pthread_mutex_unlock(visit->lock);
    }
}

static const char *name_of(const Part *part)
{
    return part->of == OF_OWNER ? part->inquiry->owner : part->inquiry->name;
}

/* The preprocessor changes no case. */
static bool is_spelt_alike(const Part *part, Word word)
{
    return part->of != OF_SCOPE &&
           memmem(name_of(part), strlen(name_of(part)), word.start, word.length);
}

/* Has the name the first `count` words of the macro's, as xdg_list_dump has of XDG_LIST_OF? */
static bool is_named_after(const Part *part, Word macro, unsigned count)
{
    char text[LONGEST_STEM + 1];
    NameShape shape;
    name_shape_of_symbol(macro.length && word_copy(macro, text) ? text : "", &shape);
    if (shape.word_count == 0)
        return false;
    shape.stem[shape.words[MIN(count, shape.word_count) - 1].end] = '\0';
    return strcasestr(name_of(part), shape.stem) != NULL;
}

static bool counts_as_argument(const Part *part, Word word)
{
    /* A method's whole name, outside its class, is another's. */
    if (is_whole(part) && part->outer)
        return false;
    /* A macro may give a function a prefix of the build's choice, or stand for a prefix. */
    if (word_is_in_alias(word))
        return word_is(word_previous(word), "define")
                   ? part->after == 0 && part->words > 1
                   : part->before == 0 && part->is_rare &&
                         (word_end(word)[-1] != '_' || part->after == 1);
    if (part->words > 1 || part->before == 0)
        return true;
    /* One word from further on is too often chance, unless the macro's own name is there too. */
    bool is_first = word.start[-1] == '(', is_last = *word_end(word) == ')';
    if (part->is_rare ? !is_first && !is_last : !is_first || !is_last)
        return false;
    return (part->after == 0 && part->is_rare && !word_may_be_in_macro(word)) ||
           is_named_after(part, word_callee(word), part->after == 0 ? 1 : 2);
}

static unsigned weigh_argument(const Part *part, Word word, const Visit *visit G_GNUC_UNUSED)
{
    if (!is_spelt_alike(part, word))
        return 0;
    bool is_maker = counts_as_argument(part, word);
    bool is_ending =
        part->after == 0 && (is_maker || word.start[-1] == '(' || *word_end(word) == ')');
    return (is_maker ? SHOWS_MAKER : 0) | (is_ending ? SHOWS_ENDING : 0);
}

void parts_note_argument(const Parts *parts, Visit *visit, Word word)
{
    note(parts, visit, word, weigh_argument);
}

static unsigned weigh_script_word(const Part *part, Word word, const Visit *visit G_GNUC_UNUSED)
{
    if (part->before > 1 || !is_spelt_alike(part, word))
        return 0;
    /* The script renames a family in a copy of its files. */
    if (part->before == 0 && part->is_rare && word_is_replacement(word))
        return SHOWS_ALL;
    /* The family is put before it elsewhere. */
    if (part->before == 1 && part->is_rare && word_is_cut_short(word) &&
        strchr("\"'", word.start[-1]))
        return SHOWS_MAKER;
    /* After a colon it is the pattern of a rule that the script writes. */
    const char *before = word.start - 1 - (word.start[-1] == '^' || word.start[-1] == '*');
    return part->after == 0 && part->words > 1 && *before != ':' ? SHOWS_ALL : 0;
}

void parts_note_script_word(const Parts *parts, Visit *visit, Word word)
{
    note(parts, visit, word, weigh_script_word);
}

static unsigned weigh_listed(const Part *part, Word word, const Visit *visit)
{
    if (part->before > 1 || part->after > 0 || !is_spelt_alike(part, word) ||
        word_is_in_hash_comment(word))
        return 0;
    /* One word is too often chance, unless it is all of the name and its class is there too. */
    return part->words > 1 || (is_whole(part) && (!part->outer || part->of == OF_OWNER ||
                                                  strstr(visit->source->text, part->outer)))
               ? SHOWS_ALL
               : 0;
}

bool parts_may_be_listed(const Parts *parts, const Visit *visit, Word word)
{
    uint64_t key = key_of(word);
    for (unsigned i = first_part(parts, key);
         i < parts->len && g_array_index(parts, Part, i).key == key; i++)
        if (weigh_listed(&g_array_index(parts, Part, i), word, visit))
            return true;
    return false;
}

void parts_note_listed(const Parts *parts, Visit *visit, Word word)
{
    note(parts, visit, word, weigh_listed);
}

/* In C++ a type's code begins with its name, in a namespace that the schema gives. */
static unsigned weigh_type(const Part *part, Word word G_GNUC_UNUSED, const Visit *visit)
{
    if (part->of == OF_NAME && !part->outer)
        return part->is_rare || part->words > 1 ? SHOWS_ALL : 0;
    if (part->of == OF_OWNER)
        return is_whole(part) ? SHOWS_ALL : 0;
    g_autofree char *outer = glob_core(part->outer ?: "");
    size_t length = MIN(visit->source->length, SCHEMA_HEAD);
    return part->before == 0 && memmem(visit->source->text, length, outer, strlen(outer))
               ? SHOWS_ALL
               : 0;
}

void parts_read_schema(const Parts *parts, Visit *visit)
{
    const char *text = visit->source->text;
    bool is_xml = g_str_has_suffix(visit->source->file->inside, ".xml");
    /* Of all the XML in a project, only D-Bus's and Wayland's interfaces turn into code. */
    for (const char *at = text; *at && (!is_xml || (at = strstr(at, "<interface ")));) {
        Word word = c_word_at(at + is_xml);
        at = word.length ? word_end(word) : at + 1;
        if (!word_is_among(word,
                           "interface message service enum struct union exception table program"))
            continue;
        at += strspn(at, " \t");
        at += g_str_has_prefix(at, "name=") && at[strlen("name=")] ? strlen("name=\"") : 0;
        for (word = c_word_at(at); *word_end(word) == '.';)
            word = c_word_at(word_end(word) + 1);
        note(parts, visit, word, weigh_type);
    }
}
