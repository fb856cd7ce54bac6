#version 120
uniform float gains[] = float[](1.0, 2, 3.0f);
centroid varying vec2 spot;
void main() {
    mat2x3 wide = outerProduct(gl_Normal, gl_MultiTexCoord0.xy);
    spot = transpose(wide) * gl_LightSource[0].position.xyz * gains.length();
    gl_TexCoord[1] = gl_TextureMatrix[1] * gl_Vertex;
    gl_FrontColor = gl_Color * gains[int(gl_FogCoord)];
    gl_Position = ftransform();
}
// fragment
#version 120
uniform sampler2DShadow depths;
centroid varying vec2 spot;
void main() {
    struct { vec4 a[2]; } local;
    local.a = vec4[2](gl_Color, shadow2DProj(depths, gl_TexCoord[1]));
    gl_FragDepth = noise1(spot);
    gl_FragColor = local.a[spot.x > 0 ? 1 : 0];
}
