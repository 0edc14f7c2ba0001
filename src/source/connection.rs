//! One open stream, read until it ends, breaks or stalls.

use super::hls::Hls;
use super::http::Response;
use super::icy::{Piece, Splitter};
use super::pace::Supply;
use super::{SourceError, StationEvent, Title, limits, secrets};
use crate::codec::{Demuxer, Item};
use crate::text::Charset;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::fmt;

/// Live servers that must state a length state a huge one.
const MAX_RECORDING_BYTES: u64 = 1_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    /// Icecast, SHOUTcast 2, and any other server of one long response.
    Http,
    /// SHOUTcast 1.
    Shoutcast,
    Hls,
}

impl fmt::Display for Transport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Http => "HTTP",
            Self::Shoutcast => "SHOUTcast 1",
            Self::Hls => "HLS",
        })
    }
}

/// What a station says of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StreamInfo {
    pub name: Option<String>,
    pub genre: Option<String>,
    pub transport: Transport,
}

/// Turns a stream's bytes into events, in the order of the audio.
#[derive(Default)]
pub(super) struct Sink {
    demuxer: Demuxer,
    events: VecDeque<StationEvent>,
    has_audio: bool,
}

impl Sink {
    pub fn demux(
        &mut self,
        feed: impl FnOnce(&mut Demuxer, &mut Vec<Item>) -> Result<(), crate::codec::CodecError>,
    ) -> Result<(), SourceError> {
        let mut items = Vec::new();
        let result = feed(&mut self.demuxer, &mut items);
        for item in items {
            self.has_audio |= matches!(item, Item::Packets(_));
            self.add(match item {
                Item::Format(format) => StationEvent::Format(format),
                Item::Packets(packets) => StationEvent::Packets(packets),
                Item::Title(raw) => StationEvent::Title(Title::announced(&raw)),
            });
        }
        Ok(result?)
    }

    pub fn add(&mut self, mut event: StationEvent) {
        // A relay with nothing better to say announces the address that it reads.
        if let StationEvent::Title(title) = &mut event
            && title.text.contains("://")
        {
            title.text = secrets::public_name(&title.text);
        }
        self.events.push_back(event);
    }

    /// The number of events that wait.
    pub fn waiting(&self) -> usize {
        self.events.len()
    }

    /// Takes back the events from this number on.
    pub fn take_from(&mut self, first: usize) -> VecDeque<StationEvent> {
        self.events.split_off(first)
    }
}

enum Feed {
    Direct {
        response: Box<Response>,
        splitter: Splitter,
        supply: Supply,
    },
    Hls(Box<Hls>),
}

pub(super) struct Connection {
    pub info: StreamInfo,
    feed: Feed,
    sink: Sink,
    /// Set once the feed is over. The events before that are still given out.
    end: Option<Result<(), SourceError>>,
}

impl Connection {
    pub fn direct(response: Response, charset: Option<Charset>) -> Self {
        let announced = |name| {
            response
                .header(name, charset)
                .filter(|value| !is_placeholder(value))
        };
        let interval = response
            .header("icy-metaint", None)
            .and_then(|n| n.parse().ok());
        let length = response
            .header("content-length", None)
            .and_then(|n| n.parse::<u64>().ok());
        let info = StreamInfo {
            name: announced("icy-name").or_else(|| announced("ice-name")),
            genre: announced("icy-genre"),
            transport: if response.shoutcast {
                Transport::Shoutcast
            } else {
                Transport::Http
            },
        };
        let supply = match length {
            Some(..MAX_RECORDING_BYTES) => Supply::OnDemand,
            _ => Supply::Live,
        };
        let splitter = Splitter::new(interval, charset);
        Self::new(
            info,
            Feed::Direct {
                response: Box::new(response),
                splitter,
                supply,
            },
        )
    }

    pub fn hls(hls: Hls) -> Self {
        let info = StreamInfo {
            name: None,
            genre: None,
            transport: Transport::Hls,
        };
        Self::new(info, Feed::Hls(Box::new(hls)))
    }

