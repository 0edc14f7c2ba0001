//! Finds the audio of a period, in the recordings and in the rewind buffer.

use super::archive::{Archive, HOUR, HourFile};
use super::hour::MOST_STEP_BACK;
use super::index::{self, MARK_SPACING, Mark};
use super::take::{Period, Take, later, shifted};
use super::timetable::Timetable;
use crate::codec::{Demuxer, Format, Item};
use crate::model::Ticks;
use crate::rewind::{Buffer, Limits, Pool};
use crate::when;
use jiff::{SignedDuration, Timestamp};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

const READ_BYTES: usize = 64 * 1024;
/// A packet may start just before a mark is due and end after it.
const LONGEST_PACKET: SignedDuration = SignedDuration::from_secs(2);

/// Where one channel's past audio may be. Reading it waits for the disk.
#[derive(Clone)]
pub struct Sources {
    pub channel: String,
    pub archive: Archive,
    pub rewind: Option<(Buffer, Timetable)>,
}

/// Is given each take in turn, and says whether it wants more.
type Each<'a> = dyn FnMut(Take) -> io::Result<ControlFlow<()>> + 'a;

/// Says why there is no audio of a period.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NotKept(String);

impl Sources {
    /// The error for a period of which nothing was found.
    pub fn not_kept(&self, period: &Period) -> NotKept {
        let (channel, start) = (&self.channel, when::local(period.start));
        let hours = self.archive.hours_of(channel);
        let why = match (hours.first(), self.rewound_since()) {
            (Some(first), _) if period.start < first.start => {
                format!("its recordings begin at {}", when::local(first.start))
            }
            (Some(_), _) => "it was offline or not being recorded then".to_owned(),
            (None, Some(since)) if period.start >= since => "it was offline then".to_owned(),
            (None, Some(since)) => format!(
                "it is not recorded, and its rewind buffer begins at {}; `tunewatch record` keeps more",
                when::local(since)
            ),
            (None, None) => "it has no recordings; `tunewatch record` starts them".to_owned(),
        };
        NotKept(format!("no audio of {channel} at {start} is kept: {why}"))
    }

    /// What is kept of `period`, end to end in a buffer of its own, and whether that is all of it.
    pub fn load(&self, period: &Period, most_bytes: usize) -> io::Result<(Buffer, bool)> {
        let unlimited = Limits {
            bytes: usize::MAX,
            seconds: f64::INFINITY,
        };
        let buffer = Pool::new(unlimited).station();
        let (mut bytes, mut format) = (0, None::<Arc<Format>>);
        self.read(period, &mut |take| {
            // One decoder plays on from one hour into the next.
            let same = format.take().filter(|format| *format == take.format);
            let format = format.insert(same.unwrap_or(take.format));
            buffer.push(buffer.range().end, format, &take.packets);
            bytes += take.packets.iter().map(|p| p.bytes.len()).sum::<usize>();
            Ok(match bytes < most_bytes {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            })
        })?;
        buffer.mark_gap();
        Ok((buffer, bytes < most_bytes))
    }

    /// Reads `period` in the order in which it was heard.
    pub(super) fn read(&self, period: &Period, each: &mut Each) -> io::Result<()> {
        let mut rest = period.clone();
        if self
            .rewound_since()
            .is_none_or(|since| since > period.start)
        {
            let may_overlap = |hour: &HourFile| {
                shifted(hour.start, -MOST_STEP_BACK) < period.end
                    && shifted(hour.start, HOUR + LONGEST_PACKET) > period.start
            };
            // If the recordings stop short of the buffer, or start after it, it fills in.
            let mut early = self.rewound(period);
            let mut each = |take: Take| {
                for before in early.drain(..) {
                    if let Some(before) = before.within(&(period.start..take.start))
                        && each(before)?.is_break()
                    {
                        return Ok(ControlFlow::Break(()));
                    }
                }
                rest.start = rest.start.max(take.end());
                each(take)
            };
            let hours = self.archive.hours_of(&self.channel);
            for hour in hours.into_iter().filter(may_overlap) {
                match read_hour(&hour, period, &mut each) {
                    Ok(ControlFlow::Break(())) => return Ok(()),
                    // It has just expired, or the user has taken it away.
                    Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                    _ => {}
                }
            }
        }
        for take in self.rewound(&rest) {
            if let Some(take) = take.within(&rest)
                && each(take)?.is_break()
            {
                break;
            }
        }
        Ok(())
    }

    fn rewound(&self, period: &Period) -> Vec<Take> {
        let rewind = self.rewind.as_ref();
        rewind.map_or_else(Vec::new, |(buffer, times)| times.takes(buffer, period))
    }

    fn rewound_since(&self) -> Option<Timestamp> {
        let (buffer, times) = self.rewind.as_ref()?;
        let held = buffer.range();
        times.time_of(held.start).filter(|_| !held.is_empty())
    }
}

fn read_hour(hour: &HourFile, period: &Period, each: &mut Each) -> io::Result<ControlFlow<()>> {
    let marks = index::parse(&fs::read(&hour.index)?);
    let is_wanted = |mark: &Mark| {
        mark.time < period.end && shifted(mark.time, MARK_SPACING + LONGEST_PACKET) > period.start
    };
    let (Some(first), Some(last)) = (
        marks.iter().position(is_wanted),
        marks.iter().rposition(is_wanted),
    ) else {
        return Ok(ControlFlow::Continue(()));
    };
    let mut reader = HourReader {
        file: File::open(&hour.audio)?,
        demuxer: Demuxer::default(),
        items: Vec::new(),
        format: None,
    };
    let mut is_joined = false;
    for (number, mark) in marks.iter().enumerate().take(last + 1).skip(first) {
        let end = marks.get(number + 1).map_or(u64::MAX, |next| next.offset);
        if !is_joined {
            reader.demux(mark.setup.clone())?;
        }
        reader.demux(mark.offset..end)?;
        // A frame of FLAC ends only where the next begins, and would be given the next mark's time.
        is_joined = number < last && hour.audio.extension().is_none_or(|end| end != "flac");
        if !is_joined {
            // What does not demux is a gap.
            let _ = reader.demuxer.finish(&mut reader.items);
        }
        for take in reader.takes(mark.time) {
            if let Some(take) = take.within(period)
                && each(take)?.is_break()
            {
                return Ok(ControlFlow::Break(()));
            }
        }
    }
    Ok(ControlFlow::Continue(()))
}

struct HourReader {
    file: File,
    demuxer: Demuxer,
    items: Vec<Item>,
    format: Option<Arc<Format>>,
}

impl HourReader {
    fn demux(&mut self, bytes: Range<u64>) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(bytes.start))?;
        let mut part = (&self.file).take(bytes.end.saturating_sub(bytes.start));
        let mut chunk = vec![0; READ_BYTES];
        loop {
            match part.read(&mut chunk)? {
                0 => return Ok(()),
                count => drop(self.demuxer.push(&chunk[..count], &mut self.items)),
            }
        }
    }

    /// What was demuxed since the last call, which aired from `start` on.
    fn takes(&mut self, start: Timestamp) -> Vec<Take> {
        let (mut takes, mut length) = (Vec::new(), Ticks::ZERO);
        for item in self.items.drain(..) {
            match (item, &self.format) {
                (Item::Format(format), _) => self.format = Some(format),
                (Item::Packets(packets), Some(format)) => {
                    let take = Take {
                        start: later(start, length),
                        format: format.clone(),
                        packets,
                    };
                    length += take.length();
                    takes.push(take);
                }
                _ => {}
            }
        }
        takes
    }
}
