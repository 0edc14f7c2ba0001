//! The protocol over a Unix socket.
