//! A stand-in for the engine with a fixed world, so that frames are the same on every run.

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
const NAMES: [&str; 8] = [
    "Night Drive",
    "Harbour FM",
    "Talk 24",
    "Campus",
    "Harbour AAC",
    "Hilltop",
    "Jazz Cellar",
    "Sound card",
];

pub struct Engine {
    pub channels: Vec<ChannelRow>,
    pub songs: u32,
    pub playback: Playback,
    pub alerts: Vec<ActiveAlert>,
    pub problems: Vec<String>,
    pub directory: Result<Vec<Found>, String>,
    /// Every command is refused with this, if it is set.
    pub refusal: Option<String>,
    pub liked: Vec<SongId>,
    pub commands: Vec<Command>,
    pub queries: Vec<Query>,
    pub view: View,
    /// Moves levels, clocks and votes.
    pub beat: u32,
}

fn ago(seconds: i64) -> Timestamp {
    NOW - SignedDuration::from_secs(seconds)
}

fn title(song: u32) -> Option<String> {
    TITLES.get(song as usize % 6).map(|title| title.to_string())
}

fn cluster(song: u32) -> Option<ClusterId> {
    Some(ClusterId(song % 4 + 1))
}

fn neighbour(song: u32) -> Neighbour {
    Neighbour {
        song: SongId(song),
        title: title(song),
        score: 0.9 - (song % 8) as f32 / 20.0,
    }
}

fn stations() -> Vec<ChannelPlays> {
    [(0, 12), (1, 5), (6, 1)]
        .map(|(name, plays)| ChannelPlays {
            channel: NAMES[name].into(),
            plays,
        })
        .into()
}

fn page<T>(all: impl Iterator<Item = T> + Clone, offset: usize, limit: Option<usize>) -> Page<T> {
    Page {
        total: all.clone().count(),
        rows: all.skip(offset).take(limit.unwrap_or(usize::MAX)).collect(),
        offset,
    }
}

