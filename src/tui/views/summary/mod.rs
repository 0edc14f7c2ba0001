//! Summary: a song's chosen parts with the evidence for them, or the hooks of several songs.

mod plots;

use super::{Effect, Hint, Pane, Subject};
use crate::protocol::{Playback, Request, RequestId, SummaryView, request};
use crate::tui::keys::Action;
use crate::tui::link::Link;
use crate::tui::widgets::{Canvas, Column, Cursor, glyphs, row, table, take_left, take_top};
use crate::tui::words;
use ratatui::layout::{Constraint, Rect};
use std::ops::Range;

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
    /// The parts in the clip that plays, while that clip is of this summary.
    playing: Option<Range<usize>>,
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
    pub fn notice(&mut self, command: &Request) {
        if let Some(request::PlaySummary(parts)) = command.get() {
            self.playing = Some(parts.clone());
        } else if command.is::<request::PlayTarget>() {
            self.playing = None;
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
        let parts = self.playing.clone().filter(|_| playback.clip.is_some())?;
        let mut left = playback.clip_seconds;
        let mut played = parts.filter_map(|index| Some((index, summary.parts.get(index)?)));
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
        draw_heading(canvas, take_top(&mut area, 1), summary);
        draw_plots(canvas, &mut area, summary, playhead.map(|(_, at)| at));
        draw_list(
            canvas,
            area,
            summary,
            &mut self.cursor,
            playhead.map(|(part, _)| part),
        );
    }

    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn act(&mut self, action: Action, _: &Link) -> Option<Effect> {
        if !matches!(action, Action::Play | Action::PlayHook | Action::Save) {
            return None;
        }
        let Some(summary) = self.ready() else {
            return Some(Effect::Say("There is no summary yet".into()));
        };
        let (parts, selected) = (&summary.parts, self.cursor.selected());
        Some(Effect::Send(match action {
            Action::Play => request::PlaySummary(selected..parts.len()).into(),
            // Among the hooks of several songs, it is the selected one.
            Action::PlayHook if parts.get(selected)?.hook => {
                request::PlaySummary(selected..selected + 1).into()
            }
            Action::PlayHook => request::PlaySummary(summary.hook()).into(),
            _ => request::SaveSummary.into(),
        }))
    }

    fn hints(&self, _: &Link) -> Vec<Hint> {
        use Action::*;
        if self.ready().is_none() {
            return vec![Cancel.into(), CatchUp.into()];
        }
        let play = if self.cursor.selected() == 0 {
            "play"
        } else {
            "play from here"
        };
        let rest = [PlayHook, Save, Cancel, Stop, Like].map(Hint::from);
        [Hint(Play, play)].into_iter().chain(rest).collect()
    }

    fn subject(&self, _: &Link) -> Option<Subject> {
        self.ready()?.song.map(Subject::song)
    }
}

fn draw_heading(canvas: &mut Canvas, line: Rect, summary: &SummaryView) {
    let kept: f64 = summary.parts.iter().map(|part| part.end - part.start).sum();
    let tempo = summary.bpm.map(|bpm| format!(" · {bpm:.0} BPM"));
    let [kept, whole] = [kept, summary.seconds].map(words::clock);
    let facts = format!(" {kept} of {whole}{} ", tempo.unwrap_or_default());
    let rest = canvas.right(line, facts, canvas.theme.faint);
    canvas.text(
        rest,
        format!(" {}", summary.title),
        canvas.theme.text.bold(),
    );
}

/// Leaves in `area` the room for the list. The hooks of several songs have no matrix and no tempo.
fn draw_plots(canvas: &mut Canvas, area: &mut Rect, summary: &SummaryView, playhead: Option<f64>) {
    let frame = canvas.frame_height();
    if summary.matrix.is_empty() {
        let strip = canvas.panel(take_top(area, frame + 1), "Where the parts lie", "");
        return plots::draw_parts(canvas, strip, summary, playhead);
    }
    // A cell is twice as high as it is wide, and the matrix is square.
    let width = (area.height.saturating_sub(frame + 1) * 2 + 2 * frame).min(area.width / 2);
    let inside = canvas.panel(take_left(area, width), "Self-similarity", "");
    plots::draw_matrix(canvas, inside, summary, playhead);
    let inside = canvas.panel(take_top(area, area.height / 2), "Tempo", "BPM");
    plots::draw_tempo(canvas, inside, summary, playhead);
}

fn draw_list(
    canvas: &mut Canvas,
    area: Rect,
    summary: &SummaryView,
    cursor: &mut Cursor,
    playing: Option<usize>,
) {
    let theme = canvas.theme;
    let is_digest = summary.parts.iter().any(|part| part.aired.is_some());
    let layout = [
        Column::fixed("  Part", 7),
        Column::number(if is_digest { "On air" } else { "From" }, 6),
        Column::number("For", 5),
        Column::wide("", 1),
    ];
    table(canvas, area, layout, cursor, |canvas, index, cells| {
        let (part, [number, from, length, what]) = (&summary.parts[index], cells);
        let marker = if playing == Some(index) {
            glyphs::PLAYING
        } else {
            " "
        };
        canvas.text(number, format!("{marker} {}", index + 1), theme.text);
        let start = match part.aired {
            Some(time) => {
                let time = time.to_zoned_datetime(canvas.now.time_zone().clone());
                time.strftime("%H:%M").to_string()
            }
            None => words::short_clock(part.start),
        };
        canvas.right(from, start, theme.text);
        canvas.right(
            length,
            words::short_clock(part.end - part.start),
            theme.faint,
        );
        if let Some(title) = &part.title {
            canvas.text(what, format!(" {title}"), theme.text);
        } else if part.hook {
            canvas.text(what, format!(" {} the hook", glyphs::HOOK), theme.warning);
        }
    });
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
