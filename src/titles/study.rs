//! Learns a station's layout from the lines that it sent for different songs.
//!
//! What most lines share is the station's and not the song's. But a station may play one artist
//! all day, so a shared piece is dropped only if an artist and a title are left without it.

use super::layout::{Joint, Layout};
use super::name::{has_words, key};
use super::parts::{self, Part, Separator, StationName};
use std::collections::BTreeSet;

/// Fewer lines than this share words by chance.
const FEWEST_LINES: usize = 3;
/// Words that many names hold, and that therefore neither link nor lead them.
const COMMON_WORDS: [&str; 14] = [
    "the", "of", "in", "and", "a", "no", "op", "for", "feat", "ft", "dj", "los", "les", "die",
];
/// Signs that link an artist to a title on a station that has no usual separator.
const LINK_SIGNS: [&str; 12] = [
    " + ", " = ", " # ", "- ", " -", "--", "-", "–", "/", ";", ":", ", ",
];

pub(super) fn study(lines: &[String], station: &StationName) -> Layout {
    let study = Study { lines, station };
    let mut layout = study.with_joint(Layout::default());
    for part in study.shared_parts() {
        let mut trial = layout.clone();
        trial.fixed.push(part);
        let trial = study.with_joint(trial);
        if study.divides(&trial) {
            layout = trial;
        }
    }
    layout.fixed.sort_unstable();
    let mut layout = study.with_affixes(layout);
    if let Joint::Separator(joint) = layout.joint {
        let cores = study.cores(&layout);
        let columns = |core: &String| {
            parts::split(core)
                .iter()
                .filter(|part| part.separator() == Some(joint))
                .count()
        };
        layout.has_more_columns =
            cores.len() >= FEWEST_LINES && most(&cores, |core| columns(core) > 1);
    }
    layout
}

struct Study<'a> {
    lines: &'a [String],
    station: &'a StationName,
}

impl Study<'_> {
    fn cores(&self, layout: &Layout) -> Vec<String> {
        self.lines
            .iter()
            .map(|line| layout.core(line, self.station))
            .collect()
    }

    fn with_joint(&self, layout: Layout) -> Layout {
        Layout {
            joint: joint(&self.cores(&layout)),
            ..layout
        }
    }

    fn divides(&self, layout: &Layout) -> bool {
        most(&self.cores(layout), |core| {
            layout
                .divide(core)
                .is_some_and(|name| name.artist.is_some())
        })
    }

    /// The keys of the parts that most lines have, with the least likely to be an artist first:
    /// those with no dash beside them, then the trailing ones, then the outermost.
    fn shared_parts(&self) -> Vec<String> {
        let cores = self.cores(&Layout::default());
        let keys = |core: &String| {
            parts::split(core)
                .iter()
                .map(|part| key(part.text))
                .collect()
        };
        let keys: Vec<Vec<String>> = cores.iter().map(keys).collect();
        let is_shared = |own: &String| keys.len() > 1 && most(&keys, |line| line.contains(own));
        let mut shared = Vec::new();
        for (core, line) in cores.iter().zip(&keys) {
            let parts = parts::split(core);
            let is_dash =
                |at: usize| parts.get(at).and_then(Part::separator) == Some(Separator::Dash);
            for (at, own) in line.iter().enumerate() {
                if shared.iter().all(|(_, known)| known != own) && is_shared(own) {
                    let leads = line[..at].iter().all(is_shared);
                    let depth = if leads { at } else { line.len() - at };
                    shared.push(((is_dash(at) || is_dash(at + 1), leads, depth), own.clone()));
                }
            }
        }
        shared.sort_unstable();
        shared.into_iter().map(|(_, key)| key).collect()
    }

    /// Adds the words that lead and trail most lines, if what is left beside them still varies.
    fn with_affixes(&self, layout: Layout) -> Layout {
        let cores = self.cores(&layout);
        if cores.len() < FEWEST_LINES {
            return layout;
        }
        let (prefix, suffix) = (shared_prefix(&cores), shared_suffix(&cores));
        for (prefix, suffix) in [(prefix, suffix), (prefix, ""), ("", suffix)] {
            if prefix.is_empty() && suffix.is_empty() {
                continue;
            }
            let trial = self.with_joint(Layout {
                prefix: prefix.to_owned(),
                suffix: suffix.to_owned(),
                ..layout.clone()
            });
            let had_artists = matches!(layout.joint, Joint::Separator(_))
                || self.divides(&Layout {
                    joint: Joint::Unknown,
                    ..layout.clone()
                });
            if self.divides(&trial) || !had_artists {
                return trial;
            }
        }
        layout
    }
}

