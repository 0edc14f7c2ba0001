//! A scan as a label file, and a scan scored against one.
//!
//! A label's text starts with its kind, as in `music: Artist - Title`. One that does not is taken
//! for a song's title, so that a cue sheet or a playout log needs no editing.

use super::SegmentRow;
use crate::model::{Kind, Span};
use crate::source::labels::Label;
use serde::Serialize;

/// A cut is right within this, which is about the length of a crossfade.
pub const CUT_TOLERANCE_SECONDS: f64 = 3.0;

const KINDS: [(Kind, &[&str]); 4] = [
    (Kind::Music, &["music", "song"]),
    (Kind::Talk, &["talk", "speech"]),
    (
        Kind::Spot,
        &["spot", "advert", "ad", "commercial", "ident", "jingle"],
    ),
    (Kind::Silence, &["silence"]),
];

/// A start, an end and a text on each line, with tabs between them.
pub fn label_file(rows: &[SegmentRow]) -> String {
    let line = |row: &SegmentRow| {
        let name = match (&row.title, row.song) {
            (Some(title), _) => format!(": {}", crate::text::clean(title)),
            (None, Some(song)) => format!(": song {song}"),
            (None, None) => String::new(),
        };
        format!("{:.3}\t{:.3}\t{}{name}\n", row.start, row.end, row.kind)
    };
    rows.iter().map(line).collect()
}

/// How well a scan agrees with labels. A share of nothing is absent.
#[derive(Debug, PartialEq, Serialize)]
pub struct Score {
    pub true_cuts: usize,
    pub found_cuts: usize,
    pub right_cuts: usize,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub f_measure: Option<f64>,
    /// The kinds that have a label.
    pub kinds: Vec<KindScore>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct KindScore {
    pub kind: Kind,
    /// Labelled as this kind, and the share of that which the scan calls so too.
    pub seconds: f64,
    pub right: f64,
}

/// Judges only the time that has a label. Both lists are in order of their starts.
pub fn score(rows: &[SegmentRow], labels: &[Label]) -> Score {
    let length = rows.last().map_or(0.0, |row| row.end);
    let truth = spans(labels, length);
    let (true_cuts, labelled) = (cuts_of(&truth, length), labelled_time(&truth));
    let is_judged = |cut: &f64| {
        let after = labelled.partition_point(|span| span.end < *cut);
        labelled.get(after).is_some_and(|span| span.start <= *cut)
    };
    let found: Vec<f64> = rows
        .iter()
        .skip(1)
        .map(|row| row.start)
        .filter(is_judged)
        .collect();
    let right = count_pairs(&true_cuts, &found);
    let share = |part: usize, whole: usize| (whole > 0).then(|| part as f64 / whole as f64);
    let of_kind = |&(kind, _): &(Kind, _)| {
        let own = truth.iter().filter(|own| own.1 == kind).map(|own| own.0);
        let seconds: f64 = own.clone().map(Span::seconds).sum();
        let right = own
            .map(|span| seconds_called(rows, span, kind))
            .sum::<f64>()
            / seconds;
        (seconds > 0.0).then_some(KindScore {
            kind,
            seconds,
            right,
        })
    };
    Score {
        true_cuts: true_cuts.len(),
        found_cuts: found.len(),
        right_cuts: right,
        precision: share(right, found.len()),
        recall: share(right, true_cuts.len()),
        f_measure: share(2 * right, true_cuts.len() + found.len()),
        kinds: KINDS.iter().filter_map(of_kind).collect(),
    }
}

/// A label that is only a point lasts until the next.
fn spans(labels: &[Label], length: f64) -> Vec<(Span, Kind)> {
    let nexts = labels.iter().skip(1).map(|next| next.start).chain([length]);
    let span = |(label, next): (&Label, f64)| {
        let end = if label.end > label.start {
            label.end
        } else {
            next
        };
        (
            Span {
                start: label.start,
                end: end.min(length),
            },
            kind_of(&label.text),
        )
    };
    let spans = labels.iter().zip(nexts).map(span);
    spans.filter(|(span, _)| span.end > span.start).collect()
}

/// The word must stand alone, or before a colon or a number: `Talk Talk - Today` is a song.
fn kind_of(text: &str) -> Kind {
    let head = text.split(':').next().unwrap_or_default();
    let word = head
        .trim()
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == ' ');
    let named = |words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    let found = KINDS.iter().find(|(_, words)| named(words));
    found.map_or(Kind::Music, |&(kind, _)| kind)
}

