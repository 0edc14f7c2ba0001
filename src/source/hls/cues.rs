//! The tags that mark advert breaks.
//!
//! Packagers have many spellings, and all come down to one number on a segment: how many seconds of
//! a break are left as it starts. A cue out sets that to the break's length, and a cue in to zero.
//! Most tags stand before the segment that they mean. A date range with SCTE-35 (RFC 8216, section
//! 4.3.2.7.1) may stand anywhere, and is placed by the segments' dates.

use super::playlist::Segment;
use super::syntax::{attribute, seconds};
use jiff::Timestamp;
use std::collections::HashMap;

/// A break of no stated length ends after this long, in case its cue in never comes.
const LONGEST_BREAK_SECONDS: f64 = 600.0;

/// Reads the cues of one playlist, tag by tag.
#[derive(Default)]
pub struct Cues<'a> {
    next: Option<Cue>,
    /// When the next segment starts, in seconds since 1970.
    clock: Option<f64>,
    /// When each segment so far starts.
    starts: Vec<Option<f64>>,
    /// All tags with one id describe one range.
    ranges: HashMap<&'a str, DateRange>,
}

#[derive(Clone, Copy)]
enum Cue {
    Left(f64),
    /// The break goes on through the next segment, and for this long if that is longer.
    Continues(f64),
}

#[derive(Default)]
struct DateRange {
    start: Option<f64>,
    end: Option<f64>,
    seconds: Option<f64>,
    planned_seconds: Option<f64>,
    /// The places of the segments before which its tags stand.
    out_at: Option<usize>,
    in_at: Option<usize>,
}

impl<'a> Cues<'a> {
    /// Takes any tag, and ignores those that are no cue.
    pub fn take(&mut self, name: &str, value: &'a str) {
        let number = |key| attribute(value, key).and_then(seconds);
        let stated = || {
            let bare = value
                .split(',')
                .next()
                .and_then(|first| seconds(first.trim_matches('"')));
            bare.or_else(|| number("DURATION"))
                .or_else(|| number("Duration"))
        };
        let out = || Cue::Left(stated().unwrap_or(LONGEST_BREAK_SECONDS));
        let continues = || {
            let (elapsed, length) = match value.split(',').next().and_then(|it| it.split_once('/'))
            {
                Some((elapsed, length)) if !elapsed.contains('=') => {
                    (seconds(elapsed), seconds(length))
                }
                _ => (
                    number("ElapsedTime").or_else(|| number("ELAPSED")),
                    stated(),
                ),
            };
            Cue::Continues(length.unwrap_or(LONGEST_BREAK_SECONDS) - elapsed.unwrap_or(0.0))
        };
        let says = |key, word| attribute(value, key) == Some(word);
        self.next = Some(match name {
            "EXT-X-CUE-OUT" => out(),
            "EXT-X-CUE-OUT-CONT" => continues(),
            "EXT-X-CUE-IN" => Cue::Left(0.0),
            "EXT-X-SCTE35" if says("CUE-OUT", "YES") => out(),
            "EXT-X-SCTE35" if says("CUE-OUT", "CONT") => continues(),
            "EXT-X-SCTE35" if says("CUE-IN", "YES") => Cue::Left(0.0),
            "EXT-X-CUE" if says("TYPE", "SpliceOut") => continues(),
            "EXT-X-CUE" if says("TYPE", "SpliceIn") => Cue::Left(0.0),
            "EXT-X-PROGRAM-DATE-TIME" => return self.set_clock(value),
            "EXT-X-DATERANGE" => return self.take_range(value),
            _ => return,
        });
    }

    fn set_clock(&mut self, text: &str) {
        self.clock = date(text);
    }

