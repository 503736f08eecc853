//! What the command line puts around an export: see `library/conditions.rkt`.

use std::rc::Rc;

use casuist_core::{SourceId, Span};

use super::{Binding, Client, Expander};
use crate::syntax::{Fault, Kind, Name, Parsed, Syntax};
use crate::tree::Home;

/// Bound just after an assumption has held, at the span of its whole text.
pub const ASSUMPTION_MET: &str = "%met";

/// How the structures of a comparison's two versions correspond.
#[derive(Default)]
pub struct Rivalry {
    /// How many the first version declares.
    pub first_structure: usize,
    pub shares_structures: bool,
    /// A name that both give to structures which cannot be taken for one type.
    pub unmatched: Option<Rc<str>>,
}

impl Expander {
    /// Puts the conditions around an export. They see its parameters and all that its module does.
    pub(super) fn frame(
        &mut self,
        site: &Syntax,
        module: usize,
        (home, name): (usize, &str),
        client: &Client,
    ) -> Parsed<()> {
        let export = self.modules[home].exports[name].clone();
        let original =
            self.all_exports().find(|it| it.2.binding == export.binding && it.2.contract.is_some());
        let formals = match original.map_or(export.inner, |it| it.2.inner) {
            Binding::Variable(id) => self.variables[id.0].formals.clone(),
            _ => None,
        };
        let is_plain = |formals: &Syntax| formals.spine().0.iter().all(|it| it.name().is_some());
        // The conditions work out the defaults again, so those must be mere values.
        let has_keywords = |formals: &Syntax| {
            let (parts, is_value) = (formals.spine().0, |it: &Syntax| {
                it.head().is_none() || it.head_symbol() == Some("quote")
            });
            parts.iter().any(|it| it.keyword().is_some())
                && parts
                    .iter()
                    .all(|it| it.couple().ok().is_none_or(|(_, default)| is_value(default)))
        };
        let formals = formals
            .filter(|it| is_plain(it) || has_keywords(it))
            .unwrap_or_else(|| site.respelt("arguments"));
        let (mut before, mut after) = (vec![formals.clone()], Vec::new());
        after.push(site.make(Kind::dotted(vec![site.respelt("result")], Some(formals))));
        for &text in &client.assume {
            let met = Syntax::new(Kind::Name(Name::plain(ASSUMPTION_MET)), self.whole(text), false);
            let mark = site.form("define", [met, site.form("%assume", [self.condition(text)?])]);
            before.push(site.block(&[mark, site.make_bool(false)]));
        }
        for &text in &client.ensure {
            let condition = self.condition(text)?;
            after.push(site.form("%ensure", [condition.clone(), site.form("%place", [condition])]));
        }
        let function = |parts: Vec<Syntax>| {
            site.form("lambda", parts.into_iter().chain([site.make_bool(false)]))
        };
        let mut value = self.name_for(site, name, export.binding);
        if let Some((file, name)) = &client.rival {
            let rival = self.rival(site, module, *file, name)?;
            let place =
                Syntax::new(Kind::Name(Name::plain(name.as_str())), self.modules[home].span, false);
            let operands = [(); 3].map(|()| self.fresh(&place));
            let body = place.form("call-with", operands.clone());
            let call = place.form("lambda", [place.make_list(operands), body]);
            let (place, may_induct) =
                (site.form("%place", [place]), site.make_bool(client.assume.is_empty()));
            value = site.form("%rivalled", [value, rival, call, place, may_induct]);
        }
        let value = site.form("%framed", [value, function(before), function(after)]);
        self.current = Some(module);
        let value = self.expression(&value, self.modules[home].scope)?;
        let variable = self.new_variable(name.into(), site.span, Home::Module(module));

        self.variables[variable.0].definition = Some(Rc::new(value));
        self.modules[module].variables.push(variable);
        self.modules[home].exports[name].binding = Binding::Variable(variable);
        Ok(())
    }

    fn condition(&self, text: SourceId) -> Parsed<Syntax> {
        let [condition] = self
            .read(text)?
            .try_into()
            .map_err(|_| Fault::new(self.whole(text), "expected one expression"))?;
        Ok(condition)
    }

    fn whole(&self, text: SourceId) -> Span {
        Span { source: text, start: 0, end: self.files.sources.get(text).text.len() as u32 }
    }

    /// An export of a file's module, or else of one within it.
    fn rival(
        &mut self,
        site: &Syntax,
        client: usize,
        file: SourceId,
        name: &str,
    ) -> Parsed<Syntax> {
        self.rivalry =
            Some(Rivalry { first_structure: self.structures.len(), ..Rivalry::default() });
        self.file_module(file, false)?;
        let rivalry = self.rivalry.take().unwrap_or_default();
        let is_it = |it: &(usize, &Rc<str>, _)| self.modules[it.0].file == file && **it.1 == *name;
        let found = self.all_exports().find(is_it).map(|(module, _, it)| (module, it.binding));
        let (module, binding) = found.ok_or_else(|| {
            let start = Span { source: file, start: 0, end: 0 };
            Fault::new(start, format!("this file provides no function `{name}`"))
        })?;
        self.modules[client].requires.push(module);
        let marker = site.form("uses", [site.library("shares-structures")]);
        let doubt = rivalry.unmatched.map(|name| {
            let reason =
                format!("the two structures `{name}` differ in fields, or have properties");
            site.form("doubt-in-search", [site.make_string(&reason)])
        });
        let before = rivalry.shares_structures.then_some(marker).into_iter().chain(doubt);
        Ok(site.form("begin", before.chain([self.name_for(site, name, binding)])))
    }
}
