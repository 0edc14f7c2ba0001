//! `discover`. It listens by itself, so it needs no engine and Ctrl-C ends it.

use super::likes::percent;
use super::output;
use super::session::{Session, running_engine};
use super::stations::online;
use crate::config::{Home, Origin, Settings, Stations};
use crate::discover::{Candidate, MOST_STATIONS, Ranked, Report, Survey, USUAL_STATIONS};
use crate::engine::admission;
use crate::files;
use crate::library::space::Likes;
use crate::model::SongId;
use crate::protocol::request;
use crate::source::file;
use crate::source::{Network, lists};
use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

/// Of more files than this an even sample is read, which takes about a minute.
const MOST_FILES: usize = 200;
const NAME_CHARS: usize = 32;
const POLL: Duration = Duration::from_millis(50);
const LEADERS_SHOWN: usize = 5;

/// Listen briefly to many stations, and rank them by how much they sound like your music
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tunewatch like ~/Music/Favourites && tunewatch discover --add-best 3
  tunewatch discover --tag jazz --country FR --like song.flac
  tunewatch discover --from stations.m3u")]
pub struct Args {
    /// Only stations of the directory that have this tag
    #[arg(long, conflicts_with = "from")]
    tag: Vec<String>,
    /// Only stations of the directory in this country, by its code or its name
    #[arg(long, conflicts_with = "from")]
    country: Option<String>,
    /// The stations of this list, in place of the directory's
    #[arg(long, value_name = "LIST")]
    from: Option<PathBuf>,
    /// Rank by these files, folders or song ids, in place of your taste
    #[arg(long, value_name = "PATH|SONG", num_args = 1..)]
    like: Vec<PathBuf>,
    /// How many stations to list
    #[arg(long, default_value = "15", value_name = "N")]
    limit: NonZeroUsize,
    /// How many stations to consider, at up to 1 MB each
    #[arg(long, default_value_t = USUAL_STATIONS as u16, value_name = "N",
        value_parser = clap::value_parser!(u16).range(1..=MOST_STATIONS as i64))]
    stations: u16,
    /// Listen again to the stations that are remembered, and refine their sound
    #[arg(long)]
    again: bool,
    /// Add the best N stations, of those that you do not have yet
    #[arg(long, default_value_t = 0, value_name = "N", hide_default_value = true)]
    add_best: usize,
}

#[derive(serde::Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    station: &'a Ranked,
    /// It is among the user's stations.
    added: bool,
}

pub fn run(args: Args, home: &Home, json: bool) -> Result<()> {
    let likes = likes(&args.like, home)?;
    let mut survey = Survey::plan(candidates(&args, home)?, home.data(), args.again);
    listen(&mut survey, &likes)?;
    let report = survey.report(&likes);
    ensure!(
        !report.ranked.is_empty(),
        "no station was playing music: {}. Check the network, then try with --again",
        left_out(&report)
    );

    let mut own: Vec<Origin> = Stations::load(home)?
        .into_iter()
        .map(|one| one.origin)
        .collect();
    let (mut rows, mut notes) = (Vec::new(), Vec::new());
    for station in &report.ranked {
        let Some(candidate) = survey.candidate(station.number) else {
            continue;
        };
        let origin = Origin::Stream(candidate.address().clone());
        if notes.len() < args.add_best && !own.contains(&origin) {
            notes.push(admission::add_discovered(
                home,
                admission::entry_of(candidate),
            )?);
            own.push(origin.clone());
        }
        let added = own.contains(&origin);
        rows.push(Row { station, added });
    }
    if !notes.is_empty()
        && let Some(mut engine) = running_engine(home)?
    {
        engine.call(request::Reload)?;
    }
    rows.truncate(args.limit.get());
    print(&rows, json)?;
    if !json && report.without_music + report.unreachable > 0 {
        output::remark(format_args!("left out: {}", left_out(&report)));
    }
    notes.iter().for_each(output::remark);
    if !json && args.add_best == 0 {
        output::remark("repeat this with --add-best 3 to add the best three; that needs no wait");
    }
    Ok(())
}

