precision highp float;
uniform vec4 time;
varying vec2 point;

float scramble(vec2 cell) {
    vec2 seed = fract(cell * vec2(0.3719, 0.5813) + 0.17) * 41.0;
    return fract(seed.x * seed.y + seed.x);
}

float value_noise(vec2 at) {
    vec2 cell = floor(at);
    vec2 weight = smoothstep(0.0, 1.0, at - cell);
    float below = mix(scramble(cell), scramble(cell + vec2(1.0, 0.0)), weight.x);
    float above = mix(scramble(cell + vec2(0.0, 1.0)), scramble(cell + 1.0), weight.x);
    return mix(below, above, weight.y);
}

float clouds(vec2 at) {
    float sum = 0.0;
    float amplitude = 0.5;
    for (int octave = 0; octave < 5; octave++) {
        sum += amplitude * value_noise(at);
        at = mat2(1.7, 1.1, -1.1, 1.7) * at;
        amplitude *= 0.5;
    }
    return sum;
}

void main() {
    vec2 at = point * 3.0 + time.x;
    float height = clouds(at + 2.0 * clouds(at + 5.0));
    vec3 color;
    if (height < 0.45) {
        color = vec3(0.1, 0.3, 0.7) * (0.6 + height + 0.1 * sin(90.0 * height));
    } else if (height < 0.6) {
        color = mix(vec3(0.2, 0.5, 0.2), vec3(0.5, 0.4, 0.2), clouds(at * 9.0));
    } else {
        color = vec3(pow(height + 0.2, 2.2));
    }
    gl_FragColor = vec4(color, 1.0);
}
