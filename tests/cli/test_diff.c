/* larder diff: what differs between two packs. */
#include "support/versions.h"

TEST(diff_lists_each_kind_of_change_and_the_cost)
{
    build_two_versions();
    run_result answer = larder_ok("diff", "1.pack", "2.pack", "--json");
    assert_string_equal(member_of(answer, "added"), "notes/added.txt ");
    assert_string_equal(member_of(answer, "removed"), "notes/gone.txt ");
    assert_string_equal(member_of(answer, "changed"), "notes rules.txt ");
    assert_string_equal(member_of(answer, "moved"), "notes/new.txt ");
    const char *text = larder_ok("diff", "1.pack", "2.pack").out;
    assert_contains(text, "notes/old.txt -> notes/new.txt");
    assert_contains(text, "1 added, 1 removed, 2 changed, 1 moved; the identity differs");
    assert_contains(larder_ok("diff", "2.pack", "2.pack").out, "no update is needed");
    assert_contains(larder("diff", "1.pack", "2.patch").err, "2.patch: error: this is a patch");

    write_text("p/game.larder", "asset Bytes rules = \"rules.txt\";");
    larder_ok("build", "p", "-o", "3.pack");
    assert_string_equal(member_of(larder_ok("diff", "2.pack", "3.pack", "--json"), "changed"),
                        "rules.txt ");
}

TEST(diff_does_not_call_a_build_unchanged_when_a_further_pack_may_differ)
{
    write_text("p/game.larder", "[Pack(\"town\"), Client] asset Text town = \"town.txt\";");
    write_text("p/town.txt", "small");
    larder_ok("build", "p", "-o", "1.pack");
    write_text("p/town.txt", "large");
    larder_ok("build", "p", "-o", "2.pack");
    assert_contains(larder_ok("diff", "1.pack", "2.pack").out,
                    "needed for this one\nThe build's other packs were not compared");

    const char *further = larder_ok("diff", "1.town.pack", "2.town.pack").out;
    assert_contains(further, "1 changed");
    assert_lacks(further, "other packs");
}
