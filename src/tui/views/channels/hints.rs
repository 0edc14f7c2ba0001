//! The keys that matter most, by what is selected and what is playing.

use crate::protocol::{ChannelRow, ChannelState, Snapshot};
use crate::tui::keys::Action::*;
use crate::tui::views::Hint;
use crate::tui::words;

pub fn for_row(snapshot: &Snapshot, row: Option<&ChannelRow>, picked: bool) -> Vec<Hint> {
    let playback = &snapshot.playback;
    let (first, rest): (Hint, &[_]) = match row.map(|row| row.state) {
        _ if snapshot.totals.channels == 0 => {
            (Hint(Play, "demo"), &[Discover, AddStation, FindStations])
        }
        None => (Cancel.into(), &[Filter]),
        _ if picked => (
            Play.into(),
            &[Summarize, Save, Earlier, Cancel, Like, CatchUp],
        ),
        Some(ChannelState::Paused) => (Hint(PauseStation, "resume"), &[Play, Rename, Remove]),
        Some(ChannelState::Offline) => (
            PauseStation.into(),
            &[Remove, Rename, AddStation, FindStations],
        ),
        _ if playback.playhead.is_none() => (
            Play.into(),
            &[
                Jump,
                Summarize,
                AddStation,
                FindStations,
                Follow,
                Earlier,
                Like,
                PauseStation,
                Filter,
                Sort,
            ],
        ),
        _ => (
            Play.into(),
            &[
                Jump,
                JumpBack,
                Follow,
                Like,
                Live,
                Summarize,
                SeekBack,
                Earlier,
                Save,
                Pause,
                AddStation,
                FindStations,
                CatchUp,
            ],
        ),
    };
    let is_behind = words::behind_live(playback).is_some();
    let rest = rest.iter().filter(|&&action| action != Live || is_behind);
    [first]
        .into_iter()
        .chain(rest.map(|&action| action.into()))
        .collect()
}
