in vec4 vertex;
in vec4 instance; // Position in xyz, angle in w.
uniform vec4 time;
out vec3 color;
out vec2 point;

void main() {
    float angle = 6.28 * instance.w + time.x;
    vec2 turned = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * vertex.xy;
    color = fract(float(gl_InstanceID) * vec3(0.137, 0.291, 0.413));
    point = vertex.xy;
    gl_Position = vec4(instance.xyz * 2.0 - 1.0 + vec3(0.012 * turned, 0.0), 1.0);
}
