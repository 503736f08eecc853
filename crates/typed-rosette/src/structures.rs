//! `struct`.

mod generics;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::errors::Checked;
use crate::functions::Function;
use crate::logic::{Latent, Selector};
use crate::scope::{Binding, Scope};
use crate::types::{BOOLEANS, Base, Effect, Shape, Signature, Structure, Type};
use crate::{Checker, is_colon, rebuilt, renamed};
use casuist_racket_syntax::syntax::{Name, Syntax};

pub struct Definition {
    pub structure: Rc<Structure>,
    /// All that it binds, its types included.
    pub names: Vec<Syntax>,
    form: Syntax,
    /// The variables of its constructor (or `gen:` name) and its predicate.
    variables: [usize; 2],
    parent: Option<Rc<Definition>>,
    fields: Vec<Field>,
    /// Of an interface, each with its variable.
    methods: Vec<(Function, usize)>,
    /// Of a structure: each interface with the definitions of its methods.
    implemented: Vec<(Rc<Definition>, Syntax)>,
    /// Those that are passed on as they are.
    options: Vec<Syntax>,
}

struct Field {
    name: Syntax,
    annotation: Syntax,
    accessor: usize,
    setter: Option<usize>,
}

#[derive(Default)]
struct Options<'s> {
    passed: Vec<Syntax>,
    type_name: Option<&'s Syntax>,
    methods: Vec<(&'s Syntax, &'s Syntax)>,
    is_mutable: bool,
    is_transparent: bool,
}

fn options(mut items: &[Syntax]) -> Checked<Options<'_>> {
    let mut options = Options::default();
    while let [option, rest @ ..] = items {
        items = match (option.keyword(), rest) {
            (Some("type-name"), [name, rest @ ..]) => {
                options.type_name = Some(name);
                rest
            }
            (Some("methods"), [interface, definitions, rest @ ..]) => {
                options.methods.push((interface, definitions));
                rest
            }
            (Some("mutable"), _) => {
                options.is_mutable = true;
                rest
            }
            (Some(keyword @ ("transparent" | "prefab" | "authentic")), _) => {
                options.is_transparent |= keyword != "authentic";
                options.passed.push(option.clone());
                rest
            }
            _ => return Err(option.fault("this option of `struct` cannot be type-checked").into()),
        };
    }
    Ok(options)
}

fn capitalised(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn lifted(signature: Signature) -> Type {
    Type::function(Signature { is_lifted: true, ..signature })
}

/// Declares the names that one form derives from its own.
struct Namer<'n> {
    name: &'n Syntax,
    binder: Name,
    scope: &'n Scope,
    names: Vec<Syntax>,
    variables: &'n mut Vec<usize>,
}

impl Namer<'_> {
    fn variable(&mut self, checker: &mut Checker, symbol: &str) -> Checked<usize> {
        let (name, binder) =
            (self.name.respelt(symbol), Name { symbol: symbol.into(), alias: self.binder.alias });
        let index = checker.declare_as(&name, binder, self.scope)?;
        checker.variable(index).owner = None;
        self.names.push(name);
        self.variables.push(index);
        Ok(index)
    }

    /// Binds `CName` and `Name`, and the predicate, whose variable it also gives.
    fn structure(
        &mut self,
        checker: &mut Checker,
        name: String,
        is_interface: bool,
        merges: bool,
    ) -> Checked<(Rc<Structure>, usize)> {
        let predicate = self.variable(checker, &format!("{}?", self.binder.symbol))?;
        let structure = Rc::new(Structure {
            name,
            supertypes: RefCell::default(),
            fields: RefCell::default(),
            is_interface,
            is_extended: Cell::new(is_interface),
            merges,
            predicate: checker.variable(predicate).reference.clone(),
        });
        let concrete = Type::of(Shape::Structure(structure.clone()));
        let test = Signature::plain(vec![Type::of(Shape::Any)], Type::bases(BOOLEANS));
        checker.annotate(
            predicate,
            lifted(Signature { latent: Latent::testing(&concrete.union()), ..test }),
        );
        for (prefix, ty) in [("", concrete.union()), ("C", concrete)] {
            let name = self.name.respelt(&format!("{prefix}{}", structure.name));
            // A structure whose name has a capital keeps it for its constructor.
            if name.name() != self.name.name() {
                self.scope.bind(&name, Binding::Type(ty))?;
                self.names.push(name);
            }
        }
        Ok((structure, predicate))
    }
}

