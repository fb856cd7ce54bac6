//! An X server, which glmark2 needs even off screen.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, ensure};
use x11rb::rust_connection::RustConnection;

/// The user's display, or an Xvfb that lives as long as this value.
pub struct Display {
    pub name: String,
    server: Option<Child>,
    /// A server resets when its last client leaves, and turns away one that comes just then.
    anchor: Option<RustConnection>,
}

impl Display {
    pub fn find_or_start() -> anyhow::Result<Self> {
        let mut display = match std::env::var("DISPLAY") {
            Ok(name) if !name.is_empty() => Self { name, server: None, anchor: None },
            _ => Self::start()?,
        };
        let connected = RustConnection::connect(Some(&display.name));
        display.anchor =
            Some(connected.with_context(|| format!("cannot open {}", display.name))?.0);
        Ok(display)
    }

    fn start() -> anyhow::Result<Self> {
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-nolisten", "tcp", "-terminate"])
            .args(["-screen", "0", "1920x1080x24"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .context("there is no display, and Xvfb (package xvfb) does not start")?;
        let mut announcement = BufReader::new(server.stdout.take().context("Xvfb has no output")?);
        let mut display = Self { name: ":".into(), server: Some(server), anchor: None };
        ensure!(announcement.read_line(&mut display.name)? > 0, "Xvfb stopped at once");
        display.name.truncate(display.name.trim_end().len());
        Ok(display)
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        if let Some(server) = &mut self.server {
            // It can only fail to stop if it has stopped already.
            let _ = server.kill().and_then(|()| server.wait());
        }
    }
}
