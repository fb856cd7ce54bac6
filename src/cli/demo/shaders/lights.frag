precision highp float;
uniform vec4 lightPosition[3];
uniform vec4 lightColor[3];
varying vec3 toEye;
varying vec3 eyeNormal;

void main() {
    vec3 normal = normalize(eyeNormal);
    vec3 view = normalize(toEye);
    vec3 color = vec3(0.04);
    for (int i = 0; i < 3; i++) {
        vec3 light = normalize(lightPosition[i].xyz + toEye);
        float diffuse = max(dot(normal, light), 0.0);
        float specular = pow(clamp(dot(normal, normalize(light + view)), 0.0, 1.0), 60.0);
        color += lightColor[i].rgb * 0.8 * diffuse + 0.7 * specular;
    }
    gl_FragColor = vec4(color, 1.0);
}
