//! The one generator of programs. Every choice comes from a [`Tape`], so a seed, a proptest runner
//! and a coverage-guided fuzzer can all drive it.
//!
//! A rule's pattern is run backwards into a [`sketch`], whose holes [`recipes`] fill by the ops'
//! declarations. [`build`] turns sketches into IR, grows random ops around them, and mutates programs.

mod build;
mod catalog;
mod constants;
mod idioms;
mod palette;
mod pattern;
mod recipes;
mod sketch;
mod tape;
mod vocabulary;

use rewarp_dsl::code::Span;
use rewarp_ir::{Diagnostic, Module, Registry, Source, Trait, Type};
use rewarp_layout::{Layouts, Target};

use self::build::Builder;
use self::palette::{Family, Palette, tensor};
use self::sketch::Sketch;
pub(crate) use self::tape::Tape;
use self::vocabulary::Vocabulary;
use crate::check::{Case, RuleId, RuleSet};
use crate::shrink::edits::functions;

/// What programs can be made of, whatever the rules.
pub(crate) struct World<'a> {
    registry: &'a Registry,
    layouts: &'static Layouts,
    targets: &'a [&'static dyn Target],
}

/// Makes programs that a set of rules is likely to rewrite.
pub struct Generator<'a> {
    pub(crate) rules: RuleSet<'a>,
    /// The rules that some phase runs, and what each mentions.
    vocabulary: Vec<(RuleId, Vocabulary)>,
    /// The inputs of the tests and the examples of the hints.
    pub(crate) examples: Vec<Case>,
}

impl<'a> Generator<'a> {
    /// Fails if an example of a hint is not valid IR.
    pub fn new(rules: RuleSet<'a>) -> Result<Generator<'a>, Diagnostic> {
        let vocabulary = rules
            .running()
            .into_iter()
            .map(|rule| (rule, Vocabulary::of(rules.stages[rule.stage].program, &[rule.pattern])));
        let mut generator =
            Generator { vocabulary: vocabulary.collect(), examples: Vec::new(), rules };
        for stage in 0..generator.rules.stages.len() {
            let program = generator.rules.stages[stage].program;
            for example in program.hints.iter().flat_map(|hint| &hint.examples) {
                let case = generator.parse(program, example.span)?;
                generator.examples.push(case);
            }
            generator.add_tests(stage, program);
        }
        Ok(generator)
    }

    /// Takes the inputs of a program's tests as examples for a stage of the rules.
    pub fn add_tests(&mut self, stage: usize, program: &rewarp_dsl::Program) {
        for test in &program.tests {
            // It is for `rewarp test` to report a test that cannot be read.
            let Ok(mut case) = self.parse(program, test.before.span) else { continue };
            let target = test.target.as_ref().and_then(|name| self.rules.target_named(&name.text));
            case.target = target.or(case.target);
            let hinted = || program.hints.iter().flat_map(|hint| &hint.settings);
            for (name, value) in &test.settings {
                let overruled = hinted().find(|own| own.0 == *name && !own.1.contains(value));
                let value = overruled.and_then(|own| own.1.first()).unwrap_or(value);
                self.rules.set(&mut case, stage, name, value);
            }
            self.examples.push(case);
        }
    }

    fn parse(&self, program: &rewarp_dsl::Program, span: Span) -> Result<Case, Diagnostic> {
        let mut module =
            Module::parse_range(program.source(span), span.range(), self.rules.registry)?;
        module.verify()?;
        Ok(self.rules.case(module))
    }

    pub fn rules(&self) -> &RuleSet<'a> {
        &self.rules
    }

