/* The generated header, as text and through C and C++ compilers. */
#include "support/planning.h"

#include "project/header.h"

#include <stdio.h>

static const char *header_of(const planned *result, diagnostic_list *diagnostics)
{
    byte_buffer text = {.allocator = &test_arena()->allocator};
    larder_diagnostics_init(diagnostics, &test_arena()->allocator);
    larder_header_write(&result->plan, &text, diagnostics);
    assert_false(text.failed);
    return buffer_text(&text);
}

/* Also saves it as .out/keys.h, where no glob sees it. */
static const char *header_for(const char *declarations)
{
    const planned *result = plan_of(declarations);
    assert_string_equal(messages_of(result), "");
    diagnostic_list diagnostics;
    const char *text = header_of(result, &diagnostics);
    assert_int_equal(diagnostics.error_count, 0);
    write_text(".out/keys.h", text);
    return text;
}

/* How many of the two languages accept a function with this body. */
static int languages_accepting(const char *body)
{
    write_text(".out/use.c", text_of("#include \"keys.h\"\n#include \"keys.h\"\n"
                                     "LARDER_DEFINE_TYPE(level, Level, int)\n"
                                     "void use(larder_server *s) { %s }\n",
                                     body));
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

static const char *game_header(void)
{
    make_files("hero.png|art/icons/sword.png|art/icons/big/axe-2.png|d/1.lvl|d/notes");
    return header_for("type Level { extensions = \"lvl\"; }\n"
                      "asset Texture hero = \"hero.png\";\n"
                      "asset Level int = \"d/1.lvl\";\n"
                      "asset List<Texture> run = \"*.png\";\n"
                      "asset Map<Texture> icons = \"art/icons/**/*.png\";\n"
                      "asset Map<Level> one = \"d/1.lvl\";\n"
                      "asset Folder data = \"d\";");
}

TEST(each_declaration_and_keyed_member_has_a_macro)
{
    assert_contains(
        game_header(),
        "#include <larder/larder.h>\n\n"
        "#define ASSET_HERO LARDER_KEY(Texture, \"hero\", NULL)\n"
        "#define ASSET_INT LARDER_KEY(Level, \"int\", NULL)\n"
        "#define ASSET_RUN LARDER_KEY(List_Texture, \"run\", NULL)\n\n"
        "#define ASSET_ICONS LARDER_KEY(Map_Texture, \"icons\", NULL)\n"
        "#define ASSET_ICONS_BIG_AXE_2 LARDER_KEY(Texture, \"icons\", "
        "\"art/icons/big/axe-2.png\")\n"
        "#define ASSET_ICONS_SWORD LARDER_KEY(Texture, \"icons\", \"art/icons/sword.png\")\n\n"
        "#define ASSET_ONE LARDER_KEY(Map_Level, \"one\", NULL)\n"
        "#define ASSET_ONE_1 LARDER_KEY(Level, \"one\", \"d/1.lvl\")\n\n"
        "#define ASSET_DATA LARDER_KEY(Folder, \"data\", NULL)\n"
        "#define ASSET_DATA_1 LARDER_KEY(Level, \"data\", \"d/1.lvl\")\n"
        "#define ASSET_DATA_NOTES LARDER_KEY(Bytes, \"data\", \"d/notes\")\n\n"
        "#endif\n");
}

TEST(a_misspelt_or_wrongly_typed_asset_does_not_compile)
{
    game_header();
    assert_int_equal(languages_accepting("larder_texture_load(s, ASSET_HERO);"
                                         "larder_texture_load(s, ASSET_ICONS_SWORD);"
                                         "larder_texture_list_load(s, ASSET_RUN);"
                                         "larder_texture_map_load(s, ASSET_ICONS);"
                                         "larder_folder_load(s, ASSET_DATA);"
                                         "larder_bytes_load(s, ASSET_DATA_NOTES);"
                                         "level_load(s, ASSET_INT); level_map_load(s, ASSET_ONE);"),
                     2);
    assert_int_equal(languages_accepting("larder_texture_load(s, ASSET_HREO);"), 0);
    assert_int_equal(languages_accepting("larder_text_load(s, ASSET_HERO);"), 0);
    assert_int_equal(languages_accepting("larder_texture_load(s, ASSET_ICONS);"), 0);
    assert_int_equal(languages_accepting("larder_texture_list_load(s, ASSET_ICONS);"), 0);
}

TEST(n8_awkward_file_names_reach_the_program_unchanged)
{
    const char override[] = {'r', '\xE2', '\x80', '\xAE', '1', 0};
    const char *names[] = {"%s",      "--",  "2d-map", "<script>", "a-b",    "a_b", "b\\\n#error",
                           "c*/d/*e", "int", "q\"\\",  override,   "t?\?/u", "é",   "勇者"};
    const char *wanted = "";
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        write_text(names[i], "");
        wanted = text_of("%s%s|", wanted, names[i]);
    }
    const char *header = header_for("asset Folder f = \".\";");
    assert_contains(header, "ASSET_F_2D_MAP ");
    assert_contains(header, "ASSET_F_E ");
    assert_contains(header, "ASSET_F_U52C7_U8005 ");

    const char *body = "";
    const char *macro = strstr(header, "#define ASSET_F ");
    while ((macro = strstr(macro + 1, "\n#define ASSET_F_")) != NULL) {
        macro += strlen("\n#define ");
        body = text_of("%sprintf(\"%%s|\", %.*s.member);", body, (int)strcspn(macro, " "), macro);
    }
    write_text(".out/print.c",
               text_of("#include \"keys.h\"\n#include <stdio.h>\nint main(void) { %s }\n", body));
    run_ok("cc", "-std=c11", "-Wall", "-Werror", text_of("-I%s/include", TEST_SOURCE_FOLDER),
           ".out/print.c", "-o", ".out/print");
    assert_string_equal(run_ok(".out/print").out, wanted);
    assert_int_equal(languages_accepting("larder_bytes_load(s, ASSET_F_INT);"), 2);
}

