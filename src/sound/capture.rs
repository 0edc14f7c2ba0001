//! Listening to the sound card.

use super::device::choose_input;
use super::keeper::{Job, Keeper, Watch};
use super::{Host, Input, SoundError};
use crate::codec::Audio;

/// Four seconds of stereo may wait for a busy listener.
const QUEUE_SAMPLES: usize = 4 * 48_000 * 2;

pub enum CaptureEvent<'a> {
    /// Comes again when the input changes, as when the user picks another default output.
    Opened(Input),
    /// About four times a second.
    Audio(Audio<'a>),
    /// Audio was lost, or never began. It comes once for each outage and cause.
    Lost(SoundError),
}

/// Captures until it is dropped.
pub struct Capture {
    _keeper: Keeper,
}

impl Capture {
    /// With no name, captures what the machine plays. `on_event` runs on the capture's own thread.
    pub fn start(
        name: Option<String>,
        on_event: impl FnMut(CaptureEvent<'_>) + Send + 'static,
    ) -> Self {
        let job = Capturing {
            name,
            on_event,
            reported: None,
        };
        Self {
            _keeper: Keeper::start(job),
        }
    }
}

struct Capturing<F> {
    name: Option<String>,
    on_event: F,
    reported: Option<SoundError>,
}

impl<F: FnMut(CaptureEvent<'_>) + Send + 'static> Job for Capturing<F> {
    fn run(&mut self, watch: &Watch) -> Result<(), SoundError> {
        let host = Host::connect()?;
        let choose = || choose_input(&host.devices()?, self.name.as_deref());
        let input = choose()?;
        let (mut producer, mut queue) = rtrb::RingBuffer::new(QUEUE_SAMPLES);
        let health = watch.health.clone();
        let (_stream, sample_rate, channels) =
            host.record(&input.device, &watch.health, move |samples| {
                if producer.push_entire_slice(samples).is_err() {
                    health.fail(SoundError::Failed("the analysis fell behind".to_owned()));
                }
            })?;
        self.reported = None;
        (self.on_event)(CaptureEvent::Opened(input.clone()));

        let mut samples = Vec::new();
        while watch.wait()? {
            samples.resize(queue.slots() / channels * channels, 0.0);
            queue.pop_entire_slice(&mut samples).ok();
            // When a device goes away, the server moves its stream to another, which may be a
            // microphone. So samples are passed on only if their device was still there after them.
            if host.moves_streams() && choose()? != input {
                break;
            }
            if !samples.is_empty() {
                (self.on_event)(CaptureEvent::Audio(Audio {
                    samples: &samples,
                    sample_rate,
                    channels,
                }));
            }
        }
        Ok(())
    }

    fn failed(&mut self, error: SoundError) {
        if self.reported.replace(error.clone()).as_ref() != Some(&error) {
            (self.on_event)(CaptureEvent::Lost(error));
        }
    }
}
