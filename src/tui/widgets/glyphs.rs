//! The symbols that carry meaning, and the ASCII for everything that is drawn.

use crate::model::{Kind, Rating};
use ratatui::buffer::Buffer;

pub const PLAYING: &str = "▶";
pub const JUMP_TARGET: &str = "◀";
pub const SELECTED: &str = "▌";
pub const HOOK: &str = "★";
/// Votes that found nothing close.
pub const NOTHING_CLOSE: &str = "·";
/// A row's votes step down by rank, so neighbours of one colour stay apart.
pub const VOTE_STEPS: [&str; 4] = ["▇", "▅", "▃", "▂"];
pub const LEVEL_STEPS: [&str; 5] = ["▁", "▂", "▄", "▅", "▇"];
/// From unlike to alike, where colours cannot show it.
pub const SHADES: [&str; 6] = [" ", "·", "░", "▒", "▓", "█"];
/// On the timeline, music that has left the rewind buffer.
pub const MUSIC_GONE: &str = "▄";

/// Stands before a title.
pub fn icon(kind: Kind) -> &'static str {
    match kind {
        Kind::Music => "♪",
        Kind::Talk => "…",
        Kind::Spot => "$",
        Kind::Silence => "_",
        Kind::Gap => "×",
    }
}

/// Fills a stretch of the timeline.
pub fn fill(kind: Kind) -> &'static str {
    match kind {
        Kind::Music => "█",
        Kind::Talk => "░",
        Kind::Spot => "▒",
        Kind::Silence => "▁",
        Kind::Gap => "×",
    }
}

pub fn rating(rating: Rating) -> &'static str {
    match rating {
        Rating::Liked => "♥",
        Rating::Disliked => "⊘",
    }
}

/// Replaces the screen's own symbols. Names and titles keep their letters.
pub fn to_ascii(buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        let mut characters = cell.symbol().chars();
        if let Some(ascii) = characters.next().and_then(ascii_for) {
            // What follows has no width, and may be the mark that ends right-to-left text.
            let symbol = format!("{ascii}{}", characters.as_str());
            cell.set_symbol(&symbol);
        }
    }
}

fn ascii_for(symbol: char) -> Option<char> {
    Some(match symbol {
        '█' | '▇' | '┃' => '#',
        '▓' => '%',
        '▅' | '━' => '=',
        '▒' => '$',
        '▄' | '♥' | '╭' | '╮' | '╰' | '╯' => '+',
        '▃' | '─' | '⊘' => '-',
        '▂' | '░' => ':',
        '▁' => '_',
        '▲' => '^',
        '▐' | '│' => '|',
        '▌' => ']',
        '▶' => '>',
        '◀' => '<',
        '♪' => '~',
        '★' | '■' => '*',
        '●' => 'o',
        '◉' => '@',
        '×' => 'x',
        '·' | '…' => '.',
        '\u{2800}'..='\u{28ff}' => '\'',
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn symbols_that_stand_side_by_side_stay_apart_in_ascii() {
        let timeline = [&Kind::ALL.map(fill)[..], &[MUSIC_GONE, PLAYING]].concat();
        let votes = [&VOTE_STEPS[..], &[NOTHING_CLOSE]].concat();
        let icons = Kind::ALL.map(icon);
        for symbols in [&timeline[..], &votes, &icons, &LEVEL_STEPS, &SHADES] {
            let symbols = symbols.concat();
            let ascii: HashSet<_> = symbols.chars().map(|c| ascii_for(c).unwrap_or(c)).collect();
            assert_eq!(ascii.len(), symbols.chars().count(), "{symbols}");
        }
    }
}
