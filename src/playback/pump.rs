//! The thread that decodes and mixes. It opens the device while something plays and keeps the ring
//! to it full, goes by the clock when there is no device, and sleeps when nothing plays and no one
//! listens.

use super::mixer::Mixer;
use super::ring::{self, Filler, RING_FRAMES};
use crate::sound::{OUTPUT_RATE, Output, OutputChoice, OutputState, SoundError};
use parking_lot::{Condvar, Mutex};
use std::time::{Duration, Instant};

/// The device stays open this long after the last sound, so a short pause resumes at once.
const LINGER: Duration = Duration::from_secs(3);
/// A device that has asked for nothing for this long no longer sets the pace.
const DEVICE_PATIENCE: Duration = Duration::from_millis(500);
/// Between looks at the ring.
const REFILL: Duration = Duration::from_millis(15);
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
    /// Makes as much as the device has taken.
    fn render_for_device(&mut self, ring: &mut Filler) {
        let mut frames = [[0.0; 2]; RING_FRAMES];
        let frames = &mut frames[..ring.room()];
        if !frames.is_empty() {
            self.mixer.render_guarded(frames);
            ring.push(frames);
            (self.pace, self.rendered_until) = (Pace::Device, Instant::now());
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
            self.mixer.render_guarded(&mut frames);
            self.rendered_until += CLOCK_PERIOD;
        }
    }
}

/// Runs until the player is dropped.
pub fn run(shared: &Shared, choice: &OutputChoice) {
    let mut output: Option<(Output, Filler)> = None;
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
            output = open(choice, &mut state);
        }

        let device_is_there = match output.as_ref().map(|(output, _)| output.state()) {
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
        if device_is_there && let Some((_, ring)) = &mut output {
            state.render_for_device(ring);
        }
        let device_paces =
            state.pace == Pace::Device && state.rendered_until.elapsed() < DEVICE_PATIENCE;
        if device_is_there && device_paces {
            shared.changed.wait_for(&mut state, REFILL);
        } else if in_use || !state.mixer.taps.is_empty() {
            if let (Pace::Device, Some((_, ring))) = (state.pace, &output) {
                ring.mark_stale();
            }
            state.render_by_clock();
            let next = state.rendered_until;
            shared.changed.wait_until(&mut state, next);
        } else {
            shared.changed.wait(&mut state);
            state.rendered_until = Instant::now();
        }
    }
}

fn open(choice: &OutputChoice, state: &mut State) -> Option<(Output, Filler)> {
    let name = match choice {
        OutputChoice::None => return None,
        OutputChoice::Default => None,
        OutputChoice::Named(name) => Some(name.clone()),
    };
    let (mut ring, drain) = ring::new();
    // The clock then waits for the device, so that the first sound is not lost.
    state.render_for_device(&mut ring);
    let output = Output::start(name, move |samples| drain.copy_to(samples));
    Some((output, ring))
}
