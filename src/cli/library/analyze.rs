//! The papers' intermediate results, for a notebook or a spreadsheet.

use super::{Session, batch};
use crate::analysis::frames::{MFCCS, seconds_of};
use crate::analysis::timbre::PrototypeWindow;
use crate::files::each_frame;
use crate::model::Voter;
use crate::protocol::request;
use crate::source::file::AudioFile;
use crate::summary::Features;
use crate::text::spreadsheet_safe;
use anyhow::{Result, anyhow};
use serde::Serialize;
use serde_json::json;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

/// A longer file gets longer cells, so that the matrix stays a few megabytes.
const MOST_MATRIX_ROWS: usize = 1200;

#[derive(clap::Args)]
pub struct Args {
    /// An audio file
    file: PathBuf,
    /// Which result to print
    #[arg(long)]
    what: What,
    /// For votes: in place of the voter in the settings
    #[arg(long)]
    voter: Option<Voter>,
    /// Print CSV, as without --json
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum What {
    /// 24 coefficients for each frame of 46 ms
    Mfcc,
    /// The mean of the last 120 frames, twice a second
    Prototypes,
    /// The library's song that each prototype is nearest to
    Votes,
    /// The tempo of 20 s around each second
    Tempo,
    /// How alike each moment is to each other, from 0 to 1
    Matrix,
}

pub fn run(args: &Args, json: bool, session: &mut Session) -> Result<()> {
    let mut table = Table {
        out: BufWriter::new(io::stdout().lock()),
        json,
    };
    match args.what {
        What::Mfcc | What::Prototypes => coefficients(args, &mut table)?,
        What::Votes => {
            let path = batch::absolute(&args.file).map_err(|error| anyhow!(error))?;
            let rows = session.call(request::Votes {
                path,
                voter: args.voter,
            })?;
            table.heading(["time", "song", "title", "close"])?;
            for row in &rows {
                table.row(
                    row,
                    (
                        row.time,
                        row.song,
                        row.title.as_deref().map(spreadsheet_safe),
                        row.close,
                    ),
                )?;
            }
        }
        What::Tempo => {
            let curve = Features::of_file(&args.file)?.tempo_curve();
            table.heading(["time", "bpm", "quantised"])?;
            for point in &curve {
                table.row(point, (point.time, point.bpm, point.quantised))?;
            }
        }
        What::Matrix => {
            let matrix = Features::of_file(&args.file)?.matrix(MOST_MATRIX_ROWS);
            let time = |cell: usize| cell as f64 * matrix.cell_seconds;
            table.heading(
                ["time".to_owned()]
                    .into_iter()
                    .chain((0..matrix.size).map(|cell| format!("{:.2}", time(cell)))),
            )?;
            for row in 0..matrix.size {
                let cell = |column| (f64::from(matrix.at(row, column)) / 0.255).round() / 1000.0;
                let cells: Vec<f64> = (0..matrix.size).map(cell).collect();
                table.row(
                    &json!({ "time": time(row), "similarity": cells }),
                    (time(row), &cells),
                )?;
            }
        }
    }
    Ok(table.out.flush()?)
}

fn coefficients(args: &Args, table: &mut Table) -> Result<()> {
    #[derive(Serialize)]
    struct Row {
        time: f64,
        mfcc: [f32; MFCCS],
    }
    let mut file = AudioFile::open(&args.file)?;
    table.heading(
        ["time".to_owned()]
            .into_iter()
            .chain((0..MFCCS).map(|order| format!("c{order}"))),
    )?;
    let (mut window, mut frames, mut written) = (PrototypeWindow::default(), 0, Ok(()));
    each_frame(&mut file, |frame| {
        frames += 1;
        // A frame is timed by its start, a prototype by its window's end.
        let row = match args.what {
            What::Mfcc => Some(Row {
                time: seconds_of(frames - 1),
                mfcc: frame.mfcc,
            }),
            _ => window.push(frame).map(|prototype| Row {
                time: seconds_of(frames),
                mfcc: prototype.0,
            }),
        };
        written = row.map_or(Ok(()), |row| table.row(&row, (row.time, row.mfcc)));
        if written.is_ok() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    })?;
    written
}

struct Table {
    out: BufWriter<StdoutLock<'static>>,
    json: bool,
}

impl Table {
    fn heading(&mut self, names: impl IntoIterator<Item = impl Into<String>>) -> io::Result<()> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        if self.json {
            Ok(())
        } else {
            writeln!(self.out, "{}", names.join(","))
        }
    }

    fn row(&mut self, named: &impl Serialize, cells: impl Serialize) -> Result<()> {
        let mut line = Vec::new();
        if self.json {
            serde_json::to_writer(&mut line, named)?;
            line.push(b'\n');
        } else {
            csv::WriterBuilder::new()
                .has_headers(false)
                .from_writer(&mut line)
                .serialize(cells)?;
        }
        Ok(self.out.write_all(&line)?)
    }
}
