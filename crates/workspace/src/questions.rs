//! A module for each question, with its options and its method of [`crate::Workspace`].

pub mod check;
mod combine;
pub mod diff;
mod init;
pub mod mutate;
mod population;
pub mod reach;
pub mod replay;
pub mod run;
pub mod schedule;
pub mod solve;
pub mod tests;
