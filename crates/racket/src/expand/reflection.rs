//! The forms by which the library speaks of the user's source and names.
//!
//! | Form | Meaning |
//! |---|---|
//! | `(%site-key)` | a number for the place of the macro's use |
//! | `(%annotated form)` | the quoted form, with such a number at the start of each list |
//! | `(%source-forms)` | for each form of each module: its first and last key, its place, and it annotated |
//! | `(%in-context value body ...)`, `(%context)` | one variable that is outside hygiene |
//! | `(%namespace)` | the module's variables, each a name and a function that gives its value |
//! | `(%prefabs)` | the prefab structures: see `library/structures.rkt` |
//! | `(%with-names ([new "before" name "after"] ...) form ...)` | definitions with names made of others |
//! | `(%if-names (part ...) a b)` | `a` if each part is a name other than `...`, else `b` |
//! | `(%if-positive sum a b)` | `a` or `b`, by a sum of literal integers |

use casuist_core::Span;

use super::{Binding, Expander, ScopeId, Structure};
use crate::syntax::{Fault, Kind, Name, Parsed, Syntax};

pub const FORMS: [&str; 10] = [
    "%if-names",
    "%if-positive",
    "%site-key",
    "%annotated",
    "%source-forms",
    "%in-context",
    "%context",
    "%namespace",
    "%prefabs",
    "%with-names",
];

fn key(site: &Syntax, span: Span, offset: u32) -> Syntax {
    site.make_integer(i64::from(span.source.0) << 32 | i64::from(offset))
}

fn annotated(form: &Syntax) -> Syntax {
    match form.list() {
        Some(items) => form.make_list(
            [key(form, form.span, form.span.start)].into_iter().chain(items.iter().map(annotated)),
        ),
        None => form.clone(),
    }
}

fn literal_sum(form: &Syntax) -> Option<i64> {
    let Some([_, operands @ ..]) = form.list() else { return form.index()?.try_into().ok() };
    let operands: Vec<i64> = operands.iter().map(literal_sum).collect::<Option<_>>()?;
    match (form.head_symbol()?, &operands[..]) {
        ("+", &[a, b]) => a.checked_add(b),
        ("-", &[a, b]) => a.checked_sub(b),
        ("add1", &[a]) => a.checked_add(1),
        ("sub1", &[a]) => a.checked_sub(1),
        _ => None,
    }
}

fn replaced(form: &Syntax, names: &[(&Name, Syntax)]) -> Syntax {
    let kind = match &form.kind {
        Kind::Name(name) => {
            return names.iter().find(|it| it.0 == name).map_or(form, |it| &it.1).clone();
        }
        Kind::List(_) | Kind::Dotted(..) => {
            let ((items, tail), replace) = (form.spine(), |it| replaced(it, names));
            Kind::dotted(items.iter().map(replace).collect(), tail.map(replace))
        }
        _ => return form.clone(),
    };
    Syntax::new(kind, form.span, form.written)
}

impl Expander {
    fn prefab(&mut self, site: &Syntax, declaration: usize) -> Syntax {
        let Structure { name, parent, fields, .. } = self.structures[declaration].clone();
        let this = self.name_for(site, &name, Binding::Structure(self.own_view(declaration)));
        let is_simple = parent.is_none() && fields.iter().all(|field| !field.is_mutable);
        let count = if is_simple { site.make_index(fields.len()) } else { site.make_bool(false) };
        let operand = self.fresh(site);
        let function = |form| {
            let body = site.form(form, [this.clone(), operand.clone()]);
            site.form("lambda", [site.make_list([operand.clone()]), body])
        };
        site.form("list", [this.quoted(), count, function("%is-data"), function("%construct-from")])
    }

    /// What one of [`FORMS`] stands for.
    pub(super) fn reflect(&mut self, form: &str, site: &Syntax, scope: ScopeId) -> Parsed<Syntax> {
        // The null character keeps it apart from the user's names.
        let context = site.make(Kind::Name(Name::plain("the context\0")));
        Ok(match (form, site.operands()?) {
            ("%site-key", []) => key(site, site.span, site.span.start),
            ("%annotated", [form]) => annotated(form).quoted(),
            ("%in-context", [value, body @ ..]) => {
                site.bind(&context, value.clone(), site.block(body))
            }
            ("%if-names", [parts, then, otherwise]) => {
                let is_name = |part: &Syntax| part.symbol().is_some_and(|it| it != "...");
                if parts.expect_list()?.iter().all(is_name) { then } else { otherwise }.clone()
            }
            ("%if-positive", [sum, then, otherwise]) => match literal_sum(sum) {
                Some(value) => if value > 0 { then } else { otherwise }.clone(),
                None => {
                    return Err(Fault::unsupported(sum.span, "a depth that is no sum of literals"));
                }
            },
            ("%context", []) if self.binding_of(&context, scope)?.is_some() => context,
            ("%context", []) => site.make_list([]).quoted(),
            ("%source-forms", []) => {
                let mut modules: Vec<_> = self.modules.iter().filter(|it| !it.is_client).collect();
                modules.sort_by_key(|module| std::cmp::Reverse(module.file));
                let describe = |form: &Syntax| {
                    let at = self.files.sources.locate(form.span);
                    let column = form.span.start as usize - at.source.line_start(at.line());
                    let ends =
                        [form.span.start, form.span.end].map(|offset| key(site, form.span, offset));
                    site.make_list(
                        ends.into_iter()
                            .chain([site.make_string(&format!("{at}:{column}")), annotated(form)]),
                    )
                };
                site.make_list(modules.iter().flat_map(|module| &module.body).map(describe))
                    .quoted()
            }
            ("%namespace", []) => {
                let scopes = self.enclosing(scope).flat_map(|scope| &scope.names);
                let mut names: Vec<Name> = scopes
                    .filter(|it| matches!(it.1, Binding::Variable(_)))
                    .map(|it| it.0.clone())
                    .collect();
                names.sort_by(|a, b| a.symbol.cmp(&b.symbol));
                let entry = |name: Name| {
                    let name = site.make(Kind::Name(name));
                    site.form("%cons", [name.quoted(), site.thunk(name)])
                };
                site.form("list", names.into_iter().map(entry))
            }
            ("%prefabs", []) => {
                let is_known = |&it: &usize| self.structures[it].is_prefab && self.is_original(it);
                let all: Vec<usize> = (0..self.structures.len()).filter(is_known).collect();
                let entries: Vec<Syntax> = all.iter().map(|&it| self.prefab(site, it)).collect();
                site.form("list", entries)
            }
            ("%with-names", [clauses, forms @ ..]) => {
                let mut names = Vec::new();
                for clause in clauses.expect_list()? {
                    let [new, before, name, after] = clause.expect_list()? else {
                        return Err(clause.malformed());
                    };
                    let parts = [before.string(), name.symbol(), after.string()]
                        .map(Option::unwrap_or_default);
                    names.push((new.expect_name()?, name.respelt(&parts.concat())));
                }
                site.form("begin", forms.iter().map(|form| replaced(form, &names)))
            }
            _ => return Err(site.malformed()),
        })
    }
}