    fn take_range(&mut self, list: &'a str) {
        let id = attribute(list, "ID").unwrap_or_default();
        let (range, here) = (self.ranges.entry(id).or_default(), self.starts.len());
        let start = attribute(list, "START-DATE").and_then(date);
        range.start = range.start.or(start);
        range.end = attribute(list, "END-DATE").and_then(date).or(range.end);
        range.seconds = attribute(list, "DURATION")
            .and_then(seconds)
            .or(range.seconds);
        let planned = attribute(list, "PLANNED-DURATION").and_then(seconds);
        range.planned_seconds = planned.or(range.planned_seconds);
        if attribute(list, "SCTE35-OUT").is_some() {
            range.out_at.get_or_insert(here);
        }
        if attribute(list, "SCTE35-IN").is_some() {
            range.in_at.get_or_insert(here);
            // Some packagers date the cue in by a start of its own.
            if range.seconds.is_none() && (start > range.start || range.out_at.is_none()) {
                range.end = range.end.or(start);
            }
        }
    }

    /// Closes the tags of a segment of this length, and gives what they say is left of a break.
    pub fn at_segment(&mut self, seconds: f64) -> Option<f64> {
        self.starts.push(self.clock);
        self.clock = self.clock.map(|clock| clock + seconds);
        self.next.take().map(|cue| match cue {
            Cue::Left(left) => left,
            Cue::Continues(left) => left.max(seconds),
        })
    }

    /// Once all segments are known, gives each range's cues to those in which they fall.
    pub fn place_date_ranges(mut self, segments: &mut [Segment]) {
        for at in (1..segments.len()).rev() {
            let before = self.starts[at].map(|start| start - segments[at - 1].seconds);
            self.starts[at - 1] = self.starts[at - 1].or(before);
        }
        let middle =
            |(start, segment): (&Option<f64>, &Segment)| Some((*start)? + segment.seconds / 2.0);
        let middles: Option<Vec<f64>> = self.starts.iter().zip(&*segments).map(middle).collect();
        let place = |time: Option<f64>| {
            let (middles, time) = (middles.as_ref()?, time?);
            Some(middles.partition_point(|&middle| middle < time))
        };
        let mut cues = Vec::new();
        for range in self.ranges.values() {
            let end = range.end.or(range
                .start
                .zip(range.seconds)
                .map(|(start, length)| start + length));
            if let Some(written_at) = range.out_at {
                let stated = range.start.zip(end).map(|(start, end)| end - start);
                let length = stated.or(range.seconds).or(range.planned_seconds);
                let at = place(range.start).unwrap_or(written_at);
                let begun = self.starts.get(at).copied().flatten().zip(range.start);
                let elapsed = begun.map_or(0.0, |(segment, range)| segment - range);
                cues.push((
                    at,
                    (length.unwrap_or(LONGEST_BREAK_SECONDS) - elapsed).max(0.0),
                    range.start,
                ));
            }
            if let Some(written_at) = range.in_at {
                cues.push((place(end).unwrap_or(written_at), 0.0, end));
            }
        }
        // Where several fall on one segment, the latest holds, and a cue out beats a cue in.
        cues.sort_by(|a, b| {
            let time = |cue: &(usize, f64, Option<f64>)| cue.2.unwrap_or(0.0);
            time(a).total_cmp(&time(b)).then(a.1.total_cmp(&b.1))
        });
        for (at, left, _) in cues {
            if let Some(segment) = segments.get_mut(at) {
                segment.break_left = Some(left);
            }
        }
    }
}

fn date(text: &str) -> Option<f64> {
    Some(text.parse::<Timestamp>().ok()?.as_duration().as_secs_f64())
}

/// Carries a break from segment to segment, also when its cue has slid out of the playlist.
#[derive(Default)]
pub struct Break {
    seconds_left: f64,
}

impl Break {
    /// Says for each segment of a playlist whether it is an advert. Those from `first_new` on have
    /// not been seen before.
    pub fn mark(&mut self, segments: &[Segment], first_new: usize) -> Vec<bool> {
        let (mut left, mut adverts) = (None, Vec::with_capacity(segments.len()));
        for (at, segment) in segments.iter().enumerate() {
            left = segment.break_left.or(left);
            if at >= first_new {
                let known = left.get_or_insert(self.seconds_left);
                self.seconds_left = *known - segment.seconds;
            }
            adverts.push(left.is_some_and(|left| left > segment.seconds / 2.0));
            left = left.map(|left| left - segment.seconds);
        }
        adverts
    }
}

