//! Random nests of up to three loops over grids: stencils for line buffers, and nests with
//! directives, whose factors seldom divide the trips and whose stores often alias.

use fastrand::Rng;

use super::generator::{Index, Kernel, MOST_COUNT, MOST_SHIFT, Scope, Writer};

/// What all loops of one nest go by.
struct Grid {
    /// What a step of each loop adds to an address, from the outside in.
    pitches: Vec<i64>,
    extents: Vec<i64>,
    memories: Vec<usize>,
    /// How far an access lies from the nest's position, in each dimension.
    reach: i64,
    /// Out of 8.
    stores: u32,
    directives: u32,
}

pub fn stencil(seed: u64) -> Kernel {
    let mut rng = Rng::with_seed(seed);
    let extents = match rng.u32(..4) {
        0 => vec![rng.i64(5..8), rng.i64(5..8), rng.i64(8..14)],
        _ => vec![rng.i64(8..14), rng.choice([8, 12, 16, 19, 32]).unwrap()],
    };
    let (stores, directives) =
        (rng.choice([0, 0, 1, 2]).unwrap(), rng.choice([0, 0, 0, 1]).unwrap());
    kernel(rng, extents, stores, directives)
}

pub fn with_directives(seed: u64) -> Kernel {
    let mut rng = Rng::with_seed(seed);
    let extents =
        Vec::from_iter((0..rng.usize(1..=3)).map(|_| rng.choice([2, 3, 4, 4, 6, 8]).unwrap()));
    let stores = rng.u32(1..4);
    kernel(rng, extents, stores, 5)
}

/// Two nests that differ only in their memories.
pub fn sweeps(seed: u64) -> Kernel {
    let mut writer = Writer::new(Rng::with_seed(seed), [96; 3]);
    let (memories, stores) = (vec![writer.rng.usize(..2)], writer.pick(&[0, 0, 1]));
    let (pitches, extents) = (vec![12, 1], vec![8, 12]);
    let grid = Grid { pitches, extents, memories, reach: 1, stores, directives: 0 };
    let sum = writer.value("arith.constant 1 : i16");
    writer.there_and_back(|writer| _ = writer.grid_loop(sum.clone(), &grid, &[]));
    writer.finish(sum, "%local = memref.alloca() : memref<96xi16>", vec![MOST_COUNT, 0, 3])
}

fn kernel(mut rng: Rng, extents: Vec<i64>, stores: u32, directives: u32) -> Kernel {
    let size: i64 = extents.iter().product();
    let shape = Vec::from_iter(extents.iter().map(i64::to_string)).join("x");
    let scheme = rng.choice(["cyclic", "block", "complete"]).unwrap();
    let (factor, dimension) = (rng.u32(2..5), rng.usize(..=extents.len()));
    let partition = match rng.u32(..8) < directives && size < 200 {
        true => format!(
            "{{shakedown.partition = {{type = \"{scheme}\", factor = {factor}, dim = {dimension}}}}}"
        ),
        false => String::new(),
    };
    let all = Vec::from_iter((0..extents.len()).map(|at| at.to_string())).join(", ");
    let local = format!(
        "%grid = memref.alloca() {partition} : memref<{shape}xi16>\n\
         %local = memref.collapse_shape %grid [[{all}]] : memref<{shape}xi16> into memref<{size}xi16>"
    );
    let mut writer = Writer::new(rng, [size; 3]);
    let mut sum = writer.value("arith.constant 1 : i16");
    // Fills the local memory, so that a wrong element of it shows.
    let [zero, end, one] = [0, size, 1].map(|number| writer.index(number).name);
    writer.line(&format!("scf.for %fill = {zero} to {end} step {one} {{"));
    let word = writer.value(&format!("memref.load %in3[%fill] : memref<{size}xi16>"));
    writer.line(&format!("memref.store {word}, %local[%fill] : memref<{size}xi16>\n}}"));
    for _ in 0..writer.pick(&[1, 1, 2]) {
        let pitches = (1..=extents.len()).map(|at| extents[at..].iter().product()).collect();
        let memories = (0..writer.pick(&[1, 1, 2])).map(|_| writer.rng.usize(..3)).collect();
        let reach = writer.pick(if directives > 1 { &[0, 0, 1] } else { &[1, 1, 2] });
        let grid = Grid { pitches, extents: extents.clone(), memories, reach, stores, directives };
        sum = writer.grid_loop(sum, &grid, &[]);
    }
    let counts = vec![writer.rng.i64(2..=MOST_COUNT), 0, MOST_COUNT];
    writer.finish(sum, &local, counts)
}

