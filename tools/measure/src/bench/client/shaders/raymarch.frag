precision highp float;
uniform vec4 time;
varying vec2 point;

// Rows of balls and rings on a floor.
float distance_to_scene(vec3 at) {
    vec3 local = vec3(mod(at.x, 3.0) - 1.5, at.y - 0.6, mod(at.z, 3.0) - 1.5);
    float ring = length(vec2(length(local.xz) - 0.9, local.y)) - 0.1;
    return min(at.y, min(length(local) - 0.5, ring));
}

// How far the ray gets, or a negative number if it escapes.
float march(vec3 from, vec3 direction, float reach) {
    float travelled = 0.02;
    for (int i = 0; i < 48; i++) {
        float gap = distance_to_scene(from + direction * travelled);
        if (gap < 0.002 * travelled) return travelled;
        travelled += gap;
        if (travelled > reach) break;
    }
    return -1.0;
}

void main() {
    vec3 eye = vec3(time.x, 2.5, -4.0);
    vec3 direction = normalize(vec3(point.x, point.y * 0.75 - 0.4, 1.3));
    vec3 color = vec3(0.5, 0.7, 0.9);
    float depth = march(eye, direction, 25.0);
    if (depth > 0.0) {
        vec3 at = eye + direction * depth;
        vec2 nudge = vec2(0.002, 0.0);
        vec3 normal = normalize(vec3(
            distance_to_scene(at + nudge.xyy),
            distance_to_scene(at + nudge.yxy),
            distance_to_scene(at + nudge.yyx)) - distance_to_scene(at));
        vec3 sun = normalize(vec3(0.6, 0.7, -0.4));
        float light = max(dot(normal, sun), 0.0);
        if (light > 0.0 && march(at, sun, 3.0) > 0.0) light = 0.0;
        color = mix(color, vec3(0.9, 0.7, 0.5) * (0.2 + light), exp(-0.004 * depth * depth));
    }
    gl_FragColor = vec4(sqrt(color), 1.0);
}
