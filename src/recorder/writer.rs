//! One round of the recorder's work: make room, write what waits, and say what went wrong.
//!
//! It is told the time and asks a function for the free space, so a test runs a week in seconds.

use super::archive::{Archive, HOUR, HourFile};
use super::hour::OpenHour;
use super::take::{Take, shifted};
use super::tap::Tap;
use jiff::{SignedDuration, Timestamp};
use std::io;
use std::path::Path;

/// Between looks for files that have expired.
const SWEEP_SPACING: SignedDuration = SignedDuration::from_mins(10);
/// A failure is told for this long after it last happened, so that one that comes and goes is
/// one problem. A channel rests half as long before it tries a new file.
const FAILURE_MEMORY: SignedDuration = SignedDuration::from_secs(30);

/// What the user may still write on the disk that holds `path`, or that would hold it.
pub fn free_bytes(path: &Path) -> Option<u64> {
    let mut disks = path.ancestors().map(rustix::fs::statvfs);
    let disk = disks.find_map(Result::ok)?;
    Some(disk.f_bavail.saturating_mul(disk.f_frsize))
}

/// One channel that is being recorded.
struct Track {
    tap: Tap,
    hour: Option<OpenHour>,
    is_labelled: bool,
    rests_until: Timestamp,
}

pub(super) struct Writer {
    archive: Archive,
    leave_free_bytes: u64,
    free_bytes: Box<dyn Fn() -> Option<u64> + Send>,
    tracks: Vec<Track>,
    swept: Option<Timestamp>,
    /// When a file was last deleted before its time.
    gave_way: Option<Timestamp>,
    failure: Option<(Timestamp, String)>,
}

impl Writer {
    pub fn new(
        archive: Archive,
        leave_free_bytes: u64,
        free_bytes: impl Fn() -> Option<u64> + Send + 'static,
    ) -> Self {
        Self {
            archive,
            leave_free_bytes,
            free_bytes: Box::new(free_bytes),
            tracks: Vec::new(),
            swept: None,
            gave_way: None,
            failure: None,
        }
    }

    pub fn add(&mut self, tap: Tap) {
        self.tracks.push(Track {
            tap,
            hour: None,
            is_labelled: false,
            rests_until: Timestamp::MIN,
        });
    }

    /// Gives what keeps the recorder from its job, as a line for the user.
    pub fn round(&mut self, now: Timestamp) -> Option<String> {
        // Before the sweep, which must know of a longer time to keep.
        for track in self.tracks.iter_mut().filter(|track| !track.is_labelled) {
            track.is_labelled = (self.archive.open(track.tap.channel(), track.tap.keep())).is_ok();
        }
        if (self.swept).is_none_or(|swept| now.duration_since(swept).abs() >= SWEEP_SPACING) {
            self.swept = Some(now);
            self.delete_expired(now);
        }
        let has_room = self.tracks.is_empty() || self.make_room(now);
        for mut track in std::mem::take(&mut self.tracks) {
            let is_last_round = track.tap.is_abandoned();
            let written = self.write(&mut track, has_room, now);
            self.check(&mut track, written, now);
            if is_last_round {
                let closed = track.close();
                self.check(&mut track, closed, now);
            } else {
                self.tracks.push(track);
            }
        }
        // Only now, so that no channel's audio stays in memory while another's waits for the disk.
        let mut tracks = std::mem::take(&mut self.tracks);
        for track in &mut tracks {
            let synced = track.hour.as_mut().map_or(Ok(()), OpenHour::sync);
            self.check(track, synced, now);
        }
        self.tracks = tracks;
        self.trouble(now)
    }

    /// Writes what waits, and closes every file.
    pub fn finish(mut self, now: Timestamp) {
        self.round(now);
        for track in &mut self.tracks {
            if let Err(error) = track.close() {
                tracing::error!("cannot record {}: {error}", track.tap.channel());
            }
        }
    }

