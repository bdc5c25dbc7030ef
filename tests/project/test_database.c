/* The database's API, UIDs in packs and project mounts, and typed references. */
#include "support/manifests.h"
#include "support/serving.h"

#include "project/database/session.h"

#include <larder/database.h>

static larder_database *opened;

static void close_all(void)
{
    larder_database_close(opened);
    opened = NULL;
    end_server();
}

static larder_database *open_database(larder_database_desc desc)
{
    larder_error error;
    opened = larder_database_open(&desc, &error);
    at_test_end(close_all);
    assert_string_equal(opened ? "" : error.message, "");
    return opened;
}

static const char *path_of(larder_database *database, larder_uid uid)
{
    larder_path path;
    larder_database_path(database, uid, &path);
    return text_of("%s", path.chars);
}

TEST(a_uid_goes_to_and_from_text_and_bytes)
{
    larder_uid uid = uid_of_text(" ABCDEF0123456789fedcba9876543210\r\n");
    assert_true(uid.high == 0xABCDEF0123456789 && uid.low == 0xFEDCBA9876543210);
    assert_string_equal(larder_uid_to_text(uid).chars, UID_2);
    uint8_t bytes[LARDER_UID_SIZE];
    larder_uid_to_bytes(uid, bytes);
    assert_memory_equal(bytes, "\xAB\xCD\xEF\x01\x23\x45\x67\x89\xFE\xDC\xBA\x98\x76\x54\x32\x10",
                        16);
    assert_true(larder_uid_is_same(larder_uid_from_bytes(bytes), uid));

    assert_string_equal(larder_uid_to_text((larder_uid){0}).chars, "none");
    assert_true(larder_uid_is_none(uid_of_text("None")) && larder_uid_is_none(uid_of_text("")));
    const char *wrong[] = {"abc", UID_2 "0", UID_2 " x", "gbcdef0123456789fedcba9876543210"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_false(larder_uid_from_text(wrong[i], &uid, NULL));
    }
}

static bool add_path(void *user, const char *path, larder_uid uid, larder_kind kind)
{
    (void)kind;
    assert_true(larder_uid_is_same(larder_database_uid(opened, path), uid));
    *(const char **)user = text_of("%s%s ", *(const char **)user, path);
    return true;
}

TEST(files_are_listed_by_leading_folder_and_then_extension)
{
    const char *paths[] = {"fonts/OFL.txt", "ui/a.png", "x/ui/b.PNG", "textures/c.glb", "d.fbx",
                           "Audio/e",       "f.ogg",    "g.ttf",      "models",         "h.txt"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        write_text(paths[i], paths[i]);
    }
    larder_database *database = open_database((larder_database_desc){0});
    assert_true(larder_database_scan(database, NULL));
    const char *lists[] = {[LARDER_KIND_OTHER] = "h.txt models ",
                           [LARDER_KIND_TEXTURE] = "textures/c.glb x/ui/b.PNG ",
                           [LARDER_KIND_MODEL] = "d.fbx ",
                           [LARDER_KIND_AUDIO] = "Audio/e f.ogg ",
                           [LARDER_KIND_FONT] = "fonts/OFL.txt g.ttf ",
                           [LARDER_KIND_UI] = "ui/a.png "};
    for (larder_kind kind = LARDER_KIND_OTHER; kind <= LARDER_KIND_UI; kind++) {
        const char *listed = "";
        larder_database_list(database, kind, add_path, &listed);
        assert_string_equal(listed, lists[kind]);
    }
    assert_int_equal(larder_database_list(database, LARDER_KIND_ANY, NULL, NULL), COUNT_OF(paths));
}