impl Checker<'_> {
    fn namer<'n>(
        &mut self,
        name: &'n Syntax,
        scope: &'n Scope,
        variables: &'n mut Vec<usize>,
    ) -> Checked<Namer<'n>> {
        let binder = self.new_binder(name, scope)?;
        Ok(Namer { name, binder, scope, names: Vec::new(), variables })
    }

    pub(super) fn structure_named(&self, name: &Syntax, scope: &Scope) -> Checked<Rc<Definition>> {
        let definition = match self.resolve(name, scope) {
            Some(Binding::Variable(index)) => self.shared.variables[index].structure.clone(),
            _ => None,
        };
        Ok(definition
            .ok_or_else(|| name.fault("expected the name of a typed structure or interface"))?)
    }

    pub(super) fn declare_structure(
        &mut self,
        form: &Syntax,
        scope: &Scope,
        variables: &mut Vec<usize>,
    ) -> Checked<Rc<Definition>> {
        let (name, parent, fields, rest) = match form.operands()? {
            [name, parent, fields, rest @ ..] if parent.name().is_some() => {
                (name, Some(parent), fields, rest)
            }
            [name, fields, rest @ ..] => (name, None, fields, rest),
            _ => return Err(form.malformed().into()),
        };
        let options = options(rest)?;
        let parent = parent.map(|parent| self.extend(parent, scope)).transpose()?;
        let mut namer = self.namer(name, scope, variables)?;
        let symbol = namer.binder.symbol.clone();
        let constructor = namer.variable(self, &symbol)?;
        let type_name = options
            .type_name
            .and_then(Syntax::symbol)
            .map_or_else(|| capitalised(&symbol), String::from);
        let (structure, predicate) =
            namer.structure(self, type_name, false, options.is_transparent)?;
        let mut own = Vec::new();
        for field in fields.expect_list()? {
            let (name, annotation, is_mutable) = match field.list() {
                Some([name, colon, ty]) if is_colon(colon) => (name, ty, options.is_mutable),
                Some([name, colon, ty, mutable])
                    if is_colon(colon) && mutable.keyword() == Some("mutable") =>
                {
                    (name, ty, true)
                }
                _ => return Err(field.fault("a field needs a type, as in `[x : Int]`").into()),
            };
            let accessor = format!("{symbol}-{}", name.expect_name()?.symbol);
            let setter = is_mutable
                .then(|| namer.variable(self, &format!("set-{accessor}!")))
                .transpose()?;
            own.push(Field {
                name: name.clone(),
                annotation: annotation.clone(),
                accessor: namer.variable(self, &accessor)?,
                setter,
            });
        }
        let implemented = options
            .methods
            .iter()
            .map(|(name, methods)| Ok((self.structure_named(name, scope)?, (*methods).clone())));
        let implemented: Vec<_> = implemented.collect::<Checked<_>>()?;
        let supertypes = parent.iter().chain(implemented.iter().map(|it| &it.0));
        structure.supertypes.replace(supertypes.map(|it| it.structure.clone()).collect());
        let definition = Rc::new(Definition {
            structure,
            names: namer.names,
            form: form.clone(),
            variables: [constructor, predicate],
            parent,
            fields: own,
            methods: Vec::new(),
            implemented,
            options: options.passed,
        });
        self.variable(constructor).structure = Some(definition.clone());
        Ok(definition)
    }

    /// Code that is already checked may have counted on a structure's having no further fields.
    fn extend(&self, name: &Syntax, scope: &Scope) -> Checked<Rc<Definition>> {
        let parent = self.structure_named(name, scope)?;
        let is_typed = self.type_of(parent.variables[0], name).is_ok();
        if parent.structure.is_interface || (is_typed && !parent.structure.is_extended.get()) {
            return Err(name.fault("a structure's first subtype must be defined beside it").into());
        }
        parent.structure.is_extended.set(true);
        Ok(parent)
    }

    pub(super) fn type_structure(&mut self, definition: &Definition, scope: &Scope) -> Checked<()> {
        let this = Type::of(Shape::Structure(definition.structure.clone()));
        if definition.structure.is_interface {
            self.annotate(definition.variables[0], Type::of(Shape::Any));
            for (method, index) in &definition.methods {
                let signature = self.method_signature(definition, method, &this, scope)?;
                self.annotate(*index, lifted(signature));
            }
            return Ok(());
        }
        let mut fields = definition
            .parent
            .iter()
            .flat_map(|it| it.structure.fields.borrow().clone())
            .collect::<Vec<_>>();
        for field in &definition.fields {
            let ty = self.read_type(&field.annotation, scope)?;
            let mut accessor = Signature::plain(vec![this.clone()], ty.clone());
            match field.setter {
                None => accessor.latent = Latent::selecting(Selector::Field(field.accessor)),
                Some(index) => {
                    let setter =
                        Signature::plain(vec![this.clone(), ty.clone()], Type::base(Base::Unit));
                    self.annotate(
                        index,
                        match ty.survives_merging() {
                            true => Type::function(Signature {
                                required: vec![this.union(), ty.clone()],
                                ..setter
                            }),
                            false => {
                                Type::function(Signature { effect: Effect::Mutates, ..setter })
                            }
                        },
                    );
                }
            }
            self.annotate(field.accessor, lifted(accessor));
            fields.push(ty);
        }
        definition.structure.fields.replace(fields.clone());
        self.annotate(definition.variables[0], Type::function(Signature::plain(fields, this)));
        Ok(())
    }

    pub(super) fn erase_structure(
        &mut self,
        definition: &Definition,
        scope: &Scope,
    ) -> Checked<Syntax> {
        let form = &definition.form;
        let alias = self.variable(definition.variables[1]).binder.alias;
        let own = |name: &Syntax| {
            Ok::<_, super::Failure>(renamed(
                name,
                &Name { symbol: name.expect_name()?.symbol.clone(), alias },
            ))
        };
        let mut erased = vec![own(&form.operands()?[0])?];
        if definition.structure.is_interface {
            for (method, _) in &definition.methods {
                let names =
                    [&method.header].into_iter().chain(method.formals.iter().map(|it| &it.name));
                erased.push(rebuilt(&method.site, names.map(own).collect::<Checked<Vec<_>>>()?));
            }
            return Ok(self.erased(form, "define-generics", erased));
        }
        let name_of = |this: &Self, other: &Definition| {
            renamed(form, &this.shared.variables[other.variables[0]].reference)
        };
        erased.extend(definition.parent.iter().map(|parent| name_of(self, parent)));
        let keyword =
            |name: &str| form.make(casuist_racket_syntax::syntax::Kind::Keyword(name.into()));
        erased.push(form.make_list(definition.fields.iter().map(|field| match field.setter {
            Some(_) => form.make_list([field.name.clone(), keyword("mutable")]),
            None => field.name.clone(),
        })));
        erased.extend_from_slice(&definition.options);
        for (interface, methods) in &definition.implemented {
            let each = methods
                .expect_list()?
                .iter()
                .map(|it| self.method(definition, interface, it, scope));
            let each: Vec<_> = each.collect::<Checked<_>>()?;
            erased.extend([keyword("methods"), name_of(self, interface), rebuilt(methods, each)]);
        }
        Ok(self.erased(form, "struct", erased))
    }
}
