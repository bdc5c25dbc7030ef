/* ./dev's command line, and how it gets packages. Stand-ins on the PATH take the place of apt. */
#include "support/support.h"

#include <sys/stat.h>
#include <unistd.h>

static const char dev[] = TEST_SOURCE_FOLDER "/dev";
static const char installer[] = TEST_SOURCE_FOLDER "/tools/install-packages";

static void assert_wrong_call(run_result result)
{
    assert_int_equal(result.status, 2);
    assert_contains(result.err, "Usage: ./dev JOB");
    assert_string_equal(result.out, "");
}

TEST(a_wrong_call_exits_2_with_the_usage)
{
    assert_wrong_call(run(dev));
    assert_wrong_call(run(dev, "biuld"));
    assert_wrong_call(run(dev, "build", "more"));
    assert_wrong_call(run(dev, "install"));
    assert_wrong_call(run(dev, "install", ""));
    assert_wrong_call(run(dev, "install", "--prefix"));
    assert_wrong_call(run(dev, "demo", "--alive"));
    assert_wrong_call(run(dev, "test", "a", "b"));
    assert_wrong_call(run(dev, "bench", "nothing_of_the_kind"));
}

TEST(help_goes_to_standard_output)
{
    assert_contains(run_ok(dev, "--help").out, "install PREFIX");
}

static void write_program(const char *name, const char *body)
{
    const char *path = text_of("bin/%s", name);
    write_text(path, text_of("#!/bin/sh\n%s\n", body));
    assert_int_equal(chmod(path, 0755), 0);
}

/* Runs install-packages with nothing on the PATH but bin/, which holds no real apt. */
static run_result install_packages(const char *first, const char *second)
{
    write_text("bin/.keep", "");
    run_ok("sh", "-c", "for tool in bash env grep; do ln -sf \"$(command -v $tool)\" bin; done");
    const char *path = text_of("PATH=%s/bin", getcwd(test_bytes(4096), 4096));
    return run_ok("env", path, installer, first, second);
}

TEST(only_missing_packages_are_installed_and_they_are_named_first)
{
    write_program("dpkg-query", "case $* in *have*) echo installed ;; *) exit 1 ;; esac");
    write_program("apt-get", "echo \"apt-get $*\"");
    write_program("sudo", "exec \"$@\"");

    const char *said = install_packages("have-one", "lack-one").err;
    assert_ptr_equal(strstr(said, "Installing with"), said);
    assert_contains(said, "apt-get: lack-one\n");
    assert_contains(said, "--no-install-recommends lack-one\n");
    assert_lacks(said, "have-one");

    assert_string_equal(install_packages("have-one", "have-two").err, "");
}

TEST(without_apt_the_packages_are_listed)
{
    assert_contains(install_packages("cmake", "libzstd-dev").err, "packages: cmake libzstd-dev");
}
