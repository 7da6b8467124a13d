/* The second round. Three searches share it, so that each object is opened once. */
#include "resolver_private.h"

typedef struct {
    Resolver *resolver;
    DwarfSearch *dwarf;
    const Sieve *records;
    unsigned record_sees;
    Census *census;
} DeepRound;

static void visit_deeply(Reader *reader, const Object *object, void *data)
{
    const DeepRound *round = data;
    if (round->census)
        census_visit(round->census, reader, object);
    if (round->record_sees)
        records_search(round->resolver, round->records, round->record_sees, reader, object);
    if (round->dwarf && object->has_dwarf)
        dwarf_search_visit(round->dwarf, reader, object);
}

void resolve_deeply(Resolver *resolver, const GPtrArray *questions)
{
    g_autoptr(Sieve) records = sieve_new();
    unsigned record_sees = 0;
    for (unsigned i = 0; i < questions->len; i++) {
        Question *question = questions->pdata[i];
        unsigned sees = question->sees & (SEES_CHECK_FILE | SEES_ODR_NAME | SEES_TYPE_NAME);
        if (sees && question_is_open(question)) {
            sieve_add_question(records, resolver, question, TOKENS_OF_PATHS);
            record_sees |= sees;
        }
    }
    sieve_seal(records);

    DeepRound round = {resolver, dwarf_search_new(resolver, questions), records, record_sees,
                       census_new(resolver, questions)};
    if (round.dwarf || round.census || record_sees)
        resolver_round(resolver, NULL, visit_deeply, &round);
    g_clear_pointer(&round.dwarf, dwarf_search_free);
    g_clear_pointer(&round.census, census_finish);
}
