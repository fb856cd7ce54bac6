precision highp float;
varying vec3 position;
varying vec3 normal;

void main() {
    vec3 facing = normalize(normal);
    vec3 to_light = normalize(vec3(1.0, 0.5, 2.0) - position);
    vec3 halfway = normalize(to_light + normalize(vec3(0.0, -2.0, 2.0) - position));
    float diffuse = max(dot(facing, to_light), 0.0);
    float specular = pow(max(dot(facing, halfway), 0.0), 40.0);
    gl_FragColor = vec4(vec3(0.3, 0.6, 0.2) * (0.15 + diffuse) + specular, 1.0);
}
