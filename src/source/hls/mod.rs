//! HTTP Live Streaming (RFC 8216): follows a media playlist and plays its segments in turn.
//!
//! The playlist is reloaded only when all that it listed has been fetched, and never sooner than
//! the RFC allows. A download that fails is tried again while the audio held ahead lasts. A segment
//! that stays away is a gap, and several in a row end the connection.

mod cues;
mod fetch;
mod playlist;
mod syntax;
mod titles;
mod variables;
mod variants;

pub use cues::Break;
pub use playlist::Playlist;
pub use variables::{Variables, substitute};

use super::connection::Sink;
use super::http::Client;
use super::{Address, SourceError, StationEvent, limits};
use crate::codec::{Demuxer, is_mp4};
use fetch::Fetcher;
use playlist::{Media, Segment};
use std::collections::VecDeque;
use std::time::Duration;
use titles::Titles;
use tokio::time::{Instant, sleep_until};

/// How many target durations before its end a live playlist is joined (section 6.3.3).
const LIVE_EDGE: usize = 3;
/// One missing segment is a gap. This many in a row mean that the station is down.
const MAX_FAILURES: usize = 3;
/// As long as the audio that is held ahead.
const LONGEST_SEGMENT_BUDGET: Duration = Duration::from_secs(6);

/// What to do with a playlist that has ended. A station that signs off leaves its last minutes in
/// one, and they must not pass for live audio.
#[derive(Clone, Copy)]
pub(super) enum Finished {
    /// For a probe, which tells what is there.
    Play,
    /// Unless it shows signs of having been live.
    PlayRecordings,
    /// The station has been heard live.
    Refuse,
}

impl Finished {
    pub fn admit(self, media: &Media) -> Result<(), SourceError> {
        let signed_off = match self {
            Self::Play => false,
            Self::PlayRecordings => media.ended && media.was_live,
            Self::Refuse => media.ended,
        };
        if signed_off {
            return Err(SourceError::OffAir("its live playlist has ended"));
        }
        Ok(())
    }
}

pub(super) struct Hls {
    fetcher: Fetcher,
    segment_length: Duration,
    ended: bool,
    joined_live: bool,
    next_reload: Instant,
    /// Each with whether it lies in an advert break.
    waiting: VecDeque<(Segment, bool)>,
    /// The number with which the playlist last started.
    first_number: u64,
    /// The numbers of the last segments that were listed and played.
    last_listed: Option<u64>,
    last_played: Option<u64>,
    /// Why the last segments failed.
    failures: Vec<SourceError>,
    adverts: Break,
    titles: Titles,
}

impl Hls {
    pub fn new(
        client: Client,
        address: Address,
        master_variables: Variables,
        media: Media,
    ) -> Self {
        let mut hls = Self {
            fetcher: Fetcher::new(client, address, master_variables),
            segment_length: media.segment_length,
            ended: media.ended,
            joined_live: !media.ended,
            next_reload: Instant::now(),
            waiting: VecDeque::new(),
            first_number: 0,
            last_listed: None,
            last_played: None,
            failures: Vec::new(),
            adverts: Break::default(),
            titles: Titles::default(),
        };
        hls.take(media, Instant::now());
        hls
    }

    pub fn joined_live(&self) -> bool {
        self.joined_live
    }

    /// How long the next audio may take. A segment appears only when all of it has aired.
    pub fn patience(&self) -> Duration {
        limits::STALL + 2 * self.segment_length
    }

    /// Whether we have drifted back from the live edge, and should catch up.
    pub fn is_behind(&self) -> bool {
        !self.ended
            && self.edge(self.waiting.iter().map(|(segment, _)| segment)) < self.waiting.len()
    }

