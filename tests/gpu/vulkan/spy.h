/* Stands between Larder and the real device, to count its calls and to play a poorer device. */
#pragma once

#include "gpu/conformance/stage.h"
#include "gpu/vulkan/rig.h"

typedef struct vulkan_spy {
    /* Set these before attaching. */
    bool is_incoherent;  /* the device sees only what has been flushed */
    VkFormat unfiltered; /* a format that lacks linear filtering */
    uint32_t max_side;   /* 0 leaves each of these two as it is */
    uint64_t max_image_size;

    /* Set these at any time. */
    uint64_t memory_limit; /* on the bytes allocated at once; 0 is none */
    bool is_slow;          /* a fence is signalled only for one who waits */
    uint32_t fail_at;      /* which of the calls that can fail does, from 1; 0 is none */
    VkResult failure;      /* what it returns; a loss lasts */

    uint32_t calls; /* that can fail */
    uint32_t submissions;
    uint32_t waits; /* that may block */
    uint32_t allocations;
    uint32_t destroyed_images;
    uint64_t memory; /* allocated now */
} vulkan_spy;

extern vulkan_spy spy;

/* A stage with no device attached yet, whose rig lends the device through a zeroed spy. */
test_stage open_spied_stage(larder_server_desc server, larder_gpu_desc gpu);
