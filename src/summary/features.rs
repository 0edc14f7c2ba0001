//! Everything that the methods need of a piece, gathered in one pass over its samples.

use super::block::{Block, Pooler, Sketch, is_audible};
use super::onsets::{FRAMERS, OnsetDetector};
use super::tempo::Tempo;
use super::timbre::{Timbre, decorrelate};
use super::{Matrix, Method, TempoPoint, matrix};
use crate::analysis::frames::{FRAME_TICKS, Framer};
use crate::model::{Span, Ticks};
use std::sync::OnceLock;

/// Small enough that the framers' samples stay in the processor's cache.
const CHUNK_SAMPLES: usize = 8192;

/// Takes a piece's mono samples, in chunks of any size. The default serves every method.
pub struct Extractor {
    /// Onsets need a finer grid than frames have, so each framer starts a little after the last.
    framers: Vec<Framer>,
    length: Ticks,
    pooler: Pooler,
    blocks: Vec<Block>,
    onsets: Option<OnsetDetector>,
    audible: bool,
}

impl Default for Extractor {
    fn default() -> Self {
        Self::for_method(Method::default())
    }
}

impl Extractor {
    /// Leaves out what the method does not need.
    pub fn for_method(method: Method) -> Self {
        let onsets = (method != Method::Cluster).then(OnsetDetector::default);
        let framers = if onsets.is_some() { FRAMERS } else { 1 };
        Self {
            framers: (0..framers).map(|_| Framer::default()).collect(),
            length: Ticks::ZERO,
            pooler: Pooler::default(),
            blocks: Vec::new(),
            onsets,
            audible: false,
        }
    }

    pub fn push(&mut self, mono: &[f32], sample_rate: u32) {
        for chunk in mono.chunks(CHUNK_SAMPLES) {
            for (number, framer) in self.framers.iter_mut().enumerate() {
                let start = Ticks(FRAME_TICKS.0 * number as u64 / FRAMERS as u64);
                let early = (start - self.length).samples(sample_rate).min(chunk.len());
                framer.push(&chunk[early..], sample_rate, |frame| {
                    if let Some(onsets) = &mut self.onsets {
                        onsets.push(number, frame);
                    }
                    if number == 0 {
                        self.audible |= is_audible(frame);
                        self.blocks.extend(self.pooler.push(frame));
                    }
                });
            }
            self.length += Ticks::of_samples(chunk.len(), sample_rate);
        }
    }

    pub fn finish(self) -> Features {
        Features {
            seconds: self.length.seconds(),
            // Too little for one frame says nothing of silence.
            silent: !self.audible && self.length > FRAME_TICKS + FRAME_TICKS,
            timbres: decorrelate(&self.blocks),
            blocks: self.blocks,
            onsets: self.onsets.map(OnsetDetector::finish).unwrap_or_default(),
            tempo: OnceLock::new(),
        }
    }
}

/// About 600 bytes for each second of a piece.
pub struct Features {
    seconds: f64,
    silent: bool,
    pub(super) blocks: Vec<Block>,
    timbres: Vec<Timbre>,
    pub(super) onsets: Vec<f32>,
    tempo: OnceLock<Tempo>,
}

impl Features {
    pub fn of(mono: &[f32], sample_rate: u32) -> Self {
        let mut extractor = Extractor::default();
        extractor.push(mono, sample_rate);
        extractor.finish()
    }

    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The MFCCs of each block after the K-L transform.
    pub fn timbres(&self) -> &[Timbre] {
        &self.timbres
    }

    /// A point for every second.
    pub fn tempo_curve(&self) -> Vec<TempoPoint> {
        self.tempo().curve.clone()
    }

    pub fn matrix(&self, most_rows: usize) -> Matrix {
        matrix::of(&self.timbres, most_rows)
    }

    /// So many seconds about the middle of a span, moved and cut to lie within the piece.
    pub(super) fn about(&self, span: Span, seconds: f64) -> Span {
        let start = ((span.start + span.end - seconds) / 2.0)
            .min(self.seconds - seconds)
            .max(0.0);
        Span {
            start,
            end: self.seconds.min(start + seconds),
        }
    }

    pub(super) fn is_silent(&self) -> bool {
        self.silent
    }

    pub(super) fn tempo(&self) -> &Tempo {
        self.tempo
            .get_or_init(|| Tempo::of(&self.onsets, self.seconds))
    }

    pub(super) fn sketches(&self) -> Vec<Sketch> {
        self.blocks.iter().map(Sketch::of).collect()
    }
}
