//! What each pragma asks for, once its numbers are known.

use super::wording::Wording;
use crate::base::axi::BURSTS;
use crate::base::diagnostic::excerpt;
use crate::base::directive::{Directive, Limited, Partition, Scheme};
use crate::base::limits::{MEMORY_LATENCY, STREAM_DEPTH};
use crate::base::memory::MemoryKind;
use crate::base::translation::{Protocol, Request};

/// Each pragma with its options, also those that change nothing here.
const OPTIONS: &[(&str, &str)] = &[
    ("unroll", "factor off skip_exit_check"),
    ("unroll_and_jam", "factor"),
    ("no_vectors", ""),
    ("pipeline", "ii off rewind style enable_flush"),
    ("array_partition", "variable type factor dim off cyclic block complete"),
    ("dataflow", "disable_start_propagation"),
    ("stream", "variable type depth dim off"),
    ("inline", "off recursive region"),
    ("allocation", "instances limit type operation function"),
    ("loop_tripcount", "min max avg"),
];

/// A pragma as one function has it. The instances of a template may differ in their numbers.
pub struct Instance<'a> {
    pub wording: &'a Wording,
    /// Those that are constants, by their keys.
    pub numbers: Vec<(&'static str, i64)>,
    /// The size of its variable.
    pub bytes: u64,
    pub is_in_loop: bool,
    pub is_in_top: bool,
    /// How many calls its function has.
    pub calls: usize,
    pub has_streams: bool,
}

/// Why a pragma is not met.
type Result<T> = std::result::Result<T, String>;

