/* [config]
 * expect_result: fail
 * glsl_version: 3.00 es
 * [end config]
 */
#version 300 es
in int a;
void main() {}
