/* What a caller does with a result, which tells of a function that no DWARF describes. */
#include "symtab/code.h"

#include <elf.h>

/* mov %rax, anywhere; or test %rax, %rax. */
static bool x86_64_takes_rax(const uint8_t *bytes)
{
    bool is_wide_from_low_register = (bytes[0] & 0xfc) == 0x48;
    bool is_from_rax = (bytes[2] & 0x38) == 0;
    return is_wide_from_low_register && is_from_rax &&
           (bytes[1] == 0x89 || (bytes[1] == 0x85 && bytes[2] == 0xc0));
}

static bool aarch64_takes_x0(const uint8_t *bytes)
{
    uint32_t word = bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
    return (word & 0xffffffe0) == 0xaa0003e0 || /* mov xN, x0 */
           (word & 0xfec0001f) == 0xf8000000 || /* str x0, stur x0 */
           (word & 0xfe00001f) == 0xb4000000;   /* cbz x0, cbnz x0 */
}

bool code_takes_wide_result(Reader *reader, const Object *object, uint64_t address)
{
    const uint8_t *bytes =
        object_is_decodable(object) ? reader_bytes(reader, address, sizeof(uint32_t)) : NULL;
    return bytes &&
           (object->machine == EM_X86_64 ? x86_64_takes_rax(bytes) : aarch64_takes_x0(bytes));
}
