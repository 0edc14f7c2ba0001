//! Standard output, a flushed line at a time. Unlike `println!`, a closed pipe is an error that
//! ends the command quietly, not a panic.

use serde::Serialize;
use std::fmt::Display;
use std::io::{self, Write};
use unicode_width::UnicodeWidthStr;

pub const REMARK_PREFIX: &str = "tunewatch: ";

pub fn line(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

pub fn json_line(row: &impl Serialize) -> io::Result<()> {
    line(serde_json::to_string(row)?)
}

/// Says what a command did.
pub fn done(message: &str, json: bool) -> io::Result<()> {
    if json {
        json_line(&serde_json::json!({ "message": message }))
    } else {
        line(message)
    }
}

/// A line on standard error, which may itself be gone after a hang-up.
pub fn remark(text: impl Display) {
    let mut text = text.to_string();
    // An address may have been given where a file or a name belongs.
    if text.contains("://") {
        text = crate::source::secrets::mask_text(&text);
    }
    let _ = writeln!(io::stderr(), "{REMARK_PREFIX}{text}");
}

/// Rows as JSON Lines, or for people as aligned columns under a heading.
pub fn table<T: Serialize, const COLUMNS: usize>(
    rows: &[T],
    json: bool,
    heading: [&str; COLUMNS],
    cells: impl FnMut(&T) -> [String; COLUMNS],
) -> io::Result<()> {
    if json || rows.is_empty() {
        return rows.iter().try_for_each(json_line);
    }
    let rows: Vec<_> = [heading.map(str::to_owned)]
        .into_iter()
        .chain(rows.iter().map(cells))
        .collect();
    let widths: [usize; COLUMNS] = std::array::from_fn(|column| {
        rows.iter()
            .map(|row| row[column].width())
            .max()
            .unwrap_or(0)
    });
    rows.iter().try_for_each(|row| {
        let padded = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| cell.clone() + &" ".repeat(width + 2 - cell.width()));
        line(padded.collect::<String>().trim_end())
    })
}

/// Asks a question, to which any answer but yes is no.
pub fn confirms(question: &str) -> io::Result<bool> {
    let is_typed = io::IsTerminal::is_terminal(&io::stdin());
    let ending = if is_typed { " " } else { "\n" };
    write!(io::stderr(), "{question} [y/N]{ending}")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
