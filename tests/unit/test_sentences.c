#include "unit.h"

#include "../../audit/report/wording.h"

TEST(an_operand_is_no_template)
{
    g_autofree char *text =
        reason_text(NULL, &REASON("the prefix {name} seems to be {other} now", "{other}", "%s"));
    assert_string_equal(text, "the prefix {other} seems to be %s now");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_operand_is_no_template)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
