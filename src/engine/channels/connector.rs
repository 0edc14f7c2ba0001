//! Makes a channel live, and makes it live again after a panic.

use super::channel::Channel;
use super::feed::{Fault, Feed};
use super::intake::Intake;
use super::observer::Observer;
use super::reception::Reception;
use super::workers::Workers;
use crate::channel::{Pipeline, PipelineOptions};
use crate::config::Settings;
use crate::engine::{Handle, Store};
use crate::protocol::ChannelState;
use crate::rewind::{Limits, Pool};
use crate::source::Network;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The rest after a panic. It doubles while each connection ends in another.
const FIRST_REST: Duration = Duration::from_secs(2);
/// A connection that lasts as long has done well, and the next rest is the first again.
const LONGEST_REST: Duration = Duration::from_secs(60);

pub(super) struct Connector {
    store: Store,
    reception: Reception,
    engine: Handle,
    pool: Pool,
    pub workers: Workers,
}

impl Connector {
    pub fn new(
        settings: &Settings,
        store: &Store,
        network: Network,
        engine: &Handle,
    ) -> io::Result<Self> {
        let bytes = settings
            .rewind
            .megabytes
            .map(|megabytes| (megabytes.get() as usize).saturating_mul(1_000_000));
        let limits = Limits {
            bytes: bytes.unwrap_or_else(|| Limits::default().bytes),
            seconds: f64::from(settings.rewind.minutes * 60),
        };
        Ok(Self {
            store: store.clone(),
            reception: Reception::start(network)?,
            engine: engine.clone(),
            pool: Pool::new(limits),
            workers: Workers::new(engine.clone()),
        })
    }

    pub fn connect(&mut self, channel: &mut Channel) {
        let (library, entry) = (&self.store.library, &channel.entry);
        crate::library::set_title_format(
            library,
            library.history.channel(&entry.name),
            entry.title_format.as_ref(),
        );
        let feed = match &channel.feed {
            Some(feed) => feed.clone(),
            None => self.new_feed(channel),
        };
        channel.feed = Some(feed.clone());
        channel.set_instruments();
        channel.intake = Some(Intake::open(
            channel.id,
            &channel.entry,
            feed,
            channel.traffic.clone(),
            &self.reception,
            self.engine.clone(),
        ));
        if !channel.state.is_monitored() {
            (channel.state, channel.error) = (ChannelState::Connecting, None);
        }
    }

    fn new_feed(&mut self, channel: &Channel) -> Arc<Feed> {
        let options = PipelineOptions {
            voter: self.store.voter,
            learn: true,
            history: Some(channel.entry.name.clone()),
        };
        let mut pipeline = Pipeline::new(self.store.library.clone(), options);
        let buffer = if channel.entry.is_stream() {
            self.pool.station()
        } else {
            pipeline.keep_talk_private();
            self.pool.input()
        };
        let observers: Vec<Box<dyn Observer>> = vec![Box::new(buffer.clone())];
        let feed = Arc::new(Feed::new(pipeline, buffer, observers));
        self.workers.add(channel.id, feed.clone());
        feed
    }

    /// A fault costs its channel one reconnect, and if it was the pipeline's, the rewind buffer.
    pub fn recover(&mut self, channel: &mut Channel, now: Instant) {
        let fault = channel.feed.as_ref().and_then(|feed| feed.take_fault());
        let intake = channel.intake.as_ref();
        if intake.is_some_and(|intake| fault.is_some() || intake.has_died()) {
            let error = match fault {
                Some(Fault::Decoder) => "its audio is damaged, and has not decoded for seconds",
                _ => "its stream could not be processed; the log has details",
            };
            tracing::error!("{}: {error}; reconnecting", channel.name());
            channel.disconnect(ChannelState::Offline, Some(error.into()));
            let rest = match &channel.last_rest {
                Some(last) if now - last.end < LONGEST_REST => {
                    (2 * (last.end - last.start)).min(LONGEST_REST)
                }
                _ => FIRST_REST,
            };
            (channel.retry_at, channel.last_rest) = (Some(now + rest), Some(now..now + rest));
        }
        if fault == Some(Fault::Pipeline) {
            channel.feed = None;
            self.workers.retire(channel.id);
        }
        if channel.retry_at.take_if(|at| *at <= now).is_some() {
            self.connect(channel);
        }
    }
}
