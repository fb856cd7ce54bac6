//! Random lighting states against the equation of OpenGL 2.1's section 2.14.1.

use glam::{Mat3, Mat4, Vec3, Vec4};
use rand::{Rng, SeedableRng, rngs::StdRng};

use super::*;

const COLORS: [u32; 4] = [gl::EMISSION, gl::AMBIENT, gl::DIFFUSE, gl::SPECULAR];

/// Black is frequent, since it changes the shader.
fn dim_color(dice: &mut StdRng) -> Vec4 {
    random_color(dice) * one_of(dice, &[0.0, 0.3, 0.6, 0.6])
}

/// In eye coordinates.
struct Light {
    /// Ambient, diffuse and specular.
    colors: [Vec4; 3],
    position: Vec4,
    direction: Vec3,
    exponent: f32,
    cutoff: f32,
    attenuation: Vec3,
}

impl Light {
    fn set_randomly(name: u32, dice: &mut StdRng, model_view: Mat4) -> Self {
        let position = (random_vector(dice) * 3.0).extend(one_of(dice, &[0.0, 1.0, 2.0]));
        let direction = random_vector(dice);
        let falloff = Vec3::from_array(dice.random()) * 0.4;
        let light = Self {
            colors: [(); 3].map(|()| dim_color(dice)),
            position: model_view * position,
            direction: model_view.transform_vector3(direction),
            exponent: one_of(dice, &[0.0, 1.5]),
            cutoff: one_of(dice, &[180.0, 180.0, 90.0, 70.0]),
            attenuation: one_of(dice, &[Vec3::X, falloff + Vec3::X * 0.5]),
        };
        for (parameter, color) in COLORS[1..].iter().zip(light.colors) {
            give(color, |color| glLightfv(name, *parameter, color));
        }
        give(position, |position| glLightfv(name, gl::POSITION, position));
        glLightfv(name, gl::SPOT_DIRECTION, input(&direction.to_array()));
        glLightf(name, gl::SPOT_EXPONENT, light.exponent);
        glLightf(name, gl::SPOT_CUTOFF, light.cutoff);
        for (factor, value) in (gl::CONSTANT_ATTENUATION..).zip(light.attenuation.to_array()) {
            glLightf(name, factor, value);
        }
        light
    }

    /// The light that the ambient, diffuse and specular colours reflect.
    fn terms(&self, eye: Vec3, normal: Vec3, to_viewer: Vec3, shininess: f32) -> [Vec4; 3] {
        let (mut to_light, mut strength) = (self.position.truncate(), 1.0);
        if self.position.w != 0.0 {
            to_light = to_light / self.position.w - eye;
            let distance = to_light.length();
            strength /= self.attenuation.dot(Vec3::new(1.0, distance, distance * distance));
        }
        let to_light = to_light.normalize();
        if self.cutoff != 180.0 {
            let aim = (-to_light).dot(self.direction.normalize());
            let is_inside = aim >= self.cutoff.to_radians().cos();
            strength *= if is_inside { aim.powf(self.exponent) } else { 0.0 };
        }
        let facing = normal.dot(to_light).max(0.0);
        let glint = normal.dot((to_light + to_viewer).normalize()).max(0.0);
        let factors = [1.0, facing, if facing > 0.0 { glint.powf(shininess) } else { 0.0 }];
        std::array::from_fn(|term| self.colors[term] * factors[term] * strength)
    }
}

/// Sets a random material, and gives its colours and shininess.
fn set_random_material(face: u32, dice: &mut StdRng) -> ([Vec4; 4], f32) {
    let (colors, shininess) = (COLORS.map(|_| dim_color(dice)), one_of(dice, &[0.0, 2.5, 7.0]));
    for (name, color) in COLORS.into_iter().zip(colors) {
        give(color, |color| glMaterialfv(face, name, color));
    }
    glMaterialf(face, gl::SHININESS, shininess);
    (colors, shininess)
}

/// Sets how normals are scaled, and gives this one in eye coordinates.
fn set_random_normal(dice: &mut StdRng, model_view: Mat4) -> Vec3 {
    let (normal, normalizes, rescales) = (random_vector(dice) * 0.5, dice.random(), dice.random());
    glNormal3f(normal.x, normal.y, normal.z);
    set_enabled(gl::NORMALIZE, normalizes);
    set_enabled(gl::RESCALE_NORMAL, rescales);
    let inverse = Mat3::from_mat4(model_view).inverse();
    let normal = inverse.transpose() * normal;
    match (normalizes, rescales) {
        (true, _) => normal.normalize(),
        (false, true) => normal / inverse.row(2).length(),
        (false, false) => normal,
    }
}

/// Draws a flat triangle over the viewport, in the colour of its last vertex, which is at `eye`.
fn draw_from(eye: Vec3, model_view: Mat4, is_back: bool, before_last: impl FnOnce()) {
    let [left, bottom] = [eye.x, eye.y].map(|it| f64::from(it) + 1.0);
    glMatrixMode(gl::PROJECTION);
    glLoadIdentity();
    glOrtho(left, left + 1.0, bottom, bottom + 1.0, -9.0, 9.0);
    glMatrixMode(gl::MODELVIEW);
    glShadeModel(gl::FLAT);
    let vertex = |offset: Vec3| {
        glVertex3fv(input(&model_view.inverse().transform_point3(eye + offset * 9.0).to_array()))
    };
    glBegin(gl::TRIANGLES);
    if is_back { [Vec3::Y, Vec3::X] } else { [Vec3::X, Vec3::Y] }.into_iter().for_each(vertex);
    before_last();
    vertex(Vec3::ZERO);
    glEnd();
}

