//! Devices as users name them, and the choice among them.

use super::SoundError;
use serde::Serialize;
use std::fmt;

/// PulseAudio and PipeWire name an output's monitor after it, with this ending.
pub(super) const MONITOR_ENDING: &str = ".monitor";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Output,
    /// Carries what an output plays.
    Monitor,
    /// A microphone or a line input.
    Input,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Output => "output",
            Self::Monitor => "monitor",
            Self::Input => "input",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Device {
    pub id: String,
    pub description: String,
    pub role: Role,
    /// It is used when none is named: the system's output, or that output's monitor.
    pub is_default: bool,
}

impl Device {
    pub fn output(id: &str, description: &str, default_output: Option<&str>) -> Self {
        Self {
            id: id.to_owned(),
            description: crate::text::clean(description),
            role: Role::Output,
            is_default: default_output == Some(id),
        }
    }

    pub fn input(id: &str, description: &str, default_output: Option<&str>) -> Self {
        let monitored = id.strip_suffix(MONITOR_ENDING);
        Self {
            role: monitored.map_or(Role::Input, |_| Role::Monitor),
            is_default: monitored.is_some() && monitored == default_output,
            ..Self::output(id, description, None)
        }
    }

    fn answers_to(&self, name: &str) -> bool {
        let name = name.trim().to_lowercase();
        self.id.to_lowercase() == name || self.description.to_lowercase() == name
    }

    fn monitors(&self, output: &Self) -> bool {
        output.role == Role::Output && self.id.strip_suffix(MONITOR_ENDING) == Some(&output.id)
    }
}

/// Where playback goes, besides `listen`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OutputChoice {
    None,
    Default,
    Named(String),
}

/// A device to capture from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    pub device: Device,
    monitored: Option<Device>,
}

impl Input {
    /// Whether it carries what is played on `output`. Playing such an input would howl.
    pub fn hears(&self, output: &OutputChoice) -> bool {
        self.monitored.as_ref().is_some_and(|device| match output {
            OutputChoice::None => false,
            OutputChoice::Default => device.is_default,
            OutputChoice::Named(name) => device.answers_to(name),
        })
    }
}

/// With no name, the monitor of the default output: never a microphone. An output's name stands
/// for its monitor.
pub fn choose_input(devices: &[Device], name: Option<&str>) -> Result<Input, SoundError> {
    let mut inputs = devices.iter().filter(|device| device.role != Role::Output);
    let monitored = |input: &Device| devices.iter().find(|output| input.monitors(output));
    let device = match name {
        None => inputs
            .find(|input| input.is_default)
            .ok_or(SoundError::NoMonitor)?,
        // A headset's microphone may have the same description as its output: prefer the monitor.
        Some(name) => inputs
            .filter(|&input| {
                input.answers_to(name) || monitored(input).is_some_and(|o| o.answers_to(name))
            })
            .min_by_key(|input| input.role)
            .ok_or_else(|| SoundError::NotFound(crate::text::clean(name)))?,
    };
    Ok(Input {
        device: device.clone(),
        monitored: monitored(device).cloned(),
    })
}

pub fn choose_output(devices: &[Device], name: Option<&str>) -> Result<Device, SoundError> {
    let mut outputs = devices.iter().filter(|device| device.role == Role::Output);
    match name {
        None => outputs
            .find(|output| output.is_default)
            .ok_or(SoundError::NoOutput),
        Some(name) => outputs
            .find(|output| output.answers_to(name))
            .ok_or_else(|| SoundError::NotFound(crate::text::clean(name))),
    }
    .cloned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn desktop() -> Vec<Device> {
        let default = Some("speakers");
        vec![
            Device::input("mic", "Headset", default),
            Device::output("speakers", "Speakers", default),
            Device::output("headset", "Headset", default),
            Device::input("headset.monitor", "Monitor of Headset", default),
            Device::input("speakers.monitor", "Monitor of Speakers", default),
        ]
    }

    fn input(name: Option<&str>) -> Input {
        choose_input(&desktop(), name).unwrap()
    }

    #[test]
    fn a_microphone_is_opened_only_by_its_own_name() {
        assert_eq!(input(None).device.id, "speakers.monitor");
        assert_eq!(input(Some("HEADSET")).device.id, "headset.monitor");
        assert_eq!(input(Some("mic")).device.id, "mic");
    }

    #[test]
    fn without_a_monitor_there_is_no_default_input() {
        let alsa = [Device::output, Device::input].map(|new| new("default", "", Some("default")));
        assert_eq!(choose_input(&alsa, None), Err(SoundError::NoMonitor));
    }

    #[test]
    fn an_input_hears_only_the_output_that_it_monitors() {
        let headset = OutputChoice::Named("Headset".to_owned());
        assert!(input(None).hears(&OutputChoice::Default));
        assert!(!input(None).hears(&headset) && !input(None).hears(&OutputChoice::None));
        assert!(input(Some("headset.monitor")).hears(&headset));
        assert!(!input(Some("mic")).hears(&headset));
    }
}
