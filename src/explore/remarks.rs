//! Says in the user's terms what the search has chosen.

use super::design::{Design, Explorer};
use crate::base::count;
use crate::base::diagnostic::{Span, excerpt};
use crate::base::directive::Stated;
use crate::nest::{LoopId, Wishes};

#[derive(Clone, Debug)]
pub struct Remark {
    /// Of the loop that it is about.
    pub span: Option<Span>,
    pub text: String,
}

impl Explorer<'_> {
    pub fn span(&self, level: LoopId) -> Option<Span> {
        (level != LoopId::CALLS).then(|| self.source[self.source[level].enter].span)
    }

    pub fn describe(&self, design: &Design) -> Vec<Remark> {
        let mut remarks = Vec::new();
        for (&level, wishes) in &design.plan.wishes {
            let span = self.span(level);
            remarks.extend(own_wishes(wishes).into_iter().map(|text| Remark { span, text }));
        }
        if !self.wishes(&design.plan, LoopId::CALLS).keeps_twins {
            let text = "loops that differ only in their memories share one circuit".into();
            remarks.push(Remark { span: None, text });
        }
        let banked = |(name, banks)| Remark {
            span: None,
            text: format!("`{}` has {banks} banks", excerpt(name)),
        };
        remarks.extend(self.gained_banks(design).map(banked));
        remarks
    }
}

/// The wishes that the search has made, and no directive has stated, in words.
pub fn own_wishes(wishes: &Wishes) -> Vec<String> {
    fn own<T>(wish: Option<Stated<T>>) -> Option<T> {
        wish.filter(|wish| wish.span.is_none()).map(|wish| wish.value)
    }
    let unrolled =
        |factor: Option<u32>| factor.map_or("unrolled".into(), |n| format!("unrolled by {n}"));
    let limited = |limit: u32, noun| format!("limited to {}", count(limit as usize, noun));
    let all = [
        own(wishes.interchange).map(|()| "interchanged with its inner loop".into()),
        own(wishes.unroll).map(unrolled),
        own(wishes.jam).map(|factor| format!("unrolled and jammed by {factor}")),
        own(wishes.multipliers).map(|limit| limited(limit, "multiplier")),
        own(wishes.dividers).map(|limit| limited(limit, "divider")),
    ];
    all.into_iter().flatten().collect()
}
