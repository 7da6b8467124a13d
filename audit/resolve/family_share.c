/* When an object counts as providing a family of names, and DWARF as covering it. */
#include "audit/surroundings.h"

#include <string.h>

enum {
    DOMINANT_PERCENT = 20, /* of its functions; a library's statics often have no prefix */
    FEWEST_DOMINANT = 2,   /* one function is no family */
    FEWEST_MINOR = 10,     /* more than the few wrappers that a client gives a library's prefix */
    SHORTEST_LENGTHENED_NAME = 4, /* that a family may add a letter to, as gasnete does */

    /* A little is always left out: assembly, and start-up code. */
    DESCRIBED_FAMILY_PERCENT = 95,
    DESCRIBED_OBJECT_PERCENT = 90,
};

typedef enum {
    NAMESAKE_NOT,
    NAMESAKE_OF_SUITE,
    NAMESAKE_EXACT,
} Namesake;

char *object_first_word(const Object *object, bool *is_whole)
{
    g_autofree char *stem = library_stem(object->name);
    const char *name = library_without_lib(stem ?: "");
    size_t length = strcspn(name, "-_.");
    *is_whole = !name[length];
    return g_ascii_strdown(name, (gssize)length);
}

static Namesake namesake_of(const Object *object, const NameShape *name)
{
    bool is_whole = false;
    g_autofree char *word = object_first_word(object, &is_whole);
    const char *family = name->stem + name->words[0].start;
    size_t length = strlen(word), family_length = name->words[0].end - name->words[0].start;
    bool is_same = g_ascii_strncasecmp(word, family, MIN(length, family_length)) == 0 &&
                   (length >= family_length
                        ? !word[family_length + strspn(word + family_length, "0123456789")]
                        : length >= SHORTEST_LENGTHENED_NAME && length + 1 == family_length);
    return !is_same ? NAMESAKE_NOT : is_whole ? NAMESAKE_EXACT : NAMESAKE_OF_SUITE;
}

bool object_is_of_suite(const Object *object, const NameShape *name)
{
    return namesake_of(object, name) == NAMESAKE_OF_SUITE;
}

unsigned family_share_members(const FamilyShare *share, const NameShape *name)
{
    if (share->reserved == 0 || g_str_has_prefix(name->stem, "__"))
        return share->members;
    /* The few plain names that a runtime has are no interface of it. */
    return may_be_sanitizer_runtime(share->object) ? 0 : share->members - share->reserved;
}

Claim family_share_claim(const FamilyShare *share, const NameShape *name, bool holds_subfamily)
{
    const Object *object = share->object;
    unsigned members = family_share_members(share, name);
    if (members == 0 && share->reserved > 0)
        return CLAIM_NONE;
    Namesake namesake = namesake_of(object, name);
    bool dominates =
        members >= FEWEST_DOMINANT && members * 100 >= share->functions * DOMINANT_PERCENT;
    /* A stripped library's exports understate the share of a family that is mostly internal. */
    bool has_many = members >= FEWEST_MINOR && (object->is_requested || !object->has_symtab);
    if (!name_has_common_family(name))
        return namesake || dominates ? CLAIM_MAIN : has_many ? CLAIM_MINOR : CLAIM_NONE;
    bool is_its_library = namesake == NAMESAKE_EXACT && g_str_has_prefix(object->name, "lib");
    bool owns = (is_its_library && (dominates || !object->has_symtab)) ||
                ((namesake || dominates) && holds_subfamily);
    return owns ? CLAIM_MAIN : CLAIM_NONE;
}

bool dwarf_covers_family(const FamilyShare *share)
{
    return share->described * 100 >= share->members * DESCRIBED_FAMILY_PERCENT;
}

bool dwarf_covers_object(uint64_t described, uint64_t functions)
{
    return described * 100 >= functions * DESCRIBED_OBJECT_PERCENT;
}
