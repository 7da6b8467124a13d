#include "tokens.h"

static Token read_token(const char *at)
{
    const char *end = c_skip_comment(at);
    if (end > at)
        return (Token){TOKEN_COMMENT, {at, (size_t)(end - at)}};
    Word word = c_word_at(at);
    if (*word_end(word) == '"' && (!word.length || word_is_among(word, "u8 R u8R")))
        return (Token){TOKEN_STRING, {at, (size_t)(c_skip_string(word_end(word)) - at)}};
    if (word.length)
        return (Token){TOKEN_WORD, word};
    return (Token){TOKEN_PUNCTUATION, {at, (size_t)(c_step(at) - at)}};
}

/* A comment that begins in a directive carries it on to the line on which it ends. */
static const char *directive_end(const char *at)
{
    const char *end = c_line_end(at);
    while ((at = c_skip_blanks(at)) < end)
        if ((at = word_end(read_token(at).text)) > end)
            end = c_line_end(at);
    return end;
}

static unsigned follow_directive(const char *at, unsigned branch, GArray *conditions,
                                 GArray *branches)
{
    DirectiveKind kind = conditions_follow(conditions, at);
    if (kind == DIRECTIVE_ELSE || kind == DIRECTIVE_ENDIF)
        branch = g_array_index(branches, IfBranch, branch).parent;
    if (kind != DIRECTIVE_IF && kind != DIRECTIVE_ELSE)
        return branch;
    IfBranch opened = {branch, conditions_innermost(conditions)};
    g_array_append_val(branches, opened);
    return branches->len - 1;
}

GArray *tokens_read(const char *text, GArray *branches)
{
    GArray *tokens = g_array_new(true, true, sizeof(Token));
    g_autoptr(GArray) conditions = ARRAY_OF(Condition, NULL);
    g_array_append_val(branches, (IfBranch){0});
    unsigned branch = 0;
    for (const char *at = text; *(at = c_skip_blanks(at));) {
        Token token = read_token(at);
        if (*at == '#' && c_begins_line(at)) {
            token = (Token){TOKEN_DIRECTIVE, {at, (size_t)(directive_end(at) - at)}};
            branch = follow_directive(at, branch, conditions, branches);
        }
        token.branch = branch;
        g_array_append_val(tokens, token);
        at = word_end(token.text);
    }
    return tokens;
}

Word directive_macro(const Token *directive)
{
    Word keyword = c_word_at(c_skip_blanks(directive->text.start + 1));
    Word name = c_word_at(c_skip_blanks(word_end(keyword)));
    return word_is(keyword, "define") && *word_end(name) != '(' &&
                   word_end(name) <= word_end(directive->text)
               ? name
               : (Word){0};
}

GArray *tokens_read_macro(const Token *directive)
{
    GArray *tokens = g_array_new(true, true, sizeof(Token));
    for (const char *at = word_end(directive_macro(directive));
         (at = c_skip_blanks(at)) < word_end(directive->text);) {
        Token token = read_token(at);
        token.branch = directive->branch;
        g_array_append_val(tokens, token);
        at = word_end(token.text);
    }
    return tokens;
}

const Token *token_next(const Token *token)
{
    token += token->kind != TOKEN_END;
    while (token->kind >= TOKEN_COMMENT)
        token++;
    return token;
}

bool branch_holds(const GArray *branches, unsigned outer, unsigned inner)
{
    while (inner > outer)
        inner = g_array_index(branches, IfBranch, inner).parent;
    return inner == outer;
}
