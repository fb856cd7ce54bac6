#version 300 es
layout(location = 1) in ivec2 cell;
in mat2x3 basis;
layout(std140, row_major) uniform Camera { mat4x3 view; uvec2 masks[2]; } cameras[2];
flat out uint bits;
centroid out vec3 place;
void main() {
    bits = (uint(cell.x) << 3 | 0x1Fu) ^ ~cameras[1].masks[gl_InstanceID % 2].y;
    float weights[] = float[](0.5f, 2.0);
    place = cameras[0].view * vec4(basis * unpackHalf2x16(bits), weights.length());
    gl_Position = vec4(place, gl_VertexID);
}
// fragment
#version 300 es
precision highp float;
uniform highp isampler2DArray layers;
uniform lowp samplerCubeShadow shadows;
flat in highp uint bits;
centroid in vec3 place;
layout(location = 0) out vec4 color;
layout(location = 1) out ivec4 number;
void main() {
    switch (bits & 3u) {
        case 0u: number = texelFetchOffset(layers, textureSize(layers, 0), 1, ivec2(-8, 7)); break;
        case 1u:
        default: color = vec4(texture(shadows, vec4(place, 0.5), 1.0));
    }
    gl_FragDepth = uintBitsToFloat(bits);
}
