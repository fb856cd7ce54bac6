#version 100
#define SCALE(v, by) ((v) * float(by))
#if defined(GL_ES) && (__VERSION__ >= 100 || 1 << 2 == 4)
#pragma STDGL invariant(all)
#else
#error not embedded
#endif
struct Light { vec3 place; float power[2]; };
uniform Light lights[2];
uniform mat4 view;
uniform sampler2D heights;
attribute vec4 corner;
attribute mat2 twist;
varying vec3 shade[2];
const int COUNT = int(max(1.0, 2.0)) * 3 / 2 - 1;
float fall(in Light light, inout vec3 at, out bool near) {
    near = distance(light.place, at) < 1e-2;
    if (near) return 0.0;
    at.zx += twist * at.xy;
    return light.power[1] / dot(at, at);
}
void main() {
    vec3 at = corner.xyz;
    bool near;
    for (int i = 0; i < COUNT; ++i) {
        shade[i] = vec3(fall(lights[i], at, near));
        if (near ^^ i == 1) continue; else at[i]--;
    }
    gl_PointSize = texture2DLod(heights, at.st, 0.0).r;
    gl_Position = view * vec4(SCALE(at, 0x2), 1);
}
// fragment
precision mediump float;
invariant varying vec3 shade[2];
void main() { gl_FragColor = vec4(gl_FrontFacing ? shade[0] : shade[1], gl_PointCoord.x); }
