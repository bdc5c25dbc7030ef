/* The files that `larder browse` writes. tests/browser opens them in a web browser. */
#include "editor/browser/browser.h"
#include "support/every_kind.h"
#include "support/fonts.h"
#include "support/sounds.h"

#include <jansson.h>
#include <unistd.h>

/* The catalog's JSON, without the call around it. The caller frees it. */
static json_t *read_catalog(const char *folder)
{
    const char *script = read_text(text_of("%s/catalog.js", folder));
    json_t *catalog = json_loads(strchr(script, '{'), JSON_DISABLE_EOF_CHECK, NULL);
    assert_non_null(catalog);
    return catalog;
}

/* One field, as JSON, of the first asset of out that has that name or label; "" if it has none. */
static const char *fact_of(const char *name, const char *key)
{
    json_t *catalog = read_catalog("out");
    json_t *assets = json_object_get(catalog, "assets");
    const char *fact = NULL;
    for (size_t i = 0; !fact && i < json_array_size(assets); i++) {
        json_t *asset = json_array_get(assets, i);
        json_t *own = json_object_get(asset, json_object_get(asset, "name") ? "name" : "label");
        if (strcmp(json_string_value(own), name) == 0) {
            char *text = test_bytes(1024);
            json_t *value = json_object_get(asset, key);
            text[value ? json_dumpb(value, text, 1023, JSON_ENCODE_ANY | JSON_COMPACT) : 0] = '\0';
            fact = text;
        }
    }
    json_decref(catalog);
    assert_non_null(fact);
    return fact;
}

static const char *preview_of(const char *name, const char *extension)
{
    return text_of("out/previews/%.16s.%s", fact_of(name, "preview") + 1, extension);
}

static const char *browse(const char *input)
{
    return larder_ok("browse", input, "-o", "out").out;
}

TEST(every_kind_has_a_preview_and_its_facts_from_a_project_and_from_its_pack)
{
    static const char *const names[] = {"text",    "bytes", "moves", "clip", "font",    "image",
                                        "texture", "sky",   "atlas", "mesh", "skinned", "model"};
    write_every_kind("");
    larder_ok("scan", "p");
    larder_ok("build", "p", "-o", "game.pack");
    for (int is_pack = 0; is_pack < 2; is_pack++) {
        assert_contains(browse(is_pack ? "game.pack" : "p"), "0 errors");
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            assert_true(file_exists(preview_of(names[i], "js")));
            assert_int_equal(file_exists(preview_of(names[i], "png")), i >= 3);
        }
        assert_contains(larder_ok("inspect", preview_of("clip", "wav")).out, "frames    500 ");
        assert_contains(read_text("p/assets.manifest"),
                        text_of("%.32s text.txt", fact_of("text", "uid") + 1));
        assert_string_equal(fact_of("bytes", "size"), "4099");
        assert_string_equal(fact_of("bytes", "source"), is_pack ? "" : "4099");
        assert_string_equal(fact_of("texture", "gpu"), "256");
        assert_string_equal(fact_of("image", "gpu"), "");
        assert_string_equal(fact_of("mesh", "summary"), "\"8 triangles\"");
    }
}

static const char *script_of(const char *name)
{
    return read_text(preview_of(name, "js"));
}

TEST(a_large_picture_is_shrunk_or_shown_from_its_first_mip_that_fits)
{
    write_png("p/wide.png", 2048, 8, random_bytes(1, 2048 * 8 * 4));
    write_png("p/tall.png", 8, 4000, random_bytes(2, 8 * 4000 * 4));
    write_png("p/odd.png", 1026, 2, random_bytes(3, 1026 * 2 * 4));
    write_text("p/light.hdr", "#?RADIANCE\n\n-Y 1 +X 1\n\x80\x40\x20\x83");
    write_text("p/game.larder", "[Compress(BC3), Premultiply] asset Texture mipped = \"wide.png\";"
                                "[Lossless] asset Texture odd = \"odd.png\";"
                                "[PageSize(4096)] asset Atlas page = \"t*.png\";"
                                "asset Texture light = \"light.hdr\";"
                                "settings { fallback = Exact; }");
    browse("p");
    assert_contains(script_of("odd"), "at most 1024 pixels a side, so this one is shrunk");
    assert_contains(script_of("mipped"), "BC3, sRGB, premultiplied");
    assert_contains(script_of("mipped"), "\"source\"");
    assert_contains(script_of("mipped"), "the larger mips are not shown");
    assert_contains(script_of("mipped"), "Mip 1: 1024");
    assert_lacks(script_of("mipped"), "Mip 0:");
    assert_contains(script_of("page"), "shrunk to 2048 pixels");
    assert_contains(script_of("light"), "clamped to 1");

    /* A pack's exact pixels stand in for the source. */
    larder_ok("build", "p", "-o", "game.pack");
    browse("game.pack");
    assert_contains(script_of("mipped"), "\"source\"");
    assert_contains(script_of("odd"), "A pack holds no source");
}

