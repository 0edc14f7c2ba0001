//! Which series there are, and how they are written.
//!
//! A value that is not known, such as the level of a channel that is offline, has no series. Titles
//! are left out: each would be a new series for Prometheus to keep.

use crate::model::Kind;
use crate::protocol::{ChannelRow, ChannelState, Snapshot};

/// A name after `tunewatch_`, its help, and how to read it. A name in `_total` is a counter's.
type Metric<T> = (&'static str, &'static str, fn(&T) -> Option<f64>);

const OF_ENGINE: [Metric<Snapshot>; 4] = [
    ("channels", "Channels in the stations file.", |it| {
        Some(it.totals.channels as f64)
    }),
    ("songs", "Songs in the library.", |it| {
        Some(it.totals.songs as f64)
    }),
    ("alerts", "Alerts in force.", |it| {
        Some(it.totals.alerts as f64)
    }),
    (
        "problems",
        "Things that the engine cannot do just now, such as save.",
        |it| Some(it.problems.len() as f64),
    ),
];

const OF_CHANNEL: [Metric<ChannelRow>; 13] = [
    ("channel_live", "Whether audio is arriving.", |it| {
        flag(it.state == ChannelState::Live)
    }),
    ("channel_paused", "Whether the user has paused it.", |it| {
        flag(it.state == ChannelState::Paused)
    }),
    (
        "channel_resting",
        "Whether the engine has disconnected it, for want of data or descriptors.",
        |it| flag(it.state == ChannelState::Resting),
    ),
    (
        "channel_recorded",
        "Whether the recorder keeps its audio.",
        |it| flag(it.recorded),
    ),
    (
        "channel_level_dbfs",
        "The level now, in dB of full scale.",
        |it| it.level_db.map(hundredths),
    ),
    (
        "channel_loudness_lufs",
        "Loudness over the last 30 s, after EBU R 128.",
        |it| it.loudness_lufs.map(hundredths),
    ),
    (
        "channel_short_term_lufs",
        "Loudness over the last 3 s.",
        |it| it.short_term_lufs.map(hundredths),
    ),
    (
        "channel_peak_dbfs",
        "The largest sample of the last 30 s, in dB of full scale.",
        |it| it.peak_db.map(hundredths),
    ),
    (
        "channel_segment_seconds",
        "How long the present song, talk, spot or silence has been on.",
        |it| it.kind.map(|_| it.seconds),
    ),
    (
        "channel_lag_seconds",
        "Audio that has arrived and waits to be analysed.",
        |it| Some(it.lag_seconds),
    ),
    (
        "channel_audio_seconds_total",
        "Audio that was analysed.",
        |it| Some(it.audio_seconds),
    ),
    (
        "channel_received_bytes_total",
        "Bytes that were downloaded.",
        |it| Some(it.bytes as f64),
    ),
    (
        "channel_reconnects_total",
        "Connections after the first.",
        |it| Some(it.reconnects.into()),
    ),
];

const KINDS: [Kind; 4] = [Kind::Music, Kind::Talk, Kind::Spot, Kind::Silence];

