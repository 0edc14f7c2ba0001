//! A channel's connection to its source: it fills the feed and tells the engine how it fares.

use super::batch::Arrival;
use super::channel::Notice;
use super::feed::Feed;
use super::reception::Reception;
use crate::config::{Entry, Origin};
use crate::engine::handle::{Handle, Input};
use crate::protocol::ChannelId;
use crate::sound::{Capture, CaptureEvent};
use crate::source::{Endpoint, Station, StationEvent, Traffic};
use std::sync::Arc;
use tokio::task::JoinHandle;

/// Marks the gap when its task or thread is truly gone, so that no late packet can follow it and
/// leave a song open for as long as the channel is paused.
struct Filling(Arc<Feed>);

impl Drop for Filling {
    fn drop(&mut self) {
        self.0.push(Arrival::Gap);
    }
}

/// Dropping it disconnects.
pub(super) enum Intake {
    Stream(JoinHandle<()>),
    Input { _capture: Capture },
}

impl Intake {
    pub fn open(
        id: ChannelId,
        entry: &Entry,
        feed: Arc<Feed>,
        traffic: Traffic,
        reception: &Reception,
        engine: Handle,
    ) -> Self {
        let feed = Filling(feed);
        match entry.origin.clone() {
            Origin::Stream(address) => {
                let headers = entry.headers.clone();
                let endpoint = Endpoint { address, headers };
                let station =
                    Station::new(reception.network.clone(), endpoint, entry.charset, traffic);
                Self::Stream(reception.spawn(stream(id, station, feed, engine)))
            }
            Origin::Input(device) => Self::Input {
                _capture: Capture::start(device, move |event| capture(id, event, &feed, &engine)),
            },
        }
    }

    /// A stream's task only ever ends by a panic.
    pub fn has_died(&self) -> bool {
        matches!(self, Self::Stream(task) if task.is_finished())
    }
}

impl Drop for Intake {
    fn drop(&mut self) {
        if let Self::Stream(task) = self {
            task.abort();
        }
    }
}

async fn stream(id: ChannelId, mut station: Station, filling: Filling, engine: Handle) {
    let feed = &filling.0;
    let tell = |notice| engine.send(Input::Notice(id, notice));
    loop {
        feed.room().await;
        match station.next().await {
            StationEvent::Connecting => {}
            StationEvent::Connected(_) => tell(Notice::Up).await,
            StationEvent::Offline(error) => tell(Notice::Down(error.to_string())).await,
            StationEvent::Format(format) => {
                feed.push(Arrival::Format(format.clone()));
                tell(Notice::Format(format)).await;
            }
            StationEvent::Packets(packets) => feed.push(Arrival::Packets(packets)),
            StationEvent::Title(title) => feed.push(Arrival::Title(title)),
            StationEvent::Gap => feed.push(Arrival::Gap),
        }
    }
}

/// A sound card cannot wait, so what finds no room becomes a gap, which the history shows.
fn capture(id: ChannelId, event: CaptureEvent, Filling(feed): &Filling, engine: &Handle) {
    let tell = |notice| drop(engine.inputs.try_send(Input::Notice(id, notice)));
    match event {
        CaptureEvent::Opened(input) => {
            tell(Notice::Device(Box::new(input)));
            tell(Notice::Up);
        }
        CaptureEvent::Audio(_) if feed.is_full() => feed.push(Arrival::Gap),
        CaptureEvent::Audio(audio) => feed.push(Arrival::Samples(audio.into())),
        CaptureEvent::Lost(error) => {
            feed.push(Arrival::Gap);
            tell(Notice::Down(error.to_string()));
        }
    }
}
