//! An Icarus test bench that knows a design only by its manifest, and stalls every port at random.

use std::fmt::Write;

use num_bigint::BigInt;
use serde_json::{Value, json};

use super::Built;

#[derive(Default)]
struct Bench {
    declarations: String,
    pins: String,
    clocked: String,
    in_reset: String,
    /// Conditions, each after `&&`, that hold once every expected token has come.
    finished: String,
    at_the_end: String,
}

fn text<'a>(object: &'a Value, key: &str) -> &'a str {
    object[key].as_str().unwrap()
}

fn number(object: &Value, key: &str) -> u64 {
    object[key].as_u64().unwrap()
}

fn list<'a>(object: &'a Value, key: &str) -> &'a [Value] {
    object[key].as_array().map_or(&[], Vec::as_slice)
}

/// `layout` has a `width`, and `fields` if it is a struct.
fn literal(layout: &Value, token: &Value) -> String {
    if let Some(parts) = token.as_array() {
        let parts = parts.iter().filter(|part| !part.is_null());
        let fields = list(layout, "fields").iter().zip(parts).map(|(f, part)| literal(f, part));
        return format!("{{{}}}", fields.collect::<Vec<_>>().join(", "));
    }
    let digits = token.as_str().map_or_else(|| token.to_string(), String::from);
    let value = match digits.strip_prefix("0x") {
        Some(hex) => BigInt::parse_bytes(hex.as_bytes(), 16).unwrap(),
        None => digits.parse().unwrap(),
    };
    let width = number(layout, "width");
    // In pieces, since Icarus limits the length of a literal.
    let piece = |low: u64| {
        let bits = (width - low).min(1024);
        format!("{bits}'h{:x}", (&value >> low) & ((BigInt::from(1) << bits) - 1))
    };
    let pieces: Vec<_> = (0..width.div_ceil(1024)).rev().map(|at| piece(at * 1024)).collect();
    format!("{{{}}}", pieces.join(", "))
}

macro_rules! add {
    ($text:expr, $($line:tt)*) => { writeln!($text, $($line)*).unwrap() };
}

impl Bench {
    /// The bench calls a port's wires `port_NAME`, so that they never clash with its own.
    fn wire(&mut self, name: &str, width: u64, driven: bool) {
        let start = if driven { " = 0" } else { "" };
        add!(self.declarations, "logic [{}:0] port_{name}{start};", width.max(1) - 1);
        if width > 0 {
            add!(self.pins, ", .{name}(port_{name})");
        }
    }

    fn channel(&mut self, port: &Value) -> String {
        let (name, input) = (text(port, "name"), port["direction"] == "in");
        self.wire(name, number(port, "width"), input);
        self.wire(text(port, "valid"), 1, input);
        self.wire(text(port, "ready"), 1, !input);
        let c = format!("port_{name}");
        add!(self.declarations, "int count_{c} = 0;");
        add!(self.clocked, "if ({c}_valid && {c}_ready) count_{c}++;");
        c
    }

    fn table(&mut self, name: &str, layout: &Value, size: u64, tokens: &[Value]) {
        let top = number(layout, "width").max(1) - 1;
        add!(self.declarations, "logic [{top}:0] {name} [{}];\ninitial begin", size.max(1));
        add!(self.declarations, "for (int i = 0; i < {size}; i++) {name}[i] = 0;");
        for (position, token) in tokens.iter().enumerate() {
            add!(self.declarations, "{name}[{position}] = {};", literal(layout, token));
        }
        add!(self.declarations, "end");
    }

    /// Data is unknown whenever it is not valid.
    fn stream(&mut self, port: &Value, tokens: &Value) {
        let c = self.channel(port);
        let values = tokens.as_array().map_or(&[][..], Vec::as_slice);
        let total = tokens.as_u64().unwrap_or(values.len() as u64);
        self.table(&format!("tokens_{c}"), port, total, values);
        if port["direction"] == "in" {
            add!(
                self.clocked,
                "if (!{c}_valid || {c}_ready) begin g = count_{c} < {total} && go(0);
                 {c}_valid <= g; {c} <= g ? tokens_{c}[count_{c}] : 'x; end"
            );
            return;
        }
        let same = format!("{c} === tokens_{c}[count_{c} - 1]");
        let same = if number(port, "width") == 0 { "1" } else { &same };
        add!(
            self.clocked,
            r#"if ({c}_valid === 1'bx) $fatal(1, "{c} has an unknown valid");
               if ({c}_valid && {c}_ready && !(count_{c} <= {total} && {same}))
                 $fatal(1, "{c}: token %0d is %h", count_{c} - 1, {c});
               {c}_ready <= go(0);"#
        );
        add!(self.finished, "&& count_{c} == {total}");
    }

    fn contents(&mut self, memory: &Value, given: &Value) -> String {
        let (name, size) = (format!("words_{}", text(memory, "name")), number(memory, "size"));
        let last = if given["final"].is_null() { "init" } else { "final" };
        self.table(&name, memory, size, list(given, "init"));
        self.table(&format!("final_{name}"), memory, size, list(given, last));
        add!(
            self.at_the_end,
            r#"for (int i = 0; i < {size}; i++)
                 if ({name}[i] !== final_{name}[i]) $fatal(1, "{name}[%0d] is %h", i, {name}[i]);"#
        );
        name
    }

