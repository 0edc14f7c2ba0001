//! What is asked for, and what comes back. Times are seconds from the start of the piece.

use crate::model::Span;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Finds the chorus by repetition and loudness, and cuts on beats
    #[default]
    Hook,
    /// One whole chorus, however long it is
    Chorus,
    /// Splits by tempo, then clusters by timbre (the paper's best method)
    Tempo,
    /// Clusters by timbre alone (the paper's fast method)
    Cluster,
}

impl Method {
    pub const ALL: [Self; 4] = [Self::Hook, Self::Chorus, Self::Tempo, Self::Cluster];

    pub fn name(self) -> &'static str {
        match self {
            Self::Hook => "hook",
            Self::Chorus => "chorus",
            Self::Tempo => "tempo",
            Self::Cluster => "cluster",
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    pub method: Method,
    /// The most that the summary may last. Without it the method decides.
    pub seconds: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub start: f64,
    pub end: f64,
    pub hook: bool,
}

impl Part {
    /// Times are kept to the millisecond, which reads better and is finer than any cut needs.
    pub(super) fn over(span: Span, hook: bool) -> Self {
        let [start, end] = [span.start, span.end].map(|at| (at * 1000.0).round() / 1000.0);
        Self { start, end, hook }
    }

    pub fn span(self) -> Span {
        Span {
            start: self.start,
            end: self.end,
        }
    }
}

/// The tempo of the 20 s around `time`. Both values are absent where there is no beat.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TempoPoint {
    pub time: f64,
    pub bpm: Option<f64>,
    /// In steps of 10 from 60 to 220.
    pub quantised: Option<u32>,
}

/// How alike every two moments of a piece sound, as a square image.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    pub size: usize,
    pub cell_seconds: f64,
    /// Row by row, from 0, the most unlike, to 255, the same.
    pub cells: Vec<u8>,
}

impl Matrix {
    /// Zero outside the matrix.
    pub fn at(&self, row: usize, column: usize) -> u8 {
        let cells = self.cells.chunks(self.size.max(1)).nth(row);
        cells.and_then(|row| row.get(column)).map_or(0, |&at| at)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub method: Method,
    /// The length of the whole piece.
    pub seconds: f64,
    /// Absent if the piece has no beat, or the method does not look for one.
    pub bpm: Option<f64>,
    /// In order, and apart. Exactly one is the hook.
    pub parts: Vec<Part>,
    /// Thinned to what a screen can show, as is the matrix.
    pub tempo: Vec<TempoPoint>,
    pub matrix: Matrix,
}

impl Summary {
    pub fn hook(&self) -> Option<Part> {
        self.parts.iter().copied().find(|part| part.hook)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum SummaryError {
    #[error("it holds no audio, so there is nothing to summarise")]
    Empty,
    #[error("it is silent, so there is nothing to summarise")]
    Silent,
}
