//! Files through the same analysis as channels: learn, scan, identify and compare.