#[cfg(test)]
mod tests {
    use super::super::playlist::Media;
    use super::*;

    /// Each `.` is a segment of 10 s. Gives `A` for those that are adverts.
    fn marked(adverts: &mut Break, tags: &[&str], first_new: usize) -> String {
        let line = |tag: &&str| match *tag {
            dots if dots.starts_with('.') => "#EXTINF:10,\na\n".repeat(dots.len()),
            tag => format!("#EXT-X-{tag}\n"),
        };
        let media = Media::parse(&String::from_iter(tags.iter().map(line))).unwrap();
        let marks = adverts.mark(&media.segments, first_new);
        marks
            .into_iter()
            .map(|advert| if advert { 'A' } else { '.' })
            .collect()
    }

    #[test]
    fn every_spelling_marks_the_same_break() {
        const DATED: &str = "PROGRAM-DATE-TIME:2026-05-01T10:00:00.000+0200";
        const OUT: &str = "DATERANGE:ID=\"1\",START-DATE=\"2026-05-01T08:00:11Z\",SCTE35-OUT=0xFC";
        let planned = |seconds| format!("{OUT},PLANNED-DURATION={seconds}");
        for tags in [
            &[".", "CUE-OUT:20", "...."][..],
            &[".", "CUE-OUT:DURATION=19.9", "...."],
            &[".", "CUE-OUT", "..", "CUE-IN", ".."],
            &[".", "CUE-OUT:0", "..", "CUE-IN", ".."],
            &[".", "CUE-OUT:60", "..", "CUE-IN", ".."],
            &[".", "CUE-OUT:10", ".", "CUE-IN", "CUE-OUT:10", "..."],
            &[".", "CUE-OUT-CONT:10/30", "...."],
            &[
                ".",
                "CUE-OUT-CONT:ElapsedTime=10,Duration=30,SCTE35=/DA",
                "....",
            ],
            &[".", "CUE-OUT:10", ".", "CUE-OUT-CONT:10/10", "..."],
            &[
                ".",
                "SCTE35:CUE=\"/DA\",CUE-OUT=YES",
                "..",
                "SCTE35:CUE-IN=YES",
                "..",
            ],
            &[".", "CUE:TYPE=\"SpliceOut\",DURATION=20", "...."],
            &[DATED, &planned(20), "....."],
            &[DATED, ".....", &planned(20)],
            &[
                DATED,
                &planned(90),
                ".....",
                "DATERANGE:ID=\"1\",DURATION=20,SCTE35-IN=0xFC",
            ],
            &[
                DATED,
                OUT,
                ".....",
                "DATERANGE:ID=\"2\",START-DATE=\"2026-05-01T08:00:30Z\",SCTE35-IN=0xFC",
            ],
            &[
                OUT,
                "...",
                "PROGRAM-DATE-TIME:2026-05-01T08:00:30Z",
                "DATERANGE:ID=\"1\",SCTE35-IN=0xFC",
                "..",
            ],
            &[".", &planned(20), "...."],
        ] {
            assert_eq!(marked(&mut Break::default(), tags, 0), ".AA..", "{tags:?}");
        }
        let chapter = "DATERANGE:ID=\"1\",START-DATE=\"2026-05-01T08:00:00Z\",DURATION=20";
        assert_eq!(
            marked(&mut Break::default(), &[DATED, chapter, "..."], 0),
            "..."
        );
        let later = "PROGRAM-DATE-TIME:2026-05-01T08:00:20Z";
        assert_eq!(
            marked(&mut Break::default(), &[&planned(30), later, "..."], 0),
            "AA."
        );
    }

    #[test]
    fn a_break_outlives_its_cue_but_not_for_ever() {
        let mut adverts = Break::default();
        assert_eq!(marked(&mut adverts, &[".", "CUE-OUT:40", ".."], 0), ".AA");
        assert_eq!(marked(&mut adverts, &["...."], 1), ".AA.");
        let endless = marked(&mut adverts, &["CUE-OUT", &".".repeat(99)], 0);
        assert_eq!(endless.matches('A').count(), 60);
    }
}
