in vec3 color;
in vec2 point;
out vec4 result;

void main() {
    result = vec4(color * (1.0 - 0.3 * dot(point, point)), 1.0);
}
