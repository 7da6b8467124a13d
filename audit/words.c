#include "audit/words.h"
#include "audit/c_text.h"

#include <pthread.h>
#include <string.h>

bool words_hold(const char *words, const char *word)
{
    return word_is_among(word_of(word), words) && !strchr(word, ' ');
}

char *text_after(const char *text, const char *mark)
{
    char *found = strstr(text, mark);
    return found ? found + strlen(mark) : NULL;
}

const GRegex *regex_of(const char *regex)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static GHashTable *all;
    pthread_mutex_lock(&lock);
    all = all ?: g_hash_table_new(NULL, NULL);
    GRegex *compiled = g_hash_table_lookup(all, regex);
    if (!compiled)
        g_hash_table_insert(all, (char *)regex,
                            compiled = g_regex_new(regex, G_REGEX_RAW, 0, NULL));
    pthread_mutex_unlock(&lock);
    return compiled;
}

bool text_matches(const char *regex, const char *text)
{
    return g_regex_match(regex_of(regex), text, 0, NULL);
}

unsigned line_at(LineCounter *counter, const char *at)
{
    const char *from = MIN(at, counter->counted), *to = MAX(at, counter->counted);
    unsigned lines = 0;
    for (; (from = memchr(from, '\n', (size_t)(to - from))); from++)
        lines++;
    counter->line = at < counter->counted ? counter->line - lines : counter->line + lines;
    counter->counted = at;
    return counter->line;
}

int compare_strings(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *words_listed(const GPtrArray *words, unsigned most, unsigned total)
{
    GString *list = g_string_new(NULL);
    unsigned shown = MIN(words->len, most);
    for (unsigned i = 0; i < shown; i++) {
        g_string_append(list, i == 0 ? "" : i + 1 == total ? " and " : ", ");
        g_string_append(list, words->pdata[i]);
    }
    if (total > shown)
        g_string_append_printf(list, " and %u more", total - shown);
    return g_string_free(list, false);
}

char *shortened(const char *text, size_t most)
{
    if (strnlen(text, most + 1) <= most)
        return g_strdup(text);
    const char *cut = g_utf8_find_prev_char(text, text + most + 1) ?: text + most;
    return g_strdup_printf("%.*s...", (int)(cut - text), text);
}

char *valid_text(const char *text)
{
    GString *spelt = g_string_new(NULL);
    for (const char *end = NULL; !g_utf8_validate(text, -1, &end); text = end + 1) {
        g_string_append_len(spelt, text, end - text);
        g_string_append_printf(spelt, "\\x%02x", (unsigned char)*end);
    }
    return g_string_free(g_string_append(spelt, text), false);
}
