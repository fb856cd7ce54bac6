in vec3 position;
in vec3 normal;
layout(location = 0) out vec4 positions;
layout(location = 1) out vec4 normals;
layout(location = 2) out vec4 colors; // Gloss in w.

void main() {
    positions = vec4(position, 1.0);
    normals = vec4(normalize(normal), 0.0);
    colors = vec4(mix(vec3(0.6, 0.4, 0.2), vec3(0.9, 0.8, 0.6), 0.5 + 5.0 * position.z), 24.0);
}
