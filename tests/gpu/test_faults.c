/* Devices that are lost or full, and memory that runs out. */
#include "support/fake_gpu.h"

#include <larder/processor.h>

static larder_outcome bind_material(void *user, larder_processing *call, larder_error *error)
{
    (void)error;
    fake_gpu *fake = user;
    assert_ptr_equal(call->backend, fake->gpu);
    call->result = fake;
    return LARDER_OUTCOME_DONE;
}

static void unbind_material(void *user, void *backend, void *result)
{
    (void)backend;
    (void)result;
    assert_false(((fake_gpu *)user)->has_waited);
}

TEST(a_loss_destroys_the_games_results_and_then_everything_which_all_return)
{
    fake_gpu *fake = fake_open((larder_gpu_desc){0});
    larder_processor_desc desc = {.name = "material",
                                  .backend = "larder_gpu",
                                  .process = bind_material,
                                  .destroy = unbind_material,
                                  .user = fake};
    larder_processor material = larder_register_processor(fake->server, &desc, NULL);
    larder_gpu_texture texture = larder_gpu_from_pixels(fake->gpu, 1, 1, "RGBA", NULL, NULL);
    fake_frames(fake, 1);
    const larder_gpu_view *view = larder_gpu_texture_view(fake->gpu, texture);
    uint32_t revision = view->revision;

    larder_gpu_lose(fake->gpu);
    assert_true(fake->was_lost && !fake->is_attached);
    assert_false(fake_frames(fake, 2));
    assert_null(larder_result(fake->server, material, (larder_handle){0}));
    assert_int_equal(view->texture | view->view | view->sampler, 0);
    assert_int_equal(larder_gpu_state_of(fake->gpu, texture.handle), LARDER_LOADING);
    assert_int_equal(larder_gpu_stats_of(fake->gpu)->resident_bytes, 0);

    assert_true(fake_attach(fake, NULL));
    assert_true(view->is_placeholder && view->texture && view->sampler);
    assert_true(fake_frames(fake, 1));
    assert_int_equal(view->revision, revision + 3);
    assert_memory_equal(fake_image_of(view)->levels[0], "RGBA", 4);
    assert_non_null(larder_result(fake->server, material, (larder_handle){0}));
    fake_close(fake);
    assert_false(fake->was_lost);
}

TEST(a_second_device_is_refused_and_freed)
{
    fake_gpu *fake = fake_open((larder_gpu_desc){0});
    fake_gpu second = {.base = fake->base, .gpu = fake->gpu};
    larder_error error;
    assert_false(fake_attach(&second, &error));
    assert_int_equal(error.code, LARDER_ERROR_EXISTS);
    assert_true(fake->is_attached && !second.is_attached);
    fake_close(fake);
}

TEST(a_failed_submission_is_reported_and_counts_as_a_loss)
{
    fake_gpu *fake = fake_open((larder_gpu_desc){0});
    fake->fail_at = fake->calls + 1;
    fake_frames(fake, 2);
    assert_true(fake->was_lost && !fake->is_attached);
    const larder_event *event = larder_poll_event(fake->server);
    assert_true(event->kind == LARDER_EVENT_PROCESS_FAILED && larder_is_null(event->asset));
    fake_close(fake);
}

TEST(a_full_device_evicts_what_is_idle_and_is_tried_again_on_use)
{
    fake_gpu *fake = fake_open((larder_gpu_desc){.idle_frames = 5});
    fake_texture(fake, NULL, 4, 4);
    fake_frames(fake, 10);
    larder_gpu_texture texture = fake_texture(fake, "hero", 2, 2);
    fake->fail_at = fake->calls + 1;
    assert_true(fake_frames(fake, 1));

    larder_error error;
    assert_int_equal(larder_gpu_error_of(fake->gpu, texture.handle, &error),
                     LARDER_ERROR_OUT_OF_MEMORY);
    assert_string_equal(error.message, "hero: the fake device is full; use less");
    assert_int_equal(larder_gpu_stats_of(fake->gpu)->eviction_count, 1);
    for (int frame = 0; frame <= 6; frame++) {
        assert_int_equal(larder_gpu_state_of(fake->gpu, texture.handle), LARDER_FAILED);
        larder_gpu_texture_view(fake->gpu, texture);
        fake_frames(fake, 1);
    }
    assert_int_equal(larder_gpu_state_of(fake->gpu, texture.handle), LARDER_READY);
    fake_close(fake);
}

/* Pixels, tiles that need mips made, and an array of them. Each step is tried until it works, and
 * the array must then arrive, whichever one call was refused. */
static void play(fake_gpu *fake)
{
    const uint8_t *pixels = random_bytes(1, 6 * 3 * 4);
    larder_gpu_sampling sampling = {.filter = LARDER_FILTER_TRILINEAR};
    larder_gpu_texture sheet = {{0}};
    larder_gpu_texture tiles[2];
    size_t tile_count = 0;
    larder_gpu_array array = {{0}};
    const larder_gpu_view *view = NULL;

    for (int frame = 0; frame < 12; frame++) {
        larder_error error = {.code = LARDER_ERROR_OUT_OF_MEMORY};
        if (!fake->is_attached) {
            fake_attach(fake, &error);
        } else if (larder_is_null(sheet.handle)) {
            sheet = larder_gpu_from_pixels(fake->gpu, 6, 3, pixels, &sampling, &error);
        } else if (tile_count == 0) {
            tile_count = larder_gpu_slice(fake->gpu, sheet, &(larder_gpu_grid){3, 3, 0, 0}, tiles,
                                          2, &error);
        } else if (!view) {
            array = larder_gpu_make_array(fake->gpu, tiles, 2, &error);
        }
        assert_int_equal(error.code, LARDER_ERROR_OUT_OF_MEMORY);
        fake_frames(fake, 1);
        view = larder_gpu_array_view(fake->gpu, array);
    }

    if (!fake->is_attached || fake->batch < 2) { /* its very last calls were refused */
        assert_true(fake->is_attached || fake_attach(fake, NULL));
        fake_frames(fake, 1);
    }
    assert_true(view && !view->is_placeholder && view->level_count == 2);
    assert_memory_equal(fake_image_of(view)->levels[0] + 9 * 4, pixels + 3 * 4, 3 * 4);
    fake_close(fake);
}

TEST(any_call_of_the_device_may_fail)
{
    for (uint32_t fail_at = 1, calls = 1; fail_at <= calls; fail_at++) {
        fake_gpu *fake = fake_create((larder_gpu_desc){.idle_frames = 1}, NULL);
        fake->fail_at = fail_at;
        play(fake);
        calls = fake->calls;
    }
}

TEST(any_allocation_may_fail)
{
    for (uint32_t fail_at = 1, calls = 1; fail_at <= calls; fail_at++) {
        counting_allocator counter;
        counting_allocator_init(&counter, fail_at);
        fake_gpu *fake = fake_create((larder_gpu_desc){.idle_frames = 1}, &counter.allocator);
        if (fake) {
            play(fake);
        }
        assert_int_equal(shared_load(&counter.live), 0);
        calls = fake ? shared_load(&counter.calls) : fail_at + 1;
    }
}
