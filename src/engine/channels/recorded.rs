//! A period of a channel that the recorder may hold, which a job can load on another thread.

use crate::model::SongId;
use crate::protocol::Stretch;
use crate::recorder::{Period, Sources};
use crate::rewind::Buffer;
use anyhow::{Context, Result};
use jiff::SignedDuration;

/// An hour at 128 kbit/s. It is loaded whole, as packets.
const MOST_BYTES: usize = 64_000_000;

#[derive(Clone)]
pub(in crate::engine) struct Recorded {
    pub sources: Sources,
    pub period: Period,
    pub title: Option<String>,
    pub song: Option<SongId>,
}

/// What was loaded.
pub(in crate::engine) struct Loaded {
    pub buffer: Buffer,
    /// Empty, or a sentence for the user on what is missing.
    pub note: &'static str,
}

impl Recorded {
    pub fn new(sources: Sources, stretch: &Stretch) -> Result<Self> {
        let length = SignedDuration::try_from_secs_f64(stretch.seconds)?;
        Ok(Self {
            sources,
            period: stretch.start..stretch.start.checked_add(length)?,
            title: stretch.title.clone(),
            song: stretch.song,
        })
    }

    pub fn title(&self) -> String {
        self.title.clone().unwrap_or_else(|| {
            let start = crate::when::local(self.period.start);
            format!("{} at {start}", self.sources.channel)
        })
    }

    /// Waits for the disk.
    pub fn load(&self) -> Result<Loaded> {
        let (buffer, is_whole) =
            (self.sources.load(&self.period, MOST_BYTES)).context("cannot read the recording")?;
        if buffer.range().is_empty() {
            return Err(self.sources.not_kept(&self.period).into());
        }
        let wanted = self
            .period
            .end
            .duration_since(self.period.start)
            .as_secs_f64();
        let note = if !is_whole {
            "It is long, so this is only its start; `tunewatch clip` gives all of it."
        } else if buffer.seconds() < wanted - 3.0 {
            "Only a part of it is kept."
        } else {
            ""
        };
        Ok(Loaded { buffer, note })
    }
}
