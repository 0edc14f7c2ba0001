//! Alerts: those in force, then the log.

use super::{Effect, Hint, Pane, Subject, or_state};
use crate::model::SongId;
use crate::protocol::{Alert, EventKind, Stretch, Target, request};
use crate::tui::keys::Action;
use crate::tui::link::Link;
use crate::tui::widgets::{Canvas, Column, Cursor, table};
use crate::tui::words;
use jiff::{SignedDuration, Timestamp};
use ratatui::layout::Rect;

/// A fault is played with this much of what came before it and after it.
const CONTEXT: SignedDuration = SignedDuration::from_secs(5);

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
    /// When its cause began, and for how long it lasted if that is known.
    since: Timestamp,
    seconds: Option<f64>,
    song: Option<SongId>,
    title: Option<&'a str>,
}

fn entries(link: &Link) -> Vec<Entry<'_>> {
    let in_force = link.snapshot.alerts.iter().map(|active| Entry {
        stage: Stage::InForce,
        alert: active.alert,
        time: active.since,
        channel: active.channel.as_deref(),
        message: &active.message,
        since: active.since,
        seconds: None,
        song: None,
        title: None,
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
                since: event.since.unwrap_or(event.time),
                seconds: event.seconds,
                song: event.song,
                title: event.title.as_deref(),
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
                    "Dead air, bad sound and stations that go offline are reported here. Like a song with {} to be told when it is on again.",
                    canvas.key(Action::Like)
                );
                canvas.state(area, "No alerts", theme.good, &advice);
            }
            return;
        };
        canvas.footnote(&mut area, selected.message, theme.faint);
        let layout = [
            Column::fixed("Time", 12),
            Column::fixed("Alert", 9),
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
        let entries = entries(link);
        let entry = entries.get(self.cursor.selected())?;
        let channel = entry.channel?.to_owned();
        let is_live = action == Action::Play && entry.stage == Stage::InForce;
        is_live.then_some(Effect::Send(request::Play(channel).into()))
    }

    fn subject(&self, link: &Link) -> Option<Subject> {
        let entries = entries(link);
        let entry = entries.get(self.cursor.selected())?;
        // Only the clearing of an alert knows its length.
        let key = |entry: &Entry| (entry.alert, entry.channel.map(str::to_owned), entry.since);
        let seconds = entries
            .iter()
            .find_map(|other| other.seconds.filter(|_| key(other) == key(entry)));
        let so_far = Timestamp::now().duration_since(entry.since).as_secs_f64();
        let context = if entry.alert == Alert::Watch {
            SignedDuration::ZERO
        } else {
            CONTEXT
        };
        let stretch = Stretch {
            channel: entry.channel?.to_owned(),
            start: entry.since.checked_sub(context).ok()?,
            seconds: seconds.unwrap_or(so_far) + 2.0 * context.as_secs_f64(),
            title: entry.title.map(str::to_owned),
            song: entry.song,
        };
        let target = match entry.alert {
            Alert::Watch => Target::Play(stretch),
            _ => Target::Period(stretch),
        };
        Some(Subject {
            target,
            song: entry.song,
        })
    }

    fn hints(&self, link: &Link) -> Vec<Hint> {
        if self.cursor.total() == 0 {
            return vec![Action::Cancel.into()];
        }
        let play = match entries(link).get(self.cursor.selected()) {
            Some(entry) if entry.stage == Stage::InForce => "play that channel",
            _ => "hear it",
        };
        vec![
            Hint(Action::Play, play),
            Action::Save.into(),
            Action::Summarize.into(),
            Action::Cancel.into(),
        ]
    }
}
