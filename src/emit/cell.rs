//! The library of parameterized modules in `rtl_templates/cells`.

use askama::Template;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cell {
    Join,
    Fork,
    LazyFork,
    Branch,
    Mux,
    Merge,
    Seq,
    Pipe,
    Queue,
    Fifo,
    LoadPort,
    StorePort,
    Divider,
    Arbiter,
    RamAccess,
    Protocol,
}

#[derive(Template)]
#[template(path = "cell.sv")]
struct Definition<'a> {
    cell: Cell,
    prefix: &'a str,
}

impl Cell {
    pub const ALL: [Self; 16] = {
        use Cell::*;
        [
            Join, Fork, LazyFork, Branch, Mux, Merge, Seq, Pipe, Queue, Fifo, LoadPort, StorePort,
            Divider, Arbiter, RamAccess, Protocol,
        ]
    };

    /// The name of the template, and of the module after the design's prefix.
    pub fn name(self) -> &'static str {
        match self {
            Self::Join => "join",
            Self::Fork => "fork",
            Self::LazyFork => "lazy_fork",
            Self::Branch => "branch",
            Self::Mux => "mux",
            Self::Merge => "merge",
            Self::Seq => "seq",
            Self::Pipe => "pipe",
            Self::Queue => "queue",
            Self::Fifo => "fifo",
            Self::LoadPort => "load_port",
            Self::StorePort => "store_port",
            Self::Divider => "divider",
            Self::Arbiter => "arbiter",
            Self::RamAccess => "ram_access",
            Self::Protocol => "protocol",
        }
    }

    pub fn is_clocked(self) -> bool {
        !matches!(self, Self::Join | Self::LazyFork | Self::Branch | Self::Mux | Self::Divider)
    }

    /// The cell that this one instantiates.
    pub fn part(self) -> Option<Self> {
        match self {
            Self::Fifo => Some(Self::Queue),
            Self::Arbiter => Some(Self::Merge),
            Self::RamAccess => Some(Self::Fifo),
            _ => None,
        }
    }

    pub fn definition(self, prefix: &str) -> String {
        Definition { cell: self, prefix }.to_string()
    }
}
