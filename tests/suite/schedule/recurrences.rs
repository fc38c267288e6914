//! Recurrences that the scheduler shortens: parities, minima and maxima, and their positions.

use fastrand::Rng;

use super::assert_matches_source;
use crate::support::{seeds, shakedown};

/// One step that is linear in `%x`, and defines `%next`.
fn linear_step(rng: &mut Rng, width: u32) -> String {
    let (shift, mask, other) = (rng.u32(..width), rng.u64(..) >> (64 - width.min(63)), rng.u8(..));
    let moved = ["shli", "shrui", "shrsi"][rng.usize(..3)];
    let feedback = match rng.usize(..5) {
        0 => {
            "%m = arith.xori %s, %k : T\n%bit = arith.trunci %x : T to i1\n%f = arith.select %bit, %m, %s : T"
        }
        1 => {
            "%m = arith.andi %x, %one : T\n%n = arith.subi %zero, %m : T\n%p = arith.andi %n, %k : T\n%f = arith.xori %s, %p : T"
        }
        2 => {
            "%b = arith.shli %one, %by : T\n%m = arith.andi %x, %b : T\n%c = arith.cmpi ne, %m, %zero : T\n%p = arith.xori %s, %k : T\n%f = arith.select %c, %s, %p : T"
        }
        3 => "%m = arith.ori %s, %k : T\n%f = arith.xori %m, %x : T",
        _ => "%m = arith.andi %y, %k : T\n%f = arith.xori %m, %s : T",
    };
    format!(
        "%by = arith.constant {shift} : T\n%k = arith.constant {mask} : T\n\
         %s = arith.{moved} %x, %one : T\n{feedback}\n\
         %o = arith.constant {} : T\n%next = arith.xori %f, %o : T",
        other % 8
    )
}

#[test]
fn flattened_parities_keep_their_values() {
    for seed in seeds(60) {
        let mut rng = Rng::with_seed(seed);
        let width = [5, 8, 16, 32, 64, 100][rng.usize(..6)];
        let kernel = format!(
            "func.func @top(%first: T, %y: T) -> T {{\n\
             %zero = arith.constant 0 : T\n%one = arith.constant 1 : T\n\
             %r = affine.for %i = 0 to {} iter_args(%x = %first) -> T {{\n{}\n\
             affine.yield %next : T\n}}\nreturn %r : T\n}}",
            rng.u32(4..12),
            linear_step(&mut rng, width)
        );
        assert_matches_source(seed, &kernel.replace('T', &format!("i{width}")), None);
    }
}

#[test]
fn an_unrolled_crc_takes_a_byte_a_cycle_at_a_short_period() {
    let kernel = "func.func @top(%bytes: memref<100xi8>) -> i16 {
      %zero = arith.constant 0 : i16
      %one = arith.constant 1 : i16
      %polynomial = arith.constant 0xa001 : i16
      %sum = affine.for %i = 0 to 100 iter_args(%before = %zero) -> i16 {
        %byte = affine.load %bytes[%i] : memref<100xi8>
        %wide = arith.extui %byte : i8 to i16
        %mixed = arith.xori %before, %wide : i16
        %after = affine.for %step = 0 to 8 iter_args(%x = %mixed) -> i16 {
          %low = arith.trunci %x : i16 to i1
          %shifted = arith.shrui %x, %one : i16
          %reduced = arith.xori %shifted, %polynomial : i16
          %next = arith.select %low, %reduced, %shifted : i16
          affine.yield %next : i16
        }
        affine.yield %after : i16
      }
      return %sum : i16
    }";
    let flags = ["sim", "-", "--runs", "2", "--json", "--period", "4.6"];
    let result = shakedown(flags).stdin(kernel).succeeds().json();
    let calls = result["outputs"]["out1"].as_u64().unwrap();
    assert!(result["cycles"].as_u64().unwrap() <= 105 * calls, "{result}");
}

#[test]
fn regrouped_minima_and_maxima_keep_their_values() {
    for seed in seeds(60) {
        let mut rng = Rng::with_seed(seed);
        let (mut body, mut operator) = (String::new(), "minsi");
        let length = rng.usize(2..7);
        for step in 0..length {
            if rng.usize(..4) == 0 || step == 0 {
                operator = ["minsi", "maxsi", "minui", "maxui"][rng.usize(..4)];
            }
            let other = ["%a", "%b", "%c", "%loaded", "%v0", "%sum"][rng.usize(..6)];
            let mut operands = [format!("%v{step}"), other.into()];
            rng.shuffle(&mut operands);
            body += &format!("%v{} = arith.{operator} {} : i8\n", step + 1, operands.join(", "));
        }
        let kernel = format!(
            "func.func @top(%m: memref<8xi8>, %a: i8, %b: i8, %c: i8) -> i8 {{\n\
             %r = affine.for %i = 0 to 8 iter_args(%v0 = %a) -> i8 {{\n\
             %loaded = affine.load %m[%i] : memref<8xi8>\n%sum = arith.addi %loaded, %b : i8\n{body}\
             %next = arith.xori %v{length}, %loaded : i8\naffine.yield %next : i8\n}}\nreturn %r : i8\n}}"
        );
        assert_matches_source(seed, &kernel, None);
    }
}

#[test]
fn an_element_that_is_carried_with_its_index_stays_that_element() {
    for seed in seeds(40) {
        let mut rng = Rng::with_seed(seed);
        let ty = ["i3", "i4", "i32"][rng.usize(..3)];
        let mut choices = ["%best", "%here"];
        rng.shuffle(&mut choices);
        let rival = ["%i", "%i", "%mirror"][rng.usize(..3)];
        let store = ["", "", "memref.store %sum, %a[%mirror] : memref<8xi8>"][rng.usize(..3)];
        let kernel = format!(
            "func.func @top(%a: memref<8xi8>, %from: i3, %count: i3) -> ({ty}, i8) {{
               %zero = arith.constant 0 : i8
               %seven = arith.constant 7 : index
               %start = arith.index_castui %from : i3 to index
               %first = arith.index_cast %start : index to {ty}
               %end = arith.index_castui %count : i3 to index
               %r:2 = affine.for %i = 0 to %end iter_args(%best = %first, %sum = %zero) -> ({ty}, i8) {{
                 %at = arith.index_castui %best : {ty} to index
                 %mirror = arith.subi %seven, %i : index
                 %least = memref.load %a[%at] : memref<8xi8>
                 %x = memref.load %a[{rival}] : memref<8xi8>
                 %less = arith.cmpi ult, %x, %least : i8
                 %here = arith.index_cast %i : index to {ty}
                 %next = arith.select %less, {} : {ty}
                 %total = arith.addi %sum, %least : i8
                 {store}
                 affine.yield %next, %total : {ty}, i8
               }}
               return %r#0, %r#1 : {ty}, i8
             }}",
            choices.join(", ")
        );
        assert_matches_source(seed, &kernel, None);
    }
}
