//! Each command and view of the library, until its result is printed or on screen.

use crate::binary::Tunewatch;
use crate::measure::{median_of, wall_seconds};
use crate::programme::text;
use crate::screen::Screen;
use anyhow::Result;
use std::path::Path;

/// `CLIP` stands for five seconds of audio.
const QUESTIONS: [&str; 24] = [
    "status",
    "metrics",
    "events --since 7d --no-follow",
    "songs",
    "songs --sort recent --limit 50",
    "songs --sort title --limit 50",
    "songs --sort taste --limit 50",
    "songs --only suggested --limit 50",
    "songs kalo --limit 50",
    "playlist",
    "taste",
    "similar 1",
    "identify CLIP",
    "why 1",
    "clusters",
    "history",
    "history --since 1h",
    "history --song 1",
    "history kalomi",
    "report songs --limit 100",
    "report artists --limit 100",
    "report hours",
    "report uptime",
    "analyze --all --what sound",
];
/// Each with the command that takes it back.
const CHANGES: [(&str, &str); 4] = [
    ("like 2", "like --undo 2"),
    ("rename 2 Other", "undo"),
    ("mark 2 spot", "undo"),
    ("merge 1 2", "undo"),
];
/// Each with its key.
const VIEWS: [(&str, &str); 4] = [
    ("Clusters", "2"),
    ("Songs", "3"),
    ("History", "4"),
    ("Reports", "7"),
];

/// Names and seconds, through the engine that runs in `home`. A view is filled when it shows `title`.
pub fn time_all(home: &Tunewatch, clip: &Path, title: &str) -> Result<Vec<(String, f64)>> {
    let run = |command: &str| {
        let word = |word| if word == "CLIP" { text(clip) } else { word };
        wall_seconds(|| home.run(&Vec::from_iter(command.split(' ').map(word))))
    };
    run("like 1");
    let mut times = Vec::new();
    for command in QUESTIONS {
        times.push((format!("`{command}`"), median_of(3, || run(command))));
    }
    for (command, back) in CHANGES {
        let there_and_back = || run(command).max(run(back));
        times.push((format!("`{command}`"), median_of(3, there_and_back)));
    }
    times.push(("`backup`".into(), run("backup copy.db")));
    std::fs::remove_file(home.path("copy.db"))?;

    for (view, key) in VIEWS {
        let seconds = Screen::open(home)?.seconds_until(key, title)?;
        times.push((format!("The {view} view"), seconds));
    }
    Ok(times)
}
