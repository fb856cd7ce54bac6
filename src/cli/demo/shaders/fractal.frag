precision highp float;
uniform vec4 seed;
varying vec2 point;

void main() {
    vec2 z = point, last = point;
    float steps = 0.0;
    for (int i = 0; i < 40; i++) {
        vec2 next = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + seed.xy;
        // An orbit that has escaped overflows to infinity and then to NaN, which fails too.
        if (64.0 >= dot(z, z)) {
            steps += 1.0;
            last = next;
        }
        z = next;
    }
    float depth = (steps - log2(log2(max(dot(last, last), 2.0))) + 2.0) / 40.0;
    float shine = clamp(1.5 * normalize(last).y, 0.0, 1.0) + fract(last.x);
    vec3 glow = 0.5 - 0.5 * cos(6.0 * depth + vec3(0.0, 0.5, 1.1));
    gl_FragColor = vec4(glow * (0.9 + 0.05 * shine), 1.0);
}
