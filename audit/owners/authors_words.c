/* What a rule's author has said that it is for, in its name or in a comment. */
#include "audit/owners.h"

#include <string.h>

enum {
    COMMENT_REACH = 16,   /* lines above a rule; a comment further up is hardly about it */
    LONGEST_HEADING = 40, /* in bytes; more is a sentence, and no name for its rules */
};

bool subject_is_mentioned(const char *name, const char *text)
{
    g_autofree char *key = subject_key(name), *plain = g_strdup(text);
    g_auto(GStrv) words =
        g_strsplit(g_strcanon(plain, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, ' '), " ", -1);
    for (char **word = words; *word; word++) {
        g_autofree char *own = subject_key(*word);
        if (strcmp(own, key) == 0)
            return true;
    }
    return false;
}

char *rule_comment(const Rule *rule)
{
    char *comment = NULL;
    Span line = rule->span;
    for (unsigned i = 0; i < COMMENT_REACH && line.start > 0; i++) {
        line = rule_file_line(rule->file, (Span){line.start - 1});
        g_autofree char *text = g_strstrip(rule_file_slice(rule->file, line));
        const char *words = text + strspn(text, "#=-* \t");
        if (*text != '#' && (comment || !*text || rule_dialect(rule)->has_blocks))
            break;
        if (*text != '#' || !*words || g_str_has_prefix(words, "suppaudit:") ||
            comment_is_switched_off_rule(rule->file, text + 1))
            continue;
        g_free(comment);
        comment = g_strdup(words);
    }
    return comment;
}

char *subject_of_comment(const Rule *rule)
{
    g_autofree char *comment = rule_dialect(rule)->has_blocks ? NULL : rule_comment(rule);
    if (!comment)
        return NULL;
    /* A link names nothing, and a comment on suppressions as such heads unrelated ones. */
    g_autofree char *lower = g_ascii_strdown(comment, -1);
    if (strstr(lower, "://") || strstr(lower, "suppress"))
        return NULL;
    size_t length = strspn(comment, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS " _./+-");
    return length > 0 && length <= LONGEST_HEADING ? g_strchomp(g_strndup(comment, length)) : NULL;
}
