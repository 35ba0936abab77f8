//! Source texts, and the located messages that every crate reports.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use ariadne::{CharSet, Color, Config, IndexType, Report, ReportKind};

/// A named text. Cloning is cheap, and two sources are equal when they are clones of one another.
#[derive(Clone)]
pub struct Source(Arc<Text>);

struct Text {
    name: String,
    text: Cow<'static, str>,
    /// Found for the first excerpt, so that many messages about a large file do not each read it all.
    lines: OnceLock<ariadne::Source>,
    line_feeds: OnceLock<Vec<usize>>,
}

/// The sources of one message, as ariadne asks for them. An excerpt is known by the index of its first label.
struct Excerpts<'a>(&'a [Label]);

/// Stands for the position in an excerpt's header. ariadne's own is that of another label, or counts characters as bytes.
const HEADER: &str = "\0header";

impl ariadne::Cache<usize> for Excerpts<'_> {
    type Storage = String;

    fn fetch(&mut self, first: &usize) -> Result<&ariadne::Source, impl fmt::Debug> {
        self.0.get(*first).map(Label::lines).ok_or("there is no such label")
    }

    fn display<'a>(&self, _: &'a usize) -> Option<impl fmt::Display + 'a> {
        Some(HEADER)
    }
}

impl Source {
    /// A source with any byte order mark removed, and with line feeds if all its lines end in a bare
    /// carriage return. Spans count bytes of what is left.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Source {
        let mut text = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        // Otherwise a comment would run on to the end of the file.
        if !text.contains('\n') && text.contains('\r') {
            text = text.replace('\r', "\n");
        }
        Source::of(name.into(), text.into())
    }

    /// A source that is part of the program, and is taken as it is.
    pub fn embedded(name: String, text: &'static str) -> Source {
        Source::of(name, text.into())
    }

    fn of(name: String, text: Cow<'static, str>) -> Source {
        Source(Arc::new(Text { name, text, lines: OnceLock::new(), line_feeds: OnceLock::new() }))
    }

    /// The name that messages show, usually a path.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The line of a byte offset, from 1.
    pub fn line(&self, offset: usize) -> usize {
        let find = || memchr::memchr_iter(b'\n', self.text().as_bytes()).collect();
        self.0.line_feeds.get_or_init(find).partition_point(|&feed| feed < offset) + 1
    }

    /// The line and the column in characters of a byte offset, both from 1.
    pub fn line_column(&self, offset: usize) -> (usize, usize) {
        let before = &self.text()[..self.text().floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        (self.line(offset), before[line_start..].chars().count() + 1)
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Source {}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Severity {
    Error,
    Warning,
    Remark,
}

/// A place in a source, and what to say about it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Label {
    pub source: Source,
    pub span: Range<usize>,
    pub message: String,
}

/// A message for the user. Its first label is where the problem is. `Display` renders it without colour.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
}

impl Diagnostic {
    /// An error, as yet without a place.
    pub fn error(message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            severity: Severity::Error,
            message: message.into(),
            labels: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// A warning, as yet without a place.
    pub fn warning(message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(message) }
    }

