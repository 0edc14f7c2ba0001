//! Lines for what needs the user, for as long as it does.

use crate::protocol::{ActiveAlert, Alert, Output, Snapshot};
use crate::tui::keys::{Action, View};
use crate::tui::widgets::{Canvas, Hit, glyphs, take_bottom};
use crate::tui::words;
use ratatui::layout::Rect;
use ratatui::style::Style;

/// Takes the rows that it needs off the bottom of `area`.
pub fn draw(
    canvas: &mut Canvas,
    area: &mut Rect,
    view: View,
    snapshot: &Snapshot,
    listen_command: &str,
) {
    let theme = canvas.theme;
    let playback = &snapshot.playback;
    let playing = playback.playhead.is_some() || playback.clip.is_some();
    if playing && playback.output == Output::ListenOnly && playback.listeners == 0 {
        canvas.footnote(
            area,
            &format!("To hear it, run: {listen_command}"),
            theme.accent,
        );
    }
    if let Some(problem) = snapshot.problems.first() {
        canvas.footnote(area, &format!("! {problem}"), theme.error);
    }
    if view == View::Alerts {
        return;
    }
    let (watched, faults): (Vec<_>, Vec<_>) = snapshot
        .alerts
        .iter()
        .partition(|active| active.alert == Alert::Watch);
    let heard = playback.playhead.as_ref().map(|playhead| &playhead.name);
    if let Some(active) = watched
        .iter()
        .find(|active| active.channel.as_ref() != heard)
    {
        let offer = format!("go there: press {}", canvas.key(Action::GoToWatched));
        alert(
            canvas,
            take_bottom(area, 1),
            glyphs::HOOK,
            active,
            &offer,
            Action::GoToWatched,
            theme.good,
        );
    }
    if let Some(active) = faults.first() {
        let count = words::count(snapshot.totals.alerts.max(1), "alert");
        let offer = format!("{count}: press {}", canvas.key(Action::ShowAlerts));
        alert(
            canvas,
            take_bottom(area, 1),
            &format!("! {} ·", active.alert),
            active,
            &offer,
            Action::ShowAlerts,
            theme.error,
        );
    }
}

fn alert(
    canvas: &mut Canvas,
    line: Rect,
    mark: &str,
    active: &ActiveAlert,
    offer: &str,
    action: Action,
    style: Style,
) {
    canvas.clickable(line, Hit::Action(action));
    let rest = canvas.right(line, format!("  {offer} "), canvas.theme.accent);
    let channel = active
        .channel
        .as_ref()
        .map(|channel| format!("{channel}: "));
    canvas.text(
        rest,
        format!(" {mark} {}{}", channel.unwrap_or_default(), active.message),
        style,
    );
}
