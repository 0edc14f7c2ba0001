//! Carries out jumps and follow mode's moves on the real channels.

use super::Engine;
use super::channel::Channel;
use super::follow::{self, Reason, Stretch};
use super::jump::{self, Candidate, Departure, Search, Visit};
use super::listening::Place;
use crate::analysis::likeness::Sound;
use crate::channel::Segment;
use crate::model::{Kind, Rating, Ticks};
use crate::playback::Start;
use crate::protocol::{Alert, ChannelId, ChannelState, Event, EventKind, Jumped};
use anyhow::{Context, Result};
use std::time::Instant;

/// Follow mode sees this much before the playhead, to know the whole of a break that it is in.
const LOOK_BACK: Ticks = Ticks::of_seconds(60.0);

/// A move that the player will make by itself when it gets there.
pub(super) struct Plan {
    from: Departure,
    to: ChannelId,
    reason: Reason,
}

impl Engine {
    fn programme(&self, channel: &Channel) -> ChannelId {
        let heard = channel.heard();
        let original =
            heard.and_then(|heard| self.roster.named(heard.report.relay_of.as_ref()?).ok());
        original.unwrap_or(channel).id
    }

    fn visit(&self, place: &Place) -> Visit {
        let song = place.song().map(|song| self.store.library.resolve(song));
        Visit {
            channel: place.channel.id,
            song,
            programme: self.programme(place.channel),
        }
    }

    pub(super) fn likeness(&self, channel: &Channel, to: Option<&Sound>) -> Option<f32> {
        Some(
            self.store
                .library
                .likeness(to?, &channel.heard()?.report.sound?),
        )
    }

    fn candidates(&self, like: Option<&Sound>) -> Vec<Candidate> {
        let library = &self.store.library;
        let candidate = |channel: &Channel| {
            let heard = channel.heard().filter(|_| !channel.monitors_us)?;
            let on = heard
                .report
                .on
                .as_ref()
                .filter(|on| self.objection(on).is_none() && !heard.report.looping)?;
            Some(Candidate {
                channel: channel.id,
                song: on.song.map(|song| library.resolve(song)),
                programme: self.programme(channel),
                likeness: self.likeness(channel, like),
                lean: heard.report.sound.map_or(0.0, |sound| library.lean(&sound)),
                seconds_on: (on.end - on.start).seconds(),
            })
        };
        self.roster.channels.iter().filter_map(candidate).collect()
    }

    fn objection(&self, segment: &Segment) -> Option<Reason> {
        follow::objection(
            segment.kind,
            self.store.rating(segment.song) == Some(Rating::Disliked),
        )
    }

    /// Where a jump would go now, and the search that it would be part of.
    pub(super) fn next_jump(&self, current: Option<&Place>) -> Option<(Candidate, Search<Sound>)> {
        let search = self
            .listening
            .jumps
            .ongoing(Instant::now())
            .unwrap_or_else(|| Search {
                sound: current.and_then(Place::sound).or(self.listening.last_sound),
                visits: current.map(|place| self.visit(place)).into_iter().collect(),
            });
        Some((
            jump::best(self.candidates(search.sound.as_ref()), &search.visits)?,
            search,
        ))
    }

    pub(super) fn jump(&mut self, selected: Option<ChannelId>) -> Result<Jumped> {
        let current = self.current(selected);
        let from = current.as_ref().map(|place| place.channel.id);
        let Some((to, search)) = self.next_jump(current.as_ref()) else {
            let note = match self.listening.jumps.ongoing(Instant::now()) {
                Some(_) => "Nothing else fits, so staying here.",
                None => "No other channel is on music that fits, so staying here.",
            };
            self.listening.jumps.end_search();
            return Ok(self.jumped(from, None, None, |_| note.into()));
        };
        self.go(from, to.channel)?;
        self.listening.jumps.landed(search, &to, Instant::now());
        let alike = to
            .likeness
            .map(|likeness| format!(", {:.0}% alike", likeness * 100.0))
            .unwrap_or_default();
        Ok(self.jumped(from, Some(to.channel), to.likeness, |name| {
            format!("Jumped to {name}{alike}.")
        }))
    }

    pub(super) fn jump_back(&mut self) -> Result<Jumped> {
        let from = self.playhead().map(|playhead| playhead.channel.id);
        let mut departures = std::iter::from_fn(|| self.listening.jumps.back());
        let Some(left) = departures.find(|left| self.roster.get(left.channel).is_some()) else {
            return Ok(self.jumped(from, None, None, |_| {
                "There is no jump to go back from.".into()
            }));
        };
        match left.at {
            Some(at) => {
                self.tune(left.channel, Start::At(at))?;
                self.listening.follow.chose(at + follow::MARGIN);
            }
            None => self.listening.player.stop(),
        }
        Ok(self.jumped(from, Some(left.channel), None, |name| {
            format!("Back to {name}.")
        }))
    }

