//! The library in two dimensions, with the live channels' trails, as in the timbre paper's
//! Figures 1 and 2.

use crate::model::{ClusterId, ClusterRow, MapPlace, MapPoint};
use crate::protocol::{Snapshot, Trail};
use crate::tui::widgets::{Canvas, Hit};
use crate::tui::words;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::widgets::{Widget, canvas as plot};
use unicode_width::UnicodeWidthStr;

/// Beyond this many, trails hide the map. The other channels show only where they are.
const MOST_TRAILS: usize = 12;
const WIDEST_LABEL: u16 = 18;

pub fn draw(
    canvas: &mut Canvas,
    area: Rect,
    points: &[MapPoint],
    clusters: &[ClusterRow],
    selected: Option<ClusterId>,
    snapshot: &Snapshot,
) {
    let area = canvas.panel(area, "Map", "● this cluster  · others  ◉ live");
    if area.is_empty() {
        return;
    }
    let theme = canvas.theme;
    if points.is_empty() && snapshot.trails.is_empty() {
        return canvas.state(
            area,
            "Nothing to map yet",
            theme.text,
            "Each song appears here once it has been heard.",
        );
    }
    let playing = snapshot
        .playback
        .playhead
        .as_ref()
        .map(|playhead| playhead.channel);
    let mut trails: Vec<&Trail> = snapshot.trails.iter().collect();
    trails.sort_by_key(|trail| Some(trail.channel) != playing);
    for trail in trails.iter().take(MOST_TRAILS).rev() {
        draw_trail(canvas, area, trail);
    }
    let (chosen, others): (Vec<_>, Vec<_>) = points
        .iter()
        .partition(|point| selected.is_some() && point.cluster == selected);
    for (group, symbol) in [(others, "·"), (chosen, "●")] {
        for point in group {
            let cell = cell_of(area, point.place);
            canvas.fill(cell, symbol, theme.cluster(point.cluster));
            if let Some(index) = clusters
                .iter()
                .position(|row| Some(row.cluster) == point.cluster)
            {
                canvas.clickable(cell, Hit::Row(index));
            }
        }
    }
    let heads = || {
        trails
            .iter()
            .filter_map(|trail| Some((trail, cell_of(area, *trail.places.last()?))))
    };
    let mut labels = Labels {
        area,
        taken: heads().map(|(_, cell)| cell).collect(),
    };
    for (trail, cell) in heads() {
        canvas.fill(cell, "◉", theme.cluster(trail.cluster).bold());
        let style = if Some(trail.channel) == playing {
            theme.accent.bold()
        } else {
            theme.text
        };
        labels.place(canvas, cell, &trail.name, style);
    }
    for cluster in clusters.iter().map(|row| Some(row.cluster)) {
        if let Some(centre) = centre_of(points, cluster) {
            labels.place(
                canvas,
                cell_of(area, centre),
                &words::cluster(cluster),
                theme.cluster(cluster).bold(),
            );
        }
    }
}

fn cell_of(area: Rect, [x, y]: MapPlace) -> Rect {
    let along = |place: f32, length: u16| {
        (((place + 1.0) / 2.0 * f32::from(length)) as u16).min(length - 1)
    };
    Rect::new(
        area.x + along(x, area.width),
        area.y + along(-y, area.height),
        1,
        1,
    )
}

fn centre_of(points: &[MapPoint], cluster: Option<ClusterId>) -> Option<MapPlace> {
    let members = || points.iter().filter(|point| point.cluster == cluster);
    let count = members().count() as f32;
    (count > 0.0)
        .then(|| [0, 1].map(|axis| members().map(|point| point.place[axis]).sum::<f32>() / count))
}

/// In Braille dots, which are four times finer than the cells.
fn draw_trail(canvas: &mut Canvas, area: Rect, trail: &Trail) {
    let mut dots = Buffer::empty(area);
    let paint = |context: &mut plot::Context| {
        for step in trail.places.windows(2) {
            let [from, to] = [step[0], step[1]].map(|place| place.map(f64::from));
            context.draw(&plot::Line::new(
                from[0],
                from[1],
                to[0],
                to[1],
                Default::default(),
            ));
        }
    };
    plot::Canvas::default()
        .x_bounds([-1.0, 1.0])
        .y_bounds([-1.0, 1.0])
        .paint(paint)
        .render(area, &mut dots);
    let style = canvas.theme.cluster(trail.cluster);
    for position in area
        .positions()
        .filter(|&position| dots[position].symbol() != " ")
    {
        canvas.buffer[position]
            .set_symbol(dots[position].symbol())
            .set_style(style);
    }
}

/// Puts each label beside its point, on whichever side is free, or leaves it out.
struct Labels {
    area: Rect,
    taken: Vec<Rect>,
}

impl Labels {
    fn place(&mut self, canvas: &mut Canvas, point: Rect, text: &str, style: Style) {
        let width = text.width().min(WIDEST_LABEL.into()) as u16;
        let columns = [point.x + 2, point.x.saturating_sub(width + 1)];
        let rows = [point.y, point.y + 1, point.y.saturating_sub(1)];
        let mut places = rows
            .into_iter()
            .flat_map(|y| columns.map(|x| Rect::new(x, y, width, 1)));
        let free = |place: &Rect| {
            let padded = Rect::new(place.x.saturating_sub(1), place.y, width + 2, 1);
            self.area.intersection(*place) == *place
                && !self.taken.iter().any(|taken| taken.intersects(padded))
        };
        if let Some(place) = places.find(free) {
            canvas.clear(place);
            canvas.text(place, text, style);
            self.taken.push(place);
        }
    }
}
