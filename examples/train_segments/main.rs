//! Mixes random programmes and writes what the segmenter's networks see of them, with the truth.
//!
//! `scripts/train-segments` runs this. Each output is a table of little-endian `f32`.

#[path = "../support/effects.rs"]
mod effects;
mod programme;
mod studio;
mod voices;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use fastrand::Rng;
use programme::{Material, Programme, Recipe, Track};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use studio::{Dice, RATE};
use tunewatch::analysis::frames::{Frame, Framer, seconds_of};
use tunewatch::analysis::segments::BLOCK_FRAMES;
use tunewatch::analysis::segments::inputs::{Blocks, Evidence, LOOKS};
use tunewatch::model::Kind;
use tunewatch::synth::{self, Song, Style};
use voices::Voice;

const PROGRAMME_SECONDS: f32 = 1200.0;
/// Every place this close to a cut is written, and only a share of the others.
const NEAR_CUT_SECONDS: f32 = 4.0;
const FAR_SHARE: f32 = 0.1;

#[derive(Parser)]
struct Args {
    table: Table,
    /// Holds music/*.raw and voice/*.raw, in 16-bit mono at 16 kHz
    audio: PathBuf,
    hours: f32,
    output: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// For each block: the programme, the item, 1 for talk or 0 for music or -1 for silence, the
    /// frames' textures, and the timbre statistics
    Blocks,
    /// For some places: the seconds to the nearest cut, the row's weight, the blocks after the
    /// place, 1 if that cut is between songs, and the contrasts
    Cuts,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let material = load(&args.audio)?;
    let mut output = File::create(&args.output)?;
    let excerpts = matches!(args.table, Table::Blocks);
    let recipe = Recipe {
        seconds: PROGRAMME_SECONDS,
        excerpts,
        talk: if excerpts { 0.75 } else { 0.3 },
        vocals: 0.3,
        // Loud rap is talk to the ear of the talk network. Only the cut network hears the beat go on.
        rap_db: if excerpts { -1.5 } else { 4.0 },
    };
    for number in 0..(args.hours * 3600.0 / PROGRAMME_SECONDS) as u64 {
        let mut random = Rng::with_seed(2 * number + u64::from(excerpts));
        let programme = Programme::new(&material, &recipe, &mut random);
        let rows = match args.table {
            Table::Blocks => block_rows(&programme, number),
            Table::Cuts => cut_rows(&programme, &mut random),
        };
        output.write_all(bytemuck::cast_slice(&rows))?;
    }
    Ok(())
}

/// The recordings, and a little of the synthesiser, which the demo plays.
fn load(folder: &Path) -> Result<Material> {
    let whole = |sound: Vec<f32>| sound.iter().map(|x| (x * 32_767.0) as i16).collect();
    let mut tracks = Vec::new();
    for (name, samples) in recordings(&folder.join("music"))? {
        let collection = name.split('-').next().unwrap_or_default().to_owned();
        tracks.push(Track {
            collection,
            samples,
        });
    }
    for (seed, style) in (7000..7018).zip(Style::ALL.into_iter().cycle()) {
        tracks.push(Track {
            collection: "synthesiser".into(),
            samples: whole(Song::new(seed, style).render(RATE)),
        });
    }
    let spoken = recordings(&folder.join("voice"))?.into_iter();
    let babble = (7000..7008).flat_map(|seed| synth::talk(seed, 20.0, RATE));
    let spoken = spoken.map(|(_, samples)| samples);
    let voices = spoken.chain([whole(babble.collect())]);
    let voices = voices.filter_map(Voice::new).collect();
    Ok(Material { tracks, voices })
}

fn recordings(folder: &Path) -> Result<Vec<(String, Vec<i16>)>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("reading {}", folder.display()))? {
        let entry = entry?;
        let samples = bytemuck::pod_collect_to_vec(&fs::read(entry.path())?);
        found.push((entry.file_name().to_string_lossy().into_owned(), samples));
    }
    found.retain(|(_, samples)| !samples.is_empty());
    ensure!(!found.is_empty(), "{} is empty", folder.display());
    found.sort();
    Ok(found)
}

fn each_frame(programme: &Programme, each: impl FnMut(&Frame)) {
    Framer::default().push(&programme.sound, RATE, each);
}

fn block_rows(programme: &Programme, number: u64) -> Vec<f32> {
    let (mut blocks, mut frames) = (Blocks::default(), 0);
    let (mut rows, mut textures) = (Vec::new(), Vec::new());
    each_frame(programme, |frame| {
        frames += 1;
        textures.extend(blocks.push(frame));
        if let Some(block) = blocks.pop() {
            let middle = seconds_of(frames - BLOCK_FRAMES / 2) as f32;
            let item = programme.item_at(studio::samples(middle));
            let label = match programme.log[item].0 {
                Kind::Music if !block.silent => 0.0,
                Kind::Talk if !block.silent => 1.0,
                _ => -1.0,
            };
            rows.extend([number as f32, item as f32, label]);
            rows.append(&mut textures);
            rows.extend(block.timbre);
        }
    });
    rows
}

fn cut_rows(programme: &Programme, random: &mut Rng) -> Vec<f32> {
    let nearest_cut = |block: u64| {
        let time = seconds_of(block * BLOCK_FRAMES) as f32;
        let cuts = programme.log.array_windows().map(|[last, next]| {
            let away = (next.1 as f32 / RATE as f32 - time).abs();
            (away, last.0 == next.0)
        });
        cuts.min_by(|a, b| a.0.total_cmp(&b.0))
    };
    let (mut evidence, mut rows) = (Evidence::default(), Vec::new());
    each_frame(programme, |frame| {
        if !evidence.push(frame) {
            return;
        }
        for (look, &usual) in LOOKS.iter().enumerate() {
            // When a stream ends, its last cuts are scored with whatever follows them.
            let after = match look > 0 && random.chance(0.25) {
                true => random.usize(LOOKS[look - 1]..usual),
                false => usual,
            };
            let block = evidence.blocks().checked_sub(after as u64);
            let Some((away, between_songs)) = block.and_then(nearest_cut) else {
                continue;
            };
            let share = if away < NEAR_CUT_SECONDS {
                1.0
            } else {
                FAR_SHARE
            };
            if random.chance(share)
                && let Some(contrasts) = evidence.contrasts(after)
            {
                rows.extend([away, 1.0 / share, after as f32, f32::from(between_songs)]);
                rows.extend(contrasts);
            }
        }
    });
    rows
}
