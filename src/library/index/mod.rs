//! Finds and follows a recording among all that were learned.
