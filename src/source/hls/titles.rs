//! Makes one line of titles from the three things that HLS may say of a segment.
//!
//! A cue, or an advert's label on the `#EXTINF` line, outranks everything for as long as it lasts.
//! Otherwise a station may speak both in labels and in ID3 tags, and one of the two is often a fixed
//! slogan. The tags are believed, unless only the labels have ever changed.

use crate::source::{StationEvent, Title};

#[derive(Default)]
pub struct Titles {
    labels: Carrier,
    tags: Carrier,
    /// The latest label as it was written and as it was read. Most segments repeat it.
    read: Option<(String, Title)>,
    /// Whether the latest label has stood for more than a segment. One that never does is a counter.
    label_has_stood: bool,
    told: Option<Title>,
}

#[derive(Default)]
struct Carrier {
    latest: Option<Title>,
    has_changed: bool,
    /// A break has begun since it last spoke.
    is_stale: bool,
}

impl Carrier {
    fn hear(&mut self, title: Title, may_count: bool) {
        self.has_changed |= may_count && self.latest.as_ref().is_some_and(|old| *old != title);
        (self.latest, self.is_stale) = (Some(title), false);
    }
}

impl Titles {
    /// Takes what one segment held, and gives it back with the titles that are to be believed.
    pub fn of_segment(
        &mut self,
        label: Option<&str>,
        is_cued: bool,
        events: impl IntoIterator<Item = StationEvent>,
    ) -> Vec<StationEvent> {
        let label = label.map(|label| self.read(label));
        let mut events: Vec<_> = events.into_iter().collect();
        let is_tag = |event: &StationEvent| matches!(event, StationEvent::Title(_));
        if is_cued || label.as_ref().is_some_and(|label| label.advert) {
            (self.labels.is_stale, self.tags.is_stale) = (true, true);
            events.retain(|event| !is_tag(event));
            events.splice(..0, self.tell(blank(true)));
            return events;
        }
        if let Some(label) = label {
            let is_same = self.labels.latest.as_ref() == Some(&label);
            self.labels.hear(label, self.label_has_stood);
            self.label_has_stood = is_same;
        }
        let mut told = Vec::with_capacity(events.len() + 1);
        // A tag may come a little into the first segment, and the label must not get in before it.
        let waits_for_tag = self.told.is_none() && events.iter().any(is_tag);
        if !waits_for_tag && !events.first().is_some_and(is_tag) {
            told.extend(self.believed().and_then(|title| self.tell(title)));
        }
        for event in events {
            match event {
                StationEvent::Title(tag) => {
                    self.tags.hear(tag, true);
                    told.extend(self.believed().and_then(|title| self.tell(title)));
                }
                other => told.push(other),
            }
        }
        told
    }

    fn read(&mut self, label: &str) -> Title {
        self.read.take_if(|(written, _)| written != label);
        let read = || (label.to_owned(), Title::announced(label));
        self.read.get_or_insert_with(read).1.clone()
    }

    fn believed(&self) -> Option<Title> {
        let tags_win = self
            .tags
            .latest
            .as_ref()
            .is_some_and(|tag| tag.advert || self.tags.has_changed || !self.labels.has_changed);
        let carrier = if tags_win { &self.tags } else { &self.labels };
        if carrier.is_stale {
            Some(blank(false))
        } else {
            carrier.latest.clone()
        }
    }

    fn tell(&mut self, title: Title) -> Option<StationEvent> {
        let is_new = self.told.as_ref() != Some(&title);
        self.told = Some(title.clone());
        is_new.then_some(StationEvent::Title(title))
    }
}

fn blank(advert: bool) -> Title {
    Title {
        advert,
        ..Title::announced("")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each segment is `label/tag`, and a `!` before it is a cue. Gives the titles, `AD` for an advert.
    fn told(segments: &[&str]) -> Vec<String> {
        let mut titles = Titles::default();
        let events = segments.iter().flat_map(|segment| {
            let (label, tag) = segment.trim_start_matches('!').split_once('/').unwrap();
            let tag = (!tag.is_empty()).then(|| StationEvent::Title(Title::announced(tag)));
            let held = tag.into_iter().chain([StationEvent::Packets(Vec::new())]);
            titles.of_segment(
                (!label.is_empty()).then_some(label),
                segment.starts_with('!'),
                held,
            )
        });
        let texts = events.filter_map(|event| match event {
            StationEvent::Title(title) if title.advert => Some("AD".to_owned()),
            StationEvent::Title(title) => Some(title.text),
            _ => None,
        });
        texts.collect()
    }

    #[test]
    fn the_carrier_that_changes_is_believed() {
        assert_eq!(told(&["FM/One", "FM/", "FM/Two", "FM/"]), ["One", "Two"]);
        assert_eq!(
            told(&["One/FM", "One/FM", "Two/FM", "Two/FM"]),
            ["FM", "Two"]
        );
        assert_eq!(told(&["n1/One", "n2/", "n3/", "n4/Two"]), ["One", "Two"]);
        assert_eq!(told(&["One/", "/", "Two/"]), ["One", "Two"]);
        assert!(told(&["/", "/"]).is_empty());
    }

    #[test]
    fn a_break_hides_every_title_and_has_an_end() {
        assert_eq!(
            told(&["/One", "Advertisement/Shop", "/Two"]),
            ["One", "AD", "Two"]
        );
        assert_eq!(
            told(&["FM/One", "!FM/Shop", "!FM/", "FM/", "FM/Two"]),
            ["One", "AD", "", "Two"]
        );
        assert_eq!(told(&["/", "!/", "/"]), ["AD", ""]);
        assert_eq!(told(&["One/", "!One/", "One/"]), ["One", "AD", "One"]);
        assert_eq!(told(&["One/", "One/", "Two/Advertisement"]), ["One", "AD"]);
    }
}
