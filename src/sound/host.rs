//! The sound system, through cpal: PulseAudio or PipeWire where one runs, else the platform's own.

use super::device::MONITOR_ENDING;
use super::keeper::Health;
use super::{Device, OUTPUT_RATE, Role, SoundError};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, DeviceId, ErrorKind, StreamConfig, SupportedBufferSize};
use std::any::Any;
use std::sync::Once;
use std::time::Duration;

pub use cpal::Stream;

/// 32 ms. Two periods are queued, so they delay a key by at most 64 ms; much shorter ones glitch.
const OUTPUT_PERIOD_FRAMES: u32 = 1536;
/// PulseAudio's default would deliver every two seconds.
const INPUT_PERIODS_PER_SECOND: u32 = 10;
/// Faster rates would only cost memory in the rewind buffer.
const FASTEST_INPUT_RATE: u32 = 48_000;
/// Core Audio lists no monitors, but cpal captures what an output plays if it has no input itself.
const CAPTURES_OUTPUTS: bool = cfg!(target_os = "macos");
const OPEN_TIMEOUT: Option<Duration> = Some(Duration::from_secs(5));

pub struct Host(cpal::Host);

impl Host {
    pub fn connect() -> Result<Self, SoundError> {
        silence_libasound();
        Ok(Self(cpal::default_host()))
    }

    /// A sound server moves a stream to another device when its own goes away.
    pub fn moves_streams(&self) -> bool {
        self.0.id().name() == "PulseAudio"
    }

    pub fn devices(&self) -> Result<Vec<Device>, SoundError> {
        let mut found: Vec<_> = self.0.devices()?.collect();
        let default = self.0.default_output_device();
        let default_id = default.as_ref().and_then(|device| device.id().ok());
        // ALSA does not always list its default, and claims one even when there is no card.
        let unlisted = default.filter(|device| {
            !found.iter().any(|d| d.id().ok() == default_id)
                && device.default_output_config().is_ok()
        });
        found.extend(unlisted);

        let default_id = default_id.as_ref().map(DeviceId::id);
        let mut devices = Vec::new();
        for device in found {
            let (id, description) = (device.id()?, device.description()?);
            // ALSA's own, which goes nowhere. A sound server's sink may have that name too.
            if id.id() == "null" && !self.moves_streams() {
                continue;
            }
            if description.supports_output() {
                devices.push(Device::output(id.id(), description.name(), default_id));
            }
            if description.supports_input() {
                devices.push(Device::input(id.id(), description.name(), default_id));
            } else if CAPTURES_OUTPUTS && description.supports_output() {
                devices.push(Device::input(
                    &format!("{}{MONITOR_ENDING}", id.id()),
                    &format!("Monitor of {}", description.name()),
                    default_id,
                ));
            }
        }
        Ok(devices)
    }

    /// Plays until the result is dropped.
    pub fn play(
        &self,
        device: &Device,
        health: &Health,
        mut render: impl FnMut(&mut [f32]) + Send + 'static,
    ) -> Result<Box<dyn Any>, SoundError> {
        let beat = heartbeat(health);
        let mut render = move |samples: &mut [f32]| {
            beat();
            render(samples);
        };
        #[cfg(target_os = "linux")]
        if self.moves_streams() {
            return Ok(Box::new(super::pulse::play(&device.id, render)?));
        }
        let config = StreamConfig {
            channels: 2,
            sample_rate: OUTPUT_RATE,
            buffer_size: BufferSize::Fixed(OUTPUT_PERIOD_FRAMES),
        };
        let on_data = move |samples: &mut [f32], _: &_| render(samples);
        let device = self.open(device)?;
        let stream = device.build_output_stream(config, on_data, on_error(health), OPEN_TIMEOUT)?;
        stream.play()?;
        Ok(Box::new(stream))
    }

    /// Returns the stream, its sample rate and its number of channels.
    pub fn record(
        &self,
        device: &Device,
        health: &Health,
        mut deliver: impl FnMut(&[f32]) + Send + 'static,
    ) -> Result<(Stream, u32, usize), SoundError> {
        let device = self.open(device)?;
        let (native, fastest) = if device.supports_input() {
            (device.default_input_config()?, FASTEST_INPUT_RATE)
        } else {
            // Another rate would change the output for every program that plays on it.
            (device.default_output_config()?, u32::MAX)
        };
        let sample_rate = native.sample_rate().min(fastest);
        let channels = native.channels().clamp(1, 2);
        let config = StreamConfig {
            channels,
            sample_rate,
            buffer_size: period_within(
                sample_rate / INPUT_PERIODS_PER_SECOND,
                native.buffer_size(),
            ),
        };
        let beat = heartbeat(health);
        let on_data = move |samples: &[f32], _: &_| {
            beat();
            deliver(samples);
        };
        let stream = device.build_input_stream(config, on_data, on_error(health), OPEN_TIMEOUT)?;
        stream.play()?;
        Ok((stream, sample_rate, channels.into()))
    }

    fn open(&self, wanted: &Device) -> Result<cpal::Device, SoundError> {
        let tapped = (wanted.id.strip_suffix(MONITOR_ENDING)).filter(|_| CAPTURES_OUTPUTS);
        let is_wanted = |device: &cpal::Device| {
            device
                .id()
                .is_ok_and(|id| id.id() == tapped.unwrap_or(&wanted.id))
                && match wanted.role {
                    Role::Output => device.supports_output(),
                    // An output that has an input too would open its microphone.
                    _ if tapped.is_some() => !device.supports_input(),
                    Role::Monitor | Role::Input => device.supports_input(),
                }
        };
        let mut devices = self.0.devices()?.chain(self.0.default_output_device());
        devices
            .find(is_wanted)
            .ok_or_else(|| SoundError::NotFound(wanted.id.clone()))
    }
}

/// The nearest period that the device allows. Many on macOS stop at 4,096 frames.
fn period_within(frames: u32, allowed: &SupportedBufferSize) -> BufferSize {
    match *allowed {
        SupportedBufferSize::Range { min, max } => BufferSize::Fixed(frames.min(max).max(min)),
        SupportedBufferSize::Unknown => BufferSize::Fixed(frames),
    }
}

/// What every data callback does first.
fn heartbeat(health: &Health) -> impl Fn() + Send + use<> {
    let (health, silenced) = (health.clone(), Once::new());
    move || {
        silenced.call_once(silence_libasound);
        health.beat();
    }
}

fn on_error(health: &Health) -> impl FnMut(cpal::Error) + Send + use<> {
    let health = health.clone();
    move |error| match error.kind() {
        ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
        _ => health.fail(error.into()),
    }
}

/// libasound prints its complaints, over the TUI, unless the calling thread takes them. They
/// repeat the errors that it returns.
fn silence_libasound() {
    #[cfg(target_os = "linux")]
    alsa::Output::local_error_handler().ok();
}

impl From<cpal::Error> for SoundError {
    fn from(error: cpal::Error) -> Self {
        Self::Failed(error.to_string().trim_end_matches('.').to_owned())
    }
}
