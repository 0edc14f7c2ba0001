//! Songs: the library, searched and sorted, and where the selected song played.

use super::{
    Effect, Hint, Pane, Question, Subject, narrowed_title, nothing_matches, or_state, row_at,
};
use crate::model::{
    ChannelPlays, ClusterId, Kind, Page, SongDetail, SongFilter, SongId, SongOrder, SongRow,
    SongSet,
};
use crate::protocol::request;
use crate::tui::keys::Action;
use crate::tui::link::Link;
use crate::tui::widgets::{
    Anchor, Canvas, Column, Cursor, columns, table, take_bottom, take_left, take_right, take_top,
};
use crate::tui::words;
use ratatui::layout::Rect;

const ORDERS: [(SongOrder, &str); 5] = [
    (SongOrder::Recent, "last heard first"),
    (SongOrder::Plays, "most played first"),
    (SongOrder::Taste, "closest to your taste first"),
    (SongOrder::Title, "by title"),
    (SongOrder::Id, "oldest first"),
];
/// All that the list can use. The panels move beside it once what is left holds a title.
const LIST_WIDTH: u16 = 112;
const PANELS_BESIDE_FROM_WIDTH: u16 = LIST_WIDTH + 48;

#[derive(Default)]
pub struct Songs {
    cursor: Cursor,
    anchor: Anchor<SongId>,
    filter: String,
    cluster: Option<ClusterId>,
    only: SongSet,
    /// A place in [`ORDERS`].
    order: usize,
    /// The first of two songs to merge, with its title.
    to_merge: Option<(SongId, String)>,
    shows_why: bool,
}

impl Songs {
    pub fn show_cluster(&mut self, cluster: ClusterId) {
        *self = Self {
            cluster: Some(cluster),
            order: self.order,
            ..Self::default()
        };
    }

    fn selected<'a>(&self, link: &'a Link) -> Option<&'a SongRow> {
        row_at(
            link.fetched::<request::Songs>().ready()?,
            self.cursor.selected(),
        )
    }

    /// The first press picks a song, and the second asks whether to merge another with it.
    fn merge(&mut self, song: &SongRow) -> Effect {
        match self.to_merge.take() {
            Some((first, _)) if first == song.song => Effect::Say("Not merged".into()),
            Some((first, title)) => Effect::Confirm(
                format!("Merge {title} with {}?", title_of(song)),
                request::MergeSongs([first, song.song]).into(),
            ),
            None => {
                self.to_merge = Some((song.song, title_of(song)));
                Effect::Say("Now select the song to merge it with, and press the same key".into())
            }
        }
    }

    fn draw_list(&mut self, canvas: &mut Canvas, area: Rect, page: &Page<SongRow>) {
        let layout = [
            Column::wide("  Title", 1),
            Column::number("Length", 6),
            Column::number("Plays", 5),
            Column::number("Cluster", 7),
            Column::number("Last heard", 12).from(68),
            Column::number("Id", 6).from(90),
        ];
        table(
            canvas,
            area,
            layout,
            &mut self.cursor,
            |canvas, index, [title, length, plays, cluster, heard, id]| {
                let theme = canvas.theme;
                let Some(song) = row_at(page, index) else {
                    return;
                };
                canvas.item(title, song.kind, song.cluster, song.rating, &title_of(song));
                canvas.right(length, words::short_clock(song.seconds), theme.faint);
                canvas.right(plays, song.plays.to_string(), theme.text);
                canvas.right(
                    cluster,
                    words::cluster(song.cluster),
                    theme.cluster(song.cluster),
                );
                if let Some(time) = song.last_heard {
                    canvas.right(heard, words::when(time, canvas.now), theme.faint);
                }
                canvas.right(id, song.song.to_string(), theme.faint);
            },
        );
    }
}

