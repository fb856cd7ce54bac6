precision highp float;
uniform vec4 time;
varying vec2 point;

void main() {
    vec2 c = point * vec2(1.4, 1.05) - vec2(0.6 + time.x, 0.0);
    vec2 z = c;
    float steps = 0.0;
    for (int i = 0; i < 128; i++) {
        if (dot(z, z) > 16.0) break;
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        steps += 1.0;
    }
    gl_FragColor = vec4(0.5 + 0.5 * cos(0.2 * steps + vec3(0.0, 0.7, 1.4)), 1.0);
}
