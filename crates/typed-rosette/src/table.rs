//! What every typed module starts with: the checker's own forms, and `library/typed.txt`.

use casuist_core::{Source, SourceKind};

use crate::Checker;
use crate::errors::Checked;
use crate::rules::Rule;
use crate::scope::{Binding, Scope};
use crate::types::{Effect, Shape, Signature, Type};
use casuist_racket_syntax::read::Reader;
use casuist_racket_syntax::syntax::{Name, Syntax};

const TABLE: &str = include_str!("../library/typed.txt");

/// Those in one group share their typing rule, which has the name of the first.
const FORMS: &[&[&str]] = &[
    &[":"],
    &["??"],
    &["ann"],
    &["assert-type"],
    &["begin"],
    &["check-not-type"],
    &["check-runtime-exn"],
    &["check-type"],
    &["check-type+asserts"],
    &["check-type+output"],
    &["choose"],
    &["debug"],
    &["define", "define/debug"],
    &["define-generics"],
    &["define-lift"],
    &["define-symbolic"],
    &["define-symbolic*"],
    &["define-syntax"],
    &["define-synthax"],
    &["define-type-alias", "define-type", "define-named-type-alias"],
    &["define/conc"],
    &["for/all"],
    &["if"],
    &["lambda", "λ"],
    &["lambda/conc", "λ/conc"],
    &["let"],
    &["match"],
    &["module", "module*"],
    &["module+"],
    &["parameterize"],
    &["provide"],
    &["quote"],
    &["require"],
    &["require/type"],
    &["set!"],
    &["struct"],
    &["typecheck-fail", "typecheck-fail/toplvl"],
    &["unsafe-assign-type"],
    &["unsafe-cast-concrete", "unsafe-strip-term"],
    &["unsafe-cast-nonfalse"],
];

impl Checker<'_> {
    pub(super) fn built_in(&mut self, language: &Syntax) -> Checked<Scope> {
        if let Some((scope, runtime)) = &self.shared.built_in {
            self.runtime = *runtime;
            return Ok(scope.clone());
        }
        self.runtime = self.host.fresh("").alias;
        self.in_table = true;
        let scope = self.read_table(language);
        self.in_table = false;
        let scope = scope?;
        self.shared.built_in = Some((scope.clone(), self.runtime));
        Ok(scope)
    }

    fn read_table(&mut self, language: &Syntax) -> Checked<Scope> {
        let scope = Scope::default();
        let loops = super::loops::FORMS.chunks(1);
        for group in FORMS.iter().copied().chain(loops) {
            for &name in group {
                scope.insert(Name::plain(name), Binding::Form(group[0]));
            }
        }
        for rule in Rule::ALL {
            self.primitive(&language.respelt(rule.name()), Type::of(Shape::Rule(rule)), &scope)?;
        }
        // No place in it is ever shown: what its macros add is placed at their use.
        let source = Source::new("typed.txt".into(), TABLE.into(), SourceKind::Library);
        for entry in Reader::new(&source, language.span.source, 0).all()? {
            match (entry.head_symbol().unwrap_or_default(), entry.operands()?) {
                ("define-syntax", _) => self.define_syntax(&entry, &scope)?,
                (kind, [names, description @ ..]) => {
                    let ty = match (kind, description) {
                        ("value", [ty]) => self.read_type(ty, &scope)?,
                        _ => self.primitive_type(kind == "lifted", description, &scope)?,
                    };
                    for name in names.expect_list()? {
                        self.primitive(name, ty.clone(), &scope)?;
                    }
                }
                _ => return Err(entry.malformed().into()),
            }
        }
        Ok(scope)
    }

    /// Cases, then an effect, then propositions, which hold of every case.
    fn primitive_type(
        &mut self,
        is_lifted: bool,
        description: &[Syntax],
        scope: &Scope,
    ) -> Checked<Type> {
        let count = description.iter().take_while(|item| item.keyword().is_none()).count();
        let (cases, options) = description.split_at(count);
        let (effect, clauses) = match options.first().and_then(Syntax::keyword) {
            Some("stores") => (Effect::Stores, &options[1..]),
            Some("mutates") => (Effect::Mutates, &options[1..]),
            _ => (Effect::None, options),
        };
        let latent = self.read_latent(clauses, scope)?;
        let mut all = Vec::new();
        for case in cases {
            all.extend(self.read_cases(case, scope)?.into_iter().map(|case| Signature {
                effect: effect.max(case.effect),
                latent: if clauses.is_empty() { case.latent } else { latent.clone() },
                is_lifted,
                is_primitive: true,
                ..case
            }));
        }
        Ok(Type::of(Shape::Function(all.into())))
    }

    /// `[name untyped]` has another name in the untyped language.
    fn primitive(&mut self, name: &Syntax, ty: Type, scope: &Scope) -> Checked<()> {
        let (name, untyped) = if name.name().is_some() { (name, name) } else { name.couple()? };
        let symbol = untyped.expect_name()?.symbol.clone();
        let index = self.declare_as(name, Name { symbol, alias: self.runtime }, scope)?;
        self.annotate(index, ty);
        self.variable(index).owner = None;
        Ok(())
    }
}