impl Pane for Songs {
    fn settle(&mut self, link: &mut Link) {
        let (offset, limit) = self.cursor.wanted();
        let query = request::Songs(SongFilter {
            text: self.filter.clone(),
            cluster: self.cluster,
            only: self.only,
            order: ORDERS[self.order].0,
            offset,
            limit: Some(limit),
        })
        .into();
        if let Some(page) = link.fetched::<request::Songs>().ready() {
            self.cursor.set_total(page.total);
            // The first row of a former order would drag the cursor down the new one.
            if link.has_answered(&query) {
                self.anchor
                    .hold(&mut self.cursor, &page.rows, page.offset, |row| row.song);
            }
        }
        link.want(query);
        if let Some(song) = self.selected(link).filter(|_| self.shows_why) {
            link.want(request::Why(song.song));
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, link: &Link) {
        let Some(page) = or_state(canvas, area, link.fetched::<request::Songs>()) else {
            return;
        };
        let narrowed =
            !self.filter.is_empty() || self.cluster.is_some() || self.only != SongSet::All;
        if page.total == 0 && !narrowed {
            let advice = "They are learned as stations play them. `tunewatch learn FOLDER` adds your own files.";
            return canvas.state(area, "No songs yet", canvas.theme.text, advice);
        }
        let part = self
            .cluster
            .map(|_| format!("in cluster {}", words::cluster(self.cluster)));
        let songs = words::count(page.total, "song")
            + match self.only {
                SongSet::All => "",
                SongSet::Suggested => " that aired and you may like",
                SongSet::Liked => " that you like",
            };
        let title = narrowed_title(songs, part, &self.filter);
        let heading = canvas.text(
            take_top(&mut area, 1),
            format!(" {title}"),
            canvas.theme.text.bold(),
        );
        canvas.text(
            heading,
            format!(", {}", ORDERS[self.order].1),
            canvas.theme.faint,
        );
        if page.total == 0 {
            return nothing_matches(canvas, area);
        }
        if self.shows_why {
            let height = area.height * 2 / 3;
            let below = take_bottom(&mut area, height);
            self.draw_list(canvas, area, page);
            return draw_why(canvas, below, link);
        }
        let panels = if area.width >= PANELS_BESIDE_FROM_WIDTH {
            let width = area.width - LIST_WIDTH;
            let mut beside = take_right(&mut area, width);
            let half = beside.height / 2;
            [take_top(&mut beside, half), beside]
        } else {
            let height = canvas.frame_height() + (area.height / 4).min(8);
            let mut below = take_bottom(&mut area, height);
            [take_left(&mut below, area.width / 2), below]
        };
        self.draw_list(canvas, area, page);
        // While the selected song's detail is on its way, the last one stays: nothing flickers.
        if let Some(detail) = link.fetched::<request::Song>().ready() {
            draw_detail(canvas, panels, detail);
        }
    }

    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn act(&mut self, action: Action, link: &Link) -> Option<Effect> {
        let song = self.selected(link);
        match action {
            Action::Search => return Some(Effect::Prompt(Question::Filter, self.filter.clone())),
            Action::Rename => {
                return song.map(|song| {
                    Effect::Prompt(
                        Question::SongTitle(song.song),
                        song.title.clone().unwrap_or_default(),
                    )
                });
            }
            Action::Remove => {
                return song.map(|song| {
                    Effect::Confirm(
                        format!("Forget {}? Its history stays.", title_of(song)),
                        request::ForgetSong(song.song).into(),
                    )
                });
            }
            Action::Split => {
                return song.map(|song| {
                    Effect::Send(
                        request::SplitSong {
                            song: song.song,
                            part: None,
                        }
                        .into(),
                    )
                });
            }
            Action::Merge => return song.map(|song| self.merge(song)),
            Action::Mark => {
                let kind = if song?.kind == Kind::Spot {
                    Kind::Music
                } else {
                    Kind::Spot
                };
                let song = song?.song;
                return Some(Effect::Send(request::MarkSong { song, kind }.into()));
            }
            Action::Why => {
                self.shows_why = !self.shows_why;
                return Some(Effect::Done);
            }
            Action::Cancel if self.to_merge.take().is_some() => {
                return Some(Effect::Say("Not merged".into()));
            }
            Action::Cancel if std::mem::take(&mut self.shows_why) => return Some(Effect::Done),
            Action::Sort => self.order = (self.order + 1) % ORDERS.len(),
            Action::Narrow => {
                self.only = match self.only {
                    SongSet::All => SongSet::Suggested,
                    SongSet::Suggested => SongSet::Liked,
                    SongSet::Liked => SongSet::All,
                }
            }
            Action::Cancel if !self.filter.is_empty() => self.filter.clear(),
            Action::Cancel if self.cluster.is_some() => self.cluster = None,
            Action::Cancel if self.only != SongSet::All => self.only = SongSet::All,
            _ => return None,
        }
        self.cursor.select(0);
        Some(Effect::Done)
    }

    fn hints(&self, link: &Link) -> Vec<Hint> {
        use Action::*;
        if self.selected(link).is_none() {
            return vec![Search.into(), Hint(Narrow, "for you"), Cancel.into()];
        }
        vec![
            Hint(Play, "play hook"),
            Search.into(),
            Sort.into(),
            Hint(Narrow, "for you"),
            Rename.into(),
            Like.into(),
            Summarize.into(),
            Dislike.into(),
            Hint(Remove, "forget"),
            Why.into(),
        ]
    }

    fn subject(&self, link: &Link) -> Option<Subject> {
        Some(Subject::song(self.selected(link)?.song))
    }

    fn filter(&mut self) -> Option<&mut String> {
        Some(&mut self.filter)
    }
}

fn title_of(song: &SongRow) -> String {
    words::title(song.kind, Some(song.song), song.title.as_deref())
}

fn draw_why(canvas: &mut Canvas, area: Rect, link: &Link) {
    let keys = [Action::Merge, Action::Split, Action::Mark, Action::Undo];
    let keys = keys.map(|action| format!("{} {}", canvas.key(action), action.entry().hint));
    let mut area = canvas.panel(area, "Why", &keys.join("  "));
    if let Some(why) = or_state(canvas, area, link.fetched::<request::Why>()) {
        for line in why.lines(&jiff::tz::TimeZone::system()) {
            area = canvas.paragraph(area, &line, canvas.theme.text);
        }
    }
}

fn draw_detail(canvas: &mut Canvas, [played, similar]: [Rect; 2], detail: &SongDetail) {
    let theme = canvas.theme;
    let song = &detail.row;
    let hook = song
        .hook
        .map(|hook| format!("hook at {}", words::clock(hook.start)));
    let mut played = canvas.panel(played, "Played on", &hook.unwrap_or_default());
    if let Some(path) = &song.path {
        canvas.text(
            take_bottom(&mut played, 1),
            path.to_string_lossy(),
            theme.faint,
        );
    }
    if !song.aliases.is_empty() {
        let merged = format!(
            "merged with {}; {} splits",
            words::count(song.aliases.len(), "other"),
            canvas.key(Action::Split)
        );
        canvas.text(take_bottom(&mut played, 1), merged, theme.faint);
    }
    draw_stations(canvas, played, &detail.channels, song.cluster);
    let similar = canvas.panel(similar, "Sounds like", "");
    if detail.similar.is_empty() {
        canvas.paragraph(
            similar,
            "Known once this song and a few others have been heard to the end.",
            theme.faint,
        );
    }
    for (neighbour, line) in detail.similar.iter().zip(similar.rows()) {
        let [title, score] = columns(line, [Column::wide("", 1), Column::number("", 4)]);
        canvas.text(
            title,
            words::title(
                Kind::Music,
                Some(neighbour.song),
                neighbour.title.as_deref(),
            ),
            theme.text,
        );
        canvas.right(score, words::percent(neighbour.score), theme.faint);
    }
}

/// A bar of plays for each station, most first.
pub fn draw_stations(
    canvas: &mut Canvas,
    area: Rect,
    stations: &[ChannelPlays],
    cluster: Option<ClusterId>,
) {
    let theme = canvas.theme;
    let Some(most) = stations.first() else {
        canvas.text(area, "Not heard on a station yet.", theme.faint);
        return;
    };
    for (station, line) in stations.iter().zip(area.rows()) {
        let [name, bar, plays] = columns(
            line,
            [
                Column::wide("", 3),
                Column::wide("", 2),
                Column::number("", 5),
            ],
        );
        canvas.text(name, &station.channel, theme.text);
        canvas.bar(
            bar,
            station.plays as f32 / most.plays as f32,
            theme.cluster(cluster),
        );
        canvas.right(plays, format!("{}×", station.plays), theme.faint);
    }
}
