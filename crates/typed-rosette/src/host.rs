//! What the type checker asks of the expander: macros, hygienic names and modules.

use casuist_core::Sources;
use casuist_racket_syntax::syntax::{Alias, Name, Parsed, Syntax};

use crate::Typing;

pub trait Host {
    /// The index of the module that is being checked.
    fn module(&self) -> usize;

    fn typing(&mut self) -> &mut Typing;

    fn sources(&self) -> &Sources;

    /// Counts one step against the limit on expansion.
    fn spend(&mut self, site: &Syntax) -> Parsed<()>;

    /// A name that no other code binds. Unbound, it means what the untyped language says.
    fn fresh(&mut self, symbol: &str) -> Name;

    /// A name that means, in any module, what this one means at the top of the current one.
    fn global(&mut self, name: &Name) -> Name;

    /// `None` if it is no pattern macro.
    fn define_macro(&mut self, transformer: &Syntax) -> Parsed<Option<usize>>;

    /// The result, and each alias that it introduces with the name that this stands for.
    fn use_macro(&mut self, index: usize, site: &Syntax) -> Parsed<(Syntax, Vec<(Alias, Name)>)>;

    /// Expands the module that a path names. `None` if it is a library.
    fn load(&mut self, path: &Syntax) -> Parsed<Option<usize>>;
}
