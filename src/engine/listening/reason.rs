//! Why a jump went where it did, in words.

use super::jump::Candidate;

/// Unrelated songs score about 14%, and one such pair in five reaches this.
const CLOSE: f32 = 0.35;
/// A lean this large comes only from liked songs.
const LIKED_LEAN: f32 = 0.07;

/// `shared` are the traits that both songs have, such as "fast".
pub(super) fn of_jump(name: &str, to: &Candidate, shared: &[&str]) -> String {
    let Some(likeness) = to.likeness else {
        return format!("Jumped to {name}. Too little was heard yet to compare the songs.");
    };
    let percent = likeness * 100.0;
    if likeness < CLOSE {
        return format!(
            "Nothing is close to your song. Jumped to {name}, only {percent:.0}% alike."
        );
    }
    let mut note = format!("Jumped to {name}, {percent:.0}% alike");
    match shared {
        [] => {}
        [one] => note += &format!(": both are {one}"),
        [some @ .., last] => note += &format!(": both are {} and {last}", some.join(", ")),
    }
    if to.lean >= LIKED_LEAN {
        note += ". It is near your likes too";
    }
    note + "."
}

#[cfg(test)]
mod tests {
    use super::super::jump::tests::candidate;
    use super::*;

    #[test]
    fn a_jump_says_what_the_songs_share_or_that_nothing_is_close() {
        assert_eq!(
            of_jump("Harbour", &candidate(1, 0.72), &["fast", "bright", "dense"]),
            "Jumped to Harbour, 72% alike: both are fast, bright and dense."
        );
        let liked = Candidate {
            lean: 0.1,
            ..candidate(1, 0.5)
        };
        assert_eq!(
            of_jump("Harbour", &liked, &[]),
            "Jumped to Harbour, 50% alike. It is near your likes too."
        );
        assert_eq!(
            of_jump("Harbour", &candidate(1, 0.06), &["dark"]),
            "Nothing is close to your song. Jumped to Harbour, only 6% alike."
        );
    }
}
