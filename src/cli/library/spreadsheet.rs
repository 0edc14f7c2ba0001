//! Rows as CSV that is safe to open in a spreadsheet.

use crate::text::spreadsheet_safe;
use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

/// The columns are these `fields` of the rows' JSON.
pub fn csv<T: Serialize>(rows: &[T], fields: &[&str], with_heading: bool) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    if with_heading {
        writer.write_record(fields)?;
    }
    for row in rows {
        let row = serde_json::to_value(row)?;
        writer.write_record(fields.iter().map(|field| match &row[field] {
            Value::Null => String::new(),
            Value::String(text) => spreadsheet_safe(text).into_owned(),
            number => number.to_string(),
        }))?;
    }
    Ok(writer.into_inner()?)
}