impl Writer {
    /// `around` has the position of each outer loop in its dimension.
    fn grid_loop(&mut self, sum: String, grid: &Grid, around: &[Index]) -> String {
        let extent = grid.extents[around.len()];
        let margin = self.pick(&[grid.reach, grid.reach, grid.reach, 0]).min(extent / 2);
        let step = self.pick(&[1, 1, 1, 1, 1, 2]);
        let [first, by, fixed] = [margin, step, extent - margin].map(|number| self.index(number));
        let count = Index { name: "%count".into(), low: 0, high: MOST_COUNT };
        let end = if self.rng.u32(..8) == 0 { count } else { fixed };
        let counter = Index { name: self.name(), low: margin, high: margin.max(end.high - 1) };
        // A loop that carries nothing can change places with another.
        let carried = self.rng.bool().then(|| self.name());
        let header =
            format!("scf.for {} = {} to {} step {}", counter.name, first.name, end.name, by.name);
        let result = match &carried {
            Some(carried) => {
                self.value(&format!("{header} iter_args({carried} = {sum}) -> i16 {{"))
            }
            None => {
                self.line(&format!("{header} {{"));
                sum.clone()
            }
        };
        let position = if self.rng.u32(..6) == 0 {
            let (mirrored, last) = (self.times(&counter, -1), self.index(extent - 1));
            self.add(&mirrored, &last)
        } else {
            counter
        };
        let positions = [around, &[position]].concat();
        let next = self.grid_body(carried.clone().unwrap_or(sum), grid, &positions);
        if carried.is_some() {
            self.line(&format!("scf.yield {next} : i16"));
        }
        let directive = self.directive(grid);
        self.line(&format!("}} {directive}"));
        result
    }

    fn directive(&mut self, grid: &Grid) -> String {
        let factor = self.pick(&[2, 2, 3, 4]);
        let directive = match self.rng.u32(..10) {
            _ if self.rng.u32(..8) >= grid.directives => return String::new(),
            0 | 1 => format!("unroll = {factor}"),
            2 if grid.directives > 1 => "unroll".into(),
            3 if grid.directives > 1 => format!("pipeline_ii = {}", factor - 1),
            4 => format!("shakedown.multipliers = 1, unroll = {factor}"),
            5..8 => format!("shakedown.jam = {factor}"),
            _ => "shakedown.interchange".into(),
        };
        format!("{{{directive}}}")
    }

    fn grid_body(&mut self, carried: String, grid: &Grid, positions: &[Index]) -> String {
        if positions.len() == grid.extents.len() {
            let count =
                if grid.directives > 1 { self.rng.usize(1..4) } else { self.rng.usize(4..10) };
            let sum = (0..count).fold(carried, |sum, _| self.grid_access(sum, grid, positions));
            let square = self.value(&format!("arith.muli {sum}, {sum} : i16"));
            let sum =
                if self.rng.u32(..8) < grid.directives { self.mix(&sum, &square) } else { sum };
            let (address, memory) = (self.grid_address(grid, positions, 0), self.rng.usize(..3));
            return self.statement(sum, &self.scope(address, memory, 8), 0);
        }
        // An inner loop that starts afresh leaves the outer one's iterations independent.
        let is_fresh = self.rng.bool();
        let mut sum = if is_fresh { self.value("arith.constant 5 : i16") } else { carried.clone() };
        if self.rng.u32(..4) == 0 {
            sum = self.grid_access(sum, grid, positions);
        }
        for _ in 0..if self.rng.u32(..16) < grid.directives { 2 } else { 1 } {
            sum = self.grid_loop(sum, grid, positions);
        }
        if self.rng.u32(..4) == 0 {
            sum = self.grid_access(sum, grid, positions);
        }
        if is_fresh { self.mix(&carried, &sum) } else { sum }
    }

    fn grid_address(&mut self, grid: &Grid, positions: &[Index], reach: i64) -> Index {
        let offsets = grid.pitches.iter().map(|pitch| pitch * self.rng.i64(-reach..=reach));
        let offset = offsets.sum();
        let mut address = self.index(offset);
        for (position, &pitch) in positions.iter().zip(&grid.pitches) {
            // Some accesses stay where they are while a loop moves on.
            if self.rng.u32(..32) >= grid.directives {
                let part = self.times(position, pitch);
                address = self.add(&address, &part);
            }
        }
        match self.rng.u32(..40) {
            0 => self.add(&address, &Index { name: "%shift".into(), low: 0, high: MOST_SHIFT }),
            _ => address,
        }
    }

    fn scope(&self, address: Index, memory: usize, stores: u32) -> Scope {
        let (bases, memories) = (vec![address], vec![memory]);
        Scope { bases, flags: Vec::new(), memories, spread: 0, stores, branches: 0 }
    }

    fn grid_access(&mut self, sum: String, grid: &Grid, positions: &[Index]) -> String {
        let (address, memory) =
            (self.grid_address(grid, positions, grid.reach), self.pick(&grid.memories));
        let mut scope = self.scope(address, memory, grid.stores);
        scope.flags.push(self.value(&format!("arith.trunci {sum} : i16 to i1")));
        scope.branches = 1;
        self.statement(sum, &scope, 1)
    }
}
