uniform highp sampler2D positions;
uniform highp sampler2D normals;
uniform highp sampler2D colors;
out vec4 result;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 position = texelFetch(positions, pixel, 0).xyz;
    vec3 normal = texelFetch(normals, pixel, 0).xyz;
    vec4 color = texelFetch(colors, pixel, 0);
    vec3 light = vec3(0.05);
    for (int lamp = 0; lamp < 8; lamp++) {
        vec3 to_lamp = vec3(0.5 * float(lamp % 4) - 0.75, float(lamp / 4) - 0.5, 0.3) - position;
        vec3 direction = normalize(to_lamp);
        float gleam = pow(max(dot(normal, normalize(direction + vec3(0.0, 0.0, 1.0))), 0.001), color.w);
        light += (color.rgb * max(dot(normal, direction), 0.0) + gleam) * 0.06 / dot(to_lamp, to_lamp);
    }
    result = vec4(light / (1.0 + light), 1.0);
}
