//! Carries out follow mode on the real channels.
//!
//! [`Follow`] says when to leave and [`homing`] where a station can be taken up again. At a break,
//! the first choice is the user's own station, further on in its buffer. Failing that another
//! station fills the break, and playback comes home afterwards. Each move is planned with the
//! player just ahead of time, so that it falls on the exact place.

use super::follow::{self, Follow, Piece, Reason};
use super::homing;
use super::jump::Departure;
use super::ranking::{Ranking, song_start};
use super::tuner::{Place, Tuner, cue};
use crate::engine::channels::Channel;
use crate::model::{Kind, Ticks};
use crate::playback::Start;
use crate::protocol::{ChannelId, ChannelState, Event, EventKind};
use std::ops::Range;

/// How far behind live playback runs when not following.
const USUAL_DELAY_SECONDS: f64 = 6.0;
/// Follow mode sees this much before the playhead, to know the whole of a break that it is in.
const LOOK_BACK: Ticks = Ticks::of_seconds(60.0);

/// A move that the player will make by itself when it gets there.
struct Plan {
    from: ChannelId,
    at: Ticks,
    to: ChannelId,
    start: Start,
    reason: Reason,
}

/// The user's station, while another fills its break.
#[derive(Clone, Copy)]
struct Away {
    home: ChannelId,
    left_at: Ticks,
}

#[derive(Default)]
pub(super) struct Following {
    pub on: bool,
    pub rules: Follow,
    plan: Option<Plan>,
    away: Option<Away>,
}

impl Following {
    pub fn set(&mut self, on: bool, tuner: &Tuner) {
        self.on = on;
        self.rules.release();
        if on {
            tuner.player.set_delay(follow::DELAY_SECONDS);
        } else {
            tuner.player.set_delay(USUAL_DELAY_SECONDS);
            self.away = None;
        }
    }

    /// The channel that it will return to.
    pub fn home(&self) -> Option<ChannelId> {
        self.away.map(|away| away.home)
    }

    /// The user chose a channel, which is their station from now on.
    pub fn tuned(&mut self, at: Ticks) {
        self.away = None;
        self.arrived(at);
    }

    /// Playback is somewhere new, by a move to a channel or to live.
    pub fn arrived(&mut self, at: Ticks) {
        self.plan = None;
        self.rules.arrived(at);
    }

    /// The user went to this very place, so a break there is heard out.
    pub fn chose(&mut self, at: Ticks) {
        self.plan = None;
        self.rules.chose(at);
    }

    /// Plans a move just ahead, drops one that is no longer wanted, or gives one that has happened.
    pub fn steer(&mut self, tuner: &Tuner, ranking: Ranking) -> Option<(Departure, Event)> {
        if !self.on && self.plan.is_none() {
            return None;
        }
        let Some(plan) = self.plan.take() else {
            let (playhead, at, reason) = self.exit(tuner, ranking)?;
            self.plan = self.plan(&playhead, at, reason, tuner, ranking);
            return None;
        };
        // The player switches a moment early, so a plan that is no longer wanted may be done.
        if self.exit(tuner, ranking).is_none() {
            tuner.player.cancel_switch();
        }
        if tuner.player.status().switch_planned {
            self.plan = Some(plan);
            return None;
        }
        let playhead = tuner.playhead(ranking.channels)?;
        let has_skipped =
            matches!(plan.start, Start::At(start) if playhead.at + follow::MARGIN >= start);
        if playhead.channel.id != plan.to || (plan.from == plan.to && !has_skipped) {
            return None;
        }
        let event = self.event(&plan, ranking);
        self.moved(&plan, playhead.at, ranking);
        let departure = Departure {
            channel: plan.from,
            at: Some(plan.at),
        };
        Some((departure, event))
    }

    fn moved(&mut self, plan: &Plan, at: Ticks, ranking: Ranking) {
        self.arrived(at);
        let has_home = |away: &Away| ranking.channels.get(away.home).is_some();
        let away = self.away.filter(has_home).unwrap_or(Away {
            home: plan.from,
            left_at: plan.at,
        });
        self.away = (away.home != plan.to).then_some(away);
    }

