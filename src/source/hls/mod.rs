//! HTTP Live Streaming: follows a media playlist and fetches its segments in turn.

mod playlist;

pub use playlist::Playlist;

use super::connection::Sink;
use super::http::Client;
use super::{Address, SourceError, StationEvent, Title, limits};
use crate::codec::{Demuxer, Mp4File};
use crate::text;
use aes::cipher::block_padding::Pkcs7;
use aes::cipher::{BlockModeDecrypt, KeyIvInit};
use playlist::{Media, Resource, Segment};
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{Instant, sleep_until};

/// Where to join a live playlist, counted from its end (RFC 8216, section 6.3.3).
const LIVE_EDGE_SEGMENTS: usize = 3;
/// One missing segment is a gap. This many in a row mean that the station is down.
const MAX_FAILURES: usize = 3;
const KEY_BYTES: usize = 16;
/// A key is 16 bytes. This is room to see that a server sent something else.
const MAX_KEY_BYTES: usize = 1024;

pub(super) struct Hls {
    client: Client,
    address: Address,
    segment_length: Duration,
    ended: bool,
    loaded: Instant,
    waiting: VecDeque<Segment>,
    /// The number with which the playlist last started.
    first_number: u64,
    /// The number of the last segment that was tried.
    last_number: Option<u64>,
    /// Why the last segments failed.
    failures: Vec<SourceError>,
    header: Option<(Arc<Resource>, Vec<u8>)>,
    key: Option<(String, [u8; KEY_BYTES])>,
}

impl Hls {
    pub fn new(client: Client, address: Address, media: Media) -> Self {
        let mut hls = Self {
            client,
            address,
            segment_length: media.segment_length,
            ended: media.ended,
            loaded: Instant::now(),
            waiting: VecDeque::new(),
            first_number: 0,
            last_number: None,
            failures: Vec::new(),
            header: None,
            key: None,
        };
        hls.take(media);
        hls
    }

    /// How long the next audio may take. A segment appears only when all of it has aired.
    pub fn patience(&self) -> Duration {
        limits::STALL + 2 * self.segment_length
    }

    /// Whether we have drifted back from the live edge, and should catch up.
    pub fn is_behind(&self) -> bool {
        !self.ended && self.waiting.len() > LIVE_EDGE_SEGMENTS
    }

    /// Feeds the sink the next segment and says how large it was, or `None` after the last.
    pub async fn read(&mut self, sink: &mut Sink) -> Result<Option<usize>, SourceError> {
        let Some(segment) = self.next_segment().await? else {
            return self.failures.pop().map_or(Ok(None), Err);
        };
        let previous = self.last_number.replace(segment.number);
        let bytes = match self.fetch(&segment).await {
            Ok(bytes) => bytes,
            Err(error @ (SourceError::Status { .. } | SourceError::Broken(_)))
                if self.failures.len() + 1 < MAX_FAILURES =>
            {
                self.failures.push(error);
                return Ok(Some(0));
            }
            Err(error) => return Err(error),
        };
        let skipped = previous.is_some_and(|previous| segment.number - previous > 1);
        let lost = !std::mem::take(&mut self.failures).is_empty() || skipped;
        if lost || segment.discontinuity {
            sink.demux(Demuxer::finish)?;
        }
        if lost {
            sink.add(StationEvent::Gap);
        }
        if let Some(title) = &segment.title {
            sink.add(StationEvent::Title(Title::announced(title)));
        }
        let header = self.header.as_ref().filter(|_| segment.header.is_some());
        let header = header.map_or(&[][..], |(_, bytes)| bytes);
        sink.demux(|demuxer, items| {
            if Mp4File::starts(header) || Mp4File::starts(&bytes) {
                demuxer.push_mp4(header, &bytes, items)
            } else {
                demuxer
                    .push(header, items)
                    .and_then(|()| demuxer.push(&bytes, items))
            }
        })?;
        Ok(Some(bytes.len()))
    }

    async fn next_segment(&mut self) -> Result<Option<Segment>, SourceError> {
        while self.waiting.is_empty() && !self.ended {
            sleep_until(self.loaded + self.segment_length / 2).await;
            self.loaded = Instant::now();
            let mut response = self.client.get(&self.address).await?;
            let bytes = response
                .read_to_end("playlist", limits::PLAYLIST_BYTES)
                .await?;
            self.address = response.address;
            let media = Media::parse(&text::decode(&bytes, None))?;
            // A stale cache is a segment or two behind. Further back, the encoder has restarted.
            if (media.segments.last()).is_some_and(|last| last.number < self.first_number) {
                break;
            }
            self.take(media);
        }
        Ok(self.waiting.pop_front())
    }

    fn take(&mut self, media: Media) {
        if let Some(first) = media.segments.first() {
            self.first_number = first.number;
        }
        let joining = self.last_number.is_none() && !media.ended;
        let old = if joining {
            media.segments.len().saturating_sub(LIVE_EDGE_SEGMENTS)
        } else {
            0
        };
        let mut newest = self.last_number;
        for segment in media.segments.into_iter().skip(old) {
            if Some(segment.number) > newest {
                newest = Some(segment.number);
                self.waiting.push_back(segment);
            }
        }
        (self.segment_length, self.ended) = (media.segment_length, media.ended);
    }

    async fn fetch(&mut self, segment: &Segment) -> Result<Vec<u8>, SourceError> {
        if let Some(header) = &segment.header
            && self
                .header
                .as_ref()
                .is_none_or(|(known, _)| known != header)
        {
            self.header = Some((
                Arc::clone(header),
                self.download(header, segment.number).await?,
            ));
        }
        self.download(&segment.resource, segment.number).await
    }

    async fn download(&mut self, resource: &Resource, number: u64) -> Result<Vec<u8>, SourceError> {
        let address = self.address.follow(&resource.location)?;
        let range = resource.range.as_ref();
        let mut bytes = self
            .client
            .download(&address, range, "segment", limits::SEGMENT_BYTES)
            .await?;
        if let Some(key) = &resource.key {
            let secret = self.secret(&key.location).await?;
            let vector = key.initial_vector.unwrap_or(number.into()).to_be_bytes();
            let plain = cbc::Decryptor::<aes::Aes128>::new(&secret.into(), &vector.into())
                .decrypt_padded::<Pkcs7>(&mut bytes)
                .or(Err(SourceError::Undecryptable))?;
            let length = plain.len();
            bytes.truncate(length);
        }
        Ok(bytes)
    }

    async fn secret(&mut self, location: &str) -> Result<[u8; KEY_BYTES], SourceError> {
        if let Some((_, secret)) = self.key.as_ref().filter(|(known, _)| known == location) {
            return Ok(*secret);
        }
        let bytes = self
            .client
            .download(&self.address.follow(location)?, None, "key", MAX_KEY_BYTES)
            .await?;
        let secret = bytes.try_into().or(Err(SourceError::Undecryptable))?;
        self.key = Some((location.to_owned(), secret));
        Ok(secret)
    }
}
