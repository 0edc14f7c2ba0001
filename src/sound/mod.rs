//! The sound card, in and out.
//!
//! A [`Capture`] or an [`Output`] keeps its device open from a thread of its own, and opens it
//! again when it comes back after a failure. Only `host` talks to the sound system. In a build
//! without the `sound` feature everything is still here, and fails with [`SoundError::NotBuilt`].

mod capture;
mod device;
#[cfg_attr(not(feature = "sound"), path = "no_host.rs")]
mod host;
mod keeper;
mod output;
#[cfg(all(feature = "sound", target_os = "linux"))]
mod pulse;
mod server;

pub use capture::{Capture, CaptureEvent};
pub use device::{Device, Input, OutputChoice, Role};
pub use output::{Output, OutputState};
pub use server::respelled_pulse_server;

use host::Host;

/// What an [`Output`] plays: stereo at a rate that all hardware takes.
pub const OUTPUT_RATE: u32 = 48_000;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SoundError {
    #[error(
        "this tunewatch was built without sound; use `tunewatch listen | mpv -`, or install it with its default features"
    )]
    NotBuilt,
    #[error("there is no sound output; connect one, or use `tunewatch listen | mpv -`")]
    NoOutput,
    #[error(
        "what this machine plays can be heard only through PulseAudio or PipeWire; start one, or name an input from `tunewatch devices`"
    )]
    NoMonitor,
    #[error("there is no sound device \"{0}\"; `tunewatch devices` lists them")]
    NotFound(String),
    #[error("the sound device failed ({0}); check it, or choose another from `tunewatch devices`")]
    Failed(String),
}

/// Every device that can be named, outputs first.
pub fn devices() -> Result<Vec<Device>, SoundError> {
    let mut devices = Host::connect()?.devices()?;
    devices.sort_by_key(|device| device.role);
    Ok(devices)
}

/// The input that a [`Capture`] with this name would open.
pub fn find_input(name: Option<&str>) -> Result<Input, SoundError> {
    device::choose_input(&devices()?, name)
}

/// The device that an [`Output`] with this name would open.
pub fn find_output(name: Option<&str>) -> Result<Device, SoundError> {
    device::choose_output(&devices()?, name)
}
