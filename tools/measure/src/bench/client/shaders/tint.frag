precision highp float;
uniform vec4 tint;
varying vec2 point;

void main() {
    gl_FragColor = tint * (1.0 - 0.3 * dot(point, point));
}
