//! Audacity's labels: a start, an end and a text on each line, with tabs between them.
//!
//! Audacity writes the decimal mark of its locale, and follows a label with a line of frequencies
//! if it has any. People also type such files, and pass them through spreadsheets.

use super::{Cause, Label, numbered_lines};
use crate::source::limits;
use crate::text;

/// The first that parts two times from the rest of a line is its separator.
const SEPARATORS: [char; 5] = ['\t', ';', '|', ' ', ','];
/// A year. Anything later is a date or a count of samples.
const LATEST_SECONDS: f64 = 366.0 * 86_400.0;

pub fn parse(text: &str) -> Result<Vec<Label>, Cause> {
    let (mut labels, mut has_ranges, mut first_lone_time) = (Vec::new(), false, None);
    for (number, line) in numbered_lines(text) {
        let is_empty_row = line.chars().all(|c| SEPARATORS.contains(&c));
        // A spreadsheet's errors start with the same sign as a comment.
        let is_comment =
            line.starts_with('#') && !line.split('\t').any(|cell| seconds(cell).is_some());
        if is_empty_row
            || is_comment
            || line.starts_with('\\')
            || (labels.is_empty() && is_header(line))
        {
            continue;
        }
        let (label, has_end) = label(line).map_err(|why| Cause::Line(number, why))?;
        labels.push(label);
        has_ranges |= has_end;
        if !has_end {
            first_lone_time.get_or_insert(number);
        }
    }
    if let (true, Some(number)) = (has_ranges, first_lone_time) {
        let why = "it has one time where other lines have two; write its start and its end";
        return Err(Cause::Line(number, why.to_owned()));
    }
    labels.sort_by(|a, b| a.start.total_cmp(&b.start));
    Ok(labels)
}

fn is_header(line: &str) -> bool {
    let line = line.trim_start_matches('"').to_lowercase();
    let names_a_start = ["start", "begin", "time"].map(|word| line.starts_with(word));
    names_a_start.contains(&true) && !line.contains(|c: char| c.is_ascii_digit())
}

/// Also says whether the line had an end.
fn label(line: &str) -> Result<(Label, bool), String> {
    if line.len() > limits::LABEL_BYTES {
        let limit = limits::LABEL_BYTES >> 10;
        return Err(format!("longer than the limit of {limit} kB for a title"));
    }
    let range = SEPARATORS.iter().find_map(|&separator| {
        let (start, rest) = time_and_rest(line, separator)?;
        let (end, text) = time_and_rest(rest, separator)?;
        Some((start, end, text))
    });
    // A point may be given by one time. A third cell means that the second was meant as an end.
    let point = time_and_rest(line, '\t').filter(|(_, text)| !text.contains('\t'));
    let Some((start, end, text)) = range.or(point.map(|(at, text)| (at, at, text))) else {
        let shown: String = text::clean(line).chars().take(40).collect();
        return Err(format!(
            "\"{shown}\" is not a label; write the start, a tab, the end, a tab and the title, \
             with the times in seconds"
        ));
    };
    if end < start {
        return Err(format!("it ends at {end} s, before its start at {start} s"));
    }
    // Audacity lets a label be dragged to before the audio.
    let label = Label {
        start: start.max(0.0),
        end: end.max(0.0),
        text: unquote(text.trim()),
    };
    Ok((label, range.is_some()))
}

fn time_and_rest(line: &str, separator: char) -> Option<(f64, &str)> {
    let line = line.trim_start_matches(' ');
    let (time, rest) = line.split_once(separator).unwrap_or((line, ""));
    Some((seconds(time.trim().trim_matches('"'))?, rest))
}

/// `75.5`, `75,5`, `1:15.5` or `0:01:15.5`.
fn seconds(time: &str) -> Option<f64> {
    if time.matches(':').count() > 2 {
        return None;
    }
    let mut total = 0.0;
    for part in time.split(':') {
        total = total * 60.0 + part.replace(',', ".").parse::<f64>().ok()?;
    }
    (total.abs() <= LATEST_SECONDS).then_some(total)
}

/// A spreadsheet quotes a whole cell, and doubles the quotation marks inside it.
fn unquote(cell: &str) -> String {
    let inner = cell.strip_prefix('"').and_then(|c| c.strip_suffix('"'));
    match inner {
        Some(inner) if !inner.replace("\"\"", "").contains('"') => inner.replace("\"\"", "\""),
        _ => cell.to_owned(),
    }
}
