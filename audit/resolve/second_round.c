/* The second round. Three searches share it, so that each object is opened once. */
#include "resolver_private.h"

typedef struct {
    Resolver *resolver;
    DwarfSearch *dwarf;
    const Sieve *records;
    unsigned record_sees;
    const GPtrArray *device_questions; /* Question * */
    const Sieve *device;
} SecondRound;

static void visit_object(Reader *reader, const Object *object, void *data)
{
    const SecondRound *round = data;
    if (round->record_sees)
        records_search(round->resolver, round->records, round->record_sees, reader, object);
    if (round->device_questions->len > 0)
        device_code_search(round->resolver, round->device_questions, round->device, reader, object);
    if (round->dwarf && object->has_dwarf)
        dwarf_search_visit(round->dwarf, reader, object);
}

void resolve_beyond_symbols(Resolver *resolver, const GPtrArray *questions)
{
    g_autoptr(Sieve) records = sieve_new();
    g_autoptr(GPtrArray) device_questions = g_ptr_array_new();
    unsigned record_sees = 0;
    for (unsigned i = 0; i < questions->len; i++) {
        Question *question = questions->pdata[i];
        unsigned sees = question->sees & (SEES_CHECK_FILE | SEES_ODR_NAME | SEES_TYPE_NAME);
        if (sees && question_is_open(question)) {
            sieve_add_question(records, resolver, question, TOKENS_OF_PATHS);
            record_sees |= sees;
        }
        /* Only an ignore list has globs that meet these. */
        if (question->pattern.syntax == PATTERN_GLOB && question->answer.count == 0 &&
            (question->sees & (SEES_FUNCTION | SEES_GLOBAL | SEES_SOURCE)))
            g_ptr_array_add(device_questions, question);
    }
    sieve_seal(records);
    g_autoptr(Sieve) device = sieve_of_questions(resolver, device_questions, ~0U, TOKENS_OF_PATHS);

    SecondRound round = {resolver,         dwarf_search_new(resolver, questions),
                         records,          record_sees,
                         device_questions, device};
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    for (unsigned i = 0; i < resolver->scope->objects->len; i++)
        if (record_sees || device_questions->len > 0 ||
            (round.dwarf && ((const Object *)resolver->scope->objects->pdata[i])->has_dwarf))
            g_ptr_array_add(objects, resolver->scope->objects->pdata[i]);
    resolver_round(resolver, objects, visit_object, &round);
    g_clear_pointer(&round.dwarf, dwarf_search_free);
}
