//! The alert settings that one station can have of its own.

/// Each takes the place of the setting of the same name, if it is set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StationAlerts {
    pub dead_air_seconds: Option<u32>,
    pub offline_seconds: Option<u32>,
    pub one_side_seconds: Option<u32>,
    pub phase_seconds: Option<u32>,
    pub clipping_seconds: Option<u32>,
    pub low_level_seconds: Option<u32>,
    pub low_level_db: Option<LevelDb>,
    pub mismatch_seconds: Option<u32>,
    pub loops: Option<bool>,
    pub watch_learned_spots: Option<bool>,
    pub watch_learned_songs: Option<bool>,
    pub watch: Option<Vec<String>>,
}

impl StationAlerts {
    /// Whether it turns any alert on, rather than only off.
    pub fn asks_for_any(&self) -> bool {
        let seconds = [
            self.dead_air_seconds,
            self.offline_seconds,
            self.one_side_seconds,
            self.phase_seconds,
            self.clipping_seconds,
            self.low_level_seconds,
        ];
        let switches = [
            self.loops,
            self.watch_learned_spots,
            self.watch_learned_songs,
        ];
        seconds.iter().any(|&seconds| seconds > Some(0))
            || switches.contains(&Some(true))
            || self.low_level_db.is_some()
            || self.watch.as_ref().is_some_and(|words| !words.is_empty())
    }
}

/// A level in dB below full scale.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(try_from = "f32")]
pub struct LevelDb(pub f32);

impl TryFrom<f32> for LevelDb {
    type Error = &'static str;

    fn try_from(db: f32) -> Result<Self, Self::Error> {
        match (-90.0..0.0).contains(&db) {
            true => Ok(Self(db)),
            false => Err("a level is a number of dB between -90 and 0, such as -30"),
        }
    }
}