TEST(a_streamed_sound_plays_from_its_own_bytes_and_a_loop_is_shown)
{
    static const char *const extensions[SOUND_FORMAT_COUNT] = {"wav", "flac", "ogg", "ogg", "mp3"};
    byte_span files[SOUND_FORMAT_COUNT];
    for (size_t i = 0; i < SOUND_FORMAT_COUNT; i++) {
        files[i] = encode_sound(make_sound(8000, 1, 4000), sound_formats[i].code, NULL);
        write_bytes(text_of("p/sfx/%zu.%s", i, sound_formats[i].extension), files[i].bytes,
                    files[i].size);
    }
    byte_span song = wav_of(join(wav_format(1, 1, 8000, 16), wav_loop(8000, 15999),
                                 wav_data(make_sound(8000, 1, 8000 * 61))));
    write_bytes("p/song.wav", song.bytes, song.size);
    write_text("p/game.larder",
               "[Stream] asset List<Clip> all = \"sfx/*\"; asset Clip song = \"song.wav\";");
    browse("p");
    for (size_t i = 0; i < SOUND_FORMAT_COUNT; i++) {
        const char *path = text_of("sfx/%zu.%s", i, sound_formats[i].extension);
        assert_same_file(preview_of(path, extensions[i]), text_of("p/%s", path));
    }
    assert_string_equal(fact_of("song", "summary"), "\"1:01\"");
    assert_contains(script_of("song"), "From frame 8,000 up to 16,000");
}

TEST(a_patch_a_further_pack_and_a_servers_pack_say_where_the_rest_is)
{
    write_solid_png("p/a.png", 4, 4, 0xFF0000FF);
    write_text("p/gone.txt", "gone");
    write_text("p/was.txt", "moved");
    write_text("p/far.bin", "far");
    write_text("p/game.larder", "asset Texture a = \"a.png\"; asset Map<Text> all = \"*.txt\";"
                                "[Pack(\"far\")] asset Bytes far = \"far.bin\";");
    larder_ok("build", "p", "-o", "server.pack", "--server");
    browse("server.pack");
    assert_contains(fact_of("a", "state"), "left");
    assert_contains(fact_of("far", "state"), "elsewhere");

    larder_ok("build", "p", "-o", "old.pack");
    assert_int_equal(remove("p/gone.txt") | rename("p/was.txt", "p/now.txt"), 0);
    larder_ok("build", "p", "-o", "patch.pack", "--base", "old.pack");
    browse("patch.pack");
    assert_contains(fact_of("gone.txt", "state"), "deleted");
    assert_contains(fact_of("now.txt", "state"), "reused");
}

TEST(a_font_that_cannot_be_pictured_is_not_broken)
{
    /* One strike of bitmaps, at 8 pixels, in place of the outlines. */
    byte_span strikes = WORDS(2, 0, 0, 1, 0, 56, 0, 0, 0, 0, 0, 0, 0x08FE, 0x0800, 0, 0, 0, 0, 0, 0,
                              0, 0, 0, 0, 1, 1, 0x0808, 0x0101);
    byte_span font =
        font_with_table(font_with_table(dotted_font(), "EBLC", strikes), "EBDT", WORDS(2, 0));
    ((char *)memmem(font.bytes, font.size, "glyf", 4))[3] = 'g';
    write_bytes("p/bare.ttf", font.bytes, font.size);
    assert_contains(browse("p"), "1 asset (1 new preview), 0 errors");
    assert_string_equal(fact_of("bare.ttf", "thumbnail"), "");
}

TEST(the_output_is_the_same_in_any_folder_on_any_threads_and_names_no_path)
{
    char here[1024];
    assert_non_null(getcwd(here, sizeof here));
    write_every_kind("asset Text gone = \"gone.txt\";\n"
                     "asset Text far = \"https://me:hunter2@larder.invalid/far.txt\";");
    larder_ok("browse", text_of("%s/p", here), "-o", text_of("%s/out", here), "-j", "3");
    assert_contains(fact_of("far", "state"), "broken");
    assert_lacks(read_text("out/catalog.js"), here);
    assert_lacks(read_text("out/catalog.js"), "hunter2");

    write_text("other/empty", "");
    assert_int_equal(rename("p", "other/p"), 0);
    larder_ok("browse", "other/p", "-o", "again", "-j", "1", "--cache", "fresh");
    run_ok("diff", "-r", "out", "again");
}

