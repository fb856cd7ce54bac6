attribute vec4 vertex;
uniform vec4 place; // Offset in xy, scale in zw.
varying vec2 point;

void main() {
    point = vertex.xy;
    gl_Position = vec4(vertex.xy * place.zw + place.xy, 0.0, 1.0);
}
