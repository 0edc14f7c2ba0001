//! Which channels carry another's programme.
//!
//! Two channels are compared if the user says that one is a copy of the other, or if the analysis
//! suspects it. That suspicion comes and goes with each song, so it only starts a comparison. From
//! then on the audio decides: the channel is a relay from when a delay is found until the two
//! have differed for a while.

use super::channel::Channel;
use super::feed::Feed;
use crate::config;
use crate::copies::Comparison;
use crate::meter::Fault;
use crate::protocol::ChannelId;
use std::collections::HashMap;
use std::sync::Arc;

/// A relay that was found by ear stays one through a local advert or two.
const PARTED_AFTER_SECONDS: u32 = 60;
/// Of two channels that are further apart than this, the later is the relay.
const CLEAR_LEAD_SECONDS: f64 = 1.0;
/// Longer chains of relays than this are a circle.
const MOST_HOPS: usize = 16;

/// What is known of a channel that carries another's programme, or should.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::engine) struct Relay {
    pub original: String,
    /// The channel at the start of the chain.
    pub programme: ChannelId,
    /// `None` unless it is heard to carry that programme.
    pub delay_seconds: Option<f64>,
    /// Only a declared copy has one.
    pub mismatch: Option<Fault>,
}

struct Pair {
    original: ChannelId,
    is_declared: bool,
    /// The copy's and the original's. A new feed starts a new timeline, and so a new comparison.
    feeds: [Arc<Feed>; 2],
    comparison: Comparison,
}

impl Pair {
    fn new(copy: &Channel, original: &Channel, is_declared: bool) -> Option<Self> {
        let feeds = [active_feed(copy)?.clone(), active_feed(original)?.clone()];
        (copy.id != original.id).then(|| Self {
            original: original.id,
            is_declared,
            feeds,
            comparison: Comparison::default(),
        })
    }

    fn still_fits(&self, copy: &Channel, original: &Channel) -> bool {
        let has_feed =
            |channel, feed| active_feed(channel).is_some_and(|own| Arc::ptr_eq(own, feed));
        let is_wanted = match &copy.entry.copy_of {
            Some(name) => {
                self.is_declared && config::find_name([original.name()].into_iter(), name).is_ok()
            }
            None => !self.is_declared && self.comparison.mismatch().is_none(),
        };
        is_wanted && has_feed(copy, &self.feeds[0]) && has_feed(original, &self.feeds[1])
    }
}

fn active_feed(channel: &Channel) -> Option<&Arc<Feed>> {
    let is_active = channel.state.is_monitored();
    channel.feed.as_ref().filter(|_| is_active)
}

pub(super) struct Relays {
    /// By the copy.
    pairs: HashMap<ChannelId, Pair>,
    mismatch_seconds: u32,
}

impl Relays {
    pub fn new(mismatch_seconds: u32) -> Self {
        Self {
            pairs: HashMap::new(),
            mismatch_seconds,
        }
    }

    /// Compares what has come since the last round, and tells each channel the result.
    pub fn round(&mut self, channels: &mut [Channel]) {
        let by_id: HashMap<_, _> = channels
            .iter()
            .map(|channel| (channel.id, channel))
            .collect();
        self.pairs.retain(|copy, pair| {
            let both = by_id.get(copy).zip(by_id.get(&pair.original));
            both.is_some_and(|(copy, original)| pair.still_fits(copy, original))
        });
        for channel in channels.iter() {
            self.pair_up(channel, channels);
            self.compare(channel, &by_id);
        }
        let relays: Vec<_> = channels
            .iter()
            .map(|copy| self.relay(copy.id, &by_id))
            .collect();
        for (channel, relay) in channels.iter_mut().zip(relays) {
            channel.relay = relay;
        }
    }

    fn pair_up(&mut self, copy: &Channel, channels: &[Channel]) -> Option<()> {
        if self.pairs.contains_key(&copy.id) {
            return None;
        }
        let declared = copy.entry.copy_of.clone();
        let is_declared = declared.is_some();
        let name = declared.or_else(|| copy.heard()?.report.relay_of.clone())?;
        let place = config::find_name(channels.iter().map(Channel::name), &name).ok()?;
        let original = &channels[place];
        if is_declared || self.chain(original.id).all(|id| id != copy.id) {
            self.pairs
                .insert(copy.id, Pair::new(copy, original, is_declared)?);
        }
        Some(())
    }

    fn compare(&mut self, copy: &Channel, by_id: &HashMap<ChannelId, &Channel>) {
        let Some(pair) = self.pairs.get_mut(&copy.id) else {
            return;
        };
        let seconds = match pair.is_declared {
            true => copy
                .entry
                .alerts
                .mismatch_seconds
                .unwrap_or(self.mismatch_seconds),
            false => PARTED_AFTER_SECONDS,
        };
        {
            let [own, theirs] = pair
                .feeds
                .each_ref()
                .map(|feed| feed.instruments.trace.lock());
            pair.comparison.look(&own, &theirs, seconds);
        }
        let delay = pair.comparison.delay_seconds();
        let leads = !pair.is_declared && delay.is_some_and(|delay| delay < -CLEAR_LEAD_SECONDS);
        let later = by_id[&pair.original];
        if leads && !self.pairs.contains_key(&later.id) && later.entry.copy_of.is_none() {
            self.pairs.remove(&copy.id);
            self.pairs
                .extend(Pair::new(later, copy, false).map(|pair| (later.id, pair)));
        }
    }

    /// The channel, its original, that one's original, and so on.
    fn chain(&self, channel: ChannelId) -> impl Iterator<Item = ChannelId> {
        let original = |id: &ChannelId| Some(self.pairs.get(id)?.original);
        std::iter::successors(Some(channel), original).take(MOST_HOPS)
    }

    fn relay(&self, copy: ChannelId, by_id: &HashMap<ChannelId, &Channel>) -> Option<Relay> {
        let pair = self.pairs.get(&copy)?;
        let delay = |id: &ChannelId| self.pairs.get(id)?.comparison.delay_seconds();
        Some(Relay {
            original: by_id[&pair.original].name().to_owned(),
            programme: self
                .chain(copy)
                .find(|id| delay(id).is_none())
                .unwrap_or(copy),
            delay_seconds: delay(&copy),
            mismatch: pair.comparison.mismatch().filter(|_| pair.is_declared),
        })
    }
}
