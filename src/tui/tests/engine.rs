//! A stand-in for the engine that records what it is asked.

use super::world::*;
use crate::model::*;
use crate::protocol::request::{Live, Stored};
use crate::protocol::*;

pub struct Engine {
    pub channels: Vec<ChannelRow>,
    pub songs: u32,
    pub songs_reversed: bool,
    pub playback: Playback,
    pub alerts: Vec<ActiveAlert>,
    pub problems: Vec<String>,
    pub data: Option<DataUse>,
    pub directory: Result<Vec<Found>, String>,
    /// Every command is refused with this, if it is set.
    pub refusal: Option<String>,
    pub liked: Vec<SongId>,
    pub discovered: Discovered,
    pub commands: Vec<Request>,
    pub queries: Vec<Request>,
    pub view: View,
    /// Moves levels, clocks and votes.
    pub beat: u32,
}

impl Engine {
    /// `count` channels on music, and nothing amiss.
    pub fn with_channels(count: u32) -> Self {
        Self {
            channels: (0..count).map(|index| channel(index, 0)).collect(),
            songs: if count == 0 { 0 } else { 412 },
            songs_reversed: false,
            playback: Playback {
                volume: 80,
                output: Output::Device,
                ..Playback::default()
            },
            alerts: Vec::new(),
            problems: Vec::new(),
            data: None,
            directory: Ok(Vec::new()),
            refusal: None,
            liked: vec![SongId(0)],
            discovered: Discovered::default(),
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
        if let Request::Stored(stored) = &request
            && let Some(report) = super::reports::answer(stored)
        {
            return Some(Message::Reply(id, Ok(Box::new(report))));
        }
        let reply = match request {
            Request::Stored(
                Stored::Songs(_)
                | Stored::Song(_)
                | Stored::Why(_)
                | Stored::History(_)
                | Stored::Clusters(_)
                | Stored::Map(_)
                | Stored::Alerts(_),
            )
            | Request::Live(Live::Directory(_) | Live::Discovery(_)) => self.query(request),
            command => self.command(command),
        };
        Some(Message::Reply(
            id,
            reply.map(Box::new).map_err(Refusal::Invalid),
        ))
    }

    fn command(&mut self, command: Request) -> Result<Reply, String> {
        self.commands.push(command.clone());
        self.refusal.clone().map_or(Ok(()), Err)?;
        Ok(match command {
            Request::Live(Live::PlanDiscovery(_)) => Reply::Done("It takes 96 MB.".into()),
            Request::Live(Live::Summarize(_)) => Reply::Summary(summary()),
            Request::Live(Live::Digest(request::Digest { channel, .. })) => {
                let part = |song: u32| SummaryPart {
                    start: f64::from(song * 300 + 50),
                    end: f64::from(song * 300 + 65),
                    hook: true,
                    title: title(song),
                    aired: Some(ago(1800 - i64::from(song) * 300)),
                };
                Reply::Summary(SummaryView {
                    title: format!("The last 30 minutes of {channel}"),
                    seconds: 1800.0,
                    parts: (0..5).map(part).collect(),
                    ..SummaryView::default()
                })
            }
            Request::Live(Live::Jump(_)) if self.channels.len() > 1 => {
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
            fits: Vec::new(),
            totals: Totals {
                channels: self.channels.len(),
                live,
                offline: count(ChannelState::Offline),
                paused: count(ChannelState::Paused),
                alerts: self.alerts.len(),
                songs: self.songs as usize,
                bits_per_second: live as u64 * 128_000,
                bytes: live as u64 * 200_000_000,
                resting: count(ChannelState::Resting),
                data: self.data,
            },
            order: listed.iter().map(|row| row.id).collect(),
            first: view.first,
            channels: listed
                .iter()
                .skip(view.first)
                .take(view.count)
                .map(|&row| row.clone())
                .collect(),
            selected: selected.map(|row| detail(row, self.beat)),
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
}
