//! What whole programs do that kernels do not.

use super::Design;

#[test]
fn a_copy_past_the_end_of_a_table_warns_and_copies_what_there_is() {
    let design = Design::c(
        "const int table[4] = {3, 1, 4, 1};
         int top(unsigned char n) {
             int copy[64];
             for (int i = 0; i < 64; i++) copy[i] = table[i];
             copy[n & 3] += n;
             return copy[0] + copy[n >> 6];
         }",
    );
    let run = design.run("sim").succeeds();
    run.reports("reads 240 bytes out of bounds, past the end of `table`").reports("design.c:4:");
}
