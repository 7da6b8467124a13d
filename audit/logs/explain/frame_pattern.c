#include "frame_pattern.h"

#include "audit/names.h"
#include "audit/words.h"
#include "explain.h"

#include <string.h>

enum {
    LONGEST_LITERAL = 2000 /* Valgrind dies of a long line, and the start of a name tells enough */
};

/* A byte that a rule cannot hold as itself becomes a wildcard. */
static void append_literal(GString *out, const char *text, size_t length, PatternSyntax syntax)
{
    bool is_glob = syntax == PATTERN_GLOB;
    for (size_t i = 0; i < MIN(length, LONGEST_LITERAL); i++) {
        bool is_plain = g_ascii_isprint(text[i]) && text[i] != (is_glob ? '*' : '$');
        g_string_append_c(out, is_plain ? text[i] : is_glob ? '?' : '*');
    }
    if (length > LONGEST_LITERAL)
        g_string_append_c(out, '*');
}

char *literal_pattern(const char *before, const char *text, const char *after)
{
    GString *pattern = g_string_new(before);
    append_literal(pattern, text, strlen(text), PATTERN_SUBSTRING);
    return g_string_free(g_string_append(pattern, after), false);
}

bool frame_has_lasting_name(const LogFrame *frame)
{
    /* Valgrind does not start without the loader's symbols, so those are always there. */
    bool is_loader =
        frame->is_valgrind && library_is(log_frame_library(frame) ?: "", SYSTEM_LOADER);
    const FrameDetail *detail = frame->detail;
    return log_frame_name(frame) && (is_loader || !detail->needs_debug_file) &&
           !(detail->has_own_namesake && frame->origin == ORIGIN_LIBRARY) &&
           strcmp(log_frame_name(frame), UNKNOWN_INLINED) != 0;
}

char *library_pattern(const LogFrame *frame, PatternSyntax syntax)
{
    const char *library = log_frame_library(frame);
    /* Valgrind sees the file that the soname's link leads to. */
    if (syntax == PATTERN_GLOB && !frame->module && frame->object)
        library = path_base(frame->object->real_path);
    g_autofree char *stem = library && strstr(library, ".so") ? library_stem(library) : NULL;
    if (!stem)
        return NULL;
    if (library_is(stem, VALGRIND_PRELOAD))
        stem[strcspn(stem, "-")] = '\0';
    GString *pattern = g_string_new(syntax == PATTERN_GLOB ? "*/" : "/");
    append_literal(pattern, stem, strlen(stem), syntax);
    g_string_append(pattern, library[strlen(stem)] == '-' ? "-*.so" : ".so");
    return g_string_free(g_string_append(pattern, syntax == PATTERN_GLOB ? "*" : ""), false);
}

void append_object_line(GString *lines, const LogFrame *frame)
{
    g_autofree char *library = library_pattern(frame, PATTERN_GLOB);
    const char *program = library ? NULL : log_frame_library(frame);
    g_string_append_printf(lines, "obj:%s", library ?: "*");
    if (program)
        append_literal(g_string_append_c(lines, '/'), program, strlen(program), PATTERN_GLOB);
    g_string_append_c(lines, '\n');
}

static void append_function_line(GString *lines, const char *before, const char *name,
                                 size_t length, const char *after)
{
    g_string_append_printf(lines, "fun:%s", before);
    append_literal(lines, name, length, PATTERN_GLOB);
    g_string_append_printf(lines, "%s\n", after);
}

/* In Rust's v0 mangling, a crate's hash changes with each compiler, and back references with it. */
static void append_rust_line(GString *lines, const char *symbol)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_literal(text, symbol, symbol_base_length(symbol), PATTERN_GLOB);
    g_auto(GStrv) pieces =
        g_regex_split_simple("Cs[0-9A-Za-z]+_|B[0-9A-Za-z]{0,2}_", text->str, 0, 0);
    g_autofree char *joined = g_strjoinv("*", pieces);
    g_string_append_printf(lines, "fun:%s%s\n", joined, g_str_has_suffix(joined, "*") ? "" : "*");
}

bool append_valgrind_line(GString *lines, const LogFrame *frame)
{
    const char *symbol = frame->symbol;
    /* Its object would fit all else that is inlined in the project's code. */
    if (frame->origin == ORIGIN_OWN && g_strcmp0(frame->function, UNKNOWN_INLINED) == 0)
        return false;
    if (!frame_has_lasting_name(frame)) {
        append_object_line(lines, frame);
        return true;
    }
    if (!symbol)
        return false;
    if (g_str_has_prefix(symbol, "_R")) {
        append_rust_line(lines, symbol);
        return true;
    }
    const char *hash = name_rust_hash(symbol);
    size_t length = hash ? (size_t)(hash - symbol) : symbol_base_length(symbol);
    /* A version shows only where there is a debug file. A mangled name cannot go on by chance. */
    bool is_closed =
        symbol[length] == '.' && !name_is_mangled(symbol) && !frame->detail->is_sole_prefix;
    append_function_line(lines, "", symbol, length, is_closed ? ".*" : symbol[length] ? "*" : "");
    return true;
}

