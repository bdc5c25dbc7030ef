/* Cook steps, with the program in step_program.c. */
#include "support/serving.h"

#include "base/buffer.h"
#include "base/os.h"
#include "project/depfile.h"

#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* NOLINTBEGIN(concurrency-mt-unsafe): the environment is set before any thread starts. */

#define ARGUMENTS "\"{in}\", \"--out={out}\", \"{deps}\""

static const char *here(const char *path)
{
    return text_of("%s/%s", larder_os_real_path(&test_arena()->allocator, ".", NULL), path);
}

static void declare_with(const char *program, const char *more)
{
    write_text("p/game.larder",
               text_of("type Level { extensions = \"lvl\"; command = \"%s\", %s%s; }\n"
                       "asset Map<Level> all = \"**/*.lvl\";\n",
                       program, ARGUMENTS, more));
    write_text("runs", "");
    setenv("STEP_LOG", here("runs"), 1);
}

static void declare(const char *more)
{
    declare_with(STEP_PROGRAM, more);
}

static size_t take_runs(void)
{
    size_t count = read_file("runs").size;
    write_text("runs", "");
    return count;
}

static const char *built(const char *name)
{
    larder_ok("build", "p", "-o", "game.pack");
    larder_ok("extract", "game.pack", text_of("./%s", name), "result");
    return read_text("result");
}

static const char *errors(void)
{
    run_result result = larder("check", "p");
    assert_int_equal(result.status, 1);
    return result.err;
}

static larder_server *serve(larder_project_desc desc)
{
    larder_server *server = start_server((larder_server_desc){0});
    desc.root = "p";
    assert_true(larder_mount_project(server, &desc, NULL));
    return server;
}

TEST(a_step_runs_again_only_when_its_source_inputs_or_arguments_change)
{
    declare("");
    write_text("p/a.lvl", "a\ninclude part\n");
    write_text("p/b.lvl", "b\n");
    write_text("p/part", "1");
    larder_ok("check", "p");
    assert_true(take_runs() >= 2);
    assert_string_equal(built("a.lvl"), "a1");
    assert_int_equal(take_runs(), 0);

    write_text("p/b.lvl", "c\n");
    assert_string_equal(built("b.lvl"), "c");
    assert_int_equal(take_runs(), 1);
    run_ok("touch", "-r", "p/part", "stamp");
    write_text("p/part", "2");
    run_ok("touch", "-r", "stamp", "p/part");
    assert_string_equal(built("a.lvl"), "a2");

    declare(", \"-O\"");
    built("a.lvl");
    assert_true(take_runs() >= 2);
    assert_string_equal(run_ok("ls", "-A", "p/.larder-cache/steps").out, "");
}

TEST(the_program_and_a_script_that_an_argument_names_are_inputs)
{
    write_text("tools/script", "1");
    run_ok("cp", STEP_PROGRAM, "tools/cook");
    declare_with("../tools/cook", ", \"../tools/script\", \"--style=style\"");
    write_text("p/a.lvl", "a");
    built("a.lvl");
    assert_int_equal(take_runs(), 1);

    const char *files[] = {"tools/script", "p/style", "tools/cook"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        FILE *file = fopen(files[i], "a");
        assert_int_equal(fputc('x', file), 'x');
        assert_int_equal(fclose(file), 0);
        built("a.lvl");
        built("a.lvl");
        assert_int_equal(take_runs(), 1);
    }
}

static size_t runs_after_writing(const char *path, const char *text)
{
    built("a.lvl");
    take_runs();
    write_text(path, text);
    built("a.lvl");
    built("a.lvl");
    return take_runs();
}

TEST(a_file_that_is_named_by_part_of_an_argument_is_an_input)
{
    declare(", \"{in}.meta\", \"-fconfig\"");
    write_text("p/a.lvl", "a");
    assert_int_equal(runs_after_writing("p/a.lvl.meta", "1"), 1);
    assert_int_equal(runs_after_writing("p/a.lvl.meta", "2"), 1);
    assert_int_equal(runs_after_writing("p/config", "1"), 1);
}

