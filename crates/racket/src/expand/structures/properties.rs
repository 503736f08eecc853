//! The `#:property` and `#:methods` of a structure.

use std::rc::Rc;

use super::declaration::Declaration;
use super::{Structure, Target};
use crate::expand::bodies::Item;
use crate::expand::{Binding, Expander};
use crate::syntax::{Parsed, Syntax};
use crate::tree::{Home, VariableId};

impl Expander {
    pub(super) fn property_list(
        &mut self,
        site: &Syntax,
        declaration: &Declaration,
        structure: &Structure,
    ) -> Syntax {
        let first_own = site.make_index(structure.fields.len() - declaration.fields.len());
        let mutable = site.make_list(declaration.fields.iter().map(|it| site.make_bool(it.1)));
        let entries = declaration.properties.iter().map(|(property, value)| {
            let is_named = |field: &(&Syntax, bool)| {
                value.list().is_some_and(|it| it.last().and_then(Syntax::name) == field.0.name())
            };
            let index = declaration
                .fields
                .iter()
                .position(is_named)
                .filter(|_| value.head_symbol() == Some("struct-field-index"));
            let value = index.map_or_else(|| value.clone(), |index| site.make_index(index));
            site.form(
                "property-entries",
                [property.clone(), value, first_own.clone(), mutable.quoted()],
            )
        });
        let inherited = match structure.properties {
            Some(variable) => self.name_for(site, "properties", Binding::Variable(variable)),
            None => site.make_list([]).quoted(),
        };
        match structure.home {
            Home::Library => site.form("append", entries.chain([inherited])),
            _ => site.form("declared-properties", [inherited].into_iter().chain(entries)),
        }
    }

    /// The variable that holds them, which for a local structure is set when that is declared.
    pub(super) fn keep_properties(
        &mut self,
        list: Syntax,
        target: &mut Target,
    ) -> Parsed<VariableId> {
        let (Home::Local, Some(module)) = (target.home, self.current) else {
            let name = self.fresh(&list);
            return self.define(&name, list, target.scope, target.home, target.items);
        };
        let variable = self.new_variable("properties".into(), list.span, Home::Module(module));
        let none = self.quote(&list.make_list([]), target.scope)?;
        self.variables[variable.0].definition = Some(Rc::new(none));
        self.modules[module].variables.push(variable);
        let name = self.name_for(&list, "properties", Binding::Variable(variable));
        let new = list.form("defined-once", [name.clone(), list.clone()]);
        target.items.push(Item { variable: None, value: list.form("set!", [name, new]) });
        Ok(variable)
    }
}
