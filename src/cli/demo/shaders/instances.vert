#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
// For each instance: its centre and its radius.
layout(location = 3) in vec4 ball;
uniform mat4 projection;
uniform mat4 modelView;
out vec3 eyePosition;
out vec3 eyeNormal;
flat out vec3 paint;

void main() {
    eyePosition = (modelView * vec4(ball.xyz + ball.w * position, 1.0)).xyz;
    eyeNormal = mat3(modelView) * normal;
    uint hash = uint(gl_InstanceID + 1) * 2654435761u;
    paint = 0.55 + vec3(uvec3(hash) >> uvec3(8, 16, 24) & 255u) / 600.0;
    gl_Position = projection * vec4(eyePosition, 1.0);
}
