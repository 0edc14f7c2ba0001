//! The results that need only a file, and no library.

use super::table::Table;
use crate::analysis::frames::{Frame, MFCCS, seconds_of};
use crate::analysis::segments::{TalkMeter, TalkReading};
use crate::analysis::timbre::PrototypeWindow;
use crate::files::each_frame;
use crate::source::file::AudioFile;
use crate::summary::Features;
use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use std::ops::ControlFlow;
use std::path::Path;

/// A longer file gets longer cells, so that the matrix stays a few megabytes.
const MOST_MATRIX_ROWS: usize = 1200;

/// A frame is timed by its start.
pub fn mfcc(path: &Path, table: &mut Table) -> Result<()> {
    coefficients(path, table, |number, frame| Some((number, frame.mfcc)))
}

/// A prototype is timed by its window's end.
pub fn prototypes(path: &Path, table: &mut Table) -> Result<()> {
    let mut window = PrototypeWindow::default();
    coefficients(path, table, |number, frame| {
        Some((number + 1, window.push(frame)?.0))
    })
}

fn coefficients(
    path: &Path,
    table: &mut Table,
    mut measure: impl FnMut(u64, &Frame) -> Option<(u64, [f32; MFCCS])>,
) -> Result<()> {
    #[derive(Serialize)]
    struct Row {
        time: f64,
        mfcc: [f32; MFCCS],
    }
    let mut file = AudioFile::open(path)?;
    table.heading(&["time"], (0..MFCCS).map(|order| format!("c{order}")))?;
    try_each_frame(&mut file, |number, frame| {
        let Some((at, mfcc)) = measure(number, frame) else {
            return Ok(());
        };
        let time = seconds_of(at);
        table.row(&Row { time, mfcc }, (time, mfcc))
    })
}

pub fn talk(path: &Path, table: &mut Table) -> Result<()> {
    let (mut file, mut meter) = (AudioFile::open(path)?, TalkMeter::default());
    table.heading(&["time", "talk"], [])?;
    let mut print = |reading: TalkReading| {
        let time = seconds_of(reading.start_frame);
        let talk = reading
            .talk
            .map(|talk| (f64::from(talk) * 1e4).round() / 1e4);
        table.row(&json!({ "time": time, "talk": talk }), (time, talk))
    };
    try_each_frame(&mut file, |_, frame| {
        meter.push(frame).map_or(Ok(()), &mut print)
    })?;
    meter.finish().try_for_each(print)
}

pub fn tempo(path: &Path, table: &mut Table) -> Result<()> {
    let curve = Features::of_file(path)?.tempo_curve();
    table.heading(&["time", "bpm", "quantised"], [])?;
    for point in &curve {
        table.row(point, (point.time, point.bpm, point.quantised))?;
    }
    Ok(())
}

pub fn matrix(path: &Path, table: &mut Table) -> Result<()> {
    let matrix = Features::of_file(path)?.matrix(MOST_MATRIX_ROWS);
    let time = |cell: usize| cell as f64 * matrix.cell_seconds;
    table.heading(
        &["time"],
        (0..matrix.size).map(|cell| format!("{:.2}", time(cell))),
    )?;
    for row in 0..matrix.size {
        let cell = |column| (f64::from(matrix.at(row, column)) / 0.255).round() / 1000.0;
        let cells: Vec<f64> = (0..matrix.size).map(cell).collect();
        table.row(
            &json!({ "time": time(row), "similarity": cells }),
            (time(row), &cells),
        )?;
    }
    Ok(())
}

/// Calls `each` with every frame and its number, until that fails.
fn try_each_frame(
    file: &mut AudioFile,
    mut each: impl FnMut(u64, &Frame) -> Result<()>,
) -> Result<()> {
    let (mut number, mut outcome) = (0, Ok(()));
    each_frame(file, |frame| {
        outcome = each(number, frame);
        number += 1;
        match outcome {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    })?;
    outcome
}