    pub(super) fn go_to_watched(&mut self) -> Result<Jumped> {
        let watched = self
            .monitoring
            .raised
            .iter()
            .filter(|((_, alert), _)| *alert == Alert::Watch);
        let latest = watched
            .max_by_key(|(_, event)| event.time)
            .and_then(|((channel, _), _)| *channel);
        let to = latest.context("no liked or watched song is on just now")?;
        let from = self.playhead().map(|playhead| playhead.channel.id);
        self.go(from, to)?;
        Ok(self.jumped(from, Some(to), None, |name| format!("Playing {name}.")))
    }

    /// Starts the song on `to`, and remembers the way back.
    fn go(&mut self, from: Option<ChannelId>, to: ChannelId) -> Result<()> {
        let at = self.playhead().map(|playhead| playhead.at);
        self.tune(to, self.song_start(to))?;
        if let Some(channel) = from {
            self.listening.jumps.leave(Departure { channel, at });
        }
        Ok(())
    }

    /// The start of the song that is on, if the buffer still holds it.
    fn song_start(&self, id: ChannelId) -> Start {
        let start = self.roster.get(id).and_then(|channel| {
            let song = channel.on().filter(|on| on.kind == Kind::Music)?;
            (song.start >= channel.feed.as_ref()?.buffer.range().start).then_some(song.start)
        });
        start.map_or(Start::Live, Start::At)
    }

    fn jumped(
        &self,
        from: Option<ChannelId>,
        to: Option<ChannelId>,
        likeness: Option<f32>,
        note: impl FnOnce(&str) -> String,
    ) -> Jumped {
        let name = |id: Option<ChannelId>| Some(self.roster.get(id?)?.name().to_owned());
        let to = name(to);
        Jumped {
            from: name(from),
            note: note(to.as_deref().unwrap_or_default()),
            to,
            likeness,
        }
    }

    /// Follow mode's tick: plans a move just ahead, drops one that is no longer wanted, and
    /// reports one that has happened.
    pub(super) fn steer(&mut self) {
        if !self.listening.following && self.listening.plan.is_none() {
            return;
        }
        let exit = self.exit();
        let Some(plan) = self.listening.plan.take() else {
            self.listening.plan = exit.and_then(|(at, reason)| self.plan(at, reason));
            return;
        };
        if exit.is_none() {
            self.listening.player.cancel_switch();
        }
        if self.listening.player.status().switch_planned {
            self.listening.plan = Some(plan);
        } else if self
            .playhead()
            .is_some_and(|playhead| playhead.channel.id == plan.to)
        {
            self.followed(&plan);
        }
    }

    fn exit(&self) -> Option<(Ticks, Reason)> {
        let status = self.listening.player.status();
        let following = self.listening.following && !status.paused && status.clip.is_none();
        let playhead = self.playhead().filter(|_| following)?;
        let feed = playhead.channel.feed.as_ref()?;
        let ahead = feed
            .timeline()
            .into_iter()
            .filter(|segment| segment.end + LOOK_BACK > playhead.at);
        let ahead: Vec<_> = ahead
            .map(|segment| Stretch {
                range: segment.start..segment.end,
                unwanted: self.objection(&segment),
            })
            .collect();
        let ended = matches!(
            playhead.channel.state,
            ChannelState::Offline | ChannelState::Paused
        );
        self.listening
            .follow
            .exit(playhead.at, &ahead, ended.then(|| feed.buffer.range().end))
    }

    fn plan(&self, at: Ticks, reason: Reason) -> Option<Plan> {
        let playhead = self.playhead()?;
        let candidates = self.candidates(playhead.sound().or(self.listening.last_sound).as_ref());
        let (to, is_new) = self
            .listening
            .follow
            .destination(&candidates, self.visit(&playhead))?;
        let start = if is_new {
            self.song_start(to.channel)
        } else {
            Start::Live
        };
        self.listening
            .player
            .switch_at(at, self.cue(to.channel, start).ok()?);
        let from = Departure {
            channel: playhead.channel.id,
            at: Some(at.max(playhead.at)),
        };
        Some(Plan {
            from,
            to: to.channel,
            reason,
        })
    }

    fn followed(&mut self, plan: &Plan) {
        let position = self.listening.position();
        self.listening.follow.arrived(position);
        self.listening.jumps.end_search();
        self.listening.jumps.leave(plan.from);
        let why = match plan.reason {
            Reason::Break(Kind::Spot) => "turned to a spot".into(),
            Reason::Break(Kind::Gap) | Reason::Offline => "went offline".into(),
            Reason::Break(kind) => format!("turned to {kind}"),
            Reason::Disliked => "played a song that you dislike".to_owned(),
        };
        let name = |id| self.roster.get(id).map(Channel::name);
        let message = format!(
            "moved here as {} {why}",
            name(plan.from.channel).unwrap_or("the last channel")
        );
        self.emit(Event::now(EventKind::Follow, name(plan.to), message));
    }
}