impl Instance<'_> {
    /// Nothing for a pragma that is met by what happens anyway.
    pub fn request(&self) -> Result<Option<Request>> {
        let name = &*self.wording.name;
        if name == "interface" {
            return self.interface().map(Some);
        }
        let known = OPTIONS.iter().find(|(own, _)| *own == name);
        let (_, known) = known.ok_or("Shakedown has no such directive, and ignores it")?;
        let mut keys = self.wording.options.iter().map(|(key, _)| key);
        if let Some(key) = keys.find(|key| !known.split(' ').any(|own| own == *key)) {
            return Err(format!("it has no option `{}`", excerpt(key)));
        }
        let is_of_loop = matches!(name, "unroll" | "unroll_and_jam" | "loop_tripcount");
        if !self.is_in_loop && (is_of_loop || self.wording.precedes_loop) {
            return Err("it stands in no loop that can repeat".into());
        }
        let directive = match (name, self.has("off")) {
            ("unroll", true) => Directive::Unroll { factor: Some(1) },
            ("unroll", false) => {
                Directive::Unroll { factor: self.number("factor", 0)?.map(|own| own.max(1)) }
            }
            ("unroll_and_jam", _) => match self.required("factor")? {
                1 => return Ok(None),
                factor => Directive::Jam { factor },
            },
            ("pipeline", true) => return Err("every loop is pipelined".into()),
            ("pipeline", false) => {
                let interval = self.number("ii", 1)?.unwrap_or(1);
                match self.is_in_loop {
                    true => Directive::Pipeline { interval },
                    false => Directive::PipelineCalls { interval },
                }
            }
            ("loop_tripcount", _) => self.tripcount()?,
            ("array_partition" | "stream", true) => {
                return Err("the compiler chooses how to keep an array".into());
            }
            ("array_partition", false) => self.partition()?,
            ("stream", false) => return self.stream().map(Some),
            ("allocation", _) => self.allocation()?,
            ("dataflow", _) => Directive::Dataflow,
            ("inline", true) if !self.has_streams => return Ok(Some(Request::Shared)),
            ("inline", true) if self.calls > 1 => {
                return Err("in a design with streams, each call is a copy of its own".into());
            }
            _ => return Ok(None),
        };
        Ok(Some(Request::Directive(directive)))
    }

    /// Whether a word stands alone, is set to `true`, or is the value of `type` or `mode`.
    fn has(&self, word: &str) -> bool {
        self.wording.options.iter().any(|(key, value)| match value {
            None => key == word,
            Some(value) if key == word => value.eq_ignore_ascii_case("true"),
            Some(value) => matches!(&**key, "type" | "mode") && value.eq_ignore_ascii_case(word),
        })
    }

    fn number(&self, key: &str, least: u32) -> Result<Option<u32>> {
        if self.wording.options.iter().all(|(own, _)| own != key) {
            return Ok(None);
        }
        let number = self.numbers.iter().find(|(own, _)| *own == key);
        let (_, number) = number.ok_or_else(|| format!("`{key}` is no constant integer"))?;
        let number = u32::try_from(*number).ok().filter(|&own| own >= least);
        number.map(Some).ok_or_else(|| format!("`{key}` must be from {least} to {}", u32::MAX))
    }

    fn required(&self, key: &str) -> Result<u32> {
        self.number(key, 1)?.ok_or_else(|| format!("it needs `{key}=N`"))
    }

    fn check_variable(&self) -> Result<()> {
        self.wording.variable().map(drop).ok_or_else(|| "it needs `variable=NAME`".into())
    }

    fn tripcount(&self) -> Result<Directive> {
        let [least, most, usual] = ["min", "max", "avg"].map(|key| self.number(key, 0));
        let (least, most) = (least?.map(u64::from), most?.map(u64::from));
        let between = least.zip(most).map(|(least, most)| least.midpoint(most));
        let trips = usual?.map(u64::from).or(between).or(most).or(least);
        Ok(Directive::Tripcount { trips: trips.ok_or("it needs `min`, `max` or `avg`")? })
    }

    fn partition(&self) -> Result<Directive> {
        self.check_variable()?;
        let scheme = match () {
            () if self.has("cyclic") => Scheme::Cyclic(self.required("factor")?),
            () if self.has("block") => Scheme::Block(self.required("factor")?),
            () if self.has("complete") || self.wording.value("type").is_none() => Scheme::Complete,
            () => return Err("`type` is `cyclic`, `block` or `complete`".into()),
        };
        let dimension = self.number("dim", 0)?.unwrap_or(1);
        Ok(Directive::Partition(Partition { scheme, dimension }))
    }

    fn stream(&self) -> Result<Request> {
        self.check_variable()?;
        if self.wording.value("type").is_some() && !self.has("fifo") {
            return Err("the only `type` is `fifo`; `dataflow` gives an array two buffers".into());
        }
        match self.number("depth", 1)? {
            Some(depth) if depth > STREAM_DEPTH => {
                Err(format!("a stream holds at most {STREAM_DEPTH} tokens"))
            }
            depth => Ok(Request::Stream { depth, bytes: self.bytes }),
        }
    }

    fn allocation(&self) -> Result<Directive> {
        let instances = self.wording.value("instances").ok_or("it needs `instances=NAME`")?;
        let operator = match &*instances.to_lowercase() {
            _ if self.has("function") => return Err("only operators can be limited".into()),
            "mul" => Limited::Multipliers,
            "div" | "sdiv" | "udiv" | "rem" | "srem" | "urem" => Limited::Dividers,
            _ => return Err("only `mul` and the integer divisions can be limited".into()),
        };
        Ok(Directive::Allocation { operator, limit: self.required("limit")? })
    }

    /// Its many options for the details of a bus change nothing.
    fn interface(&self) -> Result<Request> {
        if !self.is_in_top {
            return Err("only the top function has ports".into());
        }
        let has_any = |words: &[&str]| words.iter().any(|word| self.has(word));
        let protocol = match () {
            () if has_any(&["bram", "ap_memory"]) => self.ram()?,
            () if has_any(&["axis", "ap_fifo", "ap_hs"]) => Protocol::Stream,
            () if self.has("m_axi") => self.axi()?,
            () if self.has("s_axilite") => Protocol::AxiLite,
            () if has_any(&["ap_ctrl_hs", "ap_ctrl_chain"]) => Protocol::Calls,
            () => {
                return Err("the modes are `bram`, `ap_memory`, `axis`, `ap_fifo`, `ap_hs`, \
                            `m_axi`, `s_axilite`, `ap_ctrl_hs` and `ap_ctrl_chain`"
                    .into());
            }
        };
        let port = self.wording.value("port").ok_or("it needs `port=NAME`")?;
        Ok(Request::Interface { port: port.into(), protocol })
    }

    /// A latency of 0 leaves it open. Reads and writes have one bound on their bursts: the lower.
    fn axi(&self) -> Result<Protocol> {
        let latency = self.number("latency", 0)?.filter(|&cycles| cycles > 0);
        let [reads, writes] =
            ["max_read_burst_length", "max_write_burst_length"].map(|key| self.number(key, 1));
        let burst = reads?.into_iter().chain(writes?).min();
        let burst =
            burst.map(|most| BURSTS.into_iter().rfind(|&beats| beats <= most).unwrap_or(BURSTS[0]));
        Ok(Protocol::Axi { latency: latency.map(|cycles| cycles.min(MEMORY_LATENCY)), burst })
    }

    fn ram(&self) -> Result<Protocol> {
        let kind = match self.wording.value("storage_type").map(str::to_lowercase).as_deref() {
            None => None,
            Some("ram_1p" | "rom_1p") => Some(MemoryKind::Single),
            Some("ram_s2p") => Some(MemoryKind::SimpleDual),
            Some("ram_2p" | "ram_t2p" | "rom_2p") => Some(MemoryKind::Dual),
            Some(_) => return Err("a RAM has one port or two".into()),
        };
        match self.number("latency", 1)? {
            Some(latency) if latency > MEMORY_LATENCY => {
                Err(format!("`latency` must be from 1 to {MEMORY_LATENCY}"))
            }
            latency => Ok(Protocol::Ram { kind, latency }),
        }
    }
}
