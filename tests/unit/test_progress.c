#include "unit.h"

#include "audit/progress.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

TEST(shows_on_a_terminal_after_a_second_and_is_erased)
{
    int screen = posix_openpt(O_RDWR | O_NOCTTY);
    if (screen < 0)
        skip(); /* a bare chroot has no terminals */
    assert_true(grantpt(screen) == 0 && unlockpt(screen) == 0);
    FILE *terminal = fopen(ptsname(screen), "w");
    assert_true(g_setenv("TERM", "xterm", true));
    progress_begin(terminal);
    g_usleep(G_USEC_PER_SEC);
    progress_show("objects", 3, 7);
    progress_erase();
    fclose(terminal);

    char shown[64] = "";
    for (ssize_t got = 1; got > 0;)
        got = read(screen, shown + strlen(shown), sizeof shown - 1 - strlen(shown));
    assert_string_equal(shown, "\r\033[Kreading objects: 3 of 7\r\033[K");
    close(screen);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shows_on_a_terminal_after_a_second_and_is_erased)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
