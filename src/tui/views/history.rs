//! History: what every channel carried, newest first.

use super::{
    Effect, Hint, Pane, Question, Subject, narrowed_title, nothing_matches, or_state, row_at,
};
use crate::model::{HistoryFilter, PlayRow};
use crate::protocol::{Stretch, Target, request};
use crate::tui::keys::Action;
use crate::tui::link::Link;
use crate::tui::widgets::{Anchor, Canvas, Column, Cursor, table, take_bottom, take_top};
use crate::tui::words;
use jiff::Timestamp;
use ratatui::layout::Rect;

#[derive(Default)]
pub struct History {
    cursor: Cursor,
    anchor: Anchor<(Timestamp, String)>,
    filter: String,
    channel: Option<String>,
}

impl History {
    pub fn show_channel(&mut self, channel: String) {
        *self = Self {
            channel: Some(channel),
            ..Self::default()
        };
    }

    fn selected<'a>(&self, link: &'a Link) -> Option<&'a PlayRow> {
        row_at(
            link.fetched::<request::History>().ready()?,
            self.cursor.selected(),
        )
    }
}

impl Pane for History {
    fn settle(&mut self, link: &mut Link) {
        if let Some(page) = link.fetched::<request::History>().ready() {
            self.anchor.hold_in_page(&mut self.cursor, page, |row| {
                (row.start, row.channel.clone())
            });
        }
        let (offset, limit) = self.cursor.wanted();
        link.want(request::History(HistoryFilter {
            channels: Vec::from_iter(self.channel.clone()),
            text: self.filter.clone(),
            newest_first: true,
            offset,
            limit: Some(limit),
            ..HistoryFilter::default()
        }));
    }

    fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, link: &Link) {
        let theme = canvas.theme;
        let Some(page) = or_state(canvas, area, link.fetched::<request::History>()) else {
            return;
        };
        if page.total == 0 && self.filter.is_empty() && self.channel.is_none() {
            let advice = format!(
                "Whatever a channel carries is written here as it starts. Press {} to add or resume one.",
                canvas.key(Action::ShowChannels)
            );
            return canvas.state(area, "Nothing has played yet", theme.text, &advice);
        }
        let part = self.channel.as_ref().map(|channel| format!("on {channel}"));
        let title = narrowed_title(words::count(page.total, "play"), part, &self.filter);
        canvas.text(
            take_top(&mut area, 1),
            format!(" {title}"),
            theme.text.bold(),
        );
        if page.total == 0 {
            return nothing_matches(canvas, area);
        }
        let announcement = take_bottom(&mut area, 1);
        if let Some(announced) = self.selected(link).and_then(|play| play.announced.as_ref()) {
            canvas.text(
                announcement,
                format!(" The station said: {announced}"),
                theme.faint,
            );
        }
        let layout = [
            Column::fixed("Start", 12),
            Column::fixed("Channel", (area.width / 6).min(26)),
            Column::wide("  What", 3),
            Column::number("For", 5),
            Column::number("", 4),
            Column::wide("Announced", 2).from(110),
        ];
        table(
            canvas,
            area,
            layout,
            &mut self.cursor,
            |canvas, index, [start, channel, what, length, cluster, announced]| {
                let Some(play) = row_at(page, index) else {
                    return;
                };
                canvas.text(start, words::when(play.start, canvas.now), theme.faint);
                canvas.text(channel, &play.channel, theme.text);
                canvas.item(
                    what,
                    play.kind,
                    play.cluster,
                    None,
                    &words::title(play.kind, play.song, play.title.as_deref()),
                );
                canvas.right(length, words::short_clock(play.seconds), theme.faint);
                canvas.right(
                    cluster,
                    words::cluster(play.cluster),
                    theme.cluster(play.cluster),
                );
                canvas.text(
                    announced,
                    play.announced.as_deref().unwrap_or_default(),
                    theme.faint,
                );
            },
        );
    }

    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn act(&mut self, action: Action, link: &Link) -> Option<Effect> {
        match action {
            Action::Search => return Some(Effect::Prompt(Question::Filter, self.filter.clone())),
            Action::Rename => {
                let play = self.selected(link)?;
                return Some(match play.song {
                    Some(song) => Effect::Prompt(
                        Question::SongTitle(song),
                        play.title.clone().unwrap_or_default(),
                    ),
                    None => Effect::Say("Only a song can be renamed; select one first".into()),
                });
            }
            Action::Narrow if self.channel.is_none() => {
                self.channel = Some(self.selected(link)?.channel.clone())
            }
            Action::Cancel if !self.filter.is_empty() => self.filter.clear(),
            Action::Narrow | Action::Cancel if self.channel.is_some() => self.channel = None,
            _ => return None,
        }
        self.cursor.select(0);
        Some(Effect::Done)
    }

    fn hints(&self, link: &Link) -> Vec<Hint> {
        use Action::*;
        if self.selected(link).is_none() {
            return vec![Search.into(), Cancel.into()];
        }
        let narrow = if self.channel.is_some() {
            "all channels"
        } else {
            "this channel"
        };
        vec![
            Play.into(),
            Search.into(),
            Summarize.into(),
            Save.into(),
            Hint(Narrow, narrow),
            Like.into(),
            Rename.into(),
        ]
    }

    fn subject(&self, link: &Link) -> Option<Subject> {
        let play = self.selected(link)?;
        Some(Subject {
            target: Target::Play(Stretch {
                channel: play.channel.clone(),
                start: play.start,
                seconds: play.seconds,
                title: play.title.clone(),
                song: play.song,
            }),
            song: play.song,
        })
    }

    fn filter(&mut self) -> Option<&mut String> {
        Some(&mut self.filter)
    }
}