    fn new(info: StreamInfo, feed: Feed) -> Self {
        Self {
            info,
            feed,
            sink: Sink::default(),
            end: None,
        }
    }

    pub fn supply(&self) -> Supply {
        match &self.feed {
            Feed::Direct { supply, .. } => *supply,
            Feed::Hls(hls) if hls.is_behind() => Supply::Overdue,
            Feed::Hls(_) => Supply::OnDemand,
        }
    }

    pub fn is_live_hls(&self) -> bool {
        matches!(&self.feed, Feed::Hls(hls) if hls.joined_live())
    }

    pub fn no_audio(&self) -> SourceError {
        SourceError::NoAudio(match &self.feed {
            Feed::Direct { response, .. } => response.content_type(),
            Feed::Hls(_) => None,
        })
    }

    /// Reads up to the first audio, which proves that this is a stream.
    pub async fn prime(&mut self) -> Result<(), SourceError> {
        self.fill().await;
        match self.end.clone().filter(|_| !self.sink.has_audio) {
            Some(end) => end.and(Err(self.no_audio())),
            None => Ok(()),
        }
    }

    /// A format, packets, a title or a gap; or `None` when the stream has ended in good order.
    pub async fn next(&mut self) -> Result<Option<StationEvent>, SourceError> {
        if self.sink.events.is_empty() && self.end.is_none() {
            let patience = match &self.feed {
                Feed::Direct { .. } => limits::STALL,
                Feed::Hls(hls) => hls.patience(),
            };
            if tokio::time::timeout(patience, self.fill()).await.is_err() {
                self.end = Some(Err(SourceError::Stalled));
            }
        }
        match (self.sink.events.pop_front(), &self.end) {
            (None, Some(Err(error))) => Err(error.clone()),
            (event, _) => Ok(event),
        }
    }

    /// Reads until there is audio or the feed is over. Other bytes do not count as life.
    async fn fill(&mut self) {
        /// Titles and formats with no audio between them are junk too.
        const MAX_EVENTS_WITHOUT_AUDIO: usize = 1000;
        self.sink.has_audio = false;
        let mut bytes = 0;
        while !self.sink.has_audio && self.end.is_none() {
            if bytes > limits::BYTES_WITHOUT_AUDIO
                || self.sink.events.len() > MAX_EVENTS_WITHOUT_AUDIO
            {
                self.end = Some(Err(self.no_audio()));
                break;
            }
            match self.read().await {
                Ok(Some(count)) => bytes += count,
                Ok(None) => self.end = Some(self.sink.demux(Demuxer::finish)),
                Err(error) => self.end = Some(Err(error)),
            }
        }
    }

    /// Feeds the sink once, and says how many bytes that took.
    async fn read(&mut self) -> Result<Option<usize>, SourceError> {
        match &mut self.feed {
            // Boxed, or every station's task would have room for the requests of HLS.
            Feed::Hls(hls) => Box::pin(hls.read(&mut self.sink)).await,
            Feed::Direct {
                response, splitter, ..
            } => {
                let Some(chunk) = response.chunk().await? else {
                    return Ok(None);
                };
                let mut rest = &chunk[..];
                while let Some(piece) = splitter.next(&mut rest) {
                    match piece {
                        Piece::Audio(bytes) => self
                            .sink
                            .demux(|demuxer, items| demuxer.push(bytes, items))?,
                        Piece::Title(title) => self.sink.add(StationEvent::Title(title)),
                    }
                }
                Ok(Some(chunk.len()))
            }
        }
    }
}

/// What servers and encoders announce when nobody filled in the field.
fn is_placeholder(value: &str) -> bool {
    [
        "no name",
        "unspecified name",
        "unnamed server",
        "my station name",
        "this is my server name",
        "unspecified",
        "various",
        "n/a",
        "(null)",
    ]
    .iter()
    .any(|placeholder| value.eq_ignore_ascii_case(placeholder))
}