fn likes(arguments: &[PathBuf], home: &Home) -> Result<Likes> {
    let (mut songs, mut paths) = (Vec::new(), Vec::new());
    for argument in arguments {
        match argument.to_str().and_then(|text| text.parse().ok()) {
            Some(id) => songs.push(SongId(id)),
            None => paths.extend(file::songs(argument)),
        }
    }
    let mut likes = Likes::default();
    if paths.is_empty() || !songs.is_empty() {
        let songs = (!arguments.is_empty()).then_some(songs);
        likes = Session::new(home).call(request::Taste(songs))?;
    }
    let step = paths.len().div_ceil(MOST_FILES).max(1);
    let sample: Vec<_> = paths.into_iter().step_by(step).collect();
    let sounds = sample.into_par_iter().map(|path| files::sound_of(&path?));
    for sound in sounds.collect::<Vec<_>>() {
        match sound {
            Ok(sound) => likes.liked.push(sound),
            Err(error) => output::remark(error),
        }
    }
    ensure!(
        likes.are_known(),
        "there is no music to compare with. Run `tunewatch like FOLDER` first, or name some with --like"
    );
    Ok(likes)
}

fn candidates(args: &Args, home: &Home) -> Result<Vec<Candidate>> {
    let most = usize::from(args.stations);
    let Some(path) = &args.from else {
        let directory = Settings::load(home)?.directory;
        let (tags, country) = (args.tag.clone(), args.country.clone());
        return online(async |network| {
            admission::candidates(&directory, network, tags, country, most).await
        });
    };
    let listed = lists::read(path)?.stations;
    if listed.len() > most {
        let all = listed.len();
        output::remark(format_args!(
            "taking the first {most} of {all}; --stations takes more"
        ));
    }
    Ok(listed
        .into_iter()
        .take(most)
        .map(Candidate::listed)
        .collect())
}

/// Returns when all were heard. A terminal shows the leaders so far.
fn listen(survey: &mut Survey, likes: &Likes) -> Result<()> {
    let cost = survey.cost();
    if cost.stations == 0 {
        return Ok(());
    }
    output::remark(format_args!(
        "{cost}. Ctrl-C stops, and keeps what was heard."
    ));
    let style = ProgressStyle::with_template("{spinner} {wide_bar} {pos}/{len} {prefix}{msg}")?;
    let progress = ProgressBar::new(cost.stations as u64).with_style(style);
    survey.start(Network::new()?)?;
    while survey.is_listening() {
        std::thread::sleep(POLL);
        progress.set_prefix(format!("{:.0} MB", survey.bytes() as f64 / 1e6));
        let heard = (cost.stations - survey.waiting()) as u64;
        if heard > progress.position() && !progress.is_hidden() {
            let line = |one: &Ranked| format!("\n{:>5}  {}", percent(one.score), short_name(one));
            let ranked = survey.report(likes).ranked;
            progress.set_message(
                ranked
                    .iter()
                    .take(LEADERS_SHOWN)
                    .map(line)
                    .collect::<String>(),
            );
            progress.set_position(heard);
        }
    }
    progress.finish_and_clear();
    Ok(())
}

fn left_out(report: &Report) -> String {
    let counts = [
        (report.without_music, "on talk or silence"),
        (report.unreachable, "that did not play"),
    ];
    let some = counts.iter().filter(|(count, _)| *count > 0);
    let parts: Vec<String> = some.map(|(count, why)| format!("{count} {why}")).collect();
    parts.join(", ")
}

fn short_name(station: &Ranked) -> String {
    station.name.chars().take(NAME_CHARS).collect()
}

fn print(rows: &[Row], json: bool) -> Result<()> {
    let heading = ["FIT", "NAME", "SOUND", "ADDRESS"];
    Ok(output::table(rows, json, heading, |row| {
        let Row { station, added } = row;
        [
            percent(station.score),
            short_name(station) + if *added { " (yours)" } else { "" },
            station.sound.clone(),
            station.url.clone(),
        ]
    })?)
}