TEST(it_scans_saves_moves_loads_and_changes_root)
{
    write_text("p/a.txt", "a");
    larder_database *database = open_database((larder_database_desc){.root = "p"});
    uint32_t revision = larder_database_revision(database);
    assert_true(larder_database_scan(database, NULL));
    larder_uid uid = larder_database_uid(database, "./x/../a.txt");
    assert_true(larder_database_scan(database, NULL));
    assert_int_equal(larder_database_revision(database), revision + 1);
    assert_string_equal(path_of(database, uid), "a.txt");
    assert_false(file_exists("p/assets.manifest"));

    /* Another program writes the manifest before this one saves. */
    write_text("p/b.txt", "b");
    write_text("p/assets.manifest", UID_1 " b.txt\n");
    assert_true(larder_database_save(database, NULL));
    assert_true(larder_database_move(database, "a.txt", "c.txt", NULL));
    assert_string_equal(read_text("p/assets.manifest"),
                        text_of(UID_1 " b.txt\n%s c.txt\n", larder_uid_to_text(uid).chars));

    run_ok("mv", "p", "q");
    assert_false(larder_database_set_root(database, "p", NULL));
    assert_true(larder_database_set_root(database, "q", NULL));
    larder_server *server = start_server((larder_server_desc){.root = "q"});
    assert_string_equal(text_in(server, larder_database_load(database, server, "Text", uid)), "a");
    close_all();
}

static const char *identity_of_pack(void)
{
    const char *identity = strstr(larder_ok("ls", "game.pack", "--json").out, "\"identity\"");
    assert_non_null(identity);
    return text_of("%.46s", identity);
}

TEST(a_pack_and_a_project_load_by_uid_and_uids_are_no_part_of_the_identity)
{
    write_text("a.txt", "a");
    write_text("game.larder", "asset Text a = \"a.txt\";");
    larder_ok("build", "-o", "game.pack");
    const char *before = identity_of_pack();
    write_text("assets.manifest", UID_2 " a.txt\n" UID_1 " a.txt\n");
    larder_ok("build", "-o", "game.pack");
    larder_ok("verify", "game.pack");
    assert_string_equal(identity_of_pack(), before);

    for (int is_pack = 0; is_pack < 2; is_pack++) {
        larder_server *server =
            start_server((larder_server_desc){.pack = is_pack ? "game.pack" : NULL});
        assert_true(is_pack || larder_mount_project(server, NULL, NULL));
        larder_text text = larder_text_resolve(server, larder_text_ref_of(uid_of_text(UID_1)));
        assert_string_equal(text_in(server, text.handle), "a");
        assert_true(larder_is_same(text.handle, larder_load(server, "Text", "a")));
        assert_true(larder_is_same(text.handle, larder_load_uid(server, NULL, uid_of_text(UID_2))));

        larder_texture wrong =
            larder_texture_resolve(server, larder_texture_ref_of(uid_of_text(UID_1)));
        assert_int_equal(larder_error_of(server, wrong.handle, NULL), LARDER_ERROR_TYPE_MISMATCH);
        assert_contains(error_in(server, larder_load_uid(server, "Text", (larder_uid){5, 5})),
                        "no asset has this UID");
        assert_true(larder_is_null(larder_text_resolve(server, (larder_text_ref){0}).handle));
        end_server();
    }
}

TEST(dropping_a_file_in_is_the_whole_import_and_a_handle_follows_its_file)
{
    larder_server *server = start_server((larder_server_desc){0});
    assert_true(larder_mount_project(server, &(larder_project_desc){.watch = true}, NULL));
    larder_database *database = open_database((larder_database_desc){.watch = true});
    save_text("a.txt", "one");
    update_until(server, !larder_uid_is_none(larder_database_uid(database, "a.txt")));
    larder_uid uid = uid_of_text(uid_in_manifest("a.txt"));
    larder_handle text = larder_load_uid(server, "Text", uid);
    update_until_text(server, text, "one");

    run_ok("mv", "a.txt", "b.txt");
    update_until(server, strcmp(larder_path_of(server, text), "b.txt") == 0);
    larder_ok("mv", "b.txt", "c/d.txt");
    update_until(server, strcmp(larder_path_of(server, text), "c/d.txt") == 0);

    /* A slow save by deleting and writing keeps the UID. */
    run_ok("rm", "c/d.txt");
    update_until(server, !*path_of(database, uid));
    save_text("c/d.txt", "two");
    update_until(server, *path_of(database, uid));
    update_until_text(server, text, "two");
    close_all();
}

