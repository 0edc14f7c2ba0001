//! The thread that keeps the mixer running. It opens the device while something plays, stands in
//! for it by the clock when there is none, and sleeps when nothing plays and no one listens.

use super::mixer::Mixer;
use super::ramp;
use crate::sound::{OUTPUT_RATE, Output, OutputChoice, OutputState, SoundError};
use parking_lot::{Condvar, Mutex};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The device stays open this long after the last sound, so a short pause resumes at once.
const LINGER: Duration = Duration::from_secs(3);
/// A device that has asked for nothing for this long no longer sets the pace.
const DEVICE_PATIENCE: Duration = Duration::from_millis(500);
const DEVICE_CHECK: Duration = Duration::from_millis(100);
const CLOCK_PERIOD: Duration = Duration::from_millis(20);
/// After a longer stall, such as a suspend, the clock does not try to catch up.
const LONGEST_CATCH_UP: Duration = Duration::from_secs(2);

pub struct Shared {
    pub state: Mutex<State>,
    /// Wakes the pump after a command.
    pub changed: Condvar,
}

pub struct State {
    pub mixer: Mixer,
    pub device_problem: Option<SoundError>,
    pub closed: bool,
    /// The moment up to which audio has been made.
    rendered_until: Instant,
    pace: Pace,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pace {
    Device,
    Clock,
}

impl Shared {
    pub fn new() -> Self {
        let state = State {
            mixer: Mixer::new(),
            device_problem: None,
            closed: false,
            rendered_until: Instant::now(),
            pace: Pace::Clock,
        };
        Self {
            state: Mutex::new(state),
            changed: Condvar::new(),
        }
    }
}

impl State {
    fn render_for_device(&mut self, samples: &mut [f32]) {
        let (frames, _) = samples.as_chunks_mut();
        self.mixer.render(frames);
        self.rendered_until = Instant::now();
        if std::mem::replace(&mut self.pace, Pace::Device) == Pace::Clock {
            // The device joins in the middle of the sound.
            ramp(frames, 0.0, 1.0);
        }
    }

    fn render_by_clock(&mut self) {
        self.pace = Pace::Clock;
        if self.rendered_until.elapsed() > LONGEST_CATCH_UP {
            self.rendered_until = Instant::now();
        }
        let mut frames =
            [[0.0; 2]; CLOCK_PERIOD.as_millis() as usize * OUTPUT_RATE as usize / 1000];
        while self.rendered_until <= Instant::now() {
            self.mixer.render(&mut frames);
            self.rendered_until += CLOCK_PERIOD;
        }
    }
}

/// Runs until the player is dropped.
pub fn run(shared: &Arc<Shared>, choice: &OutputChoice) {
    let mut output = None;
    let mut last_busy: Option<Instant> = None;
    let mut state = shared.state.lock();
    while !state.closed {
        if state.mixer.deck.is_busy() {
            last_busy = Some(Instant::now());
        }
        let in_use = last_busy.is_some_and(|at| at.elapsed() < LINGER);
        if !in_use {
            output = None;
        } else if output.is_none() {
            output = open(shared, choice);
            if output.is_some() {
                // The clock waits for the device, so that the first sound is not lost.
                state.pace = Pace::Device;
                state.rendered_until = Instant::now();
            }
        }

        let device_is_there = match output.as_ref().map(Output::state) {
            None => false,
            Some(OutputState::Opening) => true,
            Some(OutputState::Open) => {
                state.device_problem = None;
                true
            }
            Some(OutputState::Failed(problem)) => {
                state.device_problem = Some(problem);
                false
            }
        };
        let device_paces =
            state.pace == Pace::Device && state.rendered_until.elapsed() < DEVICE_PATIENCE;
        if device_is_there && device_paces {
            shared.changed.wait_for(&mut state, DEVICE_CHECK);
        } else if in_use || !state.mixer.taps.is_empty() {
            state.render_by_clock();
            let next = state.rendered_until;
            shared.changed.wait_until(&mut state, next);
        } else {
            shared.changed.wait(&mut state);
            state.rendered_until = Instant::now();
        }
    }
}

fn open(shared: &Arc<Shared>, choice: &OutputChoice) -> Option<Output> {
    let name = match choice {
        OutputChoice::None => return None,
        OutputChoice::Default => None,
        OutputChoice::Named(name) => Some(name.clone()),
    };
    let shared = shared.clone();
    let render = move |samples: &mut [f32]| shared.state.lock().render_for_device(samples);
    Some(Output::start(name, render))
}
