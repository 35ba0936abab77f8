//! Built-in dialects, of which a run reads only the declarations that it needs.

use rewarp_ir::saved::with_source;
use rewarp_ir::{Deferred, Registry, Source};

const KEYWORDS: [&str; 5] = ["Op", "Attr", "Type", "Enum", "Dialect"];

/// Finds the declarations of a formatted file, where each starts a line, without parsing them. The file
/// is trusted: a declaration with an error is left out, and only [`declare`](super::declare) says why.
pub fn declare_lazily(source: &'static Source) -> Vec<Deferred> {
    let text = source.text();
    let heads = text.match_indices('\n').filter_map(|(newline, _)| {
        let line = &text[newline + 1..];
        let starts =
            |keyword: &&str| line.strip_prefix(keyword).is_some_and(|rest| rest.starts_with(' '));
        line.starts_with(|first: char| first.is_ascii_uppercase())
            .then(|| KEYWORDS.into_iter().find(starts))?
            .map(|keyword| (newline + 1, keyword))
    });
    let heads: Vec<_> = heads.collect();
    let ends = heads.iter().skip(1).map(|head| head.0).chain([text.len()]);
    let deferred = heads.iter().zip(ends).map(|(&(start, keyword), end)| {
        let head = &text[start + keyword.len()..end];
        let names =
            &head[..head.bytes().position(|byte| b"({;-".contains(&byte)).unwrap_or(head.len())];
        Deferred {
            names: names.split('|').map(str::trim_ascii).collect(),
            are_ops: keyword == "Op",
            declare: Box::new(move |registry: &Registry| {
                let file = rewarp_syntax::parse_range(0, text, start..end).0;
                super::declare_as(source, super::written(&file), registry, true).0
            }),
        }
    });
    deferred.collect()
}

/// The declarations of a built-in file as bytes, which only the same build can read.
pub fn save(source: &'static Source, registry: &Registry) -> postcard::Result<Vec<u8>> {
    let part = |part: Deferred| {
        Ok((part.names, part.are_ops, postcard::to_allocvec(&(part.declare)(registry))?))
    };
    postcard::to_allocvec(
        &declare_lazily(source).into_iter().map(part).collect::<Result<Vec<_>, _>>()?,
    )
}

/// As [`declare_lazily`], from what [`save`] made of the source.
pub fn restore(bytes: &'static [u8], source: &'static Source) -> Vec<Deferred> {
    let parts: Vec<(_, _, &[u8])> = crate::saved::read(bytes, &Registry::default());
    let defer = |(names, are_ops, bytes)| {
        let read =
            move |registry: &Registry| with_source(source, || crate::saved::read(bytes, registry));
        Deferred { names, are_ops, declare: Box::new(read) }
    };
    parts.into_iter().map(defer).collect()
}
