precision highp float;
in vec3 eyePosition;
in vec3 eyeNormal;
flat in vec3 paint;

#ifdef ON_CHIP
__pixel_local_outEXT Surface {
    layout(rgba8) vec4 albedo;
    layout(rgb10_a2) vec4 normal;
    layout(r32f) float depth;
};
#else
layout(location = 0) out vec4 albedo;
layout(location = 1) out vec4 normal;
layout(location = 2) out float depth;
#endif

void main() {
    albedo = vec4(paint, 1.0);
    normal = vec4(0.5 * normalize(eyeNormal) + 0.5, 0.0);
    depth = -eyePosition.z;
}
