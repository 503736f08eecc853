//! Following one path, and finding the ways off it.

use std::ops::ControlFlow::{self, Break, Continue};

use casuist_core::Span;
use casuist_core::ir::PointId;
use casuist_machine::{Decoder, Event, Hazard, Limit, Site, Value};
use casuist_smt::{Answer, Effort, Model, Term, Undecided};

use super::{Run, Worker};
use crate::concolic::{Subtree, Visitor};

const MAX_WASTE: i32 = 8;

/// Why a run goes no further.
pub(super) enum End {
    /// Nothing more on its path is for this thread to do.
    Done,
    /// The search is over, and the paths that share this many decisions with the run are left.
    LeftAt(u32),
}

type Flow<T = ()> = ControlFlow<End, T>;

fn is_decision(event: &Event) -> bool {
    matches!(event, Event::Branch { .. } | Event::Hazard { .. } | Event::Assume { .. })
}

impl<V: Visitor> Worker<'_, V> {
    /// Runs to the end of one path; breaks if it ends early.
    pub(super) fn follow(&mut self, mut run: Run) -> Flow {
        self.check_time(&run)?;
        loop {
            let event = self.machine.run(&mut run.state);
            if is_decision(&event) {
                self.advance(&mut run)?;
            }
            match event {
                Event::Branch { condition, point } => self.branch(&mut run, condition, point)?,
                Event::Hazard { condition, hazard } => {
                    self.pass_hazard(&mut run, condition, &hazard)?
                }
                Event::Assume { assumption, excluded, failure } => {
                    let span = self.problem.program[assumption].span;
                    if self.problem.program[assumption].must_not_fail {
                        let failure = self.reduce(&run, failure);
                        if failure != Term::FALSE && self.model_of(&run, failure, span)?.is_some() {
                            self.result.failing_assumption = Some(assumption);
                            return self.stop(&run);
                        }
                    }
                    let accepted = self.reduce(&run, !excluded);
                    self.insist(&mut run, accepted, span)?;
                }
                Event::Unlifted { arguments, limit } => {
                    self.concretise(&mut run, &arguments, limit)
                }
                Event::Pause => self.check_time(&run)?,
                Event::Request(_) => {
                    self.doubts.leave_open(
                        self.problem.program.signature.span,
                        "concolic search cannot follow a dynamic program",
                    );
                    return Break(End::Done);
                }
                Event::Finished => return self.report(&run, None),
            }
        }
    }

    fn branch(&mut self, run: &mut Run, condition: Term, point: PointId) -> Flow {
        let condition = self.reduce(run, condition);
        if let Some(holds) = condition.as_bool() {
            run.state.take(holds);
            return Continue(());
        }
        let holds = self.evaluator.holds(&self.machine.cx.terms, condition);
        let has_rival = run.state.has_rival();
        self.met.insert((point, holds, has_rival));
        let span = self.problem.program.span_of(point);
        let is_novel = !self.met.contains(&(point, !holds, has_rival));
        if let Some(model) = self.turn_off(run, condition.signed(!holds), span)? {
            self.met.insert((point, !holds, has_rival));
            let mut other = run.clone();
            other.state.take(!holds);
            self.assume(&mut other, !holds, condition.signed(!holds));
            if is_novel { &mut self.novel } else { &mut self.waiting }.push_back((other, model));
        }
        self.end_if_returned(run)?;
        run.state.take(holds);
        self.assume(run, holds, condition.signed(holds));
        Continue(())
    }

    /// The rest of a path that leads to a decision that was put off has been explored before.
    fn end_if_returned(&self, run: &Run) -> Flow {
        if self.is_returning && run.depth >= self.given_depth {
            Break(End::Done)
        } else {
            Continue(())
        }
    }

    /// A model that leaves the path here, unless finding one is for another thread or for later.
    fn turn_off(&mut self, run: &Run, condition: Term, span: Span) -> Flow<Option<Model>> {
        if run.depth < self.given_depth {
            return Continue(None);
        }
        if !self.is_returning {
            match self.ask_briefly(run, condition, span) {
                Answer::Undecided(Undecided::GaveUp | Undecided::Hung) => {
                    if *self.shared_model != *self.evaluator.model() {
                        self.shared_model = self.evaluator.model().clone().into();
                    }
                    let model = Some(self.shared_model.clone());
                    if self.pool.put_off(Subtree { model, depth: run.depth, turns_off: true }) {
                        return Continue(None);
                    }
                }
                answer => return self.accept(run, answer, span),
            }
        }
        self.model_of(run, condition, span)
    }

    /// Reports the path that ends at the hazard, and goes on along the one that does not.
    fn pass_hazard(&mut self, run: &mut Run, condition: Term, hazard: &Hazard) -> Flow {
        let condition = self.reduce(run, condition);
        if condition == Term::FALSE {
            return Continue(());
        }
        let span = hazard.span();
        if let Some(model) = self.turn_off(run, condition, span)? {
            match hazard {
                Hazard::Fails(site) => {
                    let own = self.evaluator.model().clone();
                    self.evaluator.set_model(model);
                    self.report(run, Some(site))?;
                    self.evaluator.set_model(own);
                }
                Hazard::MayFail(limit) | Hazard::Unknown(limit) => {
                    self.doubts.leave_open(span, &limit.reason)
                }
                Hazard::TooLong(_) => {}
            }
        }
        self.end_if_returned(run)?;
        self.insist(run, !condition, span)
    }

    /// Goes on only where a reduced condition holds, changing the model if it must.
    fn insist(&mut self, run: &mut Run, condition: Term, span: Span) -> Flow {
        if condition == Term::TRUE {
            return Continue(());
        }
        if !self.evaluator.holds(&self.machine.cx.terms, condition) {
            // A path that fails here has been reported, so only what lies beyond would be left.
            let found = self.model_of(run, condition, span);
            let found = found.map_break(|_| End::LeftAt(run.depth + 1))?;
            let Some(model) = found else { return Break(End::Done) };
            self.evaluator.set_model(model);
        }
        self.assume(run, true, condition);
        Continue(())
    }

    fn concretise(&mut self, run: &mut Run, arguments: &[Value], limit: Limit) {
        self.doubts.leave_open(limit.span, limit.reason);
        let terms = &self.machine.cx.terms;
        let applications = run.state.applications();
        let data = Decoder { terms, evaluator: &mut self.evaluator, applications }.data(arguments);
        let values: Vec<Value> = data.iter().map(Value::from).collect();
        let pinned = self.machine.cx.all_identical(arguments, &values);
        let pinned = self.reduce(run, pinned);
        run.state.concretise(&data);
        self.assume(run, true, pinned);
    }

    /// A model of the path on which a reduced condition holds too.
    fn model_of(&mut self, run: &Run, condition: Term, span: Span) -> Flow<Option<Model>> {
        let answer = self.ask(run, condition, Effort::Normal);
        self.accept(run, answer, span)
    }

    /// Leaves the solver out of it at a place where that has seldom helped.
    fn ask_briefly(&mut self, run: &Run, condition: Term, span: Span) -> Answer {
        let is_futile = self.waste.get(&span).is_some_and(|&waste| waste > MAX_WASTE);
        let calls = self.solver.stats().process_calls;
        let answer =
            self.ask(run, condition, if is_futile { Effort::Local } else { Effort::Minimal });
        if self.solver.stats().process_calls > calls {
            *self.waste.entry(span).or_default() +=
                if let Answer::Undecided(_) = answer { 1 } else { -1 };
        }
        answer
    }

    fn ask(&mut self, run: &Run, condition: Term, effort: Effort) -> Answer {
        let terms = &mut self.machine.cx.terms;
        if self.evaluator.holds(terms, condition) {
            return Answer::Possible(self.evaluator.model().clone());
        }
        let constraints = run.path.query(terms, &[condition]);
        self.solver.solve(terms, &constraints, self.evaluator.model(), effort)
    }

    fn accept(&mut self, run: &Run, answer: Answer, span: Span) -> Flow<Option<Model>> {
        match answer {
            Answer::Possible(model) => return Continue(Some(model)),
            Answer::Impossible => {}
            Answer::Undecided(Undecided::OutOfTime) => return Break(End::LeftAt(run.depth)),
            Answer::Undecided(why) => {
                // The signal may have reached the solver too, and then the query deserves another try.
                self.check_time(run)?;
                self.doubts.leave_open(span, why);
            }
        }
        Continue(None)
    }

    fn reduce(&mut self, run: &Run, condition: Term) -> Term {
        run.path.reduce(&mut self.machine.cx.terms, &mut self.memory, condition)
    }

    fn assume(&mut self, run: &mut Run, side: bool, condition: Term) {
        (run.depth, run.trail) = (run.depth + 1, run.trail.then(side));
        run.path.assume(&mut self.machine.cx.terms, &mut self.memory, condition);
    }

    /// Counts a decision, and ends a run that has come to the cut in another share's subtree.
    fn advance(&self, run: &mut Run) -> Flow {
        run.progress = run.progress.saturating_add(1);
        let is_foreign = run.progress == self.part.cut && !self.part.share.owns(run.trail);
        if is_foreign { Break(End::Done) } else { Continue(()) }
    }

    fn report(&mut self, run: &Run, site: Option<&Site>) -> Flow {
        // A failure is the side of its hazard that `insist` does not take.
        let trail = run.trail.then(false);
        if run.progress < self.part.cut && !self.part.share.owns(trail) {
            return Continue(());
        }
        let terms = &self.machine.cx.terms;
        let failure = site.map(|site| site.failure(|term| self.evaluator.holds(terms, term)));
        let candidate = self.unknowns.candidate(
            self.problem,
            terms,
            &mut self.evaluator,
            run.state.applications(),
        );
        self.result.paths += 1;
        self.problem.monitor.advance();
        match self.visitor.visit(trail, candidate, failure, &mut self.doubts) {
            Continue(()) => Continue(()),
            Break(()) => self.stop(run),
        }
    }

    fn stop(&mut self, run: &Run) -> Flow {
        self.result.was_stopped = true;
        Break(End::LeftAt(run.depth))
    }

    fn check_time(&self, run: &Run) -> Flow {
        if self.problem.must_stop() { Break(End::LeftAt(run.depth)) } else { Continue(()) }
    }
}
