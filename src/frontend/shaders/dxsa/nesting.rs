//! Checks that the flat control instructions nest, and splits the code into its routines.

use rustc_hash::FxHashMap;

use super::counted_items;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits::DXSA_NESTING;
use crate::frontend::shaders::Result;
use crate::syntax::Operation;
use crate::syntax::dxsa::{Index, Item};

type Code<'t> = &'t [&'t Operation];

/// In each routine, every construct is closed and every `break` and `continue` has a target.
pub struct Routines<'t> {
    pub main: Code<'t>,
    subroutines: FxHashMap<u32, Code<'t>>,
}

impl<'t> Routines<'t> {
    pub fn new(code: Code<'t>) -> Result<Self> {
        let mut routines = Self { main: &[], subroutines: FxHashMap::default() };
        for routine in code.chunk_by(|_, next| next.mnemonic() != "label") {
            check(routine)?;
            let first = routine[0];
            if first.mnemonic() != "label" {
                routines.main = routine;
            } else if let Some(earlier) =
                routines.subroutines.insert(label(first, &counted_items(first, 1)?[0])?, routine)
            {
                return Err(repeated(first, earlier[0]));
            }
        }
        Ok(routines)
    }

    /// The subroutine that `target` names, from its `label` on.
    pub fn called(&self, call: &Operation, target: &Item) -> Result<Code<'t>> {
        let routine = self.subroutines.get(&label(call, target)?);
        routine
            .copied()
            .ok_or_else(|| call.error(format!("names `{target}`, which is not defined")))
    }
}

fn label(op: &Operation, item: &Item) -> Result<u32> {
    if let Item::Register(register) = item
        && let ("label", &[Index { offset, relative: None }]) =
            (&*register.kind, &register.indices[..])
    {
        return Ok(offset);
    }
    Err(op.error("needs a label, such as `label<0>`"))
}

pub fn case_value(op: &Operation) -> Result<u32> {
    match counted_items(op, 1)? {
        [Item::Immediate(words)] if words.len() == 1 => Ok(words[0]),
        _ => Err(op.error("needs an immediate of one value, such as `l(3)`")),
    }
}

/// A construct that has not ended yet.
struct Open<'t> {
    opener: &'t Operation,
    /// The `else`, or the latest `case` or `default`.
    arm: Option<&'t Operation>,
    arm_has_code: bool,
    /// Each `case` by its value, and the `default` under `None`.
    cases: FxHashMap<Option<u32>, &'t Operation>,
    /// Whether control gets past the end by a `break`, or from the arm before `else`.
    is_left: bool,
}

impl Open<'_> {
    fn closer(&self) -> &'static str {
        match self.opener.mnemonic() {
            "loop" => "endloop",
            "switch" => "endswitch",
            _ => "endif",
        }
    }

    fn blame(&self, error: Diagnostic) -> Diagnostic {
        error.with_label(self.opener.span, format!("this `{}` is open", self.opener.name))
    }
}

struct Checker<'t> {
    open: Vec<Open<'t>>,
    /// Whether control can get from the start of the current arm to here.
    goes_on: bool,
}

fn check(routine: Code<'_>) -> Result<()> {
    let mut checker = Checker { open: Vec::new(), goes_on: true };
    routine.iter().try_for_each(|op| checker.step(op))?;
    let Some(open) = checker.open.last() else { return Ok(()) };
    let error = open.opener.error(format!("has no `dxsa.{}`", open.closer()));
    Err(error.with_label(routine[routine.len() - 1].span, "the code ends here"))
}

