#version 110
// Desktop OpenGL's fragment processing, with texturing and fog off.
void main() {
    gl_FragColor = gl_Color;
}
