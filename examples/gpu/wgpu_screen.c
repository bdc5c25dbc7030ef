/* A screen with no window, on wgpu-native, which answers requests before they return. */
#include "wgpu_screen.h"

#include "picture.h"

#include <wgpu.h>

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter, WGPUStringView message,
                       void *out, void *unused)
{
    (void)status, (void)message, (void)unused;
    *(WGPUAdapter *)out = adapter;
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                      void *out, void *unused)
{
    (void)status, (void)message, (void)unused;
    *(WGPUDevice *)out = device;
}

static void on_mapped(WGPUMapAsyncStatus status, WGPUStringView message, void *first, void *second)
{
    (void)status, (void)message, (void)first, (void)second;
}

static WGPUDevice open_device(void)
{
    WGPUAdapter adapter = NULL;
    WGPUDevice device = NULL;
    WGPUCallbackMode mode = WGPUCallbackMode_AllowSpontaneous;
    wgpuInstanceRequestAdapter(
        wgpuCreateInstance(NULL), NULL,
        (WGPURequestAdapterCallbackInfo){NULL, mode, on_adapter, &adapter, NULL});
    if (adapter) {
        /* Without this feature, compressed textures take four to eight times the memory. */
        WGPUFeatureName blocks = WGPUFeatureName_TextureCompressionBC;
        WGPUDeviceDescriptor desc = {.requiredFeatureCount =
                                         wgpuAdapterHasFeature(adapter, blocks) ? 1 : 0,
                                     .requiredFeatures = &blocks};
        wgpuAdapterRequestDevice(
            adapter, &desc, (WGPURequestDeviceCallbackInfo){NULL, mode, on_device, &device, NULL});
    }
    return device;
}

static WGPURenderPipeline make_pipeline(WGPUDevice device)
{
    static const char code[] =
        "@group(0) @binding(0) var image: texture_2d<f32>;\n"
        "@group(0) @binding(1) var how: sampler;\n"
        "struct Corner { @builtin(position) at: vec4f, @location(0) uv: vec2f }\n"
        "@vertex fn corner(@builtin(vertex_index) i: u32) -> Corner {\n"
        "    let uv = vec2f(f32(i & 1), f32(i >> 1)) * 2;\n"
        "    return Corner(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), uv);\n"
        "}\n"
        "@fragment fn colour(in: Corner) -> @location(0) vec4f {\n"
        "    return textureSample(image, how, in.uv);\n"
        "}\n";
    WGPUShaderSourceWGSL source = {{.sType = WGPUSType_ShaderSourceWGSL}, {code, WGPU_STRLEN}};
    WGPUShaderModule module = wgpuDeviceCreateShaderModule(
        device, &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain});
    WGPUColorTargetState target = {.format = WGPUTextureFormat_RGBA8UnormSrgb,
                                   .writeMask = WGPUColorWriteMask_All};
    WGPUFragmentState fragment = {.module = module,
                                  .entryPoint = {"colour", WGPU_STRLEN},
                                  .targetCount = 1,
                                  .targets = &target};
    WGPURenderPipelineDescriptor desc = {
        .vertex = {.module = module, .entryPoint = {"corner", WGPU_STRLEN}},
        .primitive.topology = WGPUPrimitiveTopology_TriangleList,
        .multisample = {.count = 1, .mask = UINT32_MAX},
        .fragment = &fragment};
    return wgpuDeviceCreateRenderPipeline(device, &desc);
}

bool screen_open(screen *out)
{
    out->device = open_device();
    if (!out->device) {
        return false;
    }
    WGPUTextureDescriptor target = {
        .usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc,
        .dimension = WGPUTextureDimension_2D,
        .size = {SIDE, SIDE, 1},
        .format = WGPUTextureFormat_RGBA8UnormSrgb,
        .mipLevelCount = 1,
        .sampleCount = 1,
    };
    WGPUBufferDescriptor pixels = {.usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst,
                                   .size = PICTURE_SIZE};
    out->queue = wgpuDeviceGetQueue(out->device);
    out->target = wgpuDeviceCreateTexture(out->device, &target);
    out->pixels = wgpuDeviceCreateBuffer(out->device, &pixels);
    out->pipeline = make_pipeline(out->device);
    out->layout = wgpuRenderPipelineGetBindGroupLayout(out->pipeline, 0);
    return true;
}

void screen_draw(const screen *to, WGPUBindGroup group)
{
    WGPURenderPassColorAttachment attachment = {.view = wgpuTextureCreateView(to->target, NULL),
                                                .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                .loadOp = WGPULoadOp_Clear,
                                                .storeOp = WGPUStoreOp_Store};
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(to->device, NULL);
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
        encoder,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &attachment});
    wgpuRenderPassEncoderSetPipeline(pass, to->pipeline);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
    wgpuCommandEncoderCopyTextureToBuffer(
        encoder,
        &(WGPUTexelCopyTextureInfo){.texture = to->target, .aspect = WGPUTextureAspect_All},
        &(WGPUTexelCopyBufferInfo){{0, SIDE * 4, SIDE}, to->pixels},
        &(WGPUExtent3D){SIDE, SIDE, 1});

    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuQueueSubmit(to->queue, 1, &commands);
    wgpuDevicePoll(to->device, true, NULL);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
    wgpuTextureViewRelease(attachment.view);
}

const uint8_t *screen_read(const screen *from)
{
    wgpuBufferMapAsync(from->pixels, WGPUMapMode_Read, 0, PICTURE_SIZE,
                       (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                   .callback = on_mapped});
    wgpuDevicePoll(from->device, true, NULL);
    return wgpuBufferGetConstMappedRange(from->pixels, 0, PICTURE_SIZE);
}