    /// Where to leave the playing channel, if that is now or very soon.
    fn exit<'a>(&self, tuner: &Tuner, ranking: Ranking<'a>) -> Option<(Place<'a>, Ticks, Reason)> {
        let status = tuner.player.status();
        if !self.on || status.paused || status.clip.is_some() {
            return None;
        }
        let playhead = tuner.playhead(ranking.channels)?;
        let (channel, now) = (playhead.channel, playhead.at);
        let timeline = pieces(channel, now - LOOK_BACK, ranking);
        let end = match (channel.state, &channel.feed) {
            (ChannelState::Live | ChannelState::Connecting, _) | (_, None) => None,
            (_, Some(feed)) => Some(feed.buffer.range().end),
        };
        let (at, reason) = self.rules.exit(now, &timeline, end).or_else(|| {
            let (home, song) = self.song_at_home(ranking)?;
            let at = homing::time_to_return(now, &timeline, song, &playable(home)?)?;
            Some((at, Reason::HomeIsBack))
        })?;
        Some((playhead, at.max(now), reason))
    }

    fn song_at_home<'a>(&self, ranking: Ranking<'a>) -> Option<(&'a Channel, Ticks)> {
        let away = self.away?;
        // What is left in the buffer of a paused or offline station breaks off in mid-song.
        let is_live = |home: &&Channel| home.state == ChannelState::Live;
        let home = ranking.channels.get(away.home).filter(is_live)?;
        Some((home, self.next_song(home, away.left_at, ranking)?))
    }

    fn next_song(&self, channel: &Channel, after: Ticks, ranking: Ranking) -> Option<Ticks> {
        let timeline = pieces(channel, after, ranking);
        homing::next_song(&timeline, after, &playable(channel)?, |song| {
            self.rules.has_just_heard(song)
        })
    }

    fn plan(
        &self,
        playhead: &Place,
        at: Ticks,
        reason: Reason,
        tuner: &Tuner,
        ranking: Ranking,
    ) -> Option<Plan> {
        let here = playhead.channel;
        let further_on = || Some((here, self.next_song(here, at, ranking)?));
        let (to, start) = match self.song_at_home(ranking).or_else(further_on) {
            Some((channel, song)) => (channel, Start::At(song)),
            None => self.filler(playhead, tuner, ranking)?,
        };
        tuner.player.switch_at(at, cue(to, start).ok()?);
        Some(Plan {
            from: here.id,
            at,
            to: to.id,
            start,
            reason,
        })
    }

    fn filler<'a>(
        &self,
        playhead: &Place,
        tuner: &Tuner,
        ranking: Ranking<'a>,
    ) -> Option<(&'a Channel, Start)> {
        let candidates = ranking.candidates(tuner.sound_to_match(Some(playhead)).as_ref());
        let (to, is_new) = self
            .rules
            .destination(&candidates, ranking.visit(playhead))?;
        let channel = ranking.channels.get(to.channel)?;
        Some((
            channel,
            if is_new {
                song_start(channel)
            } else {
                Start::Live
            },
        ))
    }

    fn event(&self, plan: &Plan, ranking: Ranking) -> Event {
        let name = |id| ranking.channels.get(id).map(Channel::name);
        let left = name(plan.from).unwrap_or("the last channel");
        let message = match (plan.reason, plan.start) {
            (_, Start::At(song)) if plan.from == plan.to => {
                let skipped = crate::text::clock((song - plan.at).seconds());
                format!("skipped {skipped} to the next song")
            }
            (Reason::HomeIsBack, _) => "came back after the break".into(),
            _ if self.home() == Some(plan.to) => "came back after the break".into(),
            (Reason::Break(Kind::Spot), _) => format!("moved here as {left} turned to a spot"),
            (Reason::Break(Kind::Gap) | Reason::Offline, _) => {
                format!("moved here as {left} went offline")
            }
            (Reason::Break(kind), _) => format!("moved here as {left} turned to {kind}"),
            (Reason::Disliked, _) => format!("moved here as {left} played a song that you dislike"),
        };
        Event::now(EventKind::Follow, name(plan.to), message)
    }
}

/// The channel's timeline from `from` on.
fn pieces(channel: &Channel, from: Ticks, ranking: Ranking) -> Vec<Piece> {
    let timeline = channel.timeline().into_iter();
    timeline
        .filter(|segment| segment.end > from)
        .map(|segment| Piece {
            range: segment.start..segment.end,
            song: segment.song.map(|song| ranking.library.songs.resolve(song)),
            unwanted: ranking.objection(&segment),
        })
        .collect()
}

/// From the oldest audio to live.
fn playable(channel: &Channel) -> Option<Range<Ticks>> {
    let buffer = &channel.feed.as_ref()?.buffer;
    Some(buffer.earliest()..buffer.live(Ticks::of_seconds(follow::DELAY_SECONDS)))
}
