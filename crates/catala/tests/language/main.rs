//! Source text in, result out.

mod checker;
mod consequences;
mod evaluation;
mod exceptions;
mod externals;
mod fences;
mod files;
mod library;
mod limits;
mod overflow;
mod projects;
mod rejections;
mod syntax;
mod values;