fn matches(song: u32, words: &str) -> bool {
    words.is_empty() || title(song).is_some_and(|title| title.to_lowercase().contains(words))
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

impl Engine {
    /// `count` channels on music, and nothing amiss.
    pub fn with_channels(count: u32) -> Self {
        Self {
            channels: (0..count).map(|index| channel(index, 0)).collect(),
            songs: if count == 0 { 0 } else { 412 },
            playback: Playback {
                volume: 80,
                output: Output::Device,
                ..Playback::default()
            },
            alerts: Vec::new(),
            problems: Vec::new(),
            directory: Ok(Vec::new()),
            refusal: None,
            liked: vec![SongId(0)],
            commands: Vec::new(),
            queries: Vec::new(),
            view: View::default(),
            beat: 0,
        }
    }

    /// One channel in each state, the first of them playing.
    pub fn varied() -> Self {
        let mut engine = Self::with_channels(8);
        let without_music = |index, state, kind| ChannelRow {
            state,
            kind,
            song: None,
            title: None,
            cluster: None,
            plays: 0,
            likeness: None,
            votes: Vec::new(),
            ..channel(index, 0)
        };
        let channels = &mut engine.channels;
        channels[0].rating = Some(Rating::Liked);
        channels[2] = without_music(2, ChannelState::Live, Some(Kind::Talk));
        channels[3] = ChannelRow {
            alerts: vec![Alert::DeadAir],
            level_db: Some(-90.0),
            ..without_music(3, ChannelState::Live, Some(Kind::Silence))
        };
        channels[4] = ChannelRow {
            id: ChannelId(4),
            name: NAMES[4].into(),
            relay_of: Some(NAMES[1].into()),
            ..channel(1, 0)
        };
        channels[5] = ChannelRow {
            error: Some("the server answered 404 Not Found".into()),
            ..without_music(5, ChannelState::Offline, None)
        };
        channels[6] = without_music(6, ChannelState::Paused, None);
        channels[7] = ChannelRow {
            input: true,
            song: None,
            title: None,
            ..channel(7, 0)
        };
        engine.alerts.push(ActiveAlert {
            alert: Alert::DeadAir,
            channel: Some(NAMES[3].into()),
            since: ago(31),
            message: "dead air for 20 s".into(),
        });
        let found = |name: &str, kbps| Found {
            uuid: name.into(),
            name: name.into(),
            url: "http://radio.example/live".into(),
            country: Some("Portugal".into()),
            tags: vec!["jazz".into(), "soul".into()],
            codec: Some("MP3".into()),
            kbps,
            votes: 1204,
        };
        engine.directory = Ok(vec![
            found("Jazz Lisboa", Some(128)),
            found("Rádio Jazz do Porto", None),
        ]);
        engine.play(0);
        engine
    }

    pub fn play(&mut self, index: u32) {
        self.channels
            .iter_mut()
            .for_each(|row| row.playing = row.id.0 == index);
        let name = self.channels[index as usize].name.clone();
        self.playback.playhead = Some(Playhead {
            channel: ChannelId(index),
            name,
            at: Ticks::of_seconds(1494.0),
            seconds_behind: 6.0,
        });
    }

    pub fn answer(&mut self, ask: Ask) -> Option<Message> {
        let Ask::Request(id, request) = ask else {
            if let Ask::Watch(view) = ask {
                self.view = view;
            }
            return None;
        };
        let reply = match request {
            Request::Command(command) => self.command(command),
            Request::Query(query) => self.query(query),
        };
        Some(Message::Reply(id, reply.map(Box::new)))
    }

    fn command(&mut self, command: Command) -> Result<Reply, String> {
        self.commands.push(command.clone());
        self.refusal.clone().map_or(Ok(()), Err)?;
        Ok(match command {
            Command::Summarize(_) => Reply::Summary(summary()),
            Command::Digest { channel, .. } => {
                let part = |song: u32| SummaryPart {
                    start: f64::from(song * 300 + 50),
                    end: f64::from(song * 300 + 65),
                    hook: true,
                    title: title(song),
                };
                Reply::Summary(SummaryView {
                    title: format!("The last 30 minutes of {channel}"),
                    seconds: 1800.0,
                    parts: (0..5).map(part).collect(),
                    ..SummaryView::default()
                })
            }
            Command::Jump if self.channels.len() > 1 => {
                self.play(1);
                Reply::Jumped(Jumped {
                    from: None,
                    to: Some(NAMES[1].into()),
                    likeness: None,
                    note: "Jumped".into(),
                })
            }
            _ => Reply::Done(String::new()),
        })
    }

    fn song(&self, id: u32) -> SongRow {
        SongRow {
            song: SongId(id),
            aliases: Vec::new(),
            kind: Kind::Music,
            title: title(id),
            seconds: f64::from(170 + id * 13 % 90),
            plays: 1 + id * 5 % 18,
            cluster: cluster(id),
            hook: Some(Span {
                start: 62.0,
                end: 77.0,
            }),
            rating: self.liked.contains(&SongId(id)).then_some(Rating::Liked),
            last_heard: Some(ago(i64::from(id) * 9000)),
            path: None,
        }
    }

    fn query(&mut self, query: Query) -> Result<Reply, String> {
        self.queries.push(query.clone());
        Ok(match query {
            Query::Songs(filter) => {
                let wanted = |&song: &u32| {
                    matches(song, &filter.text)
                        && filter.cluster.is_none_or(|id| cluster(song) == Some(id))
                };
                let Page {
                    rows,
                    offset,
                    total,
                } = page((0..self.songs).filter(wanted), filter.offset, filter.limit);
                Reply::Songs(Page {
                    rows: rows.into_iter().map(|id| self.song(id)).collect(),
                    offset,
                    total,
                })
            }
            Query::Song(SongId(id)) => Reply::Song(SongDetail {
                row: self.song(id),
                channels: stations(),
                similar: (1..5).map(neighbour).collect(),
            }),
            Query::History(filter) => {
                let plays = (0..self.songs)
                    .rev()
                    .filter(|&song| matches(song, &filter.text))
                    .map(play);
                Reply::History(page(plays, filter.offset, filter.limit))
            }
            Query::Clusters => {
                let sounds = [
                    "fast, bright, dense",
                    "slow, dark, sparse",
                    "steady, warm",
                    "fast, dark, heavy bass",
                ];
                let row = |(song, sound): (u32, &str)| ClusterRow {
                    cluster: ClusterId(song + 1),
                    description: sound.into(),
                    size: 103,
                    songs: Vec::new(),
                    typical: (0..4).map(|n| neighbour(song + 4 * n)).collect(),
                    channels: stations(),
                };
                Reply::Clusters((0..self.songs).zip(sounds).map(row).collect())
            }
            Query::Map(_) => {
                let scatter = |seed: u32| (seed % 41) as f32 / 80.0 - 0.25;
                let point = |song: u32| {
                    let [x, y] =
                        [[-0.6, 0.5], [0.5, 0.6], [0.6, -0.5], [-0.3, -0.6]][song as usize % 4];
                    MapPoint {
                        song: SongId(song),
                        cluster: cluster(song),
                        place: [x + scatter(song * 29), y + scatter(song * song / 3)],
                    }
                };
                Reply::Map((0..self.songs.min(80)).map(point).collect())
            }
            Query::Directory { .. } => Reply::Directory(self.directory.clone()?),
            Query::Alerts => {
                let event = |kind, alert, channel: usize, seconds, message: &str| Event {
                    time: ago(seconds),
                    alert: Some(alert),
                    ..Event::now(kind, Some(NAMES[channel]), message)
                };
                let log = [
                    event(EventKind::Alert, Alert::DeadAir, 3, 31, "dead air for 20 s"),
                    event(EventKind::Clear, Alert::Offline, 2, 4000, "back on the air"),
                    event(
                        EventKind::Alert,
                        Alert::Offline,
                        2,
                        90_000,
                        "offline for 30 s",
                    ),
                ];
                Reply::Alerts(
                    log.into_iter()
                        .filter(|_| !self.alerts.is_empty())
                        .collect(),
                )
            }
            other => panic!("the screen has no use for {other:?}"),
        })
    }

    pub fn snapshot(&self) -> Snapshot {
        let view = &self.view;
        let listed: Vec<_> = self
            .channels
            .iter()
            .filter(|row| row.name.to_lowercase().contains(&view.filter))
            .collect();
        let selected = listed
            .iter()
            .find(|row| Some(row.id) == view.selected)
            .or(listed.first());
        let count = |state| {
            self.channels
                .iter()
                .filter(|row| row.state == state)
                .count()
        };
        let live = count(ChannelState::Live);
        let current = |row: &ChannelRow| CurrentSong {
            channel: row.name.clone(),
            kind: Kind::Music,
            song: row.song,
            title: row.title.clone(),
            cluster: row.cluster,
            rating: row.rating,
            seconds: 124.0,
        };
        let trail = |(row, places): (&ChannelRow, [MapPlace; 3])| Trail {
            channel: row.id,
            name: row.name.clone(),
            cluster: row.cluster,
            places: places.into(),
        };
        let paths = [
            [[0.2, 0.1], [-0.1, 0.0], [-0.5, 0.2]],
            [[0.0, -0.3], [0.4, 0.0], [0.9, 0.2]],
        ];
        Snapshot {
            totals: Totals {
                channels: self.channels.len(),
                live,
                offline: count(ChannelState::Offline),
                paused: count(ChannelState::Paused),
                alerts: self.alerts.len(),
                songs: self.songs as usize,
                bits_per_second: live as u64 * 128_000,
                bytes: live as u64 * 200_000_000,
            },
            order: listed.iter().map(|row| row.id).collect(),
            first: view.first,
            channels: listed
                .iter()
                .skip(view.first)
                .take(view.count)
                .map(|&row| row.clone())
                .collect(),
            selected: selected.map(|row| self.detail(row)),
            playback: self.playback.clone(),
            current: self.channels.iter().find(|row| row.playing).map(current),
            jump_target: Some(ChannelId(1)),
            alerts: self.alerts.clone(),
            problems: self.problems.clone(),
            job: None,
            trails: self
                .channels
                .iter()
                .zip(paths)
                .filter(|_| view.trails)
                .map(trail)
                .collect(),
        }
    }

    fn detail(&self, row: &ChannelRow) -> ChannelDetail {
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
            note: (row.relay_of.is_some())
                .then(|| "HE-AAC plays without its treble; use the station's MP3 stream.".into()),
            recent_votes: (0..240).map(|time| cast(time + self.beat / 2)).collect(),
            timeline: (0..).zip(cuts.windows(2).zip(kinds)).map(entry).collect(),
            buffered_from: Ticks::of_seconds(300.0),
            now: Ticks::of_seconds(1500.0),
        }
    }
}

fn play(number: u32) -> PlayRow {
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
        channel: NAMES[number as usize % 2].into(),
        start: ago((420 - i64::from(number)) * 190),
        seconds: f64::from(100 + number * 31 % 200),
        kind,
        song: song.map(SongId),
        title: song.and_then(title),
        announced: song.and_then(title).map(|title| title.to_uppercase()),
        cluster: song.and_then(cluster),
    }
}

fn summary() -> SummaryView {
    let section = |index: u8| [0u8, 1, 2, 1, 2, 3, 2, 2][usize::from(index / 6)];
    let alike = |a, b| {
        if a == b {
            255
        } else {
            200 - 60 * section(a).abs_diff(section(b))
        }
    };
    let part = |start: f64, hook| SummaryPart {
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
