//! Alerts: those in force, then the log.

use super::{Effect, Hint, Pane, or_state};
use crate::protocol::{Alert, EventKind, request};
use crate::tui::keys::Action;
use crate::tui::link::Link;
use crate::tui::widgets::{Canvas, Column, Cursor, table};
use crate::tui::words;
use jiff::Timestamp;
use ratatui::layout::Rect;

#[derive(Default)]
pub struct Alerts {
    cursor: Cursor,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    InForce,
    Raised,
    Cleared,
}

struct Entry<'a> {
    stage: Stage,
    alert: Alert,
    time: Timestamp,
    channel: Option<&'a str>,
    message: &'a str,
}

fn entries(link: &Link) -> Vec<Entry<'_>> {
    let in_force = link.snapshot.alerts.iter().map(|active| Entry {
        stage: Stage::InForce,
        alert: active.alert,
        time: active.since,
        channel: active.channel.as_deref(),
        message: &active.message,
    });
    let mut entries: Vec<Entry> = in_force.collect();
    // The newest event of an alert in force is its raising, which is listed already.
    let mut listed: Vec<_> = entries
        .iter()
        .map(|entry| (entry.alert, entry.channel))
        .collect();
    for event in link
        .fetched::<request::Alerts>()
        .ready()
        .into_iter()
        .flatten()
    {
        let Some(alert) = event.alert else { continue };
        let channel = event.channel.as_deref();
        let stage = if event.event == EventKind::Clear {
            Stage::Cleared
        } else {
            Stage::Raised
        };
        match listed
            .iter()
            .position(|&known| stage == Stage::Raised && known == (alert, channel))
        {
            Some(place) => drop(listed.swap_remove(place)),
            None => entries.push(Entry {
                stage,
                alert,
                time: event.time,
                channel,
                message: &event.message,
            }),
        }
    }
    entries
}

impl Pane for Alerts {
    fn settle(&mut self, link: &mut Link) {
        link.want(request::Alerts);
        self.cursor.set_total(entries(link).len());
    }

    fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, link: &Link) {
        let theme = canvas.theme;
        let entries = entries(link);
        let Some(selected) = entries.get(self.cursor.selected()) else {
            if or_state(canvas, area, link.fetched::<request::Alerts>()).is_some() {
                let advice = format!(
                    "Dead air, loops and stations that go offline are reported here. Like a song with {} to be told when it is on again.",
                    canvas.key(Action::Like)
                );
                canvas.state(area, "No alerts", theme.good, &advice);
            }
            return;
        };
        canvas.footnote(&mut area, selected.message, theme.faint);
        let layout = [
            Column::fixed("Time", 12),
            Column::fixed("Alert", 8),
            Column::fixed("", 8),
            Column::fixed("Channel", (area.width / 5).min(26)),
            Column::wide("What", 1),
        ];
        table(
            canvas,
            area,
            layout,
            &mut self.cursor,
            |canvas, index, [time, alert, stage, channel, message]| {
                let entry = &entries[index];
                let (word, style) = match (entry.stage, entry.alert) {
                    (Stage::InForce, Alert::Watch) => ("on now", theme.good),
                    (Stage::InForce, _) => ("in force", theme.error),
                    (Stage::Raised, _) => ("raised", theme.text),
                    (Stage::Cleared, _) => ("cleared", theme.faint),
                };
                canvas.text(time, words::when(entry.time, canvas.now), theme.faint);
                canvas.text(alert, entry.alert.to_string(), style);
                canvas.text(stage, word, style);
                canvas.text(channel, entry.channel.unwrap_or("all"), theme.text);
                canvas.text(message, entry.message, theme.faint);
            },
        );
    }

    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn act(&mut self, action: Action, link: &Link) -> Option<Effect> {
        let channel = entries(link)
            .get(self.cursor.selected())?
            .channel?
            .to_owned();
        (action == Action::Play).then_some(Effect::Send(request::Play(channel).into()))
    }

    fn hints(&self, _: &Link) -> Vec<Hint> {
        if self.cursor.total() == 0 {
            return vec![Action::Cancel.into()];
        }
        vec![
            Hint(Action::Play, "play that channel"),
            Action::Cancel.into(),
        ]
    }
}
