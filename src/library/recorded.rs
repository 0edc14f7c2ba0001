//! Fitting a recording into a channel's history, around what is there already.

use super::channels::ChannelKey;
use super::parts::SHORTEST_GAP;
use super::play::Play;
use super::store::plays;
use super::{Library, LibraryError};
use crate::model::Kind;
use jiff::Timestamp;
use std::ops::Range;

/// The times from `since` on for which a channel's history has something other than a gap.
pub fn logged_since(
    library: &Library,
    channel: ChannelKey,
    since: Timestamp,
) -> Result<Vec<Range<Timestamp>>, LibraryError> {
    library.flush().ok();
    let mut lines = library
        .store
        .ask(|db| plays::lines_since(db, channel, since))?;
    lines.retain(|line| line.1 != Kind::Gap);
    let mut spans: Vec<Range<Timestamp>> = Vec::new();
    for (_, _, start, end) in lines {
        let end = end.unwrap_or(Timestamp::MAX);
        match spans
            .last_mut()
            .filter(|last| start.duration_since(last.end) < SHORTEST_GAP)
        {
            Some(last) => last.end = last.end.max(end),
            None => spans.push(start..end),
        }
    }
    Ok(spans)
}

/// A recording has filled this time. The gaps in it go, and the time between it and the
/// channel's other rows becomes a gap.
pub fn fill_gaps(
    library: &Library,
    channel: ChannelKey,
    filled: Range<Timestamp>,
) -> Result<(), LibraryError> {
    library.flush().ok();
    let store = &library.store;
    let since = filled
        .start
        .checked_sub(SHORTEST_GAP)
        .unwrap_or(filled.start);
    let mut lines = store.ask(|db| plays::lines_since(db, channel, since))?;
    let next = lines
        .iter()
        .position(|line| line.1 != Kind::Gap && line.2 >= filled.end);
    lines.truncate(next.map_or(usize::MAX, |next| next + 1));
    let mut log = library.history.log.lock();
    let mut gap = |id, span: Option<(Timestamp, Option<Timestamp>)>| match span {
        Some((start, end)) => drop(log.write(
            id,
            Play {
                end,
                ..Play::gap(channel, start)
            },
            store,
        )),
        None => id.into_iter().for_each(|id| log.erase(id, store)),
    };
    let mut reached = lines.first().map(|line| line.2);
    for &(id, kind, start, end) in &lines {
        if kind == Kind::Gap {
            gap(Some(id), None);
            continue;
        }
        if let Some(from) = reached.filter(|&from| start.duration_since(from) >= SHORTEST_GAP) {
            gap(None, Some((from, Some(start))));
        }
        reached = end;
    }
    // The gap that the recording began in may go on after it.
    let gaps = lines.iter().filter(|line| line.1 == Kind::Gap);
    let last_end = gaps.map(|line| line.3.unwrap_or(Timestamp::MAX)).max();
    if let Some((from, end)) = reached.zip(last_end).filter(|(from, end)| from < end) {
        gap(
            None,
            Some((from, Some(end).filter(|&end| end < Timestamp::MAX))),
        );
    }
    Ok(())
}