TEST(a_folder_counts_by_its_bytes_or_else_by_its_names_and_what_is_listed)
{
    declare(", \"-Iinc\", \"-I.\"");
    write_text("p/a.lvl", "a");
    assert_int_equal(runs_after_writing("p/inc/deep/part", "1"), 1);
    assert_int_equal(runs_after_writing("p/inc/deep/part", "2"), 1);
    assert_int_equal(runs_after_writing("p/unrelated", "1"), 0);

    write_text("p/a.lvl", "include inc/deep/part\n");
    assert_int_equal(runs_after_writing("p/inc/new", "1"), 1);
    assert_int_equal(runs_after_writing("p/inc/new", "2"), 0);
    assert_int_equal(runs_after_writing("p/part", "shadow"), 1);
    assert_int_equal(runs_after_writing("p/deep/part", "shadow"), 1);
}

TEST(a_program_is_found_on_path_and_a_missing_one_is_explained)
{
    write_text("p/a.lvl", "a");
    declare_with("cook-level", "");
    assert_contains(errors(), "there is no program \"cook-level\" on PATH");

    write_text("bin/cook-level", "no first line");
    const char *path = text_of("PATH=%s", here("bin"));
    assert_int_equal(chmod("bin/cook-level", 0755), 0);
    assert_contains(run("env", path, TEST_COMMAND, "check", "p").err, "its #! line is missing");
    run_ok("cp", STEP_PROGRAM, "bin/cook-level");
    run_ok("env", path, TEST_COMMAND, "check", "p");

    declare_with("./cook-level", "");
    assert_contains(errors(), "there is no program \"./cook-level\"; build it");
    write_text("p/cook-level", "");
    assert_contains(errors(), "make it executable");
}

TEST(a_step_that_cannot_write_in_the_cache_offers_another)
{
    write_text("p/a.lvl", "a");
    declare("");
    larder_ok("check", "p");
    run_ok("rm", "-r", "p/.larder-cache/steps");
    write_text("p/.larder-cache/steps", "in the way");
    write_text("p/a.lvl", "b");
    assert_contains(errors(), "its step needs the cache ");
    assert_contains(errors(), ", or choose another cache");
    larder_ok("check", "p", "--cache", "elsewhere");
}

TEST(any_file_name_is_one_harmless_argument_and_standard_input_is_empty)
{
    const char *names[] = {"-o.lvl", "@a.lvl", "a b 'c' \"d\" $HOME;{out}.lvl", "deep/a.lvl"};
    const char *given[] = {"./-o.lvl", "./@a.lvl", names[2], names[3]};
    declare(", \"{in}+{x}\"");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        write_text(text_of("p/%s", names[i]), "arguments\ninput\n");
    }
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_string_equal(built(names[i]), text_of("<%s><%s+{x}>-1", given[i], given[i]));
    }
}

TEST(a_step_works_in_the_folder_of_its_declaration)
{
    declare(", \"\"");
    write_text("p/rules/deep/types.larder", read_text("p/game.larder"));
    write_text("p/game.larder", "asset Level a = \"rules/art/a.lvl\";");
    write_text("p/rules/deep/b.lvl", "arguments");
    write_text("p/rules/art/a.lvl", "arguments");
    assert_string_equal(built("rules/art/a.lvl"), "<../art/a.lvl><>");
    assert_string_equal(built("rules/deep/b.lvl"), "<b.lvl><>");
}

TEST(steps_run_in_parallel)
{
    declare("; timeout = 20");
    write_text("p/a.lvl", "touch ../a\nawait ../b\n");
    write_text("p/b.lvl", "touch ../b\nawait ../a\n");
    larder_ok("check", "p", "-j", "2");
}

static void await_end_of(const char *path)
{
    const char *status = text_of("/proc/%ld/stat", strtol(read_text(path), NULL, 10));
    for (int64_t began = larder_steady_time();; pause_within(began, __FILE__, __LINE__)) {
        run_result result = run("cat", status);
        if (result.status != 0 || strstr(result.out, ") Z ")) {
            return;
        }
    }
}

