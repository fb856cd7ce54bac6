precision highp float;
uniform vec4 tint;
varying vec2 surface;

void main() {
    vec2 offset = 2.0 * surface - 1.0;
    float radius = length(offset);
    float glint = 1.0 - smoothstep(0.0, 0.25, distance(offset, vec2(-0.4, 0.45)));
    float alpha = 0.15 + 0.65 * pow(radius, 4.0) + 0.6 * glint;
    gl_FragColor = vec4(tint.rgb + glint, alpha * (1.0 - smoothstep(0.96, 1.0, radius)));
}
