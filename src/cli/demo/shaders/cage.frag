precision highp float;
uniform vec4 tint;
varying vec3 eyeNormal;
varying vec2 surface;

void main() {
    vec2 diagonal = vec2(12.0 * surface.x + 6.0 * surface.y, 6.0 * surface.y - 12.0 * surface.x);
    vec2 cell = abs(fract(diagonal) - 0.5);
    if (max(cell.x, cell.y) < 0.41)
        discard;
    float light = 0.6 + 0.4 * dot(normalize(eyeNormal), vec3(-0.4, 0.6, 0.7));
    gl_FragColor = vec4(tint.rgb * light * (gl_FrontFacing ? 1.0 : 0.5), 1.0);
}
