//! Where audio comes from: stations and files.

pub mod file;
