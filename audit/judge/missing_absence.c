/* Finds the object that would hold a missing name, and how much its silence shows. */
#include "missing.h"

static const char REASON_GONE[] = "it is gone from {object}";
static const char REASON_SEARCHED_WHOLE[] =
    "{object} has a symbol table and DWARF, and neither holds the name";
static const char REASON_HAS_FAMILY[] =
    "the name would be in {object}, which has {count} function{s} with the prefix {name}";
static const char REASON_HOLDS_CALLER[] = "its caller in the rule, {name}, is in {object}";
static const char REASON_GONE_OR_INLINED[] = "it is gone from {object}, or is inlined";
static const char REASON_GONE_OR_IN_LACKING[] =
    "it is gone from {object}, or is in {name}, which was not found";
static const char REASON_GONE_OR_IN_CLIENT[] = "it is gone from {object}, or is in {name}, which "
                                               "uses that library and has no debug information";
static const char REASON_GONE_OR_IN_UNREAD[] =
    "it is gone from {object}, or is in {name}, which could not be opened";
static const char REASON_GONE_OR_IN_UNINSTALLED[] =
    "it is gone from {object}, or is in {name} that is not installed";
static const char REASON_NO_SUBFAMILY[] = "no audited function begins with {name}";
static const char REASON_ADD_SIBLINGS[] = "add the other libraries and plug-ins that go with "
                                          "{object} with --libs, or its sources with --source";
static const char REASON_GONE_OR_RENAMED[] =
    "it is gone from {object}, or has a new name that was not searched for";
static const char REASON_AUDIT_FEWER[] =
    "audit fewer rules of this prefix at once: there were too many names to compare";
static const char REASON_GONE_OR_OPTIMISED[] =
    "it is gone from {object}, or the compiler optimised it away";
static const char REASON_SEARCH_SOURCES[] =
    "give the sources with --source, and delete the entry if they lack the name";
static const char REASON_IS_STRIPPED[] = "{object} is stripped";
static const char REASON_HAS_NO_LINES[] = "{object} has no DWARF";
static const char REASON_RUNTIME_IS_BLIND[] =
    "the runtime cannot see the name either, so here the rule does nothing";
static const char REASON_INSTALL_DEBUG_FILE[] =
    "install the debug package of {path} (or give --debug-dir), or give its sources with --source";
static const char REASON_NOT_IN_SCOPE[] = "it is not among the audited files";
static const char REASON_MAY_BE_IN_ONE_STRIPPED[] =
    "it could be a static function of {object}, which is stripped";
static const char REASON_MAY_BE_IN_STRIPPED[] =
    "it could be a static function of one of {count} stripped objects, such as {object}";
static const char REASON_WIDEN_SCOPE[] =
    "add what the rule is for with --libs or --bin; if nothing is missing, give --complete";
static const char REASON_NEW_FAMILY[] = "the prefix {name} seems to be {other} now";
static const char REASON_TWINS[] =
    "no audited library has the prefix {name}, and {count} of the rules' names exist with {other}";
static const char REASON_IF_OLD_FAMILY_IS_OUT[] =
    "add the report of a build that has the {name} functions with --with; if you support none, "
    "delete their rules";

/* Of an object that has symbols and DWARF: where else the name could be. */
static Absence weigh_surroundings(const Missing *missing, const Provider *provider)
{
    const Object *object = provider->object;
    const Facts *facts = missing->result->facts;
    const MissingLibrary *lacking = facts->object_facts[object->index].lacking;
    const Object *client = missing->surroundings->stripped_importer
                               ?: facts->object_facts[object->index].stripped_client;
    const char *unopened =
        facts->scope->unopened->len > 0 ? facts->scope->unopened->pdata[0] : NULL;
    bool may_be_in_plug_in =
        provider->loads_plugins && (provider->lacks_subfamily || provider->looks_up_symbols);
    Absence absence = {ABSENCE_IN_DOUBT, object};
    if (lacking) {
        absence.cause = REASON(REASON_GONE_OR_IN_LACKING, lacking->name);
        absence.note = REASON(REASON_NEEDED_BY, lacking->name, .object = lacking->needed_by);
        absence.help = REASON(REASON_ADD_ITS_DIRECTORY, lacking->name);
    } else if (client) {
        absence.cause = REASON(REASON_GONE_OR_IN_CLIENT, client->name);
        absence.help = REASON(REASON_INSTALL_DEBUG_FILE, .object = client);
        absence.stripped_client = client;
    } else if (unopened) {
        absence.cause = REASON(REASON_GONE_OR_IN_UNREAD, unopened);
        absence.help = REASON(REASON_MAKE_READABLE, unopened);
    } else if (may_be_in_plug_in || provider->is_minor ||
               (provider->is_of_suite && provider->lacks_subfamily)) {
        absence.cause = REASON(REASON_GONE_OR_IN_UNINSTALLED,
                               may_be_in_plug_in ? "a plug-in" : "a related library");
        if (provider->lacks_subfamily)
            absence.note = REASON(REASON_NO_SUBFAMILY, missing->surroundings->subfamily);
        absence.help = REASON(REASON_ADD_SIBLINGS, .object = object);
    } else if (missing->surroundings->is_search_cut) {
        absence.cause = REASON(REASON_GONE_OR_RENAMED);
        absence.help = REASON(REASON_AUDIT_FEWER);
    } else if (rule_dialect(missing->result->rule)->is_compile_time) {
        absence.cause = REASON(REASON_GONE_OR_OPTIMISED);
        absence.help = REASON(REASON_SEARCH_SOURCES);
    } else {
        absence.kind = ABSENCE_PROVEN;
        absence.cause = REASON(REASON_GONE);
        absence.note = REASON(REASON_SEARCHED_WHOLE, .object = object);
    }
    absence.cause.object = object;
    return absence;
}

