/* What a WebGPU game already has: a device, something to draw into, and a pipeline that fills it
 * with one texture. Nothing here knows of Larder. It lasts until the program ends. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <webgpu.h>

typedef struct screen {
    WGPUDevice device;
    WGPUQueue queue;
    WGPUTexture target;
    WGPUBuffer pixels;
    WGPURenderPipeline pipeline;
    WGPUBindGroupLayout layout; /* a texture view at binding 0, and its sampler at 1 */
} screen;

bool screen_open(screen *out);
void screen_draw(const screen *to, WGPUBindGroup group);

/* The last frame as RGBA. Call it once. */
const uint8_t *screen_read(const screen *from);
