//! A station that stays up: it reconnects for ever, and gives out each moment of audio once.

use super::connection::Connection;
use super::http::Client;
use super::open::open;
use super::repeats::{Repeats, Verdict};
use super::{Address, Network, SourceError, StreamInfo, Title, Traffic};
use crate::codec::{Format, Packet};
use crate::model::Ticks;
use crate::text::Charset;
use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};

const FIRST_RETRY: Duration = Duration::from_millis(250);
/// Retries stay this close through a short outage, so that audio is back within 5 s of its end.
const EAGER_RETRY: Duration = Duration::from_secs(3);
/// In a long outage the wait is this part of the time that it has lasted.
const OUTAGE_PER_RETRY: u32 = 20;
const SLOWEST_RETRY: Duration = Duration::from_secs(60);
/// A connection that fails sooner than this was no recovery, and the waits go on growing.
const STEADY: Duration = Duration::from_secs(10);
/// How long a reconnect may still mend the audio from the server's burst.
const MENDABLE: Duration = Duration::from_secs(10);
/// How far paced audio may run ahead of the clock: about the burst of a live server.
const LEAD: Duration = Duration::from_secs(6);
/// Paced audio comes in pieces of this length, as a live server's does.
const PACED_BATCH: Ticks = Ticks::of_seconds(0.25);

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
    Open {
        connection: Box<Connection>,
        since: Instant,
    },
}

pub struct Station {
    client: Client,
    address: Address,
    charset: Option<Charset>,
    link: Link,
    /// When the failures began, and how many there have been.
    outage: Option<(Instant, u32)>,
    /// When to give up on continuing the audio seamlessly.
    gap_due: Option<Instant>,
    /// When the paced audio that has been given out ends.
    paced_until: Option<Instant>,
    splice: Splice,
}

impl Station {
    /// Nothing connects before [`next`](Self::next) is awaited. Dropping it disconnects.
    pub fn new(
        network: Network,
        address: Address,
        charset: Option<Charset>,
        traffic: Traffic,
    ) -> Self {
        let client = Client { network, traffic };
        let link = Link::Opening(Box::pin(open(client.clone(), address.clone(), charset)));
        let splice = Splice {
            events: [StationEvent::Connecting].into(),
            ..Splice::default()
        };
        Self {
            client,
            address,
            charset,
            link,
            outage: None,
            gap_due: None,
            paced_until: None,
            splice,
        }
    }

    /// The next event. There always is one. Audio may be lost if this is cancelled.
    pub async fn next(&mut self) -> StationEvent {
        loop {
            match self.splice.events.pop_front() {
                Some(StationEvent::Packets(packets)) => {
                    self.gap_due = None;
                    return StationEvent::Packets(self.pace(packets).await);
                }
                Some(event) => return event,
                None => self.advance().await,
            }
        }
    }