impl<'t> Checker<'t> {
    fn step(&mut self, op: &'t Operation) -> Result<()> {
        let name = op.mnemonic();
        if !matches!(name, "case" | "default" | "else" | "endif" | "endloop" | "endswitch" | "nop")
        {
            self.note_code(op)?;
        }
        match name {
            "if_z" | "if_nz" | "loop" | "switch" => self.enter(op)?,
            "else" => self.second_arm(op)?,
            "case" => self.case(op, Some(case_value(op)?))?,
            "default" => self.case(op, None)?,
            "endif" | "endloop" | "endswitch" => self.leave(op)?,
            "break" | "breakc_z" | "breakc_nz" => {
                let goes_on = self.goes_on;
                self.target(op, &["loop", "switch"])?.is_left |= goes_on;
            }
            "continue" | "continuec_z" | "continuec_nz" => drop(self.target(op, &["loop"])?),
            _ => {}
        }
        self.goes_on &= !matches!(name, "break" | "continue" | "ret");
        Ok(())
    }

    fn note_code(&mut self, op: &Operation) -> Result<()> {
        let Some(open) = self.open.last_mut() else { return Ok(()) };
        open.arm_has_code = true;
        match open.closer() == "endswitch" && open.arm.is_none() {
            true => Err(open.blame(op.error("comes before the first case of its switch"))),
            false => Ok(()),
        }
    }

    fn enter(&mut self, opener: &'t Operation) -> Result<()> {
        if self.open.len() == DXSA_NESTING {
            let error = opener.error(format!("is nested more than {DXSA_NESTING} levels deep"));
            return Err(self.open[0].blame(self.open[DXSA_NESTING - 1].blame(error)));
        }
        let cases = FxHashMap::default();
        self.open.push(Open { opener, arm: None, arm_has_code: false, cases, is_left: false });
        Ok(())
    }

    /// The innermost construct, which must be the kind that `closer` ends.
    fn innermost(&mut self, op: &Operation, closer: &str) -> Result<&mut Open<'t>> {
        let stray = || op.error(format!("has no `{}` to belong to", &closer["end".len()..]));
        match self.open.last_mut() {
            Some(open) if open.closer() == closer => Ok(open),
            Some(open) => Err(open.blame(stray())),
            None => Err(stray()),
        }
    }

    fn target(&mut self, op: &Operation, kinds: &[&str]) -> Result<&mut Open<'t>> {
        let found = self.open.iter().rposition(|open| kinds.contains(&open.opener.mnemonic()));
        found
            .ok_or_else(|| {
                let error = op.error(format!("is outside any {}", kinds.join(" or ")));
                self.open.last().into_iter().fold(error, |error, open| open.blame(error))
            })
            .map(|position| &mut self.open[position])
    }

    fn second_arm(&mut self, op: &'t Operation) -> Result<()> {
        let goes_on = std::mem::replace(&mut self.goes_on, true);
        let open = self.innermost(op, "endif")?;
        open.is_left = goes_on;
        match open.arm.replace(op) {
            Some(first) => Err(open.blame(repeated(op, first))),
            None => Ok(()),
        }
    }

    fn case(&mut self, op: &'t Operation, value: Option<u32>) -> Result<()> {
        let goes_on = std::mem::replace(&mut self.goes_on, true);
        let open = self.innermost(op, "endswitch")?;
        if let Some(first) = open.cases.insert(value, op) {
            return Err(open.blame(repeated(op, first)));
        }
        match (open.arm.replace(op), std::mem::take(&mut open.arm_has_code) && goes_on) {
            (Some(previous), true) => Err(open.blame(
                op.error("follows a case with code that falls through")
                    .with_label(previous.span, "this case does not end")
                    .with_help("end it with `dxsa.break`; only an empty case may fall through"),
            )),
            _ => Ok(()),
        }
    }

    fn leave(&mut self, op: &Operation) -> Result<()> {
        let goes_on = self.goes_on;
        let open = self.innermost(op, op.mnemonic())?;
        self.goes_on = open.is_left
            || match open.closer() {
                "endif" => goes_on || open.arm.is_none(),
                "endswitch" => goes_on || !open.cases.contains_key(&None),
                _ => false,
            };
        self.open.pop();
        Ok(())
    }
}

fn repeated(op: &Operation, first: &Operation) -> Diagnostic {
    op.error("is repeated").with_label(first.span, "first given here")
}
