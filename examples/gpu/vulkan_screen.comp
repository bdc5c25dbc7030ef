#version 450
// Fills the picture with one texture, and encodes it as sRGB as a swapchain would.

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D image;
layout(binding = 1) writeonly buffer picture { uint pixels[]; };

void main()
{
    uvec2 size = gl_NumWorkGroups.xy * gl_WorkGroupSize.xy;
    uvec2 at = gl_GlobalInvocationID.xy;
    vec4 light = textureLod(image, (vec2(at) + 0.5) / vec2(size), 0);
    vec3 encoded = mix(1.055 * pow(light.rgb, vec3(1 / 2.4)) - 0.055, 12.92 * light.rgb,
                       lessThan(light.rgb, vec3(0.0031308)));
    pixels[at.y * size.x + at.x] = packUnorm4x8(vec4(encoded, light.a));
}
