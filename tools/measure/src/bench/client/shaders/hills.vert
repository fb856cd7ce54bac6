// A height field that is the sum of WAVES sine waves.
attribute vec4 vertex;
uniform vec4 place; // Offset in xy, scale in zw.
uniform vec4 time;
varying vec3 position;
varying vec3 normal;

void main() {
    vec2 ground = vertex.xy * place.zw + place.xy;
    vec2 direction = vec2(7.0, 4.0);
    vec2 slope = vec2(0.0);
    float height = 0.0;
    float amplitude = 0.08;
    for (int wave = 0; wave < WAVES; wave++) {
        float phase = dot(ground, direction) + time.x;
        height += amplitude * sin(phase);
        slope += amplitude * cos(phase) * direction;
        direction = mat2(0.7, 0.85, -0.85, 0.7) * direction;
        amplitude *= 0.8;
    }
    position = vec3(ground, height);
    normal = normalize(vec3(-slope, 1.0));
    gl_Position = vec4(ground.x, ground.y + 0.5 * height, 0.5 * ground.y - height, 1.0 + 0.1 * ground.y);
}
