//! The value of `--budget`.

use crate::compile::Budget;

const NAMES: [&str; 3] = ["luts", "dsps", "rams"];

pub fn parse(text: &str) -> Result<Budget, String> {
    let mut budget = Budget::default();
    for part in text.split(',') {
        let (name, number) = part.split_once('=').unwrap_or((part, ""));
        let Budget { luts, dsps, rams } = &mut budget;
        let Some((_, amount)) =
            NAMES.iter().zip([luts, dsps, rams]).find(|own| *own.0 == name.trim())
        else {
            return Err("name luts, dsps or rams, as in luts=10000,dsps=54".into());
        };
        let number =
            number.trim().parse().map_err(|_| format!("give a whole number, as in {name}=32"))?;
        if amount.replace(number).is_some() {
            return Err(format!("{name} is given twice"));
        }
    }
    Ok(budget)
}

/// For a command that repeats a run.
pub fn word(Budget { luts, dsps, rams }: Budget) -> String {
    let parts = NAMES.iter().zip([luts, dsps, rams]);
    let parts = parts.filter_map(|(name, amount)| Some(format!("{name}={}", amount?)));
    format!("--budget={}", Vec::from_iter(parts).join(","))
}
