/*
 * Facts made by hand, so that the judge is tested with nothing compiled. A Sketch starts as one
 * rule whose every frame matches a function of libpool.so, which has symbols and DWARF.
 */
#pragma once

#include "unit.h"

#include "audit/checks.h"
#include "audit/judge.h"

enum {
    SKETCH_OBJECTS = 3,
    SKETCH_FRAMES = 16
};

typedef struct Sketch {
    RuleFile *file;
    Scope scope;
    Object objects[SKETCH_OBJECTS]; /* libpool.so, libother.so, app */
    ObjectFacts object_facts[SKETCH_OBJECTS];
    Lookup lookups[SKETCH_FRAMES];
    Surroundings surroundings[SKETCH_FRAMES];
    SourceAnswer sources[SKETCH_FRAMES];
    FrameResolution resolved[SKETCH_FRAMES];
    FrameLink links[SKETCH_FRAMES];
    FrameFacts frames[SKETCH_FRAMES];
    Resolution resolution;
    RuleLinks rule_links;
    Facts facts;
    Policy policy;

    Trial trial;
    struct Sketch *repaired; /* of the trial; may be NULL */
    Result *result;
    GPtrArray *arrays, *lists, *texts; /* all that is to be freed with it */
} Sketch;

static inline void sketch_free(Sketch *sketch)
{
    g_clear_pointer(&sketch->result, result_free);
    g_clear_pointer(&sketch->repaired, sketch_free);
    g_ptr_array_unref(sketch->arrays);
    g_ptr_array_unref(sketch->lists);
    g_ptr_array_unref(sketch->texts);
    rule_file_free(sketch->file);
    g_free(sketch);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sketch, sketch_free)

/* These three belong to the sketch. */
static inline GArray *sketch_array(Sketch *sketch, const void *items, unsigned size, unsigned count)
{
    GArray *array = g_array_append_vals(g_array_new(false, true, size), items, count);
    g_ptr_array_add(sketch->arrays, array);
    return array;
}

static inline GPtrArray *sketch_list(Sketch *sketch)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(sketch->lists, list);
    return list;
}

static inline char *sketch_text(Sketch *sketch, const char *text, size_t length)
{
    char *copy = g_strndup(text, length);
    g_ptr_array_add(sketch->texts, copy);
    return copy;
}

static inline void sketch_scope(Sketch *sketch)
{
    static const char *const paths[SKETCH_OBJECTS] = {"/lib/libpool.so", "/lib/libother.so",
                                                      "/bin/app"};
    sketch->scope = (Scope){.objects = sketch_list(sketch),
                            .unopened = sketch_list(sketch),
                            .missing = sketch_array(sketch, NULL, sizeof(MissingLibrary), 0)};
    for (unsigned i = 0; i < SKETCH_OBJECTS; i++) {
        bool is_program = i + 1 == SKETCH_OBJECTS;
        sketch->objects[i] = (Object){.index = i,
                                      .real_path = (char *)paths[i],
                                      .name = (char *)path_base(paths[i]),
                                      .is_requested = true,
                                      .is_bin = is_program,
                                      .is_program = is_program,
                                      .needs = sketch_list(sketch),
                                      .has_symtab = true,
                                      .has_dwarf = true};
        sketch->object_facts[i].is_described = true;
        g_ptr_array_add(sketch->scope.objects, &sketch->objects[i]);
    }
}

