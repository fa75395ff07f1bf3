/* The installed tree, after it has been moved to a path with a space in it. */
#include "support/harness.h"

#include <stdio.h>
#include <unistd.h>

static const char *prefix;

static void install_and_move(void)
{
    /* Nobody can write through this link, as a user cannot write the list that sudo leaves. */
    const char *manifest = test_build_path("install_manifest.txt");
    unlink(manifest);
    ck_assert_int_eq(symlink("no such folder/list", manifest), 0);

    assert_status(RUN(.argv = ARGS("cmake", "--install", test_build_path("."), "--prefix",
                                   scratch_path("first"))),
                  0);
    prefix = scratch_path("moved here");
    ck_assert_int_eq(rename("first", prefix), 0);
}

static const char *installed(const char *relative)
{
    return test_format("%s/%s", prefix, relative);
}

/* The script has the prefix in $1, and the source tree in $2. */
static const char *shell(const char *script)
{
    return spawn_output(
        RUN(.argv = ARGS("bash", "-ec", script, "bash", prefix, test_source_path("."))));
}

static void check_main_job(void)
{
    const char *tool = installed("bin/ocltrace");
    struct outcome *run =
        RUN(.argv = ARGS(tool, "run", "-o", "t.oclt", "--", test_program("launches")),
            .env = ARGS(test_format("LD_PRELOAD=%s", test_sanitizer_runtime())));
    assert_status(run, 0);
    assert_contains(spawn_output(RUN(.argv = ARGS(tool, "summary", "t.oclt"))), "sc_add");
    assert_matches(spawn_output(RUN(.argv = ARGS(tool, "--version"))),
                   "^ocltrace \\d+\\.\\d+\\.\\d+$");
}

static void check_example(const char *program)
{
    const char *libraries =
        g_strchomp(g_strdup(shell("dirname \"$(find \"$1\" -name libocltrace-reader.so)\"")));
    struct outcome *run = RUN(.argv = ARGS(program, "t.oclt"),
                              .env = ARGS(test_format("LD_LIBRARY_PATH=%s", libraries),
                                          test_format("LD_PRELOAD=%s", test_sanitizer_runtime())));
    assert_contains(spawn_output(run), "cl");
    ck_assert_str_eq(
        run->out, spawn_output(RUN(.argv = ARGS(test_build_path("examples/slowest"), "t.oclt"))));
}

static void check_reader_api(void)
{
    shell("export PKG_CONFIG_PATH=$(find \"$1\" -name pkgconfig)\n"
          "eval cc '\"$2/examples/reader/slowest.c\"' -o by_pkg_config $(pkg-config --cflags "
          "--libs ocltrace)");
    check_example("./by_pkg_config");

    scratch_write("user/CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\n"
                                         "project(user C)\n"
                                         "find_package(ocltrace 0.1 REQUIRED)\n"
                                         "add_executable(by_cmake slowest.c)\n"
                                         "target_link_libraries(by_cmake ocltrace::reader)\n");
    shell("cp \"$2/examples/reader/slowest.c\" user\n"
          "cmake -G Ninja -S user -B user/build \"-DCMAKE_PREFIX_PATH=$1\"; cmake --build "
          "user/build");
    check_example("user/build/by_cmake");
}

static void check_manual(void)
{
    const char *pages =
        shell("groff -man -ww -Tascii -P-cbou -rLL=300n \"$1\"/share/man/man1/* 2>&1");
    assert_lacks(pages, "warning");
    assert_contains(pages, "OCLTRACE_MAX_SIZE=SIZE");
    assert_contains(pages, "--expect=SELECTOR");

    ck_assert_str_eq(
        shell(". \"$1/share/bash-completion/completions/ocltrace\"\n"
              "COMP_WORDS=(ocltrace su) COMP_CWORD=1; _ocltrace; echo $COMPREPLY\n"
              "COMP_WORDS=(ocltrace run --max) COMP_CWORD=2; _ocltrace; echo $COMPREPLY"),
        "summary\n--max-size\n");
    assert_matches(
        shell("zsh -fc '_arguments() { print -l -- $@ }; words=(ocltrace run -); CURRENT=3\n"
              ". \"$1\"' zsh \"$1/share/zsh/vendor-completions/_ocltrace\""),
        "^--max-size=\\[A cap");
    shell("cd \"$1/share/zsh\"; cmp vendor-completions/_ocltrace site-functions/_ocltrace");
}

TEST(a_moved_tree_records_reads_builds_and_documents)
{
    install_and_move();
    check_main_job();
    check_reader_api();
    check_manual();
    ck_assert_str_eq(shell("find \"$1\" -name '*.lay' -o -name 'ld.so.*' -o -name etc"), "");
}

TEST(the_settings_page_is_the_table)
{
    ck_assert_str_eq(scratch_read(test_source_path("docs/settings.md"), NULL),
                     spawn_output(OCLTRACE("manual", "settings")));
}
