//! Playing on the sound card.

use super::device::choose_output;
use super::keeper::{Job, Keeper, Watch};
use super::{Host, SoundError};
use parking_lot::Mutex;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OutputState {
    Opening,
    Open,
    /// It goes on trying.
    Failed(SoundError),
}

/// Plays until it is dropped.
pub struct Output {
    state: Arc<Mutex<OutputState>>,
    _keeper: Keeper,
}

impl Output {
    /// The device calls `render` for each period of interleaved stereo at [`super::OUTPUT_RATE`].
    /// With no name it is the system's default, also when that changes.
    pub fn start(
        name: Option<String>,
        render: impl Fn(&mut [f32]) + Clone + Send + 'static,
    ) -> Self {
        let state = Arc::new(Mutex::new(OutputState::Opening));
        let job = Playing {
            name,
            render,
            state: state.clone(),
        };
        Self {
            state,
            _keeper: Keeper::start(job),
        }
    }

    pub fn state(&self) -> OutputState {
        self.state.lock().clone()
    }
}

struct Playing<F> {
    name: Option<String>,
    render: F,
    state: Arc<Mutex<OutputState>>,
}

impl<F: Fn(&mut [f32]) + Clone + Send + 'static> Job for Playing<F> {
    fn run(&mut self, watch: &Watch) -> Result<(), SoundError> {
        let host = Host::connect()?;
        let choose = || choose_output(&host.devices()?, self.name.as_deref());
        let device = choose()?;
        let _stream = host.play(&device, &watch.health, self.render.clone())?;
        *self.state.lock() = OutputState::Open;
        while watch.wait()? {
            // If a named device goes away, the server must not carry on through another.
            if host.moves_streams() && choose()?.id != device.id {
                break;
            }
        }
        Ok(())
    }

    fn failed(&mut self, error: SoundError) {
        *self.state.lock() = OutputState::Failed(error);
    }
}