TEST(the_time_limit_ends_everything_that_the_step_started)
{
    declare("; timeout = 1");
    write_text("p/a.lvl", "hang ../child\n");
    assert_contains(errors(), "was stopped at its time limit of 1 s");
    await_end_of("child");
}

TEST(a_killed_build_takes_its_steps_with_it_and_the_next_clears_its_scratch)
{
    declare("");
    write_text("p/a.lvl", "hang ../child\n");
    write_text("child", "");
    pid_t build;
    char *arguments[] = {TEST_COMMAND, "check", "p", NULL};
    assert_int_equal(posix_spawn(&build, TEST_COMMAND, NULL, NULL, arguments, environ), 0);
    for (int64_t began = larder_steady_time(); !strchr(read_text("child"), '\n');) {
        pause_within(began, __FILE__, __LINE__);
    }
    larder_ok("cache", "p", "--clear");
    assert_contains(run_ok("ls", "p/.larder-cache/steps").out, ".larder-step");
    assert_int_equal(kill(build, SIGKILL), 0);
    assert_int_equal(waitpid(build, NULL, 0), build);
    await_end_of("child");

    write_text("p/.larder-cache/steps/0000000000000001-old.larder-step/deep/out", "");
    write_text("p/a.lvl", "a");
    assert_string_equal(built("a.lvl"), "a");
    assert_string_equal(run_ok("ls", "-A", "p/.larder-cache/steps").out, "");
}

TEST(messages_become_diagnostics_at_their_places)
{
    declare("");
    write_text("p/inc/my part (1)", "");
    write_text("p/a.lvl", "say inc/my part (1):7:3: error: no 100%s\n"
                          "say a.lvl(4,2): error X12: odd\r\n"
                          "say ERROR: a.lvl:5: loud\n"
                          "say \033[1ma.lvl:6: \033[31mwarning: \033[0mbell\a\n"
                          "say   12 | quoted\n"
                          "say 3 errors generated.\nfail\n");
    const char *text = errors();
    assert_contains(text, "p/inc/my part (1):7:3: error: no 100%s (in cooking a.lvl) [command]\n");
    assert_contains(text, "p/a.lvl:4:2: error: X12: odd [command]\n");
    assert_contains(text, "p/a.lvl:5: error: loud [command]\n");
    assert_contains(text, "p/a.lvl:6: warning: bell");
    assert_contains(text, "said: 3 errors generated.");
    assert_lacks(text, "\a");
    assert_lacks(text, "quoted");
    assert_lacks(text, "not shown");
    assert_lacks(text, "failed with status");

    write_text("p/a.lvl", "say first\nflood\nfail\n");
    text = errors();
    assert_contains(text, "failed with status 3");
    assert_contains(text, "first | chatter");
    assert_true(strlen(text) < 2000);

    write_text("p/a.lvl", "forget\n");
    assert_contains(errors(), "did not write {out}");
}

TEST(a_warning_is_given_again_from_the_cache)
{
    declare("");
    write_text("p/a.lvl", "say a.lvl:1:2: warning: dim\nsay done\n");
    for (size_t i = 0; i < 2; i++) {
        assert_contains(larder_ok("build", "p", "-o", "game.pack").err, "a.lvl:1:2: warning: dim");
        assert_int_equal(take_runs(), 1 - i);
    }
    assert_int_equal(larder("check", "p", "--strict").status, 1);
    write_text("p/a.lvl", "say done\n");
    larder_ok("check", "p", "--strict");
}

TEST(inputs_may_have_spaces_and_lie_outside_the_project)
{
    declare("");
    write_text("p/a.lvl", text_of("include my  part\ninclude %s\n", here("system/header")));
    write_text("p/my  part", "1");
    write_text("system/header", "2");
    assert_string_equal(built("a.lvl"), "12");
    write_text("system/header", "3");
    assert_string_equal(built("a.lvl"), "13");
    write_text("p/my  part", "4");
    assert_string_equal(built("a.lvl"), "43");
    take_runs();
    built("a.lvl");
    assert_int_equal(take_runs(), 0);
}