TEST(a_slow_save_through_a_backup_leaves_the_uid_with_the_file)
{
    write_text("art/a.txt", "first");
    larder_server *server = start_server((larder_server_desc){0});
    larder_database *database = open_database((larder_database_desc){.watch = true});
    larder_uid uid = larder_database_uid(database, "art/a.txt");
    const char *backups[] = {"art/a.txt.bak", "art/a.TMP"};
    for (size_t i = 0; i < COUNT_OF(backups); i++) {
        run_ok("mv", "art/a.txt", backups[i]);
        update_until(server, !larder_uid_is_none(larder_database_uid(database, backups[i])));
        save_text("art/a.txt", backups[i]);
        update_until(server, !larder_uid_is_none(larder_database_uid(database, "art/a.txt")));
        assert_string_equal(path_of(database, uid), "art/a.txt");
    }

    /* A backup that only moves keeps its own. */
    larder_uid own = larder_database_uid(database, backups[0]);
    run_ok("mv", "art", "moved");
    update_until(server, strcmp(path_of(database, own), "moved/a.txt.bak") == 0);
    close_all();
}

static int languages_accepting(const char *type, const char *macro)
{
    write_text(".out/use.c", text_of("#include \"keys.h\"\nLARDER_DEFINE_TYPE(level, Level, int)\n"
                                     "struct door { int n; %s_ref to; } door = {1, %s};\n",
                                     type, macro));
    const char *languages[][3] = {{"cc", "-xc", "-std=c11"}, {"c++", "-xc++", "-std=c++11"}};
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        count += run(languages[i][0], languages[i][1], languages[i][2], "-Wall", "-Wextra",
                     "-Wpedantic", "-Werror", "-fsyntax-only",
                     text_of("-I%s/include", TEST_SOURCE_FOLDER), ".out/use.c")
                     .status == 0;
    }
    return count;
}

TEST(the_header_gives_typed_static_defaults)
{
    write_text("a.lvl", "a");
    write_text("t/ref.txt", "b");
    write_text("game.larder",
               "type Level { extensions = \"lvl\"; } asset Level start = \"a.lvl\";\n"
               "asset Map<Text> t = \"t/*\";");
    write_text("assets.manifest", UID_2 " a.lvl\n" UID_1 " t/ref.txt\n");
    larder_ok("build", "-o", ".out/game.pack", "--header", ".out/keys.h");
    const char *header = read_text(".out/keys.h");
    assert_contains(header, "ASSET_START_ref LARDER_REFERENCE(Level, 0xABCDEF0123456789U, "
                            "0xFEDCBA9876543210U)");
    assert_int_equal(languages_accepting("level", "ASSET_START_ref"), 2);
    assert_int_equal(languages_accepting("larder_text", "ASSET_T_REF_ref"), 2);
    assert_int_equal(languages_accepting("larder_text", "ASSET_START_ref"), 0);

    write_text("a.lvl", "edited");
    larder_ok("build", "-o", ".out/game.pack", "--header", ".out/keys.h");
    assert_string_equal(read_text(".out/keys.h"), header);
}

