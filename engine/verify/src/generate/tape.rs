//! The choices that decide a program. Choosing 0 every time gives the plainest one.

use crate::interpret::fill::mix;

/// Each part of a program starts at a multiple of this, so that a change to one part seldom shifts
/// the choices of the next.
const SECTION: usize = 16;

/// A list of choices, which goes on at random where it ends.
#[derive(Clone, Debug)]
pub(crate) struct Tape {
    choices: Vec<u16>,
    /// The positions read so far.
    read: Vec<usize>,
    at: usize,
    seed: u64,
}

impl Tape {
    pub fn seeded(seed: u64) -> Tape {
        Tape { choices: Vec::new(), read: Vec::new(), at: 0, seed }
    }

    /// A tape that starts with one choice for each byte.
    pub fn of_bytes(bytes: &[u8]) -> Tape {
        // Spreading a byte over both halves lets it reach every part of a long list of options.
        Tape {
            choices: bytes.iter().map(|&byte| u16::from(byte) * 257).collect(),
            ..Tape::seeded(0)
        }
    }

    /// This tape from its start, with a few of the choices that were read made anew.
    pub fn varied(&self, rng: &mut Tape) -> Tape {
        let mut choices = self.choices.clone();
        let changes = [1, 2, 3, self.read.len() / 8 + 1, self.read.len() / 3 + 1];
        for _ in 0..rng.pick(&changes).min(self.read.len()) {
            choices[rng.pick(&self.read)] = rng.next();
        }
        Tape { choices, ..Tape::seeded(rng.bits()) }
    }

    fn next(&mut self) -> u16 {
        while self.choices.len() <= self.at {
            self.choices.push(mix(self.seed, self.choices.len() as u64) as u16);
        }
        self.read.push(self.at);
        self.at += 1;
        self.choices[self.at - 1]
    }

    /// Starts the choices of another part of the program.
    pub fn section(&mut self) {
        self.at = self.at.next_multiple_of(SECTION);
    }

    /// A number below `bound`, or 0.
    pub fn below(&mut self, bound: usize) -> usize {
        usize::from(self.next()) % bound.max(1)
    }

    /// A number from `low` to `high`, or `low`.
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        low + self.below((high - low + 1).max(1) as usize) as i64
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == chances - 1
    }

    pub fn bits(&mut self) -> u64 {
        (0..4).fold(0, |bits, _| bits << 16 | u64::from(self.next()))
    }

    /// One of `options`, which must not be empty.
    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    pub fn choose<T: Clone>(&mut self, options: &[T]) -> Option<T> {
        options.get(self.below(options.len())).cloned()
    }

    /// Like [`choose`](Self::choose), but the last options are the likeliest.
    pub fn recent<T: Clone>(&mut self, options: &[T]) -> Option<T> {
        let reach = self.pick(&[1, 2, 4, usize::MAX]).min(options.len());
        self.choose(&options[options.len() - reach..])
    }

    /// One of `options`, each as likely as its weight. Some weight must not be 0.
    pub fn weighted<T: Copy>(&mut self, options: &[(usize, T)]) -> T {
        let mut rest = self.below(options.iter().map(|option| option.0).sum());
        let found = options
            .iter()
            .find(|option| rest.checked_sub(option.0).map(|less| rest = less).is_none());
        found.unwrap_or(&options[0]).1
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, last - self.below(last + 1));
        }
    }

    /// The numbers below `count` in some order.
    pub fn permutation(&mut self, count: usize) -> Vec<usize> {
        let mut order: Vec<_> = (0..count).collect();
        self.shuffle(&mut order);
        order
    }
}