/// Four in five: a station's habit survives a few lines that were typed by hand.
fn most<T>(items: &[T], holds: impl Fn(&T) -> bool) -> bool {
    !items.is_empty() && 5 * items.iter().filter(|item| holds(item)).count() >= 4 * items.len()
}

fn varies<'a>(texts: impl Iterator<Item = &'a str>) -> bool {
    texts.map(key).collect::<BTreeSet<_>>().len() >= FEWEST_LINES
}

fn is_common(words: &str) -> bool {
    COMMON_WORDS.contains(&key(words).as_str())
}

/// The longest run of words, with its last space, that starts most first parts.
fn shared_prefix(cores: &[String]) -> &str {
    let firsts: Vec<&str> = cores
        .iter()
        .filter_map(|core| Some(parts::split(core).first()?.text))
        .collect();
    let runs = firsts
        .iter()
        .flat_map(|first| first.match_indices(' ').map(|(at, _)| &first[..=at]));
    runs.filter(|run| most(&firsts, |first| first.starts_with(run)))
        .filter(|run| !run.trim_end().rsplit(' ').next().is_some_and(is_common))
        .filter(|run| !firsts.contains(&run.trim_end()))
        .filter(|run| varies(firsts.iter().filter_map(|first| first.strip_prefix(run))))
        .max_by_key(|run| run.len())
        .unwrap_or_default()
}

/// The longest run of words, with its first space, that ends most last parts.
fn shared_suffix(cores: &[String]) -> &str {
    let lasts: Vec<&str> = cores
        .iter()
        .filter_map(|core| Some(parts::split(core).last()?.text))
        .collect();
    let runs = lasts
        .iter()
        .flat_map(|last| last.match_indices(' ').map(|(at, _)| &last[at..]));
    runs.filter(|run| most(&lasts, |last| last.ends_with(run)))
        // Half of "(Club Mix)" and "(Radio Mix)" is no suffix.
        .filter(|run| run.matches(['(', '[']).count() == run.matches([')', ']']).count())
        .filter(|run| varies(lasts.iter().filter_map(|last| last.strip_suffix(run))))
        .max_by_key(|run| run.len())
        .unwrap_or_default()
}

fn joint(cores: &[String]) -> Joint {
    if cores.len() < FEWEST_LINES {
        return Joint::Unknown;
    }
    let split: Vec<Vec<Part>> = cores.iter().map(|core| parts::split(core)).collect();
    // In "Composer: Work - Movement", what stands before the colon is no label, since it varies.
    let opens_with_colon =
        |parts: &Vec<Part>| parts.get(1).and_then(Part::separator) == Some(Separator::Colon);
    if most(&split, opens_with_colon)
        && varies(split.iter().filter_map(|parts| Some(parts.first()?.text)))
    {
        return Joint::Separator(Separator::Colon);
    }
    for separator in [
        Separator::Dash,
        Separator::Fence,
        Separator::Slash,
        Separator::Colon,
    ] {
        if most(&split, |parts| {
            parts.iter().any(|part| part.separator() == Some(separator))
        }) {
            return Joint::Separator(separator);
        }
    }
    if let Some(link) = shared_link(cores) {
        return Joint::Link(link.to_owned());
    }
    if most(cores, |core| Layout::default().divide(core).is_none()) {
        return Joint::None;
    }
    Joint::Unknown
}

/// The words or the sign that most lines have between two pieces of text.
fn shared_link(cores: &[String]) -> Option<&str> {
    let is_shared = |link: &&str| {
        most(cores, |core| {
            core.split_once(link)
                .is_some_and(|(left, right)| has_words(left) && has_words(right))
        })
    };
    let mut runs = Vec::new();
    // Most lines have it, so one of any few does.
    for core in cores.iter().take(cores.len() / 5 + 1) {
        let spaces: Vec<usize> = core.match_indices(' ').map(|(at, _)| at).collect();
        for words in 1..=3 {
            runs.extend(
                spaces
                    .windows(words + 1)
                    .map(|run| &core[run[0]..=run[words]]),
            );
        }
    }
    // Capitals are the artist's, as in "by Nora Vale" on a station that plays nobody else.
    let is_link = |run: &&str| {
        has_words(run)
            && !is_common(run)
            && (run.trim().split(' ').count() == 1 || !run.contains(char::is_uppercase))
    };
    let words = runs.into_iter().filter(is_link).filter(is_shared);
    let words = words.max_by_key(|run| (!run.contains(char::is_uppercase), run.len()));
    words.or_else(|| LINK_SIGNS.into_iter().find(is_shared))
}
