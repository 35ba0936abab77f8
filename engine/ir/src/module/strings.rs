//! The names and locations of one module, each stored once.

use rustc_hash::FxBuildHasher;
use string_interner::{StringInterner, Symbol as _, backend::StringBackend, symbol::SymbolU32};

/// Most names count up, so ten that differ in a last digit share one entry of the hash table. In a large
/// function, that saves most cache misses.
#[derive(Clone)]
pub(crate) struct Strings {
    stems: StringInterner<StringBackend<SymbolU32>, FxBuildHasher>,
    /// By stem: the string with each digit after it, then that with none.
    endings: Vec<[Option<SymbolU32>; 11]>,
    text: String,
    /// By string.
    spans: Vec<(u32, u32)>,
}

#[inline]
fn split(text: &str) -> (&str, usize) {
    match text.as_bytes().last() {
        Some(digit @ b'0'..=b'9') => (&text[..text.len() - 1], usize::from(digit - b'0')),
        _ => (text, 10),
    }
}

impl Strings {
    pub fn new() -> Strings {
        Strings {
            stems: StringInterner::new(),
            endings: Vec::new(),
            text: String::new(),
            spans: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    pub fn get(&self, text: &str) -> Option<SymbolU32> {
        let (stem, ending) = split(text);
        self.endings[self.stems.get(stem)?.to_usize()][ending]
    }

    #[inline]
    pub fn get_or_intern(&mut self, text: &str) -> SymbolU32 {
        let (stem, ending) = split(text);
        let stem = self.stems.get_or_intern(stem).to_usize();
        if stem == self.endings.len() {
            self.endings.push([None; 11]);
        }
        *self.endings[stem][ending].get_or_insert_with(|| {
            self.spans.push((self.text.len() as u32, text.len() as u32));
            self.text.push_str(text);
            SymbolU32::try_from_usize(self.spans.len() - 1).expect("fewer than 2^32 names")
        })
    }

    #[inline]
    pub fn resolve(&self, name: SymbolU32) -> Option<&str> {
        let &(start, len) = self.spans.get(name.to_usize())?;
        self.text.get(start as usize..start as usize + len as usize)
    }
}
