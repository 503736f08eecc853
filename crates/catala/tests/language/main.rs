//! Source text in, result out.

mod checker;
mod evaluation;
mod exceptions;
mod externals;
mod files;
mod library;
mod limits;
mod projects;
mod rejections;
mod syntax;
mod values;
