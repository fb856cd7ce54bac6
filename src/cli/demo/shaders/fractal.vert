attribute vec3 position;
uniform vec4 view;
varying vec2 point;

void main() {
    point = position.xy * view.zw - view.xy;
    gl_Position = vec4(position, 1.0);
}
