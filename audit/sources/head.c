#include "head.h"

#include "context.h"

/* Words before a parenthesis that name no function. */
static const char specifiers[] =
    "__attribute__ __attribute __declspec alignas _Alignas decltype noexcept throw requires typeof "
    "__typeof__ sizeof explicit asm __asm__ __launch_bounds__ _Pragma __pragma pub void int if "
    "while for switch catch";

typedef struct {
    Head head;
    Word previous;       /* the last word, if nothing but space or "<...>" has followed it */
    char last;           /* the last byte of the last token */
    Word function, type; /* the best names so far for either */
    Usage type_usage;
    bool has_type_keyword, is_type_named, is_enum, is_assignment, has_initializers, is_linkage;
} HeadParser;

/* Steps over one token, comment or directive. */
static const char *step(const char *at)
{
    return *at == '#' && c_begins_line(at) && at[1] != '[' ? c_line_end(at) : c_step(at);
}

static const char *skip_group(const char *at, const char *end, char close)
{
    char open = *at;
    for (int depth = 0; at < end; at = step(at))
        if ((depth += (*at == open) - (*at == close && at[-1] != '-')) == 0)
            return at + 1;
    return end;
}

static void read_word(HeadParser *reader, Word word, Language language)
{
    bool is_rust = language == LANGUAGE_RUST;
    if (is_rust && word_is(reader->previous, "fn") && !reader->function.length) {
        reader->function = word;
    } else if (word_is_among(word, is_rust ? "mod impl trait" : "namespace class struct union") ||
               (is_rust && reader->has_type_keyword && word_is(word, "for"))) {
        reader->has_type_keyword = true;
        reader->is_type_named = false;
        reader->type = (Word){0};
        reader->type_usage = word_is_among(word, "namespace mod")  ? USAGE_NAMESPACE
                             : word_is_among(word, "struct union") ? USAGE_STRUCT
                                                                   : USAGE_CLASS;
        /* What came before was a macro that needs no semicolon. */
        if (!is_rust && !reader->has_initializers)
            reader->function = (Word){0};
    } else if (word_is(word, "static")) {
        reader->head.is_static = true;
    } else if (word_is(word, "enum")) {
        reader->is_enum = true;
    } else if (word_is(word, "operator")) {
        reader->function = word;
        reader->has_initializers = true; /* as good as: nothing after it is the name */
    } else if (word_is(word, "where")) {
        reader->is_type_named |= is_rust;
    } else if (reader->has_type_keyword && !reader->is_type_named && !word_is(word, "final") &&
               !(reader->type.length && c_word_is_capitals(word) &&
                 !c_word_is_capitals(reader->type) && reader->last != ':')) {
        reader->type = word;
    }
}

/* Of several words with parentheses, the others are macros and attributes. */
static void read_parenthesis(HeadParser *reader, const char *at)
{
    Word name = reader->previous;
    /* The name may be in parentheses itself: (name)(...), or (*name(...))(...). */
    Word inner = c_word_at(at + 1 + strspn(at + 1, "* "));
    if ((!name.length || word_is_among(name, specifiers)) && !reader->function.length &&
        inner.length &&
        (word_is_called(inner) || strncmp(word_end(inner), ")(", 2) == 0 ||
         strncmp(word_end(inner), ") (", 3) == 0))
        name = inner;
    if (!name.length || word_is_among(name, specifiers) || reader->has_initializers)
        return;
    bool is_attribute = c_word_is_capitals(name) || g_str_has_prefix(name.start, "__");
    if (reader->has_type_keyword && is_attribute && name.start == reader->type.start &&
        word_is_among(word_previous(name), "class struct union")) {
        reader->type = (Word){0};
        return;
    }
    Word before = word_previous(name);
    bool trails = !before.length ? !c_begins_line(name.start) || name.start[-1] != '\n'
                                 : word_is_among(before, "const override noexcept final");
    trails &= name.start[-1] != '*' && name.start[-1] != ':';
    if (!reader->function.length || !is_attribute || c_word_is_capitals(reader->function) ||
        !trails)
        reader->function = name;
}

static const char *read_punctuation(HeadParser *reader, const char *at, const char *end,
                                    Language language)
{
    if (*at == '<' && reader->previous.length && !word_is(reader->previous, "operator"))
        return skip_group(at, end, '>');
    if (*at == '(' && language != LANGUAGE_RUST)
        read_parenthesis(reader, at);
    if (*at == '#' && g_str_has_prefix(at, "#[cfg("))
        reader->head.attribute = at;
    bool is_colon = *at == ':' && at[1] != ':' && at[-1] != ':';
    if (is_colon && word_is_among(reader->previous, "public private protected signals slots"))
        *reader = (HeadParser){0};
    else if (is_colon && reader->function.length)
        reader->has_initializers = true;
    else if (is_colon)
        reader->is_type_named = true;
    reader->is_assignment |= *at == '=' && !reader->has_initializers;
    reader->is_linkage = *at == '"' && word_is(reader->previous, "extern");
    reader->previous = (Word){0};
    return *at == '('   ? skip_group(at, end, ')')
           : *at == '[' ? skip_group(at, end, ']')
           : *at == '{' ? skip_group(at, end, '}')
                        : step(at);
}

Head head_read(const char *start, const char *end, Language language)
{
    HeadParser reader = {0};
    for (const char *at = start; (at = c_skip_space(at)) < end;) {
        Word word = c_word_at(at);
        if (*at == '#' && step(at) > at + 1) {
            at = step(at);
            continue;
        }
        if (word.length) {
            read_word(&reader, word, language);
            reader.previous = word;
        }
        at = word.length ? word_end(word) : read_punctuation(&reader, at, end, language);
        reader.last = at[-1];
    }

    Head head = reader.head;
    if (reader.is_assignment)
        return head;
    if (reader.function.length) {
        head.goes_on = reader.has_initializers && reader.previous.length &&
                       language != LANGUAGE_RUST && !word_is(reader.function, "operator");
        head.opens = head.goes_on ? OPENS_BLOCK : OPENS_NAMED;
        head.usage = USAGE_FUNCTION;
        head.name = reader.function;
    } else if (reader.has_type_keyword && !reader.is_enum) {
        head.opens = reader.type.length ? OPENS_NAMED : OPENS_NOTHING;
        head.usage = reader.type_usage;
        head.name = reader.type;
    } else if (reader.is_linkage) {
        head.opens = OPENS_NOTHING;
    }
    return head;
}
