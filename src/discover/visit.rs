//! One short connection to one station.

use super::Candidate;
use super::ear::{Ear, Sample};
use crate::codec::{Decoder, Purpose};
use crate::source::{Network, Station, StationEvent, Traffic};
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

/// A visit ends here, which leaves room under 1 MB for what the server has already sent.
pub(super) const MOST_BYTES: u64 = 880_000;
/// For a server that sends far more slowly than its audio plays.
const LONGEST_VISIT: Duration = Duration::from_secs(75);

/// What a visit found. One that failed heard nothing for no time.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Visit {
    /// What the station calls itself.
    pub name: Option<String>,
    /// Of all audio, be it music or not.
    pub seconds: f32,
    pub kbps: f32,
    pub samples: Vec<Sample>,
}

pub(super) async fn visit(network: Network, candidate: &Candidate, traffic: Traffic) -> Visit {
    let endpoint = candidate.endpoint.clone();
    let station = Station::new(network, endpoint, candidate.charset, traffic.clone());
    let mut heard = Heard::default();
    {
        let mut listening = pin!(heard.listen_to(station));
        // One event may be a whole HLS segment, so the bytes are looked at whenever any arrive.
        let within_budget = std::future::poll_fn(|context| {
            let poll = listening.as_mut().poll(context);
            if traffic.bytes() >= MOST_BYTES {
                return Poll::Ready(());
            }
            poll
        });
        tokio::time::timeout(LONGEST_VISIT, within_budget)
            .await
            .ok();
    }
    Visit {
        name: (heard.name).map(|name| candidate.address().name_from(&name)),
        seconds: heard.seconds as f32,
        kbps: (heard.audio_bytes as f64 * 0.008 / heard.seconds.max(0.1)) as f32,
        samples: heard.ear.samples(),
    }
}

#[derive(Default)]
struct Heard {
    ear: Ear,
    name: Option<String>,
    seconds: f64,
    audio_bytes: usize,
}

impl Heard {
    /// Ends with the first connection: there are other stations to hear.
    async fn listen_to(&mut self, mut station: Station) {
        let (mut decoder, mut mono, mut is_advert) = (None, Vec::new(), false);
        while !self.ear.has_heard_enough() {
            match (station.next().await, &mut decoder) {
                (StationEvent::Offline(_), _) => return,
                (StationEvent::Connected(info), _) => self.name = info.name,
                (StationEvent::Title(title), _) => is_advert = title.advert,
                (StationEvent::Format(format), _) => {
                    let Ok(new) = Decoder::new(&format, Purpose::Analysis) else {
                        return;
                    };
                    decoder = Some(new);
                }
                (StationEvent::Packets(packets), Some(decoder)) => {
                    for packet in packets {
                        self.seconds += packet.duration.seconds();
                        self.audio_bytes += packet.bytes.len();
                        mono.clear();
                        decoder.decode(&packet, &mut mono);
                        if !is_advert && !self.ear.has_heard_enough() {
                            self.ear.push(&mono, decoder.audio(&mono).sample_rate);
                        }
                    }
                    // A server that sends without a pause would never let the bytes be counted.
                    tokio::task::yield_now().await;
                }
                _ => {}
            }
        }
    }
}
