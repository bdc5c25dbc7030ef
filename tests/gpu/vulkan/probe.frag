#version 450
// One pixel for each probe. The build defines SAMPLER, and AT as the coordinates that it takes.

layout(binding = 0) uniform SAMPLER image;
layout(binding = 1) readonly buffer block { vec4 probes[]; };
layout(location = 0) out vec4 colour;

void main()
{
    vec4 probe = probes[int(gl_FragCoord.x)];
    colour = textureLod(image, probe.AT, probe.w);
}
