//! The home folder, and the settings and stations that people edit.