    fn world(&self) -> World<'_> {
        World {
            registry: self.rules.registry,
            layouts: self.rules.layouts,
            targets: &self.rules.targets,
        }
    }

    pub(crate) fn vocabulary(&self, rule: RuleId) -> Option<&Vocabulary> {
        self.vocabulary
            .iter()
            .find(|vocabulary| vocabulary.0 == rule)
            .map(|vocabulary| &vocabulary.1)
    }

    pub(crate) fn any_rule(&self, tape: &mut Tape) -> Option<RuleId> {
        self.vocabulary.get(tape.below(self.vocabulary.len())).map(|vocabulary| vocabulary.0)
    }

    fn sketch(&self, rule: RuleId, tape: &mut Tape) -> Option<Sketch> {
        tape.section();
        pattern::sketch(
            self.rules.stages[rule.stage].program,
            self.rules.pattern(rule),
            self.vocabulary(rule)?,
            tape,
        )
    }

    /// A program that the bytes decide, unless they lead to a contradiction.
    pub fn decided_by(&self, bytes: &[u8]) -> Option<Case> {
        self.any(&mut Tape::of_bytes(bytes))
    }

    /// A program of any kind, about any of the rules.
    pub(crate) fn any(&self, tape: &mut Tape) -> Option<Case> {
        let (rule, size, example) =
            (self.any_rule(tape)?, tape.below(16), tape.below(4 * self.examples.len()));
        match (tape.below(4), self.examples.get(example)) {
            (0, _) => self.around(rule, size, tape),
            (_, Some(example)) => self.mutated(example, rule, tape),
            (2, _) if tape.below(8) < self.idiom_share(rule) => self.idiom(rule, size, tape),
            (1, _) => self.grown(rule, 4 + size, tape),
            _ => self.around(rule, size / 2, tape).and_then(|case| self.joined(&case, tape)),
        }
    }

    fn builder<'b>(
        &'b self,
        world: &'b World,
        rule: RuleId,
        least: Family,
        tape: &'b mut Tape,
    ) -> Option<Builder<'b>> {
        tape.section();
        let vocabulary = self.vocabulary(rule)?;
        let neighbour = self
            .any_rule(tape)
            .and_then(|other| tape.choose(&self.vocabulary(other)?.families))
            .filter(|_| tape.one_in(4));
        let mentioned = vocabulary.families.iter().copied().max().filter(|_| !tape.one_in(8));
        let wanted = mentioned.max(neighbour).unwrap_or(least);
        let is_bounded = tape.one_in(vocabulary.rarity_of_bounded_integers());
        let family = match if least == Family::Tensors { least } else { least.max(wanted) } {
            // Without layouts tensors are small, and ranges do not depend on them.
            Family::Layouts if is_bounded && least < Family::Layouts && !tape.one_in(6) => {
                Family::Kernels
            }
            Family::Kernels if !tape.one_in(2) => Family::Kernels,
            Family::Kernels => Family::Layouts,
            other => other,
        };
        let mut palette = Palette::new(tape, world, vocabulary, family);
        if family == Family::Layouts {
            palette.choose_gpu()?;
        }
        if is_bounded {
            let other = if family.is_triton() { Type::int(32) } else { Type::index() };
            let element =
                palette.tape.pick(&[Type::int(32), Type::int(8), Type::int(64), other, other]);
            let is_tensor = family.is_triton() && !palette.tape.one_in(3);
            let size = palette.tape.pick(&[4, 8]);
            palette.prefer(if is_tensor { tensor(&[size], element) } else { element });
        }
        let bounded_ops = palette.tape.pick(&[1, 2, 0, 3, 1, 2, 5]);
        let mut builder = Builder::new(palette)?;
        (builder.is_bounded, builder.bounded_ops) = (is_bounded, bounded_ops);
        Some(builder)
    }

    /// A program that holds the rule's pattern, and about `size` more ops.
    pub(crate) fn around(&self, rule: RuleId, size: usize, tape: &mut Tape) -> Option<Case> {
        let (world, sketch) = (self.world(), self.sketch(rule, tape)?);
        let least = sketch.nodes.iter().map(|node| Family::of(node.name)).max()?;
        let is_everywhere = sketch.nodes[0].has_trait(Trait::FunctionLike)
            || sketch.nodes[0].has_trait(Trait::SymbolTable);
        let can_nest = sketch
            .nodes
            .iter()
            .all(|node| node.parent.is_some() || !node.has_trait(Trait::Terminator));
        let mut builder = self.builder(&world, rule, least, tape)?;
        builder.budget = size + 4 * usize::from(is_everywhere);
        let depth = if size > 0 && can_nest {
            builder.palette.tape.pick(&[0, 0, 0, 1, 0, 0, 1, 2])
        } else {
            0
        };
        for _ in 0..depth {
            builder.descend()?;
            builder.reuse = 3;
        }
        let knows_loops = builder.palette.vocabulary.tests_for("scf.for");
        if builder.is_bounded && can_nest && knows_loops && builder.palette.tape.one_in(3) {
            builder.enter_counted_loop()?;
        }
        if size > 4 && builder.palette.tape.one_in(3) {
            builder.grow();
            builder.reuse = 4;
        }
        (builder.is_unbounded, builder.is_plain) = (true, size == 0);
        let root = builder.realize(sketch)?;
        (builder.is_unbounded, builder.is_plain) = (false, true);
        if let Some(&result) = builder.module.results(root).first().filter(|_| depth > 0) {
            builder.splice(result);
        }
        if knows_loops && builder.palette.tape.one_in(4) {
            builder.redraw_loop_bounds();
        }
        self.finish(builder, rule, size)
    }

    /// A random program of about `size` ops, made of what the rule mentions and much else.
    pub(crate) fn grown(&self, rule: RuleId, size: usize, tape: &mut Tape) -> Option<Case> {
        let world = self.world();
        let mut builder = self.builder(&world, rule, Family::Scalars, tape)?;
        builder.budget = size;
        self.finish(builder, rule, size)
    }

    /// How many of a rule's new programs, out of twelve, should come from [`idiom`](Self::idiom).
    pub(crate) fn idiom_share(&self, rule: RuleId) -> usize {
        self.vocabulary(rule).map_or(0, idioms::share)
    }

    /// A program of a kind that the rule's ops occur in, such as a software pipeline.
    pub(crate) fn idiom(&self, rule: RuleId, size: usize, tape: &mut Tape) -> Option<Case> {
        let (world, vocabulary) = (self.world(), self.vocabulary(rule)?);
        let mut palette = Palette::new(tape, &world, vocabulary, Family::Layouts);
        let (text, settings) = (idioms::program(&mut palette, size)?, palette.settings());
        let mut case = self.written(text)?;
        settings
            .into_iter()
            .for_each(|(name, value)| self.rules.set(&mut case, rule.stage, name, value));
        if tape.one_in(4) { self.mutated(&case, rule, tape) } else { Some(case) }
    }

    /// A whole kernel, if some rule is about Triton's ops.
    pub(crate) fn kernel(&self, tape: &mut Tape) -> Option<Case> {
        let mut families = self.vocabulary.iter().flat_map(|entry| &entry.1.families);
        families
            .any(|family| family.is_triton())
            .then(|| self.written(idioms::kernel::program(tape)))?
    }

    fn written(&self, text: String) -> Option<Case> {
        let parsed = Module::parse(&Source::new("program", text), self.rules.registry);
        let mut module = parsed.ok()?;
        module.verify().ok()?;
        for op in module.walk_post_order(module.root()).into_iter().rev() {
            if module.is_dead(op) {
                module.erase_op(op);
            }
        }
        module.commit();
        Some(self.rules.case(module))
    }

    /// Spends the rest of the budget, and chooses the settings that the hints leave open.
    fn finish(&self, mut builder: Builder, rule: RuleId, size: usize) -> Option<Case> {
        builder.reuse = 10;
        while builder.budget > 0 {
            match builder.palette.tape.below(12) {
                9 => builder.ascend(),
                10 if size > 8 => drop(builder.descend()),
                _ => {}
            }
            builder.grow();
        }
        let extra_users =
            builder.palette.tape.pick(&[None, Some(3), None, Some(8)]).filter(|_| size > 0);
        let settings = builder.palette.settings();
        let mut case = self.rules.case(builder.finish(extra_users)?);
        settings
            .into_iter()
            .for_each(|(name, value)| self.rules.set(&mut case, rule.stage, name, value));
        Some(case)
    }

    /// Changes one function of `case` with `change`.
    fn changed(
        &self,
        case: &Case,
        rule: RuleId,
        tape: &mut Tape,
        change: impl FnOnce(&mut Builder) -> Option<()>,
    ) -> Option<Case> {
        let (world, module) = (self.world(), &case.module);
        let function = tape.choose(&functions(module))?;
        let family = module.walk(function).map(|op| Family::of(module.name(op))).max()?;
        let mut palette =
            Palette::new(tape, &world, self.vocabulary(rule)?, family.min(Family::Kernels));
        palette.learn(module, case.target);
        let mut builder = Builder::within(module.clone(), function, palette)?;
        builder.reuse = 10;
        change(&mut builder)?;
        let settings = builder.palette.settings();
        let mut changed =
            Case { module: builder.finish(None)?, options: case.options.clone(), ..*case };
        settings
            .into_iter()
            .for_each(|(name, value)| self.rules.set(&mut changed, rule.stage, name, value));
        Some(changed)
    }

    /// `case` with a few changes, near the ops that the rule mentions.
    pub(crate) fn mutated(&self, case: &Case, rule: RuleId, tape: &mut Tape) -> Option<Case> {
        self.changed(case, rule, tape, |builder| {
            for _ in 0..builder.palette.tape.pick(&[1, 1, 2, 3, 6]) {
                (0..8).find_map(|_| {
                    builder.palette.tape.section();
                    builder.budget = 2;
                    builder.wander().and_then(|_| builder.mutate())
                });
            }
            Some(())
        })
    }

    /// `case` with the pattern of some rule fed by its values, or feeding its ops.
    pub(crate) fn joined(&self, case: &Case, tape: &mut Tape) -> Option<Case> {
        let rule = self.any_rule(tape)?;
        self.changed(case, rule, tape, |builder| {
            (0..8).find_map(|_| {
                let sketch = self.sketch(rule, builder.palette.tape)?;
                builder.wander().and_then(|_| builder.graft(sketch))
            })
        })
    }
}
