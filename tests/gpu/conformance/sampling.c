/* Filters and wrap modes, on textures small enough to work out by hand. */
#include "gpu/conformance/stage.h"

/* Red rises to the right and green downwards. */
static const uint8_t corners[] = {0, 0, 0, 255, 255, 0, 0, 255, 0, 255, 0, 255, 255, 255, 0, 255};

static const larder_gpu_view *corners_with(test_stage *stage, larder_gpu_sampling sampling)
{
    return shown_texture(stage, larder_gpu_from_pixels(stage->gpu, 2, 2, corners, &sampling, NULL));
}

TEST(point_takes_the_nearest_texel_and_the_others_blend_four)
{
    test_stage stage = open_stage((larder_gpu_desc){0});
    rig_probe between = {0.375F, 0.625F, 0, 0};
    assert_samples(&stage,
                   corners_with(&stage, (larder_gpu_sampling){.filter = LARDER_FILTER_POINT}),
                   GPU_TEXTURE, between, (rig_colour){{0, 1, 0, 1}});
    assert_samples(&stage, corners_with(&stage, (larder_gpu_sampling){0}), GPU_TEXTURE, between,
                   (rig_colour){{0.25F, 0.75F, 0, 1}});
    assert_samples(&stage,
                   corners_with(&stage, (larder_gpu_sampling){.filter = LARDER_FILTER_TRILINEAR}),
                   GPU_TEXTURE, between, (rig_colour){{0.25F, 0.75F, 0, 1}});
    close_stage(&stage);
}

TEST(each_wrap_mode_holds_on_both_axes_with_each_filter)
{
    /* The centres of the texels from -2 to 5, of a row of two. */
    static const float wanted[3][8] = {
        [LARDER_WRAP_CLAMP] = {0, 0, 0, 1, 1, 1, 1, 1},
        [LARDER_WRAP_REPEAT] = {0, 1, 0, 1, 0, 1, 0, 1},
        [LARDER_WRAP_MIRROR] = {1, 0, 0, 1, 1, 0, 0, 1},
    };
    test_stage stage = open_stage((larder_gpu_desc){0});
    for (uint32_t mode = 0; mode < 9; mode++) {
        larder_gpu_sampling sampling = {.filter = mode / 3, .wrap = mode % 3};
        const larder_gpu_view *view = corners_with(&stage, sampling);
        for (size_t x = 0, y = 7; x < 8; x++, y--) {
            rig_probe probe = {((float)x - 1.5F) / 2, ((float)y - 1.5F) / 2, 0, 0};
            assert_samples(
                &stage, view, GPU_TEXTURE, probe,
                (rig_colour){{wanted[sampling.wrap][x], wanted[sampling.wrap][y], 0, 1}});
        }
    }
    close_stage(&stage);
}

TEST(only_trilinear_samples_mips_and_it_blends_them)
{
    static const uint8_t blue[] = {0, 0, 255, 255};
    test_stage stage = open_stage((larder_gpu_desc){0});
    for (larder_filter filter = 0; filter <= LARDER_FILTER_TRILINEAR; filter++) {
        larder_texture_data *data = test_bytes(sizeof *data);
        *data = (larder_texture_data){
            .width = 2,
            .height = 2,
            .layer_count = 1,
            .level_count = 2,
            .format = LARDER_FORMAT_RGBA8,
            .filter = filter,
            .levels = {{2, 2, corners, sizeof corners}, {1, 1, blue, sizeof blue}},
        };
        const larder_gpu_view *view =
            shown_texture(&stage, add_texture(stage.server, stage.gpu, NULL, data));
        for (int step = 0; step <= 3; step++) {
            float lod = (float)step / 2;
            float share = filter != LARDER_FILTER_TRILINEAR ? 0 : lod > 1 ? 1 : lod;
            assert_samples(&stage, view, GPU_TEXTURE, (rig_probe){0.75F, 0.25F, 0, lod},
                           (rig_colour){{1 - share, 0, share, 1}});
        }
    }
    close_stage(&stage);
}

TEST(trilinear_stops_at_the_last_level_of_a_short_chain)
{
    test_stage stage = open_stage((larder_gpu_desc){0});
    const painting *picture = paint((larder_texture_data){.width = 8,
                                                          .height = 8,
                                                          .level_count = 2,
                                                          .format = LARDER_FORMAT_BC3,
                                                          .filter = LARDER_FILTER_TRILINEAR},
                                    1);
    rig_colour wanted;
    memcpy(&wanted, painted_texel(picture, 1, 0, 0, 0), sizeof wanted);
    assert_samples(
        &stage, shown_texture(&stage, add_texture(stage.server, stage.gpu, NULL, &picture->data)),
        GPU_TEXTURE, (rig_probe){0.125F, 0.125F, 0, 3}, wanted);
    close_stage(&stage);
}

TEST(mips_made_for_the_games_pixels_average_light)
{
    test_stage stage = open_stage((larder_gpu_desc){0});
    for (int srgb = 0; srgb < 2; srgb++) {
        larder_gpu_sampling sampling = {.filter = LARDER_FILTER_TRILINEAR, .srgb = srgb};
        assert_samples(&stage, corners_with(&stage, sampling), GPU_TEXTURE,
                       (rig_probe){0.75F, 0.25F, 0, 1}, (rig_colour){{0.5F, 0.5F, 0, 1}});
    }
    close_stage(&stage);
}
