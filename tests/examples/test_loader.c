/* The console example of a game's own loader and processor. */
#include "support/support.h"

#define EXAMPLE TEST_BUILD_FOLDER "/examples/example-loader"

TEST(a_tune_of_one_second_is_processed_for_each_mixer)
{
    run_result result = run_ok(EXAMPLE, TEST_SOURCE_FOLDER "/examples/loader/assets", "chime.tune");
    assert_string_equal(result.out, "chime.tune has 3 notes\n"
                                    "at 48000 Hz it is 48000 samples\n"
                                    "at 16000 Hz it is 16000 samples\n");
}

TEST(the_loaders_error_reaches_the_game_with_the_files_name)
{
    write_text("bad.tune", "440 250\nloud\n");
    run_result result = run(EXAMPLE, ".", "bad.tune");
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "bad.tune: note 2 cannot be played");
}
