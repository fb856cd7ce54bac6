precision highp float;
uniform highp sampler2D image;
varying vec2 point;

void main() {
    gl_FragColor = texture2D(image, point) * vec4(0.9, 0.8, 1.0, 0.7);
}
