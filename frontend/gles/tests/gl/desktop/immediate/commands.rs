//! What a display list keeps of the memory that its commands point to.

use super::*;

/// Compiles a command, and then overwrites what it pointed to.
fn compile_from<T: Copy + Default>(values: &[T], command: impl FnOnce(&[T])) -> u32 {
    let mut values = values.to_vec();
    let list = compile(|| command(&values));
    values.fill(T::default());
    std::hint::black_box(values);
    list
}

#[test]
fn vectors_matrices_and_control_points_are_copied() {
    let _client = Client::desktop();
    let numbers: [f32; 16] = std::array::from_fn(|index| index as f32 / 16.0);
    glCallList(compile_from(&numbers, |numbers| {
        glFogfv(gl::FOG_COLOR, input(numbers));
        glFogfv(gl::FOG_DENSITY, input(&numbers[15..]));
        glTexParameterfv(gl::TEXTURE_2D, gl::TEXTURE_BORDER_COLOR, input(&numbers[4..]));
        glMap2f(gl::MAP2_TEXTURE_COORD_2, 0.0, 1.0, 3, 2, 0.0, 1.0, 8, 2, input(numbers));
        glLoadMatrixf(input(numbers));
    }));
    assert_eq!(floats::<4>(gl::FOG_COLOR), numbers[..4]);
    assert_eq!(floats(gl::FOG_DENSITY), [numbers[15]]);
    assert_eq!(floats(gl::MODELVIEW_MATRIX), numbers);
    let (mut border, mut points) = ([0f32; 4], [0f32; 8]);
    glGetTexParameterfv(gl::TEXTURE_2D, gl::TEXTURE_BORDER_COLOR, output(&mut border));
    assert_eq!(border, numbers[4..8]);
    glGetMapfv(gl::MAP2_TEXTURE_COORD_2, gl::COEFF, output(&mut points));
    assert_eq!(points, [0, 1, 8, 9, 3, 4, 11, 12].map(|index| numbers[index]));
}

#[test]
fn arrays_of_uniforms_are_copied() {
    let _client = Client::desktop();
    let program = link(
        "#version 120\nuniform mat2x3 m[2]; uniform int i;
        void main() { gl_Position = vec4(m[i] * gl_Vertex.xy, 1); }",
        "void main() { gl_FragColor = vec4(1); }",
    );
    let [first, second] =
        [c"m[0]", c"m[1]"].map(|name| glGetUniformLocation(program, input(name.to_bytes())));
    let numbers: [f32; 12] = std::array::from_fn(|index| index as f32);
    glCallList(compile_from(&numbers, |numbers| {
        glUseProgram(program);
        glUniformMatrix2x3fv(first, 2, 0, input(numbers));
    }));
    let mut matrix = [0f32; 6];
    glGetUniformfv(program, second, output(&mut matrix));
    assert_eq!(matrix, numbers[6..]);
}

#[test]
fn images_are_unpacked_as_the_list_is_compiled() {
    let _client = Client::desktop();
    let (rgba, bytes) = (gl::RGBA, gl::UNSIGNED_BYTE);
    let define = |texels| glTexImage2D(gl::TEXTURE_2D, 0, 4, 1, 2, 0, rgba, bytes, texels);
    glPixelStorei(gl::UNPACK_ROW_LENGTH, 2);
    glPixelStorei(gl::UNPACK_SKIP_PIXELS, 1);
    let from_memory = compile_from(&[BLACK, RED, BLACK, GREEN], |texels| define(input(texels)));
    new_buffer(gl::PIXEL_UNPACK_BUFFER, &[BLACK, BLACK, BLUE, BLACK, RED]);
    let from_buffer = compile(|| define(offset(4)));

    new_buffer(gl::PIXEL_UNPACK_BUFFER, &[CLEAR]);
    for (list, expected) in [(from_memory, [RED, GREEN]), (from_buffer, [BLUE, RED])] {
        let mut texels = [CLEAR; 2];
        glCallList(list);
        glGetTexImage(gl::TEXTURE_2D, 0, rgba, bytes, output(&mut texels));
        assert_eq!(texels, expected);
    }
    assert_eq!(integer(gl::UNPACK_ROW_LENGTH), 2);
}

#[test]
fn client_state_objects_and_proxies_take_effect_at_once() {
    let _client = Client::desktop();
    let width = |target| answer(|out| glGetTexLevelParameteriv(target, 0, gl::TEXTURE_WIDTH, out));
    let list = compile(|| {
        glPixelStorei(gl::PACK_ALIGNMENT, 2);
        glEnableClientState(gl::NORMAL_ARRAY);
        new_buffer(gl::ARRAY_BUFFER, &[0u8]);
        for target in [gl::PROXY_TEXTURE_2D, gl::TEXTURE_2D] {
            glTexImage2D(target, 0, 4, 8, 8, 0, gl::RGBA, gl::UNSIGNED_BYTE, offset(0));
        }
    });
    let state = || [gl::PACK_ALIGNMENT, gl::NORMAL_ARRAY, gl::ARRAY_BUFFER_BINDING].map(integer);
    assert_eq!(state(), [2, 1, 1]);
    assert_eq!([gl::PROXY_TEXTURE_2D, gl::TEXTURE_2D].map(width), [8, 0]);
    glPixelStorei(gl::PACK_ALIGNMENT, 4);
    glDisableClientState(gl::NORMAL_ARRAY);
    glBindBuffer(gl::ARRAY_BUFFER, 0);
    glCallList(list);
    assert_eq!((state(), width(gl::TEXTURE_2D)), ([4, 0, 0], 8));
}

#[test]
fn a_texture_parameter_of_one_number_is_kept_as_a_vector() {
    let _client = Client::desktop();
    glCallList(compile(|| {
        glTexParameteri(gl::TEXTURE_2D, gl::TEXTURE_MAX_LEVEL, 3);
        glTexParameterf(gl::TEXTURE_2D, gl::TEXTURE_BORDER_COLOR, 0.5);
    }));
    assert_eq!(answer(|out| glGetTexParameteriv(gl::TEXTURE_2D, gl::TEXTURE_MAX_LEVEL, out)), 3);
    let mut border = [1f32; 4];
    glGetTexParameterfv(gl::TEXTURE_2D, gl::TEXTURE_BORDER_COLOR, output(&mut border));
    assert_eq!(border, [0.5, 0.0, 0.0, 0.0]);
}