TEST(a_listed_input_that_cannot_be_found_has_the_step_run_in_every_build)
{
    declare("");
    write_text("p/a.lvl", "list nowhere\n");
    for (int i = 0; i < 2; i++) {
        assert_contains(larder_ok("build", "p", "-o", "game.pack").err, "[unknown-input]");
        assert_int_equal(take_runs(), 1);
    }
}

TEST(b6_an_input_that_is_rewritten_while_the_step_runs_leaves_no_stale_result)
{
    declare("");
    write_text("p/a.lvl", "include part\nsave part\n");
    write_text("p/part", "old");
    write_text("next", "new");
    assert_string_equal(built("a.lvl"), "new");

    write_text("p/a.lvl", "before\nsave a.lvl\n");
    write_text("next", "after");
    assert_string_equal(built("a.lvl"), "after");
    write_text("p/a.lvl", "before\nsave a.lvl\n");
    assert_string_equal(built("a.lvl"), "before");

    write_text("p/a.lvl", "include part\ntouch part\n");
    assert_contains(errors(), "its input part keeps changing");
}

TEST(commands_run_only_where_they_are_asked_for)
{
    declare("");
    write_text("p/a.lvl", "a");
    run_result result = larder("build", "p", "-o", "game.pack", "--no-commands");
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "leave out --no-commands");
    larder_ok("why", "p", "a.lvl");
    larder_ok("scan", "p");
    larder_server *server = serve((larder_project_desc){0});
    assert_contains(error_in(server, larder_load(server, NULL, "a.lvl")), "set run_commands");
    end_server();
    server = serve((larder_project_desc){.run_commands = true});
    assert_int_equal(take_runs(), 0);
    assert_string_equal(text_in(server, larder_load(server, NULL, "a.lvl")), "a");
    end_server();

    /* Nor does a cached result stand in. */
    server = serve((larder_project_desc){0});
    assert_contains(error_in(server, larder_load(server, NULL, "a.lvl")), "set run_commands");
    assert_int_equal(larder("check", "p", "--no-commands").status, 1);
}

TEST(mending_a_file_that_a_failed_step_never_listed_heals_it)
{
    declare("");
    write_text("p/a.lvl", "include part\n");
    write_text("p/part", "fail\n");
    larder_server *server = serve((larder_project_desc){.watch = true, .run_commands = true});
    larder_handle asset = larder_load(server, NULL, "a.lvl");
    assert_contains(error_in(server, asset), "failed with status 3");
    write_text("p/part", "one");
    update_until_text(server, asset, "one");

    write_text("p/part", "say part:2:1: error: broken\nfail\n");
    update_until(server, strstr(take_events(server), "reload-failed") != NULL);
    assert_string_equal(text_in(server, asset), "one");
    write_text("p/part", "two");
    update_until_text(server, asset, "two");
}

TEST(with_references_too_the_source_names_them_and_the_program_makes_the_blob)
{
    declare("; references = \"*.txt\"");
    write_text("p/a.lvl", "a\nsay \"b.txt\"\n");
    assert_contains(errors(), "p/a.lvl:2:");
    write_text("p/b.txt", "b");
    assert_string_equal(built("a.lvl"), "a");
    assert_string_equal(built("b.txt"), "b");
}

TEST(a_plain_folder_does_not_stand_in_for_what_a_step_cooked)
{
    declare("");
    write_text("p/a.lvl", "a\nb\n");
    write_text("mod/a.lvl", "raw");
    built("a.lvl");
    larder_server *server = start_server((larder_server_desc){.pack = "game.pack"});
    assert_true(larder_mount_folder(server, &(larder_folder_desc){.root = "mod"}, NULL));
    assert_string_equal(text_in(server, larder_load(server, "Level", "a.lvl")), "ab");
}