TEST(only_the_declaration_that_a_uid_loads_has_a_static_default)
{
    write_solid_png("a.png", 8, 8, 0xFF);
    write_text("game.larder", "asset Texture whole = \"a.png\"; asset Image raw = \"a.png\";\n"
                              "[MaxSize(2)] asset Texture small = \"a.png\";");
    write_text("assets.manifest", UID_1 " a.png\n");
    larder_ok("build", "-o", ".out/game.pack", "--header", ".out/keys.h");
    const char *header = read_text(".out/keys.h");
    assert_contains(header, "ASSET_WHOLE_ref");
    assert_contains(header, "ASSET_RAW_ref");
    assert_lacks(header, "ASSET_SMALL_ref");

    larder_server *server = start_server((larder_server_desc){.pack = ".out/game.pack"});
    assert_true(larder_is_same(larder_load(server, "Texture", "uid:" UID_1),
                               larder_load(server, "Texture", "whole")));
}

TEST(a_damaged_manifest_opens_or_is_refused_at_a_line)
{
    static const char whole[] = UID_1 " \"a\\x0a\\\\\"\r\n" UID_2 " b/c\n";
    for (size_t i = 0; i < 2 * (sizeof whole - 1); i++) {
        char *text = text_of("%s", whole);
        text[i / 2] = (char)(text[i / 2] ^ 0x54);
        write_bytes("assets.manifest", text, i % 2 ? sizeof whole - 1 : i / 2);
        larder_error error;
        larder_database *database = larder_database_open(NULL, &error);
        if (database) {
            assert_in_range(larder_database_list(database, LARDER_KIND_ANY, NULL, NULL), 0, 2);
        } else {
            assert_contains(error.message, "[bad-manifest]");
        }
        larder_database_close(database);
    }
}

TEST(a_lack_of_memory_loses_no_uid_and_leaves_no_half_move)
{
    write_text("a.txt", "a");
    write_text("game.larder", "asset Text a = \"b.txt\";");
    write_text("assets.manifest", UID_1 " a.txt\n");
    larder_ok("scan");
    run_ok("mv", "a.txt", "b.txt");
    for (uint32_t fail_at = 1; file_exists("b.txt"); fail_at++) {
        counting_allocator counter;
        counting_allocator_init(&counter, fail_at);
        larder_error error = {0};
        larder_database *database =
            larder_database_open(&(larder_database_desc){.allocator = counter.allocator}, &error);
        bool ok = database && larder_database_scan(database, &error) &&
                  larder_database_move(database, "b.txt", "c.txt", &error);
        larder_database_close(database);
        assert_int_equal(counter.live, 0);
        assert_true(ok || error.code == LARDER_ERROR_OUT_OF_MEMORY);
        assert_int_equal(file_exists("c.txt"), ok);
        assert_contains(read_text("game.larder"), ok ? "c.txt" : "b.txt");
        assert_string_equal(read_text("assets.manifest"), ok ? UID_1 " c.txt\n" : UID_1 " a.txt\n");
    }
}

TEST(a_manifest_that_is_written_during_a_scan_is_not_overwritten)
{
    write_text("a.txt", "a");
    database_session session;
    assert_true(larder_session_open(NULL, ".", NULL, &session, NULL));
    assert_true(larder_session_read(&session) && larder_session_scan(&session, NULL));
    write_text("assets.manifest", UID_1 " a.txt\n");
    assert_false(larder_session_save(&session));
    assert_contains(session.fault.message, "assets.manifest: another program changed it");
    larder_session_close(&session);
    assert_string_equal(read_text("assets.manifest"), UID_1 " a.txt\n");
}

TEST(an_open_database_gives_back_the_uids_that_the_manifest_lost)
{
    const char *whole = UID_1 " a.txt\n" UID_2 " b.txt\n";
    write_text("a.txt", "a");
    write_text("b.txt", "b");
    write_text("assets.manifest", whole);
    larder_database *database = open_database((larder_database_desc){0});

    write_text("assets.manifest", UID_1 " a.txt\n");
    assert_true(larder_database_scan(database, NULL) && larder_database_save(database, NULL));
    assert_string_equal(read_text("assets.manifest"), whole);

    run_ok("rm", "assets.manifest");
    assert_true(larder_database_save(database, NULL));
    assert_string_equal(read_text("assets.manifest"), whole);
    close_all();
}
