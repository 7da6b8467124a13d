/* The change of words between two names, which several renamed functions may share. */
#include "audit/names.h"

#include "audit/words.h"
#include "scan.h"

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
