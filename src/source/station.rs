//! A station that stays up: it reconnects for ever, and gives out each moment of audio once.

use super::connection::Connection;
use super::hls::Finished;
use super::http::Client;
use super::open::open;
use super::pace::Pace;
use super::retry::Retries;
use super::splice::Splice;
use super::{Endpoint, Network, SourceError, StreamInfo, Title, Traffic};
use crate::codec::{Format, Packet};
use crate::model::Ticks;
use crate::text::Charset;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{Instant, sleep, timeout_at};

/// How long a reconnect may still mend the audio from the server's burst.
const MENDABLE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq)]
pub enum StationEvent {
    /// Once, at the start.
    Connecting,
    /// New audio follows.
    Connected(StreamInfo),
    /// After each failure. A quick reconnect may yet continue the audio with nothing lost.
    Offline(SourceError),
    /// Audio was lost for good. A format comes before the next packets.
    Gap,
    /// The packets that follow need a new decoder.
    Format(Arc<Format>),
    Packets(Vec<Packet>),
    /// At this place in the audio. Each change comes once, and the title again after a gap.
    Title(Title),
}

type Opening = Pin<Box<dyn Future<Output = Result<Connection, SourceError>> + Send>>;

enum Link {
    Opening(Opening),
    Open(Box<Connection>),
}

pub struct Station {
    client: Client,
    charset: Option<Charset>,
    link: Link,
    finished: Finished,
    retries: Retries,
    /// When to give up on continuing the audio seamlessly.
    gap_due: Option<Instant>,
    pace: Pace,
    splice: Splice,
}

impl Station {
    /// Nothing connects before [`next`](Self::next) is awaited. Dropping it disconnects.
    pub fn new(
        network: Network,
        endpoint: impl Into<Endpoint>,
        charset: Option<Charset>,
        traffic: Traffic,
    ) -> Self {
        let client = Client::new(network, endpoint.into(), traffic);
        let finished = Finished::PlayRecordings;
        let link = Link::Opening(Box::pin(open(client.clone(), charset, finished)));
        let mut splice = Splice::default();
        splice.events.push_back(StationEvent::Connecting);
        Self {
            retries: Retries::new(Instant::now(), client.traffic.bytes()),
            client,
            charset,
            link,
            finished,
            gap_due: None,
            pace: Pace::default(),
            splice,
        }
    }

    /// The next event. There always is one. Audio may be lost if this is cancelled.
    pub async fn next(&mut self) -> StationEvent {
        loop {
            match self.splice.events.pop_front() {
                Some(StationEvent::Packets(packets)) => {
                    return StationEvent::Packets(self.give_out(packets).await);
                }
                Some(event) => return event,
                None => self.advance().await,
            }
        }
    }

    async fn advance(&mut self) {
        match &mut self.link {
            Link::Open(connection) => match connection.next().await {
                Ok(Some(event)) => self.splice.accept(event),
                end => {
                    if end.is_ok() {
                        self.splice.ended();
                    }
                    self.retry(end.err().unwrap_or(SourceError::Ended));
                }
            },
            Link::Opening(opening) => {
                let opened = match self.gap_due {
                    Some(due) => timeout_at(due, opening).await.ok(),
                    None => Some(opening.await),
                };
                match opened {
                    Some(Ok(connection)) => {
                        self.splice.reconnected(connection.info.clone());
                        if connection.is_live_hls() {
                            self.finished = Finished::Refuse;
                        }
                        self.link = Link::Open(Box::new(connection));
                    }
                    Some(Err(error)) => self.retry(error),
                    None => {
                        self.gap_due = None;
                        self.splice.gap();
                    }
                }
            }
        }
    }

    /// Starts again from the user's address, since those in playlists expire.
    fn retry(&mut self, error: SourceError) {
        let now = Instant::now();
        let wait = self.retries.failed(now, self.client.traffic.bytes());
        let wait = wait.max(error.rest());
        self.gap_due.get_or_insert(now + MENDABLE);
        self.splice.events.push_back(StationEvent::Offline(error));
        let opening = open(self.client.clone(), self.charset, self.finished);
        self.link = Link::Opening(Box::pin(async move {
            sleep(wait).await;
            opening.await
        }));
    }

    /// Waits until the first of these packets are due, and leaves the others for later.
    async fn give_out(&mut self, mut packets: Vec<Packet>) -> Vec<Packet> {
        let now = Instant::now();
        self.gap_due = None;
        let Link::Open(connection) = &self.link else {
            return packets;
        };
        let (count, wait) = self.pace.admit(&packets, connection.supply(), now);
        if count < packets.len() {
            let later = StationEvent::Packets(packets.split_off(count));
            self.splice.events.push_front(later);
        }
        let length = (packets.iter()).fold(Ticks::ZERO, |sum, packet| sum + packet.duration);
        self.retries.heard(now, self.client.traffic.bytes(), length);
        if !wait.is_zero() {
            sleep(wait).await;
        }
        packets
    }
}
