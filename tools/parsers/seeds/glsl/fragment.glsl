#extension GL_OES_standard_derivatives : enable
#extension all : warn
#line 40 2
precision highp float;
uniform lowp samplerCube sky;
uniform ivec2 steps;
varying vec4 ray; /* not normalised */
vec2 swap(vec2 v);
void main(void) {
    mat3 basis = mat3(ray.xyz, vec3(1), cross(ray.zyx, vec3(.5)));
    float weights[3], sum = 0., unused;
    int i = 07;
    do { weights[i / 4] = fwidth(ray.w); } while (--i > steps.x);
    while (bool more = sum < 4.0) {
        sum += (i++, smoothstep(0.0, 1.0, weights[i]));
        if (any(lessThan(swap(ray.xy), vec2(steps)))) discard;
        if (!more || basis != mat3(2.0)) break;
    }
    gl_FragData[0] = textureCube(sky, reflect(basis[1], -ray.xyz), atan(sum, mod(sum, 2.0)));
}
vec2 swap(vec2 v) { return v.yx; }
