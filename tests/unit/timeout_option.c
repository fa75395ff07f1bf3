#include "cli/command.h"
#include "support/harness.h"

TEST(a_timeout_is_never_shorter_than_asked_and_zero_is_none)
{
    ck_assert_uint_eq(command_timeout_s("--timeout", "1s"), 1);
    ck_assert_uint_eq(command_timeout_s("--timeout", "1.5s"), 2);
    ck_assert_uint_eq(command_timeout_s("--timeout", "0"), G_MAXINT);
}
