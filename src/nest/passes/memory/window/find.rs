//! Finds the accesses of a loop that reach the same elements one after another.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::nest::analysis::address::{Address, Apart, Overlap};
use crate::nest::analysis::aliasing::Aliasing;
use crate::nest::analysis::pressure::Traffic;
use crate::nest::passes::queries::is_certain;
use crate::nest::{Id, Nest};

/// The most registers in one window.
const MOST_SPAN: u64 = 256;
/// The most tests that one window may need against the other accesses of its loop.
const MOST_TESTS: u64 = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tap {
    /// How many iterations after the window's head this access reaches an element.
    pub lag: u64,
    pub access: Id,
}

pub struct Window {
    /// In the order in which they reach an element. The first is the head.
    pub taps: Vec<Tap>,
    /// The greatest lag, and so the number of registers.
    pub span: u64,
    pub stride: i128,
    /// Whether every iteration reaches both ends, so that the whole window is in range.
    pub is_in_range: bool,
    /// The store that writes for all the window's stores, if the others can wait for it.
    pub writer: Option<Id>,
    /// The lags at which an iteration can leave an element that is not written yet.
    pub deferred: Range<u64>,
    /// Whether it is a row of a stack, which hands it each element at lag 0.
    pub is_row: bool,
}

impl Window {
    pub fn row(taps: Vec<Tap>, stride: i128) -> Self {
        let (span, deferred) = (taps[taps.len() - 1].lag, 0..0);
        Self { taps, span, stride, is_in_range: false, writer: None, deferred, is_row: true }
    }

    pub fn head(&self) -> Id {
        self.taps[0].access
    }

    /// Whether every iteration stores the element that enters the window, before it reads it.
    pub fn is_fed_by_store(&self, nest: &Nest) -> bool {
        nest[self.head()].is_store() && is_certain(nest, self.head())
    }

    /// Takes from a loop's `traffic` what the window saves.
    pub fn subtract_from(&self, nest: &Nest, traffic: &mut Traffic, leads_in: bool) {
        let own = Traffic::of(nest, &Vec::from_iter(self.taps.iter().map(|tap| tap.access)));
        traffic.loads =
            traffic.loads - own.loads + usize::from(leads_in || !self.is_fed_by_store(nest));
        traffic.stores -= self.writer.map_or(0, |_| own.stores - 1);
    }
}

/// Among the `free` of the `accesses` of one memory in a loop. No two taps in a row are more than
/// `gap` apart.
pub fn windows(aliasing: &Aliasing, accesses: &[Id], free: &[Id], gap: u64) -> Vec<Window> {
    let (nest, level) = (aliasing.nest, aliasing.nest[accesses[0]].level);
    let mut tracks = BTreeMap::<_, Vec<(i128, Id)>>::new();
    let mut origins = BTreeMap::new();
    for &id in free {
        let address = Address::unwrapped(nest, id);
        let stride = address.stride(level);
        if stride != 0 && address.only_counts(nest, level) {
            let offset =
                address.above(origins.entry(address.factors.clone()).or_insert(address.clone()));
            let track = (address.factors, nest.access(id).part, offset.rem_euclid(stride), stride);
            tracks.entry(track).or_default().push((-offset.div_euclid(stride), id));
        }
    }
    let mut found = Vec::new();
    for ((.., stride), mut track) in tracks {
        track.sort();
        for run in track.chunk_by(|a, b| b.0 - a.0 <= gap.into()) {
            let taps =
                run.iter().map(|&(time, access)| Tap { lag: (time - run[0].0) as u64, access });
            found.extend(window(aliasing, accesses, taps.collect(), stride));
        }
    }
    found
}

fn window(
    aliasing: &Aliasing,
    accesses: &[Id],
    mut taps: Vec<Tap>,
    stride: i128,
) -> Option<Window> {
    let nest = aliasing.nest;
    let span = taps.iter().rfind(|tap| nest[tap.access].is_load())?.lag;
    taps.retain(|tap| tap.lag <= span);
    let (tail, level) = (taps[taps.len() - 1].access, nest[taps[0].access].level);
    if !(1..=MOST_SPAN).contains(&span)
        || span as u128 * stride.unsigned_abs() >= nest.memory(tail).size().into()
        || span * accesses.len() as u64 > MOST_TESTS
    {
        return None;
    }
    let mut own: Vec<Id> = taps.iter().map(|tap| tap.access).collect();
    own.sort();
    let others = || accesses.iter().copied().filter(|id| own.binary_search(id).is_err());
    let misses = |older: Id, younger: Id, most: u64| {
        (0..=most).all(|apart| {
            aliasing.overlap_at(older, younger, Apart::new(level, apart)) == Overlap::Never
        })
    };
    // An element leaves through the tail, and no other store may have reached it since the head.
    if !others().filter(|&id| nest[id].is_store()).all(|store| misses(store, tail, span)) {
        return None;
    }

    let stores: Vec<Tap> = taps.iter().copied().filter(|tap| nest[tap.access].is_store()).collect();
    let can_wait = |(first, last): &(&Tap, &Tap)| {
        first.lag < last.lag
            && others().all(|other| misses(first.access, other, last.lag - first.lag))
    };
    let ends = stores.first().zip(stores.last()).filter(can_wait);
    let is_reached =
        |lag: u64| taps.iter().any(|tap| tap.lag == lag && is_certain(nest, tap.access));
    Some(Window {
        is_in_range: is_reached(0) && is_reached(span),
        writer: ends.map(|(_, last)| last.access),
        deferred: ends.map_or(0..0, |(first, last)| first.lag..last.lag),
        taps,
        span,
        stride,
        is_row: false,
    })
}
