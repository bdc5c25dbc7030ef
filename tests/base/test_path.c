/* Paths as text. */
#include "support/support.h"

#include "base/path.h"

static const char *resolved(const char *folder, const char *path)
{
    asset_path out;
    larder_error error;
    return text_of("%s",
                   larder_path_resolve(folder, path, &out, &error) ? out.text : error.message);
}

TEST(dots_and_doubled_slashes_resolve_away)
{
    assert_string_equal(resolved("", "./a.png"), "a.png");
    assert_string_equal(resolved("", "x/../a.png"), "a.png");
    assert_string_equal(resolved("art/ui", "..//tiles/./a.png"), "art/tiles/a.png");
    assert_string_equal(resolved("art", ".."), "");
    assert_string_equal(resolved("", "...x/..y"), "...x/..y");
}

TEST(a_path_cannot_leave_the_root)
{
    assert_contains(resolved("art", "../../a.png"), "leaves the project");
    assert_contains(resolved("", "/etc/a.png"), "absolute");
    assert_contains(resolved("", "C:\\art\\a.png"), "absolute");
}

TEST(a_path_may_reach_its_limits_but_not_pass_them)
{
    char *longest = memset(test_bytes(1025), 'a', 1024);
    assert_string_equal(resolved("", longest), longest);
    assert_contains(resolved("", text_of("%sa", longest)), "1024 bytes");

    char *deepest = "a";
    for (int depth = 1; depth < 128; depth++) {
        deepest = text_of("%s/a", deepest);
    }
    assert_string_equal(resolved("", deepest), deepest);
    assert_contains(resolved(deepest, "a"), "128 folders");
}

TEST(within_matches_whole_names)
{
    assert_string_equal(larder_path_within("art", "art/a.png"), "a.png");
    assert_string_equal(larder_path_within("", "art"), "art");
    assert_string_equal(larder_path_within("/", "/art"), "art");
    assert_string_equal(larder_path_within("art", "art"), "");
    assert_null(larder_path_within("art", "artist/a.png"));
}

TEST(letter_case_is_ignored_beyond_ascii)
{
    assert_true(larder_equals_caseless("Hero.PNG", "hero.png"));
    assert_true(larder_equals_caseless("ÉŁΩЖЁ勇", "éłωжё勇"));
    assert_false(larder_equals_caseless("é", "e"));
    assert_false(larder_equals_caseless("勇", "者"));
    assert_false(larder_equals_caseless("hero", "heroes"));
}

TEST(clutter_is_known_by_name)
{
    const char *clutter[] = {".git", "Thumbs.db", "Desktop.ini", "a.png~", "a.blend1", "__MACOSX"};
    for (size_t i = 0; i < COUNT_OF(clutter); i++) {
        assert_true(larder_is_clutter(clutter[i]));
    }
    const char *assets[] = {"a.blend", "a.blender", "~a.png", "thumbs.png", "a"};
    for (size_t i = 0; i < COUNT_OF(assets); i++) {
        assert_false(larder_is_clutter(assets[i]));
    }
}
