//! The syntax of a structure's definition.
//!
//! In the library, a structure may also say `#:rigid`, `#:free`, `#:callable`, `#:maker function`
//! (see [`casuist_core::ir::Origin`]), `#:variadic` (instances differ in their number of fields,
//! and no constructor is defined), `#:label "name"` for messages, `#:first-field-through function`, and
//! `#:contracts (contract ...)` for its own fields. With `#:older`, its name is no constructor.

use crate::syntax::{Parsed, Syntax};

#[derive(Default)]
pub struct Declaration<'s> {
    pub parent: Option<&'s Syntax>,
    pub fields: Vec<(&'s Syntax, bool)>,
    flags: Vec<&'s str>,
    options: Vec<(&'s str, &'s Syntax)>,
    /// Expressions for each property and its value.
    pub properties: Vec<(Syntax, Syntax)>,
    pub unsupported: Option<&'s Syntax>,
}

fn is_call_of(form: &Syntax, function: &str) -> bool {
    matches!(form.list(), Some([head]) if head.symbol() == Some(function))
}

impl<'s> Declaration<'s> {
    pub fn parse(form: &'s Syntax, is_old_style: bool) -> Parsed<(&'s Syntax, Declaration<'s>)> {
        let (name, parent, fields, mut rest) = match form.operands()? {
            [names, fields, rest @ ..] if is_old_style && names.list().is_some() => {
                names.couple().map(|(name, parent)| (name, Some(parent), fields, rest))?
            }
            [name, parent, fields, rest @ ..] if parent.name().is_some() && !is_old_style => {
                (name, Some(parent), fields, rest)
            }
            [name, fields, rest @ ..] => (name, None, fields, rest),
            _ => return Err(form.malformed()),
        };
        name.expect_name()?;
        let mut this = Declaration { parent, ..Declaration::default() };
        while let [option, others @ ..] = rest {
            rest = this.option(option, others)?;
        }
        let is_special =
            this.value("guard").is_some() || this.has("sealed") || this.has("authentic");
        if this.has("prefab") && (is_special || !this.properties.is_empty()) {
            let message =
                "a prefab structure has no guard or property, and is not sealed or authentic";
            return Err(form.fault(message));
        }
        for field in fields.expect_list()? {
            let (name, options) = match field.list() {
                Some([name, options @ ..]) => (name, options),
                _ => (field, &[][..]),
            };
            name.expect_name()?;
            let other = options.iter().find(|option| option.keyword() != Some("mutable"));
            this.unsupported = this.unsupported.or(other);
            this.fields.push((name, this.has("mutable") || !options.is_empty()));
        }
        Ok((name, this))
    }

    /// Gives what follows the option.
    fn option(&mut self, option: &'s Syntax, rest: &'s [Syntax]) -> Parsed<&'s [Syntax]> {
        let keyword = option.keyword().ok_or_else(|| option.fault("expected an option"))?;
        let is_privileged = !option.written;
        match (keyword, rest) {
            (
                "mutable"
                | "transparent"
                | "prefab"
                | "authentic"
                | "sealed"
                | "omit-define-syntaxes",
                _,
            ) => self.flags.push(keyword),
            ("rigid" | "free" | "variadic" | "callable" | "older", _) if is_privileged => {
                self.flags.push(keyword)
            }
            ("omit-define-values", _) => self.unsupported = Some(option),
            ("property", [property, value, rest @ ..]) => {
                self.properties.push((property.clone(), value.clone()));
                return Ok(rest);
            }
            ("methods", [interface, methods, rest @ ..]) => {
                let table = option.form("%methods", methods.expect_list()?.to_vec());
                self.properties.push((interface.clone(), table));
                return Ok(rest);
            }
            (_, [value, rest @ ..]) => {
                match keyword {
                    "inspector" if value.is_same_atom(&value.make_bool(false)) => {
                        self.flags.push("transparent");
                    }
                    "inspector" if is_call_of(value, "make-inspector") => {
                        self.flags.push("transparent")
                    }
                    "inspector" if is_call_of(value, "current-inspector") => {}
                    "inspector" if is_call_of(value, "make-sibling-inspector") => {}
                    "reflection-name" if value.head_symbol() != Some("quote") => {
                        self.unsupported = Some(option);
                    }
                    "guard"
                    | "constructor-name"
                    | "extra-constructor-name"
                    | "reflection-name"
                    | "name"
                    | "extra-name" => {}
                    "contracts" | "maker" | "label" | "first-field-through" if is_privileged => {}
                    "inspector" | "super" | "auto-value" => {
                        self.unsupported = Some(option);
                    }
                    _ => return Err(option.fault("a structure has no such option")),
                }
                self.options.push((keyword, value));
                return Ok(rest);
            }
            _ => return Err(option.fault("expected a value after this option")),
        }
        Ok(rest)
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.contains(&flag)
    }

    pub fn value(&self, option: &str) -> Option<&'s Syntax> {
        self.options.iter().find(|entry| entry.0 == option).map(|entry| entry.1)
    }
}

/// The names that a `struct` of the library defines.
pub fn structure_names(form: &Syntax) -> Parsed<Vec<String>> {
    let (name, declaration) = Declaration::parse(form, false)?;
    let name = &name.expect_name()?.symbol;
    let mut names = vec![name.to_string(), format!("{name}?")];
    for (field, is_mutable) in &declaration.fields {
        let field = &field.expect_name()?.symbol;
        names.push(format!("{name}-{field}"));
        names.extend(is_mutable.then(|| format!("set-{name}-{field}!")));
    }
    let constructors = ["constructor-name", "extra-constructor-name"].map(|o| declaration.value(o));
    names.extend(constructors.into_iter().filter_map(|name| Some(name?.symbol()?.to_owned())));
    Ok(names)
}
