/* What the conformance tests share: a server, a context and a rig, and checks that draw. */
#pragma once

#include "gpu/rig.h"
#include "support/painting.h"

typedef struct test_stage {
    larder_server *server;
    larder_gpu *gpu;
    test_rig *rig;
} test_stage;

test_stage open_stage(larder_gpu_desc desc);

/* Fails the test if any event is left unread. */
void close_stage(test_stage *stage);

/* One frame's updates. Returns whether everything has arrived. */
bool next_frame(test_stage *stage);

/* These upload everything, and give a view that is not a placeholder. */
const larder_gpu_view *shown_texture(test_stage *stage, larder_gpu_texture texture);
const larder_gpu_view *shown_array(test_stage *stage, larder_gpu_array array);
const larder_gpu_view *shown_cube(test_stage *stage, larder_gpu_cube cube);

/* Where one layer of a view has to have come from. */
typedef struct layer_origin {
    const painting *picture;
    uint32_t layer;
    uint32_t x;
    uint32_t y;
} layer_origin;

/* Draws the centre of every texel of a layer or face, in its first `level_count` levels. */
void assert_draws(test_stage *stage, const larder_gpu_view *view, gpu_kind kind, uint32_t layer,
                  uint32_t level_count, layer_origin origin);

/* Draws one probe. */
void assert_samples(test_stage *stage, const larder_gpu_view *view, gpu_kind kind, rig_probe probe,
                    rig_colour wanted);

/* For a backend's own test of a device that has only RGBA8 and RGBA16F. */
void assert_draws_without_optional_formats(test_stage *stage);
