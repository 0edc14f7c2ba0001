//! Table I of the summarisation paper, for tunewatch's methods and two baselines.

use crate::summary_hmm;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use tunewatch::model::Span;
use tunewatch::source::file::AudioFile;
use tunewatch::summary::{
    self, BLOCK_SECONDS, Extractor, Features, LONGEST_PART_SECONDS, Method, Options, cosine,
    mean_timbre,
};

/// A summary holds the chorus if one part has this much of it.
const CHORUS_SECONDS: f64 = 4.0;
/// The paper's author judged by ear which parts are similar. Here their mean timbres are.
const SIMILAR_COSINE: f32 = 0.8;
const TEMPO_TOLERANCE: f64 = 0.04;
const RANDOM_DRAWS: usize = 100;

/// Summaries: the paper's Table I
#[derive(clap::Args)]
pub struct Args {
    /// A folder of songs
    folder: PathBuf,
    /// Tab-separated, with the columns `file`, `chorus` ("35.2-60.1 95.2-117.4", in seconds) and
    /// optionally `bpm` and `group`
    table: PathBuf,
    /// Only the rows of this group
    #[arg(long)]
    group: Option<String>,
}

#[derive(serde::Deserialize)]
struct Label {
    file: PathBuf,
    chorus: String,
    bpm: Option<f64>,
    group: Option<String>,
}

impl Label {
    fn choruses(&self) -> Result<Vec<Span>> {
        let span = |text: &str| {
            let (start, end) = text.split_once('-')?;
            Some(Span {
                start: start.parse().ok()?,
                end: end.parse().ok()?,
            })
        };
        let spans: Option<_> = self.chorus.split_whitespace().map(span).collect();
        spans.with_context(|| format!("write \"{}\" as START-END in seconds", self.chorus))
    }
}

#[derive(Clone, Copy)]
enum Contender {
    Random,
    Hmm,
    Ours(Method),
}

const CONTENDERS: [(&str, Contender); 5] = [
    ("random", Contender::Random),
    ("HMM", Contender::Hmm),
    ("cluster", Contender::Ours(Method::Cluster)),
    ("tempo", Contender::Ours(Method::Tempo)),
    ("hook", Contender::Ours(Method::Hook)),
];

struct Choice {
    parts: Vec<Span>,
    hook: Option<Span>,
    bpm: Option<f64>,
}

impl Contender {
    fn features(self, song: &[(Vec<f32>, u32)]) -> Features {
        let mut extractor = Extractor::for_method(match self {
            Self::Ours(method) => method,
            Self::Random | Self::Hmm => Method::Cluster,
        });
        song.iter()
            .for_each(|(samples, rate)| extractor.push(samples, *rate));
        extractor.finish()
    }

    fn choose(self, features: &Features, random: &mut fastrand::Rng) -> Result<Vec<Choice>> {
        Ok(match self {
            Self::Random => (0..RANDOM_DRAWS)
                .map(|_| draw(features.seconds(), random))
                .collect(),
            Self::Hmm => vec![Choice {
                parts: summary_hmm::parts(features),
                hook: None,
                bpm: None,
            }],
            Self::Ours(method) => {
                let summary = summary::summarize(
                    features,
                    Options {
                        method,
                        seconds: None,
                    },
                )?;
                vec![Choice {
                    parts: summary.parts.iter().map(|part| part.span()).collect(),
                    hook: summary.hook().map(|part| part.span()),
                    bpm: summary.bpm,
                }]
            }
        })
    }
}

/// Three parts of 16 s that do not overlap, one of which is called the hook.
fn draw(seconds: f64, random: &mut fastrand::Rng) -> Choice {
    let length = LONGEST_PART_SECONDS.min(seconds / 3.0);
    let mut gaps = [(); 3].map(|()| random.f64() * (seconds - 3.0 * length));
    gaps.sort_by(f64::total_cmp);
    let start = |(before, gap): (usize, &f64)| gap + before as f64 * length;
    let starts = gaps.iter().enumerate().map(start);
    let parts: Vec<Span> = starts
        .map(|start| Span {
            start,
            end: start + length,
        })
        .collect();
    Choice {
        hook: Some(parts[random.usize(..3)]),
        parts,
        bpm: None,
    }
}

#[derive(Default)]
struct Mean {
    sum: f64,
    count: usize,
}

impl Mean {
    fn add(&mut self, value: impl Into<f64>) {
        self.sum += value.into();
        self.count += 1;
    }

    fn times(&self, scale: f64) -> String {
        match self.count {
            0 => "-".to_owned(),
            count => format!("{:.1}", scale * self.sum / count as f64),
        }
    }
}

#[derive(Default)]
struct Tally {
    chorus: Mean,
    hook: Mean,
    compression: Mean,
    segments: Mean,
    similar: Mean,
    tempo_exact: Mean,
    tempo_any_octave: Mean,
    time: Duration,
}

