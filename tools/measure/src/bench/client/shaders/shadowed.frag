uniform highp sampler2DShadow shadow_map;
in vec3 normal;
in vec3 in_shadow_map;
out vec4 result;

void main() {
    float lit = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            lit += texture(shadow_map, in_shadow_map + vec3(vec2(x, y) / 1024.0, -0.01));
        }
    }
    float diffuse = max(dot(normalize(normal), normalize(vec3(2.0, 0.0, 1.0))), 0.0);
    result = vec4(vec3(0.9, 0.7, 0.5) * (0.2 + diffuse * lit / 9.0), 1.0);
}