TEST(a_new_file_may_take_a_macro_away_but_never_takes_it_over)
{
    const char *declaration = "asset Map<Bytes> m = \"*\";";
    make_files("a.png");
    assert_contains(header_for(declaration), "ASSET_M_A LARDER_KEY(Bytes, \"m\", \"a.png\")");

    make_files("a.jpg");
    const char *header = header_for(declaration);
    assert_lacks(header, "ASSET_M_A ");
    assert_contains(header, "ASSET_M_A_PNG LARDER_KEY(Bytes, \"m\", \"a.png\")");

    make_files("a_png.txt");
    header = header_for(declaration);
    assert_lacks(header, "ASSET_M_A_PNG ");
    assert_contains(header, "ASSET_M_A_PNG_TXT LARDER_KEY(Bytes, \"m\", \"a_png.txt\")");
    assert_contains(header, "ASSET_M_A_JPG LARDER_KEY(Bytes, \"m\", \"a.jpg\")");

    const char *hashed = text_of("%.31s", strstr(header, "ASSET_M_A_PNG_x"));
    make_files("a-png|0");
    assert_contains(header_for(declaration),
                    text_of("%s LARDER_KEY(Bytes, \"m\", \"a.png\")", hashed));
}

TEST(a_member_gives_way_to_a_declared_name)
{
    make_files("a.png|b");
    const char *header = header_for("asset Map<Bytes> m = \"*\"; asset Text m_a = \"b\";");
    assert_contains(header, "ASSET_M_A LARDER_KEY(Text, \"m_a\", NULL)");
    assert_contains(header, "ASSET_M_A_PNG LARDER_KEY(Bytes, \"m\", \"a.png\")");
}

TEST(n8_two_declared_names_with_one_macro_are_an_error_that_names_both)
{
    make_files("a");
    diagnostic_list diagnostics;
    header_of(plan_of("asset Text hero = \"a\";\nasset Text Hero = \"a\";"), &diagnostics);
    assert_int_equal(diagnostics.error_count, 1);
    assert_string_equal(diagnostics.kept.items[0].code, "macro-clash");
    assert_int_equal(diagnostics.kept.items[0].line, 2);
    assert_contains(diagnostics.kept.items[0].message, "'Hero' and 'hero' (game.larder:1:12)");
}

TEST(edits_that_change_no_key_leave_the_header_the_same)
{
    make_files("a.png|b.png");
    const char *before = header_for("asset Texture hero = \"a.png\";");
    assert_string_equal(header_for("\n[Mips] asset Texture hero = \"b.png\";"), before);
}

TEST(the_headers_of_two_projects_go_together)
{
    make_files("a");
    header_for("asset Text first = \"a\";");
    assert_int_equal(rename(".out/keys.h", ".out/first.h"), 0);
    const char *second = header_for("asset Text second = \"a\";");
    write_text(".out/keys.h", text_of("#include \"first.h\"\n%s", second));
    assert_int_equal(
        languages_accepting("larder_text_load(s, ASSET_FIRST); larder_text_load(s, ASSET_SECOND);"),
        2);
}

TEST(x4_each_failed_allocation_fails_the_buffer_and_leaks_nothing)
{
    for (int i = 0; i < 500; i++) {
        make_files(text_of("file%d.bin", i));
    }
    const planned *result = plan_here();
    diagnostic_list diagnostics;
    const char *whole = header_of(result, &diagnostics);

    for (uint32_t fail_at = 1, calls = 1; fail_at <= calls + 1; fail_at++) {
        counting_allocator counter;
        counting_allocator_init(&counter, fail_at);
        byte_buffer text = {.allocator = &counter.allocator};
        larder_header_write(&result->plan, &text, &diagnostics);
        calls = counter.calls;
        assert_int_equal(text.failed, fail_at <= calls);
        assert_true(text.failed || strcmp(buffer_text(&text), whole) == 0);
        larder_buffer_free(&text);
        assert_int_equal(counter.live, 0);
    }
}