/// `None` stands for an engine that does not answer.
pub fn render(engine: Option<&Snapshot>) -> String {
    let mut text = Text::default();
    text.family("up", "Whether the engine answers.");
    text.sample(&[], flag(engine.is_some()));
    let Some(engine) = engine else {
        return text.written;
    };
    for (name, help, value) in OF_ENGINE {
        text.family(name, help);
        text.sample(&[], value(engine));
    }
    for (name, help, value) in OF_CHANNEL {
        text.family(name, help);
        for row in &engine.channels {
            text.sample(&[("channel", &row.name)], value(row));
        }
    }
    text.family(
        "channel_kind",
        "1 for what the channel carries now, and 0 for the other kinds.",
    );
    for row in engine
        .channels
        .iter()
        .filter(|row| row.state == ChannelState::Live)
    {
        for kind in KINDS {
            let labels = [("channel", &*row.name), ("kind", &kind.to_string())];
            text.sample(&labels, row.kind.and_then(|now| flag(now == kind)));
        }
    }
    text.family(
        "channel_delay_seconds",
        "How far a copy or a relay is behind its original.",
    );
    for row in &engine.channels {
        if let Some(original) = row.relay_of.as_ref().or(row.copy_of.as_ref()) {
            text.sample(
                &[("channel", &row.name), ("original", original)],
                row.delay_seconds,
            );
        }
    }
    text.family(
        "alert",
        "1 for each alert in force. One that concerns all stations has no channel.",
    );
    for row in &engine.channels {
        for alert in &row.alerts {
            text.sample(
                &[("channel", &row.name), ("alert", &alert.to_string())],
                flag(true),
            );
        }
    }
    for active in engine
        .alerts
        .iter()
        .filter(|active| active.channel.is_none())
    {
        text.sample(&[("alert", &active.alert.to_string())], flag(true));
    }
    text.written
}

fn flag(is_set: bool) -> Option<f64> {
    Some(u8::from(is_set).into())
}

fn hundredths(decibels: f32) -> f64 {
    (f64::from(decibels) * 100.0).round() / 100.0
}

#[derive(Default)]
struct Text {
    written: String,
    name: &'static str,
}

impl Text {
    /// Starts the metric to which the next samples belong.
    fn family(&mut self, name: &'static str, help: &str) {
        let kind = if name.ends_with("_total") {
            "counter"
        } else {
            "gauge"
        };
        self.written +=
            &format!("# HELP tunewatch_{name} {help}\n# TYPE tunewatch_{name} {kind}\n");
        self.name = name;
    }

    fn sample(&mut self, labels: &[(&str, &str)], value: Option<f64>) {
        let Some(value) = value.filter(|value| value.is_finite()) else {
            return;
        };
        let label = |(name, text): &(&str, &str)| {
            let escaped = text
                .replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('\n', "\\n");
            format!("{name}=\"{escaped}\"")
        };
        let labels = match labels {
            [] => String::new(),
            _ => format!("{{{}}}", Vec::from_iter(labels.iter().map(label)).join(",")),
        };
        self.written += &format!("tunewatch_{}{labels} {value}\n", self.name);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::{ActiveAlert, Alert};

    #[test]
    fn what_is_known_has_a_series_and_the_manual_names_every_metric() {
        let copy = ChannelRow {
            name: "Web".into(),
            relay_of: Some("Studio".into()),
            delay_seconds: Some(7.25),
            loudness_lufs: Some(-14.1),
            peak_db: Some(f32::NEG_INFINITY),
            alerts: vec![Alert::DeadAir],
            ..ChannelRow::default()
        };
        let network = ActiveAlert {
            alert: Alert::Network,
            channel: None,
            since: jiff::Timestamp::UNIX_EPOCH,
            message: String::new(),
        };
        let text = render(Some(&Snapshot {
            channels: vec![copy],
            alerts: vec![network],
            ..Snapshot::default()
        }));
        for line in [
            r#"tunewatch_channel_delay_seconds{channel="Web",original="Studio"} 7.25"#,
            r#"tunewatch_channel_loudness_lufs{channel="Web"} -14.1"#,
            r#"tunewatch_alert{channel="Web",alert="dead-air"} 1"#,
            r#"tunewatch_alert{alert="network"} 1"#,
        ] {
            assert!(
                text.lines().any(|written| written == line),
                "{line} in {text}"
            );
        }
        assert!(!text.contains("dbfs{"));
        let manual = include_str!("../../docs/metrics.md");
        for declared in text.lines().filter_map(|line| line.strip_prefix("# TYPE ")) {
            let name = declared.split(' ').next().unwrap();
            assert!(manual.contains(&format!("`{name}`")), "{name}");
        }
    }
}