TEST(a_second_run_makes_only_what_changed_and_removes_what_is_stale)
{
    write_solid_png("p/a.png", 4, 4, 0xFF0000FF);
    write_solid_png("p/copy.png", 4, 4, 0xFF0000FF);
    write_text("p/b.txt", "one");
    assert_contains(browse("p"), "3 assets (2 new previews)");
    file_stamp stamp = larder_os_examine("out/catalog.js").stamp;
    assert_contains(browse("p"), "(0 new previews)");
    file_info after = larder_os_examine("out/catalog.js");
    assert_true(stamp_equals(&stamp, &after.stamp));

    const char *old = preview_of("b.txt", "js");
    write_text("out/mine.txt", "mine");
    write_text("out/previews/0123456789abcdef.txt", "mine");
    write_text("p/b.txt", "two");
    assert_contains(browse("p"), "(1 new preview)");
    assert_false(file_exists(old));
    assert_true(file_exists("out/mine.txt") && file_exists("out/previews/0123456789abcdef.txt"));

    assert_int_equal(remove(preview_of("a.png", "png")), 0);
    assert_contains(browse("p"), "(1 new preview)");
    byte_span index = read_file("out/previews/index.bin");
    ((uint8_t *)index.bytes)[9] ^= 1;
    write_bytes("out/previews/index.bin", index.bytes, index.size);
    assert_contains(browse("p"), "(2 new previews)");
    assert_string_equal(fact_of("a.png", "gpu"), "64");
}

/* One run of --watch, and how many previews it made. */
static size_t browse_watching(void)
{
    project_kitchen kitchen;
    kitchen_desc project = {.root = "p", .thread_count = 1};
    assert_true(larder_kitchen_open(NULL, &project, &kitchen, NULL));
    diagnostic_list diagnostics;
    larder_diagnostics_init(&diagnostics, NULL);
    browser_desc desc = {.folder = "out", .is_watching = true};
    browser_report report;
    larder_error error;
    assert_true(larder_browse_project(&kitchen, &desc, &report, &diagnostics, &error));
    larder_diagnostics_free(&diagnostics);
    larder_kitchen_close(&kitchen);
    return report.previews;
}

TEST(a_slip_in_a_watched_declaration_costs_no_preview)
{
    write_solid_png("p/a.png", 4, 4, 0xFF0000FF);
    write_text("p/b.txt", "one");
    assert_int_equal(browse_watching(), 2);
    const char *dropped = preview_of("b.txt", "js");

    write_text("p/game.larder", "asset Texture a = a.png;");
    assert_int_equal(browse_watching(), 0);
    write_text("p/game.larder", "asset Texture a = \"a.png\";");
    assert_int_equal(browse_watching(), 0);
    assert_false(file_exists(dropped));
}

TEST(a_folder_that_is_not_its_own_is_left_alone)
{
    write_text("p/a.txt", "a");
    write_text("site/index.html", "mine");
    write_text("empty/.keep", "");
    run_result result = larder("browse", "p", "-o", "site");
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "site: error: it holds files that larder browse did not write");
    assert_contains(larder("browse", "p", "-o", "site/index.html").err, "it is a file");
    assert_string_equal(read_text("site/index.html"), "mine");
    assert_int_equal(larder("browse", "p", "-o", "p", "--watch").status, 1);
    assert_contains(larder("browse", "empty", "-o", "empty").err, "it holds the project");
    assert_false(file_exists("p/index.html") || file_exists("empty/index.html"));
    assert_contains(larder("browse", "absent").err, "absent: error: there is no such file");
    assert_int_equal(larder("browse", "p/a.txt").status, 1);
    assert_false(file_exists("p/a.txt.browser"));
    larder_ok("browse", "p", "-o", "empty/");
    assert_contains(larder("browse", "empty").err, "empty: error: it is a browser, not a project");
    assert_false(file_exists("empty/.larder-browser"));
}

TEST(the_output_is_never_an_input_and_by_default_git_does_not_see_it)
{
    write_text("p/a.txt", "a");
    larder_ok("build", "p", "-o", "p/game.pack");
    run_ok("git", "init", "-q", "p");
    const char *status = run_ok("git", "-C", "p", "status", "--porcelain").out;
    assert_contains(larder_ok("browse", "p/").out, "p/.larder-browser/index.html: 1 asset ");
    assert_contains(larder_ok("browse", "p/game.pack").out, "p/game.pack.browser/index.html");
    assert_string_equal(run_ok("git", "-C", "p", "status", "--porcelain").out, status);

    for (int run = 0; run < 2; run++) {
        assert_contains(larder_ok("browse", "p", "-o", "p/docs/site").out, " 1 asset ");
    }
    assert_contains(larder_ok("build", "p", "-o", "game.pack").out, " 1 asset ");
    assert_contains(larder_ok("check", "p", "--unused").out, " 0 warnings");
    larder_ok("scan", "p");
    assert_lacks(read_text("p/assets.manifest"), "index.html");
}

