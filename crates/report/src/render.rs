//! The two formats that every report has.

use serde::Serialize;

use crate::exit::Exit;
use crate::json;

/// What a rendering shows.
#[derive(Clone, Copy, Default)]
pub struct View {
    /// The time taken and the work done.
    pub stats: bool,
}

pub trait Render {
    type Data: Serialize;

    fn exit(&self) -> Exit;

    /// With terminal styles, and no final line break.
    fn text(&self, view: View) -> String;

    fn data(&self, view: View) -> Self::Data;

    /// One line.
    fn json(&self, view: View) -> String {
        json::line(&self.data(view))
    }
}
