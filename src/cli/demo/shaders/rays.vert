#version 300 es
uniform mat4 projection;
// Where the ray through this pixel is at depth 1.
out vec3 ray;

void main() {
    vec2 corner = 4.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0;
    ray = vec3(corner / vec2(projection[0][0], projection[1][1]), -1.0);
    gl_Position = vec4(corner, 0.0, 1.0);
}
