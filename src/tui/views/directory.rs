//! The results of a search in the station directory.

use super::{Effect, Hint, Pane};
use crate::protocol::{Found, request};
use crate::tui::keys::Action;
use crate::tui::link::{Fetched, Link};
use crate::tui::widgets::{Canvas, Column, Cursor, table, take_bottom, take_top};
use crate::tui::words;
use ratatui::layout::Rect;

#[derive(Default)]
pub struct Directory {
    cursor: Cursor,
    words: String,
    /// The results that were added, by their id in the directory.
    added: Vec<String>,
}

impl Directory {
    /// A word that starts with `#` is a tag.
    pub fn search(&mut self, typed: String, link: &mut Link) {
        let (tags, names): (Vec<&str>, Vec<&str>) = typed
            .split_whitespace()
            .partition(|word| word.starts_with('#'));
        let tags: Vec<_> = tags.iter().map(|tag| &tag[1..]).collect();
        let tag = (!tags.is_empty()).then(|| tags.join(","));
        link.ask_afresh(request::Directory {
            words: names.join(" "),
            tag,
        });
        *self = Self {
            words: typed,
            ..Self::default()
        };
    }

    pub fn mark_added(&mut self, station: Found) {
        self.added.push(station.uuid);
    }

    fn selected<'a>(&self, link: &'a Link) -> Option<&'a Found> {
        link.fetched::<request::Directory>()
            .ready()?
            .get(self.cursor.selected())
    }
}

impl Pane for Directory {
    fn settle(&mut self, link: &mut Link) {
        self.cursor.set_total(
            link.fetched::<request::Directory>()
                .ready()
                .map_or(0, Vec::len),
        );
    }

    fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, link: &Link) {
        let theme = canvas.theme;
        let advice = format!(
            "Press {} to search again, or {} to go back.",
            canvas.key(Action::FindStations),
            canvas.key(Action::Cancel)
        );
        let found = match link.fetched::<request::Directory>() {
            Fetched::Waiting => {
                return canvas.state(
                    area,
                    &format!("Searching for \"{}\"…", self.words),
                    theme.text,
                    &advice,
                );
            }
            Fetched::Failed(refusal) => return canvas.state(area, refusal, theme.error, &advice),
            Fetched::Ready(found) if found.is_empty() => {
                return canvas.state(
                    area,
                    &format!("No station matches \"{}\"", self.words),
                    theme.text,
                    &advice,
                );
            }
            Fetched::Ready(found) => found,
        };
        let more = match found.len() {
            crate::source::directory::MOST_LISTED => "; more words would narrow them",
            _ => "",
        };
        let title = format!(
            " {} for \"{}\" in radio-browser{more}",
            words::count(found.len(), "station"),
            self.words
        );
        canvas.text(take_top(&mut area, 1), title, theme.text.bold());
        if let Some(station) = self.selected(link) {
            let cost = station
                .kbps
                .map(|kbps| format!("{} · ", crate::source::daily_cost(kbps.into())));
            let line = format!(
                " {}{}",
                cost.unwrap_or_default(),
                crate::source::mask(&station.url)
            );
            canvas.text(take_bottom(&mut area, 1), line, theme.faint);
        }
        let layout = [
            Column::wide("Station", 3),
            Column::wide("Country", 1),
            Column::fixed("Codec", 5),
            Column::number("kbit/s", 6),
            Column::number("Votes", 6).from(68),
            Column::wide("Tags", 2).from(76),
        ];
        table(
            canvas,
            area,
            layout,
            &mut self.cursor,
            |canvas, index, [mut name, country, codec, rate, votes, tags]| {
                let station = &found[index];
                if self.added.contains(&station.uuid) {
                    name = canvas.right(name, " added", theme.good);
                }
                canvas.text(name, &station.name, theme.text);
                canvas.text(
                    country,
                    station.country.as_deref().unwrap_or_default(),
                    theme.faint,
                );
                canvas.text(
                    codec,
                    station.codec.as_deref().unwrap_or_default(),
                    theme.faint,
                );
                canvas.right(
                    rate,
                    station
                        .kbps
                        .map(|kbps| kbps.to_string())
                        .unwrap_or_default(),
                    theme.text,
                );
                canvas.right(votes, station.votes.to_string(), theme.faint);
                canvas.text(tags, station.tags.join(", "), theme.faint);
            },
        );
    }

    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn act(&mut self, action: Action, link: &Link) -> Option<Effect> {
        let station = self.selected(link).filter(|_| action == Action::Play)?;
        Some(Effect::Send(request::AddFound(station.clone()).into()))
    }

    fn hints(&self, link: &Link) -> Vec<Hint> {
        let add = self.selected(link).map(|_| Hint(Action::Play, "add"));
        add.into_iter()
            .chain([
                Hint(Action::FindStations, "search again"),
                Action::Cancel.into(),
            ])
            .collect()
    }
}