    /// Each port takes up to two requests, and answers after one cycle or more.
    fn serve_channels(&mut self, memory: &Value, words: &str, ports: &[Value]) {
        let width = number(memory, "width");
        for kind in ["loads", "stores"] {
            for access in list(memory, kind) {
                let port = |key| ports.iter().find(|port| port["name"] == access[key]).unwrap();
                let (q, r) = (self.channel(port("request")), self.channel(port("reply")));
                let bits = number(port("request"), "width");
                let (asked, head) =
                    (if bits > 0 { &q } else { "0" }, format!("asked_{q}[count_{r} % 2]"));
                let act = match kind {
                    "loads" => format!("{r} <= g ? {words}[{head}] : 'x;"),
                    _ => format!("if (g) {words}[{head} >> {width}] <= {head};"),
                };
                add!(self.declarations, "logic [{bits}:0] asked_{q} [2];");
                add!(
                    self.clocked,
                    "if ({q}_valid && {q}_ready) asked_{q}[(count_{q} - 1) % 2] = {asked};
                     if (!{r}_valid || {r}_ready) begin
                       g = count_{q} > count_{r} && go(0); {r}_valid <= g; {act} end
                     {q}_ready <= count_{q} - count_{r} < 2 && go(0);"
                );
            }
        }
    }

    /// Read data lasts for one cycle only. A wrapper's `port` has nothing but its prefix.
    fn serve_ram(&mut self, memory: &Value, words: &str, port: &Value) {
        let (prefix, width) = (text(port, "prefix"), number(memory, "width").max(1));
        let address =
            port["address_width"].as_u64().unwrap_or(number(memory, "address_width").max(1));
        for (signal, width) in
            [("en", 1), ("we", 1), ("addr", address), ("wdata", width), ("rdata", width)]
        {
            self.wire(&format!("{prefix}_{signal}"), width, signal == "rdata");
        }
        let (p, latency) = (format!("port_{prefix}"), number(memory, "latency"));
        let (banks, bank) = (number(memory, "banks"), port["bank"].as_u64().unwrap_or(0));
        let word = format!("{words}[{p}_addr * {banks} + {bank}]");
        add!(self.declarations, "logic [{}:0] line_{p};", latency * width - 1);
        add!(
            self.in_reset,
            r#"if ({p}_en !== 0 || {p}_we !== 0) $fatal(1, "{p} is on in reset");"#
        );
        add!(
            self.clocked,
            r#"if ({p}_en === 1'bx || {p}_we === 1'bx) $fatal(1, "{p} has an unknown enable");
               if ({p}_we) {word} <= {p}_wdata;
               line_{p} = {{{p}_en && !{p}_we ? {word} : {width}'bx, line_{p}}} >> {width};
               {p}_rdata <= line_{p};"#
        );
    }

    fn of(manifest: &Value, vectors: &Value) -> Self {
        let (mut bench, ports) = (Self::default(), list(manifest, "ports"));
        let mut served = Vec::new();
        for (position, memory) in list(manifest, "memories").iter().enumerate() {
            let words = bench.contents(memory, &vectors["memories"][text(memory, "name")]);
            match list(&manifest["wrapper"], "rams").get(position) {
                Some(ram) => (list(ram, "prefixes").iter())
                    .for_each(|prefix| bench.serve_ram(memory, &words, &json!({"prefix": prefix}))),
                None => bench.serve_channels(memory, &words, ports),
            }
            list(memory, "ram_ports").iter().for_each(|port| bench.serve_ram(memory, &words, port));
            let accesses = list(memory, "loads").iter().chain(list(memory, "stores"));
            served.extend(accesses.flat_map(|access| [&access["request"], &access["reply"]]));
        }
        for port in ports.iter().filter(|port| !served.contains(&&port["name"])) {
            let side = if port["direction"] == "in" { "inputs" } else { "outputs" };
            bench.stream(port, &vectors[side][text(port, "name")]);
        }
        bench
    }
}

/// `file` holds the design. It has one cycle of reset.
#[track_caller]
pub fn passes(built: &Built, file: &str, vectors: &Value) {
    let Bench { declarations, pins, clocked, in_reset, finished, at_the_end } =
        Bench::of(&built.manifest, vectors);
    let top = built.top();
    let bench = format!(
        r#"module test_bench;
        logic clock = 0, reset = 1, g;
        int cycle = 0, quiet = 0;
        function logic go(input logic nothing); go = $urandom % 100 >= (cycle / 50 % 3) * 35; endfunction
        {declarations}
        {top} subject (.clock(clock), .reset(reset) {pins});
        always #1 clock = !clock;
        always @(posedge clock) begin
          reset <= 0;
          if (reset) begin {in_reset} end
          else begin
            {clocked}
            cycle++;
            if (1 {finished}) quiet++;
            if (quiet == 50) begin {at_the_end} $display("PASS"); $finish; end
            if (cycle == 100000) $fatal(1, "tokens are missing");
          end
        end
        endmodule
        "#
    );
    built.scratch.write("bench.sv", bench);
    built.run("iverilog", &["-g2012", "-o", "bench.vvp", "-s", "test_bench", file, "bench.sv"]);
    let finished = built.run("vvp", &["-n", "bench.vvp"]).prints("PASS");
    assert!(!finished.stdout.contains("ERROR"), "{finished}");
}
