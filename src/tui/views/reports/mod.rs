//! Reports: the charts, the channels' sums, a channel's day, and the overlap of playlists.

mod day;
mod tables;

use super::{Effect, Hint, Pane, Subject, or_state};
use crate::model::HistoryFilter;
use crate::protocol::request;
use crate::reports::{Ranked, Scope};
use crate::tui::keys::Action;
use crate::tui::link::{Fetched, Link};
use crate::tui::widgets::{Canvas, Cursor, take_top};
use jiff::civil::Date;
use jiff::{Timestamp, ToSpan, ZonedDateTime};
use ratatui::layout::Rect;

const CHART_ROWS: usize = 200;
/// A day of nothing but short spots still fits.
const MOST_LINES_OF_A_DAY: usize = 10_000;
const PERIOD_DAYS: [i32; 3] = [1, 7, 30];

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Chart(Ranked),
    Channels,
    Day,
    Overlap,
}

const PAGES: [(Page, &str); 6] = [
    (Page::Chart(Ranked::Songs), "Songs"),
    (Page::Chart(Ranked::Artists), "Artists"),
    (Page::Chart(Ranked::Spots), "Spots"),
    (Page::Channels, "Channels"),
    (Page::Day, "Day"),
    (Page::Overlap, "Overlap"),
];

#[derive(Default)]
pub struct Reports {
    cursor: Cursor,
    /// Places in `PAGES` and `PERIOD_DAYS`.
    page: usize,
    period: usize,
    /// How many days before today the period ends.
    days_back: i32,
    channel: Option<String>,
    /// The time and zone of the last frame, whose days the periods are.
    now: Option<ZonedDateTime>,
}

impl Reports {
    fn page(&self) -> Page {
        PAGES[self.page].0
    }

    fn days(&self) -> i32 {
        if self.page() == Page::Day {
            1
        } else {
            PERIOD_DAYS[self.period]
        }
    }

    /// The first and the last day.
    fn dates(&self, now: &ZonedDateTime) -> [Date; 2] {
        [self.days_back + self.days() - 1, self.days_back]
            .map(|back| now.date().saturating_sub(back.days()))
    }

    fn ends(&self, now: &ZonedDateTime) -> [Timestamp; 2] {
        let [first, last] = self.dates(now);
        [first, last.saturating_add(1.day())].map(|date| {
            let start = date.to_zoned_datetime(now.time_zone().clone());
            start.map_or(now.timestamp(), |start| start.timestamp())
        })
    }

    /// The channel that the user picked, or else the first that has a history.
    fn one_channel<'a>(&'a self, link: &'a Link) -> Option<&'a String> {
        let first = || Some(&link.fetched::<request::Uptime>().ready()?.first()?.channel);
        self.channel.as_ref().or_else(first)
    }

    fn selected_channel(&self, link: &Link) -> Option<String> {
        let place = self.cursor.selected();
        match self.page() {
            Page::Channels => Some(
                link.fetched::<request::Uptime>()
                    .ready()?
                    .get(place)?
                    .channel
                    .clone(),
            ),
            Page::Overlap => Some(
                link.fetched::<request::Overlap>()
                    .ready()?
                    .get(place)?
                    .other
                    .clone(),
            ),
            _ => None,
        }
    }

    fn turn_to(&mut self, page: Page) {
        self.page = PAGES.iter().position(|own| own.0 == page).unwrap_or(0);
    }

    fn draw_heading(&self, canvas: &mut Canvas, area: &mut Rect, link: &Link) {
        let theme = canvas.theme;
        let mut tabs = take_top(area, 1);
        for (page, name) in PAGES {
            tabs = match page == self.page() {
                true => canvas.text(tabs, format!("[{name}]"), theme.accent.bold()),
                false => canvas.text(tabs, format!(" {name} "), theme.faint),
            };
        }
        let channel = match self.page() {
            Page::Chart(_) => self.channel.as_ref(),
            Page::Channels => None,
            Page::Day | Page::Overlap => self.one_channel(link),
        };
        let [first, last] = self
            .dates(canvas.now)
            .map(|date| date.strftime("%a %-d %b").to_string());
        let days = if first == last {
            first
        } else {
            format!("{first} to {last}")
        };
        let channel = channel.map_or("All channels", String::as_str);
        canvas.text(
            take_top(area, 1),
            format!(" {channel}, {days}"),
            theme.text.bold(),
        );
    }
}

