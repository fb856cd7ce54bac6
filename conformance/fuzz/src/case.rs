//! One generated program, and the comparisons that it goes through.

use tilepipe_check::{Backends, Mismatch, Picture};
use tilepipe_glsl::Linked;
use tilepipe_opt::Options;
use tilepipe_pipe::Screen;
use tilepipe_reference::Reference;

use crate::dice::Dice;
use crate::execute::{self, gross_mismatch, mismatch};
use crate::program::{Sources, Temper};
use crate::scene::Scene;
use crate::settings::Settings;
use crate::{Executor, Finding, Llvmpipe, Problem};

type Outcome<T> = Result<T, Box<Finding>>;

/// A program, a scene and settings for the devices, all made from one seed.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    seed: u64,
    temper: Temper,
}

/// What one executor made of the case.
struct Drawing {
    executor: Executor,
    scene: Scene,
    pictures: Vec<Picture>,
}

impl Case {
    /// The case with this seed.
    pub fn new(seed: u64) -> Self {
        use Temper::*;
        let temper = Dice::new(seed, "temper").pick(&[Wild, Wild, Wild, Wild, Invariant, Tame]);
        Self { seed, temper }
    }

    /// Whether other drivers must draw nearly the same picture.
    pub fn is_well_conditioned(self) -> bool {
        self.temper == Temper::Tame
    }

    /// The program.
    pub fn sources(self) -> Sources {
        Sources::new(self.seed, self.temper, false)
    }

    /// The program in other words, which mean the same to the last bit.
    pub fn rewritten(self) -> Sources {
        Sources::new(self.seed, self.temper, true)
    }

    /// Draws the case in every way, on `llvmpipe` too if it is well conditioned.
    ///
    /// # Errors
    ///
    /// The first difference, error or panic.
    pub fn run(self, backends: &Backends, llvmpipe: Option<&Llvmpipe>) -> Outcome<()> {
        let linked = execute::link(&self.sources()).map_err(blame(Executor::Unoptimised))?;
        let plain = self.interpret(Executor::Unoptimised, &linked, &Options::none())?;
        self.check_exact(&linked, &plain, &backends.jit.compiler.bit_preserving())?;

        let Settings { backends, options } = Settings::new(self.seed, backends);
        let optimised = self.interpret(Executor::Optimised, &linked, &backends.jit.compiler)?;
        match self.temper {
            Temper::Wild => {}
            Temper::Invariant => optimised.matches(&plain, mismatch)?,
            Temper::Tame => optimised.matches(&plain, gross_mismatch)?,
        }
        for (executor, screen) in [(Executor::Jit, backends.jit()), (Executor::Sim, backends.sim())]
        {
            Drawing::new(executor, &*screen, optimised.scene.clone())
                .and_then(|drawing| drawing.matches(&optimised, mismatch))
                .map_err(|finding| Box::new(Finding { options: options.clone(), ..*finding }))?;
        }

        if let Some(llvmpipe) = llvmpipe.filter(|_| self.is_well_conditioned()) {
            let executor = Executor::Llvmpipe;
            let drawn = execute::guarded(|| Ok(llvmpipe.draw(self.seed, &linked)?));
            let pictures = vec![drawn.map_err(blame(executor))?];
            let theirs = Drawing { executor, scene: optimised.scene.clone(), pictures };
            theirs.matches(&optimised, gross_mismatch)?;
        }
        Ok(())
    }

    /// Draws the case on `llvmpipe` alone, and compares nothing.
    pub fn try_on(self, llvmpipe: &Llvmpipe) {
        if let Ok(linked) = execute::link(&self.sources()) {
            drop(llvmpipe.draw(self.seed, &linked));
        }
    }

    /// One drawing tests both the rewriting and the exact `passes`. A second says which is wrong.
    fn check_exact(self, linked: &Linked, plain: &Drawing, passes: &Options) -> Outcome<()> {
        let check =
            |executor, linked| self.interpret(executor, linked, passes)?.matches(plain, mismatch);
        let rewritten = execute::link(&self.rewritten()).map_err(blame(Executor::Rewritten))?;
        check(Executor::Rewritten, &rewritten)
            .or_else(|finding| check(Executor::ExactPasses, linked).and(Err(finding)))
    }

    fn interpret(self, executor: Executor, linked: &Linked, passes: &Options) -> Outcome<Drawing> {
        let linked = execute::optimise(linked, passes).map_err(blame(executor))?;
        Drawing::new(executor, &Reference, Scene::new(self.seed, self.temper, &linked))
    }
}

impl Drawing {
    fn new(executor: Executor, screen: &dyn Screen, scene: Scene) -> Outcome<Self> {
        match execute::draw(screen, &scene) {
            Ok(pictures) => Ok(Self { executor, scene, pictures }),
            Err(problem) => {
                Err(Box::new(Finding { calls: scene.calls, ..*blame(executor)(problem) }))
            }
        }
    }

    fn matches(
        &self,
        other: &Self,
        compare: fn(&[Picture], &[Picture]) -> Option<Mismatch>,
    ) -> Outcome<()> {
        let Some(mismatch) = compare(&other.pictures, &self.pictures) else { return Ok(()) };
        let finding = blame(self.executor)(Problem::Differs(other.executor, mismatch));
        Err(Box::new(Finding { calls: self.scene.calls.clone(), ..*finding }))
    }
}

fn blame(executor: Executor) -> impl Fn(Problem) -> Box<Finding> {
    move |problem| Box::new(Finding { executor, problem, calls: Vec::new(), options: Vec::new() })
}
