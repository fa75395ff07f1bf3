/* The one header that a test includes. A file of tests needs no suite and no main:
 *
 *     #include "support/harness.h"
 *
 *     TEST_EACH(every_launch_is_counted, 2)
 *     {
 *         struct outcome *run = RUN(.way = WAY_PRELOAD + _i, .trace = "t.oclt",
 *                                   .argv = ARGS(test_program("scenarios"), "basic"));
 *         assert_status(run, 0);
 *         json_t *summary = OCLTRACE_JSON("summary", "t.oclt");
 *         ck_assert_int_eq(jq_int(summary, "kernels/name=sc_add/launches"), 1000);
 *         assert_contains(OCLTRACE("dump", "t.oclt")->out, "clFinish(queue#1)");
 *     }
 *
 * Each test is a process of its own, in an empty working directory that is kept only if the test
 * fails, with a clean environment that shows PoCL alone. Change it with g_setenv().
 * Whatever these helpers return lives until the test ends: free nothing.
 *
 *     build/tests/e2e_NAME [TEST]     runs one file, or one test of it
 *     TEST_ENV='A=1 B=2'              adds variables to the clean environment, for example
 *                                     OCL_ICD_VENDORS or LD_LIBRARY_PATH for another driver or
 * loader
 */
#pragma once

#include "support/assertions.h"
#include "support/fake_driver.h"
#include "support/jq.h"
#include "support/paths.h"
#include "support/scratch.h"
#include "support/spawn.h"
#include "support/suite.h"