static bool is_cxx(const LogFrame *frame)
{
    if (frame->is_inlined)
        return !frame->source || !g_str_has_suffix(frame->source, ".c");
    return frame->symbol && name_is_mangled(frame->symbol);
}

bool append_valgrind_site(GString *lines, const LogFrame *frame)
{
    const FrameDetail *detail = frame->detail;
    /* The object of a caller in the project tells it from no other. */
    if (frame->origin == ORIGIN_OWN && !frame_has_lasting_name(frame))
        return false;
    if (!frame->symbol || !frame_has_lasting_name(frame))
        return append_valgrind_line(lines, frame);
    g_auto(ParsedName) name = name_parse(frame->symbol);
    /* Inlined, a C++ function goes by its bare word. What a library exports is seldom inlined. */
    bool may_be_inlined = detail->is_local || frame->origin == ORIGIN_OWN;
    if (!*name.word)
        return append_valgrind_line(lines, frame);
    if (is_cxx(frame) && may_be_inlined && detail->is_sole_word)
        append_function_line(lines, "*", name.word, strlen(name.word), "*");
    else if (!is_cxx(frame) && detail->is_local && detail->is_sole_prefix)
        append_function_line(lines, "", name.word, strlen(name.word), "*");
    else
        return append_valgrind_line(lines, frame);
    return true;
}

/* They spare the function's overloads. NULL if symbolizers may differ on them. The caller frees. */
static char *parameters_pattern(const ParsedName *name)
{
    g_autofree char *text = g_strndup(name->parameters.start, name->parameters.length);
    size_t plain = strcspn(text + 1, "<({)") + 1;
    bool is_whole = text[plain] == ')';
    text[plain + is_whole] = '\0';
    /* A pointer's star would be a wildcard, which is harmless before a comma or the bracket. */
    return *text == '(' ? literal_pattern("", text, "") : NULL;
}

/*
 * Another instance of one of the project's templates is another fault. So the qualified name gets
 * back those arguments that all symbolizers spell alike: numbers, and names without arguments.
 */
static void name_instance(ParsedName *name)
{
    g_autoptr(GString) text = g_string_new(name->qualified);
    size_t done = 0;
    for (unsigned i = 0; i < name->count && strstr(text->str + done, "<*"); i++) {
        Word arguments = name->parts[i].arguments;
        if (arguments.length == 0)
            continue;
        size_t at = (size_t)(strstr(text->str + done, "<*") - text->str);
        g_autofree char *spelt = g_strndup(arguments.start, arguments.length);
        if (text_matches("^<[\\w:, ]+>$", spelt) && !strstr(spelt, "std::"))
            g_string_insert(g_string_erase(text, (gssize)at, 2), (gssize)at, spelt);
        done = at + 1;
    }
    if (text->len < sizeof name->qualified)
        g_strlcpy(name->qualified, text->str, sizeof name->qualified);
}

char *function_pattern(const LogFrame *frame)
{
    const char *shown = log_frame_name(frame) ?: "";
    const FrameDetail *detail = frame->detail;
    g_auto(ParsedName) name = name_parse(shown);
    if (frame->origin == ORIGIN_OWN && name.parameters.length > 0)
        name_instance(&name);
    /* A return type and an anonymous namespace are left out. */
    bool is_open_at_start =
        name.prefix.length > 0 || (name.count > 0 && name.parts[0].kind == PART_ANONYMOUS);
    if (name.is_operator)
        return literal_pattern(is_open_at_start ? "" : "^", name.qualified, "(");
    if (!*name.word)
        return NULL;
    /* gcc's runtimes show a static C++ function by its bare word, and LLVM's in full. */
    bool is_static_cxx = frame->symbol && name_is_mangled(frame->symbol) && detail->is_local;
    if (is_static_cxx && detail->is_sole_word)
        return literal_pattern("", name.word, "");
    if (name.parameters.length > 0) {
        g_autofree char *parameters = detail->is_sole_word ? NULL : parameters_pattern(&name);
        return literal_pattern(is_open_at_start ? "" : "^", name.qualified, parameters ?: "(");
    }
    const char *rest = shown + symbol_base_length(shown);
    if (name.hash.length > 0)
        return literal_pattern("^", name.qualified, "::");
    bool is_open = g_str_has_suffix(name.qualified, "*") ||
                   ((*rest || name_clone_suffix(frame->symbol ?: "")) && detail->is_sole_prefix);
    const char ending[] = {is_open ? '\0' : *rest ?: '$', '\0'};
    return literal_pattern("^", name.qualified, ending);
}
