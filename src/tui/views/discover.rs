//! Discover: stations of the directory, ranked by their sound as the engine hears them.

use super::{Effect, Hint, Pane, or_state};
use crate::discover::{Ranked, Report};
use crate::protocol::{Discovered, request};
use crate::tui::keys::Action;
use crate::tui::link::Link;
use crate::tui::widgets::{Anchor, Canvas, Column, Cursor, table, take_bottom, take_top};
use crate::tui::words;
use ratatui::layout::Rect;

#[derive(Default)]
pub struct Discover {
    cursor: Cursor,
    anchor: Anchor<usize>,
    /// Ranked by the current song, and not by the user's taste.
    by_song: bool,
    /// Until then the selection stays on the best station, whichever that becomes.
    has_chosen: bool,
    /// The directory has yet to answer.
    pub is_planning: bool,
}

impl Discover {
    /// A word that starts with `#` is a tag, and the other words are a country.
    pub fn plan(&mut self, typed: &str) -> request::PlanDiscovery {
        let (tags, country): (Vec<&str>, Vec<&str>) = typed
            .split_whitespace()
            .partition(|word| word.starts_with('#'));
        *self = Self {
            by_song: self.by_song,
            is_planning: true,
            ..Self::default()
        };
        request::PlanDiscovery {
            tags: tags.iter().map(|tag| tag[1..].to_owned()).collect(),
            country: (!country.is_empty()).then(|| country.join(" ")),
        }
    }

    /// Whether there are results to come back to.
    pub fn has_results(link: &Link) -> bool {
        report(link).is_some_and(|report| !report.ranked.is_empty())
            || latest(link).is_some_and(|found| found.is_listening)
    }

    fn selected<'a>(&self, link: &'a Link) -> Option<&'a Ranked> {
        report(link)?.ranked.get(self.cursor.selected())
    }

    fn heading(&self, canvas: &Canvas, found: &Discovered, report: &Report) -> String {
        let stations = words::count(report.ranked.len(), "station");
        let is_ranked = report.ranked.iter().all(|station| station.score.is_some());
        match found.likes {
            _ if found.by_song => format!(" {stations}, most like the current song first"),
            _ if self.by_song => format!(" {stations}, by your taste until a song is playing"),
            0 if is_ranked => format!(" {stations}, most like what you listened to first"),
            0 => format!(
                " {stations}, not ranked. Press {} to name a folder of music that you like",
                canvas.key(Action::LikeFolder)
            ),
            likes => format!(
                " {stations}, most like your {} first",
                words::count(likes, "liked song")
            ),
        }
    }

    fn draw_list(&mut self, canvas: &mut Canvas, area: Rect, found: &Discovered, all: &[Ranked]) {
        let layout = [
            Column::wide("Station", 4),
            Column::number("Fit", 4),
            Column::fixed("", 8).from(60),
            Column::wide("Sound", 4).from(50),
            Column::number("kbit/s", 6).from(76),
            Column::wide("Tags", 3).from(104),
        ];
        table(
            canvas,
            area,
            layout,
            &mut self.cursor,
            |canvas, index, cells| {
                let [mut name, fit, bar, sound, rate, tags] = cells;
                let (station, theme) = (&all[index], canvas.theme);
                if found.added.contains(&station.number) {
                    name = canvas.right(name, " added", theme.good);
                } else if found.on_trial == Some(station.number) {
                    name = canvas.right(name, " playing", theme.accent);
                }
                canvas.text(name, &station.name, theme.text);
                if let Some(score) = station.score {
                    canvas.right(fit, words::percent(score), theme.text);
                    canvas.bar(bar, score, theme.accent);
                }
                canvas.text(sound, &station.sound, theme.faint);
                canvas.right(rate, station.kbps.to_string(), theme.faint);
                canvas.text(tags, station.tags.join(", "), theme.faint);
            },
        );
    }
}

fn latest(link: &Link) -> Option<&Discovered> {
    link.fetched::<request::Discovery>().ready()
}

fn report(link: &Link) -> Option<&Report> {
    latest(link)?.report.as_ref()
}

