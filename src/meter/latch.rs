//! Verdicts on short stretches to faults that begin once and end once.

use crate::model::Ticks;
use std::ops::Range;

/// A stretch that tells nothing counts this much against a suspicion, so that one fades in time.
const UNSURE_WEIGHT: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Bad,
    Good,
    /// Silence, for one, says nothing of the phase.
    Unsure,
}

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// This much that is bad makes a fault. Zero turns the rule off.
    pub seconds: u32,
    /// Until then, a good second makes up for this many bad ones.
    pub good_weight: f64,
    /// After that, the fault is over when good has outweighed bad by this much.
    pub recovery_seconds: f64,
}

/// From the first bad audio to the last, whenever it was found out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub start: Ticks,
    pub end: Ticks,
    pub is_over: bool,
}

impl Fault {
    pub fn seconds(&self) -> f64 {
        (self.end - self.start).seconds()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Latch {
    latest: Option<Fault>,
    suspected_since: Ticks,
    /// In seconds: for a fault while there is none, and for its end while there is one.
    evidence: f64,
}

impl Latch {
    /// The fault in force, or else the last one. Whoever looks now and then misses none.
    pub fn latest(&self) -> Option<Fault> {
        self.latest
    }

    pub fn is_raised(&self) -> bool {
        self.latest.is_some_and(|fault| !fault.is_over)
    }

    /// Whether a fault is in force, or evidence for one is gathering.
    pub fn is_suspicious(&self) -> bool {
        self.is_raised() || self.evidence > 0.0
    }

    /// Says that what is suspected now began earlier. That does not hasten the fault.
    pub fn backdate(&mut self, start: Ticks) {
        self.suspected_since = self.suspected_since.min(start);
    }

    pub fn push(&mut self, verdict: Verdict, stretch: Range<Ticks>, rule: Rule) {
        let seconds = (stretch.end - stretch.start).seconds();
        if let Some(fault) = self.latest.as_mut().filter(|fault| !fault.is_over) {
            match verdict {
                Verdict::Good => self.evidence += seconds,
                Verdict::Bad if self.evidence > seconds => self.evidence -= seconds,
                Verdict::Bad => (self.evidence, fault.end) = (0.0, stretch.end),
                Verdict::Unsure => {}
            }
            if self.evidence >= rule.recovery_seconds || rule.seconds == 0 {
                (self.evidence, fault.is_over) = (0.0, true);
            }
            return;
        }
        if self.evidence == 0.0 {
            self.suspected_since = stretch.start;
        }
        let weight = match verdict {
            Verdict::Bad => 1.0,
            Verdict::Good => -rule.good_weight,
            Verdict::Unsure => -UNSURE_WEIGHT,
        };
        // `max` also drops the NaN of no time at an infinite weight.
        self.evidence = (self.evidence + weight * seconds).max(0.0);
        if rule.seconds > 0 && self.evidence >= rule.seconds.into() {
            self.evidence = 0.0;
            self.latest = Some(Fault {
                start: self.suspected_since,
                end: stretch.end,
                is_over: false,
            });
        }
    }
}