static inline Sketch *sketch_new(const char *text)
{
    Sketch *sketch = g_new0(Sketch, 1);
    sketch->arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    sketch->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    sketch->texts = g_ptr_array_new_with_free_func(g_free);
    sketch->file = rule_file_parse("rules", text, strlen(text), (RuleReading){0});
    sketch_scope(sketch);
    const Rule *rule = sketch->file->rules->pdata[0];
    GArray *in_pool = sketch_array(sketch, &(unsigned){0}, sizeof(unsigned), 1);
    for (unsigned i = 0; i < rule->depth; i++) {
        const Frame *frame = rule_frame(rule, i);
        if (frame->kind == FRAME_ELLIPSIS)
            continue;
        Hit hit = {&sketch->objects[0], frame->pattern};
        HitGroup group = {HIT_FUNCTION, FIT_NAME, 1, sketch_array(sketch, &hit, sizeof hit, 1),
                          in_pool};
        sketch->lookups[i] = (Lookup){frame_pattern(frame), frame_sees(rule, frame)};
        sketch->lookups[i].answer =
            (Answer){.count = 1,
                     .shown = SHOWN_ALWAYS,
                     .is_exported = true,
                     .groups = sketch_array(sketch, &group, sizeof group, 1),
                     .objects = in_pool};
        sketch->resolved[i].lookup = &sketch->lookups[i];
        sketch->resolved[i].is_known =
            known_code_find(rule, frame, &(ProjectCode){0}, &sketch->resolved[i].known);
    }
    sketch->resolution = (Resolution){rule, sketch->resolved, rule->frames->len};
    sketch->rule_links = (RuleLinks){&sketch->resolution, sketch->links};
    sketch->facts = (Facts){.rule = rule,
                            .scope = &sketch->scope,
                            .resolution = &sketch->resolution,
                            .links = &sketch->rule_links,
                            .object_facts = sketch->object_facts,
                            .frames = sketch->frames};
    return sketch;
}

/* Makes the frame match nothing, with no provider and nothing near it. */
static inline Surroundings *sketch_missing(Sketch *sketch, unsigned index)
{
    Lookup *lookup = &sketch->lookups[index];
    Surroundings *surroundings = lookup->surroundings = &sketch->surroundings[index];
    lookup->answer = (Answer){0};
    NameShape shape;
    lookup_shape(lookup, &shape);
    surroundings->stem = sketch_text(sketch, shape.stem, shape.length);
    surroundings->family = sketch_text(sketch, shape.stem, name_family_length(&shape));
    surroundings->subfamily = sketch_text(sketch, shape.stem, name_subfamily_length(&shape));
    surroundings->near = sketch_array(sketch, NULL, sizeof(Near), 0);
    sketch->frames[index].source = &sketch->sources[index];
    return surroundings;
}

/* Likewise, but libpool.so has DWARF for its family. */
static inline Provider *sketch_gone(Sketch *sketch, unsigned index)
{
    Provider provider = {&sketch->objects[0], .members = 40, .is_described = true};
    GArray *providers = sketch_missing(sketch, index)->providers =
        sketch_array(sketch, &provider, sizeof provider, 1);
    return &g_array_index(providers, Provider, 0);
}

/* Likewise, and it is the project's, whose whole sources lack it. */
static inline Provider *sketch_own_gone(Sketch *sketch, unsigned index)
{
    sketch->sources[index].presence = SOURCE_NOT_THERE;
    sketch->frames[index].owner.origin = ORIGIN_OWN;
    return sketch_gone(sketch, index);
}

/* Judges it. Every frame of a repair matches, unless `spoil` then changes that; it may be NULL. */
static inline const Result *sketch_judge(Sketch *sketch, void (*spoil)(Sketch *repaired))
{
    g_clear_pointer(&sketch->result, result_free);
    sketch->result = judge_rule(&sketch->facts, &sketch->policy);
    if (!sketch->result->untried)
        return sketch->result;
    sketch->repaired = sketch_new(sketch->result->untried->str);
    sketch->repaired->facts.is_proposed = true;
    if (spoil)
        spoil(sketch->repaired);
    sketch->trial = (Trial){sketch->repaired->file, sketch_list(sketch)};
    g_ptr_array_add(sketch->trial.facts, &sketch->repaired->facts);
    sketch->facts.trial = &sketch->trial;
    return sketch_judge(sketch, NULL);
}

/* "stale remove gone regressed": the verdict, the action and the checks. It is the sketch's. */
static inline const char *sketch_outcome(Sketch *sketch)
{
    const Result *result = sketch->result ?: sketch_judge(sketch, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s %s", verdict_id(result->verdict), action_id(result->action));
    for (unsigned i = 0; i < result->findings->len; i++)
        g_string_append_printf(text, " %s",
                               ((const Finding *)result->findings->pdata[i])->check->id);
    return sketch_text(sketch, text->str, text->len);
}

/* The sentence begins with those words; or, where they are NULL, there is none. */
static inline void assert_says(const char *sentence, const char *words)
{
    if (words ? !sentence || !g_str_has_prefix(sentence, words) : sentence != NULL)
        fail_msg("expected '%s', got '%s'", words ?: "", sentence ?: "");
}
