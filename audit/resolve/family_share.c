/* When an object counts as providing a family of names, and DWARF as covering it. */
#include "audit/surroundings.h"

enum {
    DOMINANT_PERCENT = 20, /* of its functions; a library's statics often have no prefix */
    FEWEST_DOMINANT = 2,   /* one function is no family */
    FEWEST_MINOR = 10,     /* more than the few wrappers that a client gives a library's prefix */

    /* A little is always left out: assembly, and start-up code. */
    DESCRIBED_FAMILY_PERCENT = 95,
    DESCRIBED_OBJECT_PERCENT = 90,
};

unsigned family_share_members(const FamilyShare *share, const NameShape *name)
{
    if (share->reserved == 0 || g_str_has_prefix(name->stem, "__"))
        return share->members;
    /* The few plain names that a runtime has are no interface of it. */
    return library_is(share->object->name, SANITIZER_RUNTIME) ? 0
                                                              : share->members - share->reserved;
}

Claim family_share_claim(const FamilyShare *share, const NameShape *name, bool holds_subfamily)
{
    const Object *object = share->object;
    unsigned members = family_share_members(share, name);
    if (members == 0 && share->reserved > 0)
        return CLAIM_NONE;
    LibraryKinship namesake = library_kinship(object->name, name);
    bool dominates =
        members >= FEWEST_DOMINANT && members * 100 >= share->functions * DOMINANT_PERCENT;
    /* A stripped library's exports understate the share of a family that is mostly internal. */
    bool has_many = members >= FEWEST_MINOR && (object->is_requested || !object->has_symtab);
    if (!name_has_common_family(name)) {
        if (namesake || dominates)
            return CLAIM_MAIN;
        if (!has_many)
            return CLAIM_NONE;
        return share->local < share->members || holds_subfamily ? CLAIM_MINOR : CLAIM_STATICS;
    }
    bool is_its_library = namesake == LIBRARY_OF_FAMILY && g_str_has_prefix(object->name, "lib");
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
