/* Puts the rest of the program's questions to the dialects. */
#include "dialect.h"

#include <string.h>

const Dialect *tool_dialect(Tool tool)
{
#define LIST_DIALECT(constant, name) &name##_dialect,
    static const Dialect *const dialects[] = {&untold_dialect, FOR_EACH_DIALECT(LIST_DIALECT)};
    return dialects[tool];
}

const char *tool_id(Tool tool)
{
    return tool_dialect(tool)->id;
}

const char *tool_title(Tool tool)
{
    return tool_dialect(tool)->title;
}

Tool tool_from_hook(const char *function)
{
    for (unsigned tool = 0; tool < TOOL_COUNT; tool++)
        if (g_strcmp0(function, tool_dialect((Tool)tool)->hook) == 0)
            return (Tool)tool;
    return TOOL_NONE;
}

const RuleType *dialect_find_type(const Dialect *dialect, const char *name)
{
    for (const RuleType *type = dialect->types; type && type->names; type++)
        if (words_hold(type->names, name))
            return type;
    return NULL;
}

bool dialect_suits_name(const Dialect *dialect, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    g_auto(GStrv) words = g_strsplit(dialect->file_words, " ", -1);
    for (char **word = words; *word; word++)
        if (strcasestr(name, *word))
            return true;
    return false;
}

bool tool_has_type(Tool tool, const char *name)
{
    return dialect_find_type(tool_dialect(tool), name) != NULL;
}

Tool tool_of_type(const char *name)
{
    for (unsigned tool = 0; tool < TOOL_COUNT; tool++)
        if (tool_has_type((Tool)tool, name))
            return (Tool)tool;
    return TOOL_NONE;
}

static const RuleType *type_of(const Rule *rule)
{
    static const RuleType ordinary;
    return dialect_find_type(rule_dialect(rule), rule->type) ?: &ordinary;
}

unsigned frame_sees(const Rule *rule, const Frame *frame)
{
    const Dialect *dialect = rule_dialect(rule);
    return dialect->types ? type_of(rule)->sees : dialect->grammar->sees(rule, frame);
}

bool rule_kind_covers(const Rule *wide, const Rule *narrow)
{
    for (unsigned i = 0; i < wide->depth; i++)
        if (rule_frame(wide, i)->is_widened)
            return false;
    const RuleType *type = type_of(wide);
    return (strcmp(wide->type, narrow->type) == 0 || g_strcmp0(type->covers, narrow->type) == 0) &&
           !type->allows_one_module && !(narrow->valgrind_tools & ~wide->valgrind_tools) &&
           !(narrow->leak_kinds & ~wide->leak_kinds) && g_strcmp0(wide->extra, narrow->extra) == 0;
}

bool rule_has_newer_type(const Rule *rule)
{
    return type_of(rule)->is_newer;
}

bool rule_allows_one_module(const Rule *rule)
{
    return type_of(rule)->allows_one_module;
}

bool rule_is_listed_when_used(const Rule *rule)
{
    return !type_of(rule)->is_unlisted;
}

const char *rule_logged_name(const Rule *rule)
{
    return type_of(rule)->is_logged_by_pattern ? rule_frame(rule, 0)->pattern : rule->name;
}

bool comment_is_switched_off_rule(const RuleFile *file, const char *comment)
{
    const Dialect *dialect = tool_dialect(file->reading.tool);
    if (dialect->grammar->is_switched_off)
        return dialect->grammar->is_switched_off(comment);
    /* "leak: only at exit" is prose. */
    g_autofree char *type = g_strndup(comment, strcspn(comment, ":"));
    return strchr(comment, ':') && !strstr(comment, ": ") && dialect_find_type(dialect, type);
}

const char *sees_description(unsigned sees)
{
    static const struct {
        unsigned sees;
        const char *description;
    } descriptions[] = {
        {SEES_FRAME_NAMES | SEES_GLOBAL, "function, variable, source file or library"},
        {SEES_FRAME_NAMES, "function, source file or library"},
        {SEES_FUNCTION, "function"},
        {SEES_FUN, "function"},
        {SEES_MODULE, "library or program"},
        {SEES_OBJ, "object"},
        {SEES_SRC, "source file"},
        {SEES_INTERCEPTOR, "intercepted function"},
        {SEES_ODR_NAME, "global variable"},
        {SEES_TYPE_NAME, "mangled type name"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(descriptions); i++)
        if ((sees & descriptions[i].sees) == descriptions[i].sees)
            return descriptions[i].description;
    return "name";
}