fn progress(found: &Discovered, report: &Report) -> String {
    let waiting = if found.is_listening {
        "still to hear"
    } else {
        "not heard"
    };
    let counts = [
        (report.waiting, waiting),
        (report.without_music, "without music"),
        (report.unreachable, "did not play"),
    ];
    let some = counts.iter().filter(|(count, _)| *count > 0);
    let mut parts: Vec<String> = some
        .map(|(count, what)| format!("{count} {what}"))
        .collect();
    parts.push(format!("{} used", words::bytes(report.bytes)));
    parts.join(", ")
}

impl Pane for Discover {
    fn settle(&mut self, link: &mut Link) {
        let ranked = report(link).map_or(&[][..], |report| &report.ranked);
        self.cursor.set_total(ranked.len());
        if self.has_chosen || self.cursor.selected() > 0 {
            self.anchor
                .hold(&mut self.cursor, ranked, 0, |station| station.number);
            self.has_chosen = true;
        }
        let by_song = self.by_song;
        link.want(request::Discovery { by_song });
    }

    fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, link: &Link) {
        let theme = canvas.theme;
        let again = format!("Press {} to search again.", canvas.key(Action::Discover));
        if self.is_planning {
            return canvas.state(area, "Asking the directory for stations…", theme.text, "");
        }
        let Some(found) = or_state(canvas, area, link.fetched::<request::Discovery>()) else {
            return;
        };
        let Some(report) = &found.report else {
            return canvas.state(area, "No stations to listen to", theme.text, &again);
        };
        let progress = progress(found, report);
        if report.ranked.is_empty() {
            let (heading, advice) = match (found.is_listening, report.waiting) {
                (true, _) => ("Listening…", "The first results come in half a minute."),
                (false, 0) => ("No station was playing music", &*again),
                (false, waiting) => {
                    let heading = format!("{} to listen to", words::count(waiting, "station"));
                    return canvas.state(area, &heading, theme.text, "");
                }
            };
            return canvas.state(area, heading, theme.text, &format!("{progress}. {advice}"));
        }
        let heading = self.heading(canvas, found, report);
        canvas.text(take_top(&mut area, 1), heading, theme.text.bold());
        let style = if found.is_listening {
            theme.accent
        } else {
            theme.faint
        };
        canvas.text(take_top(&mut area, 1), format!(" {progress}"), style);
        if let Some(station) = self.selected(link) {
            let cost = crate::source::daily_cost(station.kbps.into());
            let parts = [
                Some(cost),
                station.country.clone(),
                Some(station.url.clone()),
            ];
            let line: Vec<String> = parts.into_iter().flatten().collect();
            canvas.text(
                take_bottom(&mut area, 1),
                format!(" {}", line.join(" · ")),
                theme.faint,
            );
        }
        self.draw_list(canvas, area, found, &report.ranked);
    }

    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn act(&mut self, action: Action, link: &Link) -> Option<Effect> {
        let request = match action {
            Action::Sort => {
                (self.by_song, self.has_chosen) = (!self.by_song, false);
                self.anchor = Anchor::default();
                self.cursor.select(0);
                return Some(Effect::Done);
            }
            Action::Cancel if latest(link)?.is_listening => request::CancelDiscovery.into(),
            Action::Play => request::TryDiscovered(self.selected(link)?.number).into(),
            Action::AddStation => request::AddDiscovered(self.selected(link)?.number).into(),
            _ => return None,
        };
        self.has_chosen = true;
        Some(Effect::Send(request))
    }

    fn hints(&self, link: &Link) -> Vec<Hint> {
        let mut hints = Vec::new();
        if self.selected(link).is_some() {
            let order = if self.by_song {
                "by taste"
            } else {
                "by this song"
            };
            hints.extend([Hint(Action::Play, "try"), Action::AddStation.into()]);
            hints.push(Hint(Action::Sort, order));
        }
        let is_listening = latest(link).is_some_and(|found| found.is_listening);
        hints.push(Hint(
            Action::Cancel,
            if is_listening { "stop" } else { "back" },
        ));
        hints.extend([
            Hint(Action::Discover, "new search"),
            Action::LikeFolder.into(),
        ]);
        hints
    }
}
