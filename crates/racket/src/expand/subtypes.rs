//! The structure types that an unknown client may declare: see `library/subtypes.rkt`.

use super::world::Visible;
use super::{Binding, Expander, Structure, StructureView};
use crate::syntax::{Parsed, Syntax};
use crate::tree::Home;

impl Expander {
    /// Declares a subtype of each structure whose name is exported, and one type with no parent.
    /// Gives the expressions that let a search make those which the program could tell apart.
    pub(super) fn clients_types(
        &mut self,
        site: &Syntax,
        client: usize,
        visible: &[Visible],
    ) -> Parsed<Vec<Syntax>> {
        let (none, mut all) = (site.make_bool(false), Vec::new());
        let if_used = |marker: Syntax, then: &Syntax, otherwise: &Syntax| {
            site.form("%if-used", [marker, then.clone(), otherwise.clone()])
        };
        for (index, export, _) in visible {
            let Binding::Structure(view) = export.binding else { continue };
            let seen = self.views[view].clone();
            let parent = self.structures[seen.declaration].clone();
            let can_derive = parent.home != Home::Library && !parent.is_sealed;
            let Some(constructor) = seen.constructor.filter(|_| can_derive) else { continue };
            let is_public = seen.constructor_by_name.is_some()
                || visible.iter().any(|it| it.1.binding == constructor);
            let name = self.name_for(site, "parent", export.binding);
            let any_instance = match self.structure_of(parent.tag).and_then(|it| it.maker) {
                Some(maker) => {
                    let maker = self.name_for(site, "maker", Binding::Variable(maker));
                    site.make_list([maker, site.form("%tag", [name.clone()])])
                }
                None => {
                    let count = site.make_integer(parent.parts.unwrap_or(0).into());
                    site.form("%construct-from", [name.clone(), site.form("unknowns", [count])])
                }
            };
            let description = site.form(
                "list*",
                [
                    site.make_index(*index),
                    site.thunk(any_instance),
                    site.make_index(parent.fields.len()),
                    site.make_bool(is_public),
                    site.thunk(self.name_for(site, "constructor", constructor)),
                ],
            );
            let made = self.clients_type(site, client, Some(&seen), description)?;
            let tells_apart = ["defines-properties", "asks-procedure"]
                .into_iter()
                .chain(parent.is_transparent.then_some("looks-into-instances"));
            let made = match is_public {
                true => tells_apart
                    .fold(none.clone(), |rest, it| if_used(site.library(it), &made, &rest)),
                false => made,
            };
            all.push(if_used(name, &made, &none));
        }
        let made = self.clients_type(site, client, None, none.clone())?;
        all.push(if_used(site.library("defines-properties"), &made, &none));
        Ok(all)
    }

    /// Gives an expression that does nothing, but counts as making an instance.
    fn clients_type(
        &mut self,
        site: &Syntax,
        client: usize,
        parent: Option<&StructureView>,
        description: Syntax,
    ) -> Parsed<Syntax> {
        let parent = parent.map(|view| self.structures[view.declaration].clone());
        let tag = self.fresh(site);
        let body = site.form("make-derived", [tag.clone(), description]);
        let maker = self.new_variable("maker".into(), site.span, Home::Library);
        self.pending.insert(maker, site.form("lambda", [site.make_list([tag]), body]));
        // It may call a constructor through its contract, which only a module can.
        self.current = Some(client);
        self.definition(maker)?;

        // It has its parent's properties too, which are known only once the modules have run.
        let properties = self.new_variable("properties".into(), site.span, Home::Module(client));
        let inherited = match parent.as_ref().and_then(|it| it.properties) {
            Some(variable) => self.name_for(site, "properties", Binding::Variable(variable)),
            None => site.make_list([]).quoted(),
        };
        let mark = site.form("list", [site.library("chosen-by-client")]);
        self.pending.insert(properties, site.form("%cons", [mark, inherited]));
        self.modules[client].imports.insert(properties, properties);

        let (tag, declaration) = (self.next_tag(), self.structures.len());
        self.structures.push(Structure {
            name: "own".into(),
            span: site.span,
            home: Home::Module(client),
            tag,
            parent: parent.as_ref().map(|it| it.tag),
            parts: Some(parent.as_ref().and_then(|it| it.parts).unwrap_or(0) + 1),
            fields: parent.map_or_else(Vec::new, |it| it.fields),
            is_transparent: false,
            is_prefab: false,
            is_sealed: false,
            is_authentic: false,
            has_contracts: false,
            is_clients: true,
            has_escaped: false,
            is_rigid: false,
            is_free: false,
            is_callable: false,
            maker: Some(maker),
            generation: None,
            properties: Some(properties),
            guards: Vec::new(),
            own: Vec::new(),
        });
        self.views.push(StructureView {
            tag,
            declaration,
            constructor: None,
            constructor_by_name: None,
            predicate: Binding::Unsupported,
            accessors: Vec::new(),
        });
        let this = self.name_for(site, "own", Binding::Structure(self.views.len() - 1));
        let none = site.make_bool(false);
        Ok(site.form("if", [none.clone(), site.form("%construct", [this]), none]))
    }
}