fn check_random_state(seed: u64) {
    let dice = &mut StdRng::seed_from_u64(seed);
    let model_view = Mat4::from_translation(random_vector(dice))
        * Mat4::from_axis_angle(random_vector(dice).normalize(), 1.0)
        * Mat4::from_scale(random_vector(dice) * 0.3 + 1.2);
    glLoadMatrixf(input(&model_view.to_cols_array()));
    let mut lights = Vec::new();
    for name in gl::LIGHT0..=gl::LIGHT7 {
        let (light, is_on) = (Light::set_randomly(name, dice, model_view), dice.random_bool(0.25));
        set_enabled(name, is_on);
        lights.extend(is_on.then_some(light));
    }
    let [is_local, is_two_sided, is_separate, is_back, tracks]: [bool; 5] = dice.random();
    let scene = dim_color(dice);
    give(scene, |color| glLightModelfv(gl::LIGHT_MODEL_AMBIENT, color));
    glLightModeli(gl::LIGHT_MODEL_LOCAL_VIEWER, is_local.into());
    glLightModeli(gl::LIGHT_MODEL_TWO_SIDE, is_two_sided.into());
    let control = if is_separate { gl::SEPARATE_SPECULAR_COLOR } else { gl::SINGLE_COLOR };
    glLightModeli(gl::LIGHT_MODEL_COLOR_CONTROL, control as i32);

    let (side, current) = (usize::from(is_back && is_two_sided), random_color(dice) * 0.5);
    let (faces, mode) = (
        one_of(dice, &[gl::FRONT, gl::BACK, gl::FRONT_AND_BACK]),
        one_of(dice, &[&COLORS[..], &[gl::AMBIENT_AND_DIFFUSE]].concat()),
    );
    glDisable(gl::COLOR_MATERIAL);
    let set_materials =
        |dice: &mut StdRng| [gl::FRONT, gl::BACK].map(|it| set_random_material(it, dice));
    let mut materials = set_materials(dice);
    glColorMaterial(faces, mode);
    set_enabled(gl::COLOR_MATERIAL, tracks);
    give(current, |color| glColor4fv(color));
    let normal = set_random_normal(dice, model_view) * [1.0, -1.0][side];
    let eye = random_vector(dice) * 2.0;
    draw_from(eye, model_view, is_back, || {
        if dice.random_bool(0.2) {
            materials = set_materials(dice);
        }
    });

    let (mut colors, shininess) = materials[side];
    for (name, color) in COLORS.into_iter().zip(&mut colors) {
        let is_named = name == mode
            || mode == gl::AMBIENT_AND_DIFFUSE && matches!(name, gl::AMBIENT | gl::DIFFUSE);
        if tracks && is_named && faces != [gl::BACK, gl::FRONT][side] {
            *color = current;
        }
    }
    let [emission, ambient, diffuse, specular] = colors;
    let to_viewer = if is_local { -eye.normalize() } else { Vec3::Z };
    let (mut primary, mut secondary) = (emission + ambient * scene, Vec4::ZERO);
    for light in lights {
        let terms = light.terms(eye, normal, to_viewer, shininess);
        primary += terms[0] * ambient + terms[1] * diffuse;
        secondary += terms[2] * specular;
    }
    assert_color((primary + secondary).with_w(diffuse.w), seed);
}

#[test]
fn random_states_follow_the_equation() {
    let _client = Client::desktop();
    glEnable(gl::LIGHTING);
    (0..200).for_each(check_random_state);
}

#[test]
fn a_separate_highlight_is_added_after_texturing() {
    let _client = Client::desktop();
    new_texture(1, BLACK);
    [gl::TEXTURE_2D, gl::LIGHTING, gl::LIGHT0].into_iter().for_each(|it| glEnable(it));
    give([0.0, 0.6, 0.0, 0.0], |color| glMaterialfv(gl::FRONT, gl::SPECULAR, color));
    fill_viewport();
    assert_eq!(pixel(0, 0), BLACK);
    glLightModeli(gl::LIGHT_MODEL_COLOR_CONTROL, gl::SEPARATE_SPECULAR_COLOR as i32);
    fill_viewport();
    assert_color([0.0, 0.6, 0.0, 1.0], "separate");
}

#[test]
fn a_material_keeps_the_last_colour_that_it_followed() {
    let _client = Client::desktop();
    let front = |name| written::<4>(|out| glGetMaterialfv(gl::FRONT, name, out));
    glEnable(gl::COLOR_MATERIAL);
    glColor3f(0.5, 0.0, 0.0);
    give([0.0; 4], |color| glMaterialfv(gl::FRONT, gl::DIFFUSE, color));
    assert_eq!(front(gl::DIFFUSE), [0.5, 0.0, 0.0, 1.0]);
    glColorMaterial(gl::FRONT, gl::EMISSION);
    glColor3f(0.0, 0.5, 0.0);
    glDisable(gl::COLOR_MATERIAL);
    glColor3f(0.0, 0.0, 0.5);
    assert_eq!(front(gl::AMBIENT), [0.5, 0.0, 0.0, 1.0]);
    assert_eq!(front(gl::EMISSION), [0.0, 0.5, 0.0, 1.0]);
    glEnable(gl::LIGHTING);
    fill_viewport();
    assert_color([0.1, 0.5, 0.0, 1.0], "emission and ambient");
}
