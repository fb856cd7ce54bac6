//! Completes a case's shaders: fills in each `${PLACEHOLDER}`, and writes the partner of a `both`
//! shader. Attributes and varyings carry integers and booleans as floats.

use std::fmt::Write;

use tilepipe_client::Gl;
use tilepipe_glsl::{Numeric, Scalar, Version};
use tilepipe_ir::Stage;

use super::{Case, Role, Variable};
use crate::outcome::Result;

const SET_POSITION: &str = "gl_Position = dEQP_Position;\n";
/// dEQP's tolerance, both relative and absolute.
const TOLERANCE: &str = "0.05";

/// How a version of GLSL spells the interface of its stages.
struct Dialect {
    /// What starts a shader that is written here in whole.
    header: &'static str,
    attribute: &'static str,
    vertex_output: &'static str,
    fragment_input: &'static str,
    color: &'static str,
    color_declaration: &'static str,
}

const ES_100: Dialect = Dialect {
    header: "",
    attribute: "attribute",
    vertex_output: "varying",
    fragment_input: "varying",
    color: "gl_FragColor",
    color_declaration: "",
};

const ES_300: Dialect = Dialect {
    header: "#version 300 es\n",
    attribute: "in",
    vertex_output: "out",
    fragment_input: "in",
    color: "dEQP_FragColor",
    color_declaration: "layout(location = 0) out mediump vec4 dEQP_FragColor;\n",
};

pub fn source(case: &Case, stage: Stage, gl: &Gl) -> Result<String> {
    let template = match stage {
        Stage::Vertex => &case.vertex,
        Stage::Fragment => &case.fragment,
    };
    let Some(template) = template else {
        return Ok(if stage == Stage::Vertex {
            case.feeding_shader()
        } else {
            case.checking_shader()
        });
    };
    let mut parts = template.split("${");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (placeholder, rest) = part.split_once('}').ok_or("a `${` lacks its `}`")?;
        text += &match placeholder.strip_suffix(":single-line") {
            Some(name) => case.fill(name, stage)?.replace('\n', " "),
            None => case.fill(placeholder, stage)?,
        };
        text += rest;
    }
    let needs = case.extensions.iter().filter(|need| need.stages.contains(&stage));
    for name in needs.filter_map(|need| need.offered(gl)) {
        let after_version =
            text.find("#version").and_then(|at| Some(at + text[at..].find('\n')? + 1));
        text.insert_str(after_version.unwrap_or(0), &format!("#extension {name} : require\n"));
    }
    Ok(text)
}

/// The attribute that carries an input.
pub fn attribute(case: &Case, input: &Variable) -> String {
    if input.is_float() && case.vertex.is_some() {
        input.name.clone()
    } else {
        format!("a_{}", input.name)
    }
}

impl Variable {
    fn carrier(&self) -> Numeric {
        Numeric { scalar: Scalar::Float, ..self.ty }
    }

    fn varying(&self) -> String {
        if self.is_float() { self.name.clone() } else { format!("v_{}", self.name) }
    }

    /// The value of `varying`, without the error that interpolation adds to whole numbers.
    fn received(&self) -> String {
        let (ty, varying) = (self.ty, self.varying());
        if self.is_float() { varying } else { format!("{ty}(floor({varying} + 0.5))") }
    }

    /// A function that compares a value with `ref_NAME`.
    fn comparison(&self) -> String {
        let Self { ty, name, .. } = self;
        let close = |part: &str| {
            let (error, bound) =
                (format!("abs(a{part} - b{part})"), format!("{TOLERANCE} * (abs(b{part}) + 1.0)"));
            if ty.rows == 1 {
                format!("{error} <= {bound}")
            } else {
                format!("all(lessThanEqual({error}, {bound}))")
            }
        };
        let test = match ty.columns {
            _ if !self.is_float() => "a == b".to_owned(),
            1 => close(""),
            columns => {
                (0..columns).map(|c| close(&format!("[{c}]"))).collect::<Vec<_>>().join(" && ")
            }
        };
        format!(
            "uniform {ty} ref_{name};\nbool dEQP_{name}_is({ty} a, {ty} b) {{ return {test}; }}"
        )
    }
}

impl Case {
    /// One line of GLSL for each variable of `role` that `line` gives one for.
    fn lines<T: Into<Option<String>>>(&self, role: Role, line: impl Fn(&Variable) -> T) -> String {
        let variables = self.variables.iter().filter(|variable| variable.role == role);
        variables.filter_map(|variable| line(variable).into()).fold(
            String::new(),
            |mut text, line| {
                // Writing to a `String` cannot fail.
                let _ = writeln!(text, "{line}");
                text
            },
        )
    }