TEST(a_faulty_command_is_reported_where_it_is_declared)
{
    const char *cases[][2] = {
        {"command = \"glslc {in} -o {out}\";", "1:20: error: the first string must be just"},
        {"command = \"glslc\", \"{in}\";", "1:10: error: the command has no {out}"},
        {"command = \"glslc\", \"{input}\", \"{out}\";", "the command has no {in}"},
        {"timeout = 5;", "only a command has a time limit"},
        {"command = \"a\", \"{in}{out}\"; timeout = 0;", "this is not a time limit"},
        {"command = \"a\", \"{in}{out}\"; command = \"b\";", "already has a command"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("p/game.larder", text_of("type A { %s }", cases[i][0]));
        assert_contains(errors(), cases[i][1]);
    }
}

TEST(x4_each_failed_allocation_while_a_step_runs_is_an_error)
{
    declare("");
    write_text("p/a.lvl", "include part\nsay part:1: warning: dim\n");
    write_text("p/part", "a");
    bool is_done = false;
    for (uint32_t fail_at = 1; !is_done; fail_at++) {
        counting_allocator counter;
        counting_allocator_init(&counter, 0);
        larder_server *server =
            start_server((larder_server_desc){.allocator = counter.allocator, .worker_count = -1});
        larder_project_desc desc = {"p", text_of("cache%u", fail_at), .run_commands = true};
        assert_true(larder_mount_project(server, &desc, NULL));
        counter.fail_at = counter.calls + fail_at;
        larder_handle asset = larder_load(server, NULL, "a.lvl");
        is_done = counter.calls < counter.fail_at;
        if (is_done || larder_state_of(server, asset) == LARDER_READY) {
            assert_string_equal(text_in(server, asset), "a");
        }
        end_server();
        assert_int_equal(counter.live, 0);
    }
}

static bool take_path(void *user, const char *path)
{
    static const char *const files[] = {"a", "b c", "d#$", "C:\\e\\f", "g$$", "#h", "i: a"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (strcmp(path, files[i]) == 0) {
            larder_buffer_print(user, "<%s>", path);
            return true;
        }
    }
    return false;
}

static void miss_word(void *user, const char *word)
{
    larder_buffer_print(user, "?%s", word);
}

static const char *listed_in(const char *text, size_t size)
{
    byte_buffer out = {.allocator = &test_arena()->allocator};
    uint8_t *exact = memcpy(malloc(size + !size), text, size);
    larder_depfile_read((byte_span){exact, size}, &(depfile_reader){take_path, miss_word, &out});
    free(exact);
    return buffer_text(&out);
}

TEST(a_list_of_inputs_is_read_as_compilers_write_it)
{
    const char *cases[][2] = {
        {"out: a b\\ c d\\#$$\n", "<a><b c><d#$>"},
        {"\xEF\xBB\xBFone \\\r\n two : \\\r\n  a \\\r\n\tb c\r\n\r\na:\r\n", "<a><b c>"},
        {"C:\\my out: C:\\e\\f g$$ d#$", "<C:\\e\\f><g$$><d#$>"},
        {"# out: x\nout:a | \"b c\" # y\nmore: z", "<a><b c>?z"},
        {"a\nb c\nC:\\e\\f\n", "<a><b c><C:\\e\\f>"},
        {"a\n#h\r\n# a\ni: a \n", "<a><#h><i: a>"},
        {"out: b a c", "?b<a>?c"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t size = strlen(cases[i][0]);
        assert_string_equal(listed_in(cases[i][0], size), cases[i][1]);
        for (size_t at = 0; at < size; at++) {
            char *changed = text_of("%s", cases[i][0]);
            listed_in(changed, at);
            for (const char *byte = "\\: $\n\r"; *byte; byte++) {
                changed[at] = *byte;
                listed_in(changed, size);
            }
        }
    }
}

/* NOLINTEND(concurrency-mt-unsafe) */
