//! The two programs of an entry: one that searches for a client, and one that runs a given client.

use std::sync::Arc;

use casuist_core::frontend::Framing;
use casuist_core::ir::{self, Assumption, Kinds, Program, Signature, Stage};
use casuist_core::{Datum, Diagnostic, DynamicDatum, Field, Shape, SourceId, Span};

use crate::expand::{Action, Client, Making};
use crate::project::{Files, Project};
use crate::witness;

/// What a client is: an expression, and definitions for each opaque module.
pub struct Input {
    pub expression: String,
    pub opaque: Vec<(String, String)>,
}

pub fn text_of(datum: &Datum) -> &str {
    if let Datum::Dynamic(DynamicDatum::Text(_, text)) = datum { text } else { "" }
}

impl Input {
    pub fn datum(&self) -> Datum {
        let opaque = self.opaque.iter().flat_map(|(module, text)| [module, text]);
        let texts = std::iter::once(&self.expression).chain(opaque);
        Datum::Record(texts.map(|text| Datum::text(Kinds::STRING, text)).collect())
    }

    pub fn of(inputs: &[Datum]) -> Input {
        let texts = if let [Datum::Record(texts)] = inputs { &texts[..] } else { &[] };
        let mut texts = texts.iter().map(|text| text_of(text).to_owned());
        let expression = texts.next().unwrap_or_default();
        Input {
            expression,
            opaque: std::iter::from_fn(|| texts.next().zip(texts.next())).collect(),
        }
    }
}

#[derive(Debug)]
pub struct Staging {
    pub project: Arc<Project>,
    /// With the texts of the flags.
    pub files: Files,
    pub client: Client,
    pub constructors: Vec<Making>,
    signature: Signature,
}

impl Staging {
    pub fn search(
        project: &Arc<Project>,
        entry: Option<usize>,
        submodule: Option<usize>,
        name: &str,
        framing: &Framing,
    ) -> Result<Program, Diagnostic> {
        let needs_function = framing.is_inverted || framing.rival.is_some();
        if entry.is_none() && (needs_function || framing.assume.len() + framing.ensure.len() > 0) {
            let message = "this question is about the parameters and result of a function";
            return Err(Diagnostic::new(message).with_help("choose one with --entry"));
        }
        let mut files = project.files.clone();
        let rival = match &framing.rival {
            Some(rival) => {
                let file =
                    files.open_path(&rival.path).map_err(|it| Diagnostic::new(it.message()))?;
                Some((file, rival.entry.clone()))
            }
            None => None,
        };
        let mut add = |flag, texts: &[String]| -> Vec<SourceId> {
            texts.iter().map(|text| files.add_argument(flag, text)).collect()
        };
        let (assume, ensure) =
            (add("--assume", &framing.assume), add(framing.ensure_source, &framing.ensure));
        let given = add("--input", framing.client.as_slice()).pop();
        let mut assumed = [assume.clone(), add("--opaque", &framing.opaque)].concat();
        if framing.pure_callbacks {
            assumed.extend(add(
                "--pure-callbacks",
                &["(a client's functions answer the same twice)".into()],
            ));
        }
        let mut opaque = Vec::new();
        for name in &framing.opaque {
            opaque.extend(opaque_exports(project, name)?);
        }
        let (pure_callbacks, keeps_unused) =
            (framing.pure_callbacks, framing.keeps_lines_apart && entry.is_none());
        let keeps_loading = framing.keeps_lines_apart;
        let action = Action::Search { given, opaque, pure_callbacks, keeps_unused, keeps_loading };
        let client = Client {
            entry,
            submodule,
            action,
            assume,
            ensure,
            rival,
            is_inverted: framing.is_inverted,
        };
        let signature = Signature {
            name: name.into(),
            span: entry
                .map_or(project.outline.modules[0].span, |it| project.outline.exports[it].span),
            inputs: vec![ir::Input { name: String::new(), shape: Shape::Any, omissible: false }],
            outputs: vec![Field { name: "result".into(), shape: Shape::Any }],
        };
        let lowered = project.lower(files.clone(), &client, signature.clone())?;
        let assumption = |source| {
            let span = Span { source, start: 0, end: files.sources.get(source).text.len() as u32 };
            Assumption { span, text: None, must_not_fail: client.assume.contains(&source) }
        };
        let assumptions = assumed.into_iter().map(assumption).collect();
        let staging = Staging {
            project: project.clone(),
            files,
            client,
            constructors: lowered.constructors,
            signature,
        };
        Ok(Program { assumptions, stage: Some(Arc::new(staging)), ..lowered.program })
    }
}

impl Stage for Staging {
    fn inputs(&self, program: &Program, notes: &[Datum]) -> Vec<Vec<Datum>> {
        witness::write(self, program, notes).iter().map(|input| vec![input.datum()]).collect()
    }

    fn program(&self, inputs: &[Datum]) -> Result<Program, Diagnostic> {
        let (input, mut files) = (Input::of(inputs), self.files.clone());
        let mut opaque = Vec::new();
        for (module, text) in &input.opaque {
            opaque.push((module_named(&self.project, module)?, files.add_argument("opaque", text)));
        }
        let action =
            Action::Run { expression: files.add_argument("--input", &input.expression), opaque };
        let signature = Signature { inputs: Vec::new(), ..self.signature.clone() };
        Ok(self.project.lower(files, &Client { action, ..self.client.clone() }, signature)?.program)
    }
}

/// By its own name, or by the end of its file's path.
fn module_named(project: &Project, name: &str) -> Result<usize, Diagnostic> {
    let modules = &project.outline.modules;
    let is_file = |module: &crate::outline::ModuleInfo| {
        let path = std::path::Path::new(&project.files.sources.get(module.file).path);
        module.steps.is_empty() && path.ends_with(name.trim_start_matches("./"))
    };
    // The loaded file's module comes last, since a submodule often has the same name.
    let found = modules.iter().rposition(|module| module.name == name || is_file(module));
    found.ok_or_else(|| {
        let names = modules.iter().map(|module| module.name.as_str());
        Diagnostic::new(format!("the program has no module `{name}`")).suggesting(name, names)
    })
}

/// `MODULE`, or `MODULE:NAME`.
fn opaque_exports(project: &Project, text: &str) -> Result<Vec<usize>, Diagnostic> {
    let (module, name) = match (module_named(project, text), text.split_once(':')) {
        (Err(_), Some((module, name))) => (module_named(project, module)?, Some(name)),
        (module, _) => (module?, None),
    };
    let exports = &project.outline.exports;
    let is_it = |&index: &usize| {
        let export = &exports[index];
        export.module == module
            && export.hideable.is_some()
            && name.is_none_or(|name| export.name == name)
    };
    let found: Vec<usize> = (0..exports.len()).filter(is_it).collect();
    if found.is_empty() {
        let message = format!("`{text}` names no export that has a contract of its own");
        return Err(
            Diagnostic::new(message).with_help("only a contract can stand in for a definition")
        );
    }
    Ok(found)
}
