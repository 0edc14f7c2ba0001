//! Fixed channels, songs and plays, so that frames are the same on every run.

use crate::model::*;
use crate::protocol::*;
use jiff::{SignedDuration, Timestamp};

pub const NOW: Timestamp = Timestamp::constant(1_790_000_000, 0);
const TITLES: [&str; 5] = [
    "Low Tide - Harbour Lights",
    "夜に駆ける - 東京の長い長い夜の歌",
    "Mira Vale - Paper Moons",
    "שיר לשלום 1969",
    "The Ferns - Slow River",
];
pub const NAMES: [&str; 8] = [
    "Night Drive",
    "Harbour FM",
    "Talk 24",
    "Campus",
    "Harbour AAC",
    "Hilltop",
    "Jazz Cellar",
    "Sound card",
];

pub fn ago(seconds: i64) -> Timestamp {
    NOW - SignedDuration::from_secs(seconds)
}

pub fn title(song: u32) -> Option<String> {
    TITLES.get(song as usize % 6).map(|title| title.to_string())
}

pub fn cluster(song: u32) -> Option<ClusterId> {
    Some(ClusterId(song % 4 + 1))
}

pub fn neighbour(song: u32) -> Neighbour {
    Neighbour {
        song: SongId(song),
        title: title(song),
        score: 0.9 - (song % 8) as f32 / 20.0,
    }
}

pub fn stations() -> Vec<ChannelPlays> {
    [(0, 12), (1, 5), (6, 1)]
        .map(|(name, plays)| ChannelPlays {
            channel: NAMES[name].into(),
            plays,
        })
        .into()
}

/// A live channel on music.
pub fn channel(index: u32, beat: u32) -> ChannelRow {
    let sway = (beat * 7 + index * 3) % 10;
    let lead = 0.3 + sway as f32 / 40.0;
    let vote = |song: u32, share| VoteShare {
        song: Some(SongId(song)),
        title: title(song),
        cluster: cluster(song),
        share,
    };
    let rest = |cluster, share| VoteShare {
        song: None,
        title: None,
        cluster,
        share,
    };
    ChannelRow {
        id: ChannelId(index),
        name: NAMES
            .get(index as usize)
            .map_or(format!("Station {index}"), |name| name.to_string()),
        state: ChannelState::Live,
        kind: Some(Kind::Music),
        song: Some(SongId(index)),
        title: title(index),
        cluster: cluster(index),
        plays: 3 - index % 3,
        seconds: f64::from(130 + index * 17 % 100 + beat / 4),
        level_db: Some(-10.0 - 2.0 * sway as f32),
        likeness: Some(0.85 - (index % 8) as f32 / 14.0 + sway as f32 / 200.0),
        votes: vec![
            vote(index + 2, lead),
            vote(index + 5, 0.25),
            rest(cluster(index), 0.65 - lead),
            rest(None, 0.1),
        ],
        bits_per_second: 128_000,
        ..ChannelRow::default()
    }
}

pub fn detail(row: &ChannelRow, beat: u32) -> ChannelDetail {
    use Kind::*;
    let cuts = [0, 260, 500, 620, 650, 900, 1130, 1170, 1370, 1500];
    let kinds = [Music, Music, Talk, Spot, Music, Music, Gap, Music, Music];
    let entry = |(index, (cut, kind)): (u32, (&[i64], Kind))| {
        let song = (kind == Music).then_some(row.id.0 + 8 - index);
        TimelineEntry {
            start: Ticks::of_seconds(cut[0] as f64),
            end: Ticks::of_seconds(cut[1] as f64),
            started: Some(ago(1500 - cut[0])),
            kind,
            song: song.map(SongId),
            title: song.and_then(title),
            cluster: song.and_then(cluster),
        }
    };
    let cast = |time: u32| {
        let bar = row
            .votes
            .get([0, 0, 1, 0, 2, 1, 3][(time / 9 % 7) as usize])?;
        bar.cluster
            .map(|_| CastVote(bar.song.unwrap_or(SongId(999)), bar.cluster))
    };
    ChannelDetail {
        row: row.clone(),
        source: "http://radio.example/live".into(),
        format: Some("MP3, 44.1 kHz, stereo".into()),
        note: row
            .input
            .then(|| "It hears what tunewatch plays, so it is never played or jumped to.".into()),
        recent_votes: (0..240).map(|time| cast(time + beat / 2)).collect(),
        timeline: (0..).zip(cuts.windows(2).zip(kinds)).map(entry).collect(),
        buffered_from: Ticks::of_seconds(300.0),
        now: Ticks::of_seconds(1500.0),
    }
}

pub fn play(number: u32) -> PlayRow {
    let kind = [
        Kind::Music,
        Kind::Music,
        Kind::Talk,
        Kind::Music,
        Kind::Spot,
        Kind::Music,
        Kind::Gap,
    ][number as usize % 7];
    let song = (kind == Kind::Music).then_some(number);
    PlayRow {
        play: number.into(),
        channel: NAMES[number as usize % 2].into(),
        start: ago((420 - i64::from(number)) * 190),
        seconds: f64::from(100 + number * 31 % 200),
        kind,
        song: song.map(SongId),
        title: song.and_then(title),
        artist: None,
        announced: song.and_then(title).map(|title| title.to_uppercase()),
        cluster: song.and_then(cluster),
    }
}

pub fn summary() -> SummaryView {
    let section = |index: u8| [0u8, 1, 2, 1, 2, 3, 2, 2][usize::from(index / 6)];
    let alike = |a, b| {
        if a == b {
            255
        } else {
            200 - 60 * section(a).abs_diff(section(b))
        }
    };
    let part = |start: f64, hook| SummaryPart {
        aired: None,
        start,
        end: start + 12.0,
        hook,
        title: None,
    };
    SummaryView {
        title: TITLES[0].into(),
        song: Some(SongId(0)),
        seconds: 216.0,
        bpm: Some(121.6),
        parts: vec![part(30.0, false), part(110.0, true), part(140.0, false)],
        tempo: (0..200)
            .map(|second| (second > 20).then_some(if second < 130 { 122.0 } else { 96.0 }))
            .collect(),
        matrix: (0..48)
            .map(|a| (0..48).map(|b| alike(a, b)).collect())
            .collect(),
    }
}
