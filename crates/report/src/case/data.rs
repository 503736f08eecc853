//! Cases and failures as JSON.

use casuist_analysis::{self as analysis, FailedAssertion, Fault, failed_assertions};
use casuist_core::FailureKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::compared::Compared;
use super::runs;
use crate::entry::Entry;
use crate::json::{Place, Point, Rule, each};

/// An input with what it gives. Values are as the program's language writes them in JSON.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("anyOf" = [{"required": ["output"]}, {"required": ["error"]}, {"required": ["unfinished"]}]))]
pub struct Case {
    file: String,
    entry: String,
    input: Json,
    /// In Racket, `opaque`: the definitions that stand in for each opaque module.
    #[serde(flatten)]
    setting: Map<String, Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Map<String, Json>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    calls: Vec<Call>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Failure>,
    /// From `reach`, why the run has neither an output nor an error after the target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unfinished: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ensure: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    covers: Vec<Point>,
    /// In a suite of paths, the same for all inputs that take this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl Case {
    pub fn new(entry: &Entry, case: &analysis::Case) -> Case {
        let (unit, signature) = (entry.unit(), entry.signature());
        let output = case.outcome.as_ref().ok().map(|values| {
            let outputs = signature.outputs.iter().zip(values);
            outputs
                .map(|(it, value)| (it.name.clone(), unit.write_value(&it.shape, value)))
                .collect()
        });
        let call = |call: &analysis::Call| Call {
            result: call.result.as_ref().ok().map(|it| unit.write_value(&call.shape.result, it)),
            error: call.result.as_ref().err().map(Failure::from),
            ..Call::without_result(entry, call)
        };
        Case {
            file: entry.file.path.clone(),
            entry: entry.name().to_owned(),
            input: unit.write_inputs(signature, &case.inputs),
            setting: unit.write_setting(&case.inputs),
            output,
            calls: case.calls.iter().map(call).collect(),
            error: match failed_assertions(&entry.program, case).first() {
                Some(failed) => Some(Failure::of_assertion(entry, failed)),
                None => case.fault().map(Failure::from),
            },
            unfinished: None,
            ensure: entry.ensure.clone(),
            covers: each(&case.covers),
            path: None,
        }
    }
}

/// An application of an output that is a function.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Call {
    function: String,
    arguments: Vec<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Failure>,
}

impl Call {
    pub fn without_result(entry: &Entry, call: &analysis::Call) -> Call {
        let arguments = call.shape.parameters.iter().zip(&call.arguments);
        let arguments = arguments.map(|(shape, it)| entry.unit().write_value(shape, it)).collect();
        Call { function: call.function.clone(), arguments, result: None, error: None }
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    #[schemars(extend("enum" = FailureKind::names().collect::<Vec<_>>()))]
    kind: String,
    at: Vec<Place>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    message: String,
    /// For a conflict or a gap.
    #[serde(skip_serializing_if = "Option::is_none")]
    variable: Option<Variable>,
    /// For a conflict, the whole of each rule.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rules: Vec<Rule>,
    /// For an assertion of a case, the operands of each comparison that it made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    compared: Vec<Compared>,
}

impl Failure {
    pub fn of_assertion(entry: &Entry, failed: &FailedAssertion) -> Failure {
        Failure { compared: Compared::all(entry, failed), ..(&failed.fault).into() }
    }

    /// For a run that fails before it gets to test the precondition that it breaks.
    pub fn of_precondition(at: Place) -> Failure {
        let (kind, (variable, rules, compared)) =
            (FailureKind::Assertion.name().into(), Default::default());
        let message = "the precondition of a called scope does not hold".into();
        Failure { kind, at: vec![at], message, variable, rules, compared }
    }

    /// As it is for any case that fails so.
    pub fn without_values(&self) -> Failure {
        Failure { compared: Vec::new(), ..self.clone() }
    }

    pub fn is_assertion_at(&self, place: &Place) -> bool {
        self.kind == FailureKind::Assertion.name()
            && self.at.iter().all(|at| at.as_str() == place.as_str())
    }

    /// `gap at a:1: no rule ...`.
    pub fn in_a_line(&self) -> String {
        let places: Vec<&str> = self.at.iter().map(Place::as_str).collect();
        format!("{} at {}: {}", self.kind, places.join(", "), self.message)
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
struct Variable {
    name: String,
    at: Place,
}

impl From<&Fault> for Failure {
    fn from(fault: &Fault) -> Failure {
        let variable = fault.variable.as_ref();
        Failure {
            kind: fault.kind.name().to_owned(),
            at: each(&fault.at),
            message: fault.message.clone(),
            variable: variable.map(|(name, at)| Variable { name: name.clone(), at: at.into() }),
            rules: each(&fault.rules),
            compared: Vec::new(),
        }
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Witness {
    #[serde(flatten)]
    pub case: Case,
    #[serde(flatten)]
    pub condition: When,
    inputs_that_matter: Vec<String>,
    /// A command for a POSIX shell.
    pub reproduce: String,
    /// For a property of two runs, each of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    old: Option<Box<runs::Run>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new: Option<Box<runs::Run>>,
}

impl Witness {
    pub fn new(entry: &Entry, witness: &analysis::Witness) -> Witness {
        let [old, new] = runs::data(entry, &witness.case);
        Witness {
            old,
            new,
            case: Case::new(entry, &witness.case),
            condition: When::new(entry, witness.when.as_ref()),
            inputs_that_matter: input_names(entry, &witness.inputs_that_matter),
            reproduce: super::command(entry, &witness.case),
        }
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct When {
    /// A sufficient condition on the inputs. Null if none was found.
    pub when: Option<String>,
    /// Whether `when` is also necessary.
    #[serde(default)]
    #[schemars(skip_serializing_if = "std::ops::Not::not")]
    when_exact: bool,
}

impl When {
    pub fn new(entry: &Entry, when: Option<&analysis::When>) -> When {
        let when_exact = when.is_some_and(analysis::When::is_exact);
        When { when: when.map(|it| entry.show_condition(it.condition())), when_exact }
    }
}

pub fn input_names(entry: &Entry, indices: &[usize]) -> Vec<String> {
    indices.iter().map(|&index| entry.signature().inputs[index].name.clone()).collect()
}
