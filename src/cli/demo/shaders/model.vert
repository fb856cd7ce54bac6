attribute vec3 position;
attribute vec3 normal;
attribute vec2 uv;
uniform mat4 projection;
uniform mat4 modelView;
varying vec3 toEye;
varying vec3 eyeNormal;
varying vec2 surface;

void main() {
    vec4 eyePosition = modelView * vec4(position, 1.0);
    toEye = -eyePosition.xyz;
    eyeNormal = (modelView * vec4(normal, 0.0)).xyz;
    surface = uv;
    gl_Position = projection * eyePosition;
}
