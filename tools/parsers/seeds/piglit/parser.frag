/* [config]
 * expect_result: pass
 * glsl_version: 1.20
 * require_extensions: !GL_ARB_nothing
 * check_link: true
 * [end config] */
#version 120
void main() { gl_FragColor = vec4(1); }
