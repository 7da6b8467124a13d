/* How near two names are, and the change of words that several renamed functions may share. */
#include "audit/names.h"

#include "audit/words.h"
#include "scan.h"

unsigned name_likeness(const char *a, const char *b)
{
    size_t a_length = strlen(a), b_length = strlen(b), shorter = MIN(a_length, b_length);
    size_t head = 0, tail = 0;
    while (head < shorter && g_ascii_tolower(a[head]) == g_ascii_tolower(b[head]))
        head++;
    for (size_t back = 1; head + back <= shorter && a[a_length - back] == b[b_length - back];
         back++) {
        bool starts_word = strchr("_:", a[a_length - back]) || g_ascii_isupper(a[a_length - back]);
        tail = starts_word ? back : tail;
    }
    return shorter ? (unsigned)(100 * (head + tail) / MAX(a_length, b_length)) : 0;
}

/* A cheap test that spares names_are_alike(): but for a few last letters, `old` begins `new`. */
static bool begins_alike(const char *old, const char *new)
{
    for (size_t i = 0, n = 0;; i++, n++) {
        while (old[i] == '_')
            i++;
        while (new[n] == '_')
            n++;
        if (!old[i] || (old[i] | ' ') != (new[n] | ' '))
            return strlen(old + i) <= strlen("es");
    }
}

static bool goes_on_from(const char *name, const char *start)
{
    return *name == *start && g_str_has_prefix(name, start) && name[strlen(start)] == '_';
}

Nearness name_nearness(FamilyName old, FamilyName new)
{
    unsigned likeness = name_likeness(old.tail, new.tail);
    bool is_alike =
        *old.tail && begins_alike(old.tail, new.tail) && names_are_alike(old.stem, new.stem);
    /* However short what they share, a name that has only lost or gained words is worth a look. */
    if (goes_on_from(old.tail, new.tail) || goes_on_from(new.tail, old.tail))
        likeness = MAX(likeness, LEAST_NAME_LIKENESS);
    bool is_near = (is_alike || likeness >= LEAST_NAME_LIKENESS) && strcmp(old.stem, new.stem) != 0;
    return (Nearness){is_near, is_alike, likeness};
}

bool families_are_alike(const char *a, const char *b)
{
    size_t same = 0;
    for (size_t i = 0; a[i] && b[i]; i++)
        same += a[i] == b[i];
    return same * 2 >= MAX(strlen(a), strlen(b));
}

/* Words that say what is done. Each row does one thing, and a name with another row's another. */
static const char *const operations[] = {
    "init initialize initialise setup create new open start begin alloc allocate make construct",
    "fini finalize finalise deinit cleanup destroy free close stop end delete release shutdown",
    "get read load recv receive fetch pop unpack decode",
    "set write save store send put push pack encode",
    "add insert append register attach enable lock ref connect",
    "remove erase unregister detach disable unlock unref disconnect",
    "worker thread handler callback cb",
};

/* The row of `operations`, from 1; 0 for none. */
static unsigned operation_of(const char *word)
{
    for (unsigned i = 0; i < G_N_ELEMENTS(operations); i++)
        if (words_hold(operations[i], word))
            return i + 1;
    return 0;
}

static unsigned first_operation(char *const *words)
{
    while (*words && !operation_of(*words))
        words++;
    return *words ? operation_of(*words) : 0;
}

char *name_change(const char *old, const char *new)
{
    g_auto(GStrv) olds = name_words(old), news = name_words(new);
    unsigned head = count_shared(olds, news), kept = head;
    for (unsigned old_end = g_strv_length(olds), new_end = g_strv_length(news);
         old_end > head && new_end > head && strcmp(olds[old_end - 1], news[new_end - 1]) == 0;
         kept++) {
        g_clear_pointer(&olds[--old_end], g_free);
        g_clear_pointer(&news[--new_end], g_free);
    }
    if (kept < 2 || first_operation(olds + head) != first_operation(news + head))
        return NULL;
    g_autofree char *from = g_strjoinv("_", olds + head), *to = g_strjoinv("_", news + head);
    return g_strconcat(from, ">", to, NULL);
}

char *name_in_words(const char *stem)
{
    g_auto(GStrv) words = name_words(stem);
    g_autofree char *joined = g_strjoinv("_", words);
    return g_strconcat("_", joined, "_", NULL);
}

bool change_parts_two_of(const char *change, GHashTable *names)
{
    g_auto(GStrv) sides = g_strsplit(change, ">", 2);
    const char *sought = *sides[0] ? sides[0] : sides[1], *other = *sides[0] ? sides[1] : "";
    g_autofree char *words = g_strconcat("_", sought, "_", NULL);
    FOR_EACH_KEY (const char, name, names) {
        const char *at = strstr(name, words);
        g_autofree char *changed =
            at ? g_strdup_printf("%.*s%s%s%s", (int)(at - name), name, *other ? "_" : "", other,
                                 at + strlen(words) - 1)
               : NULL;
        if (changed && g_hash_table_contains(names, changed))
            return true;
    }
    return false;
}
