//! `search`: lists stations of the directory, and adds one of them.
//!
//! The directory's order changes by the minute, and differs between its servers. So the rows that
//! were shown are kept for a day, and `--add` takes its number from them.

use super::online;
use crate::cli::output;
use crate::config::{Home, Settings, write_private};
use crate::engine::admission;
use crate::source::daily_cost;
use crate::source::directory::{Found, MOST_ROWS, Page, Search};
use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

// These keep a result on one line.
const LISTED_NAME_CHARS: usize = 40;
const LISTED_TAGS: usize = 3;
const KEPT_SEARCHES: usize = 10;
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(24);

#[derive(clap::Args)]
pub struct Args {
    /// Words that are all in the station's name, in any order
    #[arg(required_unless_present_any = ["tag", "country", "add"])]
    words: Vec<String>,
    /// A genre or another tag, matched whole. May be repeated
    #[arg(long)]
    tag: Vec<String>,
    /// A two-letter code, or the country's English name
    #[arg(long)]
    country: Option<String>,
    /// How many results make a page
    #[arg(long, value_name = "N", default_value = "50")]
    limit: NonZeroUsize,
    /// Which page to show
    #[arg(long, value_name = "N", default_value = "1")]
    page: NonZeroUsize,
    /// Add the result that was shown with this number. Alone, it means the last search
    #[arg(long, value_name = "N")]
    add: Option<NonZeroUsize>,
}

/// Gives a message if it added a station.
pub fn run(args: Args, home: &Home, json: bool) -> Result<Option<String>> {
    let search = Search {
        words: args.words.join(" ").to_lowercase(),
        tags: args.tag.iter().map(|tag| tag.to_lowercase()).collect(),
        country: args.country.map(|country| country.to_lowercase()),
    };
    if let Some(number) = args.add {
        let pick = pick(home, &search, number.get())?;
        return online(async |network| admission::add_found(home, &network, pick).await).map(Some);
    }
    let skip = (args.page.get() - 1).saturating_mul(args.limit.get());
    let page = fetch(home, &search, skip, args.limit.get())?;
    // A full disk must not keep the results from being shown.
    let _ = Shown::keep(home, search, skip, &page.found);
    list(&page.found, skip, json)?;
    let next = page.more.then(|| {
        format!(
            "More stations match; --page {} shows the next.",
            args.page.get() + 1
        )
    });
    if json {
        next.iter().for_each(output::remark);
    } else if page.found.is_empty() && skip == 0 {
        output::line("No station matches. Try fewer words, or --tag with a genre.")?;
    } else if page.found.is_empty() {
        output::line("There are no results on that page.")?;
    } else {
        next.iter().try_for_each(output::line)?;
        output::line("`tunewatch search --add N` adds one.")?;
    }
    Ok(None)
}

fn fetch(home: &Home, search: &Search, skip: usize, limit: usize) -> Result<Page> {
    ensure!(
        skip < MOST_ROWS,
        "a search ends at {MOST_ROWS} results; narrow it with more words or a tag"
    );
    let settings = Settings::load(home)?.directory;
    online(async |network| {
        Ok(admission::directory(&settings, network)?
            .search(search, skip, limit)
            .await?)
    })
}

fn pick(home: &Home, search: &Search, number: usize) -> Result<Found> {
    let means_last = *search == Search::default();
    let mut kept = Shown::load(home).into_iter();
    let found = match kept.rfind(|shown| means_last || shown.search == *search) {
        Some(mut shown) if means_last || shown.rows.contains_key(&number) => {
            shown.rows.remove(&number)
        }
        _ => {
            ensure!(
                !means_last,
                "no search was made in the last day; give words or --tag"
            );
            fetch(home, search, number - 1, 1)?.found.pop()
        }
    };
    found.with_context(|| {
        format!("the search has no result {number}; run it without --add to see them")
    })
}

/// The rows of one search that were listed, by their numbers.
#[derive(Serialize, Deserialize)]
struct Shown {
    search: Search,
    time: Timestamp,
    rows: BTreeMap<usize, Found>,
}

impl Shown {
    fn path(home: &Home) -> PathBuf {
        home.data().join("searches.json")
    }

    /// The oldest first.
    fn load(home: &Home) -> Vec<Self> {
        let bytes = std::fs::read(Self::path(home)).unwrap_or_default();
        let mut kept: Vec<Self> = serde_json::from_slice(&bytes).unwrap_or_default();
        kept.retain(|shown| Timestamp::now().duration_since(shown.time) < KEPT_FOR);
        kept
    }

    fn keep(home: &Home, search: Search, skip: usize, found: &[Found]) -> Result<()> {
        let mut kept = Self::load(home);
        // If the new rows cannot be written, the old ones must not be taken for them.
        let _ = std::fs::remove_file(Self::path(home));
        let earlier = kept.extract_if(.., |shown| shown.search == search).last();
        let mut rows = earlier
            .filter(|_| skip > 0)
            .map(|shown| shown.rows)
            .unwrap_or_default();
        rows.extend((skip + 1..).zip(found.iter().cloned()));
        let time = Timestamp::now();
        kept.push(Self { search, time, rows });
        let newest = &kept[kept.len().saturating_sub(KEPT_SEARCHES)..];
        Ok(write_private(
            &Self::path(home),
            &serde_json::to_vec(newest)?,
        )?)
    }
}

fn list(found: &[Found], skip: usize, json: bool) -> Result<()> {
    let mut number = skip;
    let heading = ["N", "NAME", "COUNTRY", "FORMAT", "COST", "TAGS"];
    Ok(output::table(found, json, heading, |station| {
        number += 1;
        let cost = station.kbps.map(|kbps| daily_cost(kbps.into()));
        [
            number.to_string(),
            station.name.chars().take(LISTED_NAME_CHARS).collect(),
            station.country.clone().unwrap_or_default(),
            station.codec.clone().unwrap_or_default(),
            cost.unwrap_or_default(),
            station.tags[..station.tags.len().min(LISTED_TAGS)].join(", "),
        ]
    })?)
}
