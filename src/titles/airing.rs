//! The texts over one airing, and what their timing says.
//!
//! Titles run seconds early or late, so the ends of an airing belong to its neighbours as much as
//! to itself. When the playout fails, the last title stays, so an old text names nothing.

use crate::model::{Kind, SongId};
use std::cmp::Reverse;
use std::collections::HashSet;

/// Titles run up to 10 s early or late, and a cut may be off by a little more.
const MARGIN: f32 = 12.0;
/// A presenter may talk for this long over a song whose title has come.
const EARLIEST: f32 = -45.0;
/// A text that comes later than this did not come because the song began.
const LATEST: f32 = 30.0;

/// One text, from when it came until the next one did.
#[derive(Clone, Debug, PartialEq)]
pub struct Sent {
    pub text: String,
    /// The stream marked an advert by other means than the text, such as an HLS cue.
    pub advert: bool,
    /// When it came, in seconds from the airing's start. It is negative if it came before.
    pub at: f32,
    /// For how long it was in force, counted from `at`. This may reach past the airing's end.
    pub seconds: f32,
}

/// One stretch of a station's air, with the texts that were in force over it, oldest first.
#[derive(Clone, Copy, Debug)]
pub struct Airing<'a> {
    pub kind: Kind,
    pub song: Option<SongId>,
    pub seconds: f32,
    pub texts: &'a [Sent],
}

impl Sent {
    fn seconds_within(&self, start: f32, end: f32) -> f32 {
        ((self.at + self.seconds).min(end) - self.at.max(start)).max(0.0)
    }
}

impl<'a> Airing<'a> {
    fn margin(&self) -> f32 {
        MARGIN.min(self.seconds / 3.0)
    }

    /// For how long a text was in force away from the airing's ends.
    pub(super) fn inner_seconds(&self, sent: &Sent) -> f32 {
        sent.seconds_within(self.margin(), self.seconds - self.margin())
    }

    /// Whether the text came during this airing or for it, and is not left over from another.
    pub(super) fn is_fresh(&self, sent: &Sent) -> bool {
        let earliest = if self.inner_seconds(sent) > 0.0 {
            EARLIEST
        } else {
            -MARGIN
        };
        (earliest..=self.seconds / 2.0).contains(&sent.at)
            && sent.seconds_within(0.0, self.seconds) > 0.0
    }

    /// The texts that may be about this airing, each once and the likeliest first. One that came
    /// with its start beats one that came later, and then the longer wins.
    pub(super) fn ranked(&self) -> Vec<&'a Sent> {
        let rank = |sent: &Sent| {
            let repeats = self.texts.iter().filter(|other| other.text == sent.text);
            let seconds: f32 = repeats.map(|other| self.inner_seconds(other)).sum();
            (
                seconds > 0.0,
                sent.at <= LATEST,
                seconds as u32,
                sent.at as i32,
            )
        };
        let mut fresh: Vec<&Sent> = self
            .texts
            .iter()
            .filter(|sent| self.is_fresh(sent))
            .collect();
        fresh.sort_by_cached_key(|sent| Reverse(rank(sent)));
        let mut seen = HashSet::new();
        fresh.retain(|sent| seen.insert(&sent.text));
        fresh
    }
}
