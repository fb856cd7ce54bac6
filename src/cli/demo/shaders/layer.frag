precision highp float;
uniform vec4 tint;
varying vec2 place;

void main() {
    vec2 warped = 3.0 * place;
    for (int octave = 1; octave <= 4; octave++)
        warped += sin(float(octave) * 1.3 * warped.yx + tint.rg) / float(octave);
    gl_FragColor = vec4(tint.rgb * (0.7 + 0.3 * sin(2.0 * (warped.x + warped.y))), 1.0);
}