    /// How many of these segments, counted from the end, make up the live edge.
    fn edge<'a>(&self, segments: impl DoubleEndedIterator<Item = &'a Segment>) -> usize {
        // The target is rounded, so segments that fill it may be half a second shorter.
        let mut missing = LIVE_EDGE as f64 * (self.segment_length.as_secs_f64() - 0.5);
        let needed = segments.rev().take_while(|segment| {
            let is_needed = missing > 0.0;
            missing -= segment.seconds;
            is_needed
        });
        needed.count().max(LIVE_EDGE)
    }

    /// Feeds the sink the next segment and says how large it was, or `None` after the last.
    pub async fn read(&mut self, sink: &mut Sink) -> Result<Option<usize>, SourceError> {
        let Some((segment, is_cued)) = self.next_segment().await? else {
            return self.failures.pop().map_or(Ok(None), Err);
        };
        if segment.missing {
            return Ok(Some(0));
        }
        // Before the first audio, the time is better spent on the next segment or variant.
        let budget = match self.last_played {
            Some(_) => LONGEST_SEGMENT_BUDGET.min(2 * self.segment_length),
            None => Duration::ZERO,
        };
        let (header, bytes) = match self.fetcher.segment(&segment, budget).await {
            Ok(fetched) => fetched,
            Err(error)
                if error.may_pass()
                    && error.rest().is_zero()
                    && self.failures.len() + 1 < MAX_FAILURES =>
            {
                self.failures.push(error);
                return Ok(Some(0));
            }
            Err(error) => return Err(error),
        };
        self.failures.clear();
        let previous = self.last_played.replace(segment.number);
        let lost = previous.is_some_and(|previous| segment.number - previous > 1);
        if lost || segment.discontinuity {
            sink.demux(Demuxer::finish)?;
        }
        if lost {
            sink.add(StationEvent::Gap);
        }
        let earlier = sink.waiting();
        let outcome = sink.demux(|demuxer, items| {
            if is_mp4(header) || is_mp4(&bytes) {
                demuxer.push_mp4(header, &bytes, items)
            } else {
                demuxer.push(header, items)?;
                demuxer.push(&bytes, items)
            }
        });
        let held = sink.take_from(earlier);
        for event in self
            .titles
            .of_segment(segment.label.as_deref(), is_cued, held)
        {
            sink.add(event);
        }
        outcome.map(|()| Some(bytes.len()))
    }

    async fn next_segment(&mut self) -> Result<Option<(Segment, bool)>, SourceError> {
        while self.waiting.is_empty() && !self.ended {
            sleep_until(self.next_reload).await;
            let (media, asked) = self.fetcher.reload().await?;
            // A stale cache is a segment or two behind. Further back, the encoder has restarted.
            if (media.segments.last()).is_some_and(|last| last.number < self.first_number) {
                break;
            }
            self.take(media, asked);
        }
        Ok(self.waiting.pop_front())
    }

    /// Queues what is new in a playlist that was asked for at this time.
    fn take(&mut self, media: Media, asked: Instant) {
        let Media { segments, .. } = media;
        // An error page in its place says nothing of the playlist.
        if let Some(first) = segments.first() {
            (self.first_number, self.segment_length) = (first.number, media.segment_length);
        }
        self.ended = media.ended;
        let is_new = |segment: &Segment| Some(segment.number) > self.last_listed;
        let first_new = segments.iter().position(is_new).unwrap_or(segments.len());
        // Section 6.3.4: a whole target duration after a change, and half of one otherwise.
        let has_changed = first_new < segments.len();
        self.next_reload = asked + self.segment_length / if has_changed { 1 } else { 2 };
        let adverts = self.adverts.mark(&segments, first_new);
        let first_wanted = match self.last_listed {
            None if self.joined_live => segments.len().saturating_sub(self.edge(segments.iter())),
            _ => first_new,
        };
        for (segment, is_cued) in segments.into_iter().zip(adverts).skip(first_wanted) {
            if Some(segment.number) > self.last_listed {
                self.last_listed = Some(segment.number);
                self.waiting.push_back((segment, is_cued));
            }
        }
    }
}