impl Tally {
    fn add_parts(&mut self, choice: &Choice, features: &Features, choruses: &[Span]) {
        let in_chorus = |part: Span| {
            choruses
                .iter()
                .map(|chorus| chorus.overlap(part))
                .sum::<f64>()
        };
        if !choruses.is_empty() {
            self.chorus.add(
                choice
                    .parts
                    .iter()
                    .any(|&part| in_chorus(part) >= CHORUS_SECONDS),
            );
            if let Some(hook) = choice.hook {
                self.hook.add(in_chorus(hook) >= hook.seconds() / 2.0);
            }
        }
        let kept: f64 = choice.parts.iter().map(|part| part.seconds()).sum();
        self.compression.add(kept / features.seconds());
        self.segments.add(choice.parts.len() as f64);
        let timbre = |part: &Span| {
            let [start, end] = [part.start, part.end].map(|at| (at / BLOCK_SECONDS) as usize);
            mean_timbre(features.timbres().iter().take(end).skip(start))
        };
        let timbres: Vec<_> = choice.parts.iter().map(timbre).collect();
        let repeats = (0..timbres.len()).filter(|&index| {
            timbres[..index]
                .iter()
                .any(|other| cosine(other, &timbres[index]) > SIMILAR_COSINE)
        });
        self.similar.add(repeats.count() as f64);
    }

    fn add_tempo(&mut self, found: Option<f64>, bpm: f64) {
        let agrees = |factor: f64| {
            found.is_some_and(|found| (found / (bpm * factor) - 1.0).abs() <= TEMPO_TOLERANCE)
        };
        self.tempo_exact.add(agrees(1.0));
        self.tempo_any_octave.add(
            [1.0, 2.0, 3.0, 1.0 / 2.0, 1.0 / 3.0]
                .into_iter()
                .any(agrees),
        );
    }
}

pub fn run(args: Args) -> Result<()> {
    let mut reader = csv::ReaderBuilder::new();
    let table = reader
        .delimiter(b'\t')
        .quoting(false)
        .from_path(&args.table);
    let mut table = table.with_context(|| format!("cannot read {}", args.table.display()))?;
    let mut labels: Vec<Label> = table.deserialize().collect::<Result<_, _>>()?;
    labels.retain(|label| args.group.is_none() || label.group == args.group);

    let mut tallies: [Tally; CONTENDERS.len()] = Default::default();
    let mut random = fastrand::Rng::with_seed(1);
    for label in &labels {
        let (song, choruses) = (decode(&args.folder.join(&label.file))?, label.choruses()?);
        for ((_, contender), tally) in CONTENDERS.into_iter().zip(&mut tallies) {
            let started = Instant::now();
            let features = contender.features(&song);
            let choices = contender.choose(&features, &mut random)?;
            if !matches!(contender, Contender::Random) {
                tally.time += started.elapsed();
            }
            for choice in &choices {
                tally.add_parts(choice, &features, &choruses);
                if let (Contender::Ours(Method::Tempo | Method::Hook), Some(bpm)) =
                    (contender, label.bpm)
                {
                    tally.add_tempo(choice.bpm, bpm);
                }
            }
        }
    }
    print(&tallies, labels.len());
    Ok(())
}

fn decode(path: &Path) -> Result<Vec<(Vec<f32>, u32)>> {
    let (mut file, mut chunks) = (AudioFile::open(path)?, Vec::new());
    while let Some(audio) = file.next_mono()? {
        chunks.push((audio.samples.to_vec(), audio.sample_rate));
    }
    Ok(chunks)
}

fn print(tallies: &[Tally; CONTENDERS.len()], songs: usize) {
    let last = &tallies[CONTENDERS.len() - 1];
    println!(
        "{songs} songs: {} with chorus times, {} with a tempo\n",
        last.chorus.count, last.tempo_exact.count
    );
    println!(
        "| Measure | {} |",
        CONTENDERS.map(|(name, _)| name).join(" | ")
    );
    println!("|---{}|", "|---".repeat(CONTENDERS.len()));
    let row = |name: &str, cell: &dyn Fn(&Tally) -> String| {
        println!("| {name} | {} |", tallies.each_ref().map(cell).join(" | "));
    };
    row("Chorus found (%)", &|tally| tally.chorus.times(100.0));
    row("Hook in a chorus (%)", &|tally| tally.hook.times(100.0));
    row("Compression ratio (%)", &|tally| {
        tally.compression.times(100.0)
    });
    row("Total segments", &|tally| {
        tally.segments.times(songs as f64)
    });
    row("Total similar segments", &|tally| {
        tally.similar.times(songs as f64)
    });
    row("Tempo within 4% (%)", &|tally| {
        tally.tempo_exact.times(100.0)
    });
    row("The same, octave errors allowed (%)", &|tally| {
        tally.tempo_any_octave.times(100.0)
    });
    row("Time a song, without decoding (ms)", &|tally| {
        format!(
            "{:.1}",
            1000.0 * tally.time.as_secs_f64() / songs.max(1) as f64
        )
    });
}
