//! Carries out follow mode on the real channels. [`Follow`] decides; this plans each move with the
//! player just ahead of time, so that it falls on the exact place.

use super::follow::{self, Follow, Reason, Stretch};
use super::jump::Departure;
use super::ranking::{Ranking, song_start};
use super::tuner::{Tuner, cue};
use crate::engine::channels::Channel;
use crate::model::{Kind, Ticks};
use crate::playback::Start;
use crate::protocol::{ChannelId, ChannelState, Event, EventKind};

/// How far behind live playback runs when not following.
const USUAL_DELAY_SECONDS: f64 = 6.0;
/// Follow mode sees this much before the playhead, to know the whole of a break that it is in.
const LOOK_BACK: Ticks = Ticks::of_seconds(60.0);

/// A move that the player will make by itself when it gets there.
struct Plan {
    from: Departure,
    to: ChannelId,
    reason: Reason,
}

#[derive(Default)]
pub(super) struct Following {
    pub on: bool,
    pub rules: Follow,
    plan: Option<Plan>,
}

impl Following {
    pub fn set(&mut self, on: bool, tuner: &Tuner) {
        self.on = on;
        self.rules.release();
        tuner.player.set_delay(if on {
            follow::DELAY_SECONDS
        } else {
            USUAL_DELAY_SECONDS
        });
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
        let exit = self.exit(tuner, ranking);
        let Some(plan) = self.plan.take() else {
            self.plan = exit.and_then(|(at, reason)| self.plan(at, reason, tuner, ranking));
            return None;
        };
        if exit.is_none() {
            tuner.player.cancel_switch();
        }
        if tuner.player.status().switch_planned {
            self.plan = Some(plan);
            return None;
        }
        if tuner.playing(ranking.channels)?.id != plan.to {
            return None;
        }
        self.arrived(tuner.position());
        Some((plan.from, event(&plan, ranking)))
    }

    fn exit(&self, tuner: &Tuner, ranking: Ranking) -> Option<(Ticks, Reason)> {
        let status = tuner.player.status();
        if !self.on || status.paused || status.clip.is_some() {
            return None;
        }
        let playhead = tuner.playhead(ranking.channels)?;
        let feed = playhead.channel.feed.as_ref()?;
        let ahead: Vec<_> = feed
            .timeline()
            .iter()
            .filter(|segment| segment.end + LOOK_BACK > playhead.at)
            .map(|segment| Stretch {
                range: segment.start..segment.end,
                unwanted: ranking.objection(segment),
            })
            .collect();
        let ended = matches!(
            playhead.channel.state,
            ChannelState::Offline | ChannelState::Paused
        );
        let end = ended.then(|| feed.buffer.range().end);
        self.rules.exit(playhead.at, &ahead, end)
    }

    fn plan(&self, at: Ticks, reason: Reason, tuner: &Tuner, ranking: Ranking) -> Option<Plan> {
        let playhead = tuner.playhead(ranking.channels)?;
        let candidates = ranking.candidates(tuner.sound_to_match(Some(&playhead)).as_ref());
        let leaving = ranking.visit(&playhead);
        let (to, is_new) = self.rules.destination(&candidates, leaving)?;
        let channel = ranking.channels.get(to.channel)?;
        let start = if is_new {
            song_start(channel)
        } else {
            Start::Live
        };
        tuner.player.switch_at(at, cue(channel, start).ok()?);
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
}

fn event(plan: &Plan, ranking: Ranking) -> Event {
    let why = match plan.reason {
        Reason::Break(Kind::Spot) => "turned to a spot".into(),
        Reason::Break(Kind::Gap) | Reason::Offline => "went offline".into(),
        Reason::Break(kind) => format!("turned to {kind}"),
        Reason::Disliked => "played a song that you dislike".to_owned(),
    };
    let name = |id| ranking.channels.get(id).map(Channel::name);
    let left = name(plan.from.channel).unwrap_or("the last channel");
    Event::now(
        EventKind::Follow,
        name(plan.to),
        format!("moved here as {left} {why}"),
    )
}
