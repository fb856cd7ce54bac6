precision highp float;
uniform sampler2D image;
uniform vec4 haze; // The colour, and how often the image repeats.
varying vec3 toEye;
varying vec3 eyeNormal;
varying vec2 surface;

void main() {
    float light = 0.7 + 0.35 * dot(normalize(eyeNormal), vec3(0.3, 0.7, 0.65));
    vec3 color = light * texture2D(image, surface * haze.w).rgb;
    gl_FragColor = vec4(mix(haze.rgb, color, exp(-0.001 * dot(toEye, toEye))), 1.0);
}