/// One label's end and the next one's start are one cut, midway, if they are close.
fn cuts_of(truth: &[(Span, Kind)], length: f64) -> Vec<f64> {
    let mut cuts = Vec::from_iter(truth.first().map(|(span, _)| span.start));
    for [(own, _), (next, _)] in truth.array_windows() {
        if next.start - own.end <= CUT_TOLERANCE_SECONDS {
            cuts.push(next.start.midpoint(own.end.min(next.end)));
        } else {
            cuts.extend([own.end, next.start]);
        }
    }
    cuts.extend(truth.last().map(|(span, _)| span.end));
    cuts.retain(|&cut| cut > CUT_TOLERANCE_SECONDS && cut < length - CUT_TOLERANCE_SECONDS);
    cuts.sort_by(f64::total_cmp);
    cuts
}

/// The labels with the tolerance around them, in order and apart.
fn labelled_time(truth: &[(Span, Kind)]) -> Vec<Span> {
    let mut time: Vec<Span> = Vec::new();
    for (span, _) in truth {
        let (start, end) = (
            span.start - CUT_TOLERANCE_SECONDS,
            span.end + CUT_TOLERANCE_SECONDS,
        );
        match time.last_mut() {
            Some(last) if start <= last.end => last.end = last.end.max(end),
            _ => time.push(Span { start, end }),
        }
    }
    time
}

/// The most pairs of a true and a found cut within the tolerance, with no cut in two pairs.
fn count_pairs(true_cuts: &[f64], found: &[f64]) -> usize {
    let (mut found, mut pairs) = (found.iter().peekable(), 0);
    for &cut in true_cuts {
        while found
            .next_if(|&&at| at < cut - CUT_TOLERANCE_SECONDS)
            .is_some()
        {}
        pairs += usize::from(
            found
                .next_if(|&&at| at <= cut + CUT_TOLERANCE_SECONDS)
                .is_some(),
        );
    }
    pairs
}

fn seconds_called(rows: &[SegmentRow], span: Span, kind: Kind) -> f64 {
    let from = rows.partition_point(|row| row.end <= span.start);
    let touching = rows[from..].iter().take_while(|row| row.start < span.end);
    let overlap = |row: &SegmentRow| row.end.min(span.end) - row.start.max(span.start);
    touching
        .filter(|row| row.kind == kind)
        .map(overlap)
        .fold(0.0, |sum, seconds| sum + seconds)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::SongId;
    use crate::source::labels;
    use Kind::{Music, Silence, Spot, Talk};

    fn rows(starts: &[(f64, Kind)], length: f64) -> Vec<SegmentRow> {
        let ends = starts.iter().skip(1).map(|next| next.0).chain([length]);
        let row = |(&(start, kind), end): (&(f64, Kind), f64)| SegmentRow {
            start,
            end,
            kind,
            song: matches!(kind, Music | Spot).then_some(SongId(1)),
            title: (kind == Music).then(|| "Talk: a\ttab".into()),
            votes: Vec::new(),
        };
        starts.iter().zip(ends).map(row).collect()
    }

    fn scored(rows: &[SegmentRow], text: &str) -> Score {
        score(rows, &labels::parse(text, |_| None).unwrap())
    }

    fn cuts(score: &Score) -> [usize; 3] {
        [score.true_cuts, score.found_cuts, score.right_cuts]
    }

    #[test]
    fn a_scan_agrees_wholly_with_its_own_labels() {
        let rows = rows(
            &[(0.0, Music), (100.0, Talk), (120.0, Spot), (150.0, Silence)],
            200.0,
        );
        let score = scored(&rows, &label_file(&rows));
        assert_eq!((cuts(&score), score.f_measure), ([3, 3, 3], Some(1.0)));
        assert_eq!(
            Vec::from_iter(score.kinds.iter().map(|kind| kind.right)),
            [1.0; 4]
        );
    }

    #[test]
    fn a_cut_counts_once_and_only_when_it_is_near() {
        let rows = rows(
            &[(0.0, Music), (99.0, Talk), (101.0, Music), (210.0, Talk)],
            300.0,
        );
        let score = scored(
            &rows,
            "0\t100\tTalk Talk - Today\n100\t200\tsong 2\n200\t300\tSpeech",
        );
        assert_eq!((cuts(&score), score.f_measure), ([2, 3, 1], Some(0.4)));
        let kinds = Vec::from_iter(score.kinds.iter().map(|own| (own.kind, own.right)));
        assert_eq!(kinds, [(Music, 0.99), (Talk, 0.9)]);
    }

    #[test]
    fn points_last_until_the_next_and_time_with_no_label_is_not_judged() {
        let rows = rows(
            &[(0.0, Talk), (50.0, Music), (100.0, Music), (200.0, Music)],
            300.0,
        );
        assert_eq!(
            cuts(&scored(&rows, "101\t101\tOne\n199\t199\tTwo")),
            [2, 2, 2]
        );
        let beyond = scored(&rows, "900\t950\tmusic");
        assert_eq!((beyond.f_measure, beyond.kinds), (None, Vec::new()));
    }
}
