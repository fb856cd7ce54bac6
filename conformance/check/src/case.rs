//! A piece of a pass that stands alone, and the search for the smallest one that differs.

use std::sync::Arc;

use tilepipe_capture::{Call, Shadow};
use tilepipe_pipe::{Context, Error, Screen};

use crate::{Backends, Difference, Mismatch, Picture, Subject};

/// The calls that set a new context up, and the calls that then draw.
#[derive(Clone, Debug)]
pub struct Case {
    /// Creates resources and binds state, but draws nothing.
    pub setup: Vec<Call>,
    /// Ends with a call that has the device write something.
    pub work: Vec<Call>,
}

/// Something that the two devices leave in different states.
#[derive(Clone, Debug)]
pub struct Disagreement {
    pub subject: Subject,
    pub pictures: [Picture; 2],
    pub mismatch: Mismatch,
}

/// A case that has been cut down.
#[derive(Clone, Debug)]
pub struct Isolated {
    /// Ends with the call after which the devices first differ.
    pub case: Case,
    /// How many draws of the pass come before that call.
    pub(crate) draw: usize,
    pub(crate) found: Disagreement,
}

impl Isolated {
    /// What differs.
    pub fn subject(&self) -> Subject {
        self.found.subject
    }

    /// The first pixel of its picture that differs.
    pub fn pixel(&self) -> [u32; 2] {
        self.found.mismatch.first
    }
}

fn is_action(call: &Call) -> bool {
    use Call::*;
    matches!(call, Draw(_) | Clear(_) | CopyTexture { .. } | Blit(_) | GenerateMipmap(_))
        || matches!(call, StreamOut { .. } | CopyBuffer { .. })
}

impl Case {
    /// The whole pass in which `check` saw a difference.
    pub fn of(difference: &mut Difference<'_>) -> Self {
        difference.case()
    }

    /// All its calls, in order.
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.setup.iter().chain(&self.work)
    }

    /// The state after the last call.
    pub fn shadow(&self) -> Shadow {
        let mut shadow = Shadow::default();
        self.calls().for_each(|call| shadow.follow(call));
        shadow
    }

    pub(crate) fn draws(&self) -> usize {
        self.work.iter().filter(|call| matches!(call, Call::Draw(_))).count()
    }

    fn play(&self, screen: &dyn Screen) -> Result<Box<dyn Context>, Error> {
        let mut context = screen.create_context()?;
        self.calls().try_for_each(|call| call.apply(&mut *context))?;
        context.finish();
        Ok(context)
    }

    /// The first of the things that the last call writes that differs.
    pub(crate) fn compare(
        &self,
        [jit, sim]: &[Arc<dyn Screen>; 2],
    ) -> Result<Option<Disagreement>, Error> {
        let mut contexts = [self.play(&**jit)?, self.play(&**sim)?];
        let written = self.work.last().map(|last| Subject::written_by(last, &self.shadow()));
        Ok(written.into_iter().flatten().find_map(|subject| {
            let pictures = contexts.each_mut().map(|context| subject.inspect(&mut **context));
            Some(Disagreement { subject, mismatch: pictures[0].mismatch(&pictures[1])?, pictures })
        }))
    }

    /// The first `end` calls of the work.
    fn until(&self, end: usize) -> Self {
        Self { setup: self.setup.clone(), work: self.work[..end].to_vec() }
    }

    /// The same, with the first `start` calls of the work done by `screen` and folded into the set-up.
    fn from(&self, start: usize, screen: &dyn Screen) -> Result<Self, Error> {
        let before = self.until(start);
        let setup = before.shadow().calls(&mut *before.play(screen)?)?;
        Ok(Self { setup, work: self.work[start..].to_vec() })
    }

    /// Cuts the work down to the call after which the devices first differ, and as few calls before
    /// it as it needs. `None` if they no longer differ.
    pub fn isolate(&self, backends: &Backends) -> Result<Option<Isolated>, Error> {
        self.isolate_on(&backends.unobserved())
    }

    pub(crate) fn isolate_on(
        &self,
        screens: &[Arc<dyn Screen>; 2],
    ) -> Result<Option<Isolated>, Error> {
        let differs = |case: &Self| Ok(case.compare(screens)?.is_some());
        let actions: Vec<_> =
            (0..self.work.len()).filter(|&at| is_action(&self.work[at])).collect();
        let Some(last) = first_that_holds(actions.len(), |n| differs(&self.until(actions[n] + 1)))?
        else {
            return Ok(None);
        };
        let prefix = self.until(actions[last] + 1);
        let with_earlier = |count: usize| prefix.from(actions[last - count], &*screens[0]);
        let earlier = first_that_holds(last + 1, |count| differs(&with_earlier(count)?))?;
        let case = earlier.map_or_else(|| Ok(prefix.clone()), with_earlier)?;
        let draw = self.until(actions[last]).draws();
        Ok(case.compare(screens)?.map(|found| Isolated { case, draw, found }))
    }
}

/// A number below `count` for which `holds` is true, while it is false for the one before. Small
/// numbers are tried first, since a later draw may paint over a difference.
fn first_that_holds(
    count: usize,
    mut holds: impl FnMut(usize) -> Result<bool, Error>,
) -> Result<Option<usize>, Error> {
    let (mut low, mut high) = (0, 0);
    loop {
        if low >= count {
            return Ok(None);
        }
        if holds(high)? {
            break;
        }
        (low, high) = (high + 1, (high + 1 + high / 4).min(count - 1));
    }
    while low < high {
        let middle = low.midpoint(high);
        if holds(middle)? { high = middle } else { low = middle + 1 }
    }
    Ok(Some(high))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_finds_every_threshold() {
        for count in 0..40 {
            for threshold in 0..=count {
                let found = first_that_holds(count, |n| Ok(n >= threshold));
                assert_eq!(found, Ok((threshold < count).then_some(threshold)));
            }
        }
    }
}
