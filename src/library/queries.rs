//! Questions that span several parts of the library, or that read the saved history.

use super::index::RecordingId;
use super::parts::SHORT_LIST;
use super::store::{self, search};
use super::{Library, LibraryError, Row};
use crate::identity::{Frames, Place};
use crate::model::{
    ChannelPlays, ClusterId, ClusterRow, HistoryFilter, Kind, Page, PlayRow, SongDetail, SongId,
};
use crate::titles::Name;
use jiff::Timestamp;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

/// A window on the plays that match, and how many do in all.
pub fn history(library: &Library, filter: &HistoryFilter) -> Result<Page<PlayRow>, LibraryError> {
    let rows = plays(library, filter)?;
    let is_last = filter.limit.is_none_or(|limit| rows.len() < limit);
    let total = if is_last && (filter.offset == 0 || !rows.is_empty()) {
        filter.offset + rows.len()
    } else {
        library
            .store
            .ask(|db| search::count(db, &resolved(library, filter)))?
    };
    Ok(Page {
        rows,
        offset: filter.offset,
        total,
    })
}

/// The same window without the count, which costs a look at every play that matches.
pub fn plays(library: &Library, filter: &HistoryFilter) -> Result<Vec<PlayRow>, LibraryError> {
    // On a full disk, what is saved can still be read.
    library.flush().ok();
    let filter = &resolved(library, filter);
    let mut rows = library
        .store
        .ask(|db| search::rows(db, filter, Timestamp::now()))?;
    for row in &mut rows {
        if let Some(song) = row.song.and_then(|id| library.songs.get(id)) {
            (row.song, row.title, row.cluster) = (Some(song.song), song.title, song.cluster);
        }
        if row.kind == Kind::Music {
            let artist = row.title.as_deref().and_then(Name::artist_of);
            row.artist = artist.map(str::to_owned);
        }
    }
    Ok(rows)
}

fn resolved(library: &Library, filter: &HistoryFilter) -> HistoryFilter {
    HistoryFilter {
        song: filter.song.map(|song| library.songs.resolve(song)),
        ..filter.clone()
    }
}

pub fn song_detail(library: &Library, id: SongId) -> Result<SongDetail, LibraryError> {
    let row = library.songs.get(id).ok_or(LibraryError::NoSuchSong(id))?;
    library.flush().ok();
    let mut counts = BTreeMap::new();
    for &id in row.aliases.iter().chain([&row.song]) {
        library.store.ask(|db| {
            store::plays::count_plays(db, Some(id), |_, channel, plays| {
                tally(&mut counts, channel, plays)
            })
        })?;
    }
    let copies = Vec::from_iter(super::copies_of(library, row.song));
    let similar = library
        .sounds
        .of(id)
        .map(|sound| library.sounds.nearest(&sound, SHORT_LIST, &copies));
    Ok(SongDetail {
        channels: most_plays_first(counts),
        similar: similar.unwrap_or_default(),
        row,
    })
}

/// The clusters, largest first, each with at most `songs_each` of its songs.
pub fn clusters(
    library: &Library,
    songs_each: Option<usize>,
) -> Result<Vec<ClusterRow>, LibraryError> {
    let clusters = library.sounds.space.read().clusters();
    let cluster_of: HashMap<SongId, ClusterId> = clusters
        .iter()
        .flat_map(|cluster| cluster.songs.iter().map(|&(song, _)| (song, cluster.id)))
        .collect();
    let mut counts: HashMap<ClusterId, BTreeMap<String, u32>> = HashMap::new();
    library.store.ask(|db| {
        store::plays::count_plays(db, None, |song, channel, plays| {
            if let Some(cluster) = cluster_of.get(&library.songs.resolve(song)) {
                tally(counts.entry(*cluster).or_default(), channel, plays);
            }
        })
    })?;
    let rows = clusters.into_iter().map(|cluster| {
        let mut channels = most_plays_first(counts.remove(&cluster.id).unwrap_or_default());
        channels.truncate(SHORT_LIST);
        let songs = cluster.songs.iter().take(songs_each.unwrap_or(usize::MAX));
        ClusterRow {
            cluster: cluster.id,
            description: cluster.description,
            size: cluster.songs.len(),
            songs: songs.map(|&(song, _)| song).collect(),
            typical: library
                .sounds
                .named(&cluster.songs[..cluster.songs.len().min(SHORT_LIST)]),
            channels,
        }
    });
    Ok(rows.collect())
}

/// The rows of a tape that was learned from, as they stand now.
pub fn rows(library: &Library, place: Place) -> Vec<Row> {
    library
        .ledger
        .lock()
        .rows(&library.store, place, Row::clone)
}

/// The song that a stored recording holds at one of its frames, and that frame within the song.
pub fn song_at(library: &Library, recording: RecordingId, frame: u64) -> Option<(SongId, i64)> {
    let Place { tape, frames } = library.audio.recordings.read().get(recording)?.place;
    let frame = (frames.start + frame).min(frames.end.saturating_sub(1));
    let frames = Frames::new(frame, frame + 1);
    let row = rows(library, Place { tape, frames }).pop()?;
    let song = library.songs.listed(row.song?).ok()?;
    Some((song, frame as i64 - row.frames.start as i64))
}

/// The songs and spots that a recording is kept for.
pub fn songs_in(library: &Library, recording: RecordingId) -> Vec<SongId> {
    let songs = library
        .audio
        .recordings
        .read()
        .get(recording)
        .map(|own| own.songs.clone());
    songs
        .into_iter()
        .flatten()
        .map(|song| library.songs.resolve(song))
        .collect()
}

fn tally(counts: &mut BTreeMap<String, u32>, channel: &str, plays: u32) {
    match counts.get_mut(channel) {
        Some(count) => *count += plays,
        None => drop(counts.insert(channel.to_owned(), plays)),
    }
}

fn most_plays_first(counts: BTreeMap<String, u32>) -> Vec<ChannelPlays> {
    let mut rows: Vec<_> = counts
        .into_iter()
        .map(|(channel, plays)| ChannelPlays { channel, plays })
        .collect();
    rows.sort_by_key(|row| Reverse(row.plays));
    rows
}
