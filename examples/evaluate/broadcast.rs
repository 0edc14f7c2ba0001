//! Three stations that share songs, with crossfades, talk, adverts and dead air: are the cuts and
//! kinds found from the audio alone, with titles, and by a library that learns?

use crate::corpus::{self, Chain, RATE, Track, samples};
use anyhow::{Result, ensure};
use fastrand::Rng;
use std::collections::HashMap;
use std::path::PathBuf;
use tunewatch::analysis::frames::{Framer, frames_in, seconds_of};
use tunewatch::analysis::kernels::{add_scaled, dot};
use tunewatch::analysis::segments::{Hint, Segmenter};
use tunewatch::channel::{ChannelEvent, Pipeline, PipelineOptions};
use tunewatch::library::Library;
use tunewatch::model::{Kind, SongId, Span, Voter};
use tunewatch::synth;

const SONGS_EACH: usize = 14;
/// Each station shares half its songs with the one before it.
const SONGS: usize = 2 * SONGS_EACH;
const ADVERT_SECONDS: [f64; 2] = [10.0, 20.0];
const LONGEST_SONG_SECONDS: f64 = 280.0;
const TOLERANCE_SECONDS: f64 = 3.0;
const TITLE_ERROR_SECONDS: f64 = 8.0;

/// Cuts and kinds on three stations mixed from the music
#[derive(clap::Args)]
pub struct Args {
    /// A folder with at least 32 tracks
    music: PathBuf,
    /// A folder of recordings of speech; without it the talk is synthetic
    #[arg(long)]
    speech: Option<PathBuf>,
    /// Picks other songs, in another order
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// A stretch of a station, true or found. `id` tells songs and adverts apart.
#[derive(Clone, Copy)]
struct Row {
    span: Span,
    kind: Kind,
    id: Option<u32>,
}

#[derive(Default)]
struct Station {
    sound: Vec<f32>,
    log: Vec<Row>,
}

pub fn run(args: Args) -> Result<()> {
    let mut random = Rng::with_seed(args.seed);
    let mut studio = Studio::open(&args, &mut random)?;
    let library = Library::temporary()?;
    let mut tallies: [Tally; 3] = Default::default();
    let (mut delays, mut airings) = (Vec::new(), Vec::new());
    let chains = [Chain::Plain, Chain::Station, Chain::Aired(1.02)];
    for (number, chain) in chains.into_iter().enumerate() {
        let station = studio.station(number, &mut random).aired(chain)?;
        let songs = station.log[1..]
            .iter()
            .filter(|row| row.kind == Kind::Music);
        let mut error = || TITLE_ERROR_SECONDS * (2.0 * random.f64() - 1.0);
        let titles = Vec::from_iter(songs.map(|song| frames_in(song.span.start + error())));

        let (alone, live) = segment(&station.sound, &[]);
        let learned = learn(&station.sound, &library);
        tallies[0].add(&station.log, &alone);
        tallies[1].add(&station.log, &segment(&station.sound, &titles).0);
        tallies[2].add(&station.log, &learned);
        for row in &station.log {
            let mut live = live.iter().skip(frames_in(row.span.start) as usize);
            if row.kind == Kind::Talk {
                let frames = live.position(|&kind| kind == Some(Kind::Talk));
                delays.push(frames.map_or(f64::INFINITY, |frames| seconds_of(frames as u64)));
            }
            airings.push((*row, main_row(row, &learned)));
        }
    }

    println!(
        "{} true cuts, found within {TOLERANCE_SECONDS} s\n",
        tallies[0].true_cuts
    );
    println!("| | F-measure | music time | talk time | silence time |\n|---|---|---|---|---|");
    let names = ["audio alone", "titles up to 8 s off", "replays, no titles"];
    for (name, tally) in names.iter().zip(&tallies) {
        println!("| {name} | {} |", tally.figures());
    }
    delays.sort_by(f64::total_cmp);
    println!(
        "\ntalk shows after {:.1} s (median)",
        delays[delays.len() / 2]
    );
    report_replays(&airings, &library);
    Ok(())
}

struct Studio {
    songs: Vec<Vec<f32>>,
    adverts: Vec<Vec<f32>>,
    beds: Vec<Vec<f32>>,
    voices: Vec<Vec<f32>>,
}

impl Studio {
    fn open(args: &Args, random: &mut Rng) -> Result<Self> {
        let mut tracks = corpus::tracks(&args.music)?;
        let wanted = SONGS + 2 * ADVERT_SECONDS.len();
        ensure!(tracks.len() >= wanted, "the folder needs {wanted} tracks");
        random.shuffle(&mut tracks);
        let decode = |tracks: &[Track]| -> Result<Vec<Vec<f32>>> {
            let sound = |track: &Track| Ok(playable(&track.decode(0.0, LONGEST_SONG_SECONDS)?));
            tracks.iter().map(sound).collect()
        };
        let voices = match &args.speech {
            Some(folder) => decode(&corpus::tracks(folder)?)?,
            None => vec![playable(&synth::talk(args.seed, 600.0, RATE))],
        };
        ensure!(!voices.is_empty(), "the speech folder holds no audio");
        let mut studio = Self {
            songs: decode(&tracks[..SONGS])?,
            adverts: Vec::new(),
            beds: decode(&tracks[SONGS..wanted])?,
            voices,
        };
        for seconds in ADVERT_SECONDS {
            let (mut advert, bed) = (studio.talk(seconds), studio.beds.remove(0));
            add_scaled(&mut advert, &bed[bed.len() / 3..], 0.5);
            studio.adverts.push(advert);
        }
        Ok(studio)
    }

