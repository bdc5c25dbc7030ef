/* The example game, run with no display and judged by the pictures that it saves. */
#include "examples/picture.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define BUILT TEST_BUILD_FOLDER "/examples"

static const char assets[] = TEST_SOURCE_FOLDER "/examples/game/assets";

/* The picture is three times the size of the room, whose tiles are 16 pixels a side. */
enum { ZOOM = 3, TILE = 16 * ZOOM };

typedef struct area {
    uint32_t left, top, right, bottom;
} area;

static const area title_area = {0, 0, 9 * TILE, TILE};
static const area top_cheese_area = {4 * TILE, 2 * TILE, 5 * TILE, 3 * TILE};

static size_t count_pixels(picture frame, area where, bool (*matches)(const uint8_t *pixel))
{
    size_t count = 0;
    for (size_t y = where.top; y < where.bottom; y++) {
        for (size_t x = where.left; x < where.right; x++) {
            count += matches(&frame.pixels[(y * frame.width + x) * 4]);
        }
    }
    return count;
}

static bool is_lettering(const uint8_t *pixel)
{
    return pixel[0] == 255 && pixel[1] == 226 && pixel[2] == 140;
}

/* The lamp dims a sprite, but adds no other colour to it. */
static bool is_green(const uint8_t *pixel)
{
    return pixel[0] == 0 && pixel[1] > 128 && pixel[2] == 0;
}

static bool is_yellow(const uint8_t *pixel)
{
    return pixel[0] > 170 && pixel[1] > 130 && pixel[2] < 70;
}

TEST(the_game_draws_a_frame_from_its_pack_and_leaves_nothing_held)
{
    setenv("SDL_VIDEODRIVER", "dummy", 1);
    run_result result = run_ok(BUILT "/example-game", BUILT "/game.pack", "frame.png");
    assert_contains(result.out, "frame.png");
    assert_string_equal(result.err, "");

    picture frame = read_picture("frame.png");
    assert_int_equal(frame.width, 20 * TILE);
    assert_int_equal(frame.height, 10 * TILE);
    assert_true(count_pixels(frame, title_area, is_lettering) > 1000);
    assert_true(count_pixels(frame, top_cheese_area, is_yellow) > 300);
}

typedef struct live_game {
    pid_t process;
    FILE *output;
} live_game;

/* Under `timeout`, so that a failed test leaves nothing running. */
static live_game start_live_game(void)
{
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);

    live_game game = {.output = fdopen(ends[0], "r")};
    char *program = BUILT "/example-game-live";
    char *arguments[] = {"timeout", "120", program, "assets", "live.png", NULL};
    assert_int_equal(posix_spawnp(&game.process, "timeout", &actions, NULL, arguments, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    return game;
}

static void await_line(live_game game, const char *part)
{
    char line[2048];
    do {
        assert_non_null(fgets(line, sizeof line, game.output));
    } while (!strstr(line, part));
}

/* Puts the file `new` in an asset's place in one step, and returns the picture that follows the
 * reload of `asset`. */
static picture save_as(live_game game, const char *path, const char *asset)
{
    assert_int_equal(rename("new", text_of("assets/%s", path)), 0);
    await_line(game, text_of("Reloaded %s", asset));
    await_line(game, "live.png");
    return read_picture("live.png");
}

TEST(the_live_game_shows_a_saved_sprite_text_and_level_and_outlives_a_faulty_one)
{
    setenv("SDL_VIDEODRIVER", "dummy", 1);
    run_ok(BUILT "/example-game", BUILT "/game.pack", "packed.png");
    run_ok("cp", "-R", assets, "assets");
    live_game game = start_live_game();
    await_line(game, "live.png");
    picture frame = read_picture("live.png");
    assert_true(are_same(frame, read_picture("packed.png")));
    assert_int_equal(count_pixels(frame, top_cheese_area, is_green), 0);

    write_solid_png("new", 16, 16, 0x00ff00ff);
    frame = save_as(game, "art/things/cheese.png", "Atlas");
    assert_int_equal(count_pixels(frame, top_cheese_area, is_green), TILE * TILE);

    write_text("new", "|short|\n");
    assert_int_equal(rename("new", "assets/levels/pantry.lvl"), 0);
    await_line(game, "line 1: this row does not fit");

    /* The font's L is 11 dots. */
    write_text("new", "LL\n");
    frame = save_as(game, "text/title.txt", "text/title.txt");
    assert_int_equal(count_pixels(frame, title_area, is_lettering), 2 * 11 * ZOOM * ZOOM);
    assert_int_equal(count_pixels(frame, top_cheese_area, is_green), TILE * TILE);

    write_text("new", "c art/things/cheese.png\r\n|                   c|\r\n");
    frame = save_as(game, "levels/pantry.lvl", "levels/pantry.lvl");
    assert_int_equal(count_pixels(frame, top_cheese_area, is_green), 0);
    assert_int_equal(count_pixels(frame, (area){19 * TILE, 0, 20 * TILE, TILE}, is_green),
                     TILE * TILE);

    int status = 0;
    assert_int_equal(kill(game.process, SIGTERM), 0);
    assert_int_equal(waitpid(game.process, &status, 0), game.process);
    assert_int_equal(status, 0);
    assert_int_equal(fclose(game.output), 0);
}
