//! Playback on PulseAudio, through the client that cpal itself uses.
//!
//! cpal always asks for a buffer of exactly two periods. That leaves the server no latency for its
//! sink, which then wakes 2,000 times a second, and so does whoever records its monitor.

use super::{OUTPUT_RATE, SoundError};
use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{ChannelMap, PlaybackStreamParams, SampleFormat, SampleSpec};
use pulseaudio::{AsPlaybackSource, Client, PlaybackStream};
use std::ffi::CString;

const BYTES_A_MILLISECOND: u32 = OUTPUT_RATE / 1000 * 2 * size_of::<f32>() as u32;
/// From a key to the sink. The server gives the sink half of what two requests leave: 20 ms.
const LATENCY_MS: u32 = 70;
const REQUEST_MS: u32 = 15;

/// Plays until it is dropped.
pub fn play(
    sink: &str,
    mut render: impl FnMut(&mut [f32]) + Send + 'static,
) -> Result<(PlaybackStream, Client), SoundError> {
    let failed = |error: pulseaudio::ClientError| SoundError::Failed(error.to_string());
    let params = PlaybackStreamParams {
        sink_name: Some(CString::new(sink).map_err(|_| SoundError::NotFound(sink.to_owned()))?),
        sample_spec: SampleSpec {
            format: SampleFormat::Float32Le,
            channels: 2,
            sample_rate: OUTPUT_RATE,
        },
        channel_map: ChannelMap::stereo(),
        buffer_attr: BufferAttr {
            target_length: LATENCY_MS * BYTES_A_MILLISECOND,
            minimum_request_length: REQUEST_MS * BYTES_A_MILLISECOND,
            ..BufferAttr::default()
        },
        flags: StreamFlags {
            adjust_latency: true,
            ..StreamFlags::default()
        },
        ..PlaybackStreamParams::default()
    };
    let mut samples = Vec::new();
    let fill = move |bytes: &mut [u8]| {
        let (words, _) = bytes.as_chunks_mut();
        samples.clear();
        samples.resize(words.len() / 2 * 2, 0.0);
        render(&mut samples);
        for (word, sample) in words.iter_mut().zip(&samples) {
            *word = sample.to_le_bytes();
        }
        size_of_val(samples.as_slice())
    };
    let client = Client::from_env(c"tunewatch").map_err(failed)?;
    let stream = futures::executor::block_on(
        client.create_playback_stream(params, fill.as_playback_source()),
    );
    Ok((stream.map_err(failed)?, client))
}