    /// The voices take turns and go on where they stopped, since talk that recurs is a spot.
    fn talk(&mut self, seconds: f64) -> Vec<f32> {
        self.voices.rotate_left(1);
        let voice = &mut self.voices[0];
        let talk = Vec::from_iter(voice.iter().cycle().take(samples(seconds)).copied());
        let spoken = talk.len().min(voice.len());
        voice.rotate_left(spoken);
        talk
    }

    fn station(&mut self, number: usize, random: &mut Rng) -> Station {
        let mut playlist = Vec::from_iter((0..SONGS_EACH).map(|n| n + number * SONGS_EACH / 2));
        random.shuffle(&mut playlist);
        let mut station = Station::default();
        for (place, song) in playlist.into_iter().enumerate() {
            station.append(Kind::Music, Some(song), &self.songs[song], random);
            if place % 4 == 1 {
                let mut talk = self.talk(20.0 + 30.0 * random.f64());
                if random.bool() {
                    add_scaled(&mut talk, &self.beds[random.usize(..self.beds.len())], 0.2);
                }
                station.append(Kind::Talk, None, &talk, random);
            } else if place % 4 == 3 {
                let advert = (number + place / 4) % self.adverts.len();
                station.append(
                    Kind::Spot,
                    Some(SONGS + advert),
                    &self.adverts[advert],
                    random,
                );
            } else if place == 6 {
                let hiss = Vec::from_iter((0..samples(20.0)).map(|_| 2e-4 * (random.f32() - 0.5)));
                station.append(Kind::Silence, None, &hiss, random);
            }
        }
        station
    }
}

impl Station {
    /// Two songs in a row are crossfaded, and the true cut is in the middle of the fade.
    fn append(&mut self, kind: Kind, id: Option<usize>, item: &[f32], random: &mut Rng) {
        let blends = kind == Kind::Music && self.log.last().is_some_and(|row| row.kind == kind);
        let overlap = if blends {
            samples(4.0 * random.f64())
        } else {
            0
        };
        let overlap = overlap.min(item.len()).min(self.sound.len());
        let start = self.sound.len() - overlap;
        for (index, (out, next)) in self.sound[start..].iter_mut().zip(item).enumerate() {
            let share = index as f32 / overlap as f32;
            *out = *out * (1.0 - share).sqrt() + next * share.sqrt();
        }
        self.sound.extend(&item[overlap..]);
        let [start, end] = [start + overlap / 2, self.sound.len()].map(|n| n as f64 / RATE as f64);
        if let Some(last) = self.log.last_mut() {
            last.span.end = start;
        }
        let (span, id) = (Span { start, end }, id.map(|id| id as u32));
        self.log.push(Row { span, kind, id });
    }

