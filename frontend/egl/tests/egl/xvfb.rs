//! A private X server.
#![allow(unsafe_code, reason = "sends a signal")]

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

pub struct Xvfb(Child);

impl Xvfb {
    /// A server, and its name.
    pub fn start(options: &[&str]) -> (Self, String) {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-screen", "0", "64x64x24", "-nolisten", "tcp"]);
        let mut server = Self(command.args(options).stdout(Stdio::piped()).spawn().unwrap());
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
        (server, format!(":{}", number.unwrap().unwrap()))
    }
}

impl Drop for Xvfb {
    fn drop(&mut self) {
        // SAFETY: the child is ours and has not been waited for. It removes its socket on SIGTERM.
        unsafe { libc::kill(self.0.id() as i32, libc::SIGTERM) };
        self.0.wait().unwrap();
    }
}
