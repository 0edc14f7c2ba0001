//! One station, heard without an engine.

use super::{Error, Library};
use crate::channel::{ChannelEvent, Pipeline, PipelineOptions};
use crate::codec::{Packet, Purpose};
use crate::model::{Kind, SongId};
use crate::rewind::GuardedDecoder;
use crate::source::{self, Address, Network, StationEvent, Traffic};

/// What a [`Station`] has to tell.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum News {
    /// Audio is arriving.
    Live,
    /// The connection failed, for this reason. It is tried again by itself.
    Offline(String),
    /// What is on has been named, or has got a new id.
    Song {
        /// Its id in the library.
        song: SongId,
        /// As far as it is known by now.
        title: Option<String>,
    },
    /// A piece of the programme is over, and its cuts are final.
    Ended {
        /// Music, talk, a spot or silence.
        kind: Kind,
        /// In seconds of audio since the station was opened.
        seconds: std::ops::Range<f64>,
        /// The song or spot that it was.
        song: Option<SongId>,
    },
}

/// Listens to an Icecast, SHOUTcast or HLS station, and teaches its songs to a [`Library`].
///
/// It stays connected until it is dropped. It writes nothing to the history.
pub struct Station {
    source: source::Station,
    decoder: Option<GuardedDecoder>,
    mono: Vec<f32>,
    pipeline: Pipeline,
    /// Keeps the library open and locked until the pipeline has finished.
    _library: Library,
}

impl Station {
    /// Nothing connects before [`Self::next`] is awaited, which needs a tokio runtime.
    pub fn open(url: &str, library: &Library) -> Result<Self, Error> {
        let address = Address::parse(url).map_err(Error::input)?;
        let network = Network::new().map_err(Error::input)?;
        let options = PipelineOptions {
            voter: Default::default(),
            learn: true,
            history: None,
        };
        Ok(Self {
            source: source::Station::new(network, address, None, Traffic::default()),
            decoder: None,
            mono: Vec::new(),
            pipeline: Pipeline::new(library.store().library.clone(), options),
            _library: library.clone(),
        })
    }

    /// Waits for news, and analyses the audio on the calling thread meanwhile. Audio may be lost if
    /// it is cancelled.
    pub async fn next(&mut self) -> News {
        loop {
            match self.pipeline.pop_event() {
                Some(ChannelEvent::SongStarted { song, title }) => {
                    return News::Song { song, title };
                }
                Some(ChannelEvent::Closed { segment, .. }) => {
                    return News::Ended {
                        kind: segment.kind,
                        seconds: segment.start.seconds()..segment.end.seconds(),
                        song: segment.song,
                    };
                }
                None => {}
            }
            match self.source.next().await {
                StationEvent::Connecting => {}
                StationEvent::Connected(_) => return News::Live,
                StationEvent::Offline(cause) => return News::Offline(cause.to_string()),
                StationEvent::Gap => self.pipeline.interrupt(),
                StationEvent::Format(format) => {
                    self.decoder = GuardedDecoder::new(&format, Purpose::Analysis);
                }
                StationEvent::Title(title) => self.pipeline.announce(&title.text, title.advert),
                StationEvent::Packets(packets) => self.analyse(&packets),
            }
        }
    }

    fn analyse(&mut self, packets: &[Packet]) {
        let Some(decoder) = &mut self.decoder else {
            return;
        };
        for packet in packets {
            self.mono.clear();
            decoder.decode(packet, &mut self.mono);
            let sample_rate = decoder.audio(&self.mono).sample_rate;
            self.pipeline.push(&self.mono, sample_rate);
        }
    }
}
