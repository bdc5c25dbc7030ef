/* A real game's data, with no declarations: Debian 12's supertux-data, in the folder that
 * SUPERTUX_DATA names. `./dev supertux` fetches it and runs this. */
#include "support/support.h"

#include <larder/larder.h>

#include <jansson.h>
#include <stdlib.h>

enum { FILE_COUNT = 4056 };

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (const char *at = text; (at = strstr(at, part)); at++) {
        count++;
    }
    return count;
}

static void assert_every_entry_loads(const char *pack)
{
    larder_error error;
    larder_server *server = larder_server_create(&(larder_server_desc){.pack = pack}, &error);
    assert_non_null(server);
    json_t *listing = json_loads(larder_ok("ls", pack, "--json").out, 0, NULL);
    const json_t *entries = json_object_get(listing, "assets");
    assert_int_equal(json_array_size(entries), FILE_COUNT);

    for (size_t i = 0; i < FILE_COUNT; i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *path = json_string_value(json_object_get(entry, "path"));
        larder_handle asset = larder_load(server, NULL, path);
        if (larder_error_of(server, asset, &error) != LARDER_OK) {
            fail_msg("%s", error.message);
        }
        assert_int_equal(larder_state_of(server, asset), LARDER_READY);
        assert_non_null(larder_get(server, asset));
        assert_string_equal(larder_type_of(server, asset),
                            json_string_value(json_object_get(entry, "type")));
        larder_release(server, asset);
        larder_update(server);
    }
    assert_int_equal(larder_live_count(server), 0);
    json_decref(listing);
    larder_server_destroy(server);
}

TEST(supertux_builds_verifies_loads_and_gives_the_same_bytes_elsewhere_on_one_thread)
{
    const char *data = getenv("SUPERTUX_DATA");
    assert_non_null(data);

    /* Its two font links point outside it. */
    const char *said = larder_ok("build", data, "-o", "first.pack", "--cache", "first-cache").err;
    assert_int_equal(count_of(said, ": warning: "), 2);
    assert_contains(said, "fonts/NanumBarunGothic.ttf");
    assert_contains(said, "fonts/Roboto-Regular.ttf");
    assert_lacks(said, ": error: ");

    larder_ok("verify", "first.pack");
    assert_every_entry_loads("first.pack");

    run_ok("cp", "-RP", data, "another folder");
    larder_ok("build", "another folder", "-o", "second.pack", "-j", "1");
    run_ok("cmp", "first.pack", "second.pack");
}
