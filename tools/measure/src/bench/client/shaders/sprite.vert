attribute vec4 vertex; // Position in xy, texture coordinate in zw.
varying vec2 point;

void main() {
    point = vertex.zw;
    gl_Position = vec4(vertex.xy, 0.0, 1.0);
}
