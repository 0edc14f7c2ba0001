//! A small seeded synthesiser, for the demo and the tests.
