precision highp float;
in vec3 ray;
out vec4 color;

struct Light {
    vec4 position;
    vec4 color;
};
layout(std140) uniform Lights {
    Light lights[8];
};

#ifdef ON_CHIP
__pixel_local_inEXT Surface {
    layout(rgba8) vec4 albedo;
    layout(rgb10_a2) vec4 normal;
    layout(r32f) float depth;
};
#else
uniform highp sampler2D targets[3];
#endif

void main() {
#ifndef ON_CHIP
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 albedo = texelFetch(targets[0], pixel, 0);
    vec4 normal = texelFetch(targets[1], pixel, 0);
    float depth = texelFetch(targets[2], pixel, 0).x;
#endif
    vec3 light = vec3(0.05);
    for (int i = 0; i < lights.length(); i++) {
        vec3 toLight = lights[i].position.xyz - depth * ray;
        float facing = max(dot(2.0 * normal.xyz - 1.0, normalize(toLight)), 0.0);
        light += lights[i].color.rgb * facing / (1.0 + dot(toLight, toLight));
    }
    color = vec4(mix(vec3(0.05, 0.06, 0.10), albedo.rgb * light, albedo.a), 1.0);
}
