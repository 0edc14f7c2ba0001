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
        if let Some(ascii) = cell.symbol().chars().next().and_then(ascii_for) {
            cell.set_char(ascii);
        }
    }
}

fn ascii_for(symbol: char) -> Option<char> {
    Some(match symbol {
        '█' | '▇' | '┃' => '#',
        '▓' => '%',
        '▅' | '━' => '=',
        '▄' | '▒' | '♥' | '╭' | '╮' | '╰' | '╯' => '+',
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