impl Pane for Reports {
    fn settle(&mut self, link: &mut Link) {
        let Some(now) = &self.now else { return };
        let [since, until] = self.ends(now).map(Some);
        let scope = Scope {
            channels: Vec::new(),
            since,
            until,
        };
        let is_chart = matches!(self.page(), Page::Chart(_));
        if self.page() == Page::Channels || (!is_chart && self.channel.is_none()) {
            link.want(request::Uptime(scope.clone()));
        }
        match (self.page(), self.one_channel(link).cloned()) {
            (Page::Chart(ranked), _) => {
                let scope = Scope {
                    channels: Vec::from_iter(self.channel.clone()),
                    ..scope
                };
                link.want(request::Chart {
                    scope,
                    ranked,
                    limit: CHART_ROWS,
                });
            }
            (Page::Day, Some(channel)) => link.want(request::Plays(HistoryFilter {
                channels: vec![channel],
                since,
                until,
                limit: Some(MOST_LINES_OF_A_DAY),
                ..HistoryFilter::default()
            })),
            (Page::Overlap, Some(channel)) => link.want(request::Overlap { scope, channel }),
            _ => {}
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, link: &Link) {
        self.now = Some(canvas.now.clone());
        self.draw_heading(canvas, &mut area, link);
        let (ends, page) = (self.ends(canvas.now), self.page());
        let needs_a_channel =
            matches!(page, Page::Day | Page::Overlap) && self.one_channel(link).is_none();
        let cursor = &mut self.cursor;
        if page == Page::Channels || needs_a_channel {
            if let Some(rows) = rows(canvas, area, link.fetched::<request::Uptime>()) {
                tables::channels(canvas, area, rows, cursor);
            }
        } else if let Page::Chart(ranked) = page {
            if let Some(rows) = rows(canvas, area, link.fetched::<request::Chart>()) {
                tables::chart(canvas, area, rows, ranked, cursor);
            }
        } else if page == Page::Overlap {
            if let Some(rows) = rows(canvas, area, link.fetched::<request::Overlap>()) {
                tables::overlap(canvas, area, rows, cursor);
            }
        } else if let Some(rows) = rows(canvas, area, link.fetched::<request::Plays>()) {
            day::draw(canvas, area, rows, ends, cursor);
        }
    }

    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn act(&mut self, action: Action, link: &Link) -> Option<Effect> {
        match action {
            Action::NextReport => self.page = (self.page + 1) % PAGES.len(),
            Action::Period if self.page() != Page::Day => {
                self.period = (self.period + 1) % PERIOD_DAYS.len()
            }
            Action::Period => return Some(Effect::Say("The grid always shows one day".into())),
            Action::Earlier => self.days_back += self.days(),
            Action::Later => self.days_back = (self.days_back - self.days()).max(0),
            Action::Narrow | Action::Play
                if matches!(self.page(), Page::Channels | Page::Overlap) =>
            {
                self.channel = Some(self.selected_channel(link)?);
                if self.page() == Page::Channels {
                    self.turn_to(Page::Day);
                }
            }
            Action::Narrow => self.turn_to(Page::Channels),
            Action::Cancel if self.channel.is_some() => self.channel = None,
            _ => return None,
        }
        self.cursor.select(0);
        Some(Effect::Done)
    }

    fn hints(&self, _link: &Link) -> Vec<Hint> {
        use Action::*;
        let mut hints = vec![
            NextReport.into(),
            Earlier.into(),
            Later.into(),
            Hint(Narrow, "pick a channel"),
        ];
        if self.page() != Page::Day {
            hints.push(Period.into());
        }
        if self.channel.is_some() {
            hints.push(Hint(Cancel, "all channels"));
        }
        if matches!(self.page(), Page::Chart(_)) {
            hints.push(Play.into());
        }
        hints
    }

    fn subject(&self, link: &Link) -> Option<Subject> {
        let Page::Chart(_) = self.page() else {
            return None;
        };
        let rows = link.fetched::<request::Chart>().ready()?;
        Some(Subject::song(rows.get(self.cursor.selected())?.song))
    }
}

/// The rows of a report, or else its waiting, failed or empty state drawn in `area`.
fn rows<'a, T>(canvas: &mut Canvas, area: Rect, fetched: Fetched<'a, Vec<T>>) -> Option<&'a [T]> {
    let rows = or_state(canvas, area, fetched)?;
    if rows.is_empty() {
        let advice = format!("Press {} for an earlier time.", canvas.key(Action::Earlier));
        canvas.state(
            area,
            "The history has nothing for this report",
            canvas.theme.text,
            &advice,
        );
        return None;
    }
    Some(rows)
}
