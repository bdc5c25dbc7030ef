/* The rule of --depfile, as Make and Ninja each read it. */
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const tools[] = {"make", "ninja"};
static const char *tool;

/* Works in a new folder for the tool, with a build file that runs the command. */
static void begin(size_t index, const char *pack, const char *depfile, const char *arguments)
{
    assert_true(index == 0 || chdir("..") == 0);
    tool = tools[index];
    assert_int_equal(mkdir(tool, 0777), 0);
    assert_int_equal(chdir(tool), 0);
    unsetenv("MAKEFLAGS");

    const char *command =
        text_of("'%s' build -o %s --depfile %s %s", TEST_COMMAND, pack, depfile, arguments);
    write_text("Makefile", text_of("%s:\n\t%s\n-include %s\n", pack, command, depfile));
    write_text("build.ninja", text_of("rule pack\n command = %s\n depfile = %s\nbuild %s: pack\n",
                                      command, depfile, pack));
}

/* Whether the tool ran the command. It ends after the next tick of the disk's clock. */
static bool builds(void)
{
    bool has_run = strstr(run_ok(tool).out, " cached)") != NULL;
    usleep(12000);
    return has_run;
}

#define assert_builds_once()                                                                       \
    do {                                                                                           \
        assert_true(builds());                                                                     \
        assert_false(builds());                                                                    \
    } while (0)

static void write_project(void)
{
    write_text("assets/game.larder", "asset Map<Text> notes = \"notes/**/*.txt\";\n");
    write_text("assets/notes/one.txt", "one");
    write_text("assets/notes/deep/other.md", "unused");
}

TEST(each_kind_of_change_builds_once)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        begin(i, "game.pack", "game.d", "assets");
        write_project();
        assert_builds_once();

        write_text("assets/notes/deep/other.md", "still unused");
        assert_false(builds());
        write_text("assets/notes/one.txt", "edited");
        assert_builds_once();
        write_text("assets/notes/deep/two.txt", "two");
        assert_builds_once();
        write_text("assets/notes/deep/more.larder", "asset Text other = \"other.md\";\n");
        assert_builds_once();
        write_text("assets/notes/deep/more.larder", "asset Bytes other = \"other.md\";\n");
        assert_builds_once();
        assert_contains(larder_ok("ls", "game.pack").out, "two.txt");

        run_ok("rm", "-r", "assets/notes/deep");
        assert_builds_once();
        assert_lacks(larder_ok("ls", "game.pack").out, "two.txt");
    }
}

TEST(a_pack_that_is_current_is_not_written_again_and_then_nothing_runs)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        begin(i, "game.pack", "game.d", "assets");
        write_project();
        assert_builds_once();
        for (int round = 0; round < 2; round++) {
            write_text("assets/notes/one.txt", "one");
            assert_contains(run_ok(tool).out, "unchanged");
            assert_false(builds());
        }
    }
}

TEST(a_failed_build_runs_again)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        begin(i, "game.pack", "game.d", "assets");
        write_project();
        assert_builds_once();
        write_text("assets/more.larder", "asset Text late = \"late.txt\";\n");
        assert_int_not_equal(run(tool).status, 0);
        assert_int_not_equal(run(tool).status, 0);
        write_text("assets/late.txt", "late");
        assert_builds_once();
    }
}

TEST(b9_outputs_inside_the_project_are_not_inputs_and_do_not_make_it_run)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        begin(i, "assets/game.pack", "assets/game.d", "assets --header assets/keys.h");
        write_text("assets/one.txt", "one");
        assert_builds_once();
        write_text("assets/two.txt", "two");
        assert_builds_once();
        assert_string_equal(read_text("assets/game.d"),
                            "assets/game.pack: \\\n  assets/. \\\n  assets/one.txt \\\n"
                            "  assets/two.txt\n\nassets/.:\nassets/one.txt:\nassets/two.txt:\n");
    }
}

TEST(a_build_folder_inside_the_project_does_not_make_it_run)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        begin(i, "assets/out/game.pack", "assets/out/game.d", "assets");
        write_project();
        write_text("assets/out/objects/a.o", "");
        assert_true(builds());
        write_text("assets/out/game", "");
        write_text("assets/out/objects/b.o", "");
        assert_false(builds());
    }
}

TEST(the_build_dir_is_neither_packed_nor_searched_for_declarations_or_keys)
{
    write_text("one.txt", "one");
    write_text("out/fetched/example.larder", "not a declaration");
    write_text("out/fetched/example.c", "ASSET_ALL");
    larder_ok("build", "-o", "out/game.pack", "--build-dir", "out", "--depfile", "game.d");
    assert_contains(larder_ok("ls", "out/game.pack").out, "one.txt");
    assert_lacks(read_text("game.d"), "fetched");

    larder_ok("build", "-o", "out/game.pack", "--build-dir", "out", "--used-by", ".");
    assert_lacks(larder_ok("ls", "out/game.pack").out, "one.txt");
}

TEST(a_build_dir_that_is_a_file_is_refused)
{
    write_text("one.txt", "one");
    run_result result = larder("build", "-o", "game.pack", "--build-dir", "one.txt");
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "one.txt: error: it is a file; give the folder");
    assert_contains(larder("browse", "--build-dir", "one.txt").err, "one.txt: error: it is a file");
    assert_false(file_exists("game.pack"));
}

