#include "early_phases.h"

#include "audit/c_text.h"

static const char to_sixth_column[] = "\n     ";

/* The end of a mark at `at` that joins two lines: a backslash, or Fortran's pair of ampersands. */
static char *skip_joint(char *at)
{
    char *end = at + 1 + strspn(at + 1, " \t\r");
    if (*end++ != '\n')
        return NULL;
    if (*at == '\\')
        return end;
    end += strspn(end, " \t");
    return *end == '&' ? end + 1 : NULL;
}

static void join_lines(char *text, size_t length, char mark)
{
    for (char *at = text; (at = memchr(at, mark, length - (size_t)(at - text))); at++) {
        if (!g_ascii_isspace(at[1]) || !c_is_word_byte(at[-1]))
            continue;
        char *end = skip_joint(at), *rest = end;
        /* The rest of the word moves up, and its joints come after it. */
        unsigned joints = 0;
        for (; rest && c_is_word_byte(*rest); joints++) {
            while (c_is_word_byte(*rest))
                *at++ = *rest++;
            end = rest;
            rest = *rest == mark ? skip_joint(rest) : NULL;
        }
        if (joints == 0)
            continue;
        memset(at, ' ', (size_t)(end - at));
        for (; joints > 0; joints--, at += 2)
            at[0] = mark, at[1] = '\n';
        at--;
    }
}

/* A digit in the sixth column would pass for the start of the word after it. */
static void spell_continuations(char *text)
{
    for (char *at = text; (at = strstr(at, to_sixth_column)); at++) {
        char *mark = at + strlen(to_sixth_column);
        if (g_ascii_isdigit(*mark) && (g_ascii_isalpha(mark[1]) || mark[1] == '_'))
            *mark = '&';
    }
}

bool fortran_join_fixed_form(char *text)
{
    bool has_joined = false;
    for (char *at = text; (at = strstr(at, to_sixth_column)); at++) {
        char *mark = at + strlen(to_sixth_column), *cut = at - (at[-1] == '\r');
        if (!g_ascii_isgraph(*mark) || g_ascii_isalpha(*mark) || strchr("0!", *mark) ||
            !c_is_word_byte(cut[-1]) || !c_is_word_byte(mark[1]))
            continue;
        /* The rest of the word moves up, and the start of its line comes after it. */
        size_t joint = (size_t)(mark + 1 - cut), rest = c_word_at(mark + 1).length;
        memmove(cut, mark + 1, rest);
        at = memset(cut + rest, ' ', joint);
        *at = '\n';
        has_joined = true;
    }
    return has_joined;
}

static void spell_pastes(char *text)
{
    static const char empty_comment[] = "/**/";
    for (char *at = text; (at = strstr(at, empty_comment)); at++)
        if (c_is_word_byte(at[-1]) && c_is_word_byte(at[strlen(empty_comment)]))
            at[0] = at[3] = ' ', at[1] = at[2] = '#';
}

static void fortran_fold_case(char *text)
{
    /* Quotes hold the names given to bind(C), and directives those of macros. */
    for (char *at = text, until = '\0'; *at; at++) {
        if (*at == '\n' || *at == until)
            until = '\0';
        else if (!until && (*at == '"' || *at == '\'' || *at == '#'))
            until = *at == '#' ? '\n' : *at;
        else if (!until)
            *at = g_ascii_tolower(*at);
    }
}

void source_apply_early_phases(const SourceText *source)
{
    Language language = source->file->kind.language;
    join_lines(source->text, source->length, '\\');
    if (language == LANGUAGE_FORTRAN || language == LANGUAGE_ASSEMBLY)
        spell_pastes(source->text);
    if (language == LANGUAGE_FORTRAN) {
        join_lines(source->text, source->length, '&');
        spell_continuations(source->text);
        fortran_fold_case(source->text);
    }
}