    fn write(&mut self, track: &mut Track, has_room: bool, now: Timestamp) -> io::Result<()> {
        let waiting = track.tap.drain();
        if !has_room {
            let message = format!(
                "nothing is being recorded, because less than {} MB are free in {}; make room, or lower `leave_free_megabytes` in the settings",
                self.leave_free_bytes / 1_000_000,
                self.archive.root().display()
            );
            self.failure = Some((now, message));
            return track.close();
        }
        if waiting.has_overflowed {
            let message = "the disk is too slow, so the recordings have gaps; record fewer channels, or to another disk";
            self.failure = Some((now, message.into()));
        }
        // A file that the user has deleted or moved would take the rest of the hour with it.
        let is_over = |hour: &OpenHour| {
            !hour.file.audio.exists() || now > shifted(hour.file.start, HOUR + SWEEP_SPACING)
        };
        if track.hour.as_ref().is_some_and(is_over) {
            track.close()?;
        }
        // A rest that seems longer than it can be means that the clock was set back.
        let rest = track.rests_until.duration_since(now);
        if rest.is_positive() && rest <= FAILURE_MEMORY {
            return Ok(());
        }
        for take in waiting.takes {
            track.write(take.compressed(), &self.archive)?;
        }
        track.hour.as_mut().map_or(Ok(()), OpenHour::flush)
    }

    /// After an error nobody knows where the file ends, so the channel goes on in a new one.
    fn check(&mut self, track: &mut Track, outcome: io::Result<()>, now: Timestamp) {
        if let Err(error) = outcome {
            track.hour = None;
            track.rests_until = shifted(now, FAILURE_MEMORY / 2);
            let (channel, root) = (track.tap.channel(), self.archive.root().display());
            let message =
                format!("cannot record {channel} in {root}, and will keep trying: {error}");
            self.failure = Some((now, message));
        }
    }

    fn delete_expired(&mut self, now: Timestamp) {
        for folder in self.archive.folders() {
            for hour in folder.hours() {
                if folder.has_expired(&hour, now) {
                    self.delete(&hour, now);
                }
            }
        }
    }

    /// Deletes the oldest files of all channels until enough is free. Gives whether it is.
    fn make_room(&mut self, now: Timestamp) -> bool {
        let Some(mut free) = (self.free_bytes)().filter(|&free| free < self.leave_free_bytes)
        else {
            return true;
        };
        let folders = self.archive.folders();
        let mut hours: Vec<_> = folders.iter().flat_map(|folder| folder.hours()).collect();
        hours.sort();
        for hour in hours {
            // The hour that is on is the one that someone will ask for.
            if free >= self.leave_free_bytes || shifted(hour.start, HOUR) > now {
                break;
            }
            // Counted, not measured again: some file systems free the room only later.
            let bytes = hour.bytes();
            if self.delete(&hour, now) {
                free += bytes;
                self.gave_way = Some(now);
            }
        }
        free >= self.leave_free_bytes
    }

    fn delete(&mut self, hour: &HourFile, now: Timestamp) -> bool {
        let deleted = hour.delete();
        if let Err(error) = &deleted {
            tracing::warn!("cannot delete {}: {error}", hour.audio.display());
            let message = format!(
                "cannot delete old recordings in {}: {error}",
                self.archive.root().display()
            );
            self.failure = Some((now, message));
        }
        deleted.is_ok()
    }

    fn trouble(&mut self, now: Timestamp) -> Option<String> {
        let age = |time: Timestamp| now.duration_since(time).abs();
        self.failure
            .take_if(|(time, _)| age(*time) > FAILURE_MEMORY);
        // On a disk that is too small a file goes about once an hour, and that is all one problem.
        if self.gave_way.is_some_and(|time| {
            age(time) > 2 * HOUR
                || (self.free_bytes)() > Some(self.leave_free_bytes.saturating_mul(2))
        }) {
            self.gave_way = None;
        }
        if let Some((_, message)) = &self.failure {
            return Some(message.clone());
        }
        self.gave_way.map(|_| {
            format!(
                "the disk of {} is nearly full, so the oldest recordings go before their time; make room, or keep less",
                self.archive.root().display()
            )
        })
    }
}

impl Track {
    fn write(&mut self, mut take: Take, archive: &Archive) -> io::Result<()> {
        while !take.packets.is_empty() {
            let hour = match &mut self.hour {
                Some(hour) if hour.takes(&take) => hour,
                _ => {
                    self.close()?;
                    let folder = archive.open(self.tap.channel(), self.tap.keep())?;
                    self.hour.insert(OpenHour::create(&folder, &take)?)
                }
            };
            take = hour.write(take)?;
        }
        Ok(())
    }

    fn close(&mut self) -> io::Result<()> {
        self.hour.take().map_or(Ok(()), OpenHour::close)
    }
}
