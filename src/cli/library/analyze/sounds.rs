//! Sounds as rows: a column for each trait and for each number of the vector.

use super::table::Table;
use crate::analysis::likeness::{DIMENSIONS, Trait};
use crate::files::SoundRow;
use crate::model::{ClusterId, Kind, SongId, Span};
use crate::text::spreadsheet_safe;
use anyhow::Result;
use serde::Serialize;
use std::collections::BTreeMap;
use std::sync::LazyLock;

static TRAITS: LazyLock<[String; Trait::ALL.len()]> =
    LazyLock::new(|| Trait::ALL.map(|own| format!("{own:?}").to_lowercase()));

#[derive(Serialize)]
struct Named<'a> {
    #[serde(flatten)]
    span: Option<Span>,
    kind: Kind,
    song: Option<SongId>,
    title: Option<&'a str>,
    cluster: Option<ClusterId>,
    x: Option<f32>,
    y: Option<f32>,
    #[serde(flatten)]
    traits: BTreeMap<&'a String, Option<f32>>,
    vector: Option<&'a [i8]>,
}

pub fn print(row: &SoundRow, table: &mut Table) -> Result<()> {
    let names = ["start", "end", "kind", "song", "title", "cluster", "x", "y"];
    let numbered = (0..DIMENSIONS).map(|place| format!("v{place}"));
    let first = if row.span.is_some() { 0 } else { 2 };
    table.heading(&names[first..], TRAITS.iter().cloned().chain(numbered))?;

    let (vector, title) = (row.vector.as_deref(), row.title.as_deref());
    let [x, y] = [0, 1].map(|axis| row.place.map(|place| place[axis]));
    let traits = Vec::from_iter((0..TRAITS.len()).map(|place| Some(row.traits?[place])));
    let named = Named {
        span: row.span,
        kind: row.kind,
        song: row.song,
        title,
        cluster: row.cluster,
        x,
        y,
        traits: TRAITS.iter().zip(traits.iter().copied()).collect(),
        vector,
    };
    let times = Vec::from_iter(row.span.iter().flat_map(|span| [span.start, span.end]));
    let vector = Vec::from_iter((0..DIMENSIONS).map(|place| vector?.get(place)));
    let title = title.map(spreadsheet_safe);
    table.row(
        &named,
        (
            times,
            row.kind,
            row.song,
            title,
            row.cluster,
            x,
            y,
            traits,
            vector,
        ),
    )
}
