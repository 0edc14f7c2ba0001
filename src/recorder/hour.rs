//! The file that a channel is being recorded to.

use super::archive::{Folder, HOUR, HourFile};
use super::index::{MARK_SPACING, Mark};
use super::take::{Take, follows_on, shifted};
use crate::codec::Muxer;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use std::fs::File;
use std::io::{self, BufWriter, Write};

/// A stream opens with a burst of older audio, so its clock may step back by this much.
pub const MOST_STEP_BACK: SignedDuration = SignedDuration::from_secs(60);
/// One write for each round of a usual stream.
const BUFFER_BYTES: usize = 64 * 1024;

pub struct OpenHour {
    pub file: HourFile,
    muxer: Muxer<BufWriter<File>>,
    index: File,
    /// The next full hour on the local clock.
    closes: Timestamp,
    /// Where the audio so far ends, and when the next mark is due. `None` before the first mark.
    written: Option<(Timestamp, Timestamp)>,
    has_new_marks: bool,
}

impl OpenHour {
    pub fn create(folder: &Folder, first: &Take) -> io::Result<Self> {
        let (file, audio, index) = folder.create(first.start, first.format.codec.ending())?;
        let local = first.start.to_zoned_datetime(TimeZone::system());
        let past = i64::from(local.minute()) * 60 + i64::from(local.second());
        let past = SignedDuration::new(past, local.subsec_nanosecond());
        Ok(Self {
            file,
            muxer: Muxer::new(BufWriter::with_capacity(BUFFER_BYTES, audio), &first.format),
            index,
            closes: shifted(first.start, HOUR - past),
            written: None,
            has_new_marks: false,
        })
    }

    /// Whether the start of `take` belongs in this file.
    pub fn takes(&self, take: &Take) -> bool {
        let opens = shifted(self.file.start, -MOST_STEP_BACK);
        (opens..self.closes).contains(&take.start) && self.muxer.takes(&take.format)
    }

    /// Writes at least one packet of a take that it [`takes`](Self::takes), and gives the rest.
    pub fn write(&mut self, mut take: Take) -> io::Result<Take> {
        let (start, due) = match self.written {
            Some((end, due))
                if follows_on(end, take.start)
                    && end < due
                    && *self.muxer.format() == *take.format =>
            {
                (end, due)
            }
            _ => (take.start, self.mark(&take)?),
        };
        // The file counts time from its last mark, which may differ a little from the take's own.
        let drift = start.duration_since(take.start);
        let soonest = shifted(take.start, SignedDuration::from_millis(1));
        let rest = take.split_off(shifted(due, -drift).min(self.closes).max(soonest));
        for packet in &take.packets {
            self.muxer.push(&packet.bytes, packet.duration)?;
        }
        self.written = Some((shifted(take.end(), drift), due));
        Ok(rest)
    }

    /// Gives the time at which the next mark is due.
    fn mark(&mut self, take: &Take) -> io::Result<Timestamp> {
        self.muxer.switch(&take.format)?;
        let (setup, offset) = self.muxer.entrance(&take.packets[0].bytes)?;
        let mark = Mark {
            time: take.start,
            offset,
            setup,
        };
        self.index.write_all(mark.to_string().as_bytes())?;
        self.has_new_marks = true;
        Ok(shifted(take.start, MARK_SPACING))
    }

    /// From here on, what was written survives the end of this process.
    pub fn flush(&mut self) -> io::Result<()> {
        self.muxer.flush().map(drop)
    }

    /// From here on, it survives a power cut too.
    pub fn sync(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.has_new_marks) {
            self.index.sync_data()?;
        }
        self.muxer.flush()?.get_ref().sync_data()
    }

    pub fn close(self) -> io::Result<()> {
        self.muxer.finish()?.get_ref().sync_data()?;
        self.index.sync_data()
    }
}
