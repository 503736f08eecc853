//! `#lang typed/rosette`.

mod language;
mod messages;
mod paper;
mod primitives;
mod programs;
mod soundness;

use crate::project::{Project, Ran};

fn module(language: &str, body: &str) -> Project {
    Project::new().with("main.rkt", format!("#lang {language}\n{body}\n"))
}

fn typecheck(body: &str) -> Ran {
    module("typed/rosette", body).run("typecheck main.rkt")
}

/// With `b` a symbolic boolean and `i` a symbolic integer.
fn with_constants(body: &str) -> Ran {
    typecheck(&format!("(define-symbolic b boolean?) (define-symbolic i integer?)\n{body}"))
}

#[track_caller]
fn accepts(body: &str) {
    with_constants(body).exits(0);
}

#[track_caller]
fn rejects(body: &str, message: &str) {
    with_constants(body).refused_with(&[message]);
}

/// The line of each error.
fn error_lines(ran: &Ran) -> Vec<usize> {
    let places = ran.stderr.lines().filter_map(|line| line.trim().strip_prefix("--> main.rkt:"));
    places.map(|place| place.split(':').next().unwrap().parse().unwrap()).collect()
}