    async fn advance(&mut self) {
        match &mut self.link {
            Link::Open { connection, since } => match connection.next().await {
                Ok(Some(event)) => self.splice.accept(event),
                end => {
                    if since.elapsed() > STEADY {
                        self.outage = None;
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
                        self.link = Link::Open {
                            connection: Box::new(connection),
                            since: Instant::now(),
                        };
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
        let (since, failures) = self.outage.get_or_insert((now, 0));
        let wait = retry_wait(*failures, now - *since).mul_f64(1.0 - 0.5 * fastrand::f64());
        *failures = failures.saturating_add(1);
        self.gap_due.get_or_insert(now + MENDABLE);
        self.splice.events.push_back(StationEvent::Offline(error));
        let opening = open(self.client.clone(), self.address.clone(), self.charset);
        self.link = Link::Opening(Box::pin(async move {
            sleep(wait).await;
            opening.await
        }));
    }

    /// Gives out HLS segments and recordings as they would play. Otherwise playback would starve
    /// between segments, and a recording would be downloaded over and over at full speed.
    async fn pace(&mut self, mut packets: Vec<Packet>) -> Vec<Packet> {
        if !matches!(&self.link, Link::Open { connection, .. } if connection.needs_pacing()) {
            return packets;
        }
        let mut length = Ticks::ZERO;
        let last = packets.iter().position(|packet| {
            length += packet.duration;
            length >= PACED_BATCH
        });
        if let Some(last) = last.filter(|last| last + 1 < packets.len()) {
            self.splice
                .events
                .push_front(StationEvent::Packets(packets.split_off(last + 1)));
        }
        let now = Instant::now();
        let start = self.paced_until.map_or(now, |until| until.max(now));
        self.paced_until = Some(start + Duration::from_secs_f64(length.seconds()));
        sleep_until(now + (start - now).saturating_sub(LEAD)).await;
        packets
    }
}

/// The wait before jitter, after this many earlier failures in an outage of this length.
fn retry_wait(failures: u32, outage: Duration) -> Duration {
    let longest = (outage / OUTAGE_PER_RETRY).clamp(EAGER_RETRY, SLOWEST_RETRY);
    FIRST_RETRY
        .saturating_mul(2u32.saturating_pow(failures))
        .min(longest)
}

/// Joins the events of successive connections into one stream. All else is held back until there
/// is new audio to go with it, so a connection that only repeats itself shows nothing.
#[derive(Default)]
struct Splice {
    events: VecDeque<StationEvent>,
    repeats: Repeats,
    info: Option<StreamInfo>,
    /// The connection's current format and title.
    format: Option<Arc<Format>>,
    title: Option<Title>,
    /// What the listener knows. There is no format at the start and after a gap.
    told_format: Option<Arc<Format>>,
    told_title: Option<Title>,
}

impl Splice {
    fn reconnected(&mut self, info: StreamInfo) {
        self.info = Some(info);
        self.title = None;
        self.repeats.reconnected();
    }

    fn gap(&mut self) {
        if self.told_format.take().is_some() {
            self.told_title = None;
            self.events.push_back(StationEvent::Gap);
        }
    }

    fn accept(&mut self, event: StationEvent) {
        match event {
            // Until a connection brings new audio, a like format is the old run again.
            StationEvent::Format(format)
                if self.info.is_some() && self.told_format.as_ref() == Some(&format) =>
            {
                self.format.clone_from(&self.told_format);
            }
            StationEvent::Format(format) => self.format = Some(format),
            StationEvent::Title(title) => self.title = Some(title),
            StationEvent::Packets(packets) => self.accept_packets(packets),
            _ => self.gap(),
        }
    }

    fn accept_packets(&mut self, mut packets: Vec<Packet>) {
        let mut jumps = false;
        packets.retain(|packet| {
            let verdict = self.repeats.judge(packet);
            jumps |= verdict == Verdict::Jumps;
            verdict != Verdict::Repeated
        });
        if packets.is_empty() {
            return;
        }
        if jumps {
            self.gap();
        }
        self.events
            .extend(self.info.take().map(StationEvent::Connected));
        if self.format.as_ref().map(Arc::as_ptr) != self.told_format.as_ref().map(Arc::as_ptr) {
            self.told_format.clone_from(&self.format);
            self.events
                .extend(self.format.clone().map(StationEvent::Format));
        }
        if self.title.is_some() && self.title != self.told_title {
            self.told_title.clone_from(&self.title);
            self.events
                .extend(self.title.clone().map(StationEvent::Title));
        }
        self.events.push_back(StationEvent::Packets(packets));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retries_are_eager_at_first_and_sparing_in_a_long_outage() {
        let wait = |failures, seconds| retry_wait(failures, Duration::from_secs(seconds));
        assert_eq!([wait(0, 0), wait(1, 0)], [FIRST_RETRY, 2 * FIRST_RETRY]);
        assert_eq!(wait(20, 60), EAGER_RETRY);
        assert_eq!(wait(u32::MAX, 86_400), SLOWEST_RETRY);
    }
}
