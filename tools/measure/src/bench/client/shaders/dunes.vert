// Ridges that fill the screen, seen from above at a slant, or from a low sun.
in vec4 vertex;
uniform vec4 time;
out vec3 position;
out vec3 normal;
out vec3 in_shadow_map;

void main() {
    vec2 phase = vertex.xy * vec2(14.0, 9.0) + time.x;
    position = vec3(vertex.xy, 0.1 * sin(phase.x) * sin(phase.y));
    normal = vec3(-vec2(1.4, 0.9) * cos(phase) * sin(phase.yx), 1.0);
    vec3 from_the_sun = 0.8 * vec3(position.x - 2.0 * position.z, position.y, -position.x - position.z);
    in_shadow_map = 0.5 + 0.5 * from_the_sun;
#ifdef FROM_THE_SUN
    gl_Position = vec4(from_the_sun, 1.0);
#else
    gl_Position = vec4(position.x, 1.1 * position.y + position.z, 0.5 * position.y - position.z, 1.0);
#endif
}