    fn dialect(&self) -> &'static Dialect {
        if self.language == Version::Es300 { &ES_300 } else { &ES_100 }
    }

    fn attributes(&self) -> String {
        let keyword = self.dialect().attribute;
        let declare = |variable: &Variable| {
            format!("{keyword} {} {};", variable.carrier(), attribute(self, variable))
        };
        format!("{keyword} highp vec4 dEQP_Position;\n{}", self.lines(Role::Input, declare))
    }

    fn varyings(&self, role: Role, stage: Stage) -> String {
        let keyword = match stage {
            Stage::Vertex => self.dialect().vertex_output,
            Stage::Fragment => self.dialect().fragment_input,
        };
        self.lines(role, |variable| {
            format!("{keyword} {} {};", variable.carrier(), variable.varying())
        })
    }

    fn uniforms(&self) -> String {
        // A template declares its own structs.
        let declare = |variable: &Variable| {
            (!variable.name.contains('.'))
                .then(|| format!("uniform {} {};", variable.ty, variable.name))
        };
        self.lines(Role::Uniform, declare)
    }

    fn checked_outputs(&self) -> String {
        self.lines(Role::Output, |variable| {
            format!("{}\n{} {};", variable.comparison(), variable.ty, variable.name)
        }) + self.dialect().color_declaration
    }

    fn verdict(&self, value: fn(&Variable) -> String) -> String {
        let test = |variable: &Variable| {
            format!(" && dEQP_{0}_is({1}, ref_{0})", variable.name, value(variable))
        };
        let tests = self.lines(Role::Output, test).replace('\n', "");
        format!("{} = vec4(bvec3(true{tests}), 1.0);\n", self.dialect().color)
    }

    fn fill(&self, placeholder: &str, stage: Stage) -> Result<String> {
        use Stage::{Fragment, Vertex};
        let converted = |role, line: fn(&Variable) -> String| {
            self.lines(role, |variable| (!variable.is_float()).then(|| line(variable)))
        };
        Ok(match (placeholder, stage) {
            ("VERTEX_DECLARATIONS", Vertex) => self.attributes() + &self.uniforms(),
            ("DECLARATIONS", Vertex) => {
                let whole = converted(Role::Output, |variable| {
                    format!("{} {};", variable.ty, variable.name)
                });
                self.attributes() + &self.varyings(Role::Output, stage) + &whole
            }
            ("SETUP" | "VERTEX_SETUP", Vertex) => converted(Role::Input, |variable| {
                format!("{0} {1} = {0}(a_{1});", variable.ty, variable.name)
            }),
            ("VERTEX_OUTPUT", Vertex) => SET_POSITION.to_owned(),
            ("OUTPUT", Vertex) => {
                let send = |variable: &Variable| {
                    format!("{} = {}({});", variable.varying(), variable.carrier(), variable.name)
                };
                SET_POSITION.to_owned() + &converted(Role::Output, send)
            }
            ("POSITION_FRAG_COLOR", Vertex) => "gl_Position".to_owned(),
            ("FRAGMENT_DECLARATIONS", Fragment) => self.checked_outputs() + &self.uniforms(),
            ("DECLARATIONS", Fragment) => {
                self.checked_outputs() + &self.varyings(Role::Input, stage)
            }
            ("SETUP", Fragment) => converted(Role::Input, |variable| {
                format!("{} {} = {};", variable.ty, variable.name, variable.received())
            }),
            ("OUTPUT" | "FRAGMENT_OUTPUT", Fragment) => {
                self.verdict(|variable| variable.name.clone())
            }
            ("POSITION_FRAG_COLOR" | "FRAG_COLOR", Fragment) => self.dialect().color.to_owned(),
            _ => return Err(format!("this shader has no placeholder `${{{placeholder}}}`")),
        })
    }

    /// A vertex shader that passes the inputs on.
    fn feeding_shader(&self) -> String {
        let (attributes, varyings) = (self.attributes(), self.varyings(Role::Input, Stage::Vertex));
        let header = self.dialect().header;
        let copies = self.lines(Role::Input, |variable| {
            format!("{} = a_{};", variable.varying(), variable.name)
        });
        format!("{header}{attributes}{varyings}void main() {{\n{SET_POSITION}{copies}}}\n")
    }

    /// A fragment shader that checks a vertex shader's outputs.
    fn checking_shader(&self) -> String {
        let (varyings, comparisons) = (
            self.varyings(Role::Output, Stage::Fragment),
            self.lines(Role::Output, Variable::comparison),
        );
        let verdict = self.verdict(Variable::received);
        let Dialect { header, color_declaration, .. } = self.dialect();
        format!(
            "{header}precision mediump float;\n{color_declaration}{varyings}{comparisons}\
             void main() {{\n{verdict}}}\n"
        )
    }
}
