/* What a rule is for, where a function's name does not tell: by its frames, name and comment. */
#include "subjects.h"

enum {
    COMMENT_REACH = 16,   /* lines above a rule; a comment further up is hardly about it */
    LONGEST_HEADING = 40, /* in bytes; more is a sentence, and no name for its rules */
};

static bool has_word_that_begins(const char *name, const char *text, bool must_end_there)
{
    g_autofree char *key = subject_key(name);
    if (!strcasestr(text, key))
        return false;
    g_autofree char *plain = g_strdup(text);
    g_auto(GStrv) words = g_strsplit(g_strcanon(plain, ALPHANUMERIC, ' '), " ", -1);
    for (char **word = words; *word; word++) {
        g_autofree char *own = subject_key(*word);
        if (g_str_has_prefix(own, key) && !(must_end_there && own[strlen(key)]))
            return true;
    }
    return false;
}

bool subject_is_mentioned(const char *name, const char *text)
{
    return has_word_that_begins(name, text, true);
}

bool subject_is_spelt_out(const char *name, const char *text)
{
    return has_word_that_begins(name, text, false);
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
    size_t length = strspn(comment, ALPHANUMERIC " _./+-");
    return length > 0 && length <= LONGEST_HEADING ? g_strchomp(g_strndup(comment, length)) : NULL;
}

/* ---- The subject of one of its frames ---- */

static const char *rule_title(const Rule *rule)
{
    return rule_dialect(rule)->has_blocks ? rule->name : "";
}

/* A name such as _xstat is the C library's own, where that calls it and is calling no one back. */
static bool is_reserved_for(const Resolution *resolution, const FrameHolder *holders,
                            const Object *caller)
{
    const char *name = rule_frame(resolution->rule, 0)->pattern;
    return *name == '_' && g_ascii_islower(name[strspn(name, "_")]) && is_glibc(caller) &&
           !resolution->frames[1].is_known && !holders[1].calls_back;
}

/* The library that is here and has that frame; its subject has no object if there is none. */
static RuleSubject library_of_frame(const Resolution *resolution, const FrameHolder *holders,
                                    unsigned index, const Scope *scope)
{
    const Lookup *lookup = resolution->frames[index].lookup;
    /* Many objects have a frame such as fun:*, so it stands for none of them. */
    if (!lookup || (lookup->answer.objects && lookup->answer.objects->len > 1))
        return (RuleSubject){0};
    RuleSubject subject = subject_of(lookup, holders[index].object, scope);
    return subject.form == SUBJECT_LIBRARY ? subject : (RuleSubject){0};
}

/* The library of another frame, if the missing name is likely to be its own; else NULL. */
static const Object *library_nearby(const Resolution *resolution, const FrameHolder *holders,
                                    unsigned index, SubjectForm form, const Scope *scope)
{
    const Object *caller = NULL;
    for (unsigned i = 0; i < resolution->rule->depth; i++) {
        if (i == index || (form != SUBJECT_NAME && i != index + 1))
            continue;
        RuleSubject other = library_of_frame(resolution, holders, i, scope);
        if (!other.object)
            continue;
        if ((index == 0 && i == 1 && is_reserved_for(resolution, holders, other.object)) ||
            (form == SUBJECT_NAME &&
             subject_is_mentioned(other.name, rule_title(resolution->rule))))
            return other.object;
        if (i > index && !caller && !resolution->frames[i].is_known)
            caller = other.object;
    }
    /* A static function has no prefix, and is mostly called from its own library. */
    return form == SUBJECT_NAME && caller && !caller->has_symtab ? caller : NULL;
}

/* The needed library that was not found, if the prefix or the rule's name speaks of it. */
static const char *missing_library_for(const RuleSubject *guess, const Rule *rule,
                                       const Scope *scope)
{
    g_autofree char *prefix = subject_key(guess->name);
    FOR_EACH (const MissingLibrary, library, scope->missing) {
        RuleSubject needed = subject_of_file(library->name);
        g_autofree char *key = subject_key(needed.name);
        if ((guess->form == SUBJECT_PREFIX && g_str_has_suffix(key, prefix)) ||
            subject_is_mentioned(needed.name, rule_title(rule)))
            return library->name;
    }
    return NULL;
}

/* The library that the rule's name begins with, as in "<libxcb leak>", unless that is here. */
static char *library_in_title(const Rule *rule, const Scope *scope)
{
    const char *title = rule_title(rule) + strspn(rule_title(rule), "<\"' ");
    g_autofree char *word = g_strndup(title, strspn(title, ALPHANUMERIC));
    return means_library(word) && !scope_has_library_like(scope, word) ? g_steal_pointer(&word)
                                                                       : NULL;
}

RuleSubject subject_in_rule(const Resolution *resolution, const FrameHolder *holders,
                            unsigned index, const Scope *scope)
{
    const Lookup *lookup = resolution->frames[index].lookup;
    RuleSubject guess = subject_of(lookup, holders[index].object, scope);
    if (guess.form != SUBJECT_PREFIX && guess.form != SUBJECT_NAME)
        return guess;
    g_autofree char *titled = library_in_title(resolution->rule, scope);
    const char *absent = titled ?: missing_library_for(&guess, resolution->rule, scope);
    const Object *nearby = library_nearby(resolution, holders, index, guess.form, scope);
    if (nearby && (!absent || is_glibc(nearby)))
        return subject_of(lookup, nearby, scope);
    return absent ? subject_of_file(absent) : guess;
}
