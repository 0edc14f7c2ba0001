//! The features that are kept until it is known which song they belong to.

use crate::analysis::frames::{Frame, frames_in};
use crate::analysis::likeness::{BLOCK_FRAMES, Listener, Moments, Sound};
use crate::analysis::timbre::{PROTOTYPE_FRAMES, Prototype, PrototypeWindow, Timbre};
use crate::identity::Frames;
use crate::library::Profile;
use crate::summary::HookFinder;
use std::collections::VecDeque;

/// Moments are 3 kB each, so older ones are summed into longer stretches.
const MOST_MOMENTS: usize = 14;
/// No cut can appear in what is older than the segmenter's memory.
const FINAL_AGE: u64 = frames_in(150.0);

#[derive(Default)]
pub(crate) struct Notes {
    frames: u64,
    window: PrototypeWindow,
    /// Each with the frame at which its window ends.
    prototypes: VecDeque<(u64, Prototype)>,
    listener: Listener,
    moments: Vec<(Frames, Box<Moments>)>,
    hooks: HookFinder,
}

impl Notes {
    /// `cuts` are where songs are now thought to start. Returns a prototype when one is due.
    pub fn push(
        &mut self,
        frame: &Frame,
        cuts: impl Iterator<Item = u64> + Clone,
    ) -> Option<Prototype> {
        self.frames += 1;
        self.hooks.push(frame);
        if let Some(moments) = self.listener.push(frame) {
            self.moments.push((
                Frames::new(self.frames - BLOCK_FRAMES as u64, self.frames),
                Box::new(moments),
            ));
            if self.moments.len() > MOST_MOMENTS {
                self.join_moments(cuts);
            }
        }
        let prototype = self.window.push(frame)?;
        self.prototypes.push_back((self.frames, prototype));
        Some(prototype)
    }

    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Changes when `sound` may have.
    pub fn blocks(&self) -> u64 {
        self.frames / BLOCK_FRAMES as u64
    }

    /// Joins the two neighbours that are shortest for their age, and if it can, not across a cut.
    fn join_moments(&mut self, cuts: impl Iterator<Item = u64> + Clone) {
        let cost = |&second: &usize| {
            let (a, b) = (&self.moments[second - 1].0, &self.moments[second].0);
            let parted = cuts
                .clone()
                .any(|cut| (middle(a) + 1..=middle(b)).contains(&cut));
            let age = self.frames - b.end;
            let share = if age > FINAL_AGE {
                0
            } else {
                1000 * (b.end - a.start) / (age + 1)
            };
            (parted, share)
        };
        if let Some(second) = (1..self.moments.len()).min_by_key(cost) {
            let (frames, moments) = self.moments.remove(second);
            let first = &mut self.moments[second - 1];
            first.0.end = frames.end;
            *first.1 += &moments;
        }
    }

    pub fn sound(&self, frames: Frames) -> Option<Sound> {
        let within = self
            .moments
            .iter()
            .filter(|(own, _)| frames.range().contains(&middle(own)));
        within
            .map(|(_, moments)| &**moments)
            .sum::<Moments>()
            .sound()
    }

    pub fn timbre(&self, frames: Frames) -> Timbre {
        let ends = frames.start + PROTOTYPE_FRAMES as u64..=frames.end;
        let within = self.prototypes.iter().filter(|(end, _)| ends.contains(end));
        Timbre::of(&within.map(|(_, prototype)| *prototype).collect::<Vec<_>>())
    }

    pub fn profile(&self, frames: Frames) -> Profile {
        Profile {
            timbre: self.timbre(frames),
            sound: self.sound(frames),
            hook: self.hooks.hook(frames.range()),
        }
    }

    pub fn forget_before(&mut self, frame: u64) {
        while self
            .prototypes
            .pop_front_if(|(end, _)| *end < frame)
            .is_some()
        {}
        self.moments.retain(|(frames, _)| middle(frames) >= frame);
        self.hooks.forget_before(frame);
    }
}

fn middle(frames: &Frames) -> u64 {
    frames.start.midpoint(frames.end)
}