    fn aired(mut self, chain: Chain) -> Result<Self> {
        self.sound = chain.apply(&self.sound)?;
        if let Chain::Aired(speed) = chain {
            for Row { span, .. } in &mut self.log {
                (span.start, span.end) = (span.start / speed, span.end / speed);
            }
        }
        Ok(self)
    }
}

/// Without its quiet head and tail, and at -20 dB, as playout software has it.
fn playable(sound: &[f32]) -> Vec<f32> {
    let step = samples(0.1);
    let powers = Vec::from_iter(sound.chunks(step).map(|s| dot(s, s) / step as f32));
    let power = powers.iter().sum::<f32>() / powers.len() as f32 + 1e-12;
    let first = powers.iter().position(|&p| p > 0.01 * power).unwrap_or(0);
    let last = powers.iter().rposition(|&p| p > 0.01 * power).unwrap_or(0);
    let (kept, gain) = (&sound[first * step..last * step], 0.1 / power.sqrt());
    kept.iter().map(|sample| sample * gain).collect()
}

/// The final pieces, and the kind that was on show after each frame.
fn segment(sound: &[f32], titles: &[u64]) -> (Vec<Row>, Vec<Option<Kind>>) {
    let (mut segmenter, mut live) = (Segmenter::default(), Vec::new());
    Framer::default().push(sound, RATE, |frame| {
        segmenter.push(frame);
        live.push(segmenter.provisional().last().map(|piece| piece.kind));
        if titles.contains(&(live.len() as u64)) {
            segmenter.hint(Hint::Title(live.len() as u64));
        }
    });
    segmenter.finish();
    let rows = std::iter::from_fn(|| segmenter.pop_committed()).map(|piece| {
        let [start, end] = [piece.start_frame, piece.end_frame].map(seconds_of);
        let (span, kind) = (Span { start, end }, piece.kind);
        Row {
            span,
            kind,
            id: None,
        }
    });
    (rows.collect(), live)
}

fn learn(sound: &[f32], library: &Library) -> Vec<Row> {
    let options = PipelineOptions {
        voter: Voter::default(),
        learn: true,
        history: None,
    };
    let (mut pipeline, mut rows) = (Pipeline::new(library.clone(), options), Vec::new());
    let mut collect = |pipeline: &mut Pipeline| {
        while let Some(event) = pipeline.pop_event() {
            if let ChannelEvent::Closed { segment, .. } = event {
                let [start, end] = [segment.start, segment.end].map(|ticks| ticks.seconds());
                let (span, kind) = (Span { start, end }, segment.kind);
                rows.push(Row {
                    span,
                    kind,
                    id: segment.song.map(|song| song.0),
                });
            }
        }
    };
    for second in sound.chunks(RATE as usize) {
        pipeline.push(second, RATE);
        collect(&mut pipeline);
    }
    pipeline.finish();
    collect(&mut pipeline);
    rows
}

/// The found row that covers the most of a true one.
fn main_row(truth: &Row, found: &[Row]) -> Option<Row> {
    let overlap = |row: &Row| row.span.overlap(truth.span);
    found
        .iter()
        .copied()
        .max_by(|a, b| overlap(a).total_cmp(&overlap(b)))
}

#[derive(Default)]
struct Tally {
    true_cuts: usize,
    made_cuts: usize,
    hits: usize,
    /// For each kind, the share of each true row that was given that kind.
    shares: HashMap<Kind, Vec<f64>>,
}

impl Tally {
    fn add(&mut self, truth: &[Row], found: &[Row]) {
        let cuts = |rows: &[Row]| Vec::from_iter(rows.iter().skip(1).map(|row| row.span.start));
        let (wanted, made) = (cuts(truth), cuts(found));
        let hit = |cut: &&f64| made.iter().any(|at| (at - *cut).abs() <= TOLERANCE_SECONDS);
        self.hits += wanted.iter().filter(hit).count();
        self.true_cuts += wanted.len();
        self.made_cuts += made.len();
        for row in truth {
            let alike = found.iter().filter(|other| other.kind == row.kind);
            let seconds: f64 = alike.map(|other| other.span.overlap(row.span)).sum();
            let shares = self.shares.entry(row.kind).or_default();
            shares.push(seconds / row.span.seconds());
        }
    }

    fn figures(&self) -> String {
        let f_measure = 2.0 * self.hits as f64 / (self.true_cuts + self.made_cuts) as f64;
        let [music, talk, silence] = [Kind::Music, Kind::Talk, Kind::Silence]
            .map(|kind| self.shares[&kind].iter().sum::<f64>() / self.shares[&kind].len() as f64);
        format!("{f_measure:.3} | {music:.3} | {talk:.3} | {silence:.3}")
    }
}

/// `airings` pairs each true row with what it was mostly taken for, in the order of airing.
fn report_replays(airings: &[(Row, Option<Row>)], library: &Library) {
    let song = |found: &Option<Row>| Some(library.songs.resolve(SongId(found.as_ref()?.id?)));
    let (mut replays, mut spots, mut merged) = (Vec::new(), Vec::new(), 0);
    for (place, (truth, found)) in airings.iter().enumerate() {
        let earlier = airings[..place]
            .iter()
            .filter(|(row, _)| row.kind == truth.kind);
        let (same, others): (Vec<_>, Vec<_>) = earlier.partition(|(row, _)| row.id == truth.id);
        let same_song = |(_, other): &&(_, _)| song(found).is_some() && song(other) == song(found);
        match truth.kind {
            Kind::Spot if same.len() >= 2 => {
                spots.push(found.is_some_and(|row| row.kind == Kind::Spot));
            }
            Kind::Music => {
                replays.extend(same.first().map(same_song));
                merged += usize::from(others.iter().any(same_song));
            }
            _ => {}
        }
    }
    let right = |all: &[bool]| format!("{} of {}", all.iter().filter(|&&is| is).count(), all.len());
    println!("replays given the first airing's song: {}", right(&replays));
    println!(
        "adverts called spots from their third airing: {}",
        right(&spots)
    );
    println!("airings merged into another song: {merged}");
}
