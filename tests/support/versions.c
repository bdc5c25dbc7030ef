/* Builds a small project in one version after another. */
#include "support/versions.h"

#include <jansson.h>
#include <stdio.h>

static const char game[] = "asset Text rules = \"rules.txt\"; asset Folder notes = \"notes\";";

void build_first_version(void)
{
    write_text("p/game.larder", game);
    write_text("p/rules.txt", "be kind");
    write_text("p/notes/kept.txt", "kept");
    write_text("p/notes/gone.txt", "gone");
    write_text("p/notes/old.txt", "moves");
    larder_ok("scan", "p");
    larder_ok("build", "p", "-o", "1.pack");
}

void build_version(const char *from, const char *to)
{
    larder_ok("build", "p", "-o", text_of("%s.pack", to));
    larder_ok("build", "p", "-o", text_of("%s.patch", to), "--base", text_of("%s.pack", from));
}

void build_two_versions(void)
{
    build_first_version();
    write_text("p/rules.txt", "be fair");
    write_text("p/notes/added.txt", "added");
    assert_int_equal(remove("p/notes/gone.txt"), 0);
    assert_int_equal(rename("p/notes/old.txt", "p/notes/new.txt"), 0);
    larder_ok("scan", "p");
    build_version("1", "2");
}

const char *member_of(run_result answer, const char *key)
{
    json_t *root = json_loads(answer.out, 0, NULL);
    json_t *member = json_object_get(root, key);
    assert_non_null(member);
    const char *text = json_is_integer(member)  ? text_of("%lld", json_integer_value(member))
                       : json_is_string(member) ? text_of("%s", json_string_value(member))
                                                : "";
    for (size_t i = 0; i < json_array_size(member); i++) {
        json_t *path = json_object_get(json_array_get(member, i), "path");
        text = text_of("%s%s ", text, json_string_value(path));
    }
    json_decref(root);
    return text;
}
