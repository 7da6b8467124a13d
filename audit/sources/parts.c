#include "makers.h"

#include "context.h"
#include "symtab/sieve.h"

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
    uint32_t rare_words;          /* of the whole name: a bit for each, by its place */
    uint8_t before, words, after; /* how many of the name's words stand before, in and after it */
} Part;

struct Parts {
    GArray *all;     /* Part; sorted by key and then by PartListing, once it is sealed */
    Sieve *by_class; /* Part *: those that are LISTED_WITH_CLASS */
    GHashTable
        *manners; /* in which words were used, each to its earliest Sighting; under the lock */
};

Parts *parts_new(void)
{
    Parts *parts = g_new(Parts, 1);
    *parts =
        (Parts){ARRAY_OF(Part, NULL), sieve_new(), g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return parts;
}

void parts_free(Parts *parts)
{
    g_array_unref(parts->all);
    sieve_free(parts->by_class);
    g_hash_table_unref(parts->manners);
    g_free(parts);
}

/* Generators turn AddMatch into add_match, so case and underscores do not count. */
static uint64_t key_of(Word word)
{
    char plain[LONGEST_STEM];
    size_t length = 0;
    for (size_t i = 0; i < word.length && length < sizeof plain; i++)
        if (word.start[i] != '_')
            plain[length++] = (char)(word.start[i] | ('a' - 'A')); /* digits have that bit */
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

static uint32_t rare_words_of(const NameShape *shape)
{
    uint32_t rare = 0;
    for (unsigned i = 0; i < shape->word_count; i++)
        if (name_count_rare_words(shape, i) > name_count_rare_words(shape, i + 1))
            rare |= 1U << i;
    return rare;
}

/* `part` has the fields that all parts of the name share. */
static void add_name(Parts *parts, const char *name, Part part, Marker *marker)
{
    NameShape shape;
    name_shape_of_symbol(name, &shape);
    part.rare_words = rare_words_of(&shape);
    for (unsigned first = 0; first < shape.word_count && (first == 0 || part.of != OF_SCOPE);
         first++) {
        part.before = (uint8_t)first;
        part.is_rare = part.rare_words >> first & 1;
        for (unsigned last = first; last < shape.word_count; last++) {
            Word run = {shape.stem + shape.words[first].start,
                        shape.words[last].end - shape.words[first].start};
            part.key = key_of(run);
            part.words = (uint8_t)(last - first + 1);
            part.after = (uint8_t)(shape.word_count - last - 1);
            bool is_lone = part.words == 1 && !is_whole(&part);
            if (is_lone && part.of != OF_SCOPE &&
                (is_mere_suffix(run.length) || (!part.is_rare && part.after > 0)))
                continue;
            g_array_append_val(parts->all, part);
            char text[LONGEST_STEM + 1];
            if (part.words <= 2 && part.of != OF_SCOPE && word_copy(run, text))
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

/* Where in data a part counts as a name. */
typedef enum {
    LISTED_ANYWHERE,
    LISTED_WITH_CLASS,
    LISTED_NOWHERE,
} PartListing;

static PartListing listing_of(const Part *part)
{
    /* One word is too often chance, unless it is all of the name and its class is there too. */
    if (part->of == OF_SCOPE || part->before > 1 || part->after > 0 ||
        (part->words == 1 && !is_whole(part)))
        return LISTED_NOWHERE;
    return part->words == 1 && part->outer ? LISTED_WITH_CLASS : LISTED_ANYWHERE;
}

static int compare_parts(const void *a, const void *b)
{
    return COMPARE(((const Part *)a)->key, ((const Part *)b)->key)
               ?: (int)listing_of(a) - (int)listing_of(b);
}

void parts_seal(Parts *parts)
{
    g_array_sort(parts->all, compare_parts);
    FOR_EACH (Part, part, parts->all)
        if (listing_of(part) == LISTED_WITH_CLASS)
            sieve_add(parts->by_class, part->outer, part);
    sieve_seal(parts->by_class);
}

typedef struct {
    const Part *begin, *end;
} PartRange;

/* The parts that the word could be. */
static PartRange parts_like(const Parts *parts, Word word)
{
    uint64_t key = key_of(word);
    const Part *all = (const Part *)parts->all->data;
    unsigned first = BISECT(i, parts->all->len, all[i].key < key);
    if (first == parts->all->len || all[first].key != key)
        return (PartRange){0};
    return (PartRange){all + first, all + BISECT(i, parts->all->len, all[i].key <= key)};
}

bool parts_hold(const Parts *parts, Word word)
{
    return parts_like(parts, word).begin != NULL;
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
    PartRange like = parts_like(parts, word);
    for (const Part *part = like.begin; part != like.end; part++) {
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

/*
 * Thousands of names may share a part, and the earliest place wins. `manner` is a hash of all that
 * `weigh` asks of the place.
 */
static void note_if_earliest(const Parts *parts, Visit *visit, Word word, Weigher weigh,
                             uint64_t manner)
{
    void *key = GSIZE_TO_POINTER(word_hash(word, manner));
    Sighting here = {RANK_MENTION, visit->source->file, visit_line(visit, word.start)};
    pthread_mutex_lock(visit->lock);
    const Sighting *earliest = g_hash_table_lookup(parts->manners, key);
    bool is_earliest = !earliest || sighting_beats(&here, earliest);
    if (is_earliest)
        g_hash_table_insert(parts->manners, key, g_memdup2(&here, sizeof here));
    pthread_mutex_unlock(visit->lock);
    if (is_earliest)
        note(parts, visit, word, weigh);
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
    const char traits[] = {word.start[-1], *word_end(word), (char)word_is_in_alias(word),
                           (char)word_is(word_previous(word), "define"),
                           (char)word_may_be_in_macro(word)};
    note_if_earliest(parts, visit, word, weigh_argument,
                     word_hash((Word){traits, sizeof traits}, word_hash(word_callee(word), 0)));
}

/* Then it is the pattern of a rule that the script writes. */
static bool follows_colon(Word word)
{
    return word.start[word.start[-1] == '^' || word.start[-1] == '*' ? -2 : -1] == ':';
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
    return part->after == 0 && part->words > 1 && !follows_colon(word) ? SHOWS_ALL : 0;
}

void parts_note_script_word(const Parts *parts, Visit *visit, Word word)
{
    if (!parts_hold(parts, word))
        return;
    const char traits[] = {word.start[-1], (char)word_is_replacement(word),
                           (char)word_is_cut_short(word), (char)follows_colon(word)};
    note_if_earliest(parts, visit, word, weigh_script_word,
                     word_hash((Word){traits, sizeof traits}, 0));
}

/* Part *: those that the word counts for in this data. The caller frees the array. */
static GPtrArray *listed_parts(const Parts *parts, const Visit *visit, Word word)
{
    GPtrArray *listed = g_ptr_array_new();
    PartRange like = parts_like(parts, word);
    const Part *next = like.begin;
    for (; next != like.end && listing_of(next) == LISTED_ANYWHERE; next++)
        if (is_spelt_alike(next, word))
            g_ptr_array_add(listed, (void *)next);
    if (next == like.end || listing_of(next) != LISTED_WITH_CLASS)
        return listed;
    const char *text = visit->source->text;
    g_autoptr(GPtrArray) of_classes = sieve_items(parts->by_class, text, g_ptr_array_new());
    FOR_EACH (Part, part, of_classes)
        if (part->key == next->key && is_spelt_alike(part, word) && strstr(text, part->outer))
            g_ptr_array_add(listed, part);
    return listed;
}

bool parts_may_be_listed(const Parts *parts, const Visit *visit, Word word)
{
    g_autoptr(GPtrArray) listed = listed_parts(parts, visit, word);
    return listed->len > 0;
}

void parts_note_listed(const Parts *parts, Visit *visit, Word word)
{
    g_autoptr(GPtrArray) listed = listed_parts(parts, visit, word);
    FOR_EACH (const Part, part, listed)
        visit_note_maker(visit, maker_of(part), word.start);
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

/* rpcgen makes kelp_open_1_svc() of the procedure KELP_OPEN. */
static unsigned weigh_procedure(const Part *part, Word word G_GNUC_UNUSED,
                                const Visit *visit G_GNUC_UNUSED)
{
    return part->of == OF_NAME && part->before == 0 && part->words > 1 ? SHOWS_ALL : 0;
}

void parts_read_schema(const Parts *parts, Visit *visit)
{
    const char *text = visit->source->text;
    bool is_xml = g_str_has_suffix(visit->source->file->inside, ".xml");
    /* Of all the XML in a project, only D-Bus's and Wayland's interfaces turn into code. */
    for (const char *at = text; *at && (!is_xml || (at = strstr(at, "<interface ")));) {
        Word word = c_word_at(at + is_xml);
        at = word.length ? word_end(word) : at + 1;
        if (word.length && word_is_called(word) && !word_looks_commented(word))
            note(parts, visit, word, weigh_procedure);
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

/* Adds the part's words to those of its name that are `covered`. Are all rare ones covered now? */
static bool completes_name(GHashTable *covered, const Part *part)
{
    uint32_t words = GPOINTER_TO_UINT(g_hash_table_lookup(covered, part->inquiry));
    words |= ((1U << part->words) - 1) << part->before;
    g_hash_table_insert(covered, part->inquiry, GUINT_TO_POINTER(words));
    return (part->rare_words & ~words) == 0;
}

void parts_read_derived_names(const Parts *parts, Visit *visit)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) covered = g_hash_table_new(NULL, NULL);
    for (const char *at = visit->source->text; *at;) {
        Word word = c_word_at(at);
        at += MAX(word.length, 1);
        PartRange like = word.length ? parts_like(parts, word) : (PartRange){0};
        if (!like.begin || !g_hash_table_add(seen, (void *)like.begin))
            continue;
        for (const Part *part = like.begin; part != like.end; part++)
            if (part->of == OF_NAME && completes_name(covered, part))
                visit_note_maker(visit, &part->inquiry->maker, word.start);
    }
}
