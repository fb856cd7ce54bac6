//! What is drawn.

use crate::client::Workload;
use crate::games::{Game, Span};
use crate::options::name_of;

/// glmark2 2023.01's default benchmarks.
const GLMARK2_SCENES: [&str; 33] = [
    "build:use-vbo=false",
    "build:use-vbo=true",
    "texture:texture-filter=nearest",
    "texture:texture-filter=linear",
    "texture:texture-filter=mipmap",
    "shading:shading=gouraud",
    "shading:shading=blinn-phong-inf",
    "shading:shading=phong",
    "shading:shading=cel",
    "bump:bump-render=high-poly",
    "bump:bump-render=normals",
    "bump:bump-render=height",
    "effect2d:kernel=0,1,0;1,-4,1;0,1,0;",
    "effect2d:kernel=1,1,1,1,1;1,1,1,1,1;1,1,1,1,1;",
    "pulsar:light=false:quads=5:texture=false",
    "desktop:blur-radius=5:effect=blur:passes=1:separable=true:windows=4",
    "desktop:effect=shadow:windows=4",
    "buffer:columns=200:interleave=false:update-dispersion=0.9:update-fraction=0.5:update-method=map",
    "buffer:columns=200:interleave=false:update-dispersion=0.9:update-fraction=0.5:update-method=subdata",
    "buffer:columns=200:interleave=true:update-dispersion=0.9:update-fraction=0.5:update-method=map",
    "ideas:speed=duration",
    "jellyfish",
    "terrain",
    "shadow",
    "refract",
    "conditionals:fragment-steps=0:vertex-steps=0",
    "conditionals:fragment-steps=5:vertex-steps=0",
    "conditionals:fragment-steps=0:vertex-steps=5",
    "function:fragment-complexity=low:fragment-steps=5",
    "function:fragment-complexity=medium:fragment-steps=5",
    "loop:fragment-loop=false:fragment-steps=5:vertex-steps=5",
    "loop:fragment-steps=5:fragment-uniform=false:vertex-steps=5",
    "loop:fragment-steps=5:fragment-uniform=true:vertex-steps=5",
];

/// One row of a table.
#[derive(Clone, Copy, Debug)]
pub enum Case {
    /// A glmark2 scene with its options.
    Glmark2(&'static str),
    /// One of our own programs, at a percentage of its size.
    Client(Workload, u32),
    /// A part of a game's trace.
    Game(Game, Span),
}

impl Case {
    pub fn glmark2() -> Vec<Self> {
        GLMARK2_SCENES.map(Self::Glmark2).into()
    }

    pub fn clients(workloads: &[Workload]) -> Vec<Self> {
        workloads.iter().map(|&workload| Self::Client(workload, 100)).collect()
    }

    pub fn games(span: Span) -> Vec<Self> {
        Game::ALL.map(|game| Self::Game(game, span)).into()
    }

    /// For a glmark2 scene, with only the options that tell it from its namesakes.
    pub fn name(self) -> String {
        match self {
            Self::Glmark2(description) => {
                let scene = |description: &'static str| description.split(':').next();
                let shared = |option: &&str| {
                    GLMARK2_SCENES
                        .into_iter()
                        .filter(|&other| scene(other) == scene(description))
                        .all(|other| other.split(':').any(|theirs| theirs == *option))
                };
                let telling = description.split(':').filter(|option| !shared(option));
                scene(description).into_iter().chain(telling).collect::<Vec<_>>().join(":")
            }
            Self::Client(workload, _) => name_of(&workload),
            Self::Game(game, _) => game.name.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::Case;

    #[test]
    fn scene_names_are_short_and_distinct() {
        let names: BTreeSet<_> = Case::glmark2().into_iter().map(Case::name).collect();
        assert_eq!(names.len(), 33);
        assert!(names.contains("buffer:interleave=true:update-method=map"));
        assert!(names.contains("ideas"));
    }
}