TEST(lists_of_names_and_sources_are_inputs)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        begin(i, "game.pack", "game.d", "assets --keep keep.txt --header src/keys.h --used-by src");
        write_project();
        write_text("keep.txt", "");
        write_text("src/main.c", "");
        assert_builds_once();
        write_text("keep.txt", "# nothing\n");
        assert_builds_once();
        write_text("src/main.c", "int a;");
        assert_builds_once();
        write_text("src/more.c", "ASSET_NOTES");
        assert_builds_once();
        assert_contains(larder_ok("ls", "game.pack").out, "one.txt");
        assert_lacks(read_text("game.d"), "keys.h");
    }
}

TEST(a_file_that_a_cook_reads_is_an_input_even_when_the_cook_is_cached)
{
    write_text("game.larder", "asset Model rock = \"rock.obj\";\n");
    write_text("rock.obj", "mtllib rock.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\n");
    write_text("rock.mtl", "newmtl a\nKd 1 0 0\n");
    for (int round = 0; round < 2; round++) {
        larder_ok("build", "-o", "game.pack", "--depfile", "game.d");
        assert_contains(read_text("game.d"), "  rock.mtl");
        assert_int_equal(remove("game.d"), 0);
    }
}

TEST(a_steps_program_and_inputs_outside_the_project_are_inputs)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        begin(i, "game.pack", "game.d", "assets");
        const char *script = "#!/bin/sh\ncat \"$1\" ../common.txt >\"$2\"\n"
                             "echo 'out: ../common.txt' >\"$3\"\n";
        write_text("assets/cook", script);
        run_ok("chmod", "+x", "assets/cook");
        write_text("assets/game.larder",
                   "type Note { extensions = \"note\";\n"
                   "    command = \"./cook\", \"{in}\", \"{out}\", \"{deps}\"; }\n"
                   "asset Note first = \"first.note\";\n");
        write_text("assets/first.note", "first");
        write_text("common.txt", "old");
        assert_builds_once();
        write_text("assets/cook", script);
        assert_builds_once();
        write_text("common.txt", "new");
        assert_builds_once();
        larder_ok("extract", "game.pack", "first", "out.txt");
        assert_string_equal(read_text("out.txt"), "firstnew");
    }
}

TEST(the_manifest_a_base_and_a_pages_program_are_inputs)
{
    write_project();
    write_text("game.js", "run();");
    larder_ok("scan", "assets");
    larder_ok("build", "assets", "-o", "old.pack");
    larder_ok("build", "assets", "-o", "new.pack", "--base", "old.pack", "--depfile", "game.d");
    assert_contains(read_text("game.d"), "  assets/assets.manifest");
    assert_contains(read_text("game.d"), "  old.pack");
    larder_ok("build", "assets", "--page", "game.html", "--program", "game.js", "--depfile",
              "game.d");
    assert_contains(read_text("game.d"), "game.html: ");
    assert_contains(read_text("game.d"), "  game.js");
}

TEST(awkward_names_are_followed_and_may_be_deleted)
{
    const char *names[] = {"a b.txt",      "a#b.txt",      "a$b.txt",        "a:b.txt",
                           "tree (1).txt", "\xc3\xa9.txt", "copy (2)/a.txt", "a+b,c@{d}!~.txt"};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        begin(i, "game.pack", "game.d", "assets");
        write_project();
        for (size_t n = 0; n < COUNT_OF(names); n++) {
            write_text(text_of("assets/notes/%s", names[n]), "old");
        }
        assert_builds_once();
        for (size_t n = 0; n < COUNT_OF(names); n++) {
            write_text(text_of("assets/notes/%s", names[n]), "new");
            assert_builds_once();
        }
        run_ok("sh", "-c", "rm -r assets/notes/[!o]*");
        assert_builds_once();
    }
}

TEST(a_name_that_no_rule_can_hold_makes_it_always_run)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        begin(i, "game.pack", "game.d", "assets");
        write_project();
        for (const char *mark = "'%=;[&"; *mark; mark++) {
            const char *path = text_of("assets/notes/a%cb.txt", *mark);
            write_text(path, "text");
            assert_contains(run_ok(tool).out, text_of("cannot name \"%s\"", path));
            assert_true(builds());
            assert_int_equal(remove(path), 0);
        }
        assert_builds_once();
    }
}

TEST(a_depfile_replaces_only_a_depfile)
{
    write_project();
    const char *refused[] = {"assets/notes/one.txt", "assets/game.larder", "game.pack"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        run_result result = larder("build", "assets", "-o", "game.pack", "--depfile", refused[i]);
        assert_int_equal(result.status, 1);
        assert_contains(result.err, "would replace another kind of file");
    }
    assert_string_equal(read_text("assets/notes/one.txt"), "one");

    larder_ok("build", "assets", "-o", "game.pack", "--depfile", "new/rules");
    larder_ok("build", "assets", "-o", "other.pack", "--depfile", "new/rules");
    assert_contains(read_text("new/rules"), "other.pack:");
}