TEST(faults_are_listed_and_do_not_fail_it_and_no_command_runs)
{
    write_text("p/game.larder", "type Shader { extensions = \"vert\";\n"
                                "    command = \"cp\", \"{in}\", \"{out}\"; }\n"
                                "asset Shader lit = \"lit.vert\";\n"
                                "asset Texture torn = \"torn.png\";\n");
    write_text("p/lit.vert", "void main() {}");
    write_text("p/torn.png", "\x89PNG");
    for (int i = 0; i < 1100; i++) {
        write_text(text_of("p/spare/%d", i), "");
    }
    run_result result = larder_ok("browse", "p", "-o", "out", "--json");
    assert_contains(result.err, "game.larder:4:22: error: torn.png: ");
    assert_contains(result.out, "\"errors\": 1, \"warnings\": 0");
    assert_string_equal(fact_of("torn", "state"), "\"broken\"");
    assert_string_equal(fact_of("lit", "state"), "\"command\"");
    assert_string_equal(fact_of("lit", "size"), "");
    json_t *catalog = read_catalog("out");
    assert_int_equal(json_array_size(json_object_get(catalog, "unused")), 1100);
    json_decref(catalog);

    write_text("p/game.larder",
               "asset Text a = \"lit.vert\" asset \"\n[ } ; asset Bytes b = \"lit.vert\";");
    assert_lacks(browse("p"), " 0 errors");
}

TEST(a_damaged_entry_of_a_pack_is_broken_and_the_rest_are_shown)
{
    write_text("p/a.txt", "sound");
    write_text("p/b.txt", "to be damaged");
    larder_ok("build", "p", "-o", "game.pack");
    byte_span pack = read_file("game.pack");
    *(char *)memmem(pack.bytes, pack.size, "to be", 5) = 'T';
    write_bytes("game.pack", pack.bytes, pack.size);
    assert_contains(browse("game.pack"), "1 asset (2 new previews), 1 error");
    assert_string_equal(fact_of("b.txt", "state"), "\"broken\"");
    assert_true(file_exists(preview_of("a.txt", "js")));
}

/* With no check of hashes, so that damage reaches the code that reads it. */
static bool browse_bytes(const larder_allocator *allocator, byte_span bytes, larder_error *error)
{
    pack_reader pack;
    larder_pack_desc desc = {.bytes = bytes.bytes, .size = bytes.size};
    if (!larder_pack_open(allocator, &desc, &pack, error)) {
        return false;
    }
    diagnostic_list diagnostics;
    larder_diagnostics_init(&diagnostics, allocator);
    browser_report report;
    bool ok = larder_browse_pack(&pack, "game.pack", NULL, &(browser_desc){.folder = "out"},
                                 &report, &diagnostics, error);
    larder_diagnostics_free(&diagnostics);
    larder_pack_close(&pack);
    return ok;
}

TEST(a_pack_with_flipped_bytes_gives_an_error_or_a_sound_catalog)
{
    write_every_kind("settings { compression = None; }");
    larder_ok("scan", "p");
    larder_ok("build", "p", "-o", "game.pack");
    byte_span pack = read_file("game.pack");
    uint8_t *bytes = (uint8_t *)pack.bytes;
    size_t shown = 0;
    for (size_t at = 0; at < pack.size; at += 53) {
        larder_error error;
        bytes[at] ^= 0x81;
        if (browse_bytes(NULL, pack, &error)) {
            json_decref(read_catalog("out"));
            shown++;
        }
        bytes[at] ^= 0x81;
    }
    assert_true(shown > 100);
}

static bool browse_project_with(const larder_allocator *allocator)
{
    project_kitchen kitchen;
    larder_error error;
    if (!larder_kitchen_open(allocator, &(kitchen_desc){.root = "p", .thread_count = 1}, &kitchen,
                             &error)) {
        return false;
    }
    diagnostic_list diagnostics;
    larder_diagnostics_init(&diagnostics, allocator);
    browser_report report;
    bool ok = larder_browse_project(&kitchen, &(browser_desc){.folder = "out"}, &report,
                                    &diagnostics, &error);
    larder_diagnostics_free(&diagnostics);
    larder_kitchen_close(&kitchen);
    return ok;
}

TEST(running_out_of_memory_leaks_nothing_and_spoils_no_later_run)
{
    write_every_kind("");
    larder_ok("browse", "p", "-o", "whole");
    counting_allocator counter;
    size_t failures = 0;
    uint32_t fail_at = 1;
    do {
        counting_allocator_init(&counter, fail_at);
        larder_os_remove("out/previews/index.bin");
        failures += !browse_project_with(&counter.allocator);
        assert_int_equal(counter.live, 0);
        fail_at += 23;
    } while (counter.calls >= counter.fail_at);
    assert_true(failures > 10);
    browse("p");
    run_ok("diff", "-r", "out", "whole");
}
