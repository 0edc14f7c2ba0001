//! Finds where a container starts, and hands the bytes to its reader until that loses them.

use super::flac::Flac;
use super::frames::Frames;
use super::ogg::Ogg;
use super::transport::Transport;
use super::wav::Wav;
use super::{Input, Output, Step, id3};
use crate::codec::CodecError;

/// Enough to tell every signature apart. The longest is a FLAC frame's header.
const SIGNATURE_BYTES: usize = crate::codec::flac::MAX_HEADER_BYTES;
/// A burst must not leave a large buffer behind for each station.
const IDLE_CAPACITY: usize = 8 * 1024;

/// Signatures, with their offsets, of formats that deserve a refusal by name.
const UNSUPPORTED: [(usize, &[u8], &str); 10] = [
    (
        0,
        b"\x30\x26\xb2\x75\x8e\x66\xcf\x11",
        "Windows Media audio",
    ),
    (0, b"\x1a\x45\xdf\xa3", "WebM or Matroska as a stream"),
    (0, b"FLV\x01", "Flash video"),
    (0, b"NSVs", "Nullsoft video"),
    (0, b".RMF", "RealAudio"),
    (0, b"MAC \x96", "Monkey's Audio"),
    (0, b"wvpk", "WavPack"),
    (8, b"AIF", "AIFF as a stream"),
    (0, b"caff", "CAF as a stream"),
    (4, b"ftyp", "MP4 as a stream, outside HLS,"),
];

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Start,
    Searching,
    Frames,
    Ogg,
    Flac,
    Wav,
    Transport,
}

#[derive(Default)]
pub struct Scanner {
    state: State,
    /// Inside a transport stream only frames and tags are looked for.
    frames_only: bool,
    pending: Vec<u8>,
    /// What is left to drop of a step that was longer than the input.
    skipping: usize,
    frames: Frames,
    ogg: Ogg,
    flac: Flac,
    wav: Wav,
    transport: Option<Box<Transport>>,
}

impl Scanner {
    pub fn of_frames() -> Self {
        Self {
            state: State::Searching,
            frames_only: true,
            ..Self::default()
        }
    }

    pub fn push(
        &mut self,
        bytes: &[u8],
        ended: bool,
        output: &mut Output,
    ) -> Result<(), CodecError> {
        let mut pending = std::mem::take(&mut self.pending);
        pending.extend_from_slice(bytes);
        let mut at = self.skipping;
        while let Some(bytes @ [_, ..]) = pending.get(at..) {
            match self.step(Input { bytes, ended }, output)? {
                Step::Took(count) => at = at.saturating_add(count),
                Step::Wait if !ended => break,
                Step::Wait | Step::Lost => match self.state {
                    State::Searching => at += 1,
                    _ => self.state = State::Searching,
                },
            }
        }
        self.skipping = at.saturating_sub(pending.len());
        pending.drain(..at - self.skipping);
        if pending.capacity() > 2 * IDLE_CAPACITY.max(2 * pending.len()) {
            pending.shrink_to(IDLE_CAPACITY);
        }
        self.pending = pending;
        match &mut self.transport {
            Some(transport) if ended => transport.finish(output),
            _ => Ok(()),
        }
    }

    fn step(&mut self, input: Input, output: &mut Output) -> Result<Step, CodecError> {
        match self.state {
            State::Start | State::Searching if input.bytes.len() < SIGNATURE_BYTES => {
                Ok(Step::Wait)
            }
            State::Start => refuse_by_name(input.bytes).map(|()| Step::Lost),
            State::Searching => self.search(input, output),
            State::Frames => Ok(self.frames.read(input, output)),
            State::Ogg => self.ogg.read(input, output),
            State::Flac => self.flac.read(input, output),
            State::Wav => self.wav.read(input, output),
            State::Transport => self.transport.get_or_insert_default().read(input, output),
        }
    }

    /// Tries the one container that could start here, and stays with it if it takes the bytes.
    fn search(&mut self, input: Input, output: &mut Output) -> Result<Step, CodecError> {
        let (state, step) = match input.bytes {
            [b'I', b'D', b'3', ..] => (State::Searching, id3::read(input, output)),
            [0xff, ..] if self.flac.resumes(input) => (State::Flac, Step::Took(0)),
            [0xff, ..] => (State::Frames, self.frames.lock(input, output)?),
            _ if self.frames_only => return Ok(Step::Lost),
            [b'O', b'g', b'g', b'S', ..] => (State::Ogg, self.ogg.read(input, output)?),
            [b'f', b'L', b'a', b'C', ..] => (State::Flac, self.flac.start()),
            [b'R', _, _, _, _, _, _, _, b'W', b'A', b'V', b'E', ..] => {
                (State::Wav, self.wav.start())
            }
            [b'G', ..] => (State::Transport, Transport::lock(input)),
            _ => return Ok(Step::Lost),
        };
        if let Step::Took(_) = step {
            self.state = state;
        }
        Ok(step)
    }
}

fn refuse_by_name(start: &[u8]) -> Result<(), CodecError> {
    // Its sync word is too short to trust without the version that follows.
    if matches!(start, [0x0b, 0x77, _, _, _, version, ..] if matches!(version >> 3, 6 | 8 | 16)) {
        return Err(CodecError::Unsupported("Dolby AC-3 audio"));
    }
    match UNSUPPORTED
        .iter()
        .find(|(at, signature, _)| start[*at..].starts_with(signature))
    {
        Some((.., name)) => Err(CodecError::Unsupported(name)),
        None => Ok(()),
    }
}