static Absence absence_from_provider(const Missing *missing, const Provider *provider)
{
    const Object *object = provider->object;
    bool is_source =
        (missing->lookup->sees & SEES_SRC) || name_is_source_file(missing->frame->pattern);
    if (!object->has_symtab || (is_source && !provider->is_described))
        return (Absence){
            ABSENCE_STRIPPED, object,
            REASON(object->has_symtab ? REASON_HAS_NO_LINES : REASON_IS_STRIPPED, .object = object),
            .note = REASON(REASON_RUNTIME_IS_BLIND),
            .help = REASON(REASON_INSTALL_DEBUG_FILE, .object = object)};
    if (!provider->is_described)
        return (Absence){ABSENCE_IN_DOUBT, object, REASON(REASON_GONE_OR_INLINED, .object = object),
                         .help = REASON(REASON_GET_DWARF, .object = object)};
    return weigh_surroundings(missing, provider);
}

Absence absence_from_object(const Missing *missing, const Object *object)
{
    const ObjectFacts *around = &missing->result->facts->object_facts[object->index];
    return absence_from_provider(missing,
                                 &(Provider){object, .is_described = around->is_described});
}

/* Of several providers, the one that shows the least counts; and of those, the largest. */
static Absence by_family(const Missing *missing)
{
    const Surroundings *surroundings = missing->surroundings;
    Absence least = {0};
    for (unsigned i = 0; i < surroundings->providers->len; i++) {
        const Provider *provider = &g_array_index(surroundings->providers, Provider, i);
        Absence absence = absence_from_provider(missing, provider);
        absence.basis = REASON(REASON_HAS_FAMILY, surroundings->family, .count = provider->members,
                               .object = provider->object);
        if (i == 0 || absence.kind > least.kind ||
            (absence.kind == least.kind && provider->members > least.basis.count))
            least = absence;
    }
    if (least.kind == ABSENCE_STRIPPED)
        least.basis = REASON(REASON_NONE);
    return least;
}

/* A caller that makes only calls that can be followed would have to lead to the name. */
static bool by_caller(const Missing *missing, Absence *least)
{
    const Result *result = missing->result;
    unsigned below = missing->index + 1;
    if (below == result->rule->depth || missing->frame->kind != FRAME_FUN)
        return false;
    const Calls *calls = frame_link(result, below)->calls;
    const Answer *answer = frame_answer(result, below);
    if (!calls || !answer->objects || !caller_is_specific(result, below))
        return false;
    const Object *holder = scope_object(result->facts->scope, answer->objects, 0);
    *least = absence_from_object(missing, holder);
    for (unsigned i = 1; i < answer->objects->len; i++) {
        Absence other =
            absence_from_object(missing, scope_object(result->facts->scope, answer->objects, i));
        if (other.kind > least->kind)
            *least = other;
    }
    if (calls->hides_callee && !calls->hides_callee->has_symtab)
        *least = absence_from_object(missing, calls->hides_callee);
    least->basis =
        REASON(REASON_HOLDS_CALLER, rule_frame(result->rule, below)->pattern, .object = holder);
    return !least->object->has_symtab || !(calls->is_indirect || missing->shape.is_generic);
}

bool missing_names_code(const Missing *missing)
{
    return missing->surroundings->stem || missing->frame->kind == FRAME_FUN;
}

/* None, if the pattern names a library: that would be seen, stripped or not. */
static Reason stripped_objects(const Missing *missing)
{
    Reason reason = {REASON_NONE};
    FOR_EACH (const Object, object,
              missing_names_code(missing) ? missing->result->facts->scope->objects : NULL)
        if (!object->has_symtab && reason.count++ == 0)
            reason.object = object;
    if (reason.count > 0)
        reason.sentence =
            reason.count > 1 ? REASON_MAY_BE_IN_STRIPPED : REASON_MAY_BE_IN_ONE_STRIPPED;
    return reason;
}

Absence find_absence(const Missing *missing)
{
    const Surroundings *surroundings = missing->surroundings;
    /* The project's libraries show nothing by lacking code that has left the project. */
    bool has_left = missing->history->fate == FATE_MOVED_OUT &&
                    missing->result->facts->frames[missing->index].owner.origin == ORIGIN_OWN;
    if (surroundings->providers && !has_left)
        return by_family(missing);
    if (family_has_moved(missing))
        return (Absence){ABSENCE_RENAMED, NULL,
                         REASON(REASON_NEW_FAMILY, surroundings->family, surroundings->new_family),
                         .note = REASON(REASON_TWINS, surroundings->family,
                                        surroundings->new_family, surroundings->twins),
                         .help = REASON(REASON_IF_OLD_FAMILY_IS_OUT, surroundings->family)};
    Absence absence;
    if (!has_left && by_caller(missing, &absence))
        return absence;
    return (Absence){ABSENCE_UNPLACED, NULL,
                     REASON(missing_names_code(missing) ? REASON_NO_OWNER : REASON_NOT_IN_SCOPE),
                     .note = stripped_objects(missing),
                     .help = REASON(missing->result->policy->complete ? REASON_DROP_COMPLETE
                                                                      : REASON_WIDEN_SCOPE)};
}
