attribute vec3 position;
uniform vec4 offset;
varying vec2 place;

void main() {
    place = position.xy;
    gl_Position = vec4(position, 1.0) + offset;
}