    /// Something that a rule wants known, as yet without a place.
    pub fn remark(message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Remark, ..Diagnostic::error(message) }
    }

    /// Adds a label. The message may be empty.
    pub fn label(
        mut self,
        source: &Source,
        span: Range<usize>,
        message: impl Into<String>,
    ) -> Diagnostic {
        let start = source.text().floor_char_boundary(span.start);
        let end = source.text().ceil_char_boundary(span.end).max(start);
        self.labels.push(Label {
            source: source.clone(),
            span: start..end,
            message: message.into(),
        });
        self
    }

    /// Adds a note.
    pub fn note(mut self, note: impl Into<String>) -> Diagnostic {
        self.notes.push(note.into());
        self
    }

    /// Adds a "did you mean" note if one of `candidates` is close to `name`.
    pub fn suggest<S: AsRef<str>>(
        self,
        name: &str,
        candidates: impl IntoIterator<Item = S>,
    ) -> Diagnostic {
        match did_you_mean(name, candidates) {
            Some(close) => self.note(format!("did you mean `{}`?", close.as_ref())),
            None => self,
        }
    }

    /// Is this an error?
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The text for a terminal, with excerpts of the sources. It ends in a newline.
    pub fn render(&self, color: bool) -> String {
        let (kind, hue) = match self.severity {
            Severity::Error => (ReportKind::Error, Color::Red),
            Severity::Warning => (ReportKind::Warning, Color::Yellow),
            // A custom kind would be coloured even without colour, so this one is renamed below.
            Severity::Remark => (ReportKind::Advice, Color::Cyan),
        };
        let mut text = String::new();
        let mut notes = &self.notes[..];
        if !self.labels.is_empty() && self.labels.iter().all(Label::is_fit_to_show) {
            // As in ariadne, an excerpt goes on while its labels go down one source.
            let mut firsts = vec![0];
            for (index, (above, label)) in (1..).zip(self.labels.iter().zip(&self.labels[1..])) {
                let goes_on = above.source.name() == label.source.name()
                    && above.last_line() <= label.last_line();
                firsts.push(if goes_on { firsts[index - 1] } else { index });
            }
            let place = |index: usize| (firsts[index], self.labels[index].span.clone());
            let config = Config::new()
                .with_color(color)
                .with_index_type(IndexType::Byte)
                .with_char_set(CharSet::Unicode);
            let mut report =
                Report::build(kind, place(0)).with_config(config).with_message(&self.message);
            for (order, label) in self.labels.iter().enumerate() {
                let message = if label.message.is_empty() { "here" } else { &label.message };
                let hue = if order == 0 { hue } else { Color::Blue };
                report.add_label(
                    ariadne::Label::new(place(order))
                        .with_message(message)
                        .with_color(hue)
                        .with_order(order as i32),
                );
            }
            report.with_notes(std::mem::take(&mut notes));
            let mut bytes = Vec::new();
            report
                .finish()
                .write(Excerpts(&self.labels), &mut bytes)
                .expect("writing to memory succeeds");
            firsts.dedup();
            let mut headers = firsts.iter().map(|&first| self.labels[first].position());
            for line in String::from_utf8_lossy(&bytes).lines() {
                match line.split_once(HEADER).and_then(|(before, rest)| {
                    Some((before, rest.split_once(' ')?.1, headers.next()?))
                }) {
                    Some((before, after, position)) => {
                        text += &format!("{before}{position} {after}")
                    }
                    None => text += line.trim_end(),
                }
                text.push('\n');
            }
        } else {
            text = format!("{kind}: {}\n", self.message);
            for Label { source, span, message } in &self.labels {
                let (line, column) = source.line_column(span.start);
                text += format!("  at {}:{line}:{column} {message}", source.name()).trim_end();
                text.push('\n');
            }
        }
        if self.severity == Severity::Remark {
            text = text.replacen("Advice", "Remark", 1);
        }
        text.extend(notes.iter().map(|note| format!("  Note: {note}\n")));
        text
    }
}

impl Label {
    fn lines(&self) -> &ariadne::Source {
        let Text { text, lines, .. } = &*self.source.0;
        lines.get_or_init(|| text.to_string().into())
    }

    fn last_line(&self) -> Option<usize> {
        let last = self.span.end.saturating_sub(1).max(self.span.start);
        self.lines().get_byte_line(last).map(|(_, line, _)| line)
    }

    /// `name:line:column`, with lines as the excerpt numbers them.
    fn position(&self) -> String {
        let found = self.lines().get_byte_line(self.span.start);
        let (line, bytes) = found.map_or((0, 0), |(_, line, bytes)| (line, bytes));
        let column = self.source.text()[self.span.start - bytes..self.span.start].chars().count();
        format!("{}:{}:{}", self.source.name(), line + 1, column + 1)
    }

    /// An excerpt of an empty file shows nothing, and one of a huge line floods the terminal.
    fn is_fit_to_show(&self) -> bool {
        const LONGEST_LINE: usize = 4000;
        let text = self.source.text();
        let start = text[..self.span.start].rfind('\n').unwrap_or(0);
        let end =
            text[self.span.end..].find('\n').map_or(text.len(), |offset| self.span.end + offset);
        !text.is_empty() && text[start..end].lines().all(|line| line.len() <= LONGEST_LINE)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.render(false).trim_end())
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostic {}

/// The candidate that `name` is most likely a misspelling of. Ties go to the first in text order.
pub fn did_you_mean<S: AsRef<str>>(
    name: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Option<S> {
    let allowed = (name.len() / 3).clamp(1, 3);
    let lower = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| {
            candidate.as_ref() != name && candidate.as_ref().len().abs_diff(name.len()) <= allowed
        })
        .map(|candidate| {
            (strsim::osa_distance(&lower, &candidate.as_ref().to_lowercase()), candidate)
        })
        .filter(|(distance, _)| *distance <= allowed)
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))
        .map(|(_, candidate)| candidate)
}
