//! The stand-in engine's library.

use super::Engine;
use super::world::*;
use crate::model::*;
use crate::protocol::request::{Live, Stored};
use crate::protocol::*;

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

impl Engine {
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

    pub fn query(&mut self, query: Request) -> Result<Reply, String> {
        self.queries.push(query.clone());
        Ok(match query {
            Request::Stored(Stored::Why(request::Why(song))) => Reply::Why(crate::model::Why {
                row: self.song(song.0),
                kind_reason: "it sounds so".into(),
                title_reason: "you named it".into(),
                announced: Vec::new(),
                merges: Vec::new(),
                airings: Vec::new(),
            }),
            Request::Stored(Stored::Songs(request::Songs(filter))) => {
                let wanted = |&song: &u32| {
                    matches(song, &filter.text)
                        && filter.cluster.is_none_or(|id| cluster(song) == Some(id))
                };
                let in_order = |place| {
                    if self.songs_reversed {
                        self.songs - 1 - place
                    } else {
                        place
                    }
                };
                let Page {
                    rows,
                    offset,
                    total,
                } = page(
                    (0..self.songs).map(in_order).filter(wanted),
                    filter.offset,
                    filter.limit,
                );
                Reply::Songs(Page {
                    rows: rows.into_iter().map(|id| self.song(id)).collect(),
                    offset,
                    total,
                })
            }
            Request::Stored(Stored::Song(request::Song(SongId(id)))) => Reply::Song(SongDetail {
                row: self.song(id),
                channels: stations(),
                similar: (1..5).map(neighbour).collect(),
            }),
            Request::Stored(Stored::History(request::History(filter))) => {
                let plays = (0..self.songs)
                    .rev()
                    .filter(|&song| matches(song, &filter.text))
                    .map(play);
                Reply::History(page(plays, filter.offset, filter.limit))
            }
            Request::Stored(Stored::Clusters(_)) => {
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
            Request::Stored(Stored::Map(_)) => {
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
            Request::Live(Live::Discovery(_)) => Reply::Discovered(self.discovered.clone()),
            Request::Live(Live::Directory(_)) => Reply::Directory(self.directory.clone()?),
            Request::Stored(Stored::Alerts(_)) => {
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
                Reply::Events(
                    log.into_iter()
                        .filter(|_| !self.alerts.is_empty())
                        .collect(),
                )
            }
            other => panic!("the screen has no use for {other:?}"),
        })
    }
}
