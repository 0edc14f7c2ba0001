//! Keys: the table's defaults, patched by the user's settings.

mod key;
mod table;

pub use key::Key;
pub use table::{Action, Entry, TABLE, View};

use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeMap;

#[derive(Clone, Debug)]
pub struct Keymap {
    /// Each action's keys, in the table's order.
    keys: Vec<Vec<Key>>,
}

impl Keymap {
    /// `rebound` gives some actions, by name, other keys in place of their defaults.
    pub fn new(rebound: &BTreeMap<String, Vec<String>>) -> Result<Self> {
        let defaults = TABLE.iter().map(|entry| parse_all(entry.name, entry.keys));
        let mut keys = defaults.collect::<Result<Vec<_>>>()?;
        for (name, written) in rebound {
            let wanted = name.to_lowercase().replace('-', "_");
            let Some(place) = TABLE.iter().position(|entry| entry.name == wanted) else {
                let names: Vec<_> = TABLE.iter().map(|entry| entry.name).collect();
                bail!(
                    "there is no action `{name}`. Use one of {}",
                    names.join(", ")
                );
            };
            keys[place] = parse_all(name, written)?;
        }
        let keymap = Self { keys };
        keymap.refuse_clashes()?;
        Ok(keymap)
    }

    fn refuse_clashes(&self) -> Result<()> {
        for entry in TABLE {
            for (&view, &key) in entry
                .views
                .iter()
                .flat_map(|view| self.keys(entry.action).iter().map(move |key| (view, key)))
            {
                if let Some(other) = self
                    .action(view, key)
                    .filter(|&found| found != entry.action)
                {
                    bail!(
                        "the key `{key}` is bound to both `{}` and `{}`. Give one of them another key",
                        other.entry().name,
                        entry.name
                    );
                }
            }
        }
        Ok(())
    }

    pub fn action(&self, view: View, key: Key) -> Option<Action> {
        let mut offered = TABLE.iter().filter(|entry| entry.views.contains(&view));
        let found = offered.find(|entry| self.keys(entry.action).contains(&key));
        found.map(|entry| entry.action)
    }

    pub fn keys(&self, action: Action) -> &[Key] {
        &self.keys[action as usize]
    }

    /// The key to name in a message.
    pub fn label(&self, action: Action) -> String {
        let first = self.keys(action).first();
        first.map_or_else(
            || format!("(unbound: {})", action.entry().name),
            Key::to_string,
        )
    }
}

fn parse_all(action: &str, written: &[impl AsRef<str>]) -> Result<Vec<Key>> {
    let parse = |text: &str| {
        let key = Key::parse(text).with_context(|| {
            format!(
                "`{action}`: {text:?} is not a key. Write it like \"J\", \"ctrl-d\" or \"pageup\""
            )
        })?;
        ensure!(
            key != Key::INTERRUPT,
            "`{action}`: ctrl-c always quits. Choose another key"
        );
        Ok(key)
    };
    written.iter().map(|text| parse(text.as_ref())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

    fn rebinding(action: &str, key: &str) -> Result<Keymap> {
        Keymap::new(&BTreeMap::from([(action.to_owned(), vec![key.to_owned()])]))
    }

    fn key(text: &str) -> Key {
        Key::parse(text).unwrap()
    }

    #[test]
    fn every_default_key_is_shown_as_it_is_written() {
        for written in TABLE.iter().flat_map(|entry| entry.keys) {
            assert_eq!(key(written).to_string(), *written);
        }
    }

    #[test]
    fn a_capital_is_the_same_key_however_it_is_reported() {
        let reported = KeyEvent::new(KeyCode::Char('J'), KeyModifiers::SHIFT);
        assert_eq!(Key::from(reported), key("J"));
        assert_eq!(key("Shift-j"), key("J"));
        assert_ne!(key("j"), key("J"));
    }

    #[test]
    fn a_rebound_action_gives_up_its_default() {
        let keymap = rebinding("Jump", "ü").unwrap();
        assert_eq!(keymap.action(View::Songs, key("ü")), Some(Action::Jump));
        assert_eq!(keymap.action(View::Songs, key("J")), None);
    }

    #[test]
    fn a_key_may_serve_two_actions_only_in_different_views() {
        assert!(rebinding("play_hook", "a").is_ok());
        let error = rebinding("jump", "a").unwrap_err().to_string();
        assert!(error.contains("`jump` and `add_station`"), "{error}");
    }

    #[test]
    fn unknown_actions_and_keys_are_refused_by_name() {
        for (action, key, cause) in [
            ("jmup", "z", "jmup"),
            ("jump", "hyper-z", "hyper-z"),
            ("jump", "a-b", "a-b"),
            ("jump", "", "not a key"),
            ("jump", "ctrl-c", "always quits"),
        ] {
            let error = rebinding(action, key).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn the_manual_lists_every_action_with_its_keys() {
        let manual = include_str!("../../../docs/keys-and-themes.md");
        for entry in TABLE {
            let row = format!(
                "| `{}` | `{}` | {} |",
                entry.name,
                entry.keys.join("` `"),
                entry.help
            );
            assert!(manual.contains(&row), "the manual lacks {row}");
        }
    }
}
