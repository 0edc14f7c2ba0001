//! How much of one channel's playlist the others have too.

use super::{Line, OverlapRow, Period};
use crate::model::{Kind, SongId};

pub struct Overlap {
    period: Period,
    /// For each channel, the song of each play.
    plays: Vec<Vec<SongId>>,
}

impl Overlap {
    pub fn new(period: Period, channels: usize) -> Self {
        Self {
            period,
            plays: vec![Vec::new(); channels],
        }
    }

    pub fn add(&mut self, line: &Line) {
        if line.kind == Kind::Music && self.period.contains(&line.start) {
            self.plays[line.channel].extend(line.play());
        }
    }

    /// A row for each other channel that played music, with the largest share first.
    pub fn rows(mut self, channel: usize, channels: &[String]) -> Vec<OverlapRow> {
        self.plays
            .iter_mut()
            .for_each(|plays| plays.sort_unstable());
        let own = &self.plays[channel];
        let mut rows = Vec::new();
        for (other, theirs) in self.plays.iter().enumerate() {
            if other == channel || own.is_empty() || theirs.is_empty() {
                continue;
            }
            let (mut shared_songs, mut own_plays, mut their_plays) = (0, 0, 0);
            for song in theirs.chunk_by(|a, b| a == b) {
                let rest = &own[own.partition_point(|id| *id < song[0])..];
                let plays = rest.iter().take_while(|id| **id == song[0]).count();
                if plays > 0 {
                    shared_songs += 1;
                    own_plays += plays;
                    their_plays += song.len();
                }
            }
            rows.push(OverlapRow {
                channel: channels[channel].clone(),
                other: channels[other].clone(),
                shared_songs,
                share: own_plays as f64 / own.len() as f64,
                other_share: their_plays as f64 / theirs.len() as f64,
            });
        }
        rows.sort_by(|a, b| b.share.total_cmp(&a.share));
        rows
    }
}
