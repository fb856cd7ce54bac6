//! Unmodified programs under `tilepipe run`, on a private X server, and beside llvmpipe.

mod browser;
mod desk;
mod games;
mod glmark2;
mod glx;
mod picture;
mod players;
mod replay;
mod utilities;
