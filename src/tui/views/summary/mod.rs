//! Summary: a song's chosen parts with the evidence for them, or the hooks of several songs.

mod plots;

use super::{Effect, Hint, Pane, Subject};
use crate::protocol::{Command, Playback, RequestId, SummaryView};
use crate::tui::keys::Action;
use crate::tui::link::Link;
use crate::tui::widgets::{Canvas, Column, Cursor, glyphs, row, table, take_left, take_top};
use crate::tui::words;
use ratatui::layout::{Constraint, Rect};

#[derive(Default)]
enum Stage {
    #[default]
    NotAsked,
    Working(RequestId),
    Refused(String),
    Ready(SummaryView),
}

#[derive(Default)]
pub struct Summary {
    stage: Stage,
    cursor: Cursor,
    /// Set while the clip that plays is this summary, to whether it is just the hook.
    playing_hook_only: Option<bool>,
}

impl Summary {
    pub fn start(&mut self, request: RequestId) {
        *self = Self {
            stage: Stage::Working(request),
            ..Self::default()
        };
    }

    /// Returns false, and keeps nothing, if a newer request has replaced this one.
    pub fn finish(&mut self, request: RequestId, outcome: Result<SummaryView, String>) -> bool {
        let awaited = matches!(self.stage, Stage::Working(id) if id == request);
        if awaited {
            self.stage = outcome.map_or_else(Stage::Refused, Stage::Ready);
        }
        awaited
    }

    /// Keeps track of whether the clip that plays is this summary.
    pub fn notice(&mut self, command: &Command) {
        match command {
            Command::PlaySummary { hook_only } => self.playing_hook_only = Some(*hook_only),
            Command::PlayTarget(_) => self.playing_hook_only = None,
            _ => {}
        }
    }

    fn ready(&self) -> Option<&SummaryView> {
        match &self.stage {
            Stage::Ready(summary) => Some(summary),
            _ => None,
        }
    }

    /// The part being heard, and the place in the whole song.
    fn playhead(&self, summary: &SummaryView, playback: &Playback) -> Option<(usize, f64)> {
        let hook_only = self.playing_hook_only.filter(|_| playback.clip.is_some())?;
        let mut left = playback.clip_seconds;
        let mut played = summary
            .parts
            .iter()
            .enumerate()
            .filter(|(_, part)| part.hook || !hook_only);
        played.find_map(|(index, part)| {
            let at = part.start + left;
            left -= part.end - part.start;
            (at < part.end).then_some((index, at))
        })
    }
}

impl Pane for Summary {
    fn settle(&mut self, _: &mut Link) {
        self.cursor
            .set_total(self.ready().map_or(0, |summary| summary.parts.len()));
    }

    fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, link: &Link) {
        let theme = canvas.theme;
        let [back, summarize, catch_up] =
            [Action::Cancel, Action::Summarize, Action::CatchUp].map(|action| canvas.key(action));
        let summary = match &self.stage {
            Stage::Ready(summary) => summary,
            Stage::Working(_) => return draw_progress(canvas, area, link),
            Stage::Refused(refusal) => {
                return canvas.state(
                    area,
                    refusal,
                    theme.warning,
                    &format!("Press {back} to go back and choose another song."),
                );
            }
            Stage::NotAsked => {
                let advice = format!(
                    "Press {summarize} on a channel, a song or a line of the history to hear its best parts. {catch_up} gives the hook of each song that you missed on a channel."
                );
                return canvas.state(area, "No summary yet", theme.text, &advice);
            }
        };
        let playhead = self.playhead(summary, &link.snapshot.playback);
        let kept: f64 = summary.parts.iter().map(|part| part.end - part.start).sum();
        let tempo = summary
            .bpm
            .map(|bpm| format!(" · {bpm:.0} BPM"))
            .unwrap_or_default();
        let facts = format!(
            " {} of {}{tempo} ",
            words::clock(kept),
            words::clock(summary.seconds)
        );
        let heading = canvas.right(take_top(&mut area, 1), facts, theme.faint);
        canvas.text(heading, format!(" {}", summary.title), theme.text.bold());
        let frame = canvas.frame_height();
        if !summary.matrix.is_empty() {
            // A cell is twice as high as it is wide, and the matrix is square.
            let width = (area.height.saturating_sub(frame + 1) * 2 + 2 * frame).min(area.width / 2);
            let inside = canvas.panel(take_left(&mut area, width), "Self-similarity", "");
            plots::draw_matrix(canvas, inside, summary, playhead.map(|(_, at)| at));
        }
        if summary.matrix.is_empty() {
            let strip = canvas.panel(take_top(&mut area, frame + 1), "Where the parts lie", "");
            plots::draw_parts(canvas, strip, summary, playhead.map(|(_, at)| at));
        } else {
            let height = area.height / 2;
            let inside = canvas.panel(take_top(&mut area, height), "Tempo", "BPM");
            plots::draw_tempo(canvas, inside, summary, playhead.map(|(_, at)| at));
        }
        let layout = [
            Column::fixed("  Part", 7),
            Column::number("From", 6),
            Column::number("For", 5),
            Column::wide("", 1),
        ];
        table(
            canvas,
            area,
            layout,
            &mut self.cursor,
            |canvas, index, [number, from, length, what]| {
                let part = &summary.parts[index];
                let marker = if playhead.is_some_and(|(playing, _)| playing == index) {
                    glyphs::PLAYING
                } else {
                    " "
                };
                canvas.text(number, format!("{marker} {}", index + 1), theme.text);
                canvas.right(from, words::short_clock(part.start), theme.text);
                canvas.right(
                    length,
                    words::short_clock(part.end - part.start),
                    theme.faint,
                );
                match &part.title {
                    Some(title) => canvas.text(what, format!(" {title}"), theme.text),
                    None => canvas.text(
                        what,
                        if part.hook {
                            format!(" {} the hook", glyphs::HOOK)
                        } else {
                            String::new()
                        },
                        theme.warning,
                    ),
                };
            },
        );
    }

    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn act(&mut self, action: Action, _: &Link) -> Option<Effect> {
        let command = match action {
            Action::Play => Command::PlaySummary { hook_only: false },
            Action::PlayHook => Command::PlaySummary { hook_only: true },
            Action::Save => Command::SaveSummary,
            _ => return None,
        };
        Some(match self.ready() {
            Some(_) => Effect::Send(command),
            None => Effect::Say("There is no summary yet".into()),
        })
    }

    fn hints(&self, _: &Link) -> Vec<Hint> {
        use Action::*;
        let actions: &[Action] = if self.ready().is_some() {
            &[Play, PlayHook, Save, Cancel, Stop, Like]
        } else {
            &[Cancel, CatchUp]
        };
        actions.iter().map(|&action| action.into()).collect()
    }

    fn subject(&self, _: &Link) -> Option<Subject> {
        self.ready()?.song.map(Subject::song)
    }
}

fn draw_progress(canvas: &mut Canvas, area: Rect, link: &Link) {
    let job = link.snapshot.job.as_ref();
    let heading = job.map_or("Summarising…".into(), |job| {
        format!("Summarising {}…", job.title)
    });
    let advice = format!(
        "This goes on in the background; {} goes back.",
        canvas.key(Action::Cancel)
    );
    canvas.state(area, &heading, canvas.theme.text, &advice);
    let bar = row(area, area.height / 2 + 2).centered_horizontally(Constraint::Length(40));
    canvas.fill(bar, "▁", canvas.theme.border);
    canvas.bar(
        bar,
        job.map_or(0.0, |job| job.progress),
        canvas.theme.accent,
    );
}
