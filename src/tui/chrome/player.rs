//! The line that says what is being heard.

use crate::protocol::{Output, Playback, Snapshot};
use crate::tui::keys::Action;
use crate::tui::widgets::{Canvas, Hit, glyphs};
use crate::tui::words;
use ratatui::layout::Rect;
use ratatui::style::Style;

pub fn draw(canvas: &mut Canvas, line: Rect, snapshot: &Snapshot) {
    let (theme, playback) = (canvas.theme, &snapshot.playback);
    if let Some(colour) = theme.selection {
        canvas.buffer.set_style(line, Style::new().bg(colour));
    }
    let mut area = line;
    for (text, style, action) in switches(canvas, playback) {
        let rest = canvas.right(area, format!(" {text} "), style);
        canvas.clickable(
            Rect {
                x: rest.right(),
                width: area.width - rest.width,
                ..area
            },
            Hit::Action(action),
        );
        area = rest;
    }
    let state = if playback.paused {
        "paused"
    } else {
        glyphs::PLAYING
    };
    if let Some(clip) = &playback.clip {
        let area = canvas.right(
            area,
            format!(" {} ", words::clock(playback.clip_seconds)),
            theme.faint,
        );
        canvas.text(area, format!(" {state} {clip}"), theme.accent.bold());
    } else if let Some(playhead) = &playback.playhead {
        let area = canvas.text(
            area,
            format!(" {state} {}  ", playhead.name),
            theme.accent.bold(),
        );
        if let Some(song) = &snapshot.current {
            let area = canvas.right(
                area,
                format!(" {} ", words::clock(song.seconds)),
                theme.faint,
            );
            canvas.item(
                area,
                song.kind,
                song.cluster,
                song.rating,
                &words::title(song.kind, song.song, song.title.as_deref()),
            );
        }
    } else {
        canvas.text(area, " Nothing is playing", theme.faint);
    }
}

/// From right to left.
fn switches(canvas: &Canvas, playback: &Playback) -> Vec<(String, Style, Action)> {
    let theme = canvas.theme;
    let (volume, style) = match (&playback.output, playback.listeners) {
        _ if playback.muted => ("muted".into(), theme.warning),
        (Output::Unavailable(_), 0) => ("no sound".into(), theme.faint),
        _ => (format!("vol {}%", playback.volume), theme.faint),
    };
    let mut switches = vec![(volume, style, Action::Mute)];
    if playback.follow {
        switches.push(("follow".into(), theme.good, Action::Follow));
    }
    if playback.playhead.is_some() && playback.clip.is_none() {
        switches.push(match words::behind_live(playback) {
            Some(behind) => (behind, theme.warning, Action::Live),
            None => ("live".into(), theme.faint, Action::Live),
        });
    }
    switches
}
